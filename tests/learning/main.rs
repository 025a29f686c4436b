//! Learning and predicting through the public API, against naive implementations and known answers.

mod best_splits;
mod categories;
mod hard_cases;
mod intervals;
mod known_answers;
mod limits;
mod losses;
mod oracle;
mod predict;
mod progress;
mod properties;
mod random;
mod repeatable;
mod sparse;
mod table;

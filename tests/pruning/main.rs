//! Pruning, guided growth and `"auto"`, against plain recursive versions and their promises.

mod auto;
mod folds;
mod guided;
mod lookahead;
mod methods;
mod naive;
mod tables;

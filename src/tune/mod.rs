//! `"auto"`: settings chosen by cross-validation, or on the validation set.
//!
//! Each candidate way of growing gives one tree a fold, and each tree is scored for all of a grid at once. The
//! winner is then grown once more, with more effort, to the size that scored best.

mod choice;
mod curves;
mod effort;
pub(crate) mod folds;
mod plan;
mod search;
mod trials;

pub(crate) use search::{choose, planned_rows};

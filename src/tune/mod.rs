//! `"auto"`: settings chosen by cross-validation, or on the validation set.
//!
//! Each candidate way of growing gives one tree a fold, and each tree is scored for all of a grid at once.

mod choice;
mod curves;
pub(crate) mod folds;
mod plan;
mod search;

pub(crate) use search::{choose, planned_rows};

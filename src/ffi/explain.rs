//! Explanations, rules, SHAP values, scores, and tables of pruning steps and of splits.

mod columns;

mod fitted;

mod learning;

pub use self::{columns::*, fitted::*, learning::*};

//! Explanations, rules, SHAP values and scores.

mod columns;

mod fitted;

pub use self::{columns::*, fitted::*};

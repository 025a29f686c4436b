//! Ways to cut a grown tree back.

mod cost_complexity;
mod error_bound;
mod fold;
mod pessimistic;
mod reduced_error;
pub(crate) mod routes;
pub(crate) mod summaries;

pub use cost_complexity::CostComplexityPath;
pub(crate) use cost_complexity::WeakestLinks;
pub(crate) use fold::{fold_leaves, fold_steps};
pub(crate) use pessimistic::pessimistic;
pub(crate) use reduced_error::reduced_error;

/// Sums that differ by less than this share differ by rounding alone, and count as equal.
pub(crate) const ROUNDING: f64 = 1e-11;

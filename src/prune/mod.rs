//! Ways to cut a grown tree back.

mod cost_complexity;

pub use cost_complexity::CostComplexityPath;
pub(crate) use cost_complexity::WeakestLinks;

/// Sums that differ by less than this share differ by rounding alone, and count as equal.
pub(crate) const ROUNDING: f64 = 1e-11;

//! Ways to cut a grown tree back. Each is a [pass](pass::Pass) that edits a draft.

pub(crate) mod cost_complexity;
mod error_bound;
pub(crate) mod fold;
pub(crate) mod held_out;
pub(crate) mod pass;
mod pessimistic;
mod reduced_error;

/// Sums that differ by less than this share differ by rounding alone, and count as equal.
pub(crate) const ROUNDING: f64 = 1e-11;

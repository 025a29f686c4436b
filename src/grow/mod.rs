//! Growers: a table in, a draft out.

mod best_first;
mod depth_first;
pub(crate) mod greedy;
pub(crate) mod grower;
pub(crate) mod guided;
pub(crate) mod lookahead;
mod step;

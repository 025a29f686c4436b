//! Growers: a table in, a draft out.

mod best_first;
mod depth_first;
pub(crate) mod greedy;
pub(crate) mod grower;
mod guided;
mod lookahead;
mod step;

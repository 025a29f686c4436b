//! Takes rows to the nodes where they end.

mod fans;
mod lookups;
mod router;
mod walkers;

pub(crate) use router::Router;
pub(crate) use walkers::BLOCK;

//! Takes rows to the nodes where they end, for prediction and for the passes that move rows down a draft.

mod kernels;
mod router;

pub(crate) use kernels::hops::Hops;
pub(crate) use kernels::walkers::BLOCK;
pub(crate) use router::Router;

//! Growth that judges a split by the subtree that it leads to.
//!
//! From the root down, each node tries several [candidates]. A [rollout] finishes each one greedily, prunes it to the
//! node's [budget] of leaves, and [refines](refine) it. The node takes the first split of the subtree of least
//! [loss](objective), and its children start from their parts of that subtree, so the loss never rises.

mod budget;
mod candidates;
mod objective;
mod rare;
mod refine;
mod rollout;
mod search;

pub(crate) use rare::rare_classes;
pub(super) use search::{grow, planned_trees};

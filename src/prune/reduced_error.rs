//! Reduced-error pruning (Quinlan, 1987), for classes and for numbers.

use super::ROUNDING;
use super::held_out::HeldOut;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::memory;

/// Replaces, from the bottom up, each subtree that does no better than a leaf on the rows that `held_out` counts.
pub(super) fn prune(draft: &mut Draft, estimates: &Estimates, held_out: &HeldOut) -> Result<()> {
    let tree = &held_out.tree;
    let mut errors = memory::zeroed::<f64>(tree.node_count())?;
    for node in (0..tree.node_count()).rev() {
        let error_on = |rows_of| held_out.error(rows_of, estimates.of(node));
        // Rows that stop at a multiway split get the node's own prediction either way, so only the rest count.
        let as_leaf: f64 = tree.children(node).map(error_on).sum();
        let as_subtree: f64 = errors[tree.children(node)].iter().sum();
        errors[node] = error_on(node);
        if as_leaf <= as_subtree * (1.0 + ROUNDING) {
            draft.cut(node);
        } else {
            errors[node] = (errors[node] - as_leaf).max(0.0) + as_subtree;
        }
    }
    draft.tidy()
}

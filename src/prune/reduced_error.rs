//! Reduced-error pruning (Quinlan, 1987), for classes and for numbers.

use super::ROUNDING;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::definition::Loss;
use crate::loss::estimates::Estimates;
use crate::memory;
use crate::tree::Tree;

/// Replaces, from the bottom up, each subtree that does no better than a leaf on the rows that `held_out` counts.
pub(super) fn prune(draft: &mut Draft, estimates: &Estimates, held_out: &Tree, loss: Loss) -> Result<()> {
    let mut errors = memory::zeroed::<f64>(held_out.node_count())?;
    for node in (0..held_out.node_count()).rev() {
        let error_on = |rows_of| loss.error(held_out.summary(rows_of), estimates.of(node));
        // Rows that stop at a multiway split get the node's own prediction either way, so only the rest count.
        let as_leaf: f64 = held_out.children(node).map(error_on).sum();
        let as_subtree: f64 = errors[held_out.children(node)].iter().sum();
        errors[node] = error_on(node);
        if as_leaf <= as_subtree * (1.0 + ROUNDING) {
            draft.cut(node);
        } else {
            errors[node] = (errors[node] - as_leaf).max(0.0) + as_subtree;
        }
    }
    draft.tidy()
}

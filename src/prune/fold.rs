//! Folds sibling leaves of one class into their parent, which changes no predicted label.

use crate::draft::Draft;
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::memory;
use crate::tree::Tree;

pub(super) fn fold_leaves(draft: &mut Draft, estimates: &Estimates) -> Result<()> {
    let tree = draft.tree();
    let mut leaf_from = memory::collect((0..tree.node_count()).map(|node| u8::from(!tree.is_leaf(node))))?;
    fold_steps(tree, estimates, &mut leaf_from);
    draft.cut_where(|node| leaf_from[node] == 0)
}

/// Folds at every step of a pruning path at once. `leaf_from` has the step from which each node is a leaf.
pub(crate) fn fold_steps(tree: &Tree, estimates: &Estimates, leaf_from: &mut [u8]) {
    for node in (0..tree.node_count()).rev() {
        if tree.children(node).all(|child| estimates.of(child) == estimates.of(node)) {
            let last_child = leaf_from[tree.children(node)].iter().fold(0, |last, &step| step.max(last));
            leaf_from[node] = leaf_from[node].min(last_child);
        }
    }
}

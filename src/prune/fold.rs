//! Folds sibling leaves of one class into their parent, which changes no predicted label.

use crate::model::Estimates;
use crate::{Result, Tree, memory};

pub(crate) fn fold_leaves(tree: &Tree, classes: usize, shrinkage: f64) -> Result<Tree> {
    let mut leaf_from = memory::collect((0..tree.node_count()).map(|node| u8::from(!tree.is_leaf(node))))?;
    fold_steps(tree, &Estimates::new(tree, classes, shrinkage)?, &mut leaf_from);
    tree.pruned(|node| leaf_from[node] == 0)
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

//! Always splits the leaf that gains most, until there are enough leaves.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::step::{OpenLeaf, Scratch, Stepper};
use crate::error::Result;
use crate::loss::sums::rank;
use crate::memory;
use crate::split::splitter::BestSplit;
use crate::tree::Tree;

/// Grows below `root`, which is the one node of `tree`, up to `limit` leaves.
pub(super) fn grow(stepper: &Stepper, root: OpenLeaf, mut tree: Tree, limit: usize) -> Result<Tree> {
    let (mut scratch, total_weight) = (Scratch::default(), root.rows.statistics.weight);
    let (mut open, mut frontier, mut leaves) = (memory::collect([root])?, BinaryHeap::new(), 1);
    while leaves < limit {
        frontier.try_reserve(open.len())?;
        for mut leaf in open.drain(..) {
            if let Some(split) = stepper.best_split(&mut leaf, &mut scratch)? {
                let priority = rank(split.gain * (leaf.rows.statistics.weight / total_weight));
                frontier.push(Waiting { priority, leaf, split });
            }
        }
        let Some(Waiting { leaf, split, .. }) = frontier.pop() else { break };
        if leaves + split.branch_count() - 1 <= limit {
            scratch.forget_histogram();
            let added = stepper.split(leaf, &split, &mut scratch, &mut tree, &mut open)? - 1;
            stepper.workers.advance(added * stepper.total_rows / limit);
            leaves += added;
        }
    }
    stepper.finish(&mut tree, &mut scratch)?;
    Ok(tree)
}

/// A leaf and its best split. The greatest priority goes first, and then the oldest.
struct Waiting<'a> {
    priority: u64,
    leaf: OpenLeaf<'a>,
    split: BestSplit,
}

impl Ord for Waiting<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.cmp(&other.priority).then(other.leaf.index.cmp(&self.leaf.index))
    }
}

impl PartialOrd for Waiting<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Waiting<'_> {}

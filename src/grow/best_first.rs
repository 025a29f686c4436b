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
    let (mut scratch, open) = (Scratch::default(), memory::collect([root])?);
    let search = |leaf: &mut OpenLeaf, scratch: &mut Scratch| {
        stepper.workers.advance(stepper.total_rows / limit / 2);
        stepper.best_split(leaf, scratch)
    };
    extend(stepper, open, &mut tree, limit, &mut scratch, search)?;
    Ok(tree)
}

/// Grows below the `open` leaves of `tree`, by the splits that `search` finds, up to `limit` leaves.
pub(super) fn extend(
    stepper: &Stepper,
    mut open: Vec<OpenLeaf>,
    tree: &mut Tree,
    limit: usize,
    scratch: &mut Scratch,
    search: impl Fn(&mut OpenLeaf, &mut Scratch) -> Result<Option<BestSplit>>,
) -> Result<()> {
    stepper.finish(tree, scratch)?;
    let (mut frontier, mut leaves, total_weight) =
        (BinaryHeap::new(), tree.leaf_count(), tree.summary(0).weight);
    while leaves < limit {
        frontier.try_reserve(open.len())?;
        for mut leaf in open.drain(..) {
            if let Some(split) = search(&mut leaf, scratch)? {
                let priority = rank(split.gain * (leaf.rows.statistics.weight / total_weight));
                if scratch
                    .search
                    .histogram
                    .is_worth_keeping(&stepper.columns.slots, leaf.rows.statistics.rows / 2)
                {
                    leaf.rows.histogram = std::mem::take(&mut scratch.search.histogram);
                }
                frontier.push(Waiting { priority, leaf, split });
            }
        }
        let Some(Waiting { mut leaf, split, .. }) = frontier.pop() else { break };
        if leaves + split.branch_count() - 1 <= limit {
            scratch.forget_histogram();
            if !leaf.rows.histogram.is_empty() {
                scratch.search.histogram = std::mem::take(&mut leaf.rows.histogram);
            }
            leaves += stepper.split(leaf, &split, scratch, tree, &mut open)? - 1;
        }
    }
    stepper.finish(tree, scratch)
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

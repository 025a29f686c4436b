//! C4.5's pruning (Quinlan, 1993).
//!
//! From the bottom up, a node stays, becomes a leaf, or is replaced by its largest branch ("raising"), whichever
//! has the fewest estimated errors. A raised branch takes the rows of the others and is pruned again. Only those
//! rows are routed, and only the nodes that they reach are looked at again.

use std::cmp::Reverse;

use super::ROUNDING;
use super::error_bound::ErrorBound;
use super::pass::Training;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::definition::misclassified;
use crate::loss::tally::Tally;
use crate::memory::{self, TryVec};
use crate::tree::{Summary, Tree, heaviest};

/// The simpler tree wins unless it is worse by this many estimated errors.
const MARGIN: f64 = 0.1;
/// A trial of raising first routes this share of the rows, and doubles it while the branch can still win.
const FIRST_SHARE: usize = 8;
/// Each thread has its own copy of the draft, which bounds how many are worth using.
const MOST_THREADS: usize = 8;
const NONE: u32 = u32::MAX;

pub(super) fn prune(
    draft: &mut Draft,
    training: &Training,
    confidence: f64,
    subtree_raising: bool,
) -> Result<()> {
    let Training { sample, rows, workers, .. } = *training;
    collapse(draft)?;
    let bound = ErrorBound::new(confidence, sample.row_weight);
    if !subtree_raising {
        return without_raising(draft, &bound);
    }
    draft.place_rows(sample.x, rows, workers)?;
    let shares = deal_subtrees(draft.tree(), workers.threads().min(MOST_THREADS))?;
    let finished = workers.map(&shares, |roots| {
        let mut clone = draft.try_clone()?;
        let mut pruner = Pruner::new(&mut clone, training, &bound)?;
        roots.iter().try_for_each(|&root| pruner.prune(root))?;
        let nodes = pruner.nodes;
        Ok((clone, nodes))
    })?;
    let mut pruner = Pruner::new(draft, training, &bound)?;
    for ((mut clone, nodes), mut pending) in finished.into_iter().zip(shares) {
        while let Some(node) = pending.pop() {
            pending.try_extend(clone.tree().children(node))?;
            pruner.draft.adopt(node, &mut clone)?;
            pruner.nodes[node] = nodes[node];
        }
    }
    pruner.prune(0)?;
    draft.tidy()
}

/// The weight of the rows outside the heaviest class.
fn errors(summary: Summary) -> f64 {
    misclassified(summary, summary.majority())
}

/// The roots of small subtrees, shared out evenly among `threads`; none if there is one thread.
fn deal_subtrees(tree: &Tree, threads: usize) -> Result<Vec<Vec<usize>>> {
    let rows = |node| tree.summary(node).rows;
    let is_small = |node: &usize| rows(*node) <= rows(0) / (4 * threads);
    let parents = (0..tree.node_count()).filter(|node| threads > 1 && !is_small(node));
    let children = parents.flat_map(|parent| tree.children(parent));
    let mut roots = memory::collect(children.filter(|child| is_small(child) && !tree.is_leaf(*child)))?;
    roots.sort_unstable_by_key(|&root| Reverse(rows(root)));
    let mut shares = memory::filled(threads.min(roots.len()), (0, Vec::new()))?;
    for root in roots {
        if let Some((load, share)) = shares.iter_mut().min_by_key(|share| share.0) {
            *load += rows(root);
            share.try_push(root)?;
        }
    }
    memory::collect(shares.into_iter().map(|share| share.1))
}

/// Drops the subtrees that make as many training errors as a leaf would.
fn collapse(draft: &mut Draft) -> Result<()> {
    let tree = draft.tree();
    let own = memory::collect((0..tree.node_count()).map(|node| errors(tree.summary(node))))?;
    let mut below = memory::copied(&own)?;
    for node in (0..tree.node_count()).rev().filter(|&node| !tree.is_leaf(node)) {
        below[node] = below[tree.children(node)].iter().sum();
    }
    draft.cut_where(|node| own[node] <= below[node] * (1.0 + ROUNDING))
}

fn without_raising(draft: &mut Draft, bound: &ErrorBound) -> Result<()> {
    let tree = draft.tree();
    let mut estimates = memory::zeroed::<f64>(tree.node_count())?;
    let mut is_cut = memory::filled(tree.node_count(), false)?;
    for node in (0..tree.node_count()).rev() {
        let as_leaf = bound.of(tree.summary(node).weight, errors(tree.summary(node)));
        let as_subtree = estimates[tree.children(node)].iter().sum();
        is_cut[node] = tree.is_leaf(node) || as_leaf <= with_margin(as_subtree);
        estimates[node] = if is_cut[node] { as_leaf } else { as_subtree };
    }
    draft.cut_where(|node| is_cut[node])
}

fn with_margin(estimate: f64) -> f64 {
    (estimate + MARGIN) * (1.0 + ROUNDING)
}

#[derive(Clone, Copy)]
struct Node {
    /// In a trial, the index of the last row that came to this leaf; else `NONE`.
    last_arrival: u32,
    /// Whether it is pruned and summed up for the rows that it now has.
    is_settled: bool,
    /// The estimated errors of its subtree.
    estimate: f64,
}

struct Pruner<'a> {
    draft: &'a mut Draft,
    training: &'a Training<'a>,
    bound: &'a ErrorBound,
    nodes: Vec<Node>,
    tally: Tally<'a>,
    /// The rows that leave their leaves.
    moved: Vec<u32>,
    /// For each of `moved`, the leaf that it comes to in a trial.
    arrivals: Vec<u32>,
    /// For each of `moved`, the index of the row that came to that leaf before it.
    earlier: Vec<u32>,
    /// Scratch for lists of nodes.
    listed: Vec<usize>,
}

impl<'a> Pruner<'a> {
    fn new(draft: &'a mut Draft, training: &'a Training<'a>, bound: &'a ErrorBound) -> Result<Self> {
        let nodes = memory::filled(
            draft.tree().node_count(),
            Node { last_arrival: NONE, is_settled: false, estimate: 0.0 },
        )?;
        let (tally, (moved, arrivals, earlier, listed)) =
            (training.sample.tally(training.rules.loss)?, Default::default());
        Ok(Self { draft, training, bound, nodes, tally, moved, arrivals, earlier, listed })
    }

    /// Settles `root` and all that is below it.
    fn prune(&mut self, root: usize) -> Result<()> {
        let mut pending = memory::filled(1, root)?;
        while let Some(&node) = pending.last() {
            self.training.workers.check()?;
            let waiting = pending.len();
            pending.try_extend(
                self.draft.tree().children(node).filter(|&child| !self.nodes[child].is_settled),
            )?;
            if pending.len() == waiting && self.settle(node)? {
                pending.pop();
            }
        }
        Ok(())
    }

    /// Prunes a node whose children are settled. Returns false if it raised a branch, which is yet to be pruned.
    fn settle(&mut self, node: usize) -> Result<bool> {
        let children = self.draft.tree().children(node);
        self.draft.recount(node, &mut self.tally)?;
        let summary = self.draft.tree().summary(node);
        let as_leaf = self.bound.of(summary.weight, errors(summary));
        let mut estimate = as_leaf;
        if let Some(branch) = heaviest(children.clone().map(|child| self.draft.tree().summary(child).weight))
        {
            let largest = children.start + branch;
            let as_subtree = self.nodes[children.clone()].iter().map(|child| child.estimate).sum();
            let as_branch = if self.draft.tree().is_leaf(largest) {
                as_leaf
            } else {
                self.gather(children.clone().filter(|&child| child != largest))?;
                self.try_raising(largest, with_margin(as_subtree))?
            };
            if as_leaf <= with_margin(as_subtree.min(as_branch)) {
                self.gather(children)?;
                self.draft.add_rows(node, &self.moved)?;
                self.draft.cut(node);
            } else if as_branch <= with_margin(as_subtree) {
                self.raise(node, largest)?;
                return Ok(false);
            } else {
                estimate = as_subtree;
            }
        }
        (self.nodes[node].estimate, self.nodes[node].is_settled) = (estimate, true);
        Ok(true)
    }

    /// Lists the rows under `branches` in `moved`.
    fn gather(&mut self, branches: impl Iterator<Item = usize>) -> Result<()> {
        self.moved.clear();
        self.listed.clear();
        self.listed.try_extend(branches)?;
        while let Some(node) = self.listed.pop() {
            self.moved.try_extend(self.draft.rows(node).iter().copied())?;
            self.listed.try_extend(self.draft.tree().children(node))?;
        }
        Ok(())
    }

    /// The estimated errors of `branch` with the moved rows added, or some number above `limit` if they are.
    fn try_raising(&mut self, branch: usize, limit: f64) -> Result<f64> {
        let total = self.moved.len();
        self.arrivals.scratch(total)?;
        self.earlier.scratch(total)?;
        self.listed.clear();
        let (mut done, mut estimate) = (0, 0.0);
        // More rows never lower an estimate, so part of them can settle the matter.
        while done < total && estimate <= limit {
            let batch = done..(2 * done).max(total / FIRST_SHARE + 4).min(total);
            done = batch.end;
            let arrivals = &mut self.arrivals[batch.clone()];
            arrivals.fill(branch as u32);
            self.draft.descend(
                self.training.sample.x,
                &self.moved[batch.clone()],
                arrivals,
                self.training.workers,
            )?;
            for index in batch {
                let end = self.arrivals[index] as usize;
                self.earlier[index] = std::mem::replace(&mut self.nodes[end].last_arrival, index as u32);
                if self.earlier[index] == NONE {
                    self.listed.try_push(end)?;
                }
            }
            estimate = self.nodes[branch].estimate;
            for place in 0..self.listed.len() {
                estimate += self.rise_in_estimate(self.listed[place]);
            }
        }
        self.listed.iter().for_each(|&end| self.nodes[end].last_arrival = NONE);
        Ok(estimate)
    }

    /// What the rows that end at `node` in a trial add to its estimate.
    fn rise_in_estimate(&mut self, node: usize) -> f64 {
        if !self.draft.tree().is_leaf(node) {
            // They have a category that this split has no branch for, and every training row must reach a leaf.
            return f64::INFINITY;
        }
        self.tally.start(&[]).add(self.draft.tree().summary(node));
        let mut index = self.nodes[node].last_arrival;
        while index != NONE {
            self.tally.add_row(self.moved[index as usize]);
            index = self.earlier[index as usize];
        }
        let (weight, right) = self.tally.weights();
        self.bound.of(weight, weight - right) - self.nodes[node].estimate
    }

    /// Puts `branch` in the place of `node`, after a trial that routed all the moved rows.
    fn raise(&mut self, node: usize, branch: usize) -> Result<()> {
        self.draft.raise(node, branch);
        for (&row, &leaf) in self.moved.iter().zip(&self.arrivals) {
            self.draft.add_rows(leaf as usize, &[row])?;
            if !self.nodes[leaf as usize].is_settled {
                continue;
            }
            let mut on_path = node;
            while let Some(child) =
                self.draft.tree().step(on_path, |column| self.training.sample.x.get(row as usize, column))
            {
                on_path = child;
                self.nodes[on_path].is_settled = false;
            }
        }
        Ok(())
    }
}

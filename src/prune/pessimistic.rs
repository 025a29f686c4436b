//! C4.5's pruning (Quinlan, 1993).
//!
//! From the bottom up, a node stays, becomes a leaf, or is replaced by its largest branch ("raising"), whichever
//! has the fewest estimated errors. A raised branch takes the rows of the others and is pruned again. Only those
//! rows are routed, and only the nodes that they reach are looked at again.

use std::cmp::Reverse;

use super::ROUNDING;
use super::error_bound::ErrorBound;
use super::routes::{Routes, RowsByNode};
use super::summaries::{Summaries, Tally, errors};
use crate::data::Sample;
use crate::memory::{self, TryVec};
use crate::tree::heaviest;
use crate::workers::Workers;
use crate::{Criterion, Result, Tree};

/// The simpler tree wins unless it is worse by this many estimated errors.
const MARGIN: f64 = 0.1;
/// A trial of raising first routes this share of the rows, and doubles it while the branch can still win.
const FIRST_SHARE: usize = 8;
/// Each thread has its own record of every node, which bounds how many are worth using.
const MOST_HANDS: usize = 8;
const NONE: u32 = u32::MAX;

/// Prunes a tree that was grown on `rows`.
pub(crate) fn pessimistic(
    tree: &Tree,
    sample: &Sample,
    rows: &[u32],
    confidence: f64,
    raising: bool,
    workers: &Workers,
) -> Result<Tree> {
    let tree = collapsed(tree)?;
    let bound = ErrorBound::new(confidence, sample.row_weight);
    if !raising {
        return without_raising(&tree, &bound);
    }
    let mut pruner = Pruner::new(&tree, sample, &bound, workers)?;
    let by_node = RowsByNode::new(&pruner.routes, sample.x, rows, workers)?;
    let hands = deal_subtrees(&tree, workers.threads().min(MOST_HANDS))?;
    let finished = workers.map(&hands, |roots| {
        let mut own = Pruner::new(&tree, sample, &bound, workers)?;
        roots.iter().try_for_each(|&root| own.prune(root, &by_node))?;
        Ok(own)
    })?;
    for (own, roots) in finished.into_iter().zip(hands) {
        pruner.adopt(own, roots)?;
    }
    pruner.prune(0, &by_node)?;
    pruner.summaries.onto(&tree, Criterion::Entropy, |node| pruner.routes.source(node))
}

/// The roots of small subtrees, shared out evenly among `threads`; none if there is one thread.
fn deal_subtrees(tree: &Tree, threads: usize) -> Result<Vec<Vec<usize>>> {
    let rows = |node| tree.summary(node).rows;
    let is_small = |node: &usize| rows(*node) <= rows(0) / (4 * threads);
    let parents = (0..tree.node_count()).filter(|node| threads > 1 && !is_small(node));
    let children = parents.flat_map(|parent| tree.children(parent));
    let mut roots = memory::collect(children.filter(|child| is_small(child) && !tree.is_leaf(*child)))?;
    roots.sort_unstable_by_key(|&root| Reverse(rows(root)));
    let mut hands = memory::filled(threads.min(roots.len()), (0, Vec::new()))?;
    for root in roots {
        if let Some((load, hand)) = hands.iter_mut().min_by_key(|hand| hand.0) {
            *load += rows(root);
            hand.try_push(root)?;
        }
    }
    memory::collect(hands.into_iter().map(|hand| hand.1))
}

/// Drops the subtrees that make as many training errors as a leaf would.
fn collapsed(tree: &Tree) -> Result<Tree> {
    let own = memory::collect((0..tree.node_count()).map(|node| errors(tree.summary(node))))?;
    let mut below = memory::copied(&own)?;
    for node in (0..tree.node_count()).rev().filter(|&node| !tree.is_leaf(node)) {
        below[node] = below[tree.children(node)].iter().sum();
    }
    tree.pruned(|node| own[node] <= below[node] * (1.0 + ROUNDING))
}

fn without_raising(tree: &Tree, bound: &ErrorBound) -> Result<Tree> {
    let mut estimates = memory::zeroed::<f64>(tree.node_count())?;
    let mut is_cut = memory::filled(tree.node_count(), false)?;
    for node in (0..tree.node_count()).rev() {
        let as_leaf = bound.of(tree.summary(node).weight, errors(tree.summary(node)));
        let as_subtree = estimates[tree.children(node)].iter().sum();
        is_cut[node] = tree.is_leaf(node) || as_leaf <= with_margin(as_subtree);
        estimates[node] = if is_cut[node] { as_leaf } else { as_subtree };
    }
    tree.pruned(|node| is_cut[node])
}

fn with_margin(estimate: f64) -> f64 {
    (estimate + MARGIN) * (1.0 + ROUNDING)
}

#[derive(Clone, Default)]
struct Node {
    /// In a trial, the index of the last row that came to this leaf; else `NONE`.
    last_arrival: u32,
    /// Whether it is pruned and summed up for the rows that it now has.
    is_settled: bool,
    /// The estimated errors of its subtree.
    estimate: f64,
    /// Empty unless it is a leaf.
    rows: Vec<u32>,
}

struct Pruner<'a> {
    routes: Routes<'a>,
    sample: &'a Sample<'a>,
    workers: &'a Workers,
    bound: &'a ErrorBound,
    nodes: Vec<Node>,
    summaries: Summaries,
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
    fn new(
        tree: &'a Tree,
        sample: &'a Sample<'a>,
        bound: &'a ErrorBound,
        workers: &'a Workers,
    ) -> Result<Self> {
        let routes = Routes::new(tree)?;
        let nodes = memory::filled(tree.node_count(), Node { last_arrival: NONE, ..Node::default() })?;
        let (summaries, tally) = (Summaries::empty(tree.node_count())?, Tally::new(sample)?);
        let (moved, arrivals, earlier, listed) = Default::default();
        Ok(Self { routes, sample, workers, bound, nodes, summaries, tally, moved, arrivals, earlier, listed })
    }

    /// Settles `root` and all that is below it. `grown` has the rows of the leaves before pruning.
    fn prune(&mut self, root: usize, grown: &RowsByNode) -> Result<()> {
        let mut pending = memory::filled(1, root)?;
        while let Some(&node) = pending.last() {
            self.workers.check()?;
            if self.nodes[node].rows.is_empty() {
                self.nodes[node].rows = memory::copied(grown.at(node))?;
            }
            let waiting = pending.len();
            pending.try_extend(self.routes.children(node).filter(|&child| !self.nodes[child].is_settled))?;
            if pending.len() == waiting && self.settle(node)? {
                pending.pop();
            }
        }
        Ok(())
    }

    /// Takes over the subtrees that `other` has settled, from these roots.
    fn adopt(&mut self, mut other: Self, mut nodes: Vec<usize>) -> Result<()> {
        while let Some(node) = nodes.pop() {
            nodes.try_extend(other.routes.children(node))?;
            self.routes.copy_split(node, &other.routes);
            self.summaries.copy(node, &other.summaries)?;
            self.nodes[node] = std::mem::take(&mut other.nodes[node]);
        }
        Ok(())
    }

    /// Prunes a node whose children are settled. Returns false if it raised a branch, which is yet to be pruned.
    fn settle(&mut self, node: usize) -> Result<bool> {
        let children = self.routes.children(node);
        self.summaries.update(node, &self.nodes[node].rows, children.clone(), &mut self.tally)?;
        let summary = self.summaries.of(node);
        let as_leaf = self.bound.of(summary.weight, errors(summary));
        let mut estimate = as_leaf;
        if let Some(branch) = heaviest(children.clone().map(|child| self.summaries.of(child).weight)) {
            let largest = children.start + branch;
            let as_subtree = self.nodes[children.clone()].iter().map(|child| child.estimate).sum();
            let as_branch = match self.routes.source(largest) {
                None => as_leaf,
                Some(_) => {
                    self.gather(children.clone().filter(|&child| child != largest))?;
                    self.try_raising(largest, with_margin(as_subtree))?
                }
            };
            if as_leaf <= with_margin(as_subtree.min(as_branch)) {
                self.gather(children)?;
                self.nodes[node].rows = memory::copied(&self.moved)?;
                self.routes.cut(node);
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
            self.moved.try_extend(self.nodes[node].rows.iter().copied())?;
            self.listed.try_extend(self.routes.children(node))?;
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
            self.routes.descend(self.sample.x, &self.moved[batch.clone()], arrivals, self.workers)?;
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
        if self.routes.source(node).is_some() {
            // They have a category that this split has no branch for, and every training row must reach a leaf.
            return f64::INFINITY;
        }
        self.tally.clear();
        self.tally.add(self.summaries.of(node));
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
        self.routes.raise(node, branch);
        for (&row, &leaf) in self.moved.iter().zip(&self.arrivals) {
            self.nodes[leaf as usize].rows.try_push(row)?;
            if !self.nodes[leaf as usize].is_settled {
                continue;
            }
            let mut on_path = node;
            while let Some(child) =
                self.routes.step(on_path, |column| self.sample.x.get(row as usize, column))
            {
                on_path = child;
                self.nodes[on_path].is_settled = false;
            }
        }
        Ok(())
    }
}

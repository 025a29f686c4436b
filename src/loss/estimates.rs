//! What each node predicts, after hierarchical shrinkage (Agarwal and others, 2022), monotonic constraints and costs.

use std::ops::Range;

use super::monotonic::{self, Bounds};
use super::requirements::Requirements;
use super::y::{Task, row_weight};
use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::tree::{Tree, heaviest};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Estimates {
    /// The number of outputs.
    pub outputs: usize,
    /// By node and then by output: the class index, or the number.
    pub predictions: Vec<f64>,
    /// Those of each node in turn; empty in a regressor.
    pub probabilities: Vec<f64>,
    /// Where each node's probabilities start, if it has one for each class that is present in it. Empty if it has one
    /// for every class, as with shrinkage.
    pub starts: Vec<u32>,
}

impl Estimates {
    /// Classes that tie but for rounding get one probability, so the prediction is the first of the likeliest
    /// unless there are costs.
    pub fn new(tree: &Tree, task: Task, shrinkage: f64, requirements: &Requirements) -> Result<Self> {
        Self::within(Bounds::NONE, tree, task, shrinkage, requirements)
    }

    /// For a subtree, whose ancestors' constraints leave it these `bounds`.
    pub fn within(
        bounds: Bounds,
        tree: &Tree,
        task: Task,
        shrinkage: f64,
        requirements: &Requirements,
    ) -> Result<Self> {
        let shrinkage = shrinkage * row_weight(tree.summary(0).weight, tree.summary(0).rows);
        let mut estimates = Self::with_uneven_ties(tree, task, shrinkage)?;
        if !requirements.directions.is_empty() {
            estimates.make_monotonic(tree, task, &requirements.directions, bounds)?;
        }
        let Task::Classes(classes) = task else { return Ok(estimates) };
        let (outputs, is_dense) = (estimates.outputs, estimates.starts.is_empty());
        estimates.predictions.try_resize(tree.node_count() * outputs, 0.0)?;
        // No node has a class that the root lacks.
        let dense_ends = tree.summary(0).each_output().skip(1).map(|output| output.classes[0].class);
        let dense_ends = memory::collect(dense_ends.chain([classes]))?;
        for node in 0..tree.node_count() {
            let (summary, range, mut start) = (tree.summary(node), estimates.range(node, classes), 0);
            for (index, output) in summary.each_output().enumerate() {
                let end = if is_dense { dense_ends[index] } else { start + output.classes.len() };
                let shares = &mut estimates.probabilities[range.start + start..range.start + end];
                let first = heaviest(shares.iter().copied()).unwrap_or(0);
                let (least_tied, greatest) = (shares[first], shares.iter().copied().fold(0.0, f64::max));
                shares.iter_mut().filter(|share| **share >= least_tied).for_each(|share| *share = greatest);
                let class = |place: usize| if is_dense { start + place } else { output.classes[place].class };
                estimates.predictions[node * outputs + index] = match &requirements.costs {
                    Some(costs) => {
                        costs.decide(shares.iter().enumerate().map(|(place, &share)| (class(place), share)))
                    }
                    None => class(first),
                } as f64;
                start = end;
            }
        }
        Ok(estimates)
    }

    fn make_monotonic(&mut self, tree: &Tree, task: Task, directions: &[f64], bounds: Bounds) -> Result<()> {
        match task {
            Task::Numbers => monotonic::enforce(tree, directions, bounds, &mut self.predictions)?,
            Task::Classes(2) => {
                let mut shares = memory::collect((0..tree.node_count()).map(|node| {
                    let mut both = [0.0; 2];
                    self.probabilities(tree, node, &mut both);
                    both[1]
                }))?;
                monotonic::enforce(tree, directions, bounds, &mut shares)?;
                // Ties are evened here, in a way that keeps the order of the shares.
                let even = |share: f64| if (share - 0.5).abs() < 1e-11 { 0.5 } else { share };
                let pairs = shares.into_iter().map(even).flat_map(|share| [1.0 - share, share]);
                (self.probabilities, self.starts) = (memory::collect(pairs)?, Vec::new());
            }
            Task::Classes(_) => {}
        }
        Ok(())
    }

    /// The values that a model file of version 1 implies, to the bit.
    pub fn with_uneven_ties(tree: &Tree, task: Task, shrinkage: f64) -> Result<Self> {
        let summaries = (0..tree.node_count()).map(|node| tree.summary(node));
        let (mut probabilities, mut starts) = (Vec::new(), Vec::new());
        let outputs = tree.summary(0).output_count();
        let means = |node: usize, out: &mut [f64]| {
            out.iter_mut().zip(tree.summary(node).each_output()).for_each(|(out, output)| *out = output.mean)
        };
        let predictions = match (task, shrinkage > 0.0) {
            (Task::Numbers, false) => {
                let mut all = memory::zeroed(tree.node_count() * outputs)?;
                all.chunks_exact_mut(outputs).enumerate().for_each(|(node, out)| means(node, out));
                all
            }
            (Task::Numbers, true) => shrunk(tree, outputs, shrinkage, means)?,
            (Task::Classes(_), false) => {
                starts = Self::starts_of(tree)?;
                probabilities = memory::with_capacity(starts[tree.node_count()] as usize)?;
                for summary in summaries.clone() {
                    probabilities
                        .try_extend(summary.classes.iter().map(|total| total.weight / summary.weight))?;
                }
                memory::collect(summaries.map(|summary| summary.majority() as f64))?
            }
            (Task::Classes(classes), true) => {
                probabilities = shrunk(tree, classes, shrinkage, |node, out| class_shares(tree, node, out))?;
                // Rounding can leave a share a hair outside its range.
                probabilities.iter_mut().for_each(|share| *share = share.clamp(0.0, 1.0));
                let likeliest = |shares: &[f64]| heaviest(shares.iter().copied()).unwrap_or(0) as f64;
                memory::collect(probabilities.chunks_exact(classes).map(likeliest))?
            }
        };
        Ok(Self { outputs, predictions, probabilities, starts })
    }

    /// The number of class totals before each node, and then in all.
    pub fn starts_of(tree: &Tree) -> Result<Vec<u32>> {
        let mut starts = memory::filled(tree.node_count() + 1, 0)?;
        for node in 0..tree.node_count() {
            starts[node + 1] = starts[node] + tree.summary(node).classes.len() as u32;
        }
        Ok(starts)
    }

    /// Where the probabilities of `node` are.
    #[inline]
    pub fn range(&self, node: usize, classes: usize) -> Range<usize> {
        if self.starts.is_empty() {
            node * classes..(node + 1) * classes
        } else {
            self.starts[node] as usize..self.starts[node + 1] as usize
        }
    }

    #[inline]
    pub fn predictions(&self) -> &[f64] {
        &self.predictions
    }

    /// The predictions of `node`, by output.
    #[inline]
    pub fn of(&self, node: usize) -> &[f64] {
        &self.predictions[node * self.outputs..][..self.outputs]
    }

    #[inline]
    pub fn probabilities(&self, tree: &Tree, node: usize, out: &mut [f64]) {
        let shares = &self.probabilities[self.range(node, out.len())];
        if self.starts.is_empty() {
            return out.copy_from_slice(shares);
        }
        out.fill(0.0);
        for (total, &share) in tree.summary(node).classes.iter().zip(shares) {
            out[total.class] = share;
        }
    }
}

fn class_shares(tree: &Tree, node: usize, out: &mut [f64]) {
    let summary = tree.summary(node);
    out.fill(0.0);
    for total in summary.classes {
        out[total.class] = total.weight / summary.weight;
    }
}

/// `width` shrunk values for each node, from the plain ones that `plain(node, out)` writes.
fn shrunk(tree: &Tree, width: usize, shrinkage: f64, plain: impl Fn(usize, &mut [f64])) -> Result<Vec<f64>> {
    let mut table = memory::zeroed(tree.node_count().saturating_mul(width))?;
    let mut parent_plain = memory::filled(width, 0.0)?;
    plain(0, &mut table[..width]);
    for parent in (0..tree.node_count()).filter(|&node| !tree.is_leaf(node)) {
        plain(parent, &mut parent_plain);
        let divisor = 1.0 + shrinkage / tree.summary(parent).weight;
        for child in tree.children(parent) {
            let (before, rest) = table.split_at_mut(child * width);
            let values = &mut rest[..width];
            plain(child, values);
            for ((value, from), base) in values.iter_mut().zip(&parent_plain).zip(&before[parent * width..]) {
                *value = base + (*value - from) / divisor;
            }
        }
    }
    Ok(table)
}

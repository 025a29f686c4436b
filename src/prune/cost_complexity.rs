//! Minimal cost-complexity pruning (Breiman and others, 1984), with scikit-learn's units.
//!
//! A subtree is worth its leaves while the cost of a leaf, alpha, is below its fall in cost for each leaf that it
//! adds. Each node keeps a heap of the links below it, strongest first. It takes over those that are stronger
//! than its own, since they go when it goes. Heaps merge on the way up, so the whole path takes O(n log n).

use super::ROUNDING;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::requirements::Requirements;
use crate::memory;
use crate::tree::{Summary, Tree};

/// The steps of cost-complexity pruning, from the whole tree down to its root.
#[derive(Clone, Debug, PartialEq)]
pub struct CostComplexityPath {
    /// The least `ccp_alpha` that takes each step. They rise, and the first, for the whole tree, is 0.
    pub alphas: Vec<f64>,
    /// The impurity of the leaves after each step, weighted by their shares of the total weight. With a cost
    /// matrix, it is their mean cost.
    pub impurities: Vec<f64>,
}

/// By node, the least `ccp_alpha` that makes it a leaf.
pub(crate) fn alphas(draft: &Draft, requirements: &Requirements) -> Result<Vec<f64>> {
    match &draft.alphas {
        Some(alphas) => memory::copied(alphas),
        None => WeakestLinks::new(draft.tree(), requirements)?.alphas(),
    }
}

const NONE: u32 = u32::MAX;

/// A node with the splits that are pruned together with it, as an entry of a skew heap.
#[derive(Clone, Copy)]
struct Link {
    alpha: f64,
    gain: f64,
    leaves: f64,
    weaker: [u32; 2],
}

/// The alpha at which each node of one tree becomes a leaf.
pub(crate) struct WeakestLinks {
    links: Vec<Link>,
    leaf_cost: f64,
}

impl WeakestLinks {
    /// A cost matrix takes the place of the impurity.
    pub fn new(tree: &Tree, requirements: &Requirements) -> Result<Self> {
        let total = tree.summary(0).weight;
        let cost = |summary: Summary| {
            summary.weight / total
                * requirements.costs.as_ref().map_or(summary.impurity, |costs| costs.least(summary))
        };
        let costs = memory::collect((0..tree.node_count()).map(|node| cost(tree.summary(node))))?;
        let leaf = Link { alpha: 0.0, gain: 0.0, leaves: 0.0, weaker: [NONE; 2] };
        let mut all = Self { links: memory::filled(tree.node_count(), leaf)?, leaf_cost: 0.0 };
        for node in (0..tree.node_count()).rev() {
            let children = tree.children(node);
            if children.is_empty() {
                all.leaf_cost += costs[node];
                continue;
            }
            let gain = costs[node] - costs[children.clone()].iter().sum::<f64>();
            let mut gain = if gain > costs[node] * ROUNDING { gain } else { 0.0 };
            let mut leaves = (children.len() - 1) as f64;
            let mut heap = NONE;
            for child in children.filter(|&child| !tree.is_leaf(child)) {
                heap = all.merge(heap, child as u32);
            }
            while let Some(&top) = all.links.get(heap as usize)
                && top.alpha * leaves >= gain * (1.0 - ROUNDING)
            {
                gain += top.gain;
                leaves += top.leaves;
                heap = all.merge(top.weaker[0], top.weaker[1]);
            }
            all.links[node] = Link { alpha: gain / leaves, gain, leaves, weaker: [heap, NONE] };
        }
        Ok(all)
    }

    /// By node, the least alpha that makes it a leaf, less a hair so that rounding cannot decide.
    pub fn alphas(&self) -> Result<Vec<f64>> {
        memory::collect(self.links.iter().map(|link| link.alpha * (1.0 - ROUNDING)))
    }

    pub fn path(&self) -> Result<CostComplexityPath> {
        let mut steps = memory::with_capacity(self.links.len())?;
        steps.extend(self.links.first().filter(|root| root.leaves > 0.0));
        let mut next = 0;
        while let Some(&&Link { weaker, .. }) = steps.get(next) {
            steps.extend(weaker.iter().filter_map(|&node| self.links.get(node as usize)));
            next += 1;
        }
        steps.sort_unstable_by(|a, b| a.alpha.total_cmp(&b.alpha).then(a.gain.total_cmp(&b.gain)));
        let alphas = memory::collect([0.0].into_iter().chain(steps.iter().map(|step| step.alpha)))?;
        let mut cost = self.leaf_cost;
        let costs = steps.iter().map(|step| {
            cost += step.gain;
            cost
        });
        Ok(CostComplexityPath {
            alphas,
            impurities: memory::collect([self.leaf_cost].into_iter().chain(costs))?,
        })
    }

    /// Joins two heaps and returns the top of the result.
    fn merge(&mut self, mut first: u32, mut second: u32) -> u32 {
        let (mut top, mut last) = (NONE, NONE);
        loop {
            let alpha = |node: u32| self.links[node as usize].alpha;
            if first == NONE || (second != NONE && alpha(second) > alpha(first)) {
                (first, second) = (second, first);
            }
            *self.links.get_mut(last as usize).map_or(&mut top, |link| &mut link.weaker[0]) = first;
            if second == NONE {
                return top;
            }
            let weaker = &mut self.links[first as usize].weaker;
            (last, first, weaker[1]) = (first, weaker[1], weaker[0]);
        }
    }
}

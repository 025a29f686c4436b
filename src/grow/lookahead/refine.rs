//! Alternating optimisation (Carreira-Perpiñán and Tavallali, 2018). From the root down, each node keeps its two
//! subtrees, and takes the split that sends the rows to where they lose least. Each leaf then tries a split, and
//! pruning moves the budget to where it saves most.

use super::objective::Subtree;
use super::rollout::{Rollouts, Site};
use crate::draft::Draft;
use crate::error::Result;
use crate::grow::step::{OpenLeaf, Scratch};
use crate::loss::misclassification::TIE_BREAKER;
use crate::memory::{self, TryVec};
use crate::split::splitter::BestSplit;
use crate::tree::Tree;

/// A pass that saves less than this share of the loss is the last.
const LEAST_HELP: f64 = 1e-3;

impl Rollouts<'_> {
    /// Refines `best` while that helps, at most so many `passes`.
    pub(super) fn refine(&self, site: Site, mut best: Subtree, passes: usize) -> Result<Subtree> {
        for _ in 0..passes {
            let refined = self.regrown(site, &best.tree)?;
            let has_helped = refined.loss < best.loss * (1.0 - LEAST_HELP) || refined.leaves < best.leaves;
            if refined.order() > best.order() {
                break;
            }
            best = refined;
            if !has_helped {
                break;
            }
        }
        Ok(best)
    }

    /// One pass over `old`, whose nodes need not be summed up from the site's rows.
    pub(super) fn regrown(&self, site: Site, old: &Tree) -> Result<Subtree> {
        let mut pass = Pass::new(self, site, old)?;
        self.try_out(site, |root, tree, scratch| pass.regrow(root, tree, scratch))
    }
}

/// Grows a new tree on the pattern of an old one.
struct Pass<'p> {
    rollouts: &'p Rollouts<'p>,
    old: Draft,
    /// By node of the old tree: its prediction, and in a classifier the share of its heaviest class.
    answers: Vec<(f64, f64)>,
    /// By row of the node at hand: its row of `x`, and where it ends in each subtree.
    rows: Vec<u32>,
    ends: [Vec<u32>; 2],
    /// By row: how much more it loses in the first subtree than in the second; and the same as moments.
    regrets: Vec<f64>,
    moments: Vec<f64>,
}

impl<'p> Pass<'p> {
    fn new(rollouts: &'p Rollouts<'p>, site: Site, old: &Tree) -> Result<Self> {
        let purity = |node| {
            let summary = old.summary(node);
            summary.classes.iter().map(|total| total.weight / summary.weight).fold(0.0, f64::max)
        };
        let predictions = rollouts.objective.predictions(old, site.leaf.path.bounds)?;
        let answers = memory::collect(predictions.into_iter().zip((0..old.node_count()).map(purity)))?;
        let (rows, ends, regrets, moments) = Default::default();
        Ok(Self { rollouts, old: Draft::new(old.try_clone()?), answers, rows, ends, regrets, moments })
    }

    fn regrow(&mut self, root: OpenLeaf, tree: &mut Tree, scratch: &mut Scratch) -> Result<()> {
        let (rollouts, stepper) = (self.rollouts, &self.rollouts.stepper);
        let (mut pending, mut open) = (memory::collect([(root, 0)])?, Vec::new());
        while let Some((mut leaf, node)) = pending.pop() {
            let (children, first_new, mut is_swapped) =
                (self.old.tree().children(node), tree.node_count(), false);
            let is_last = children.clone().all(|child| self.old.tree().is_leaf(child));
            if children.is_empty() || (is_last && rollouts.has_exact_last_split()) {
                if let Some(split) = rollouts.last_split(&mut leaf, scratch)? {
                    stepper.split(leaf, &split, scratch, tree, &mut open)?;
                }
            } else if let Some(split) = self.old.tree().split(node).filter(|split| split.branches() > 2) {
                stepper.split_like(leaf, split, scratch, tree, &mut open)?;
            } else if let Some(split) = self.least_regret(&mut leaf, children.start, scratch)? {
                scratch.forget_histogram();
                stepper.split(leaf, &split, scratch, tree, &mut open)?;
                let signed = self.regrets.iter().zip(&scratch.division.branches);
                is_swapped =
                    signed.map(|(regret, &branch)| regret * (1.0 - 2.0 * f64::from(branch))).sum::<f64>()
                        > 0.0;
            } else {
                let total: f64 = self.regrets.iter().sum();
                let is_second_better =
                    total > 1e-9 * self.regrets.iter().map(|regret| regret.abs()).sum::<f64>();
                pending.try_push((leaf, children.start + usize::from(is_second_better)))?;
            }
            for child in open.drain(..).filter(|_| !children.is_empty()) {
                let branch = (child.index - first_new) ^ usize::from(is_swapped);
                pending.try_push((child, children.start + branch.min(children.len() - 1)))?;
            }
        }
        Ok(())
    }

    /// The best split between the old subtrees at `first` and the next node, if any beats giving all the rows to one.
    /// It leaves the weighted regrets.
    fn least_regret(
        &mut self,
        leaf: &mut OpenLeaf,
        first: usize,
        scratch: &mut Scratch,
    ) -> Result<Option<BestSplit>> {
        let Rollouts { stepper, objective, regret, .. } = self.rollouts;
        let (sample, workers) = (stepper.columns.sample, stepper.workers);
        self.rows.clear();
        self.rows.try_extend(leaf.rows.rows.live.iter().map(|&row| sample.rows[row as usize]))?;
        for (ends, start) in self.ends.iter_mut().zip(first as u32..) {
            ends.clear();
            ends.try_resize(self.rows.len(), start)?;
            if !self.old.tree().is_leaf(start as usize) {
                self.old.descend(sample.x, &self.rows, ends, workers)?;
            }
        }
        // Other things being equal, a row is better off in a pure leaf of its own class, and worse in one of another.
        let loss = |y: f64, end: u32| {
            let (prediction, purity) = self.answers[end as usize];
            objective.of_row(y, prediction) + TIE_BREAKER * if y == prediction { -purity } else { purity }
        };
        let ends = self.rows.iter().zip(self.ends[0].iter().zip(&self.ends[1]));
        self.moments.clear();
        self.moments.try_extend(ends.map(|(&row, (&first, &second))| {
            let y = sample.y.get(row);
            loss(y, first) - loss(y, second)
        }))?;
        self.regrets.clear();
        self.regrets
            .try_extend(self.moments.iter().zip(&self.rows).map(|(own, &row)| own * sample.weight(row)))?;
        let is_shared = stepper.is_shared(&leaf.rows);
        let mut node = leaf.rows.with_y(&mut self.moments, workers)?;
        if node.statistics.is_pure {
            return Ok(None);
        }
        regret.best_split(&mut node, leaf.path, is_shared, &mut scratch.search)
    }
}

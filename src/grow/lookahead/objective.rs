//! What lookahead lowers: the weight of the wrong rows, their cost, or a regressor's total loss.

use crate::error::Result;
use crate::loss::definition::{Loss, misclassified};
use crate::loss::estimates::Estimates;
use crate::loss::monotonic::Bounds;
use crate::loss::sums::rank;
use crate::loss::y::Task;
use crate::split::rules::Rules;
use crate::tree::{Summary, Tree};

/// A tree on one node's rows.
pub(super) struct Subtree {
    pub tree: Tree,
    pub loss: f64,
    pub leaves: usize,
}

impl Subtree {
    /// The least is the best. Losses that differ by rounding alone tie.
    pub fn order(&self) -> (u64, usize) {
        (rank(self.loss), self.leaves)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Objective<'a> {
    pub rules: &'a Rules,
    pub task: Task,
}

impl Objective<'_> {
    /// By node, the class index or the number.
    pub fn predictions(self, tree: &Tree, bounds: Bounds) -> Result<Vec<f64>> {
        Ok(Estimates::within(bounds, tree, self.task, 0.0, &self.rules.requirements)?.predictions)
    }

    /// By node, its loss as a leaf.
    pub fn losses(self, tree: &Tree, bounds: Bounds) -> Result<Vec<f64>> {
        let mut losses = self.predictions(tree, bounds)?;
        losses.iter_mut().enumerate().for_each(|(node, own)| *own = self.of_node(tree.summary(node), *own));
        Ok(losses)
    }

    /// `tree` must be tidy.
    pub fn judge(self, tree: Tree, bounds: Bounds) -> Result<Subtree> {
        let losses = self.losses(&tree, bounds)?;
        let loss = (0..tree.node_count()).filter(|&node| tree.is_leaf(node)).map(|leaf| losses[leaf]).sum();
        Ok(Subtree { loss, leaves: tree.leaf_count(), tree })
    }

    fn of_node(self, rows: Summary, prediction: f64) -> f64 {
        match (self.rules.loss, &self.rules.requirements.costs) {
            (Loss::Classes(_), None) => misclassified(rows, prediction as usize),
            (Loss::Classes(_), Some(costs)) => costs.total(rows, prediction as usize, 1),
            (Loss::Numbers(loss), _) => loss.error(rows, prediction),
            // Where a constraint moves the prediction off the quantile, this is an upper bound.
            (Loss::Quantile(loss), _) => {
                rows.weight * rows.impurity + loss.error(&[(rows.mean, rows.weight)], prediction)
            }
        }
    }

    /// The loss of one row of weight 1, whose `y` is a class index or a number.
    #[inline(always)]
    pub fn of_row(self, y: f64, prediction: f64) -> f64 {
        match (self.rules.loss, &self.rules.requirements.costs) {
            (Loss::Classes(_), None) => f64::from(y != prediction),
            (Loss::Classes(_), Some(costs)) => costs.of(y as usize, prediction as usize),
            _ => self.of_node(Summary { rows: 1, weight: 1.0, mean: y, ..Summary::default() }, prediction),
        }
    }
}

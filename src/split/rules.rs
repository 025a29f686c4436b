//! The choices that make a splitter that of ID3, C4.5 or CART.

use std::sync::Arc;

use super::limits::Limits;
use crate::loss::definition::Loss;
use crate::loss::requirements::Requirements;
use crate::tree::Summary;

/// How a column without thresholds is split.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Branching {
    /// Into the best two subsets of its values.
    TwoWay,
    /// With a branch for each value. The loss must be entropy.
    Multiway,
}

/// How the columns' best splits are compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ranking {
    Gain,
    /// With all of C4.5's rules. The loss must be entropy.
    GainRatio,
}

#[derive(Clone)]
pub(crate) struct Rules {
    pub loss: Loss,
    pub branching: Branching,
    pub ranking: Ranking,
    pub limits: Limits,
    /// The columns that a node draws at a time; at least 1.
    pub drawn_columns: usize,
    /// Whether each column offers one random split in place of its best. Branching must be two-way.
    pub is_random: bool,
    pub seed: u64,
    /// With directions, branching must be two-way.
    pub requirements: Arc<Requirements>,
}

impl Rules {
    /// As [`Limits::allow`], and whether the loss has a prediction for every child.
    pub fn allow<'a>(
        &self,
        parent: Summary,
        children: impl Iterator<Item = Summary<'a>> + Clone,
        depth: usize,
        total_weight: f64,
    ) -> bool {
        (!self.loss.needs_positive_mean() || children.clone().all(|child| child.mean > 0.0))
            && self.limits.allow(parent, children, depth, total_weight)
    }
}

//! When growth stops. Each limit is tested here and nowhere else.

use crate::loss::entropy::{entropy_of, information_gain};
use crate::loss::sums::TIE;
use crate::tree::Summary;

/// A sum of weights that is short of a limit by no more than rounding meets it.
pub(super) const WEIGHT_SLACK: f64 = 1.0 - 1e-10;

/// The settings of these names.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub max_depth: Option<usize>,
    pub max_leaf_nodes: Option<usize>,
    pub min_samples_split: usize,
    pub min_samples_leaf: usize,
    pub min_weight_fraction_leaf: f64,
    pub min_impurity_decrease: f64,
    pub min_info_gain: f64,
}

impl Limits {
    pub const NONE: Self = Self {
        max_depth: None,
        max_leaf_nodes: None,
        min_samples_split: 2,
        min_samples_leaf: 1,
        min_weight_fraction_leaf: 0.0,
        min_impurity_decrease: 0.0,
        min_info_gain: 0.0,
    };

    /// Whether an impure node of so many rows, so deep, may be split at all.
    #[inline]
    pub fn may_split(&self, rows: usize, depth: usize) -> bool {
        self.max_depth.is_none_or(|limit| depth < limit)
            && rows >= self.min_samples_split
            && rows / 2 >= self.min_samples_leaf
    }

    /// The least weight of a leaf, in a tree of this total weight.
    #[inline]
    pub fn min_leaf_weight(&self, total_weight: f64) -> f64 {
        self.min_weight_fraction_leaf * total_weight * WEIGHT_SLACK
    }

    /// Whether a node with this `share` of the total weight lowers its impurity enough by `gain`.
    #[inline]
    pub fn gains_enough(&self, gain: f64, share: f64) -> bool {
        self.min_impurity_decrease == 0.0 || gain * share >= self.min_impurity_decrease
    }

    #[inline]
    pub fn gains_enough_information<'a>(
        &self,
        parent: Summary,
        children: impl Iterator<Item = Summary<'a>>,
    ) -> bool {
        self.min_info_gain == 0.0
            || information_gain(parent, children) + TIE * entropy_of(parent) >= self.min_info_gain
    }

    /// Whether a split that was chosen on other rows, or by another loss, keeps every limit.
    pub fn allow<'a>(
        &self,
        parent: Summary,
        children: impl Iterator<Item = Summary<'a>> + Clone,
        depth: usize,
        total_weight: f64,
    ) -> bool {
        let is_large = |child: Summary| {
            child.rows >= self.min_samples_leaf && child.weight >= self.min_leaf_weight(total_weight)
        };
        let remainder: f64 =
            children.clone().map(|child| child.weight / parent.weight * child.impurity).sum();
        parent.impurity > 0.0
            && self.may_split(parent.rows, depth)
            && children.clone().all(is_large)
            && self.gains_enough(parent.impurity * (1.0 + TIE) - remainder, parent.weight / total_weight)
            && self.gains_enough_information(parent, children)
    }
}

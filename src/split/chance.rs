//! The charge on a column of many categories for what it would gain by chance alone.
//!
//! Whatever y is, the means of k categories explain (k - 1) / (n - 1) of its variance over n rows, on average, and
//! so all of it when each row has its own. For classes, that variance is the Gini impurity. A split's gain counts only
//! in the proportion in which the categories explain more than chance would.

use super::gain_ratio::MANY_VALUES;
use super::groups::{Group, Groups};
use super::rules::Branching;
use crate::data::Sample;
use crate::kernels::scorer::{NodeY, Scorer};
use crate::loss::definition::Loss;
use crate::loss::gini::gini;
use crate::loss::sums::class_weights;
use crate::loss::{ClassCriterion, NumberCriterion};
use crate::table::columns::{Column, Columns, FEW_VALUES, varying};
use crate::table::node::NodeRows;
use crate::table::statistics::Statistics;

/// The categories must beat chance by this many standard deviations, since a tree gives them a try at every node.
const DEVIATIONS: f64 = 3.0;
/// Two subsets of up to this many categories gain little by chance, in a table of any size.
const FEW_IN_SUBSETS: f64 = 32.0;

/// The charge in one tree.
#[derive(Clone, Copy)]
pub(super) struct Charge {
    /// The most categories that a column may have and not be charged.
    free_categories: usize,
    has_doubtful_copies: bool,
    /// Whether several columns can split, and so might tell together what none does alone.
    pub has_pairs: bool,
}

impl Charge {
    /// `None` if no column is to be charged. One that has no other to be compared with is not.
    pub fn new(columns: &Columns, root: &Statistics, branching: Branching) -> Option<Self> {
        let free_categories = match branching {
            Branching::Multiway => FEW_VALUES,
            Branching::TwoWay => (MANY_VALUES * observations(columns.sample, root))
                .clamp(FEW_VALUES as f64, FEW_IN_SUBSETS) as usize,
        };
        let has_many = columns.all.iter().any(|column| column.categories() > free_categories);
        (columns.varying > 1 && has_many).then(|| Self {
            free_categories,
            has_doubtful_copies: columns.observations_per_row.iter().any(|own| own.likely < own.most),
            has_pairs: varying(&columns.all) > 1,
        })
    }
}

fn observations(sample: &Sample, node: &Statistics) -> f64 {
    (if sample.has_repeats { node.weight } else { node.rows as f64 }) / sample.rows_per_source
}

/// The charge in one node.
#[derive(Clone, Copy)]
pub(super) struct Chance {
    free_categories: usize,
    observations: f64,
    /// Kish's effective sample size for each row: 1 unless the weights are uneven.
    efficiency: f64,
    /// Whether rows that may be copies, and may be those of a look-up table, count once.
    pub merges_doubtful: bool,
}

impl Chance {
    pub fn new(columns: &Columns, node: &NodeRows, charge: Charge) -> Self {
        let (sample, Statistics { rows, search_weight, .. }) = (columns.sample, node.statistics);
        let efficiency =
            node.terms.weights.as_deref().filter(|_| !sample.has_repeats).map_or(1.0, |weights| {
                search_weight.powi(2)
                    / (weights.iter().map(|weight| weight * weight).sum::<f64>() * rows as f64)
            });
        let Charge { free_categories, has_doubtful_copies: merges_doubtful, .. } = charge;
        Self {
            free_categories,
            observations: observations(sample, &node.statistics),
            efficiency,
            merges_doubtful,
        }
    }

    pub fn charges(self, column: &Column) -> bool {
        column.categories() > self.free_categories
    }

    /// The share of a gain from these `groups` of a `column` that counts; 0 if they do no better than chance.
    /// With it comes a bound on their whole gain.
    pub fn real_share(
        self,
        columns: &Columns,
        column: usize,
        groups: &Groups,
        scorer: &Scorer,
    ) -> (f64, f64) {
        if !self.charges(&columns.all[column]) {
            return (1.0, f64::MAX);
        }
        let count = groups.all.len() as f64;
        let per_row = columns.observations_per_row.get(column);
        let per_row = per_row.map_or(1.0, |own| if self.merges_doubtful { own.likely } else { own.most });
        let rows = count + (self.observations * per_row - count).max(0.0) * self.efficiency;
        let mean = (count - 1.0) / (rows - 1.0);
        let by_chance = mean + DEVIATIONS * (2.0 * mean * (1.0 - mean) / (rows + 1.0)).sqrt();
        let explained = explained_variance(groups, scorer);
        let share = if explained > by_chance * (1.0 + 1e-9) { 1.0 - mean / explained } else { 0.0 };
        // Where the impurity is the variance, no split gains more than all that the groups explain.
        let is_variance = !matches!(scorer.y, NodeY::Outputs(_))
            && matches!(
                scorer.loss,
                Loss::Classes(ClassCriterion::Gini) | Loss::Numbers(NumberCriterion::SquaredError)
            );
        (share, if is_variance { (explained + 1e-9) * scorer.totals.impurity } else { f64::MAX })
    }
}

fn explained_variance(groups: &Groups, scorer: &Scorer) -> f64 {
    let (totals, weight) = (scorer.totals, scorer.totals.weight());
    match scorer.loss {
        Loss::Classes(_) => {
            let within = |group: &Group| group.weight * gini(groups.amounts(group), group.weight);
            // The classes of different outputs differ in every row, whatever the groups.
            let fixed = weight * (1.0 - 1.0 / scorer.counts_per_row() as f64);
            1.0 - (groups.all.iter().map(within).sum::<f64>() - fixed)
                / (weight * gini(class_weights(totals.sums), weight) - fixed)
        }
        Loss::Numbers(_) | Loss::Quantile(_) => {
            let squares = |group: &Group| groups.amounts(group).map(|moment| moment * moment).sum::<f64>();
            let between = groups.all.iter().map(|group| squares(group) / group.weight).sum::<f64>();
            let offset = totals.sums[1..].iter().map(|moment| moment * moment).sum::<f64>() / weight;
            (between - offset) / (weight * totals.impurity)
        }
    }
}

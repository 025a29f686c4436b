//! The charge on a column of many categories for what it would gain by chance alone.
//!
//! Whatever y is, the means of k categories explain (k - 1) / (n - 1) of its variance over n rows, on average, and
//! so all of it when each row has its own. For classes, that variance is the Gini impurity. A split's gain counts only
//! in the proportion in which the categories explain more than chance would.

use super::gain_ratio::MANY_VALUES;
use super::groups::{Group, Groups};
use super::targets::Targets;
use crate::Criterion;
use crate::grow::FEW_VALUES;
use crate::grow::criterion::{class_weights, impurity};

/// The categories must beat chance by this many standard deviations, since a tree gives them a try at every node.
const DEVIATIONS: f64 = 3.0;
/// Two subsets of up to this many categories gain little by chance, in a table of any size.
const FEW_IN_SUBSETS: f64 = 32.0;

/// The most categories that a column of a table of `rows` rows may have, and not be charged.
pub(super) fn few_categories(rows: f64, is_multiway: bool) -> usize {
    if is_multiway {
        FEW_VALUES
    } else {
        (MANY_VALUES * rows).clamp(FEW_VALUES as f64, FEW_IN_SUBSETS) as usize
    }
}

/// How much independent evidence a node's rows are.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub rows: f64,
    /// Kish's effective sample size for each row: 1 unless the weights are uneven.
    pub efficiency: f64,
}

/// The share of a gain from these `groups` that is not down to chance; 0 if they do no better than chance.
pub(super) fn real_share(groups: &Groups, targets: &Targets, evidence: Evidence) -> f64 {
    let (totals, categories) = (targets.scorer.totals, groups.all.len() as f64);
    let rows = categories + (evidence.rows - categories).max(0.0) * evidence.efficiency;
    let mean = (categories - 1.0) / (rows - 1.0);
    let by_chance = mean + DEVIATIONS * (2.0 * mean * (1.0 - mean) / (rows + 1.0)).sqrt();
    let explained = if targets.moments.is_empty() {
        let gini = |group: &Group| {
            let weights = groups.parts(group).iter().map(|part| part.amount);
            group.weight * impurity(Criterion::Gini, weights, group.weight)
        };
        let whole = totals[0] * impurity(Criterion::Gini, class_weights(totals), totals[0]);
        1.0 - groups.all.iter().map(gini).sum::<f64>() / whole
    } else {
        let squares = |group: &Group| groups.parts(group)[0].amount.powi(2) / group.weight;
        groups.all.iter().map(squares).sum::<f64>() / (totals[0] * targets.scorer.impurity)
    };
    if explained > by_chance * (1.0 + 1e-9) { 1.0 - mean / explained } else { 0.0 }
}

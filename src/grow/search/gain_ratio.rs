//! C4.5's choice among the columns' best splits (Quinlan, 1996: release 8).

use super::contest::{Cut, Offer};
use super::lists::List;
use super::targets::Targets;
use crate::grow::criterion::{TIE, x_log2_x};
use crate::grow::entry;

/// Two branches of every split must weigh this much.
pub(crate) const MIN_BRANCH_WEIGHT: f64 = 2.0;

/// A column with at least this many categories for each row of the table is left out of the mean gain.
pub(crate) const MANY_VALUES: f64 = 0.3;

/// The least weight on each side of a threshold.
pub(super) fn min_side_weight(node_weight: f64, classes: usize) -> f64 {
    (0.1 * node_weight / classes as f64).clamp(MIN_BRANCH_WEIGHT, 25.0)
}

/// The bits for each unit of weight that it takes to name one of `thresholds`.
pub(super) fn threshold_charge(thresholds: usize, node_weight: f64) -> f64 {
    let thresholds = thresholds.max(1) as f64;
    x_log2_x(thresholds) / (thresholds * node_weight)
}

/// The places between `weights` that leave `least` on each side.
pub(super) fn open_places(
    weights: impl DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone,
    least: f64,
) -> std::ops::Range<usize> {
    fn needed(weights: impl Iterator<Item = f64>, least: f64) -> Option<usize> {
        let mut total = 0.0;
        weights.into_iter().position(|weight| {
            total += weight;
            total >= least
        })
    }
    match (needed(weights.clone(), least), needed(weights.clone().rev(), least)) {
        (Some(first), Some(last)) => first + 1..(weights.len() - last).max(first + 1),
        _ => 0..0,
    }
}

/// The thresholds that leave enough weight of rows that are not missing on each side.
#[inline(always)]
pub(super) fn list_thresholds(targets: &Targets, list: &List) -> usize {
    let present = &list.entries[list.missing..];
    entry::count_runs(
        &present[open_places(present.iter().map(|&entry| targets.weight(entry)), targets.scorer.min_weight)],
    )
}

/// The greatest gain ratio among the splits of at least mean gain. `charges` are by column, and negative for a
/// column with no thresholds to pay for.
pub(super) fn choose(
    winners: &mut Vec<Offer>,
    charges: &[f64],
    is_in_mean: impl Fn(usize) -> bool,
    weight: f64,
    tolerance: f64,
) -> Option<Offer> {
    let net_gain = |offer: &Offer| offer.gain - charges[offer.column].max(0.0);
    winners.retain(|offer| charges[offer.column] < 0.0 || net_gain(offer) > tolerance);
    let counted = winners.iter().filter(|offer| is_in_mean(offer.column));
    let mean = counted.clone().map(net_gain).sum::<f64>() / counted.count().max(1) as f64;
    let (mut best, mut best_ratio) = (None, 0.0);
    for offer in
        winners.iter().filter(|offer| net_gain(offer) > tolerance && net_gain(offer) >= mean - tolerance)
    {
        let split_information = match offer.cut {
            Cut::Multiway => offer.balance,
            _ => (x_log2_x(weight) - (x_log2_x(offer.balance) + x_log2_x(weight - offer.balance))) / weight,
        };
        let ratio = net_gain(offer) / split_information;
        if ratio > best_ratio * (1.0 + 100.0 * TIE) {
            (best, best_ratio) = (Some(*offer), ratio);
        }
    }
    best
}

//! A branch for each value of a column, as in ID3 and C4.5.

use super::groups::Groups;
use super::subsets::Grouping;
use crate::error::Result;
use crate::kernels::candidates::Cut;
use crate::kernels::scorer::Scorer;
use crate::loss::entropy::{weighted_entropy, x_log2_x};
use crate::loss::sums::{Totals, class_weights};
use crate::memory::TryVec;

fn is_small(scorer: &Scorer, weight: f64, rows: f64) -> bool {
    weight < scorer.min_weight || rows < scorer.min_rows as f64
}

/// Whether one of three or more values is too rare for a branch of its own.
pub(super) fn has_rare_value(groups: &Groups, scorer: &Scorer) -> bool {
    groups.present().len() > 2
        && groups.present().iter().any(|group| is_small(scorer, group.weight, group.rows))
}

/// The split with the missing rows in the branch that suits them best. Two branches must weigh `solid_weight`. It
/// writes each group's branch.
pub(super) fn split(
    groups: &Groups,
    scorer: &Scorer,
    solid_weight: f64,
    branches: &mut Vec<u32>,
) -> Result<Option<Grouping>> {
    let values = groups.present();
    if values.len() < 2 {
        return Ok(None);
    }
    let (weight, tolerance) = (scorer.totals.weight(), scorer.totals.tolerance());
    let small = |weight, rows| usize::from(is_small(scorer, weight, rows));
    let solid = |weight: f64| usize::from(weight >= solid_weight);
    // Weight times the entropy that is left, and the terms of the split information.
    let (mut remainder, mut size_terms, mut smalls, mut solids) = (0.0, 0.0, 0, 0);
    for group in values {
        remainder += weighted_entropy(groups.amounts(group), group.weight);
        size_terms += x_log2_x(group.weight);
        smalls += small(group.weight, group.rows);
        solids += solid(group.weight);
    }
    let grouping = |remainder: f64, size_terms: f64| Grouping {
        gain: (scorer.totals.impurity - remainder / weight).max(0.0),
        cut: Cut::Multiway,
        balance: (x_log2_x(weight) - size_terms) / weight,
    };
    branches.clear();
    branches.try_extend(groups.has_missing.then_some(0).into_iter().chain(0..values.len() as u32))?;
    if !groups.has_missing {
        return Ok((smalls == 0 && solids >= 2).then(|| grouping(remainder, size_terms)));
    }
    let missing = &groups.all[0];
    let (missing_parts, missing_terms, mut best) =
        (groups.parts(missing), groups.amounts(missing).map(x_log2_x).sum::<f64>(), None::<Grouping>);
    for (branch, own) in (0..).zip(values) {
        let joined = own.weight + missing.weight;
        if smalls - small(own.weight, own.rows) + small(joined, own.rows + missing.rows) > 0
            || solids - solid(own.weight) + solid(joined) < 2
        {
            continue;
        }
        let mut added_terms = missing_terms;
        for part in groups.parts(own) {
            if let Ok(at) = missing_parts.binary_search_by_key(&part.index, |other| other.index) {
                let other = missing_parts[at].amount;
                added_terms += x_log2_x(part.amount + other) - x_log2_x(part.amount) - x_log2_x(other);
            }
        }
        let growth = x_log2_x(joined) - x_log2_x(own.weight);
        let candidate = grouping(remainder + (growth - added_terms), size_terms + growth);
        if best.is_none_or(|best| candidate.gain > best.gain + tolerance) {
            (best, branches[0]) = (Some(candidate), branch);
        }
    }
    Ok(best)
}

/// The gain of a two-way split, by the same sums as that of [`split`], so that the two tie if they part the rows alike.
pub(super) fn two_way_gain(
    groups: &Groups,
    scorer: &Scorer,
    branches: &[u32],
    left: &mut Vec<f64>,
) -> Result<f64> {
    let Totals { sums: totals, impurity, .. } = scorer.totals;
    let (left, mut weight) = (left.scratch(totals.len())?, 0.0);
    left.fill(0.0);
    for (group, _) in groups.all.iter().zip(branches).filter(|(_, branch)| **branch == 0) {
        groups.parts(group).iter().for_each(|part| left[part.index] += part.amount);
        weight += group.weight;
    }
    let right = class_weights(totals).zip(&*left).map(|(total, left)| total - left);
    let remainder =
        weighted_entropy(left.iter().copied(), weight) + weighted_entropy(right, totals[0] - weight);
    Ok((impurity - remainder / totals[0]).max(0.0))
}

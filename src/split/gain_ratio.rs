//! C4.5's rules for choosing a split (Quinlan, 1996: release 8).
//!
//! 1. Two branches of every split need two rows each, and each side of a threshold more in a large node.
//! 2. A threshold is charged the bits that it takes to name it.
//! 3. Among the splits of at least mean gain, the greatest gain ratio wins. Columns of many values are not in the mean.

use std::ops::Range;

use super::groups::Groups;
use super::limits::WEIGHT_SLACK;
use crate::error::Result;
use crate::kernels::candidates::{Candidate, Candidates, Cut};
use crate::kernels::entry::{self, Entry};
use crate::kernels::histogram::Histogram;
use crate::kernels::lists::List;
use crate::kernels::scorer::Scorer;
use crate::kernels::stretches::{SparseList, SparseLists};
use crate::loss::entropy::{weighted_entropy, x_log2_x};
use crate::loss::sums::TIE;
use crate::memory::TryVec;
use crate::table::columns::{Columns, Scale};
use crate::table::node::NodeRows;
use crate::table::statistics::Statistics;

const MIN_BRANCH_ROWS: f64 = 2.0;
const MOST_SIDE_ROWS: f64 = 25.0;
/// A column has many values if it has this many for each row of the table.
pub(super) const MANY_VALUES: f64 = 0.3;

/// By column, the gain that goes to pay for its threshold; `None` for a column that has none.
pub(super) type Charges = Vec<Option<f64>>;

/// The rules, for one tree.
pub(super) struct GainRatio<'a> {
    columns: &'a Columns<'a>,
    /// The weight that counts as one row.
    row_weight: f64,
    /// The classes that the root has.
    classes: usize,
    /// A column with fewer categories than this counts towards the mean gain.
    many_categories: f64,
}

impl<'a> GainRatio<'a> {
    pub fn new(columns: &'a Columns<'a>, root: &NodeRows) -> Self {
        let row_weight = columns.sample.row_weight;
        let many = MANY_VALUES * root.statistics.weight / row_weight * WEIGHT_SLACK;
        let has_few =
            columns.read.iter().any(|&column| (columns.all[column as usize].categories() as f64) < many);
        Self {
            columns,
            row_weight,
            classes: root.runs.len(),
            many_categories: if has_few { many } else { f64::MAX },
        }
    }

    /// Whether the node can have two branches that are heavy enough.
    #[inline]
    pub fn may_split(&self, node: &Statistics) -> bool {
        node.weight >= 1.999 * MIN_BRANCH_ROWS * self.row_weight
    }

    /// The least weight of two of a split's branches, in search units.
    #[inline]
    pub fn min_branch_weight(&self, node: &Statistics) -> f64 {
        self.in_search_units(MIN_BRANCH_ROWS, node)
    }

    /// The least weight on each side of a threshold, in search units.
    #[inline]
    pub fn min_side_weight(&self, node: &Statistics) -> f64 {
        let rows = 0.1 * (node.weight / self.row_weight) / self.classes as f64;
        self.in_search_units(rows.clamp(MIN_BRANCH_ROWS, MOST_SIDE_ROWS), node)
    }

    #[inline]
    fn in_search_units(&self, rows: f64, node: &Statistics) -> f64 {
        rows * self.row_weight * WEIGHT_SLACK / node.weight_unit
    }

    /// Works out each ordered column's charge, and has `candidates` start afresh and look for no gain below it.
    pub fn charge_thresholds(
        &self,
        (node, scorer): (&Statistics, &Scorer),
        (lists, histogram): (&[List], &Histogram),
        groups: &mut Groups,
        charges: &mut Charges,
        candidates: &mut Candidates,
    ) -> Result<()> {
        let charges = charges.scratch(self.columns.all.len())?;
        charges.fill(None);
        candidates.clear(charges.len(), scorer.totals.tolerance())?;
        let mut charge = |column: usize, thresholds: usize| {
            let bits = self.charge(thresholds, node);
            charges[column] = Some(bits);
            candidates.raise(column, bits);
        };
        let level = scorer.workers.level();
        for list in lists {
            let present = &list.entries[list.missing..];
            let open = open_places(present.iter().map(|&entry| scorer.weight(entry)), scorer.min_weight);
            charge(list.column, entry::count_many_runs(level, &present[open]));
        }
        for bank in self.columns.slots.banks().iter().filter(|bank| bank.is_ordered) {
            for (lane, (&column, filled)) in
                bank.columns.iter().zip(histogram.filled_bins(level, bank)).enumerate()
            {
                groups.read_bins(scorer, histogram, bank.first_slot(lane), filled)?;
                charge(
                    column,
                    open_places(groups.present().iter().map(|group| group.weight), scorer.min_weight).len(),
                );
            }
        }
        Ok(())
    }

    /// The same for a sparse table. It costs nothing for the columns that `lists` lack.
    pub fn charge_sparse_thresholds(
        &self,
        (node, scorer): (&Statistics, &Scorer),
        lists: SparseLists,
        charges: &mut Charges,
        candidates: &mut Candidates,
    ) -> Result<()> {
        let charges = charges.scratch(self.columns.all.len())?;
        let rankings = charges.len();
        let charged = lists.map(|list| {
            let is_ordered = matches!(self.columns.all[list.column].scale, Scale::Ordered);
            charges[list.column] = is_ordered.then(|| self.charge(open_thresholds(&list, scorer), node));
            (list.column, charges[list.column].unwrap_or(0.0))
        });
        candidates.clear_in(rankings, scorer.totals.tolerance(), charged)
    }

    #[inline]
    fn charge(&self, thresholds: usize, node: &Statistics) -> f64 {
        let thresholds = thresholds.max(1) as f64;
        x_log2_x(thresholds) / (thresholds * (node.weight / self.row_weight))
    }

    /// Picks among the best split of each column.
    pub fn choose(
        &self,
        scorer: &Scorer,
        splits: &mut Vec<Candidate>,
        charges: &Charges,
    ) -> Option<Candidate> {
        let tolerance = scorer.totals.tolerance();
        let gain = |split: &Candidate| split.gain - charges[split.column].unwrap_or(0.0);
        splits.retain(|split| charges[split.column].is_none() || gain(split) > tolerance);
        let counted = splits
            .iter()
            .filter(|split| (self.columns.all[split.column].categories() as f64) < self.many_categories);
        let mean = counted.clone().map(gain).sum::<f64>() / counted.count().max(1) as f64;
        let (mut best, mut best_ratio) = (None, 0.0);
        for split in splits.iter().filter(|split| gain(split) > tolerance && gain(split) >= mean - tolerance)
        {
            let gain_ratio = gain(split) / split_information(split, scorer.totals.weight());
            if gain_ratio > best_ratio * (1.0 + 100.0 * TIE) {
                (best, best_ratio) = (Some(*split), gain_ratio);
            }
        }
        best
    }
}

/// The entropy of the branches' weights.
fn split_information(split: &Candidate, weight: f64) -> f64 {
    match split.cut {
        Cut::Multiway => split.balance,
        _ => weighted_entropy([split.balance, weight - split.balance], weight) / weight,
    }
}

/// How many thresholds leave the least weight on each side, missing rows apart.
fn open_thresholds(list: &SparseList, scorer: &Scorer) -> usize {
    let weight = |entries: &[Entry]| entries.iter().map(|&entry| scorer.weight(entry)).sum::<f64>();
    let (least, missing) = (scorer.min_weight, weight(&list.entries[..list.missing]));
    let (present, mut count) = (scorer.totals.weight() - missing, 0);
    let is_open = |left: f64| (left >= least) & (present - left >= least);
    // The sums run in from each end of the list, and only the zeros lie between.
    let mut left = 0.0;
    for run in entry::runs(&list.entries[list.missing..list.gap]) {
        count += usize::from(is_open(left));
        left += weight(run);
    }
    count += usize::from(list.zeros > 0 && is_open(left));
    left = present;
    for &entry in list.entries[list.gap..].iter().rev() {
        left -= scorer.weight(entry);
        count += usize::from(entry::starts_run(entry) & is_open(left));
    }
    count
}

/// The places between `weights` that leave `least` on each side.
#[inline]
fn open_places(
    weights: impl DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone,
    least: f64,
) -> Range<usize> {
    fn needed(mut weights: impl Iterator<Item = f64>, least: f64) -> Option<usize> {
        let mut total = 0.0;
        weights.position(|weight| {
            total += weight;
            total >= least
        })
    }
    match (needed(weights.clone(), least), needed(weights.clone().rev(), least)) {
        (Some(first), Some(last)) => first + 1..(weights.len() - last).max(first + 1),
        _ => 0..0,
    }
}

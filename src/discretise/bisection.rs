//! Repeated bisection by entropy, with Fayyad and Irani's (1993) MDL rule for when to stop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::error::Result;
use crate::kernels::candidates::{Candidate, Candidates, Cut};
use crate::kernels::entry::Entry;
use crate::kernels::lists::{List, ListSearch};
use crate::kernels::scorer::Scorer;
use crate::loss::entropy::entropy;
use crate::loss::sums::{Totals, class_weights, rank};
use crate::memory::{self, TryVec};

/// Where weights are no repeats, and a typical one counts as more rows than this, one row alone could earn a cut.
/// Kish's effective sample size then stands for the rows.
const HEAVY_ROW: f64 = 4.1;

/// When to stop, besides when no bisection gains enough.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    AtIntervals(usize),
    /// With the weight that counts as one row, in search units, and whether each weight is a number of repeated rows.
    ByMdl {
        row_weight: f64,
        has_repeats: bool,
    },
}

/// The rising places in `list` that a cut comes before. `table` scores all the rows by entropy.
pub(super) fn bisect(table: &Scorer, list: &[Entry], stop: Stop, min_info_gain: f64) -> Result<Vec<usize>> {
    let (search, candidates) = Default::default();
    let mut bisector = Bisector { table, list, stop, min_info_gain, search, candidates };
    let limit = if let Stop::AtIntervals(limit) = stop { limit } else { usize::MAX };
    let (mut places, mut waiting) = (Vec::new(), BinaryHeap::new());
    let mut fresh = [0..list.len(), 0..0];
    while places.len() + 1 < limit {
        table.workers.check()?;
        waiting.try_reserve(2)?;
        for interval in fresh {
            if let Some((saving, place)) = bisector.best(interval.clone())? {
                waiting.push((rank(saving), Reverse(place), interval.start, interval.end));
            }
        }
        let Some((_, Reverse(place), start, end)) = waiting.pop() else { break };
        places.try_push(place)?;
        fresh = [start..place, place..end];
    }
    places.sort_unstable();
    Ok(places)
}

struct Bisector<'a> {
    table: &'a Scorer<'a>,
    list: &'a [Entry],
    stop: Stop,
    min_info_gain: f64,
    search: ListSearch,
    candidates: Candidates,
}

impl Bisector<'_> {
    /// How much the interval's best cut lowers the column's entropy, and its place; `None` if it is not worth making.
    fn best(&mut self, interval: Range<usize>) -> Result<Option<(f64, usize)>> {
        let entries = &self.list[interval.clone()];
        let sums = self.sums(entries)?;
        let whole = Mix::of(&sums);
        if whole.classes < 2.0 {
            return Ok(None);
        }
        let totals = Totals::new(&sums, whole.entropy);
        self.candidates.clear(1, totals.tolerance())?;
        let list = List { column: 0, entries, missing: 0 };
        self.search.run(&Scorer { totals, ..*self.table }, &[list], &mut self.candidates)?;
        let Some(Candidate { gain, cut: Cut::Before { place, .. }, .. }) = self.candidates.best() else {
            return Ok(None);
        };
        if gain + totals.tolerance() < self.min_info_gain {
            return Ok(None);
        }
        if let Stop::ByMdl { row_weight, has_repeats } = self.stop {
            let (left, right) = entries.split_at(place as usize);
            let sides = [Mix::of(&self.sums(left)?), Mix::of(&self.sums(right)?)];
            let rows = totals.weight() / row_weight;
            let square = |&entry: &Entry| self.table.weight(entry).powi(2);
            let effective =
                (!has_repeats).then(|| totals.weight().powi(2) / entries.iter().map(square).sum::<f64>());
            let observations = effective.filter(|effective| effective * HEAVY_ROW < rows).unwrap_or(rows);
            if gain <= description_bits(rows, whole, sides) / observations {
                return Ok(None);
            }
        }
        Ok(Some((gain * totals.weight() / self.table.totals.weight(), interval.start + place as usize)))
    }

    fn sums(&self, entries: &[Entry]) -> Result<Vec<f64>> {
        let mut sums = memory::filled(self.table.width(), 0.0)?;
        self.table.sum(entries, &mut sums);
        Ok(sums)
    }
}

/// The classes of an interval.
#[derive(Clone, Copy)]
struct Mix {
    classes: f64,
    entropy: f64,
}

impl Mix {
    fn of(sums: &[f64]) -> Self {
        let classes = class_weights(sums).filter(|&weight| weight > 0.0).count() as f64;
        Self { classes, entropy: entropy(class_weights(sums), sums[0]) }
    }
}

/// The bits that it takes to describe a cut and the two intervals' classes.
fn description_bits(rows: f64, whole: Mix, sides: [Mix; 2]) -> f64 {
    // log2(3^k - 2), in a form that does not overflow.
    let class_sets = whole.classes * libm::log2(3.0) + libm::log2(1.0 - 2.0 * libm::pow(3.0, -whole.classes));
    let codes_saved =
        whole.classes * whole.entropy - sides.iter().map(|side| side.classes * side.entropy).sum::<f64>();
    libm::log2((rows - 1.0).max(1.0)) + class_sets - codes_saved
}

//! Repeated bisection by entropy, with Fayyad and Irani's (1993) MDL rule for when to stop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use fearless_simd::dispatch;

use super::Discretiser;
use crate::grow::criterion::{self, Scorer, TIE, class_weights};
use crate::grow::entry::Entry;
use crate::grow::search::{Contest, Cut, List, ListSearch, TargetTables, Targets};
use crate::memory::{self, TryVec};
use crate::{Criterion, Result};

/// When to stop, besides when no bisection gains `min_info_gain`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stop {
    AtIntervals(usize),
    ByMdl,
}

impl Discretiser<'_> {
    /// The rising places in `list` that a cut comes before.
    pub(super) fn bisect(&self, list: &[Entry], stop: Stop) -> Result<Vec<usize>> {
        let mut tables = TargetTables::default();
        let targets =
            tables.targets(Criterion::Entropy, &self.census, &self.runs, &self.weights, &[], self.workers)?;

        let mut bisector = Bisector {
            discretiser: self,
            list,
            targets,
            stop,
            search: ListSearch::default(),
            contest: Contest::default(),
        };
        let limit = if let Stop::AtIntervals(limit) = stop { limit } else { usize::MAX };
        let (mut places, mut waiting) = (Vec::new(), BinaryHeap::new());
        let mut fresh = [0..list.len(), 0..0];
        while places.len() + 1 < limit {
            self.workers.check()?;
            waiting.try_reserve(2)?;
            for interval in fresh {
                if let Some((saving, place)) = bisector.best(interval.clone())? {
                    waiting.push((criterion::rank(saving), Reverse(place), interval.start, interval.end));
                }
            }
            let Some((_, Reverse(place), start, end)) = waiting.pop() else { break };
            places.try_push(place)?;
            fresh = [start..place, place..end];
        }
        places.sort_unstable();
        Ok(places)
    }
}

struct Bisector<'a> {
    discretiser: &'a Discretiser<'a>,
    list: &'a [Entry],
    targets: Targets<'a>,
    stop: Stop,

    search: ListSearch,
    contest: Contest,
}

impl Bisector<'_> {
    /// How much the interval's best cut lowers the column's entropy, and its place; `None` if it is not worth making.
    fn best(&mut self, interval: Range<usize>) -> Result<Option<(f64, usize)>> {
        let entries = &self.list[interval.clone()];
        let totals = self.planes(entries)?;
        let whole = Mix::of(&totals);
        if whole.classes < 2.0 {
            return Ok(None);
        }
        let Discretiser { census, params, workers, row_weight, .. } = self.discretiser;
        let targets =
            Targets { scorer: Scorer::new(Criterion::Entropy, &totals, whole.entropy, 0.0), ..self.targets };
        self.contest.open(1, whole.entropy * TIE)?;
        self.search.run(
            workers.level(),
            &targets,
            &[List { column: 0, entries, missing: 0 }],
            &mut self.contest,
        )?;
        let Some((gain, Cut::Before { place, .. })) =
            self.contest.winner().map(|offer| (offer.gain, offer.cut))
        else {
            return Ok(None);
        };
        if gain + whole.entropy * TIE < params.min_info_gain {
            return Ok(None);
        }
        if self.stop == Stop::ByMdl {
            let (left, right) = entries.split_at(place as usize);
            let sides = [Mix::of(&self.planes(left)?), Mix::of(&self.planes(right)?)];
            if gain <= description_cost(totals[0] * census.weight_unit / row_weight, whole, sides) {
                return Ok(None);
            }
        }
        Ok(Some((gain * totals[0] / census.search_weight, interval.start + place as usize)))
    }

    fn planes(&self, entries: &[Entry]) -> Result<Vec<f64>> {
        let mut planes = memory::filled(self.targets.planes(), 0.0)?;
        dispatch!(self.discretiser.workers.level(), simd => self.targets.tally(simd, entries, &mut planes));
        Ok(planes)
    }
}

/// The classes of an interval.
#[derive(Clone, Copy)]
struct Mix {
    classes: f64,
    entropy: f64,
}

impl Mix {
    fn of(planes: &[f64]) -> Self {
        let classes = class_weights(planes).filter(|&weight| weight > 0.0).count() as f64;
        Self { classes, entropy: criterion::impurity(Criterion::Entropy, class_weights(planes), planes[0]) }
    }
}

/// The bits for each row that it takes to describe a cut and the two intervals' classes.
fn description_cost(rows: f64, whole: Mix, sides: [Mix; 2]) -> f64 {
    // log2(3^k - 2), in a form that does not overflow.
    let class_sets = whole.classes * libm::log2(3.0) + libm::log2(1.0 - 2.0 * libm::pow(3.0, -whole.classes));
    let codes_saved =
        whole.classes * whole.entropy - sides.iter().map(|side| side.classes * side.entropy).sum::<f64>();
    (libm::log2((rows - 1.0).max(1.0)) + class_sets - codes_saved) / rows
}

//! Splits a column by putting its rows in an order and cutting that. This serves the searches that the kernels cannot
//! make: those for a quantile loss, and those that draw their split at random.

use super::chance::Chance;
use super::groups::Groups;
use super::quantiles::{Ranked, Sweep};
use crate::error::Result;
use crate::kernels::candidates::{Candidate, Cut};
use crate::kernels::codes::MAX_BINS;
use crate::kernels::entry::{self, Entry};
use crate::kernels::lists::List;
use crate::kernels::scorer::Scorer;
use crate::kernels::stretches::SparseList;
use crate::loss::monotonic::{Bounds, Constraint};
use crate::loss::quantile::Point;
use crate::loss::sums::{LANES, Lanes, NO_GAIN};
use crate::memory::{self, TryVec};
use crate::random::mix;
use crate::table::columns::{Columns, Scale, Store};
use crate::table::node::NodeRows;
use crate::table::sparse::whole_list;

/// Categories are put in the order of at most this many outputs.
const ORDERING_OUTPUTS: usize = 8;

/// A split of one column.
pub(super) struct Found {
    /// Its gain is charged for many categories.
    pub candidate: Candidate,
    pub whole_gain: f64,
    /// As in [`BestSplit`](super::splitter::BestSplit).
    pub branches: Vec<u32>,
}

/// What one thread needs for it.
#[derive(Default)]
pub(super) struct Scratch {
    pub found: Vec<Found>,
    /// The list of a coded column.
    list: Vec<Entry>,
    /// That of a sparse column of categories.
    whole_list: Vec<Entry>,
    order: Vec<Entry>,
    points: Vec<Point>,
    groups: Groups,
    scoring: Scoring,
}

#[derive(Default)]
struct Scoring {
    sweep: Sweep,
    sums: Vec<f64>,
    left: Vec<Lanes>,
}

/// The search in one node.
pub(super) struct Orders<'a> {
    pub columns: &'a Columns<'a>,
    pub node: &'a NodeRows<'a>,
    pub scorer: &'a Scorer<'a>,
    /// For a quantile loss.
    pub ranked: Option<Ranked>,
    /// For a random split.
    pub seed: Option<u64>,
    pub chance: Option<Chance>,
    pub bounds: Bounds,
    pub directions: &'a [f64],
}

impl Orders<'_> {
    /// Adds the column's splits that may be the best to `scratch.found`.
    pub fn search(&self, column: usize, scratch: &mut Scratch) -> Result<()> {
        let mut entries = std::mem::take(&mut scratch.list);
        self.search_list(&self.list(column, &mut entries)?.into(), scratch)?;
        scratch.list = entries;
        Ok(())
    }

    /// The same for the column of any list.
    pub fn search_list(&self, list: &SparseList, scratch: &mut Scratch) -> Result<()> {
        self.scorer.workers.check()?;
        let (column, present) = (list.column, &list.entries[list.missing..]);
        if list.missing == list.rows() {
            return Ok(());
        }
        let seed = self.seed.map(|seed| mix(seed.rotate_left(32), column as u64));
        let is_constant = present.is_empty() || list.zeros == 0 && entry::first_run(present) == present.len();
        match (&self.columns.all[column].scale, seed) {
            _ if is_constant => {}
            (Scale::Ordered, None) => self.best_thresholds(list, scratch)?,
            (Scale::Ordered, Some(seed)) => self.random_threshold(list, seed, scratch)?,
            _ => {
                let mut room = std::mem::take(&mut scratch.whole_list);
                self.subsets(&whole_list(list, &mut room)?, seed, scratch)?;
                scratch.whole_list = room;
            }
        }
        if list.missing > 0 && (seed.is_none() || is_constant) {
            let best = self.best_cut(list, [list.missing], 0.0, &mut scratch.scoring)?;
            scratch.found.try_extend(best.map(|(gain, _)| found(column, Cut::Present, gain)))?;
        }
        Ok(())
    }

    /// A coded column's list is made in `entries`.
    fn list<'l>(&'l self, column: usize, entries: &'l mut Vec<Entry>) -> Result<List<'l>> {
        let Store::Codes(coded) = &self.columns.all[column].store else {
            return Ok(self.node.list_of(self.columns, column));
        };
        let bins = self.node.rows.live.iter().map(|&row| coded.bin_of(coded.codes[row as usize]));
        let mut starts = [0; MAX_BINS + 1];
        bins.clone().for_each(|bin| starts[bin + 1] += 1);
        (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
        let (entries, mut next) = (entries.scratch(bins.len())?, starts);
        for (bin, row) in bins.zip(0..) {
            entries[next[bin]] = entry::new(row, next[bin] == starts[bin]);
            next[bin] += 1;
        }
        Ok(List { column, entries, missing: starts[1] })
    }

    fn best_thresholds(&self, list: &SparseList, scratch: &mut Scratch) -> Result<()> {
        let places = list.run_starts().filter(|&place| place > list.missing);
        self.thresholds(list, places.clone(), false, scratch)?;
        if list.missing > 0 { self.thresholds(list, places, true, scratch) } else { Ok(()) }
    }

    /// Cuts at a value that is drawn evenly between the node's least and greatest.
    fn random_threshold(&self, list: &SparseList, seed: u64, scratch: &mut Scratch) -> Result<()> {
        let value = |&entry: &Entry| self.columns.value(self.node.rows.live[entry::row(entry)], list.column);
        let (present, share) =
            (&list.entries[list.missing..], (mix(seed, 0) >> 11) as f64 / (1u64 << 53) as f64);
        let [least, most] =
            [list.missing, list.rows() - 1].map(|place| list.at(place).as_ref().map_or(0.0, value));
        let drawn = (least * (1.0 - share) + most * share).min(most.next_down()).max(least);
        let zeros = if drawn >= 0.0 { list.zeros } else { 0 };
        let place = list.missing + zeros + present.partition_point(|entry| value(entry) <= drawn);
        self.thresholds(list, [place].into_iter(), list.missing > 0 && mix(seed, 1) & 1 == 1, scratch)
    }

    /// Adds the best of the thresholds before these `places` of the list.
    fn thresholds(
        &self,
        list: &SparseList,
        places: impl Iterator<Item = usize>,
        missing_left: bool,
        Scratch { order, scoring, found: all, .. }: &mut Scratch,
    ) -> Result<()> {
        let (column, moved) = (list.column, if missing_left { 0 } else { list.missing });
        if moved > 0 {
            order.clear();
            order.try_extend(list.entries.iter().copied())?;
            order.rotate_left(moved);
        }
        let entries = if moved > 0 { order } else { list.entries };
        let order = &SparseList { entries, gap: list.gap - moved, ..*list };
        let direction = self.directions.get(column).copied().unwrap_or(0.0);
        let Some((gain, place)) =
            self.best_cut(order, places.map(|place| place - moved), direction, scoring)?
        else {
            return Ok(());
        };
        let place = match &self.columns.all[column].store {
            Store::Codes(coded) => {
                coded.bin_of(coded.codes[self.node.rows.live[entry::row(entries[place])] as usize])
            }
            _ => place + moved,
        };
        all.try_push(found(column, Cut::Before { place: place as u32, missing_left }, gain))
    }

    /// Tries each cut of the categories in the order of each output's quantiles, or one cut of a random order. The missing
    /// rows are one more category.
    fn subsets(&self, list: &List, seed: Option<u64>, scratch: &mut Scratch) -> Result<()> {
        let mut share = 1.0;
        if let (Some(chance), None) = (self.chance, seed) {
            scratch.groups.read_list(self.scorer, list)?;
            (share, _) = chance.real_share(self.columns, list.column, &scratch.groups, self.scorer);
            if share == 0.0 {
                return Ok(());
            }
        }
        let orders = self.ranked.as_ref().filter(|_| seed.is_none()).map_or(1, Ranked::orders);
        let (mut best, tolerance) = (None::<Found>, self.scorer.totals.tolerance());
        for output in 0..orders.min(ORDERING_OUTPUTS) {
            let found = self.subsets_in_order(list, seed, output, share, scratch)?;
            let least = best.as_ref().map_or(NO_GAIN, |best| best.candidate.gain + tolerance);
            best = found.filter(|found| found.candidate.gain > least).or(best);
        }
        scratch.found.try_extend(best)
    }

    /// Only `share` of a gain counts.
    fn subsets_in_order(
        &self,
        list: &List,
        seed: Option<u64>,
        output: usize,
        share: f64,
        scratch: &mut Scratch,
    ) -> Result<Option<Found>> {
        let mut runs = Vec::new();
        for (index, run) in entry::runs(list.entries).enumerate() {
            let key = match (seed, &self.ranked) {
                (None, Some(ranked)) => ranked.quantile_of(output, run, &mut scratch.points)?,
                _ => mix(seed.unwrap_or(0), 1 + index as u64) as f64,
            };
            runs.try_push((key, index, run))?;
        }
        runs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (order, mut starts) = (&mut scratch.order, memory::with_capacity(runs.len())?);
        order.clear();
        for (.., run) in &runs {
            starts.push(order.len());
            order.try_extend(run.iter().copied())?;
        }
        let cuts = &starts[1..];
        let cuts = seed.map_or(cuts, |seed| &cuts[(mix(seed, 0) % cuts.len() as u64) as usize..][..1]);
        let order = &List { entries: order, ..*list }.into();
        let Some((gain, place)) = self.best_cut(order, cuts.iter().copied(), 0.0, &mut scratch.scoring)?
        else {
            return Ok(None);
        };
        let mut branches = memory::zeroed::<u32>(runs.len())?;
        runs.iter().zip(starts).for_each(|(run, start)| branches[run.1] = u32::from(start >= place));
        // The lowest category goes left.
        let first = usize::from(list.missing > 0);
        let flip = branches[first];
        branches.iter_mut().for_each(|branch| *branch ^= flip);
        Ok(Some(if branches[first..].contains(&1) {
            Found { whole_gain: gain, branches, ..found(list.column, Cut::Subsets, gain * share) }
        } else {
            found(list.column, Cut::Present, gain)
        }))
    }

    /// The gain and the place of the first of the best cuts that are allowed, among those before `places` of `order`.
    fn best_cut(
        &self,
        order: &SparseList,
        places: impl IntoIterator<Item = usize>,
        direction: f64,
        Scoring { sweep, sums, left }: &mut Scoring,
    ) -> Result<Option<(f64, usize)>> {
        let (scorer, statistics) = (self.scorer, &self.node.statistics);
        let constraint = Constraint::new(self.bounds, direction, statistics.mean, statistics.value_unit);
        let places = places.into_iter().filter(|&place| place.min(order.rows() - place) >= scorer.min_rows);
        let (mut best, mut winner) = (NO_GAIN, None);
        if let Some(ranked) = &self.ranked {
            let gain_before = ranked.gains(order, scorer.min_weight, constraint, sweep)?;
            for place in places {
                let gain = gain_before(place);
                if gain > best + scorer.totals.tolerance() {
                    (best, winner) = (gain, Some(place));
                }
            }
        } else {
            let (sums, left) = (sums.scratch(scorer.block_width())?, left.scratch(scorer.width() + 1)?);
            for place in places {
                if place <= order.gap {
                    scorer.sum(&order.entries[..place], sums);
                } else {
                    scorer.sum_others(&order.entries[place - order.zeros..], sums);
                }
                left.iter_mut().zip(&*sums).for_each(|(lanes, &sum)| *lanes = [sum; LANES]);
                left[scorer.width()] = [place as f64; LANES];
                let scorer = Scorer { constraint: constraint.as_ref(), ..*scorer };
                winner = scorer.best_of(1, left, &mut best, |_, _| {}).map(|_| place).or(winner);
            }
        }
        Ok(winner.map(|place| (best, place)))
    }
}

fn found(column: usize, cut: Cut, gain: f64) -> Found {
    Found { candidate: Candidate { gain, column, cut, balance: 0.0 }, whole_gain: gain, branches: Vec::new() }
}

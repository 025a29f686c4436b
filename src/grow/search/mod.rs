//! Finds a node's best split.

mod contest;
mod draw;
mod gain_ratio;
mod groups;
mod histogram;
mod lists;
mod targets;
mod walker;

use fearless_simd::dispatch;

pub(crate) use contest::{Contest, Cut, Offer};
use draw::Drawn;
pub(super) use gain_ratio::MIN_BRANCH_WEIGHT;
use groups::{Grouping, Groups};
use histogram::BinSearch;
pub(crate) use histogram::{Counted, Histogram};
pub(crate) use lists::{List, ListSearch};
pub(crate) use targets::{TargetTables, Targets};

use super::criterion::{LANES, TIE};
use super::encode::{Listed, Store};
use super::entry;
use super::{Builder, Node};
use crate::memory::{self, TryVec};
use crate::{Algorithm, Criterion, Result};

/// A sum of weights that is short of a limit by no more than rounding meets it.
const WEIGHT_SLACK: f64 = 1.0 - 1e-10;

/// The split that a node will make.
pub(super) struct Choice {
    pub column: usize,
    pub cut: Cut,
    /// The fall in impurity.
    pub gain: f64,
    /// For [`Cut::Groups`], the branch of each of the node's values, missing first.
    pub branches: Vec<u32>,
}

impl Choice {
    #[inline]
    pub fn branch_count(&self) -> usize {
        self.branches.iter().max().map_or(2, |&last| last as usize + 1)
    }
}

/// What one thread needs to search lists.
#[derive(Default)]
pub(super) struct ListScratch {
    contest: Contest,
    thresholds: ListSearch,
    groups: Groups,
}

/// What one thread needs to search a node.
#[derive(Default)]
pub(super) struct Search {
    tables: TargetTables,
    lists: Vec<List<'static>>,
    own: ListScratch,
    bins: BinSearch,
    /// The counts of the node that was last searched.
    pub histogram: Histogram,
    drawn: Drawn,
    charges: Vec<f64>,
}

/// An empty vector of another lifetime, in the same allocation.
fn recycle<'b>(mut lists: Vec<List>) -> Vec<List<'b>> {
    lists.clear();
    lists.into_iter().map(|list| List { entries: &[], ..list }).collect()
}

impl Builder<'_> {
    /// The node's best split, if it has one that is good enough.
    pub(super) fn choose(&self, node: &mut Node, search: &mut Search) -> Result<Option<Choice>> {
        self.workers.check()?;
        let Search { tables, lists: spare_lists, own, bins, histogram, drawn, charges } = search;
        let (features, census) = (self.features, node.census);
        let is_counted = !node.histogram.is_empty();
        if is_counted {
            *histogram = std::mem::take(&mut node.histogram);
        }
        let node = &*node;
        let mut targets =
            tables.targets(self.criterion, &census, &node.runs, node.terms.weights, node.terms.moments)?;
        targets.min_rows = self.params.min_samples_leaf;
        targets.scorer.min_weight =
            targets.scorer.min_weight.max(self.in_search_units(self.min_leaf_weight, node));
        if !is_counted && !features.slots.banks.is_empty() {
            histogram.count(&features.slots, &self.counted(node), self.workers, self.is_shared(node))?;
        }
        let by_ratio = self.params.algorithm == Algorithm::C45;
        let mut ordered = targets;
        if by_ratio {
            let least = gain_ratio::min_side_weight(census.weight, self.classes);
            ordered.scorer.min_weight = ordered.scorer.min_weight.max(self.in_search_units(least, node));
        }
        let (columns, tolerance) = (features.columns.len(), targets.scorer.impurity * TIE);
        let mut lists = recycle(std::mem::take(spare_lists));
        let mut winner = None;
        // Each round draws `max_features` more columns, until one of them can split.
        for dealt in (0..columns).step_by(self.draw) {
            drawn.deal(node.seed, columns, dealt..columns.min(dealt + self.draw))?;
            own.contest.open(if by_ratio { columns } else { 1 }, tolerance)?;
            let [ordered_lists, unordered_lists] = self.drawn_lists(node, drawn, &mut lists)?;
            if by_ratio {
                self.charge_columns(&ordered, node, ordered_lists, histogram, own, charges)?;
            }
            if !features.slots.banks.is_empty() {
                bins.run(
                    self.workers.level(),
                    &features.slots,
                    histogram,
                    &ordered,
                    drawn,
                    &mut own.contest,
                )?;
                self.search_coded_groups(&targets, node, histogram, drawn, own)?;
            }
            self.search_lists(node, [&ordered, &targets], [ordered_lists, unordered_lists], own)?;
            winner = if by_ratio {
                gain_ratio::choose(own.contest.column_winners(), charges, census.search_weight, tolerance)
            } else {
                own.contest.winner()
            };
            if winner.is_some() {
                break;
            }
        }
        *spare_lists = recycle(lists);
        let Some(Offer { gain, column, cut, .. }) = winner else { return Ok(None) };
        let decrease = (gain + tolerance) * census.impurity_unit * (census.weight / self.total_weight);
        let is_useless = self.criterion == Criterion::SquaredError && gain <= tolerance;
        if is_useless || decrease < self.params.min_impurity_decrease {
            return Ok(None);
        }
        let mut branches = Vec::new();
        if cut == Cut::Groups {
            self.read_groups(&targets, node, column, histogram, &mut own.groups)?;
            self.best_grouping(&targets, node, &mut own.groups)?;
            branches = memory::copied(&own.groups.branches)?;
        }
        Ok(Some(Choice { column, cut, gain: gain * census.impurity_unit, branches }))
    }

    #[inline]
    fn in_search_units(&self, weight: f64, node: &Node) -> f64 {
        weight * WEIGHT_SLACK / node.census.weight_unit
    }

    fn counted<'n>(&self, node: &'n Node) -> Counted<'n> {
        let (weights, moments) = (&*node.terms.weights, &*node.terms.moments);
        let needs_rows = !weights.is_empty() && self.params.min_samples_leaf > 1;
        Counted { census: &node.census, rows: node.rows.live, runs: &node.runs, weights, moments, needs_rows }
    }

    /// The list of a column that has one.
    #[inline]
    pub(super) fn list<'n>(&self, node: &'n Node, column: usize) -> List<'n> {
        let listed = Listed::of(column, &self.features.columns[column]);
        listed.map_or(List { column, entries: &[], missing: 0 }, |listed| self.list_at(node, listed))
    }

    #[inline(always)]
    fn list_at<'n>(&self, node: &'n Node, Listed { column, place, has_missing, .. }: Listed) -> List<'n> {
        let entries = &node.lists.live[place * node.census.rows..][..node.census.rows];
        let starts_missing =
            has_missing && self.features.value(node.rows.live[entry::row(entries[0])], column).is_nan();
        List { column, entries, missing: if starts_missing { entry::first_run(entries) } else { 0 } }
    }

    /// The lists of the drawn columns: those that are split by thresholds, and the others.
    #[inline(always)]
    fn drawn_lists<'l, 'n>(
        &self,
        node: &'n Node,
        drawn: &Drawn,
        lists: &'l mut Vec<List<'n>>,
    ) -> Result<[&'l [List<'n>]; 2]> {
        lists.clear();
        let mut ordered = 0;
        for &listed in self.features.listed.iter().filter(|listed| drawn.has(listed.column)) {
            lists.try_push(self.list_at(node, listed))?;
            ordered += usize::from(listed.is_ordered);
        }
        Ok(lists.split_at(ordered).into())
    }

    /// Offers the best grouping of each drawn column that is coded and has no order.
    fn search_coded_groups(
        &self,
        targets: &Targets,
        node: &Node,
        histogram: &Histogram,
        drawn: &Drawn,
        own: &mut ListScratch,
    ) -> Result<()> {
        for bank in self.features.slots.banks.iter().filter(|bank| !bank.is_ordered) {
            let filled = histogram.filled_bins(self.workers.level(), bank);
            for (lane, (&column, filled)) in bank.columns.iter().zip(filled).enumerate() {
                if filled.count_ones() > 1 && drawn.has(column) {
                    own.groups.read_bins(targets, histogram, bank.first_slot(lane), filled)?;
                    self.offer_groups(targets, node, column, own)?;
                }
            }
        }
        Ok(())
    }

    /// Works out what each ordered column must gain to pay for its threshold.
    fn charge_columns(
        &self,
        targets: &Targets,
        node: &Node,
        lists: &[List],
        histogram: &Histogram,
        own: &mut ListScratch,
        charges: &mut Vec<f64>,
    ) -> Result<()> {
        let charges = charges.scratch(self.features.columns.len())?;
        charges.fill(-1.0);
        let mut charge = |column: usize, thresholds| {
            charges[column] = gain_ratio::threshold_charge(thresholds, node.census.weight);
            own.contest.raise(column, charges[column]);
        };
        dispatch!(self.workers.level(), _ => for list in lists {
            charge(list.column, gain_ratio::list_thresholds(targets, list));
        });
        for bank in self.features.slots.banks.iter().filter(|bank| bank.is_ordered) {
            for (lane, (&column, filled)) in
                bank.columns.iter().zip(histogram.filled_bins(self.workers.level(), bank)).enumerate()
            {
                own.groups.read_bins(targets, histogram, bank.first_slot(lane), filled)?;
                charge(
                    column,
                    gain_ratio::open_places(own.groups.present_weights(), targets.scorer.min_weight).len(),
                );
            }
        }
        Ok(())
    }

    /// Searches the ordered and the unordered lists, each with its own targets, sharing a large node among threads.
    #[inline]
    fn search_lists(
        &self,
        node: &Node,
        targets: [&Targets; 2],
        lists: [&[List]; 2],
        own: &mut ListScratch,
    ) -> Result<()> {
        let search = |[ordered, unordered]: [&[List]; 2], scratch: &mut ListScratch| {
            scratch.thresholds.run(self.workers.level(), targets[0], ordered, &mut scratch.contest)?;
            for list in unordered {
                scratch.groups.read_list(self.workers.level(), targets[1], list)?;
                self.offer_groups(targets[1], node, list.column, scratch)?;
            }
            Ok(())
        };
        if !self.is_shared(node)
            || node.census.rows <= lists::SHORT_LIST
            || lists[0].len() + lists[1].len() < 2
        {
            return search(lists, own);
        }
        let hands = self.workers.threads();
        let share =
            |hand| lists.map(|lists| &lists[lists.len() * hand / hands..lists.len() * (hand + 1) / hands]);
        let helpers = self.workers.map(0..hands, |hand| {
            let mut scratch = self.list_scratch.take();
            scratch.contest.open_like(&own.contest)?;
            search(share(hand), &mut scratch).map(|()| scratch)
        })?;
        for scratch in helpers {
            own.contest.absorb(&scratch.contest)?;
            self.list_scratch.give(scratch);
        }
        Ok(())
    }

    fn read_groups(
        &self,
        targets: &Targets,
        node: &Node,
        column: usize,
        histogram: &Histogram,
        groups: &mut Groups,
    ) -> Result<()> {
        match &self.features.columns[column].store {
            Store::Codes(codes) => {
                let filled =
                    histogram.filled_bins(self.workers.level(), &self.features.slots.banks[codes.bank]);
                groups.read_bins(targets, histogram, codes.first_slot, filled[codes.first_slot % LANES])
            }
            _ => groups.read_list(self.workers.level(), targets, &self.list(node, column)),
        }
    }

    fn best_grouping(&self, targets: &Targets, node: &Node, groups: &mut Groups) -> Result<Option<Grouping>> {
        match self.params.algorithm {
            Algorithm::Id3 => groups.multiway(targets, 0.0),
            Algorithm::C45 => {
                groups.multiway(targets, self.in_search_units(gain_ratio::MIN_BRANCH_WEIGHT, node))
            }
            Algorithm::Cart | Algorithm::Auto => groups.subsets(self.workers.level(), targets),
        }
    }

    fn offer_groups(
        &self,
        targets: &Targets,
        node: &Node,
        column: usize,
        scratch: &mut ListScratch,
    ) -> Result<()> {
        match self.best_grouping(targets, node, &mut scratch.groups)? {
            Some(Grouping { gain, cut, balance }) => {
                scratch.contest.offer(Offer { gain, column, cut, balance })
            }
            None => Ok(()),
        }
    }
}

//! Finds a node's best split.

mod chance;
mod contest;
mod draw;
mod gain_ratio;
mod groups;
mod histogram;
mod lists;
mod multiway;
mod subsets;
mod targets;
mod walker;

use fearless_simd::dispatch;

use chance::Evidence;
pub(crate) use contest::{Contest, Cut, Offer};
use draw::Drawn;
pub(super) use gain_ratio::MIN_BRANCH_WEIGHT;
use groups::Groups;
use histogram::BinSearch;
pub(crate) use histogram::{Counted, Histogram};
pub(crate) use lists::{List, ListSearch};
use subsets::{Grouping, Subsets};
pub(crate) use targets::{TargetTables, Targets};

use super::criterion::{LANES, TIE};
use super::encode::{Listed, Role, Store};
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
    /// For [`Cut::Multiway`] and [`Cut::Subsets`], the branch of each of the node's values, missing first.
    pub branches: Vec<u32>,
    pub is_charged: bool,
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
    buffers: subsets::Buffers,
    /// `None` when no column is charged for its categories.
    evidence: Option<Evidence>,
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
        let mut targets = tables.targets(
            self.criterion,
            &census,
            &node.runs,
            node.terms.weights,
            node.terms.moments,
            self.workers,
        )?;
        targets.min_rows = self.params.min_samples_leaf;
        targets.scorer.min_weight =
            targets.scorer.min_weight.max(self.in_search_units(self.min_leaf_weight, node));
        if !is_counted && !features.slots.banks.is_empty() {
            histogram.count(&features.slots, &self.counted(node), self.workers, self.is_shared(node))?;
        }
        let by_ratio = self.params.algorithm == Algorithm::C45;
        let (mut ordered, row_weight) = (targets, features.sample.row_weight);
        if by_ratio {
            let least = gain_ratio::min_side_weight(census.weight / row_weight, self.classes) * row_weight;
            ordered.scorer.min_weight = ordered.scorer.min_weight.max(self.in_search_units(least, node));
        }
        let (columns, tolerance) = (features.columns.len(), targets.scorer.impurity * TIE);
        let mut lists = recycle(std::mem::take(spare_lists));
        let mut winner = None;
        // Each round draws `max_features` more columns, until one of them can split.
        let rounds = (0..features.read.len()).step_by(self.draw);
        // Columns that tell nothing alone may do so together, so a tree whose root has no other split goes uncharged.
        let evidence = node.is_charged.then(|| self.evidence(node));
        let second_try = (evidence.is_some() && node.depth == 0 && !by_ratio).then_some(None);
        let tries = [evidence].into_iter().chain(second_try);
        for (evidence, dealt) in tries.flat_map(|evidence| rounds.clone().map(move |dealt| (evidence, dealt)))
        {
            own.evidence = evidence;
            drawn.deal(
                node.seed,
                &features.read,
                columns,
                dealt..features.read.len().min(dealt + self.draw),
            )?;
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
                let many = gain_ratio::MANY_VALUES * self.total_weight / row_weight * WEIGHT_SLACK;
                let is_few = |column: usize| (features.columns[column].categories as f64) < many;
                let has_few = features.read.iter().any(|&column| is_few(column as usize));
                gain_ratio::choose(
                    own.contest.column_winners(),
                    charges,
                    |column| is_few(column) || !has_few,
                    census.search_weight,
                    tolerance,
                )
            } else {
                own.contest.winner()
            };
            if winner.is_some() {
                break;
            }
        }
        *spare_lists = recycle(lists);
        let Some(Offer { mut gain, column, cut, .. }) = winner else { return Ok(None) };
        let mut branches = Vec::new();
        if matches!(cut, Cut::Multiway | Cut::Subsets) {
            self.read_groups(&targets, node, column, histogram, &mut own.groups)?;
            gain = self.best_grouping(&targets, node, column, own)?.map_or(gain, |uncharged| uncharged.gain);
            branches = memory::copied(&own.buffers.branches)?;
        }
        let decrease = (gain + tolerance) * census.impurity_unit * (census.weight / self.total_weight);
        let is_useless = self.criterion == Criterion::SquaredError && gain <= tolerance;
        if is_useless || decrease < self.params.min_impurity_decrease {
            return Ok(None);
        }
        Ok(Some(Choice {
            column,
            cut,
            gain: gain * census.impurity_unit,
            branches,
            is_charged: own.evidence.is_some(),
        }))
    }

    #[inline]
    fn in_search_units(&self, weight: f64, node: &Node) -> f64 {
        weight * WEIGHT_SLACK / node.census.weight_unit
    }

    fn few_categories(&self) -> usize {
        let sample = self.features.sample;
        let rows = if sample.has_repeats { self.total_weight } else { self.total_rows as f64 };
        chance::few_categories(
            rows / sample.rows_per_source,
            matches!(self.params.algorithm, Algorithm::Id3 | Algorithm::C45),
        )
    }

    fn evidence(&self, node: &Node) -> Evidence {
        let (census, sample) = (&node.census, self.features.sample);
        if sample.has_repeats {
            return Evidence { rows: census.weight / sample.rows_per_source, efficiency: 1.0 };
        }
        let squares: f64 = node.terms.weights.iter().map(|weight| weight * weight).sum();
        let rows = census.rows as f64;
        Evidence {
            rows: rows / sample.rows_per_source,
            efficiency: census.search_weight.powi(2) / (squares * rows),
        }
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
            charges[column] = gain_ratio::threshold_charge(
                thresholds,
                node.census.weight / self.features.sample.row_weight,
            );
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
                    gain_ratio::open_places(
                        own.groups.present().iter().map(|group| group.weight),
                        targets.scorer.min_weight,
                    )
                    .len(),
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
                self.workers.check()?;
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
            scratch.evidence = own.evidence;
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

    /// The least weight of two of a split's branches, in search units.
    fn solid_weight(&self, node: &Node) -> f64 {
        let rows = if self.params.algorithm == Algorithm::C45 { gain_ratio::MIN_BRANCH_WEIGHT } else { 0.0 };
        self.in_search_units(rows * self.features.sample.row_weight, node)
    }

    fn two_way<'t>(&self, targets: &Targets<'t>, node: &Node) -> Targets<'t> {
        let mut targets = *targets;
        targets.scorer.min_weight = targets.scorer.min_weight.max(self.solid_weight(node));
        targets
    }

    fn best_grouping(
        &self,
        targets: &Targets,
        node: &Node,
        column: usize,
        ListScratch { groups, buffers, .. }: &mut ListScratch,
    ) -> Result<Option<Grouping>> {
        let is_multiway = matches!(self.params.algorithm, Algorithm::Id3 | Algorithm::C45);
        if is_multiway && !multiway::has_rare_value(groups, targets) {
            return multiway::split(groups, targets, self.solid_weight(node), &mut buffers.branches);
        }
        let targets = self.two_way(targets, node);
        let subsets = Subsets::new(groups, &targets, buffers)?;
        let found = match self.features.columns[column].role {
            Role::Intervals(_) => subsets.of_intervals(),
            _ => subsets.of_categories(),
        }?;
        self.rescored(found, &targets, groups, buffers)
    }

    fn rescored(
        &self,
        found: Option<Grouping>,
        targets: &Targets,
        groups: &Groups,
        buffers: &mut subsets::Buffers,
    ) -> Result<Option<Grouping>> {
        let Some(found) = found.filter(|_| matches!(self.params.algorithm, Algorithm::Id3 | Algorithm::C45))
        else {
            return Ok(found);
        };
        Ok(Some(Grouping {
            gain: multiway::two_way_gain(groups, targets, &buffers.branches, &mut buffers.amounts)?,
            ..found
        }))
    }

    fn offer_groups(
        &self,
        targets: &Targets,
        node: &Node,
        column: usize,
        scratch: &mut ListScratch,
    ) -> Result<()> {
        if scratch.groups.all.len() < 2 {
            return Ok(());
        }
        let share = match scratch
            .evidence
            .filter(|_| self.features.columns[column].categories > self.few_categories())
        {
            Some(evidence) => chance::real_share(&scratch.groups, targets, evidence),
            None => 1.0,
        };
        if share > 0.0
            && let Some(Grouping { gain, cut, balance }) =
                self.best_grouping(targets, node, column, scratch)?
        {
            scratch.contest.offer(Offer { gain: gain * share, column, cut, balance })?;
        }
        if scratch.groups.has_missing {
            let ListScratch { groups, buffers, contest, .. } = scratch;
            let found =
                Subsets::new(groups, &self.two_way(targets, node), buffers)?.missing_against_present()?;
            if let Some(Grouping { gain, cut, balance }) = self.rescored(found, targets, groups, buffers)? {
                contest.offer(Offer { gain, column, cut, balance })?;
            }
        }
        Ok(())
    }
}

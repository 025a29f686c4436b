//! Searches a node's drawn columns, by the way that each is stored.

use super::{ColumnScratch, Path, Search, Splitter};
use crate::error::Result;
use crate::kernels::bins::BinSearch;
use crate::kernels::candidates::Candidates;
use crate::kernels::codes::Bank;
use crate::kernels::lists::{List, SHORT_LIST};
use crate::kernels::stretches::SparseLists;
use crate::loss::definition::Loss;
use crate::loss::sums::LANES;
use crate::memory::TryVec;
use crate::split::draw::Drawn;
use crate::split::nominal::{self, Nominal};
use crate::split::orders::{self, Orders};
use crate::split::quantiles::Ranked;
use crate::split::rules::Branching;
use crate::table::columns::{Column, Store};
use crate::table::node::NodeRows;

impl Splitter<'_> {
    /// Missing values have no place in a column's order, so they may part from the rest in either direction.
    pub(super) fn search_missing_in_directed(
        &self,
        node: &NodeRows,
        search: &Search,
        drawn: &Drawn,
        own: &mut ColumnScratch,
    ) -> Result<()> {
        for (column, &direction) in self.rules.requirements.directions.iter().enumerate() {
            let Column { has_missing, store, .. } = &self.columns.all[column];
            if direction != 0.0 && *has_missing && drawn.has(column) && !matches!(store, Store::Constant) {
                self.read_groups(column, node, search, &mut own.nominal)?;
                search.nominal.add_missing_against_present(column, &mut own.nominal, &mut own.candidates)?;
            }
        }
        Ok(())
    }

    /// It leaves the candidates' branches in `own.orders`.
    #[inline(never)]
    pub(super) fn search_orders(
        &self,
        node: &NodeRows,
        path: Path,
        search: &Search,
        drawn: &Drawn,
        own: &mut ColumnScratch,
    ) -> Result<()> {
        let (&Self { columns, rules, workers, .. }, Nominal { scorer, chance, .. }) = (self, search.nominal);
        let ranked = if let Loss::Quantile(loss) = rules.loss {
            Some(Ranked::new(loss, columns, node)?)
        } else {
            None
        };
        let (seed, directions) = (rules.is_random.then_some(path.seed), &rules.requirements.directions);
        let orders = Orders { columns, node, scorer, ranked, seed, chance, bounds: path.bounds, directions };
        // A table has columns of only one of the two kinds.
        let read = if columns.is_sparse() { &[] } else { &columns.read[..] };
        let run = |(read, lists): (&[u32], SparseLists), scratch: &mut orders::Scratch| {
            scratch.found.clear();
            let mut all = read.iter().map(|&column| column as usize).filter(|&column| drawn.has(column));
            all.try_for_each(|column| orders.search(column, scratch))?;
            lists
                .filter(|list| drawn.has(list.column))
                .try_for_each(|list| orders.search_list(&list, scratch))
        };
        if search.is_shared {
            own.orders.found.clear();
            let sparse = node.sparse_lists().shares(4 * workers.threads()).map(|lists| (&[][..], lists));
            let shares = read.chunks(1).map(|read| (read, SparseLists::default())).chain(sparse);
            for found in workers.map(shares, |share| {
                let mut scratch = self.spare_scratch.take();
                run(share, &mut scratch.orders)?;
                let found = std::mem::take(&mut scratch.orders.found);
                self.spare_scratch.give(scratch);
                Ok(found)
            })? {
                own.orders.found.try_extend(found)?;
            }
        } else {
            run((read, node.sparse_lists()), &mut own.orders)?;
        }
        own.orders.found.iter().try_for_each(|found| own.candidates.add(found.candidate))
    }

    #[inline]
    pub(super) fn read_groups(
        &self,
        column: usize,
        node: &NodeRows,
        search: &Search,
        scratch: &mut nominal::Scratch,
    ) -> Result<()> {
        let scorer = search.nominal.scorer;
        match &self.columns.all[column].store {
            Store::Codes(codes) => {
                let filled = search
                    .histogram
                    .filled_bins(self.workers.level(), &self.columns.slots.banks()[codes.bank]);
                scratch.groups.read_bins(
                    scorer,
                    search.histogram,
                    codes.first_slot,
                    filled[codes.first_slot % LANES],
                )
            }
            Store::Sparse => scratch.groups.read_sparse(scorer, &node.sparse_lists().of(column)),
            _ => scratch.groups.read_list(scorer, &node.list_of(self.columns, column)),
        }
    }

    /// The lists of the drawn columns: those that are split by thresholds, and the others.
    #[inline(always)]
    pub(super) fn drawn_lists<'l, 'n>(
        &self,
        node: &'n NodeRows,
        drawn: &Drawn,
        lists: &'l mut Vec<List<'n>>,
    ) -> Result<[&'l [List<'n>]; 2]> {
        lists.clear();
        let mut ordered = 0;
        for &listed in self.columns.listed.iter().filter(|listed| drawn.has(listed.column)) {
            lists.try_push(node.list(self.columns, listed))?;
            ordered += usize::from(listed.is_ordered);
        }
        Ok(lists.split_at(ordered).into())
    }

    #[inline]
    pub(super) fn search_codes(
        &self,
        search: &Search,
        drawn: &Drawn,
        bins: &mut BinSearch,
        own: &mut ColumnScratch,
    ) -> Result<()> {
        let (banks, histogram) = (self.columns.slots.banks(), search.histogram);
        if banks.is_empty() {
            return Ok(());
        }
        bins.run(banks, histogram, &search.ordered, |column| drawn.has(column), &mut own.candidates)?;
        let nominal = &banks[..banks.partition_point(|bank| !bank.is_ordered)];
        if nominal.is_empty() { Ok(()) } else { self.search_nominal_codes(search, nominal, drawn, own) }
    }

    /// Starts with the column of the greatest bound, whose gain then rules most others out.
    fn search_nominal_codes(
        &self,
        Search { nominal, histogram, .. }: &Search,
        banks: &[Bank],
        drawn: &Drawn,
        ColumnScratch { candidates, nominal: scratch, subset_bounds, .. }: &mut ColumnScratch,
    ) -> Result<()> {
        let scorer = nominal.scorer;
        if candidates.is_one_ranking()
            && nominal.branching == Branching::TwoWay
            && !scorer.loss.needs_positive_mean()
        {
            subset_bounds.run(banks, histogram, scorer)?;
        } else {
            subset_bounds.bounds.scratch(banks.len())?.fill([f64::MAX; LANES]);
        }
        let (mut first, mut most) = (None, 0.0);
        for (place, (bank, bounds)) in banks.iter().zip(&subset_bounds.bounds).enumerate() {
            for (lane, (&column, &bound)) in bank.columns.iter().zip(bounds).enumerate() {
                if bound > most && drawn.has(column) {
                    (first, most) = (Some((place, lane)), bound);
                }
            }
        }
        let (mut filled, mut filled_place) = ([0; LANES], usize::MAX);
        let mut search = |(place, lane): (usize, usize), candidates: &mut Candidates| {
            let bank = &banks[place];
            if std::mem::replace(&mut filled_place, place) != place {
                filled = histogram.filled_bins(self.workers.level(), bank);
            }
            if filled[lane].count_ones() < 2 {
                return Ok(());
            }
            scratch.groups.read_bins(scorer, histogram, bank.first_slot(lane), filled[lane])?;
            nominal.add_candidates(bank.columns[lane], scratch, candidates)
        };
        first.into_iter().try_for_each(|first| search(first, candidates))?;
        let perfect = scorer.perfect_gain();
        for (place, (bank, bounds)) in banks.iter().zip(&subset_bounds.bounds).enumerate() {
            for (lane, (&column, &bound)) in bank.columns.iter().zip(bounds).enumerate() {
                let is_ruled_out =
                    bound < 0.0 || candidates.is_beaten(column, bound) || candidates.is_led(column, perfect);
                if !is_ruled_out && drawn.has(column) && first != Some((place, lane)) {
                    search((place, lane), candidates)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn search_lists(
        &self,
        search: &Search,
        lists: [&[List]; 2],
        own: &mut ColumnScratch,
    ) -> Result<()> {
        let run = |[ordered, nominal]: [&[List]; 2], scratch: &mut ColumnScratch| {
            scratch.thresholds.run(&search.ordered, ordered, &mut scratch.candidates)?;
            for list in nominal {
                self.workers.check()?;
                if scratch.candidates.is_led(list.column, search.ordered.perfect_gain()) {
                    break;
                }
                scratch.nominal.groups.read_list(search.nominal.scorer, list)?;
                search.nominal.add_candidates(list.column, &mut scratch.nominal, &mut scratch.candidates)?;
            }
            Ok(())
        };
        if !search.is_shared || search.ordered.rows <= SHORT_LIST || lists[0].len() + lists[1].len() < 2 {
            return run(lists, own);
        }
        let threads = self.workers.threads();
        let share = |thread| {
            lists.map(|lists| &lists[lists.len() * thread / threads..lists.len() * (thread + 1) / threads])
        };
        let finished = self.workers.map(0..threads, |thread| {
            let mut scratch = self.spare_scratch.take();
            scratch.candidates.clear_like(&own.candidates)?;
            run(share(thread), &mut scratch).map(|()| scratch)
        })?;
        for scratch in finished {
            own.candidates.merge(&scratch.candidates)?;
            self.spare_scratch.give(scratch);
        }
        Ok(())
    }
}

//! Stores an ordered column afresh, as the intervals between its cuts.

use super::columns::{Column, Columns, Scale, Store, most_coded_values};
use super::encode::pack_lists;
use crate::error::Result;
use crate::kernels::codes::{Coded, MAX_BINS};
use crate::kernels::entry::{self, Entry};
use crate::kernels::scorer::Scorer;
use crate::memory;

/// Gives a column's rising cuts from the list of its values that are not missing, and from their scorer.
pub(crate) trait Cuts: Fn(&Columns, usize, &Scorer, &[Entry]) -> Result<Vec<f64>> + Sync {}

impl<F: Fn(&Columns, usize, &Scorer, &[Entry]) -> Result<Vec<f64>> + Sync> Cuts for F {}

/// Where each interval starts in the list of the values that are not missing.
pub(super) fn interval_starts(
    columns: &Columns,
    column: usize,
    present: &[Entry],
    cuts: &[f64],
) -> Result<Vec<usize>> {
    let end =
        |&cut: &f64| present.partition_point(|&entry| columns.value(entry::row(entry) as u32, column) <= cut);
    memory::collect([0].into_iter().chain(cuts.iter().map(end)))
}

/// Cuts each ordered column where `cuts` says, in `columns` and in their `lists`.
pub(super) fn cut(
    columns: &mut Columns,
    lists: &mut [Entry],
    scorer: &Scorer,
    cuts: &impl Cuts,
) -> Result<()> {
    let (rows, workers) = (columns.sample.rows.len(), scorer.workers);
    let mut own_lists = lists.chunks_exact_mut(rows);
    let tasks = columns.all.iter().enumerate().map(|(index, column)| {
        (index, column, if matches!(column.store, Store::List { .. }) { own_lists.next() } else { None })
    });
    let cut_columns = workers.map(tasks, |(index, column, list)| {
        let cut = |list: &mut [Entry]| cut_list(columns, index, list, scorer, cuts).map(Some);
        match (column, list) {
            (Column { scale: Scale::Ordered, .. }, Some(list)) => cut(list),
            (Column { scale: Scale::Ordered, store: Store::Codes(codes), .. }, _) => {
                cut(&mut list_of(codes)?)
            }
            _ => Ok(None),
        }
    })?;
    for (column, cut) in columns.all.iter_mut().zip(cut_columns) {
        if let Some(cut) = cut {
            *column = cut;
        }
    }
    pack_lists(&mut columns.all, lists, rows, rows);
    columns.lay_out(workers)
}

/// A coded column has too few values to need a list afterwards, so only a list that the table has may be kept.
fn cut_list(
    columns: &Columns,
    column: usize,
    list: &mut [Entry],
    scorer: &Scorer,
    cuts: &impl Cuts,
) -> Result<Column> {
    let value = |entry| columns.value(entry::row(entry) as u32, column);
    let (rows, missing) = (list.len(), if value(list[0]).is_nan() { entry::first_run(list) } else { 0 });
    let present = &mut list[missing..];
    let cuts = cuts(columns, column, scorer, present)?;
    let starts = interval_starts(columns, column, present, &cuts)?;
    let store = match columns.all[column].store {
        _ if cuts.is_empty() && (missing == 0 || present.is_empty()) => Store::Constant,
        Store::List { place } if starts.len() > most_coded_values(columns.sample, column) => {
            entry::mark_runs(present, &starts);
            Store::List { place }
        }
        _ => {
            let mut codes = memory::zeroed(rows)?;
            for (interval, &start) in starts.iter().enumerate() {
                let end = starts.get(interval + 1).map_or(present.len(), |&end| end);
                present[start..end].iter().for_each(|&entry| codes[entry::row(entry)] = interval as u8 + 1);
            }
            Store::Codes(Box::new(Coded::from_bins(codes, starts.len())?))
        }
    };
    Ok(Column { scale: Scale::Intervals(cuts), store, has_missing: missing > 0 })
}

/// Sorts a coded column by counting.
fn list_of(column: &Coded) -> Result<Vec<Entry>> {
    let bins = column.codes.iter().map(|&code| column.bin_of(code));
    let mut starts = [0; MAX_BINS + 1];
    bins.clone().for_each(|bin| starts[bin + 1] += 1);
    (1..starts.len()).for_each(|bin| starts[bin] += starts[bin - 1]);
    let (mut list, mut next) = (memory::zeroed(column.codes.len())?, starts);
    for (row, bin) in (0..).zip(bins) {
        list[next[bin]] = entry::new(row, next[bin] == starts[bin]);
        next[bin] += 1;
    }
    Ok(list)
}

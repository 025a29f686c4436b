//! Stores the ordered columns of a sparse table afresh, as the intervals between their cuts. The interval that has 0
//! then stands where the zeros did, and needs no entries.

use super::columns::{Columns, Scale, Store};
use super::intervals::{Cuts, interval_starts};
use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::scorer::{NodeY, Scorer};
use crate::kernels::stretches::{Sign, SparseList, SparseLists, Stretch};
use crate::loss::sums::class_weights;
use crate::memory::{self, TryVec};

/// Cuts each ordered column where `cuts` says, in `columns` and in their `lists`, and returns the new stretches.
pub(super) fn cut(
    columns: &mut Columns,
    (stretches, lists): (&[Stretch], &mut [Entry]),
    scorer: &Scorer,
    cuts: &impl Cuts,
) -> Result<Vec<Stretch>> {
    let all = SparseLists { stretches, entries: lists, rows: scorer.rows };
    let shares = scorer.workers.map(all.shares(scorer.workers.threads()), |lists| {
        let (mut share, mut condenser) = (Share::default(), Condenser::new(scorer)?);
        for list in lists {
            scorer.workers.check()?;
            let (column, own) = (list.column, &columns.all[list.column]);
            share.push(column, Sign::Missing, &list.entries[..list.missing])?;
            if let (Scale::Ordered, Store::Sparse) = (&own.scale, &own.store) {
                condenser.with_list(&list, |scorer, present| {
                    share.push_intervals(columns, column, present, cuts(columns, column, scorer, present)?)
                })?;
            } else {
                share.push(column, Sign::Below, &list.entries[list.missing..list.gap])?;
                share.push(column, Sign::Above, &list.entries[list.gap..])?;
            }
        }
        Ok(share)
    })?;
    let (mut stretches, mut end) = (Vec::new(), 0);
    for share in shares {
        stretches.try_extend(share.stretches)?;
        lists[end..][..share.entries.len()].copy_from_slice(&share.entries);
        end += share.entries.len();
        for (column, cuts) in share.cuts {
            let column = &mut columns.all[column];
            if cuts.is_empty() && !column.has_missing {
                column.store = Store::Constant;
            }
            column.scale = Scale::Intervals(cuts);
        }
    }
    Ok(stretches)
}

/// What one thread makes of its columns.
#[derive(Default)]
struct Share {
    cuts: Vec<(usize, Vec<f64>)>,
    stretches: Vec<Stretch>,
    entries: Vec<Entry>,
}

impl Share {
    fn push(&mut self, column: usize, sign: Sign, entries: &[Entry]) -> Result<()> {
        self.stretches
            .try_extend((!entries.is_empty()).then(|| Stretch::new(column, sign, entries.len())))?;
        self.entries.try_extend(entries.iter().copied())
    }

    fn push_intervals(
        &mut self,
        columns: &Columns,
        column: usize,
        present: &mut [Entry],
        cuts: Vec<f64>,
    ) -> Result<()> {
        let (starts, zero) =
            (interval_starts(columns, column, present, &cuts)?, cuts.partition_point(|&cut| cut < 0.0));
        entry::mark_runs(present, &starts);
        self.push(column, Sign::Below, &present[..starts[zero]])?;
        self.push(column, Sign::Above, starts.get(zero + 1).map_or(&[], |&start| &present[start..]))?;
        self.cuts.try_push((column, cuts))
    }
}

/// Makes short lists that score as whole ones do: of each class, one row that is 0 takes the weight of all that are.
struct Condenser<'a> {
    table: &'a Scorer<'a>,
    /// The least entry of each class.
    starts: &'a [Entry],
    /// By row.
    weights: Vec<f64>,
    classes: Vec<u16>,
    is_stored: Vec<bool>,
    sums: Vec<f64>,
    list: Vec<Entry>,
}

impl<'a> Condenser<'a> {
    fn new(table: &'a Scorer<'a>) -> Result<Self> {
        let NodeY::Classes { starts, .. } = table.y else { unreachable!("intervals are cut by entropy") };
        let entries = (0..table.rows as u32).map(|row| entry::new(row, false));
        let class = |entry| (starts.partition_point(|&start| start <= entry) - 1) as u16;
        Ok(Self {
            table,
            starts,
            weights: memory::collect(entries.clone().map(|entry| table.weight(entry)))?,
            classes: memory::collect(entries.map(class))?,
            is_stored: memory::zeroed(table.rows)?,
            sums: memory::zeroed(table.width())?,
            list: Vec::new(),
        })
    }

    /// Gives `job` the list of the values that are not missing, and its scorer.
    fn with_list(
        &mut self,
        &SparseList { entries, missing, gap, .. }: &SparseList,
        job: impl FnOnce(&Scorer, &mut [Entry]) -> Result<()>,
    ) -> Result<()> {
        let Self { table, starts, weights, classes, is_stored, sums, list } = self;
        list.clear();
        list.try_extend(entries[missing..gap].iter().copied())?;
        entries.iter().for_each(|&entry| is_stored[entry::row(entry)] = true);
        table.sum_others(entries, sums);
        for (weight, &start) in class_weights(sums).zip(*starts).filter(|&(weight, _)| weight > 0.0) {
            let row = entry::row(start) + is_stored[entry::row(start)..].iter().take_while(|&&is| is).count();
            weights[row] = weight;
            list.try_push(entry::new(row as u32, list.len() == gap - missing))?;
        }
        let zeros = gap - missing..list.len();
        entries.iter().for_each(|&entry| is_stored[entry::row(entry)] = false);
        list.try_extend(entries[gap..].iter().copied())?;
        let y = NodeY::Classes { starts, by_row: (starts.len() > 2).then_some(classes) };
        job(&Scorer { y, weights: Some(weights), ..**table }, list)?;
        list[zeros].iter().for_each(|&entry| weights[entry::row(entry)] = table.weight(entry));
        Ok(())
    }
}

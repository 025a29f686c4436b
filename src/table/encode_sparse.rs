//! Turns the cells of a sparse sample that are not 0 into lists.

use std::ops::Range;

use super::columns::{Column, Scale, Store};
use super::encode::{check_categories, nominal_scale};
use super::sort::Sorter;
use crate::data::compressed::{Compressed, Index, span, with_arrays};
use crate::data::{ColumnKind, Sample, Schema, Value};
use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::stretches::{Sign, Stretch};
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// The columns, the root's entries with as much spare room after them, and their stretches.
type Encoded = (Vec<Column>, Vec<u64>, Vec<Stretch>);

pub(super) fn encode(sample: &Sample, x: &Compressed, schema: &Schema, workers: &Workers) -> Result<Encoded> {
    if let Some(error) = sample.x.infinite_cell() {
        return Err(error);
    }
    with_arrays!(x, offsets, indices, values => {
        Encoder { sample, schema, workers, offsets, indices, values }.encode()
    })
}

struct Encoder<'a, I, T> {
    sample: &'a Sample<'a>,
    schema: &'a Schema,
    workers: &'a Workers,
    offsets: &'a [I],
    indices: &'a [I],
    values: &'a [T],
}

impl<I: Index, T: Value> Encoder<'_, I, T> {
    fn encode(&self) -> Result<Encoded> {
        let (count, threads) = (self.schema.columns.len(), self.workers.threads());
        let mut starts = memory::zeroed::<usize>(count + 1)?;
        self.each_cell(0..count, |column, _, _| starts[column] += 1)?;
        let stored = starts.iter_mut().fold(0, |start, len| start + std::mem::replace(len, start));
        let mut lists = memory::zeroed::<u64>(stored)?;
        let constant = |_| Column { scale: Scale::Ordered, store: Store::Constant, has_missing: false };
        let mut columns = memory::collect((0..count).map(constant))?;

        // Each thread takes a range of columns, with about as many cells as the others.
        let (mut entries, mut spare) = bytemuck::cast_slice_mut(&mut lists).split_at_mut(stored);
        let (mut later, mut first) = (&mut columns[..], 0);
        let shares = (1..=threads).filter_map(|share| {
            let cells = if share < threads { stored / threads * share } else { usize::MAX };
            let end = starts[..count].partition_point(|&start| start < cells);
            let (range, len) = (first..end, starts[end] - starts[first]);
            first = end;
            let rooms = [entries.split_off_mut(..len)?, spare.split_off_mut(..len)?];
            Some((range.start, later.split_off_mut(..range.len())?, rooms))
        });
        let stretches = self.workers.map(shares, |(first, columns, [entries, rows])| {
            let own = &starts[first..=first + columns.len()];
            let mut ends = memory::collect(own.iter().map(|start| start - own[0]))?;
            let mut values = memory::zeroed::<T>(entries.len())?;
            self.each_cell(first..first + columns.len(), |column, row, value| {
                let next = &mut ends[column - first];
                (values[*next], rows[*next]) = (value, row);
                *next += 1;
            })?;
            let cells = Cells { values: &mut values, rows, entries };
            cells.sort(first, columns, &ends, (self.sample, self.schema, self.workers))
        })?;
        let mut all = memory::with_capacity(stretches.iter().map(Vec::len).sum())?;
        stretches.into_iter().for_each(|stretches| all.extend(stretches));
        Ok((columns, lists, all))
    }

    /// Calls `visit` with the column, the table's row and the value of each cell of these `columns` that needs an entry.
    #[inline(always)]
    fn each_cell(&self, columns: Range<usize>, mut visit: impl FnMut(usize, u32, T)) -> Result<()> {
        let is_unread = |column: usize| self.schema.columns[column].kind == ColumnKind::Identifier;
        let has_unread = columns.clone().any(is_unread);
        for (&row, number) in self.sample.rows.iter().zip(0..) {
            self.workers.check()?;
            let span = span(self.offsets, row as usize);
            let (indices, values) = (&self.indices[span.clone()], &self.values[span]);
            let [first, end] = [columns.start, columns.end]
                .map(|column| indices.partition_point(|index| index.get() < column));
            for (index, &value) in indices[first..end].iter().zip(&values[first..end]) {
                if value != T::default() && !(has_unread && is_unread(index.get())) {
                    visit(index.get(), number, value);
                }
            }
        }
        Ok(())
    }
}

/// The cells of some columns end to end, and room for their entries.
struct Cells<'a, T> {
    values: &'a mut [T],
    rows: &'a [u32],
    entries: &'a mut [Entry],
}

impl<T: Value> Cells<'_, T> {
    /// Writes the entries and the `columns` from `first` on, whose cells have these `ends`, and returns their stretches.
    fn sort(
        self,
        first: usize,
        columns: &mut [Column],
        ends: &[usize],
        (sample, schema, workers): (&Sample, &Schema, &Workers),
    ) -> Result<Vec<Stretch>> {
        let (mut sorter, mut stretches, mut start) = (Sorter::new(workers.level()), Vec::new(), 0);
        for ((index, column), &end) in (first..).zip(columns).zip(ends) {
            let (values, rows, entries) =
                (&mut self.values[start..end], &self.rows[start..end], &mut self.entries[start..end]);
            let kind = schema.columns[index].kind;
            if !kind.is_ordered() {
                check_categories(index, values, |place| sample.rows[rows[place] as usize])?;
            }
            let missing = values.iter().filter(|value| value.narrow().is_nan()).count();
            let below = values.iter().filter(|&&value| value < T::default()).count();
            let lens =
                [(Sign::Missing, missing), (Sign::Below, below), (Sign::Above, rows.len() - missing - below)];
            for (sign, len) in lens.into_iter().filter(|&(_, len)| len > 0) {
                stretches.try_push(Stretch::new(index, sign, len))?;
            }
            if start < end {
                workers.check()?;
                for (entry, &sorted) in
                    entries.iter_mut().zip(&*sorter.sort::<T>(bytemuck::cast_slice_mut(values))?)
                {
                    *entry = entry::new(rows[entry::row(sorted)], entry::starts_run(sorted));
                }
            }
            let runs = entry::count_runs(entries) + usize::from(rows.len() < sample.rows.len());
            column.has_missing = missing > 0;
            column.store = if runs > 1 { Store::Sparse } else { Store::Constant };
            column.scale = match kind {
                ColumnKind::Identifier => Scale::Nominal(0),
                _ if kind.is_ordered() => Scale::Ordered,
                _ => nominal_scale(index, runs - usize::from(missing > 0))?,
            };
            start = end;
        }
        Ok(stretches)
    }
}

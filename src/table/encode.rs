//! Turns each of a sample's columns into a list or into codes.

use super::columns::{Column, Scale, Store, most_coded_values};
use super::sort::Sorter;
use crate::data::number::is_code;
use crate::data::{Cells, ColumnKind, Numbers, Sample, Schema, Value};
use crate::error::{Error, Result, ensure};
use crate::kernels::codes::Coded;
use crate::kernels::whole_numbers::are_codes;
use crate::kernels::{entry, transpose};
use crate::limits::MAX_CATEGORIES;
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// Leaves the lists at the start of `room`, which has 8 bytes for each cell.
pub(super) fn encode<'a>(
    sample: &'a Sample<'a>,
    schema: &'a Schema,
    room: &mut [u32],
    workers: &'a Workers,
) -> Result<Vec<Column>> {
    let encoder = Encoder { sample, schema, workers };
    match &sample.x {
        Cells::F32(x) => encoder.encode_matrix(x, room),
        Cells::F64(x) => encoder.encode_matrix(x, room),
        Cells::Columns { columns, .. } => encoder.encode_columns(columns, room),
        Cells::Sparse(_) => unreachable!("sparse rows have an encoder of their own"),
    }
}

/// Moves the lists, each of `rows` entries, from their places `stride` apart in `room` to its start.
pub(super) fn pack_lists(columns: &mut [Column], room: &mut [u32], stride: usize, rows: usize) {
    let places = columns.iter_mut().filter_map(|column| match &mut column.store {
        Store::List { place } => Some(place),
        _ => None,
    });
    for (packed, place) in places.enumerate() {
        if *place * stride != packed * rows {
            room.copy_within(*place * stride..*place * stride + rows, packed * rows);
        }
        *place = packed;
    }
}

/// What one thread needs to encode columns.
struct Scratch {
    sorter: Sorter,
    /// By row of `x`.
    values: Vec<f64>,
    cells: Vec<u64>,
}

struct Encoder<'a> {
    sample: &'a Sample<'a>,
    schema: &'a Schema,
    workers: &'a Workers,
}

impl Encoder<'_> {
    fn encode_matrix<T: Value>(&self, x: &ndarray::ArrayView2<T>, room: &mut [u32]) -> Result<Vec<Column>> {
        let (rows, count) = (self.sample.rows.len(), x.ncols());
        let stride = rows * size_of::<T>() / size_of::<u32>();
        let room = &mut room[..stride * count];
        let is_finite =
            transpose::gather(x, &self.sample.rows, bytemuck::cast_slice_mut(room), self.workers)?;
        if (!is_finite || rows < x.nrows())
            && let Some(error) = self.sample.x.infinite_cell()
        {
            return Err(error);
        }
        self.encode_all(room, stride, |column, cells, scratch| {
            self.encode::<T>(column, cells, &mut scratch.sorter)
        })
    }

    /// Reads one column at a time, so that only those that get a list take any of the `room`.
    fn encode_columns(&self, columns: &[Box<dyn Numbers + '_>], room: &mut [u32]) -> Result<Vec<Column>> {
        let rows = self.sample.rows.len();
        self.encode_all(&mut room[..rows * columns.len()], rows, |column, list, scratch| {
            let Scratch { sorter, values, cells } = scratch;
            if cells.is_empty() {
                (*values, *cells) = (memory::zeroed(self.sample.x.rows())?, memory::zeroed(rows)?);
            }
            let (floats, cells) = (
                &mut bytemuck::cast_slice_mut(values)[..self.sample.x.rows()],
                bytemuck::cast_slice_mut(cells),
            );
            let encoded = if self.read_floats(&*columns[column], floats) {
                self.encode_rows::<f32>(column, floats, &mut cells[..rows], sorter)
            } else {
                columns[column].read(0, values);
                if values.iter().any(|value| value.is_infinite())
                    && let Some(error) = self.sample.x.infinite_cell()
                {
                    return Err(error);
                }
                self.encode_rows::<f64>(column, values, cells, sorter)
            }?;
            if let Store::List { .. } = encoded.store {
                list.copy_from_slice(&cells[..rows]);
            }
            Ok(encoded)
        })
    }

    /// Reads a column in blocks that stay in cache. Returns false unless a finite float holds each value exactly.
    fn read_floats(&self, column: &dyn Numbers, floats: &mut [f32]) -> bool {
        let mut block = [0.0; 512];
        (0..).step_by(block.len()).zip(floats.chunks_mut(block.len())).all(|(first, floats)| {
            column.read(first, &mut block[..floats.len()]);
            transpose::narrow(self.workers.level(), &block, floats)
        })
    }

    /// Encodes the sample's rows of `values` in `cells`.
    fn encode_rows<T: Value>(
        &self,
        column: usize,
        values: &[T],
        cells: &mut [u32],
        sorter: &mut Sorter,
    ) -> Result<Column> {
        for (cell, &row) in bytemuck::cast_slice_mut(cells).iter_mut().zip(&self.sample.rows) {
            *cell = values[row as usize];
        }
        self.encode::<T>(column, cells, sorter)
    }

    /// Has `encode` turn each `stride` of `room` into a column, and leaves the lists at the start of `room`.
    fn encode_all(
        &self,
        room: &mut [u32],
        stride: usize,
        encode: impl Fn(usize, &mut [u32], &mut Scratch) -> Result<Column> + Sync,
    ) -> Result<Vec<Column>> {
        let (rows, count) = (self.sample.rows.len(), self.sample.x.columns());
        // A sorter needs the room of four lists, which would be too much for a thread on each of a few columns.
        let threads = self.workers.threads().min((count / 2).max(2));
        let mut dealt = Vec::new();
        dealt.try_extend((0..threads).map(|_| Vec::new()))?;
        for (column, cells) in room.chunks_exact_mut(stride).enumerate() {
            dealt[column % threads].try_push((column, cells))?;
        }
        let encoded = self.workers.map(dealt, |share| {
            let mut scratch =
                Scratch { sorter: Sorter::new(self.workers.level()), values: Vec::new(), cells: Vec::new() };
            let mut columns = memory::with_capacity(share.len())?;
            for (column, cells) in share {
                self.workers.check()?;
                columns.push(encode(column, cells, &mut scratch));
            }
            Ok(columns.into_iter())
        });
        let (mut shares, mut columns) = (encoded?, memory::with_capacity(count)?);
        for column in 0..count {
            columns.extend(shares[column % threads].next().transpose()?);
        }
        pack_lists(&mut columns, room, stride, rows);
        Ok(columns)
    }

    fn encode<T: Value>(&self, column: usize, cells: &mut [u32], sorter: &mut Sorter) -> Result<Column> {
        let (kind, values): (_, &[T]) = (self.schema.columns[column].kind, bytemuck::cast_slice(cells));
        if kind == ColumnKind::Identifier {
            return Ok(Column { scale: Scale::Nominal(0), store: Store::Constant, has_missing: false });
        }
        let (level, most) = (self.workers.level(), most_coded_values(self.sample, column));
        let coded = Coded::from_values(level, values, most)?;
        if !kind.is_ordered()
            && !coded
                .as_ref()
                .map_or_else(|| are_codes(level, values), |coded| are_codes(level, coded.values()))
        {
            check_categories(column, values, |place| self.sample.rows[place])?;
        }
        if let Some(codes) = coded {
            let scale = if kind.is_ordered() { Scale::Ordered } else { Scale::Nominal(codes.values().len()) };
            let is_constant =
                codes.values().len() < 2 && codes.codes.iter().all(|&code| code == codes.codes[0]);
            return Ok(Column {
                scale,
                has_missing: codes.codes.contains(&0),
                store: if is_constant { Store::Constant } else { Store::Codes(Box::new(codes)) },
            });
        }
        let list = sorter.sort::<T>(cells)?;
        let has_missing = self.sample.x.get(self.sample.rows[entry::row(list[0])] as usize, column).is_nan();
        let store =
            if entry::first_run(list) < list.len() { Store::List { place: column } } else { Store::Constant };
        if kind.is_ordered() {
            return Ok(Column { scale: Scale::Ordered, store, has_missing });
        }
        let scale = nominal_scale(column, entry::count_runs(list) - usize::from(has_missing))?;
        Ok(Column { scale, store, has_missing })
    }
}

pub(super) fn nominal_scale(column: usize, categories: usize) -> Result<Scale> {
    ensure!(
        categories <= MAX_CATEGORIES,
        Limit,
        "categorical column {column} has more than {MAX_CATEGORIES} categories, the limit"
    );
    Ok(Scale::Nominal(categories))
}

/// `row` gives the row of `x` for a place in `values`.
pub(super) fn check_categories<T: Value>(
    column: usize,
    values: &[T],
    row: impl Fn(usize) -> u32,
) -> Result<()> {
    let Some(place) = values.iter().position(|&value| !is_code(value.into())) else { return Ok(()) };
    let (row, value): (_, f64) = (row(place), values[place].into());
    Err(Error::Data(format!(
        "x is {value} at row {row} of categorical column {column}; a category must be a whole number that fits 32 bits"
    )))
}

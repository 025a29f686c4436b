//! Turns a sample into what the builder works on: a list or codes for each column.

mod codes;
mod sort;
mod transpose;

use std::sync::Arc;

use fearless_simd::dispatch;

pub(crate) use codes::{Bank, Coded, MAX_BINS, Slots};
use codes::{MAX_CODED_COLUMNS, MAX_VALUES};
use sort::Sorter;

use super::entry::{self, Entry};
use super::partition;
use super::threshold::Precision;
use crate::data::{Cells, Numbers, Outcome, Sample};
use crate::discretise::Discretiser;
use crate::error::ensure;
use crate::limits::MAX_CATEGORIES;
use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{Algorithm, ColumnKind, Error, Params, Result, Schema, Value};

/// A column of up to this many values can have a branch for each without scattering the rows.
pub(crate) const FEW_VALUES: usize = 12;

/// The target and weight of each of the sample's rows, numbered by their place in [`Sample::rows`].
#[derive(Default)]
pub(crate) struct Outcomes {
    pub classes: Vec<u16>,
    /// The row after each class's last.
    pub class_ends: Vec<u32>,
    pub values: Vec<f64>,
    /// Empty when every row weighs 1.
    pub weights: Vec<f64>,
}

/// How a column may be split.
pub(crate) enum Role {
    Ordered,
    Categories,
    /// By the intervals between these cuts, as if they were categories.
    Intervals(Vec<f64>),
}

pub(crate) enum Store {
    /// Its place among a node's lists.
    List {
        place: usize,
        has_missing: bool,
    },
    Codes(Coded),
    /// Nothing, since it has one value and cannot be split.
    Constant,
}

pub(crate) struct Feature {
    pub role: Role,
    pub store: Store,
    pub precision: Precision,
    /// How many the table has; 0 unless the column is categorical.
    pub categories: usize,
}

/// A column that has a list.
#[derive(Clone, Copy)]
pub(crate) struct Listed {
    pub column: usize,
    pub place: usize,
    pub has_missing: bool,
    pub is_ordered: bool,
}

impl Listed {
    #[inline]
    pub fn of(column: usize, feature: &Feature) -> Option<Self> {
        let Store::List { place, has_missing } = feature.store else { return None };
        Some(Self { column, place, has_missing, is_ordered: matches!(feature.role, Role::Ordered) })
    }
}

/// What growth only reads.
pub(crate) struct Features<'a> {
    pub sample: &'a Sample<'a>,
    pub outcomes: Outcomes,
    pub columns: Vec<Feature>,
    /// The columns that have lists: first those that are split by thresholds, then the others.
    pub listed: Vec<Listed>,
    pub slots: Slots,
    /// The columns that are not identifiers.
    pub read: Vec<u32>,
    /// Whether a column has many categories, and another to be compared with.
    pub has_charged_column: bool,
}

impl Features<'_> {
    #[inline]
    pub fn value(&self, row: u32, column: usize) -> f64 {
        self.sample.x.get(self.sample.rows[row as usize] as usize, column)
    }
}

/// A sample's columns, sorted or coded for growth.
pub(crate) struct Table<'a> {
    pub(super) features: Arc<Features<'a>>,
    pub(super) rows: Vec<u32>,
    /// The root's lists, one after another, and then at least as much spare room.
    pub(super) lists: Vec<u64>,
}

impl<'a> Table<'a> {
    /// Sorts each column once. For ID3 it also cuts the numeric ones; any other table suits CART and C4.5 alike.
    pub fn encode(
        sample: &'a Sample<'a>,
        schema: &Schema,
        params: &Params,
        workers: &Workers,
    ) -> Result<Self> {
        let rows = memory::collect(0..sample.rows.len() as u32)?;
        let outcomes = outcomes(sample)?;
        // Eight bytes a cell hold the values at first, and later the lists and their spare room.
        let mut lists = memory::zeroed::<u64>(rows.len().saturating_mul(schema.columns.len()))?;
        let by_intervals = params.algorithm == Algorithm::Id3;
        let discretiser = by_intervals
            .then(|| Discretiser::new(&outcomes, &rows, sample.row_weight, params, workers))
            .transpose()?;
        let encoder = Encoder { sample, schema, discretiser, workers };
        let mut columns = match &sample.x {
            Cells::F32(x) => encoder.encode_matrix(x, bytemuck::cast_slice_mut(&mut lists)),
            Cells::F64(x) => encoder.encode_matrix(x, bytemuck::cast_slice_mut(&mut lists)),
            Cells::Columns { columns, .. } => {
                encoder.encode_columns(columns, bytemuck::cast_slice_mut(&mut lists))
            }
        }?;
        let mut listed = memory::collect(
            columns.iter().enumerate().filter_map(|(column, feature)| Listed::of(column, feature)),
        )?;
        listed.sort_unstable_by_key(|listed| (!listed.is_ordered, listed.column));
        let coded = columns.iter_mut().enumerate().filter_map(|(column, feature)| match &mut feature.store {
            Store::Codes(codes) => Some((matches!(feature.role, Role::Ordered), column, codes)),
            _ => None,
        });
        let slots = Slots::new(memory::collect(coded)?, rows.len(), workers)?;
        workers.advance(rows.len());
        let read = memory::collect(sample.read_columns(schema).map(|column| column as u32))?;
        let has_charged_column = columns.iter().any(|feature| feature.categories > FEW_VALUES)
            && columns.iter().filter(|feature| !matches!(feature.store, Store::Constant)).count() > 1;
        let features = Features { sample, outcomes, columns, listed, slots, read, has_charged_column };
        Ok(Self { features: Arc::new(features), rows, lists })
    }

    /// A table of the rows of `x` that `keep` accepts, at least one, without sorting again.
    pub fn subset(&self, keep: impl Fn(u32) -> bool, workers: &Workers) -> Result<Self> {
        let features = Arc::clone(&self.features);
        let mut rows = memory::with_capacity(self.rows.len())?;
        let moves = memory::collect(self.rows.iter().map(|&row| {
            let kept = keep(features.sample.rows[row as usize]);
            let destination = partition::destination(rows.len() as u32, !kept);
            rows.extend(kept.then_some(row));
            destination
        }))?;
        let count = features.listed.len();
        let mut lists = memory::zeroed::<u64>(count * rows.len())?;
        let source = &bytemuck::cast_slice(&self.lists)[..count * self.rows.len()];
        let kept = &mut bytemuck::cast_slice_mut(&mut lists)[..count * rows.len()];
        partition::two_ways(workers.level(), source, &moves, [kept, &mut []])?;
        Ok(Self { features, rows, lists })
    }

    /// The cuts of each column; none unless the table is for ID3.
    pub fn cuts(&self) -> Result<Vec<Vec<f64>>> {
        let mut all = memory::with_capacity(self.features.columns.len())?;
        for feature in &self.features.columns {
            all.push(if let Role::Intervals(cuts) = &feature.role {
                memory::copied(cuts)?
            } else {
                Vec::new()
            });
        }
        Ok(all)
    }
}

fn outcomes(sample: &Sample) -> Result<Outcomes> {
    fn gather<T: Copy>(all: &[T], rows: &[u32]) -> Result<Vec<T>> {
        memory::collect(rows.iter().map(|&row| all[row as usize]))
    }
    let mut outcomes = Outcomes::default();
    if let Some(weights) = &sample.weights {
        outcomes.weights = gather(weights, &sample.rows)?;
    }
    match &sample.outcome {
        Outcome::Values(values) => outcomes.values = gather(values, &sample.rows)?,
        Outcome::Classes(classes) => {
            let classes = gather(classes, &sample.rows)?;
            let end = |class| classes.partition_point(|&other| usize::from(other) <= class) as u32;
            outcomes.class_ends = memory::collect((0..sample.labels.len()).map(end))?;
            outcomes.classes = classes;
        }
    }
    Ok(outcomes)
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
    discretiser: Option<Discretiser<'a>>,
    workers: &'a Workers,
}

impl Encoder<'_> {
    fn encode_matrix<T: Value>(&self, x: &ndarray::ArrayView2<T>, room: &mut [u32]) -> Result<Vec<Feature>> {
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
    fn encode_columns(&self, columns: &[Box<dyn Numbers + '_>], room: &mut [u32]) -> Result<Vec<Feature>> {
        let rows = self.sample.rows.len();
        self.encode_all(&mut room[..rows * columns.len()], rows, |column, list, scratch| {
            let values = scratch.values.scratch(self.sample.x.rows())?;
            columns[column].read(0, values);
            let (is_finite, fits_floats) = dispatch!(self.workers.level(), _ => transpose::survey(values));
            if !is_finite && let Some(error) = self.sample.x.infinite_cell() {
                return Err(error);
            }
            let cells = bytemuck::cast_slice_mut(scratch.cells.scratch(rows)?);
            let feature = if fits_floats {
                self.encode_rows::<f32>(column, values, &mut cells[..rows], &mut scratch.sorter)
            } else {
                self.encode_rows::<f64>(column, values, cells, &mut scratch.sorter)
            }?;
            if let Store::List { .. } = feature.store {
                list.copy_from_slice(&cells[..rows]);
            }
            Ok(feature)
        })
    }

    /// Encodes the sample's rows of `values` in `cells`.
    fn encode_rows<T: Value>(
        &self,
        column: usize,
        values: &[f64],
        cells: &mut [u32],
        sorter: &mut Sorter,
    ) -> Result<Feature> {
        for (cell, &row) in bytemuck::cast_slice_mut(cells).iter_mut().zip(&self.sample.rows) {
            *cell = T::nearest(values[row as usize]);
        }
        self.encode::<T>(column, cells, sorter)
    }

    /// Has `encode` turn each `stride` of `room` into a column, and leaves the lists at the start of `room`.
    fn encode_all(
        &self,
        room: &mut [u32],
        stride: usize,
        encode: impl Fn(usize, &mut [u32], &mut Scratch) -> Result<Feature> + Sync,
    ) -> Result<Vec<Feature>> {
        let (rows, count) = (self.sample.rows.len(), self.sample.x.columns());
        // A sorter needs the room of four lists, which would be too much for a thread on each of a few columns.
        let hands = self.workers.threads().min((count / 2).max(2));
        let mut dealt = Vec::new();
        dealt.try_extend((0..hands).map(|_| Vec::new()))?;
        for (column, cells) in room.chunks_exact_mut(stride).enumerate() {
            dealt[column % hands].try_push((column, cells))?;
        }
        let encoded = self.workers.map(dealt, |hand| {
            let mut scratch = Scratch { sorter: Sorter::new(), values: Vec::new(), cells: Vec::new() };
            let mut features = memory::with_capacity(hand.len())?;
            for (column, cells) in hand {
                self.workers.check()?;
                features.push(encode(column, cells, &mut scratch));
            }
            Ok(features.into_iter())
        });
        let (mut encoded, mut features, mut lists) = (encoded?, memory::with_capacity(count)?, 0);
        for column in 0..count {
            let Some(mut feature) = encoded[column % hands].next().transpose()? else { break };
            if let Store::List { place, .. } = &mut feature.store {
                if column * stride != lists * rows {
                    room.copy_within(column * stride..column * stride + rows, lists * rows);
                }
                *place = lists;
                lists += 1;
            }
            features.push(feature);
        }
        Ok(features)
    }

    fn encode<T: Value>(&self, column: usize, cells: &mut [u32], sorter: &mut Sorter) -> Result<Feature> {
        let kind = self.schema.columns[column].kind;
        let (is_numeric, precision) =
            (kind.is_ordered(), Precision::of(kind, self.sample.x.is_single(column)));
        if kind == ColumnKind::Identifier {
            return Ok(Feature { role: Role::Categories, store: Store::Constant, precision, categories: 0 });
        }
        let discretiser = self.discretiser.as_ref().filter(|_| is_numeric);
        let role = if is_numeric { Role::Ordered } else { Role::Categories };
        let values: &[T] = bytemuck::cast_slice(cells);
        if !is_numeric {
            self.check_categories(column, values)?;
        }
        let limit = self.value_limit(column);
        if discretiser.is_none()
            && let Some(codes) = Coded::from_values(self.workers.level(), values, limit)?
        {
            let is_constant =
                codes.values.len() < 2 && codes.codes.iter().all(|&code| code == codes.codes[0]);
            return Ok(Feature {
                role,
                categories: if is_numeric { 0 } else { codes.values.len() },
                store: if is_constant { Store::Constant } else { Store::Codes(codes) },
                precision,
            });
        }
        let list = sorter.sort::<T>(cells)?;
        let value = |entry: Entry| self.sample.x.get(self.sample.rows[entry::row(entry)] as usize, column);
        let missing = if value(list[0]).is_nan() { entry::first_run(list) } else { 0 };
        let store = Store::List { place: 0, has_missing: missing > 0 };
        let Some(discretiser) = discretiser else {
            let categories = if is_numeric { 0 } else { entry::count_runs(&list[missing..]) };
            ensure!(
                categories <= MAX_CATEGORIES,
                Limit,
                "categorical column {column} has more than {MAX_CATEGORIES} categories, the limit"
            );
            return Ok(Feature { role, store, precision, categories });
        };
        let present = &mut list[missing..];
        let cuts = discretiser.cuts(present, &value, precision)?;
        let mut starts = memory::filled(1, 0)?;
        starts.try_extend(cuts.iter().map(|&cut| present.partition_point(|&entry| value(entry) <= cut)))?;
        let store = if cuts.is_empty() && (missing == 0 || present.is_empty()) {
            Store::Constant
        } else if starts.len() <= limit {
            let mut codes = memory::zeroed(self.sample.rows.len())?;
            for (interval, &start) in starts.iter().enumerate() {
                let end = starts.get(interval + 1).map_or(present.len(), |&end| end);
                present[start..end].iter().for_each(|&entry| codes[entry::row(entry)] = interval as u8 + 1);
            }
            Store::Codes(Coded::from_bins(codes, starts.len())?)
        } else {
            present.iter_mut().for_each(|entry| *entry = entry::new(entry::row(*entry) as u32, false));
            starts
                .iter()
                .for_each(|&start| present[start] = entry::new(entry::row(present[start]) as u32, true));
            store
        };
        Ok(Feature { role: Role::Intervals(cuts), store, precision, categories: 0 })
    }

    /// The most values that the column may have and still be coded, so that a histogram stays small beside the table.
    fn value_limit(&self, column: usize) -> usize {
        let affordable = self.sample.rows.len().max(4096) / 4 / self.sample.labels.len().max(1);
        if column < MAX_CODED_COLUMNS { affordable.min(MAX_VALUES) } else { 0 }
    }

    fn check_categories<T: Value>(&self, column: usize, values: &[T]) -> Result<()> {
        let is_code = |value: f64| value.is_nan() || f64::from(value as i32) == value;
        let Some(place) = values.iter().position(|&value| !is_code(value.into())) else { return Ok(()) };
        let (row, value): (_, f64) = (self.sample.rows[place], values[place].into());
        Err(Error::Data(format!(
            "x is {value} at row {row} of categorical column {column}; a category must be a whole number that fits 32 bits"
        )))
    }
}

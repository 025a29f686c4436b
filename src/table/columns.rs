//! What growth only reads: how each column is stored and split, and y.

use std::sync::{Arc, Mutex};

use super::evidence::PerRow;
use crate::data::{Cells, Sample, Schema};
use crate::error::Result;
use crate::kernels::codes::{Coded, MAX_CODED_COLUMNS, MAX_VALUES, Slots};
use crate::loss::y::{self, Y};
use crate::memory;
use crate::workers::Workers;

/// A column of up to this many values can have a branch for each without scattering the rows.
pub(crate) const FEW_VALUES: usize = 12;

/// A column's scale of measurement, and so how it may be split.
pub(crate) enum Scale {
    Ordered,
    /// With the number of categories that the table has.
    Nominal(usize),
    /// The intervals between these cuts, each with a branch as a category has.
    Intervals(Vec<f64>),
}

pub(crate) enum Store {
    /// Its place among a node's lists.
    List {
        place: usize,
    },
    Codes(Box<Coded>),
    /// Stretches of a node's sparse lists.
    Sparse,
    /// Nothing, since it cannot be split.
    Constant,
}

pub(crate) struct Column {
    pub scale: Scale,
    pub store: Store,
    pub has_missing: bool,
}

impl Column {
    /// 0 unless it is nominal.
    #[inline]
    pub fn categories(&self) -> usize {
        if let Scale::Nominal(count) = self.scale { count } else { 0 }
    }
}

pub(crate) fn varying(columns: &[Column]) -> usize {
    columns.iter().filter(|column| !matches!(column.store, Store::Constant)).count()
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
    pub fn of(column: usize, &Column { ref scale, ref store, has_missing }: &Column) -> Option<Self> {
        let Store::List { place } = *store else { return None };
        Some(Self { column, place, has_missing, is_ordered: matches!(scale, Scale::Ordered) })
    }
}

/// Rows are numbered by their place in [`Sample::rows`].
pub(crate) struct Columns<'a> {
    pub sample: &'a Sample<'a>,
    pub schema: &'a Schema,
    pub y: Y,
    /// The outputs after the first. Rows are numbered by the classes of `y` alone.
    pub later_y: Vec<Y>,
    /// The row after each class's last.
    pub class_ends: Vec<u32>,
    /// `None` when every row weighs 1.
    pub weights: Option<Vec<f64>>,
    pub all: Vec<Column>,
    /// How many of them varied before any was cut into intervals.
    pub varying: usize,
    /// The columns that are not identifiers.
    pub read: Vec<u32>,
    /// The columns that have lists: first those that are split by thresholds, then the others.
    pub listed: Vec<Listed>,
    pub slots: Slots,
    /// By column; empty if every row counts.
    pub observations_per_row: Vec<PerRow>,
    /// Columns and thresholds that were made so far, and that a float could not stand in for.
    pub fine_thresholds: Arc<Mutex<Vec<(usize, f64)>>>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(
        sample: &'a Sample<'a>,
        schema: &'a Schema,
        all: Vec<Column>,
        workers: &Workers,
    ) -> Result<Self> {
        let end = |class| sample.rows.partition_point(|&row| sample.y.class(row) <= class) as u32;
        let mut later_y = memory::with_capacity(sample.later_y.len())?;
        for y in &sample.later_y {
            later_y.push(y.select(&sample.rows)?);
        }
        let mut columns = Self {
            sample,
            schema,
            y: sample.y.select(&sample.rows)?,
            later_y,
            class_ends: memory::collect((0..sample.labels.len()).map(end))?,
            weights: sample.weights.as_ref().map(|weights| y::select(weights, &sample.rows)).transpose()?,
            varying: varying(&all),
            all,
            read: memory::collect(schema.read_columns().map(|column| column as u32))?,
            listed: Vec::new(),
            slots: Slots::default(),
            observations_per_row: Vec::new(),
            fine_thresholds: Arc::default(),
        };
        columns.lay_out(workers)?;
        Ok(columns)
    }

    /// Works out `listed` and `slots` from `all`.
    pub(super) fn lay_out(&mut self, workers: &Workers) -> Result<()> {
        self.listed = memory::collect(
            self.all.iter().enumerate().filter_map(|(index, column)| Listed::of(index, column)),
        )?;
        self.listed.sort_unstable_by_key(|listed| (!listed.is_ordered, listed.column));
        let coded = self.all.iter_mut().enumerate().filter_map(|(index, column)| match &mut column.store {
            Store::Codes(codes) => Some((matches!(column.scale, Scale::Ordered), index, &mut **codes)),
            _ => None,
        });
        self.slots = Slots::new(memory::collect(coded)?, self.sample.rows.len(), workers)?;
        Ok(())
    }

    #[inline]
    pub fn value(&self, row: u32, column: usize) -> f64 {
        self.sample.x.get(self.sample.rows[row as usize] as usize, column)
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Y> + Clone {
        std::iter::once(&self.y).chain(&self.later_y)
    }

    /// The cells that a node's search goes through for each row.
    #[inline]
    pub fn width(&self) -> usize {
        match self.sample.x {
            Cells::Sparse(rows) => rows.stored().div_ceil(rows.count()),
            _ => self.listed.len() + self.slots.width(),
        }
    }

    /// Whether its nodes have sparse lists, and neither whole ones nor codes.
    #[inline]
    pub fn is_sparse(&self) -> bool {
        matches!(self.sample.x, Cells::Sparse(_))
    }
}

/// The most values that the column may have and still be coded, so that a histogram stays small beside the table.
/// A histogram has layers for one output only.
pub(super) fn most_coded_values(sample: &Sample, column: usize) -> usize {
    let affordable = sample.rows.len().max(4096) / 4 / sample.labels.len().max(1);
    if column < MAX_CODED_COLUMNS && sample.later_y.is_empty() { affordable.min(MAX_VALUES) } else { 0 }
}

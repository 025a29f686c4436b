//! A table of typed columns.

use super::coding::Known;
use super::numbers::{self, Boxed};
use super::schema::{Column, ColumnKind, Schema};
use super::series::{Content, Series};
use super::spelling::{NameIndex, find_columns};
use super::words::shown;
use crate::error::ensure;
use crate::limits::MAX_COLUMNS;
use crate::memory::{self, Cached, TryVec};
use crate::workers::{Progress, Workers};
use crate::{Error, Result};

/// Bytes of small allocations for each column, which cannot report that memory has run out.
const ROOM_PER_COLUMN: usize = 256;

/// Columns of numbers, times, text and categories, which go wherever a [`Matrix`](crate::Matrix) does.
///
/// A fit gives each column its [`ColumnKind`]. Later frames follow the model's kinds, and are matched to it by the
/// names of their columns and categories.
///
/// ```
/// use cdtree::{Dataset, Frame, Params, Series};
///
/// let mut size = Series::strings(&["S", "S", "M", "L"]).named("size");
/// size.declare_levels(&["S", "M", "L", "XL"])?;
/// let x = Frame::new([size, Series::numbers(&[30, 41, 35, 33]).named("age")])?;
/// let model = cdtree::fit(&Dataset::classification(&x, &[0, 0, 1, 1]), &Params::default())?;
///
/// let new = Frame::new([Series::numbers(&[35.5]).named("age"), Series::strings(&["xl"]).named("size")])?;
/// assert_eq!(model.predict_labels(&new)?, [1]);
/// # Ok::<(), cdtree::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Frame<'a> {
    columns: Vec<Series<'a>>,
}

impl<'a> Frame<'a> {
    /// These columns, which must be of one length.
    pub fn new(columns: impl IntoIterator<Item = Series<'a>>) -> Result<Self> {
        let mut frame = Self::default();
        frame.extend(memory::collect(columns)?)?;
        Ok(frame)
    }

    /// An empty list for `count` series, once it is sure that there is memory to make them.
    pub(crate) fn room_for(count: usize) -> Result<Vec<Series<'a>>> {
        ensure!(count <= MAX_COLUMNS, Limit, "the frame has {count} columns; the limit is {MAX_COLUMNS}");
        let list = memory::with_capacity(count)?;
        memory::require_room(count * ROOM_PER_COLUMN).map(|()| list)
    }

    /// Adds all of `columns`, or none.
    pub fn extend(&mut self, columns: Vec<Series<'a>>) -> Result<()> {
        let count = self.columns.len() + columns.len();
        ensure!(count <= MAX_COLUMNS, Limit, "the frame has {count} columns; the limit is {MAX_COLUMNS}");
        let rows = self.columns.first().or(columns.first()).map_or(0, Series::rows);
        for (position, series) in (self.columns.len()..).zip(&columns) {
            ensure!(
                series.rows == rows,
                Shape,
                "{} has {} rows, but the first has {rows}",
                series.title(position),
                series.rows
            );
        }
        self.columns.try_extend(columns)
    }

    /// Takes a column out, as for the target. It panics if there is no such column.
    pub fn remove(&mut self, position: usize) -> Series<'a> {
        self.columns.remove(position)
    }

    /// The columns.
    pub fn columns(&self) -> &[Series<'a>] {
        &self.columns
    }

    /// One column, to declare what it is. It panics if there is no such column.
    pub fn column_mut(&mut self, position: usize) -> &mut Series<'a> {
        &mut self.columns[position]
    }

    /// The position of the column of this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<usize> {
        find_columns(&[name], &self.names()?)?[0]
            .ok_or_else(|| Error::Shape(format!("the frame has no column {}", shown(name))))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Series::rows)
    }

    /// Rows 0, `step`, twice `step` and so on.
    pub(crate) fn every(&self, step: usize) -> Result<Frame<'_>> {
        let mut columns = Frame::room_for(self.columns.len())?;
        for series in &self.columns {
            columns.push(series.picked(series.rows.div_ceil(step), move |row| row * step)?);
        }
        Ok(Frame { columns })
    }

    /// The schema of a training table, and its columns as numbers. `given` names the target, and those of its columns
    /// that are not plain numbers count as declarations.
    pub(crate) fn learn(
        &self,
        given: &Schema,
        threads: usize,
        progress: Option<Progress>,
    ) -> Result<(Schema, Vec<Boxed<'_>>)> {
        let mut declared = memory::filled(self.columns.len(), None)?;
        if !given.columns.is_empty() {
            for (column, position) in given.columns.iter().zip(self.positions(given)?) {
                position.into_iter().for_each(|position| declared[position] = Some(column));
            }
        }
        let learnt = self.on_workers(0..self.columns.len(), true, threads, progress, |position| {
            let is_declared = |column: &&Column| column.kind != ColumnKind::Numeric;
            let mut learnt =
                self.columns[position].learn(position, declared[position].filter(is_declared))?;
            if let Some(column) = declared[position].filter(|_| learnt.column.name.is_empty()) {
                learnt.column.name = memory::string(&column.name)?;
            }
            Ok(learnt)
        })?;
        let mut orders = learnt.iter().filter_map(|learnt| learnt.date_order);
        let date_order = orders.next().filter(|&first| orders.all(|order| order == first));
        let mut schema =
            Schema { columns: memory::with_capacity(learnt.len())?, date_order, ..given.try_clone()? };
        let mut all = memory::with_capacity(learnt.len())?;
        for learnt in learnt {
            schema.columns.push(learnt.column);
            all.push(learnt.numbers);
        }
        Ok((schema, all))
    }

    /// The columns of `matcher`'s schema as numbers. Those that are not `wanted` are not read, and are all missing.
    pub(crate) fn code(
        &self,
        matcher: Matcher,
        wanted: &[usize],
        threads: usize,
        progress: Option<Progress>,
    ) -> Result<Vec<Boxed<'_>>> {
        let Matcher { schema, indexes, keeps_unseen } = matcher;
        let positions = self.positions(schema)?;
        let is_lost = |(column, position): &(&Column, &Option<usize>)| {
            position.is_none() && column.kind != ColumnKind::Identifier
        };
        if let Some((column, _)) = schema.columns.iter().zip(&positions).find(is_lost) {
            let (name, found, expected) = (shown(&column.name), self.columns.len(), schema.columns.len());
            return Err(Error::Shape(format!(
                "x has no column {name}; it has {found} columns, and the tree was built on {expected}"
            )));
        }
        let indexes = indexes.get_or(|| memory::collect(schema.columns.iter().map(|_| Cached::default())))?;
        let read = memory::collect(wanted.iter().filter_map(|&column| Some((column, positions[column]?))))?;
        let read = memory::collect(
            read.into_iter().filter(|&(column, _)| schema.columns[column].kind != ColumnKind::Identifier),
        )?;
        let coded =
            self.on_workers(read.iter().map(|&(_, position)| position), false, threads, progress, |place| {
                let (place, position) = read[place];
                let column = &schema.columns[place];
                let index = indexes[place].get_or(|| NameIndex::new(&column.categories))?;
                self.columns[position]
                    .code(position, Known { column, index, date_order: schema.date_order, keeps_unseen })
            })?;
        let mut all = memory::collect(schema.columns.iter().map(|_| numbers::all_missing()))?;
        read.iter().zip(coded).for_each(|(&(column, _), numbers)| all[column] = numbers);
        Ok(all)
    }

    /// Where each of the schema's columns is: by name if both sides have names, and else by position.
    pub(crate) fn positions(&self, schema: &Schema) -> Result<Vec<Option<usize>>> {
        let (wanted, found) =
            (memory::collect(schema.columns.iter().map(|column| &*column.name))?, self.names()?);
        if [&wanted, &found].iter().all(|names| names.iter().any(|name| !name.is_empty())) {
            return find_columns(&wanted, &found);
        }
        let (found, expected) = (found.len(), wanted.len());
        ensure!(found == expected, Shape, "x has {found} columns, but {expected} are expected");
        memory::collect((0..found).map(Some))
    }

    fn names(&self) -> Result<Vec<&str>> {
        memory::collect(self.columns.iter().map(Series::name))
    }

    /// Runs `task` for each place in a list of `positions`, on as many threads as those columns are worth.
    fn on_workers<T: Send>(
        &self,
        positions: impl ExactSizeIterator<Item = usize>,
        reads_keys: bool,
        threads: usize,
        progress: Option<Progress>,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let count = positions.len();
        memory::require_room(count * ROOM_PER_COLUMN)?;
        let nanoseconds = |position: usize| match &self.columns[position].content {
            Content::Strings(_) => 8 * self.rows(),
            Content::Keys(_, values) => {
                60 * values.rows.min(self.rows()) + usize::from(reads_keys) * self.rows()
            }
            _ => 0,
        };
        // This comes before the work that progress is measured against.
        let mut waiting = progress.map(|progress| |_| progress(0.0));
        let work = positions.map(nanoseconds).fold(0, usize::saturating_add);
        let waiting = waiting.as_mut().filter(|_| work > 20_000_000).map(|waiting| waiting as Progress);
        Workers::run(threads, crate::instructions::best(), work, waiting, |workers| {
            workers.map(0..count, &task)
        })
    }
}

/// What frames are matched to.
#[derive(Clone, Copy)]
pub(crate) struct Matcher<'m> {
    pub schema: &'m Schema,
    pub indexes: &'m CategoryIndexes,
    /// Whether a level that a column lacks gets the code after the last, as a category does, and is not missing.
    pub keeps_unseen: bool,
}

/// An index of each column's categories.
pub(crate) type CategoryIndexes = Cached<Vec<Cached<NameIndex>>>;

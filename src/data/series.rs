//! One column as a source hands it over.

use std::fmt;
use std::marker::PhantomData;

use ndarray::ArrayView1;

use super::numbers::{self, Array, Boxed, Chunked, Computed, Mapped, Masked, Number, Picked};
use super::schema::ColumnKind;
use super::time::TimeUnit;
use super::words::Text;
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// A column of text. A boxed function in its place would keep a series from shortening its lifetime.
pub(super) trait Strings: Send + Sync {
    /// `None` where it is missing.
    fn get(&self, row: usize) -> Option<&[u8]>;
}

struct Lent<'a, F>(F, PhantomData<&'a [u8]>);

impl<'a, F: Fn(usize) -> Option<&'a [u8]> + Send + Sync> Strings for Lent<'a, F> {
    fn get(&self, row: usize) -> Option<&[u8]> {
        self.0(row)
    }
}

impl<F: Fn(usize) -> bool + Send + Sync> Strings for Masked<Box<dyn Strings + '_>, F> {
    fn get(&self, row: usize) -> Option<&[u8]> {
        if (self.is_missing)(row) { None } else { self.cells.get(row) }
    }
}

impl Strings for Chunked<Box<dyn Strings + '_>> {
    fn get(&self, row: usize) -> Option<&[u8]> {
        let (chunk, row) = self.at(row);
        chunk.get(row)
    }
}

pub(super) enum Content<'a> {
    Numbers(Boxed<'a>),
    /// 0 and 1.
    Booleans(Boxed<'a>),
    /// In seconds.
    Times(Boxed<'a>, ColumnKind),
    Strings(Box<dyn Strings + 'a>),
    /// Row numbers of another series, which has the values.
    Keys(Boxed<'a>, Box<Series<'a>>),
}

/// A column of a [`Frame`](crate::Frame). It borrows its cells, which are read where they lie and in their own type.
pub struct Series<'a> {
    pub(super) name: String,
    pub(super) rows: usize,
    pub(super) content: Content<'a>,
    pub(super) declared: Option<ColumnKind>,
    /// Of an ordered column; empty if the order is that of its dictionary.
    pub(super) levels: Vec<String>,
    pub(super) text: Text,
}

impl<'a> Series<'a> {
    fn new(rows: usize, content: Content<'a>) -> Self {
        Self { name: String::new(), rows, content, declared: None, levels: Vec::new(), text: Text::Chosen }
    }

    /// Floats or integers. NaN is missing.
    pub fn numbers<T: Number + 'a>(cells: impl Into<ArrayView1<'a, T>>) -> Self {
        let cells = cells.into();
        Self::new(cells.len(), Content::Numbers(Box::new(Array::new(cells, T::widen, false))))
    }

    /// The number that `cell` gives for each row.
    pub fn computed(rows: usize, cell: impl Fn(usize) -> f64 + Send + Sync + 'a) -> Self {
        Self::new(rows, Content::Numbers(Box::new(Computed(cell))))
    }

    /// The categories `False` and `True`.
    pub fn booleans(rows: usize, cell: impl Fn(usize) -> bool + Send + Sync + 'a) -> Self {
        Self::new(rows, Content::Booleans(Box::new(Computed(move |row| f64::from(u8::from(cell(row)))))))
    }

    /// Booleans as bytes, of which 0 is false.
    pub(crate) fn boolean_bytes(cells: ArrayView1<'a, u8>) -> Self {
        let convert = |byte: u8| f64::from(byte.min(1));
        Self::new(cells.len(), Content::Booleans(Box::new(Array::new(cells, convert, true))))
    }

    /// Counts of `unit` from where a time `kind` starts. `i64::MIN` is missing, as in NumPy.
    pub fn times<T: Number + Into<i64> + 'a>(
        cells: impl Into<ArrayView1<'a, T>>,
        unit: TimeUnit,
        kind: ColumnKind,
    ) -> Result<Self> {
        ensure!(kind.is_time(), Parameter, "a column with a unit of time cannot be {}", kind.name());
        let convert = move |count: T| match count.into() {
            i64::MIN => f64::NAN,
            count => unit.seconds(count),
        };
        let cells = cells.into();
        Ok(Self::new(
            cells.len(),
            Content::Times(Box::new(Array::new(cells, convert, unit != TimeUnit::Nanosecond)), kind),
        ))
    }

    /// Text.
    pub fn strings(cells: &'a [impl AsRef<str> + Sync]) -> Self {
        Self::utf8(cells.len(), |row| Some(cells[row].as_ref().as_bytes()))
    }

    /// The text that `cell` gives for each row, or `None` where it is missing.
    pub fn utf8(rows: usize, cell: impl Fn(usize) -> Option<&'a [u8]> + Send + Sync + 'a) -> Self {
        Self::new(rows, Content::Strings(Box::new(Lent(cell, PhantomData))))
    }

    /// The rows of `values` that the numbers of `keys` pick. Any other key, such as -1, is missing. This only saves
    /// room: [`declare`](Self::declare) makes them categories, or levels in the order of `values`.
    pub fn dictionary(keys: Self, values: Self) -> Result<Self> {
        let Content::Numbers(numbers) = keys.content else {
            return Err(Error::Parameter("the keys of a dictionary must be whole numbers".into()));
        };
        Ok(Self::new(keys.rows, Content::Keys(numbers, Box::new(values))))
    }

    /// The same column, with a name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same column, in which the rows that `is_missing` picks are missing.
    pub fn with_missing(self, is_missing: impl Fn(usize) -> bool + Send + Sync + 'a) -> Self {
        let masked = |cells: Boxed<'a>, is_missing| Box::new(Masked { cells, is_missing });
        let content = match self.content {
            Content::Numbers(numbers) => Content::Numbers(masked(numbers, is_missing)),
            Content::Booleans(numbers) => Content::Booleans(masked(numbers, is_missing)),
            Content::Times(seconds, kind) => Content::Times(masked(seconds, is_missing), kind),
            Content::Keys(keys, values) => Content::Keys(masked(keys, is_missing), values),
            Content::Strings(cells) => Content::Strings(Box::new(Masked { cells, is_missing })),
        };
        Self { content, ..self }
    }

    /// The same column, from a source that holds its text for this reason.
    pub fn with_text(self, text: Text) -> Self {
        Self { text, ..self }
    }

    /// Says what the column is, in place of what its cells suggest.
    pub fn declare(&mut self, kind: ColumnKind) {
        self.declared = Some(kind);
    }

    /// Makes it an ordered column with these levels, lowest first.
    pub fn declare_levels(&mut self, levels: &[impl AsRef<str>]) -> Result<()> {
        (self.levels, self.declared) = (memory::strings(levels)?, Some(ColumnKind::Ordered));
        Ok(())
    }

    /// Its name, or nothing.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Joins columns of one type end to end, without copying their cells. It has the first one's declarations.
    pub(crate) fn concatenate(mut parts: Vec<Self>) -> Result<Self> {
        if parts.len() < 2 {
            return Ok(parts.pop().unwrap_or_else(|| Self::computed(0, |_| f64::NAN)));
        }
        let (mut chunks, mut strings, mut dictionaries) = (Vec::new(), Vec::new(), Vec::new());
        let (mut whole, mut keys_before) =
            (Self { declared: parts[0].declared, ..Self::computed(0, |_| f64::NAN) }, 0);
        for Self { rows, content, .. } in parts {
            let rows = whole.rows..whole.rows + rows;
            whole.rows = rows.end;
            let none = numbers::all_missing();
            let (numbers, content): (Boxed, _) = match content {
                Content::Numbers(numbers) => (numbers, Content::Numbers(none)),
                Content::Booleans(numbers) => (numbers, Content::Booleans(none)),
                Content::Times(seconds, kind) => (seconds, Content::Times(none, kind)),
                Content::Keys(keys, values) => {
                    let shifted =
                        memory::collect((keys_before..keys_before + values.rows).map(|key| key as f64))?;
                    keys_before += values.rows;
                    dictionaries.try_push(*values)?;
                    (Box::new(Mapped { keys, values: shifted }), Content::Numbers(none))
                }
                Content::Strings(cell) => {
                    strings.try_push((rows, cell))?;
                    continue;
                }
            };
            chunks.try_push((rows, numbers))?;
            whole.content = content;
        }
        let joined = Box::new(Chunked(chunks));
        whole.content = match whole.content {
            _ if !strings.is_empty() => Content::Strings(Box::new(Chunked(strings))),
            _ if !dictionaries.is_empty() => {
                Content::Keys(joined, Box::new(Self::concatenate(dictionaries)?))
            }
            Content::Booleans(_) => Content::Booleans(joined),
            Content::Times(_, kind) => Content::Times(joined, kind),
            _ => Content::Numbers(joined),
        };
        Ok(whole)
    }

    /// A column of `rows` rows, each the row of this one that `pick` gives, or missing if there is no such row.
    pub(super) fn picked<'s>(
        &'s self,
        rows: usize,
        pick: impl Fn(usize) -> usize + Send + Sync + 's,
    ) -> Result<Series<'s>> {
        let count = self.rows;
        let pick = move |row| Some(pick(row)).filter(|&row| row < count);
        let picked = |numbers: &'s Boxed, pick| Box::new(Picked { numbers: &**numbers, pick });
        let content = match &self.content {
            Content::Numbers(numbers) => Content::Numbers(picked(numbers, pick)),
            Content::Booleans(numbers) => Content::Booleans(picked(numbers, pick)),
            Content::Times(seconds, kind) => Content::Times(picked(seconds, pick), *kind),
            Content::Keys(keys, values) => Content::Keys(
                picked(keys, pick),
                Box::new(values.picked(values.rows, std::convert::identity)?),
            ),
            Content::Strings(cells) => Series::utf8(rows, move |row| cells.get(pick(row)?)).content,
        };
        Ok(Series {
            declared: self.declared,
            ..Series::new(rows, content).named(memory::string(&self.name)?)
        })
    }
}

impl fmt::Debug for Series<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Series").field("name", &self.name).field("rows", &self.rows).finish_non_exhaustive()
    }
}

//! A column of any type as its distinct texts, and a key for each row.

use std::borrow::Cow;
use std::hash::Hash;

use hashbrown::HashMap;

use super::numbers::{self, Boxed, Computed, Mapped, Numbers};
use super::schema::ColumnKind;
use super::series::{Content, Series};
use super::time;
use super::words::Words;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

const MISSING: u32 = u32::MAX;

pub(super) struct Dictionary<'s> {
    keys: Boxed<'s>,
    /// By key, its place in `names`, or NaN. `None` where that is the key itself.
    places: Option<Vec<f64>>,
    /// Distinct, in order of first appearance, or in that of the source's own dictionary.
    pub names: Vec<Cow<'s, str>>,
    rows: usize,
}

impl<'s> Dictionary<'s> {
    /// `column` names the column in messages.
    pub fn new(series: &'s Series, column: &dyn Fn() -> String) -> Result<Self> {
        let rows = series.rows;
        let (keys, names) = match &series.content {
            Content::Booleans(numbers) => {
                (Box::new(&**numbers) as Boxed, memory::collect(["False", "True"].map(Cow::from))?)
            }
            Content::Numbers(numbers) if numbers.is_single() => {
                by_number(&**numbers, rows, |x| (x as f32).to_string())?
            }
            Content::Numbers(numbers)
                if (0..rows)
                    .find(|&row| !numbers.get(row).is_nan())
                    .is_some_and(|row| numbers.unrounded(row).is_some()) =>
            {
                let whole = |row| numbers.unrounded(row).filter(|_| !numbers.get(row).is_nan());
                named(keyed(rows, whole)?, |whole| whole.to_string())?
            }
            Content::Numbers(numbers) => by_number(&**numbers, rows, |number| number.to_string())?,
            Content::Times(seconds, kind) => {
                by_number(&**seconds, rows, |at| time::display(*kind, at).to_string())?
            }
            Content::Strings(cells) => {
                let (keys, distinct) = keyed(rows, |row| cells.get(row))?;
                let mut names = memory::with_capacity(distinct.len())?;
                for bytes in distinct {
                    let invalid =
                        |_| Error::Data(format!("{}: \"{}\" is not UTF-8", column(), bytes.escape_ascii()));
                    names.push(str::from_utf8(bytes).map_err(invalid)?.into());
                }
                (keys, names)
            }
            Content::Keys(keys, values) => {
                let inner = Self::new(values, column)?;
                let places = memory::collect((0..values.rows).map(|key| inner.place(inner.keys.get(key))))?;
                return Ok(Self { keys: Box::new(&**keys), places: Some(places), names: inner.names, rows });
            }
        };
        Ok(Self { keys, places: None, names, rows })
    }

    fn place(&self, key: f64) -> f64 {
        self.places
            .as_ref()
            .map_or(key, |places| places.get(numbers::index(key)).map_or(f64::NAN, |&place| place))
    }

    /// The rows that have each name.
    pub fn counts(&self) -> Result<Vec<usize>> {
        self.tally(|count| *count += 1)
    }

    /// Above 0 for each name that a row has. This is the quicker, since no row waits for the one before.
    pub fn uses(&self) -> Result<Vec<usize>> {
        self.tally(|count| *count = 1)
    }

    fn tally(&self, note: impl Fn(&mut usize)) -> Result<Vec<usize>> {
        let mut by_key = memory::zeroed::<usize>(self.places.as_ref().map_or(self.names.len(), Vec::len))?;
        numbers::each(&*self.keys, self.rows, |_, key| {
            by_key.get_mut(numbers::index(key)).into_iter().for_each(&note);
            Ok(())
        })?;
        let mut counts = memory::zeroed::<usize>(self.names.len())?;
        for (key, count) in by_key.into_iter().enumerate() {
            counts
                .get_mut(numbers::index(self.place(key as f64)))
                .into_iter()
                .for_each(|total| *total += count);
        }
        Ok(counts)
    }

    /// Runs `job` on the names, of which each has `counts` rows. `column` names the column in messages.
    pub fn with_words<T>(
        &self,
        counts: &[usize],
        column: &dyn Fn() -> String,
        job: impl FnOnce(&Words) -> Result<T>,
    ) -> Result<T> {
        let names = memory::collect(self.names.iter().map(|name| &**name))?;
        let place =
            |word| match (0..self.rows).find(|&row| numbers::index(self.place(self.keys.get(row))) == word) {
                Some(row) => format!("{}, row {row}", column()),
                None => column(),
            };
        job(&Words { names: &names, counts, rows: self.rows, place: &place })
    }

    /// The column in which each name has become its number in `values`.
    pub fn mapped(self, mut values: Vec<f64>) -> Boxed<'s> {
        match self.places {
            Some(mut places) => {
                let value = |place| values.get(numbers::index(place)).map_or(f64::NAN, |&value| value);
                places.iter_mut().for_each(|place| *place = value(*place));
                values = places;
            }
            // Booleans are most often their own codes.
            None if values == [0.0, 1.0] => return self.keys,
            None => {}
        }
        Box::new(Mapped { keys: self.keys, values })
    }
}

/// The kind that a source's own type gives a column, if that is not text.
pub(super) fn own_kind(series: &Series) -> Option<ColumnKind> {
    match &series.content {
        Content::Numbers(_) => Some(ColumnKind::Numeric),
        Content::Booleans(_) => Some(ColumnKind::Categorical),
        Content::Times(_, kind) => Some(*kind),
        Content::Strings(_) => None,
        Content::Keys(_, values) => own_kind(values),
    }
}

fn by_number<'s>(
    numbers: &dyn Numbers,
    rows: usize,
    name: impl Fn(f64) -> String,
) -> Result<(Boxed<'s>, Vec<Cow<'s, str>>)> {
    let bits =
        |row| Some(numbers.get(row)).filter(|number| !number.is_nan()).map(|number| (number + 0.0).to_bits());
    named(keyed(rows, bits)?, |bits| name(f64::from_bits(bits)))
}

fn named<'s, T>(
    (keys, distinct): (Boxed<'s>, Vec<T>),
    name: impl Fn(T) -> String,
) -> Result<(Boxed<'s>, Vec<Cow<'s, str>>)> {
    // Formatting cannot report that memory has run out.
    memory::require_room(distinct.len().saturating_mul(64))?;
    Ok((keys, memory::collect(distinct.into_iter().map(|value| name(value).into()))?))
}

/// Each row's place among the distinct cells, and those.
fn keyed<'s, T: Copy + Hash + Eq>(
    rows: usize,
    cell: impl Fn(usize) -> Option<T>,
) -> Result<(Boxed<'s>, Vec<T>)> {
    let (mut keys, mut distinct, mut known) =
        (memory::filled(rows, MISSING)?, Vec::new(), HashMap::<T, u32>::new());
    for (row, key) in keys.iter_mut().enumerate() {
        let Some(cell) = cell(row) else { continue };
        *key = match known.get(&cell) {
            Some(&key) => key,
            None => {
                let key = u32::try_from(distinct.len()).map_err(|_| Error::OutOfMemory)?;
                known.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
                known.insert(cell, key);
                distinct.try_push(cell)?;
                key
            }
        };
    }
    let key = move |row: usize| if keys[row] == MISSING { f64::NAN } else { keys[row].into() };
    Ok((Box::new(Computed(key)), distinct))
}

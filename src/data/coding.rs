//! Turns a series into the numbers that a tree reads: for training, where it also gets its kind, or for a model.

use super::dictionary::{Dictionary, own_kind};
use super::number::{self, EXACT_INTEGERS, is_code};
use super::numbers::{self, Boxed, Computed, Numbers};
use super::schema::{Column, ColumnKind, DateOrder};
use super::series::{Content, Series};
use super::spelling::NameIndex;
use super::words::shown;
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// A series of a training table, with what it turned out to be.
pub(super) struct Learnt<'s> {
    pub column: Column,
    pub date_order: Option<DateOrder>,
    pub numbers: Boxed<'s>,
}

/// What a model knows of a column.
#[derive(Clone, Copy)]
pub(super) struct Known<'k> {
    pub column: &'k Column,
    pub index: &'k NameIndex,
    pub date_order: Option<DateOrder>,
    /// Whether a level that the column lacks gets the code after the last, as a category does, and is not missing.
    pub keeps_unseen: bool,
}

impl Series<'_> {
    /// What messages call it when it stands at `position`.
    pub(super) fn title(&self, position: usize) -> String {
        if self.name.is_empty() {
            format!("column {position}")
        } else {
            format!("column {}", shown(&self.name))
        }
    }

    /// `given` is a declaration from outside the series, which goes before its own.
    pub(super) fn learn(&self, position: usize, given: Option<&Column>) -> Result<Learnt<'_>> {
        let title = || self.title(position);
        let (declared, levels) = match given {
            Some(column) => (Some(column.kind), &column.categories),
            None => (self.declared, &self.levels),
        };
        let mut column = Column { name: memory::string(&self.name)?, ..Column::default() };
        let kind = declared.or(own_kind(self));
        column.kind = kind.unwrap_or_default();
        if column.kind == ColumnKind::Identifier {
            return Ok(Learnt { column, date_order: None, numbers: numbers::all_missing() });
        }
        if !column.kind.has_codes() {
            self.check_exact(&title)?;
        }
        let are_codes = |numbers: &dyn Numbers| (0..self.rows).all(|row| is_code(numbers.get(row)));
        let as_they_are = match &self.content {
            Content::Numbers(numbers) if column.kind == ColumnKind::Categorical => {
                Some(numbers).filter(|numbers| are_codes(&***numbers))
            }
            _ => self.as_they_are(&column).filter(|_| column.kind != ColumnKind::Ordered),
        };
        if let Some(numbers) = as_they_are {
            return Ok(Learnt { column, date_order: None, numbers: Box::new(&**numbers) });
        }
        let dictionary = Dictionary::new(self, &title)?;
        let mut date_order = None;
        let counts = match (kind, &self.content) {
            (None, _) => dictionary.counts()?,
            (_, Content::Booleans(_)) => memory::filled(2, 1)?,
            _ => dictionary.uses()?,
        };
        let values = dictionary.with_words(&counts, &title, |words| {
            if kind.is_none_or(ColumnKind::is_time) {
                let found;
                (found, date_order) = words.kind(self.text)?;
                column.kind = kind.unwrap_or(found);
            }
            if kind.is_none() && !column.kind.is_ordered() {
                if words.has_amounts() {
                    words.check_for_slip(b'.')?;
                }
                (column.kind, date_order) = words.times_with_a_slip().unwrap_or((column.kind, None));
            }
            column.categories = match (column.kind, &self.content) {
                (ColumnKind::Ordered, _) if !levels.is_empty() => memory::strings(levels)?,
                (ColumnKind::Ordered, Content::Keys(..))
                | (ColumnKind::Categorical | ColumnKind::Ordered, Content::Booleans(_)) => {
                    memory::strings(words.names)?
                }
                (ColumnKind::Ordered, _) => {
                    return Err(Error::Parameter(format!("{} is ordered, but has no levels", title())));
                }
                (ColumnKind::Categorical, _) => words.categories()?,
                _ => Vec::new(),
            };
            // A blank is missing, as in a CSV file, unless the source lists it as a category.
            if !matches!((&self.content, self.declared), (Content::Keys(..), Some(_))) {
                column
                    .categories
                    .retain(|name| column.kind == ColumnKind::Ordered || !name.trim().is_empty());
            }
            let index = NameIndex::new(&column.categories)?;
            if column.kind == ColumnKind::Ordered {
                let twice = (0..).zip(&column.categories).find(|(place, name)| {
                    index.find(&column.categories, name).is_ok_and(|first| first != Some(*place))
                });
                if let Some((_, name)) = twice {
                    return Err(Error::Parameter(format!("{} has the level {} twice", title(), shown(name))));
                } else if let Some(&word) = words.unknown(&column.categories, &index)?.first() {
                    return Err(words.fault(word, "is none of the column's levels"));
                }
            }
            words.values(&column, &index, date_order)
        })?;
        Ok(Learnt { column, date_order, numbers: dictionary.mapped(values) })
    }

    /// The series as a column that a model knows.
    pub(super) fn code(&self, position: usize, known: Known) -> Result<Boxed<'_>> {
        let (title, Known { column, .. }) = (|| self.title(position), known);
        if let Some(numbers) = self.as_they_are(column) {
            return Ok(Box::new(&**numbers));
        }
        if let Content::Keys(keys, values) = &self.content
            && self.rows < values.rows
        {
            // A few rows need not pay for a long dictionary.
            let rows = values.picked(self.rows, |row| numbers::index(keys.get(row)))?;
            let mut coded = memory::zeroed(self.rows)?;
            rows.match_words(&title, known)?.read(0, &mut coded);
            return Ok(Box::new(Computed(move |row| coded[row])));
        }
        let is_value =
            |name: &String| number::parse_plain(name.as_bytes()).or(number::boolean(name)).is_some();
        let has_numbers = |numbers: &Boxed| (0..self.rows).any(|row| !numbers.get(row).is_nan());
        if let Content::Numbers(numbers) = &self.content
            && column.has_names()
            && !column.categories.iter().any(is_value)
        {
            let first = shown(&column.categories[0]);
            ensure!(
                !has_numbers(numbers),
                Data,
                "{} holds numbers, but the tree was fitted on categories such as {first}",
                title()
            );
        }
        self.match_words(&title, known)
    }

    fn match_words(&self, title: &dyn Fn() -> String, known: Known) -> Result<Boxed<'_>> {
        let (dictionary, Known { column, index, .. }) = (Dictionary::new(self, title)?, known);
        // No text is at fault among categories, which spares a pass over the rows.
        let counts = if column.has_names() {
            memory::filled(dictionary.names.len(), 1)?
        } else {
            dictionary.uses()?
        };
        let values = dictionary.with_words(&counts, title, |words| {
            let mut values = words.values(column, index, known.date_order)?;
            if known.keeps_unseen && column.kind == ColumnKind::Ordered {
                words
                    .unknown(&column.categories, index)?
                    .into_iter()
                    .for_each(|word| values[word] = column.categories.len() as f64);
            }
            Ok(values)
        })?;
        Ok(dictionary.mapped(values))
    }

    /// Its own numbers, if they are those of `column`.
    fn as_they_are(&self, column: &Column) -> Option<&Boxed<'_>> {
        match &self.content {
            Content::Numbers(seconds) if self.declared.is_some_and(|kind| column.kind.takes(kind)) => {
                Some(seconds)
            }
            Content::Numbers(numbers) | Content::Booleans(numbers) if column.kind == ColumnKind::Numeric => {
                Some(numbers)
            }
            Content::Numbers(codes) if !column.has_names() && !column.kind.is_time() => Some(codes),
            Content::Times(seconds, kind) if column.kind.takes(*kind) => Some(seconds),
            _ => None,
        }
    }

    /// Fails if one double stands for two of its values, which no split could then part.
    fn check_exact(&self, title: &dyn Fn() -> String) -> Result<()> {
        let (numbers, is_time): (&dyn Numbers, _) = match &self.content {
            Content::Numbers(numbers) => (&**numbers, false),
            Content::Times(seconds, _) => (&**seconds, true),
            Content::Keys(_, values) => return values.check_exact(title),
            _ => return Ok(()),
        };
        if self.rows == 0 || numbers.unrounded(0).is_none() {
            return Ok(());
        }
        // Most counts of nanoseconds are whole microseconds, which doubles do tell apart.
        let is_coarse =
            |row| numbers.unrounded(row).is_some_and(|count| count % 1000 == 0) || numbers.get(row).is_nan();
        if is_time && (0..self.rows).all(is_coarse) {
            return Ok(());
        }
        let mut rounded = Vec::new();
        numbers::each(numbers, self.rows, |row, value| {
            if value.abs() >= if is_time { 0.0 } else { EXACT_INTEGERS } {
                rounded.try_push((value.to_bits(), numbers.unrounded(row)))?;
            }
            Ok(())
        })?;
        rounded.sort_unstable();
        let Some(pair) = rounded.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
        else {
            return Ok(());
        };
        let fault = match is_time {
            true => "times less than a microsecond apart, which a double cannot tell apart; round them, or subtract the earliest".into(),
            false => format!(
                "different whole numbers near {:e} that a double cannot tell apart; subtract the least from them all, or list the column as categorical",
                f64::from_bits(pair[0].0)
            ),
        };
        Err(Error::Data(format!("{} has {fault}", title())))
    }

    /// The series as class labels. Whole numbers keep their values, unless there are `class_names`. Any other cell has
    /// its place among `class_names`, to which new names are added in sorted order.
    pub fn labels(&self, class_names: &mut Vec<String>) -> Result<Vec<i32>> {
        let title = || self.target_title();
        let values = if own_kind(self) == Some(ColumnKind::Numeric) && class_names.is_empty() {
            self.values()?
        } else {
            let dictionary = Dictionary::new(self, &title)?;
            let labels =
                dictionary.with_words(&dictionary.counts()?, &title, |words| words.labels(class_names))?;
            self.all_present(&*dictionary.mapped(labels))?
        };
        if let Some(row) = values.iter().position(|&value| !is_code(value)) {
            let fault = "a label must be text or a whole number of 32 bits; for a quantity, use regression";
            return Err(Error::Data(format!("{}, row {row}: it is {}, but {fault}", title(), values[row])));
        }
        memory::collect(values.into_iter().map(|label| label as i32))
    }

    /// The series as a regression target.
    pub fn values(&self) -> Result<Vec<f64>> {
        let (column, index) = (&Column::default(), &NameIndex::new(&[])?);
        self.all_present(&*self.code(0, Known { column, index, date_order: None, keeps_unseen: false })?)
    }

    fn all_present(&self, numbers: &dyn Numbers) -> Result<Vec<f64>> {
        let mut values = memory::zeroed(self.rows)?;
        numbers.read(0, &mut values);
        match values.iter().position(|value| value.is_nan()) {
            Some(row) => Err(Error::Data(format!("{} is missing at row {row}", self.target_title()))),
            None => Ok(values),
        }
    }

    fn target_title(&self) -> String {
        if self.name.is_empty() { "the target".into() } else { format!("the target {}", shown(&self.name)) }
    }
}

//! A condition on one column, as SQL that is true for just the rows that meet it. For the rest it is false or NULL.

use std::fmt::Display;

use super::literals::{double, last_microsecond, quoted, text_above};
use crate::export::condition::{Condition, Values};
use crate::export::interface::{Spellings, column_names};
use crate::export::output::{Output, joined, piece};
use crate::export::view::View;
use crate::memory::{self, TryVec};
use crate::{Column, ColumnKind, Result};

pub(super) struct Predicates<'a> {
    columns: &'a [Column],
    names: Vec<String>,
    /// By column; empty for one that is not tested.
    spellings: Vec<Spellings>,
}

impl<'a> Predicates<'a> {
    pub fn new(view: &View<'a>) -> Result<Self> {
        let (columns, splits) = (&view.model.schema().columns, view.model.split_counts()?);
        // SQLite and DuckDB ignore the case of a name, even in quotes.
        let names = column_names(view, |column| splits[column] > 0, str::make_ascii_lowercase)?;
        let mut spellings = memory::with_capacity(columns.len())?;
        for (column, &splits) in columns.iter().zip(&splits) {
            spellings.push(if splits > 0 { Spellings::new(column)? } else { Spellings::default() });
        }
        Ok(Self { columns, names, spellings })
    }

    pub fn write(&self, out: &mut Output, condition: &Condition) -> Result<()> {
        let (column, name) = (&self.columns[condition.column], quoted(&self.names[condition.column], '"'));
        let has_values = match &condition.values {
            _ if column.has_names() => self.write_names(out, condition)?,
            Values::Among(codes) if codes.is_empty() => false,
            Values::Except(codes) if codes.is_empty() => write!(out, "{name} IS NOT NULL").map(|()| true)?,
            Values::Among(codes) | Values::Except(codes) => {
                let not = if matches!(condition.values, Values::Except(_)) { "NOT " } else { "" };
                write!(out, "CAST({name} AS DOUBLE PRECISION) {not}IN ({})", joined(codes.iter(), ", "))?;
                true
            }
            Values::Within(intervals) => {
                write_intervals(out, &name, column.kind, intervals)?;
                true
            }
        };
        match (has_values, condition.missing) {
            (true, true) => write!(out, " OR {name} IS NULL"),
            (false, true) => write!(out, "{name} IS NULL"),
            (false, false) => write!(out, "FALSE"),
            (true, false) => Ok(()),
        }
    }

    /// The test for the values of a column of categories or levels. It returns false if none passes.
    ///
    /// The cast lets the column be of any type: text, an enumeration, a boolean or a number.
    fn write_names(&self, out: &mut Output, condition: &Condition) -> Result<bool> {
        let Spellings { by_code, missing } = &self.spellings[condition.column];
        let levels;
        let (is_negated, codes) = match &condition.values {
            // Text that is no level counts as missing, so the levels that go the other way are listed.
            values if self.columns[condition.column].kind == ColumnKind::Ordered => {
                let passes = |level: f64| match values {
                    Values::Within(intervals) => {
                        intervals.iter().any(|&[lower, upper]| lower < level && level <= upper)
                    }
                    Values::Among(codes) => codes.contains(&level),
                    Values::Except(codes) => !codes.contains(&level),
                };
                let all = (0..by_code.len()).map(|level| level as f64);
                levels = memory::collect(all.filter(|&level| passes(level) != condition.missing))?;
                (condition.missing, &levels[..])
            }
            Values::Among(codes) => (false, &codes[..]),
            Values::Except(codes) => (true, &codes[..]),
            Values::Within(_) => (false, &[][..]),
        };
        let mut texts = Vec::new();
        for &code in codes {
            match by_code.get(code as usize).filter(|_| code >= 0.0) {
                Some(spellings) => texts.try_extend(spellings.iter().map(|text| Ok(text.as_str())))?,
                None => texts.try_push(Err(code))?,
            }
        }
        if is_negated != condition.missing && missing.contains(&"") {
            texts.try_push(Ok(""))?;
        }
        let name = quoted(&self.names[condition.column], '"');
        let list = texts.iter().map(|text| {
            piece(move |f| match text {
                Ok(text) => quoted(text, '\'').fmt(f),
                Err(code) => write!(f, "'{code}'"),
            })
        });
        match (texts.is_empty(), if is_negated { "NOT " } else { "" }) {
            (true, "") => return Ok(false),
            (true, _) => write!(out, "{name} IS NOT NULL")?,
            (false, not) => write!(out, "CAST({name} AS TEXT) {not}IN ({})", joined(list, ", "))?,
        }
        Ok(true)
    }
}

fn write_intervals(
    out: &mut Output,
    name: &impl Display,
    kind: ColumnKind,
    intervals: &[[f64; 2]],
) -> Result<()> {
    let comparison = |bound: f64, is_above: bool| {
        let [sign, text_sign] = if is_above { [">", ">="] } else { ["<=", "<"] };
        piece(move |f| match kind {
            // As text, since a literal would be rounded to the column's own unit, and SQLite has only text.
            ColumnKind::DateTime => {
                write!(f, "REPLACE(CAST({name} AS TEXT), 'T', ' ') {text_sign} {}", text_above(kind, bound))
            }
            ColumnKind::TimeOfDay => {
                write!(f, "CAST({name} AS TEXT) {text_sign} {}", text_above(kind, bound))
            }
            ColumnKind::Instant | ColumnKind::Duration => {
                write!(f, "{name} {sign} {}", last_microsecond(kind, bound))
            }
            _ => write!(f, "CAST({name} AS DOUBLE PRECISION) {sign} {}", double(bound)),
        })
    };
    let interval = |&[lower, upper]: &[f64; 2]| {
        piece(move |f| match (lower.is_finite(), upper.is_finite()) {
            (true, true) => write!(f, "{} AND {}", comparison(lower, true), comparison(upper, false)),
            (true, false) => comparison(lower, true).fmt(f),
            (false, true) => comparison(upper, false).fmt(f),
            (false, false) => write!(f, "{name} IS NOT NULL"),
        })
    };
    if intervals.len() <= 2 {
        return write!(out, "{}", joined(intervals.iter().map(interval), " OR "));
    }
    // SQLite takes no chain of over a thousand `OR`s.
    write!(out, "CASE WHEN {} THEN TRUE END", joined(intervals.iter().map(interval), " THEN TRUE WHEN "))
}

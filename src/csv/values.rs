//! What each distinct text of a column stands for. Numbers and slips are settled here, and the rest by the rule in
//! [`Words`].

use std::cmp::Reverse;

use crate::data::number::{EXACT_INTEGERS, boolean, is_missing, is_number, parse};
use crate::data::spelling::{NameIndex, folded};
use crate::data::words::{Text, Words, shown};
use crate::memory::{self, TryVec};
use crate::{Column, ColumnKind, DateOrder, Result};

/// A column that was read as keys. Each list that a method returns has an entry for each key.
pub(super) struct Cells<'a> {
    pub words: Words<'a>,
    pub mark: u8,
    /// Whether nothing showed the mark, so that a cell with the other one is in doubt.
    pub mark_is_guess: bool,
}

impl<'a> Cells<'a> {
    /// The kind of a feature that nobody declared, and the order of its dates.
    fn kind(&self) -> Result<(ColumnKind, Option<DateOrder>)> {
        let is_numeric = self.first_word().is_none();
        if is_numeric && self.merged_numbers()?.is_none() {
            return Ok((ColumnKind::Numeric, None));
        }
        let (kind, order) = self.words.kind(Text::Chosen)?;
        if is_numeric {
            return Ok((if kind == ColumnKind::Identifier { kind } else { ColumnKind::Numeric }, None));
        }
        if kind.is_time() {
            return Ok((kind, order));
        }
        self.check_for_slip()?;
        Ok(self.words.times_with_a_slip().unwrap_or((kind, None)))
    }

    pub fn first_word(&self) -> Option<usize> {
        self.words.first_word(self.mark)
    }

    pub fn check_for_slip(&self) -> Result<()> {
        self.words.check_for_slip(self.mark)
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        let other_mark = if self.mark == b'.' { ',' } else { '.' };
        let mut values = memory::filled(self.words.names.len(), f64::NAN)?;
        for (key, name) in self.present() {
            let fault = |reason| self.words.fault(key, reason);
            if self.mark_is_guess && name.contains(other_mark) && is_number(name) {
                return Err(fault("may have a decimal mark or a thousands separator; set the decimal mark"));
            }
            let value = parse(name.as_bytes(), self.mark).or_else(|| boolean(name));
            values[key] = value.ok_or_else(|| fault("is not a finite number; the column is numeric"))?;
        }
        let Some((key, other)) = self.merged_numbers()? else { return Ok(values) };
        let fix = "list the column as categorical or as ignored, or subtract a constant from it";
        Err(self.words.fault(key, &format!("has too many digits to be told from {}; {fix}", shown(other))))
    }

    /// A whole number that has the same double as another, and that other.
    fn merged_numbers(&self) -> Result<Option<(usize, &'a str)>> {
        let mut large = Vec::new();
        for (key, name) in self.present().filter(|(_, name)| !name.contains(['e', 'E'])) {
            let value = parse(name.as_bytes(), self.mark).filter(|value| value.abs() >= EXACT_INTEGERS);
            large.try_extend(value.map(|value| (value.to_bits(), key, name)))?;
        }
        large.sort_unstable();
        let whole = |name: &'a str| name.bytes().take_while(|&byte| byte != self.mark);
        let digits = |name| whole(name).filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0');
        let merges = |pair: &&[(u64, usize, &'a str)]| {
            pair[0].0 == pair[1].0 && digits(pair[0].2).ne(digits(pair[1].2))
        };
        Ok(large.windows(2).find(merges).map(|pair| (pair[1].1, pair[0].2)))
    }

    /// Fails on the text that has this key, if there is one.
    pub fn refuse(&self, key: Option<usize>, reason: &str) -> Result<()> {
        key.map_or(Ok(()), |key| Err(self.words.fault(key, reason)))
    }

    /// The values in a column whose kind is settled. It gains the categories that it lacks.
    pub fn values(&self, column: &mut Column, order: Option<DateOrder>) -> Result<Vec<f64>> {
        if holds_numbers(column) {
            return self.numbers();
        }
        if column.kind == ColumnKind::Categorical {
            self.words.add_categories(&mut column.categories)?;
        }
        self.words.values(column, &NameIndex::new(&column.categories)?, order)
    }

    /// The values of a feature in the first file, which settles `column`, and the order of its dates.
    pub fn first_values(
        &self,
        column: &mut Column,
        declared: Option<ColumnKind>,
    ) -> Result<(Vec<f64>, Option<DateOrder>)> {
        let (kind, order) = declared.map_or_else(|| self.kind(), |kind| Ok((kind, None)))?;
        column.kind = kind;
        if kind != ColumnKind::Categorical {
            return Ok((self.values(column, order)?, order));
        }
        let words = Words { names: &self.spellings(declared.is_some())?, ..self.words };
        column.categories = words.categories()?;
        Ok((words.values(column, &NameIndex::new(&column.categories)?, None)?, None))
    }

    /// The usual spelling of each text, among those that differ only in case, width or Unicode form, or as `3.0` does
    /// from `3`. Codes of one or two letters keep their case.
    pub fn spellings(&self, keeps_case: bool) -> Result<Vec<&'a str>> {
        let mut keyed = Vec::new();
        for (key, &name) in self.words.names.iter().enumerate() {
            let plain = name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(name);
            let is_code = name.chars().filter(|c| c.is_alphanumeric()).nth(2).is_none();
            let case_counts = (keeps_case || is_code) && boolean(name).is_none();
            let letters = name.chars().filter(|c| case_counts && (c.is_lowercase() || c.is_uppercase()));
            let group = (folded(plain)?, memory::collect(letters.map(char::is_uppercase))?);
            keyed.try_push((group, Reverse(self.words.counts[key]), name.len(), name, key))?;
        }
        keyed.sort_unstable();
        let mut spellings = memory::copied(self.words.names)?;
        for group in keyed.chunk_by(|a, b| a.0 == b.0) {
            group.iter().for_each(|&(.., key)| spellings[key] = group[0].3);
        }
        Ok(spellings)
    }

    fn present(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.words.names.iter().copied().enumerate().filter(|(_, name)| !is_missing(name.as_bytes()))
    }
}

/// Whether the column's cells are numbers. Categories and levels that have no names are codes.
pub(super) fn holds_numbers(column: &Column) -> bool {
    !(column.has_names() || column.kind.is_time() || column.kind == ColumnKind::Identifier)
}

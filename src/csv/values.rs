//! What each distinct text of a column stands for. Numbers and slips are settled here, and the rest by the rule in
//! [`Words`].

use std::cmp::Reverse;

use super::number::{is_number, is_time, is_whole, resembles_number};
use crate::data::number::{EXACT_INTEGERS, boolean, is_missing, parse};
use crate::data::spelling::{NameIndex, folded};
use crate::data::time;
use crate::data::words::{Text, Words, shown};
use crate::memory::{self, TryVec};
use crate::{Column, ColumnKind, DateOrder, Result};

/// Words in fewer than one cell of this many are slips.
const STRAY_RARITY: usize = 100;
/// More distinct numbers than this are measurements, not codes.
const MOST_CODES: usize = 20;
/// The distinct texts that show whether a column is meant to hold times.
const SAMPLED_TEXTS: usize = 500;

/// A column that was read as keys. Each list that a method returns has an entry for each key.
pub(super) struct Cells<'a> {
    /// The empty text has a count of 0.
    pub words: Words<'a>,
    pub mark: u8,
    /// Whether nothing showed the mark, so that a cell with the other one is in doubt.
    pub mark_is_guess: bool,
}

impl<'a> Cells<'a> {
    /// The kind of a feature that nobody declared, and the order of its dates.
    pub fn kind(&self) -> Result<(ColumnKind, Option<DateOrder>)> {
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
        Ok(self.times_with_a_slip().unwrap_or((kind, None)))
    }

    /// The first text that is neither a number nor missing.
    pub fn first_word(&self) -> Option<usize> {
        self.present().find(|(_, name)| parse(name.as_bytes(), self.mark).is_none()).map(|(key, _)| key)
    }

    /// Tells categories and codes from numbers with a slip, or with signs that cannot be read.
    pub fn check_for_slip(&self) -> Result<()> {
        #[derive(Default)]
        struct Count {
            distinct: usize,
            cells: usize,
        }
        let (mut numbers, mut words) = (Count::default(), Count::default());
        let (mut all_whole, mut real_words, mut lettered_codes, mut other_codes) = (true, 0, 0, 0);
        for (key, name) in self.present() {
            let value = parse(name.as_bytes(), self.mark);
            all_whole &= value.is_none_or(|value| value.fract() == 0.0);
            let count = if value.is_some() { &mut numbers } else { &mut words };
            count.distinct += 1;
            count.cells += self.words.counts[key];
            if value.is_none() && !resembles_number(name) {
                real_words += 1;
                // `B/7 5521` and `85123A` are codes, but `12 kg`, `<5` and `about 5` are amounts.
                if name.contains(|c: char| c.is_ascii_digit()) && !name.contains(char::is_lowercase) {
                    lettered_codes += usize::from(name.starts_with(char::is_alphabetic));
                }
                let is_one_word = name.starts_with(char::is_alphanumeric) && !name.contains([' ', '.', ',']);
                other_codes += usize::from(is_one_word && name.contains(|c: char| c.is_ascii_digit()));
            }
        }
        let few_numbers = numbers.distinct <= MOST_CODES;
        let repeats = |count: &Count| count.cells >= 2 * count.distinct;
        let mostly_words = words.cells > numbers.cells && (few_numbers || words.distinct > numbers.distinct);
        let levels = few_numbers && all_whole && repeats(&numbers) && repeats(&words);
        let codes = lettered_codes > 1 || all_whole && (other_codes > 2 || real_words > MOST_CODES);
        let is_text = real_words > 0
            && words.cells >= numbers.cells.div_ceil(STRAY_RARITY)
            && (mostly_words || levels || codes);
        self.first_word().filter(|_| !is_text).map_or(Ok(()), |word| {
            Err(self
                .words
                .fault(word, "is not a finite number; correct it, or list the column as categorical"))
        })
    }

    /// The kind and order of a column of dates or clock times that has a few bad cells, which reading it then reports.
    fn times_with_a_slip(&self) -> Option<(ColumnKind, Option<DateOrder>)> {
        let sample = || self.present().take(SAMPLED_TEXTS);
        let times = sample().filter(|(_, name)| is_time(name)).count();
        let others = sample().count() - times;
        let parsed = |order| sample().filter_map(move |(_, name)| time::parse(name, order));
        let order = [DateOrder::MonthFirst, DateOrder::DayFirst]
            .into_iter()
            .max_by_key(|&order| parsed(order).count())?;
        // `1 day, 2 days, 1 week` are categories.
        let kind = parsed(order).next().filter(|time| time.0 != ColumnKind::Duration)?.0;
        (times > others && others <= (times / 10).max(1)).then_some((kind, Some(order)))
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
        self.merged_numbers()?.map_or(Ok(values), |(key, other)| {
            let fix = "list the column as categorical or as ignored, or subtract a constant from it";
            Err(self
                .words
                .fault(key, &format!("has too many digits to be told from {}; {fix}", shown(other))))
        })
    }

    /// A whole number that has the same double as another, and that other.
    fn merged_numbers(&self) -> Result<Option<(usize, &'a str)>> {
        let large =
            self.present().filter(|(_, name)| !name.contains(['e', 'E'])).filter_map(|(key, name)| {
                let value =
                    parse(name.as_bytes(), self.mark).filter(|value| value.abs() >= EXACT_INTEGERS)?;
                Some((value.to_bits(), key, name))
            });
        let mut large = memory::collect(large)?;
        large.sort_unstable();
        let digits = |name: &'a str| {
            name.bytes()
                .take_while(|&byte| byte != self.mark)
                .filter(u8::is_ascii_digit)
                .skip_while(|&digit| digit == b'0')
        };
        let pair =
            large.windows(2).find(|pair| pair[0].0 == pair[1].0 && !digits(pair[0].2).eq(digits(pair[1].2)));
        Ok(pair.map(|pair| (pair[1].1, pair[0].2)))
    }

    /// Fails on the first value that cannot be a class label.
    pub fn check_labels(&self, values: &[f64]) -> Result<()> {
        let reason = "is no label, which is text or a whole number of 32 bits; read the target as numbers, or list it \
                      as categorical";
        values
            .iter()
            .position(|&value| !is_whole(value))
            .map_or(Ok(()), |key| Err(self.words.fault(key, reason)))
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

    /// The codes of a first file's categories, whose names `column` is given.
    pub fn codes(&self, column: &mut Column, keeps_case: bool) -> Result<Vec<f64>> {
        let words = Words { names: &self.spellings(keeps_case)?, ..self.words };
        column.categories = words.categories()?;
        words.values(column, &NameIndex::new(&column.categories)?, None)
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

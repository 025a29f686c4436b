//! Tells a column of numbers or times that has a few bad cells from a column of text, which no tree could split well.

use super::number::{is_number, parse};
use super::schema::{ColumnKind, DateOrder};
use super::time;
use super::words::Words;
use crate::error::Result;

/// Words in fewer than one cell of this many are slips.
const STRAY_RARITY: usize = 100;
/// More distinct numbers than this are measurements, not codes.
const MOST_CODES: usize = 20;
/// The distinct texts that show whether a column is meant to hold times.
const SAMPLED_TEXTS: usize = 500;

#[derive(Default)]
struct Count {
    distinct: usize,
    cells: usize,
}

impl Words<'_> {
    /// The first text that is neither a number nor missing.
    pub fn first_word(&self, mark: u8) -> Option<usize> {
        self.present().find(|(_, name)| parse(name.trim().as_bytes(), mark).is_none()).map(|(key, _)| key)
    }

    /// Tells categories and codes from numbers with a slip, or with signs that cannot be read.
    pub fn check_for_slip(&self, mark: u8) -> Result<()> {
        let (mut numbers, mut words) = (Count::default(), Count::default());
        let (mut all_whole, mut real_words, mut codes, mut lettered_codes) = (true, 0, 0, 0);
        for (key, name) in self.present() {
            let value = parse(name.trim().as_bytes(), mark);
            all_whole &= value.is_none_or(|value| value.fract() == 0.0);
            let count = if value.is_some() { &mut numbers } else { &mut words };
            count.distinct += 1;
            count.cells += self.counts[key];
            if value.is_none() && !resembles_number(name) {
                real_words += 1;
                codes += usize::from(is_code(name));
                lettered_codes += usize::from(is_code(name) && name.starts_with(char::is_alphabetic));
            }
        }
        let few_numbers = numbers.distinct <= MOST_CODES;
        let repeats = |count: &Count| count.cells >= 2 * count.distinct;
        let mostly_words = words.cells > numbers.cells && (few_numbers || words.distinct > numbers.distinct);
        let are_levels = few_numbers && all_whole && repeats(&numbers) && repeats(&words);
        let are_codes = lettered_codes > 1 || all_whole && (codes > 2 || real_words > MOST_CODES);
        let are_common = real_words > 0 && words.cells >= numbers.cells.div_ceil(STRAY_RARITY);
        let slip =
            self.first_word(mark).filter(|_| !(are_common && (mostly_words || are_levels || are_codes)));
        slip.map_or(Ok(()), |word| {
            Err(self.fault(word, "is not a finite number; correct it, or list the column as categorical"))
        })
    }

    /// The kind and order of a column of dates or clock times that has a few bad cells, which reading it then reports.
    pub fn times_with_a_slip(&self) -> Option<(ColumnKind, Option<DateOrder>)> {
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

    /// Whether many of the texts are meant as amounts, and not as the codes that whole numbers may be.
    pub fn has_amounts(&self) -> bool {
        let is_amount =
            |name: &str| resembles_number(name) && !name.trim().bytes().all(|byte| byte.is_ascii_digit());
        self.present().take(SAMPLED_TEXTS).filter(|(_, name)| is_amount(name)).count() > MOST_CODES
    }
}

/// Whether the cell is a time, with its day or its month first.
pub(crate) fn is_time(cell: &str) -> bool {
    has_digit(cell) && DateOrder::ALL.iter().any(|&order| time::parse(cell, order).is_some())
}

/// `B/7 5521`, `ab-12` and `85123A` are codes, but `12 KG`, `12kg`, `<5` and `about 5` are amounts.
fn is_code(cell: &str) -> bool {
    let (is_upper, is_one_word) = (!cell.contains(char::is_lowercase), !cell.contains([' ', '.', ',']));
    let is_lettered = cell.starts_with(char::is_alphabetic) && (is_upper || is_one_word);
    has_digit(cell) && (is_lettered || cell.starts_with(char::is_numeric) && is_upper && is_one_word)
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

/// Whether the cell is meant as a number, readable or not: `$5`, `12%`, `(1.5)`, `1.5-`, `１．５`, `inf`, `#DIV/0!`.
fn resembles_number(cell: &str) -> bool {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "$€£¥￥₹%()-".contains(c));
    let is_wide = bare.contains('．') && bare.chars().all(|c| matches!(c, '０'..='９' | '．' | '－'));
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_number(bare) || bare.parse().is_ok_and(f64::is_infinite) || is_wide || is_spreadsheet_error
}

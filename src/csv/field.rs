//! One column that is read, and the choice between numbers and categories.

use super::codebook::Codebook;
use super::number::{self, is_missing, is_whole, resembles_number};
use super::record::{place, shown};
use crate::error::ensure;
use crate::limits::{MAX_CATEGORIES, MAX_CLASSES};
use crate::{Error, Result};

/// Words in fewer than one cell of this many are slips.
const STRAY_RARITY: usize = 100;
/// More distinct numbers than this are measurements, not codes.
const MOST_CODES: usize = 20;

/// How a column's cells are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Numbers,
    Text,
}

/// A feature or the target.
pub(super) struct Field<'a> {
    pub position: usize,
    pub name: &'a str,
    pub is_target: bool,
    pub reading: Reading,
    /// Whether the reading is a guess, which the cells must bear out.
    pub guessed: bool,
    /// The names that already have codes.
    pub known_names: &'a [String],
    /// The line and text of the first cell that is neither a number nor missing.
    pub first_word: Option<(usize, String)>,
}

/// What one pass found in a [`Field`].
#[derive(Default)]
pub(super) struct Tally {
    pub codebook: Codebook,
    /// Cells that could not be read as numbers.
    pub words: usize,
}

impl Field<'_> {
    /// Notes `cells` that hold this text, the first of them on `line`, and returns their value.
    pub fn value_of(
        &mut self,
        tally: &mut Tally,
        text: &str,
        cells: usize,
        line: usize,
        mark: u8,
    ) -> Result<f64> {
        let is_number = || number::parse(text.as_bytes(), mark).is_some();
        if self.first_word.is_none() && !is_number() && !is_missing(text.as_bytes()) {
            self.first_word = Some((line, shown(text)));
        }
        if self.reading == Reading::Numbers {
            tally.words += cells;
            return Ok(f64::NAN);
        }
        let code = tally.codebook.code(text, cells)?;
        let (limit, what) =
            if self.is_target { (MAX_CLASSES, "classes") } else { (MAX_CATEGORIES, "categories") };
        if code >= limit && self.guessed && is_number() {
            self.refuse_words()?;
        }
        ensure!(code < limit, Limit, "{}: more than the limit of {limit} {what}", self.place(line));
        Ok(code as f64)
    }

    /// Whether a column that was read as `numbers` numbers and some words may yet hold categories.
    pub fn may_be_text(&self, tally: &Tally, numbers: usize) -> bool {
        self.guessed && tally.words >= numbers.div_ceil(STRAY_RARITY)
    }

    /// Fails on the first word, if there is one.
    pub fn refuse_words(&self) -> Result<()> {
        let Some((line, word)) = &self.first_word else { return Ok(()) };
        let fix = if self.guessed {
            "correct it, or list the column as categorical"
        } else {
            "the column is numeric"
        };
        Err(Error::Csv(format!("{}: {word} is not a finite number; {fix}", self.place(*line))))
    }

    pub fn place(&self, line: usize) -> String {
        place(line, self.position, self.name)
    }
}

/// Tells categories such as `2, 3, 4, 5more` from numbers with a slip or with signs that cannot be read.
pub(super) fn holds_categories(book: &Codebook, mark: u8) -> bool {
    #[derive(Default)]
    struct Count {
        distinct: usize,
        cells: usize,
    }
    let (mut numbers, mut words) = (Count::default(), Count::default());
    let (mut all_whole, mut real_words) = (true, false);
    for (name, cells) in book.names.iter().map(String::as_bytes).zip(&book.counts) {
        let count = match number::parse(name, mark) {
            Some(value) => {
                all_whole &= is_whole(value);
                &mut numbers
            }
            None if is_missing(name) => continue,
            None => {
                real_words |= !resembles_number(name);
                &mut words
            }
        };
        count.distinct += 1;
        count.cells += cells;
    }
    let few_numbers = numbers.distinct <= MOST_CODES;
    let repeats = |count: &Count| count.cells >= 2 * count.distinct;
    let mostly_words = words.cells > numbers.cells && (few_numbers || words.distinct > numbers.distinct);
    let codes = few_numbers && all_whole && repeats(&numbers) && repeats(&words);
    real_words && words.cells >= numbers.cells.div_ceil(STRAY_RARITY) && (mostly_words || codes)
}

//! The codes of a text column.

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// Gives codes in order of first appearance.
#[derive(Default)]
pub(super) struct Codebook {
    pub names: Vec<String>,
    /// For each code, the cells of this file that have it.
    pub counts: Vec<usize>,
    /// Holds each name, and its plain spelling where that differs.
    codes: HashMap<String, usize>,
}

impl Codebook {
    pub fn starting_with(names: &[String]) -> Result<Self> {
        let mut book = Self::default();
        for name in names {
            book.add(name, plain_spelling(name)?)?;
        }
        Ok(book)
    }

    /// Counts `cells` more with this text, and returns its code.
    pub fn code(&mut self, text: &str, cells: usize) -> Result<usize> {
        let code = match self.codes.get(text) {
            Some(&code) => code,
            None => {
                let plain = plain_spelling(text)?;
                self.codes.get(&plain).copied().map_or_else(|| self.add(text, plain), Ok)?
            }
        };
        self.counts[code] += cells;
        Ok(code)
    }

    fn add(&mut self, name: &str, plain: String) -> Result<usize> {
        let code = self.names.len();
        self.names.try_push(memory::string(name)?)?;
        self.counts.try_push(0)?;
        self.codes.try_reserve(2).map_err(|_| Error::OutOfMemory)?;
        if plain != name {
            self.codes.insert(memory::string(name)?, code);
            self.codes.entry(plain).or_insert(code);
        } else {
            self.codes.insert(plain, code);
        }
        Ok(code)
    }
}

/// Undoes what programs change when they save a value again: `TRUE` for `true`, `3.0` for `3`, split accents.
fn plain_spelling(text: &str) -> Result<String> {
    let text = text.trim();
    let boolean = ["true", "false"].into_iter().find(|word| text.eq_ignore_ascii_case(word));
    let whole = text.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok());
    normalised(boolean.or(whole).unwrap_or(text).chars())
}

/// The text in Unicode's composed form. The stream-safe step bounds the library's own buffer.
pub(super) fn normalised(text: impl Iterator<Item = char>) -> Result<String> {
    let mut composed = String::new();
    for character in text.stream_safe().nfc() {
        composed.try_reserve(character.len_utf8())?;
        composed.push(character);
    }
    Ok(composed)
}

//! One column that is read, and its distinct texts.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::record::as_text;
use crate::memory::{self, TryVec};
use crate::{ColumnKind, Error, Result};

/// What a column's cells become as the rows are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// Numbers, or NaN where they are missing.
    Numbers,
    /// Numbers, of which none is missing, and all are `whole` if that is set.
    Target { whole: bool },
    /// Keys of the column's [`Texts`]. Any column can be read so, but distinct numbers make it slow.
    Keys,
    /// NaN.
    Nothing,
}

/// A feature or the target.
pub(super) struct Field {
    pub position: usize,
    /// What the options or an earlier file say it is.
    pub kind: Option<ColumnKind>,
    /// Whether it is expected to hold numbers, and so has a say in the decimal mark.
    pub holds_numbers: bool,
    pub reading: Reading,
}

/// The distinct texts of a column in order of first appearance, which gives them their keys.
#[derive(Default)]
pub(super) struct Texts {
    pub names: Vec<String>,
    /// The cells that have each, but 0 for the empty text, which is no word.
    pub counts: Vec<usize>,
    /// Where in the file the first row that has each starts.
    pub offsets: Vec<usize>,
    keys: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Texts {
    /// Counts `cells` more with this text, and returns its key.
    #[inline]
    pub fn add(&mut self, text: &[u8], cells: usize, offset: usize) -> Result<usize> {
        let Self { names, counts, offsets, keys, hasher } = self;
        let (hash, cells) = (hasher.hash_one(text), if text.is_empty() { 0 } else { cells });
        if let Some(&key) = keys.find(hash, |&key| names[key].as_bytes() == text) {
            counts[key] += cells;
            return Ok(key);
        }
        names.try_push(memory::string(as_text(text))?)?;
        counts.try_push(cells)?;
        offsets.try_push(offset)?;
        let hash_of = |&key: &usize| hasher.hash_one(names[key].as_bytes());
        keys.try_reserve(1, hash_of).map_err(|_| Error::OutOfMemory)?;
        Ok(*keys.insert_unique(hash, names.len() - 1, hash_of).get())
    }

    /// Adds the texts of later rows, and returns the new key of each.
    pub fn merge(&mut self, later: &Self) -> Result<Vec<f64>> {
        let mut keys = memory::with_capacity(later.names.len())?;
        for (key, name) in later.names.iter().enumerate() {
            keys.push(self.add(name.as_bytes(), later.counts[key], later.offsets[key])? as f64);
        }
        Ok(keys)
    }
}

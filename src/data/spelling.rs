//! Finds names that are spelt another way: in case, padding, width or Unicode form.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use unicode_normalization::UnicodeNormalization;

use super::schema::{ColumnKind, DateOrder};
use super::{number, time};
use crate::memory::{self, Cached, TryVec};
use crate::{Error, Result};

/// Texts that differ only in case, padding, width or Unicode form fold to the same text.
pub(crate) fn folded(text: &str) -> Result<String> {
    if text.is_ascii() {
        let mut folded = memory::string(text.trim())?;
        folded.make_ascii_lowercase();
        return Ok(folded);
    }
    // Going through upper case joins `ß` with `SS`. The stream-safe step bounds the library's own buffer.
    let letters =
        text.trim().chars().stream_safe().nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    let mut folded = String::new();
    for letter in letters {
        folded.try_reserve(letter.len_utf8())?;
        folded.push(letter);
    }
    Ok(folded)
}

/// What programs keep of a text when they read it as a value and save it again: `3.0` is `3`, `true` is `1`, and
/// `2024-03-05 00:00:00` is `2024-03-05`. It is the bits of a number, or of the seconds of a date or another time.
fn value_of(text: &str) -> Option<(u8, u64)> {
    let text = text.trim();
    let (sort, value) = match number::boolean(text).or_else(|| number::parse_plain(text.as_bytes())) {
        Some(number) => (0, number),
        None => {
            let time = time::parse(text, DateOrder::DayFirst)
                .filter(|&time| time::parse(text, DateOrder::MonthFirst) == Some(time))?;
            (1 + u8::from(ColumnKind::DateTime.takes(time.0)), time.1)
        }
    };
    (value.abs() < number::EXACT_INTEGERS).then_some((sort, (value + 0.0).to_bits()))
}

/// The places in a list of names, which each call is given again.
#[derive(Debug)]
pub(crate) struct NameIndex {
    hasher: DefaultHashBuilder,
    exact: HashTable<u32>,
    /// Most input is spelt as the list is, and never needs this.
    loose: Cached<Loose>,
}

/// `None` where several names share a key.
#[derive(Debug, Default)]
struct Loose {
    by_text: HashMap<String, Option<u32>>,
    by_value: HashMap<(u8, u64), Option<u32>>,
}

impl NameIndex {
    pub fn new(names: &[String]) -> Result<Self> {
        let (hasher, mut exact) = (DefaultHashBuilder::default(), HashTable::new());
        let hash = |&place: &u32| hasher.hash_one(names[place as usize].as_str());
        exact.try_reserve(names.len(), hash).map_err(|_| Error::OutOfMemory)?;
        for (place, name) in (0..).zip(names) {
            exact.entry(hash(&place), |&other| names[other as usize] == *name, hash).or_insert(place);
        }
        Ok(Self { hasher, exact, loose: Cached::default() })
    }

    /// The name that is `text`, or else the only one that is another spelling of it.
    pub fn find(&self, names: &[String], text: &str) -> Result<Option<usize>> {
        if let Some(&place) =
            self.exact.find(self.hasher.hash_one(text), |&place| names[place as usize] == text)
        {
            return Ok(Some(place as usize));
        }
        let Loose { by_text, by_value } = self.loose.get_or(|| Loose::new(names))?;
        let key = folded(text)?;
        let value = || value_of(&key).or_else(|| value_of(text));
        let found = by_text.get(&key).or_else(|| by_value.get(&(!by_value.is_empty()).then(value)??));
        Ok(found.and_then(|&place| Some(place? as usize)))
    }
}

impl Loose {
    fn new(names: &[String]) -> Result<Self> {
        let mut loose = Self::default();
        loose.by_text.try_reserve(names.len()).map_err(|_| Error::OutOfMemory)?;
        for (place, name) in (0..).zip(names) {
            // Models of version 0.1.0 name Python's bytes as Python shows them.
            let key =
                folded(name.strip_prefix("b'").and_then(|rest| rest.strip_suffix('\'')).unwrap_or(name))?;
            if let Some(value) = value_of(&key).or_else(|| value_of(name)) {
                loose.by_value.try_reserve(1).map_err(|_| Error::OutOfMemory)?;
                loose.by_value.entry(value).and_modify(|shared| *shared = None).or_insert(Some(place));
            }
            loose.by_text.entry(key).and_modify(|shared| *shared = None).or_insert(Some(place));
        }
        Ok(loose)
    }
}

/// The place in `found` of each of the `wanted` column names. Exact spellings go first, and columns that share a name
/// are taken in order.
pub(crate) fn find_columns(wanted: &[&str], found: &[&str]) -> Result<Vec<Option<usize>>> {
    if wanted == found {
        return memory::collect((0..found.len()).map(Some));
    }
    let (mut places, mut is_taken) =
        (memory::filled(wanted.len(), None)?, memory::filled(found.len(), false)?);
    for key in [memory::string, folded] {
        let mut free = HashMap::<String, Vec<usize>>::new();
        free.try_reserve(found.len()).map_err(|_| Error::OutOfMemory)?;
        for place in (0..found.len()).rev().filter(|&place| !is_taken[place]) {
            free.entry(key(found[place])?).or_default().try_push(place)?;
        }
        for (name, place) in wanted.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
            *place = free.get_mut(&key(name)?).and_then(Vec::pop).inspect(|&place| is_taken[place] = true);
        }
    }
    Ok(places)
}

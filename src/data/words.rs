//! The one rule for what a column of text is, and for reading later text as a model's column.
//!
//! Every source comes down to a column's distinct texts, so the rule costs nothing for each row.

use super::number;
use super::schema::{Column, ColumnKind, DateOrder};
use super::spelling::NameIndex;
use super::time;
use crate::error::ensure;
use crate::limits::{MAX_CATEGORIES, MAX_CLASSES};
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// In a shorter table, each row may well have a category of its own.
const MOST_ROWS_OF_LONE_CATEGORIES: usize = 40;
/// The share of the rows that have an identifier's text to themselves.
const IDENTIFIER_SHARE: f64 = 0.9;

/// What a source says by holding a column as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    /// It could have held numbers, as a frame can. So whole numbers are codes, unless a blank shows why they are text.
    Chosen,
    /// It holds nothing else, as in an array of strings. So text that can be numbers is numbers.
    Only,
}

/// The distinct texts of one column.
pub(crate) struct Words<'a> {
    /// One may come more than once.
    pub names: &'a [&'a str],
    /// The rows that have each name. A name that has none is never at fault.
    pub counts: &'a [usize],
    /// All the rows, missing ones included.
    pub rows: usize,
    /// Says where a name first stands, such as `line 7, column 3`.
    pub place: &'a dyn Fn(usize) -> String,
}

impl<'a> Words<'a> {
    /// The kind of a column that nobody declared, and the order of its dates if they show one.
    pub fn kind(&self, text: Text) -> Result<(ColumnKind, Option<DateOrder>)> {
        if self.are_numbers(text) && !self.has_merging_integers()? {
            return Ok((ColumnKind::Numeric, None));
        }
        if let Some(times) = self.times(None)? {
            return Ok((times.kind, times.order));
        }
        Ok((if self.are_identifiers() { ColumnKind::Identifier } else { ColumnKind::Categorical }, None))
    }

    /// The names that some row has: numbers by value, and then the rest. The order of the rows does not matter.
    pub fn categories(&self) -> Result<Vec<String>> {
        let value = |name: &str| number::parse_plain(name.as_bytes()).unwrap_or(f64::INFINITY);
        let mut keyed = memory::collect(self.used().map(|(_, name)| (value(name), name)))?;
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        keyed.dedup();
        let mut categories = Vec::new();
        self.append(&mut categories, keyed.iter().map(|&(_, name)| name), MAX_CATEGORIES, "categories")?;
        Ok(categories)
    }

    /// What each name is in `column`: a number, seconds, a code, or NaN if it is missing. A category that the column
    /// lacks has the code after the last, and a level that it lacks is missing. `index` is of the column's categories.
    pub fn values(&self, column: &Column, index: &NameIndex, order: Option<DateOrder>) -> Result<Vec<f64>> {
        let mut values = memory::filled(self.names.len(), f64::NAN)?;
        if column.kind.is_time() {
            return self.seconds(column.kind, order);
        } else if column.has_names() {
            let unseen =
                if column.kind == ColumnKind::Ordered { f64::NAN } else { column.categories.len() as f64 };
            for (word, name) in self.used() {
                let other = || if number::is_missing(name.trim().as_bytes()) { f64::NAN } else { unseen };
                values[word] = index.find(&column.categories, name)?.map_or_else(other, |code| code as f64);
            }
        } else if column.kind != ColumnKind::Identifier {
            for (word, name) in self.present() {
                let value =
                    number::parse(name.trim().as_bytes(), b'.').or_else(|| number::boolean(name.trim()));
                values[word] = value
                    .ok_or_else(|| self.fault(word, "is not a finite number, and the column is numeric"))?;
            }
        }
        Ok(values)
    }

    /// The words that are neither missing nor among `known`, whose `index` this is.
    pub fn unknown(&self, known: &[String], index: &NameIndex) -> Result<Vec<usize>> {
        let mut unknown = Vec::new();
        for (word, name) in self.present() {
            if index.find(known, name)?.is_none() {
                unknown.try_push(word)?;
            }
        }
        Ok(unknown)
    }

    /// Gives the categories that `known` lacks the next codes.
    pub fn add_categories(&self, known: &mut Vec<String>) -> Result<()> {
        let new = self.sorted(self.unknown(known, &NameIndex::new(known)?)?)?;
        self.append(known, new.into_iter(), MAX_CATEGORIES, "categories")
    }

    /// Each name's label: its place in `classes`, to which new names are added in sorted order.
    pub fn labels(&self, classes: &mut Vec<String>) -> Result<Vec<f64>> {
        let (index, known) = (NameIndex::new(classes)?, classes.len());
        let (mut labels, mut new) = (memory::filled(self.names.len(), f64::NAN)?, Vec::new());
        for (word, name) in self.used() {
            // C4.5's own files end each row with a full stop, but not always in both of a pair.
            let spellings = [name, name.strip_suffix('.').unwrap_or(name), &memory::joined(&[name, "."])?];
            match spellings.iter().find_map(|text| index.find(classes, text).transpose()).transpose()? {
                Some(label) => labels[word] = label as f64,
                None => new.try_push(word)?,
            }
        }
        if let [first, _, ..] = new[..] {
            if known == 0 && self.are_identifiers() {
                return Err(self.fault(
                    first,
                    "is a label, and nearly every row has its own label; is this the target?",
                ));
            } else if known > 0 && new.len() == self.used().count() {
                let reason = format!(
                    "is a new label, as are all the others; earlier ones are spelt like {}",
                    shown(&classes[0])
                );
                return Err(self.fault(first, &reason));
            }
        }
        let added = self.sorted(memory::copied(&new)?)?;
        self.append(classes, added.iter().copied(), MAX_CLASSES, "classes")?;
        for word in new {
            labels[word] = (known + added.partition_point(|&name| name < self.names[word])) as f64;
        }
        Ok(labels)
    }

    /// An error about one word.
    pub fn fault(&self, word: usize, reason: &str) -> Error {
        Error::Data(format!("{}: {} {reason}", (self.place)(word), shown(self.names[word])))
    }

    fn used(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        self.names.iter().copied().enumerate().filter(|&(word, _)| self.counts[word] > 0)
    }

    /// The words that would not be missing among numbers.
    pub fn present(&self) -> impl Iterator<Item = (usize, &'a str)> + Clone {
        self.used().filter(|(_, name)| !number::is_missing(name.trim().as_bytes()))
    }

    fn sorted(&self, words: Vec<usize>) -> Result<Vec<&'a str>> {
        let mut names = memory::collect(words.into_iter().map(|word| self.names[word]))?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    fn append(
        &self,
        list: &mut Vec<String>,
        names: impl ExactSizeIterator<Item = &'a str>,
        limit: usize,
        what: &str,
    ) -> Result<()> {
        let last = self.used().last().map_or(0, |(word, _)| word);
        ensure!(
            list.len() + names.len() <= limit,
            Limit,
            "{}: more than the limit of {limit} {what}",
            (self.place)(last)
        );
        names.into_iter().try_for_each(|name| list.try_push(memory::string(name)?))
    }

    fn are_numbers(&self, text: Text) -> bool {
        let cells = self.present().map(|(_, name)| name.trim().as_bytes());
        let digits = |cell: &'a [u8]| cell.strip_prefix(b"-").or(cell.strip_prefix(b"+")).unwrap_or(cell);
        let is_whole = |cell| digits(cell).iter().all(u8::is_ascii_digit);
        // A double would drop a code's leading zeros, or its last digits.
        let is_code = |cell| {
            matches!(digits(cell), [b'0', b'0'..=b'9', ..]) || is_whole(cell) && digits(cell).len() > 15
        };
        let has_blank = cells.clone().count() < self.used().count();
        cells.clone().all(|cell| number::parse(cell, b'.').is_some())
            && (text == Text::Only
                || (has_blank || !cells.clone().all(is_whole)) && !cells.clone().any(is_code))
    }

    /// Whether one double stands for two of the whole numbers, which are then better kept as codes.
    fn has_merging_integers(&self) -> Result<bool> {
        let wholes = self.present().filter_map(|(_, name)| name.trim().parse::<i128>().ok());
        let mut large =
            memory::collect(wholes.filter(|whole| whole.unsigned_abs() as f64 >= number::EXACT_INTEGERS))?;
        large.sort_unstable();
        Ok(large.windows(2).any(|pair| pair[0] != pair[1] && pair[0] as f64 == pair[1] as f64))
    }

    fn are_identifiers(&self) -> bool {
        let lone = self.counts.iter().filter(|&&count| count == 1).count();
        self.rows > MOST_ROWS_OF_LONE_CATEGORIES && lone as f64 >= IDENTIFIER_SHARE * self.rows as f64
    }

    fn seconds(&self, kind: ColumnKind, order: Option<DateOrder>) -> Result<Vec<f64>> {
        let first_fault = |order| {
            self.present().find(|(_, name)| time::parse(name, order).is_none_or(|time| !kind.takes(time.0)))
        };
        match (self.times(order)?, first_fault(order.unwrap_or(DateOrder::DayFirst))) {
            (Some(times), _) if kind.takes(times.kind) => Ok(times.seconds),
            (_, Some((word, _))) => {
                Err(self.fault(word, &format!("is not {}, as the column's others are", kind.noun())))
            }
            (_, None) => memory::filled(self.names.len(), f64::NAN),
        }
    }

    /// `None` unless every word is a time of one sort. `usual` settles the order of dates that fit both.
    fn times(&self, usual: Option<DateOrder>) -> Result<Option<Times>> {
        let read = |order| -> Result<Option<Times>> {
            let Some((kind, _)) = self.present().next().and_then(|(_, name)| time::parse(name, order)) else {
                return Ok(None);
            };
            let mut times =
                Times { kind, order: Some(order), seconds: memory::filled(self.names.len(), f64::NAN)? };
            for (word, name) in self.present() {
                let Some((kind, seconds)) = time::parse(name, order) else { return Ok(None) };
                if !kind.takes(times.kind) {
                    return Ok(None);
                }
                times.seconds[word] = seconds;
                if matches!(kind, ColumnKind::Instant | ColumnKind::Duration) {
                    times.kind = kind;
                }
            }
            Ok(Some(times))
        };
        let (by_day, by_month) = match (read(DateOrder::DayFirst)?, read(DateOrder::MonthFirst)?) {
            (Some(by_day), Some(by_month)) => (by_day, by_month),
            (by_day, by_month) => return Ok(by_day.or(by_month)),
        };
        match (self.present().find(|&(word, _)| by_day.seconds[word] != by_month.seconds[word]), usual) {
            (None, _) => Ok(Some(Times { order: None, ..by_day })),
            (_, Some(order)) => Ok(Some(if order == DateOrder::DayFirst { by_day } else { by_month })),
            (Some((word, _)), None) => Err(self.fault(
                word,
                "may have the day or the month first, and the whole column fits both; write its dates as \
                 year-month-day, or list it as categorical",
            )),
        }
    }
}

struct Times {
    kind: ColumnKind,
    order: Option<DateOrder>,
    /// By word.
    seconds: Vec<f64>,
}

/// The text in quotes, cut short for a message.
pub(crate) fn shown(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

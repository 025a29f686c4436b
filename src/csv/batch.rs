//! Turns one chunk of text into values, with no word from the other chunks.

use std::hash::BuildHasher;
use std::mem;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::decimal;
use super::field::Reading;
use super::number::{self, MarkVotes, is_missing, is_whole};
use super::record::{Record, Records, Scratch, as_text, place, shown};
use super::source::Chunk;
use crate::memory::TryVec;
use crate::{Error, Result};

/// How the rows of a file are read.
pub(super) struct RowFormat<'a> {
    pub delimiter: u8,
    pub mark: u8,
    /// Whether the mark is a guess, on which the cells vote.
    pub mark_guessed: bool,
    /// Rows that equal this one are skipped.
    pub header: Option<&'a Record>,
    /// The first line under the titles and the header.
    pub first_line: usize,
    pub width: usize,
    /// A guess at the bytes that a row takes.
    pub row_bytes: usize,
    /// The position and reading of each feature, and then of the target if there is one.
    pub fields: Vec<(usize, Reading)>,
    pub has_target: bool,
}

/// The first lines on which the target has no value, and a value that is no label.
#[derive(Clone, Copy, Default)]
pub(super) struct TargetLines {
    pub missing: Option<usize>,
    pub not_whole: Option<usize>,
}

/// The rows of one chunk.
#[derive(Default)]
pub(super) struct Batch {
    /// The first `len` are in use.
    values: Vec<f64>,
    len: usize,
    scratch: Scratch,
    /// The cells of text fields, and the words in the other fields.
    pub texts: Texts,
    pub votes: MarkVotes,
    pub target_lines: TargetLines,
}

impl Batch {
    /// Row by row, one for each field. A text cell holds its index in `texts`.
    pub fn values(&self) -> &[f64] {
        &self.values[..self.len]
    }

    pub fn parse(&mut self, chunk: &Chunk, format: &RowFormat) -> Result<()> {
        self.len = 0;
        self.texts.clear();
        self.target_lines = TargetLines::default();
        let mut scratch = mem::take(&mut self.scratch);
        let mut records = Records::new(chunk, format.delimiter, &mut scratch)?;
        while let Some(record) = records.read()? {
            if format.is_data(record)? {
                self.add_row(record, format)?;
            }
        }
        self.scratch = scratch;
        Ok(())
    }

    fn add_row(&mut self, record: &Record, format: &RowFormat) -> Result<()> {
        let (start, end) = (self.len, self.len + format.fields.len());
        self.len = end;
        let row = &mut self.values.scratch(end)?[start..];
        let (text, spans) = (&record.text[..], &record.spans[..]);
        let sure_mark = (!format.mark_guessed).then_some(format.mark);
        for (field, (&(position, reading), value)) in format.fields.iter().zip(&mut *row).enumerate() {
            if reading == Reading::Numbers
                && let Some(number) = decimal::parse(text, spans[position].clone(), sure_mark)
            {
                *value = number;
                continue;
            }
            let cell = record.cell(position);
            *value = match reading {
                _ if cell.is_empty() => f64::NAN,
                Reading::Text => self.texts.index(field, cell, record.line)? as f64,
                Reading::Numbers => {
                    if format.mark_guessed {
                        self.votes.add(record, position, format.delimiter);
                    }
                    match number::parse(cell, format.mark) {
                        Some(value) => value,
                        None if is_missing(cell) => f64::NAN,
                        None => self.texts.index(field, cell, record.line).map(|_| f64::NAN)?,
                    }
                }
            };
        }
        if let Some(&target) = row.last().filter(|&&value| format.has_target && !is_whole(value)) {
            let TargetLines { missing, not_whole } = &mut self.target_lines;
            if target.is_nan() { missing } else { not_whole }.get_or_insert(record.line);
        }
        Ok(())
    }
}

impl RowFormat<'_> {
    /// False for titles, comments and the header, which joined files repeat. Fails on a ragged row.
    fn is_data(&self, record: &Record) -> Result<bool> {
        if record.line < self.first_line || self.header.is_some_and(|header| record.repeats(header)) {
            return Ok(false);
        }
        let (cells, width) = (record.len(), self.width);
        if cells == width || (cells > width && record.extent() <= width) {
            return Ok(true);
        }
        if cells == 1 && record.is_comment() {
            return Ok(false);
        }
        let place = place(record.line, cells.min(width), "");
        let row =
            if cells == 1 { format!("only {}", shown(record.cell(0))) } else { format!("{cells} cells") };
        Err(Error::Csv(format!("{place}: the row has {row}, but the table has {width} columns")))
    }
}

/// A distinct text in one field.
pub(super) struct Text {
    pub field: usize,
    pub cells: usize,
    pub first_line: usize,
    range: Range<usize>,
    hash: u64,
}

/// Distinct texts in order of first appearance.
#[derive(Default)]
pub(super) struct Texts {
    entries: Vec<Text>,
    bytes: Vec<u8>,
    indices: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Texts {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Text)> {
        self.entries.iter().map(|entry| (as_text(&self.bytes[entry.range.clone()]), entry))
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.bytes.clear();
        self.indices.clear();
    }

    #[inline]
    fn index(&mut self, field: usize, cell: &[u8], line: usize) -> Result<usize> {
        let Self { entries, bytes, indices, hasher } = self;
        let hash = hasher.hash_one((field, cell));
        let is_same =
            |&index: &usize| entries[index].field == field && bytes[entries[index].range.clone()] == *cell;
        if let Some(&index) = indices.find(hash, is_same) {
            entries[index].cells += 1;
            return Ok(index);
        }
        let (index, range) = (entries.len(), bytes.len()..bytes.len() + cell.len());
        bytes.try_extend(cell.iter().copied())?;
        entries.try_push(Text { field, cells: 1, first_line: line, range, hash })?;
        let hash_of = |&index: &usize| entries[index].hash;
        indices.try_reserve(1, hash_of).map_err(|_| Error::OutOfMemory)?;
        indices.insert_unique(hash, index, hash_of);
        Ok(index)
    }
}

//! The rows of a file as numbers and keys, read in one part for each thread.

use std::ops::Range;

use memchr::memchr;

use super::field::{Field, Reading, Texts};
use super::number::is_whole;
use super::record::{Delimiter, Record, Records, line_at, place};
use crate::data::number::{EXACT_INTEGERS, is_missing, parse};
use crate::data::words::shown;
use crate::error::ensure;
use crate::limits::MAX_ROWS;
use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{Error, Result};

/// How the rows of a file are written.
pub(super) struct Format<'a> {
    pub text: &'a [u8],
    /// Where the data starts.
    pub start: usize,
    pub delimiter: Delimiter,
    /// The decimal mark, if the options or the first rows give it.
    pub mark: Option<u8>,
    /// Rows that equal this one are skipped.
    pub header: Option<&'a Record>,
    pub width: usize,
    /// Whether a row of empty cells is data.
    pub keeps_empty_rows: bool,
}

pub(super) struct Rows {
    /// Row by row, one for each field.
    pub cells: Vec<f64>,
    /// One for each field.
    pub texts: Vec<Texts>,
}

/// What one part of the file held.
struct Part {
    cells: usize,
    texts: Vec<Texts>,
    /// For each field, whether it had a cell that its reading cannot take.
    needs_keys: Vec<bool>,
}

impl Format<'_> {
    /// A field that turns out to have more than plain numbers is read again as keys.
    pub fn read(&self, fields: &mut [Field], workers: &Workers) -> Result<Rows> {
        let mut parts = workers.threads();
        loop {
            match self.read_in_parts(fields, parts, workers) {
                // A cut may have fallen between quotes, which the part before it then leaves open.
                Err(Error::Csv(_)) if parts > 1 => parts = 1,
                Ok(None) => {}
                Ok(Some(rows)) => return Ok(rows),
                Err(error) => return Err(error),
            }
        }
    }

    /// `None` if the reading of a field has changed.
    fn read_in_parts(&self, fields: &mut [Field], parts: usize, workers: &Workers) -> Result<Option<Rows>> {
        let (text, size) = (self.text, (self.text.len() - self.start).div_ceil(parts));
        let (mut ranges, mut start) = (Vec::new(), self.start);
        while start < text.len() {
            let cut = text.len().min(start + size);
            let end = memchr(b'\n', &text[cut..]).map_or(text.len(), |at| cut + at + 1);
            let most_rows = line_at(&text[start..], end - start).min((end - start) / self.width + 1);
            ranges.try_push((start..end, most_rows.saturating_mul(fields.len())))?;
            start = end;
        }
        let mut cells = memory::zeroed(ranges.iter().map(|(_, room)| room).sum())?;
        let mut rest = &mut cells[..];
        let tasks = ranges
            .iter()
            .map(|(range, room)| (range.clone(), rest.split_off_mut(..*room).unwrap_or_default()));
        let parts = workers.map(tasks, |(range, cells)| self.read_part(range, fields, cells))?;

        if parts.iter().any(|part| part.needs_keys.contains(&true)) {
            for (index, field) in fields.iter_mut().enumerate() {
                if parts.iter().any(|part| part.needs_keys[index]) {
                    field.reading = Reading::Keys;
                }
            }
            return Ok(None);
        }
        let (mut texts, mut start, mut len) = (Vec::<Texts>::new(), 0, 0);
        for (part, (_, room)) in parts.into_iter().zip(ranges) {
            if start > len {
                cells.copy_within(start..start + part.cells, len);
            }
            if texts.is_empty() {
                texts = part.texts;
            } else {
                let mut keys = memory::with_capacity(fields.len())?;
                for (all, later) in texts.iter_mut().zip(part.texts) {
                    keys.push(all.merge(&later)?);
                }
                replace_keys(&mut cells[len..len + part.cells], &keys)?;
            }
            (start, len) = (start + room, len + part.cells);
        }
        ensure!(len / fields.len() <= MAX_ROWS, Limit, "more than the limit of {MAX_ROWS} rows");
        cells.truncate(len);
        Ok(Some(Rows { cells, texts }))
    }

    fn read_part(&self, range: Range<usize>, fields: &[Field], cells: &mut [f64]) -> Result<Part> {
        let texts = memory::collect(fields.iter().map(|_| Texts::default()))?;
        let mut part = Part { cells: 0, texts, needs_keys: memory::filled(fields.len(), false)? };
        let mut records = Records::new(self.text, range, self.delimiter);
        while let Some(record) = records.read()? {
            if !self.is_data(record)? {
                continue;
            }
            for (index, (field, value)) in fields.iter().zip(&mut cells[part.cells..]).enumerate() {
                let cell = record.bytes(field.position);
                *value = match field.reading {
                    Reading::Nothing => f64::NAN,
                    Reading::Keys => part.texts[index].add(cell, 1, record.span.start)? as f64,
                    reading => self.plain_number(cell, reading).unwrap_or_else(|| {
                        part.needs_keys[index] = true;
                        f64::NAN
                    }),
                };
            }
            part.cells += fields.len();
        }
        Ok(part)
    }

    /// The cell's value, unless that depends on other cells, or it may be at fault.
    #[inline(always)]
    fn plain_number(&self, cell: &[u8], reading: Reading) -> Option<f64> {
        let has_mark = || cell.iter().any(|byte| matches!(byte, b'.' | b','));
        let Some(value) = parse(cell, self.mark.unwrap_or(b'.')) else {
            return (reading == Reading::Numbers && is_missing(cell)).then_some(f64::NAN);
        };
        let may_merge = value.abs() >= EXACT_INTEGERS && !cell.iter().any(u8::is_ascii_alphabetic);
        let is_no_label = reading == Reading::Target { whole: true } && !is_whole(value);
        (!may_merge && !is_no_label && (self.mark.is_some() || !has_mark())).then_some(value)
    }

    /// False for comments and the header, which joined files repeat. Fails on a ragged row.
    fn is_data(&self, record: &Record) -> Result<bool> {
        let (cells, width, extent) = (record.len(), self.width, record.extent());
        if extent == 0 {
            // pandas writes `""` for the missing value of a lone column.
            let is_row = cells >= width && (cells > 1 || self.text[record.span.start] == b'"');
            return Ok(is_row && self.keeps_empty_rows);
        }
        if self.header.is_some_and(|header| record.repeats(header)) {
            return Ok(false);
        }
        if cells >= width && extent <= width {
            return Ok(true);
        }
        if record.is_comment() && (cells == 1 || record.bytes(0).starts_with(b"# ")) {
            return Ok(false);
        }
        let place = place(self.text, record.span.start, cells.min(width), "");
        let row =
            if cells == 1 { format!("only {}", shown(record.cell(0))) } else { format!("{cells} cells") };
        Err(Error::Csv(format!("{place}: the row has {row}, but the table has {width} columns")))
    }
}

/// Puts each key's value in its place. `values` has a list for each field, empty for one that has no keys.
pub(super) fn replace_keys(cells: &mut [f64], values: &[Vec<f64>]) -> Result<()> {
    let keyed = memory::collect(values.iter().enumerate().filter(|(_, values)| !values.is_empty()))?;
    for row in cells.chunks_exact_mut(values.len()) {
        for &(field, values) in &keyed {
            row[field] = values[row[field] as usize];
        }
    }
    Ok(())
}

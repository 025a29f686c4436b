//! Records and their cells, as csv-core splits them.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};
use memchr::{memchr, memchr_iter, memchr2, memchr3};

use crate::Result;
use crate::data::words::shown;
use crate::error::ensure;
use crate::limits::{MAX_CELL_BYTES, MAX_COLUMNS};
use crate::memory::{self, TryVec};

/// What stands between cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delimiter {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
}

/// One row of cells, without their quotes.
#[derive(Default)]
pub(super) struct Record {
    text: Vec<u8>,
    ends: Vec<usize>,
    /// Where it is in the file.
    pub span: Range<usize>,
}

impl Record {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// A cell without its padding; empty past the end of the record.
    #[inline(always)]
    pub fn bytes(&self, position: usize) -> &[u8] {
        let Some(&end) = self.ends.get(position) else { return &[] };
        match &self.text[if position == 0 { 0 } else { self.ends[position - 1] }..end] {
            cell @ ([] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~']) => cell,
            cell => as_text(cell).trim_matches(is_padding).as_bytes(),
        }
    }

    pub fn cell(&self, position: usize) -> &str {
        as_text(self.bytes(position))
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|position| self.cell(position))
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.len()).rfind(|&position| !self.bytes(position).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        self.bytes(0).starts_with(b"#")
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.bytes(0) == other.bytes(0) && self.cells().eq(other.cells())
    }

    pub fn try_clone(&self) -> Result<Self> {
        let text = memory::copied(&self.text[..self.ends.last().map_or(0, |&end| end)])?;
        Ok(Self { text, ends: memory::copied(&self.ends)?, span: self.span.clone() })
    }
}

/// The records in part of a file. Blank lines are none.
pub(super) struct Records<'a> {
    /// From the top of the file to the end of the part.
    text: &'a [u8],
    next: usize,
    delimiter: Delimiter,
    parser: csv_core::Reader,
    record: Record,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], part: Range<usize>, delimiter: Delimiter) -> Self {
        let byte = if let Delimiter::Byte(byte) = delimiter { byte } else { b' ' };
        let parser = ReaderBuilder::new().delimiter(byte).build();
        Self { text: &text[..part.end], next: part.start, delimiter, parser, record: Record::default() }
    }

    pub fn read(&mut self) -> Result<Option<&Record>> {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        // Split at its blanks, a comment could pass for a row.
        while self.delimiter == Delimiter::Blanks && self.text[self.next..].starts_with(b"# ") {
            self.skip(|byte| !matches!(byte, b'\r' | b'\n'));
            self.skip(|byte| byte.is_ascii_whitespace());
        }
        let start = self.next;
        if start == self.text.len() {
            return Ok(None);
        }
        if !self.read_plain_line()? {
            self.read_cells()?;
        }
        self.record.span = start..self.next;
        Ok(Some(&self.record))
    }

    /// A line that has no quote and is within every limit takes one call, which is faster. Returns whether it is one.
    fn read_plain_line(&mut self) -> Result<bool> {
        let Delimiter::Byte(delimiter) = self.delimiter else { return Ok(false) };
        let rest = &self.text[self.next..];
        let end = memchr3(b'\n', b'\r', b'"', rest)
            .filter(|&end| rest[end] != b'"' && end < MAX_CELL_BYTES.min(MAX_COLUMNS));
        let Some(line) = end.map(|end| &rest[..=end]) else { return Ok(false) };
        let Record { text, ends, .. } = &mut self.record;
        ends.try_resize(memchr_iter(delimiter, line).count() + 1, 0)?;
        self.next += self.parser.read_record(line, text.scratch(line.len())?, ends).1;
        Ok(true)
    }

    fn read_cells(&mut self) -> Result<()> {
        self.record.ends.clear();
        while !self.read_cell()? {
            // To csv-core, a quote after padding would be text.
            self.skip(|byte| matches!(byte, b' ' | b'\t'));
            let ends_line = matches!(self.text.get(self.next), None | Some(b'\r' | b'\n'));
            if ends_line && self.delimiter == Delimiter::Blanks {
                self.parser.reset();
                break;
            }
            ensure!(self.record.len() <= MAX_COLUMNS, Limit, "more than the limit of {MAX_COLUMNS} columns");
        }
        Ok(())
    }

    #[inline(always)]
    fn skip(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let is_skipped = |&byte: &u8| is_skipped(byte) && Delimiter::Byte(byte) != self.delimiter;
        while self.text.get(self.next).is_some_and(is_skipped) {
            self.next += 1;
        }
    }

    /// Returns whether the cell ends its record.
    #[inline(always)]
    fn read_cell(&mut self) -> Result<bool> {
        let Record { text: cells, ends, .. } = &mut self.record;
        let (text, start, first) = (self.text, self.next, ends.last().map_or(0, |&end| end));
        let mut end = first;
        let is_last = loop {
            let rest = &text[self.next..];
            let input = if self.delimiter == Delimiter::Blanks { tabs_as_spaces(rest) } else { rest };
            let (result, read, written) = self.parser.read_field(input, &mut cells[end..]);
            (self.next, end) = (self.next + read, end + written);
            ensure!(
                end - first <= MAX_CELL_BYTES,
                Limit,
                "{}: the cell is longer than the limit of {MAX_CELL_BYTES} bytes{}",
                place(text, start, ends.len(), ""),
                if text[start] == b'"' { "; is its quote closed?" } else { "" }
            );
            match result {
                ReadFieldResult::Field { record_end } => break record_end,
                ReadFieldResult::End => break true,
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::OutputFull => cells.try_resize(2 * cells.len() + 1024, 0)?,
            }
        };
        if text.get(start) == Some(&b'"') {
            let spans_lines = memchr2(b'\n', b'\r', &cells[first..end]).is_some();
            let is_whole =
                !(spans_lines || self.next == text.len()) || is_closed(&text[start..self.next], spans_lines);
            ensure!(is_whole, Csv, "line {}: a quote is opened and not closed", line_at(text, start));
        }
        ends.try_push(end)?;
        Ok(is_last)
    }
}

/// The next few bytes, for a parser that knows only one delimiter.
fn tabs_as_spaces(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(32)];
    memchr(b'\t', text).map_or(text, |tab| if tab == 0 { b" " } else { &text[..tab] })
}

/// csv-core takes any later quote to close a cell, and so would swallow the rows up to it. `written` is the cell as
/// the file has it, with the byte that ends it.
fn is_closed(written: &[u8], spans_lines: bool) -> bool {
    let after_quote = written.rsplit(|&byte| byte == b'"').next().unwrap_or_default();
    memchr_iter(b'"', written).count().is_multiple_of(2)
        && (!spans_lines || after_quote.trim_ascii().len() <= 1)
}

/// Fixed-width exports pad with NUL, DOS ends a file with Ctrl-Z, and joined files keep their byte-order marks.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\x1a' | '\u{feff}')
}

/// Decoded text is cut only at ASCII characters, so a cell is always valid.
pub(super) fn as_text(cell: &[u8]) -> &str {
    str::from_utf8(cell).unwrap_or_default()
}

/// The line of the byte at `offset`, from 1.
pub(super) fn line_at(text: &[u8], offset: usize) -> usize {
    let lone_returns = memchr_iter(b'\r', &text[..offset]).filter(|at| text.get(at + 1) != Some(&b'\n'));
    1 + memchr_iter(b'\n', &text[..offset]).count() + lone_returns.count()
}

/// Where a cell of the record at `offset` is, counted from 1 as editors do.
pub(super) fn place(text: &[u8], offset: usize, position: usize, name: &str) -> String {
    let name = if name.is_empty() { String::new() } else { format!(" ({})", shown(name)) };
    format!("line {}, column {}{name}", line_at(text, offset), position + 1)
}

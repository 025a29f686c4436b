//! Records and their cells.

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::source::Chunk;
use crate::Result;
use crate::memory::{self, TryVec};

/// One row of cells, which are UTF-8 without quotes or padding.
#[derive(Default)]
pub(super) struct Record {
    text: Vec<u8>,
    ends: Vec<usize>,
    len: usize,
    pub line: usize,
}

impl Record {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empty past the end of the record.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> &[u8] {
        if index >= self.len {
            return &[];
        }
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        trim(&self.text[start..self.ends[index]])
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len).map(|index| self.cell(index))
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.len).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |index| index + 1)
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with(b"#")
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.cell(0) == other.cell(0) && self.cells().eq(other.cells())
    }

    pub fn try_clone(&self) -> Result<Self> {
        let ends = memory::copied(&self.ends[..self.len])?;
        let text = memory::copied(&self.text[..ends.last().map_or(0, |&end| end)])?;
        Ok(Self { text, ends, ..*self })
    }
}

/// The records of a chunk, but for those whose cells are all empty.
pub(super) struct Records<'a> {
    parser: csv_core::Reader,
    rest: &'a [u8],
    /// The line of the chunk's start, plus the line ends that the parser did not see.
    line: usize,
    record: Record,
}

impl<'a> Records<'a> {
    pub fn new(chunk: &'a Chunk, delimiter: u8) -> Self {
        let mut parser = ReaderBuilder::new().delimiter(delimiter).build();
        parser.set_line(0);
        Self { parser, rest: &chunk.text, line: chunk.first_line, record: Record::default() }
    }

    pub fn read(&mut self) -> Result<Option<&Record>> {
        while self.parse()? {
            if self.record.cells().any(|cell| !cell.is_empty()) {
                return Ok(Some(&self.record));
            }
        }
        Ok(None)
    }

    fn parse(&mut self) -> Result<bool> {
        while let [end @ (b'\r' | b'\n'), rest @ ..] = self.rest {
            self.line += usize::from(*end == b'\n');
            self.rest = rest;
        }
        let Record { text, ends, len, line } = &mut self.record;
        (*len, *line) = (0, self.line + self.parser.line() as usize);
        let mut text_len = 0;
        loop {
            let (result, read, written, cells) =
                self.parser.read_record(self.rest, &mut text[text_len..], &mut ends[*len..]);
            self.rest = &self.rest[read..];
            text_len += written;
            *len += cells;
            match result {
                ReadRecordResult::Record => return Ok(true),
                ReadRecordResult::End => return Ok(false),
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => text.try_resize(2 * text.len() + 1024, 0)?,
                ReadRecordResult::OutputEndsFull => ends.try_resize(2 * ends.len() + 64, 0)?,
            }
        }
    }
}

#[inline(always)]
fn trim(cell: &[u8]) -> &[u8] {
    match (cell.first(), cell.last()) {
        (Some(b'!'..=b'~'), Some(b'!'..=b'~')) | (None, _) => cell,
        _ => trim_padding(cell),
    }
}

/// Fixed-width exports pad with NUL, DOS ends a file with Ctrl-Z, and joined files keep their byte-order marks.
fn trim_padding(cell: &[u8]) -> &[u8] {
    as_text(cell)
        .trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}'))
        .as_bytes()
}

/// Decoded text is cut only at ASCII characters, so a cell is always valid.
pub(super) fn as_text(cell: &[u8]) -> &str {
    str::from_utf8(cell).unwrap_or_default()
}

/// A cell as a message shows it: in quotes, and cut short when long.
pub(super) fn shown(cell: impl AsRef<[u8]>) -> String {
    let text = as_text(cell.as_ref());
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Where a cell is, counted from 1 as editors do.
pub(super) fn place(line: usize, position: usize, name: &str) -> String {
    match name {
        "" => format!("line {line}, column {}", position + 1),
        _ => format!("line {line}, column {} ({})", position + 1, shown(name)),
    }
}

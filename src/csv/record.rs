//! Records and their cells.

use std::ops::Range;

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::marks::Marks;
use super::source::Chunk;
use crate::Result;
use crate::memory::{self, TryVec};

/// One row of cells, which are UTF-8 without quotes or padding.
#[derive(Default)]
pub(super) struct Record {
    pub text: Vec<u8>,
    /// Where each cell is in `text`, with its padding.
    pub spans: Vec<Range<usize>>,
    pub line: usize,
}

impl Record {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Empty past the end of the record.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> &[u8] {
        self.spans.get(index).map_or(&[], |span| trim(&self.text[span.clone()]))
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |index| index + 1)
    }

    /// About what the record takes in the file; never 0.
    pub fn bytes(&self) -> usize {
        self.spans.iter().map(|span| span.len() + 1).sum()
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with(b"#")
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.cell(0) == other.cell(0) && self.cells().eq(other.cells())
    }

    pub fn try_clone(&self) -> Result<Self> {
        let text = memory::copied(&self.text[..self.spans.last().map_or(0, |span| span.end)])?;
        Ok(Self { text, spans: memory::collect(self.spans.iter().cloned())?, line: self.line })
    }
}

/// Memory that [`Records`] uses again for each chunk.
#[derive(Default)]
pub(super) struct Scratch {
    marks: Vec<u64>,
    ends: Vec<usize>,
    record: Record,
    parser: Option<csv_core::Reader>,
}

/// The records of a chunk, but for those whose cells are all empty.
pub(super) struct Records<'a> {
    text: &'a [u8],
    delimiter: u8,
    /// The position and the line of the next record.
    next: usize,
    line: usize,
    marks: Marks<'a>,
    ends: &'a mut Vec<usize>,
    record: &'a mut Record,
    parser: &'a mut Option<csv_core::Reader>,
}

impl<'a> Records<'a> {
    /// One `scratch` serves one delimiter.
    pub fn new(chunk: &'a Chunk, delimiter: u8, scratch: &'a mut Scratch) -> Result<Self> {
        let Scratch { marks, ends, record, parser } = scratch;
        let marks = Marks::new(&chunk.text, delimiter, marks)?;
        Ok(Self {
            text: &chunk.text,
            delimiter,
            next: 0,
            line: chunk.first_line,
            marks,
            ends,
            record,
            parser,
        })
    }

    pub fn read(&mut self) -> Result<Option<&Record>> {
        while self.next < self.text.len() {
            self.record.line = self.line;
            if !self.split_plain()? {
                self.parse()?;
            }
            if self.record.cells().any(|cell| !cell.is_empty()) {
                return Ok(Some(self.record));
            }
        }
        Ok(None)
    }

    /// The fast way, for a record of one line whose quotes each enclose a whole cell. Returns whether it is one.
    fn split_plain(&mut self) -> Result<bool> {
        let Self { text, delimiter, next: first, mut marks, .. } = *self;
        // Held in a local, the list's length stays in a register.
        let mut spans = std::mem::take(&mut self.record.spans);
        spans.clear();
        let mut start = first;
        let line_end = loop {
            let Some(mut at) = marks.next() else { break None };
            if text[at] == delimiter {
                spans.try_push(start - first..at - first)?;
                start = at + 1;
                continue;
            }
            let mut end = at - usize::from(at > start && text[at - 1] == b'\r');
            if text[at] == b'"' {
                let close = marks.find(|&mark| text[mark] != delimiter);
                let (Some(close), Some(after)) = (close, marks.next()) else { break None };
                let encloses = at == start && text[close] == b'"' && text[after] != b'"';
                if !encloses || !matches!(text[close + 1..after], [] | [b'\r']) {
                    break None;
                }
                (start, end, at) = (start + 1, close, after);
            }
            spans.try_push(start - first..end - first)?;
            start = at + 1;
            if text[at] == b'\n' {
                break Some(at);
            }
        };
        self.record.spans = spans;
        let Some(end) = line_end else { return Ok(false) };
        // The spare bytes let numbers be read a word at a time.
        self.record.text.scratch(end - first + 8)?[..end - first].copy_from_slice(&text[first..end]);
        (self.next, self.line, self.marks) = (end + 1, self.line + 1, marks);
        Ok(true)
    }

    /// Reads any record.
    fn parse(&mut self) -> Result<()> {
        let parser =
            self.parser.get_or_insert_with(|| ReaderBuilder::new().delimiter(self.delimiter).build());
        parser.reset();
        parser.set_line(self.line as u64);
        let (Record { text, spans, .. }, ends) = (&mut *self.record, &mut *self.ends);
        let (mut text_len, mut len) = (0, 0);
        loop {
            let (result, read, written, cells) =
                parser.read_record(&self.text[self.next..], &mut text[text_len..], &mut ends[len..]);
            self.next += read;
            text_len += written;
            len += cells;
            match result {
                ReadRecordResult::Record | ReadRecordResult::End => break,
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => text.try_resize(2 * text.len() + 1024, 0)?,
                ReadRecordResult::OutputEndsFull => ends.try_resize(2 * ends.len() + 64, 0)?,
            }
        }
        (self.line, self.marks) = (parser.line() as usize, self.marks.starting_at(self.next));
        spans.clear();
        spans.try_extend((0..len).map(|cell| if cell == 0 { 0 } else { ends[cell - 1] }..ends[cell]))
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

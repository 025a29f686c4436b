//! The first records of a file, and the delimiter that they show.

use super::number::{is_number, is_time};
use super::record::{Delimiter, Record, Records};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// Those that are least likely to stand inside a cell come last, and win a tie.
const DELIMITERS: [char; 4] = ['|', ',', ';', '\t'];
const MOST_RECORDS: usize = 500;
const MOST_BYTES: usize = 256 << 10;
/// However long they are.
const FEWEST_RECORDS: usize = 10;

/// The first records that have a filled cell.
pub(super) struct Head {
    pub delimiter: Delimiter,
    pub records: Vec<Record>,
    /// The usual number of cells.
    pub width: usize,
    /// What cut the records short.
    fault: Option<Error>,
}

impl Head {
    /// Has at least one record. If the file `may_be_one_column`, a space between words is no delimiter.
    pub fn read(text: &[u8], delimiter: Option<u8>, may_be_one_column: bool) -> Result<Self> {
        let mut head = Self::split_at(text, Delimiter::Byte(delimiter.unwrap_or(b',')))?;
        if delimiter.is_none() {
            for other in DELIMITERS.into_iter().filter(|&other| other != ',') {
                let other = Self::split_at(text, Delimiter::Byte(other as u8))?;
                if other.fit(text) > head.fit(text) {
                    head = other;
                }
            }
        }
        if matches!(delimiter, None | Some(b' ')) {
            let aligned = Self::split_at(text, Delimiter::Blanks)?;
            let is_aligned = match delimiter {
                Some(_) => aligned.regular().count() >= head.regular().count(),
                None => aligned.splits() && aligned.explains_more_than(&head, may_be_one_column),
            };
            if is_aligned {
                head = aligned;
            }
        }
        // Text in UTF-16 has a NUL in each ASCII character, and most binary formats have some near the start.
        ensure!(
            !head.records.iter().take(2).flat_map(Record::cells).any(|cell| cell.contains('\0')),
            Csv,
            "the file is not text, or is UTF-16 with no byte-order mark; save it as CSV, or set the encoding"
        );
        ensure!(
            !is_arff(text),
            Csv,
            "the file is ARFF, not CSV; save it as CSV, or keep only the rows under @data"
        );
        head.fault.take().map_or(Ok(()), Err)?;
        ensure!(!head.records.is_empty(), Csv, "the file is empty");
        Ok(head)
    }

    fn split_at(text: &[u8], delimiter: Delimiter) -> Result<Self> {
        let mut head = Self { delimiter, records: Vec::new(), width: 0, fault: None };
        let (mut records, mut rows, mut end) = (Records::new(text, 0..text.len(), delimiter), 0, 0);
        while rows < if end < MOST_BYTES { MOST_RECORDS } else { FEWEST_RECORDS } {
            match records.read() {
                Ok(Some(record)) if record.extent() == 0 => {}
                Ok(Some(record)) => {
                    end = record.span.end;
                    rows += usize::from(!record.is_comment() || end >= MOST_BYTES);
                    head.records.try_push(record.try_clone()?)?;
                }
                Err(Error::OutOfMemory) => return Err(Error::OutOfMemory),
                last => {
                    head.fault = last.err();
                    break;
                }
            }
        }
        // Titles are in the first half.
        let mut widths = memory::collect(head.rows().skip(head.rows().count() / 2).map(Record::len))?;
        widths.sort_unstable();
        head.width = widths.get(widths.len() / 2).map_or(0, |&width| width);
        Ok(head)
    }

    /// The records less the comments above them, unless all start as comments do.
    fn rows(&self) -> impl Iterator<Item = &Record> {
        self.records[self.records.iter().position(|record| !record.is_comment()).unwrap_or(0)..].iter()
    }

    fn split_rows(&self) -> impl Iterator<Item = &Record> {
        self.rows().filter(|row| row.len() > 1)
    }

    fn regular(&self) -> impl Iterator<Item = &Record> {
        self.split_rows().filter(|row| row.len() == self.width)
    }

    /// Whether the delimiter is in more than a title or a stray cell.
    fn splits(&self) -> bool {
        self.rows()
            .last()
            .is_some_and(|last| last.len() > 1 || 2 * self.split_rows().count() >= self.rows().count())
    }

    /// How well the delimiter explains the records; greater is better. Equal widths are not asked for, since a
    /// ragged row should be reported and not explained away.
    fn fit(&self, text: &[u8]) -> Option<impl PartialOrd + use<>> {
        let Delimiter::Byte(byte) = self.delimiter else { return None };
        let clean_rows = self.split_rows().filter(|row| row.cells().all(is_clean)).count();
        let clean_cells = self.split_rows().map(|row| {
            // Prose has a space after its commas.
            let is_prose = memchr::memmem::find(&text[row.span.clone()], b", ").is_some() && byte == b',';
            row.cells().filter(|cell| if is_prose { is_number(cell) } else { is_clean(cell) }).count()
        });
        let rank = DELIMITERS.iter().position(|&delimiter| delimiter == char::from(byte));
        // A list inside one cell, such as `a;b;c`, gives many clean cells, but breaks up the numbers beside it.
        let numbers = self.split_rows().flat_map(Record::cells).filter(|cell| is_number(cell)).count();
        self.splits()
            .then(|| (self.split_rows().count() + clean_rows, numbers, clean_cells.sum::<usize>(), rank))
    }

    /// Whether runs of blanks part the cells better than the delimiter of `other` does.
    fn explains_more_than(&self, other: &Self, may_be_one_column: bool) -> bool {
        // Only a cell in quotes has a space.
        let clean_rows =
            self.regular().filter(|row| row.cells().all(|cell| is_clean(cell) || cell.contains(' '))).count();
        let is_most = |rows: usize| 2 * rows >= other.rows().count();
        let is_unsplit = !other.splits() || is_most(clean_rows) && !is_most(other.split_rows().count());
        let has_runs_of_tabs = other.delimiter == Delimiter::Byte(b'\t')
            && clean_rows == self.rows().count()
            && other.regular().count() < clean_rows;
        (is_unsplit && !may_be_one_column)
            || (has_runs_of_tabs && other.splits())
            || clean_rows >= other.regular().count().max(1)
                && is_most(other.rows().filter(|row| row.cells().any(holds_several_values)).count())
    }
}

/// Whether no other delimiter would split the cell.
fn is_clean(cell: &str) -> bool {
    !cell.contains(DELIMITERS) || is_number(cell)
}

fn holds_several_values(cell: &str) -> bool {
    let numbers = cell.split(' ').filter(|part| is_number(part)).count();
    (numbers > 1 || cell.contains("  ")) && !is_number(cell) && !is_time(cell)
}

fn is_arff(text: &[u8]) -> bool {
    let lines = text[..text.len().min(MOST_BYTES)].split(|byte| matches!(byte, b'\n' | b'\r'));
    let first = lines.map(<[u8]>::trim_ascii).find(|line| !matches!(line, [] | [b'%', ..]));
    let word = first.and_then(|line| line.split(u8::is_ascii_whitespace).next());
    word.is_some_and(|word| {
        word.eq_ignore_ascii_case(b"@relation") || word.eq_ignore_ascii_case(b"@attribute")
    })
}

//! Where the table starts, and whether its first row holds names.

use hashbrown::HashSet;

use super::Header;
use super::columns::fold_name;
use super::number::{is_number, is_word, parse};
use super::record::{Record, as_text, place, shown};
use crate::error::ensure;
use crate::{ColumnKind, Error, Result, Schema, memory};

/// The start of the table, without the titles above it.
pub(super) struct Top<'a> {
    pub header: Option<&'a Record>,
    /// The first rows of data; at least one.
    pub rows: &'a [Record],
}

impl<'a> Top<'a> {
    /// `needs_target` rules out rows of data that have only a first cell.
    pub fn find(
        records: &'a [Record],
        header: Header,
        known: Option<&Schema>,
        needs_target: bool,
    ) -> Result<Self> {
        let named = match known {
            Some(schema) if header != Header::Absent => row_of_known_names(records, schema)?,
            _ => None,
        };
        let titles = match named {
            Some(row) => row,
            None => count_titles(records, needs_target || header == Header::Present)?,
        };
        let (first, below) = (&records[titles], &records[titles + 1..]);
        let has_header = match header {
            Header::Auto if named.is_some() => true,
            Header::Auto if known.is_some_and(|schema| fits(first, schema)) => false,
            Header::Auto => is_header(first, below)?,
            given => given == Header::Present,
        };
        if !has_header {
            return Ok(Self { header: None, rows: &records[titles..] });
        }
        ensure!(!below.is_empty(), Csv, "no rows of data follow the header on line {}", first.line);
        Ok(Self { header: Some(first), rows: below })
    }

    /// The number of columns, less the empty ones that a delimiter at the end of each line makes.
    pub fn width(&self) -> usize {
        let first = self.header.unwrap_or(&self.rows[0]);
        self.rows.iter().map(Record::extent).fold(first.extent(), usize::max).min(first.len())
    }

    /// Whether the first column is the index that pandas and R write: it alone has no name, and no value comes twice.
    /// As a feature, it would let a tree learn the order of the rows.
    pub fn has_row_labels(&self) -> Result<bool> {
        if !self.name(0).is_empty() || (1..self.width()).any(|position| self.name(position).is_empty()) {
            return Ok(false);
        }
        let mut labels = memory::collect(self.rows.iter().map(|row| row.cell(0)))?;
        labels.sort_unstable();
        Ok(labels.windows(2).all(|pair| pair[0] != pair[1])
            && !labels.iter().any(|label| has_fraction(label)))
    }

    /// Empty when there is no header.
    pub fn name(&self, position: usize) -> &'a str {
        let name = self.header.map_or("", |header| as_text(header.cell(position)));
        // NumPy writes its header as a comment.
        name.strip_prefix("# ").filter(|_| position == 0).unwrap_or(name)
    }
}

/// The first row that has most of the names that an earlier file had, unless data comes before it.
fn row_of_known_names(records: &[Record], schema: &Schema) -> Result<Option<usize>> {
    let mut names = HashSet::new();
    names.try_reserve(schema.columns.len()).map_err(|_| Error::OutOfMemory)?;
    for column in schema.columns.iter().filter(|column| !column.name.is_empty()) {
        names.insert(fold_name(&column.name)?);
    }
    for (row, record) in records.iter().enumerate() {
        let mut found = 0;
        for cell in record.cells() {
            found += usize::from(names.contains(&fold_name(as_text(cell))?));
        }
        if 2 * found > names.len() {
            return Ok(Some(row));
        }
        if record.len() >= schema.columns.len() && 2 * record.filled() > record.len() {
            break;
        }
    }
    Ok(None)
}

/// Whether the row reads as data under the schema: no word in a numeric column, and some value that belongs.
fn fits(record: &Record, schema: &Schema) -> bool {
    let cells = || record.cells().zip(&schema.columns);
    cells().all(|(cell, column)| column.kind == ColumnKind::Categorical || !is_word(cell))
        && cells().any(|(cell, column)| {
            is_number(cell) || column.categories.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(cell))
        })
}

/// The number of records above the table; fewer than all of them.
fn count_titles(records: &[Record], lone_cell_is_title: bool) -> Result<usize> {
    let mut lengths = memory::collect(records[records.len() / 2..].iter().map(Record::len))?;
    lengths.sort_unstable();
    let width = lengths[lengths.len() / 2];
    let extent = records.iter().map(Record::extent).max().unwrap_or(0).min(width);
    let candidates = &records[..records.len() - 1];

    let is_title = |record: &&Record| {
        let is_lone_word = extent > 1 && record.extent() == 1 && is_word(record.cell(0));
        (is_lone_word && (lone_cell_is_title || record.len() < width))
            || (record.is_comment() && record.len() != width)
    };
    let titles = candidates.iter().take_while(is_title).count();

    // Export details and group names could be rows with missing values, so they go only if a header follows.
    let is_sparse = |record: &&Record| 2 * record.filled() <= extent || record.len() < extent;
    let sparse = titles + candidates[titles..].iter().take_while(is_sparse).count();
    let (first, below) = (&records[sparse], &records[sparse + 1..]);
    let evidence = Evidence::gather(first, below)?;
    let header_follows = evidence.words_over_numbers > 0 && evidence.numbers_over_numbers == 0;
    let text_header_follows = evidence.numbers_over_numbers + evidence.recurring == 0 && evidence.novel > 1;
    Ok(if header_follows || text_header_follows { sparse } else { titles })
}

fn is_header(first: &Record, below: &[Record]) -> Result<bool> {
    if below.is_empty() {
        return Ok(!first.cells().any(is_number));
    }
    let doubt = |reason: String| {
        Err(Error::Csv(format!("{reason}, so the line may be a header or data; set the header option")))
    };
    let evidence = Evidence::gather(first, below)?;
    match (evidence.first_word_over_numbers, evidence.numbers_over_numbers) {
        (Some(_), 0) => Ok(true),
        (Some(_), 2..) if counts_up(first) => Ok(true),
        (Some(position), _) => doubt(format!(
            "{}: {} is not a number, but others on its line are",
            place(first.line, position, ""),
            shown(first.cell(position))
        )),
        // pandas names the columns of an unnamed table 0, 1, 2 and so on.
        (None, 4..) if counts_up(first) && below.iter().all(|row| row.cells().any(has_fraction)) => {
            doubt(format!("line {} counts up like column numbers", first.line))
        }
        (None, 1..) => Ok(false),
        (None, 0) if evidence.recurring == 0 => match below.iter().find(|row| row.repeats(first)) {
            Some(again) => doubt(format!("line {} comes again on line {}", first.line, again.line)),
            None => Ok(true),
        },
        (None, 0) if evidence.recurring >= evidence.novel => Ok(false),
        (None, 0) => doubt(format!("line {} has only some of its values again below", first.line)),
    }
}

/// Whether the row's numbers rise by one, as years and column numbers do.
fn counts_up(record: &Record) -> bool {
    let numbers = || record.cells().filter_map(|cell| as_text(cell).parse::<u32>().ok().map(u64::from));
    numbers().count() == record.cells().filter(|cell| is_number(cell)).count()
        && numbers().zip(numbers().skip(1)).all(|(left, right)| left + 1 == right)
}

fn has_fraction(cell: &[u8]) -> bool {
    parse(cell, b'.').or_else(|| parse(cell, b',')).is_some_and(|value| value.fract() != 0.0)
}

/// How the cells of a row compare with the columns under them.
#[derive(Default)]
struct Evidence {
    words_over_numbers: usize,
    first_word_over_numbers: Option<usize>,
    numbers_over_numbers: usize,
    /// Words that come again in their column.
    recurring: usize,
    /// Words that do not, though the column's other values do.
    novel: usize,
}

impl Evidence {
    fn gather(first: &Record, below: &[Record]) -> Result<Self> {
        let below = memory::collect(below.iter().filter(|row| !row.repeats(first)))?;
        let mut evidence = Self::default();
        let mut column = memory::with_capacity(below.len())?;
        for (position, cell) in first.cells().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            column.clear();
            column.extend(below.iter().map(|row| row.cell(position)).filter(|cell| !cell.is_empty()));
            let numbers = column.iter().filter(|cell| is_number(cell)).count();
            let is_numeric = numbers > 0 && numbers >= column.iter().filter(|cell| is_word(cell)).count();
            if is_number(cell) {
                evidence.numbers_over_numbers += usize::from(numbers > 0 || column.is_empty());
            } else if column.contains(&cell) {
                evidence.recurring += 1;
            } else if !is_numeric {
                column.sort_unstable();
                evidence.novel += usize::from(column.windows(2).any(|pair| pair[0] == pair[1]));
            } else if is_word(cell) {
                evidence.words_over_numbers += 1;
                evidence.first_word_over_numbers.get_or_insert(position);
            }
        }
        Ok(evidence)
    }
}

//! Where the table starts, and whether its first row holds names.

use super::dialect::Head;
use super::number::{is_number, is_time, is_word, value_of};
use super::options::Header;
use super::record::{Delimiter, Record, line_at, place};
use crate::data::number::is_missing;
use crate::data::spelling::find_columns;
use crate::data::words::shown;
use crate::{Column, ColumnKind, Error, Result, Schema, memory};

/// In fewer rows, a value may well stand alone.
const TELLING_ROWS: usize = 10;

/// The start of the table, without the titles above it.
pub(super) struct Top<'a> {
    pub header: Option<&'a Record>,
    /// Whether it is taken for a header only because none of its words is in `rows`.
    pub header_is_unsure: bool,
    /// The first rows of data; at least one if there is no header.
    pub rows: &'a [Record],
    /// Where in the file the data starts.
    pub start: usize,
}

impl<'a> Top<'a> {
    pub fn find(text: &[u8], head: &'a Head, header: Header, known: Option<&Schema>) -> Result<Self> {
        let records = &head.records[..];
        let named = match known {
            Some(schema) if header != Header::Absent => row_of_known_names(records, schema)?,
            _ => None,
        };
        let titles = named.map_or_else(|| count_titles(head, header), Ok)?;
        let (first, below) = (&records[titles], &records[titles + 1..]);
        let (has_header, header_is_unsure) = if header == Header::Auto && named.is_none() {
            let evidence = Evidence::gather(first, below)?;
            let is_data = known.is_some_and(|schema| fits(first, schema)) && !evidence.numbers_may_be_names;
            let has_header = !is_data && evidence.is_header(text, first, below)?;
            (has_header, has_header && evidence.word_over_numbers.is_none())
        } else {
            (header != Header::Absent, false)
        };
        let (above, rows) = records.split_at(titles + usize::from(has_header));
        let start = above.last().map_or(0, |record| record.span.end);
        Ok(Self { header: has_header.then_some(first), header_is_unsure, rows, start })
    }

    pub fn first(&self) -> &'a Record {
        self.header.unwrap_or_else(|| &self.rows[0])
    }

    /// The number of columns, less the empty ones that a delimiter at the end of each line makes.
    pub fn width(&self) -> usize {
        self.rows.iter().map(Record::extent).fold(self.first().extent(), usize::max).min(self.first().len())
    }

    /// Empty when there is no header.
    pub fn name(&self, position: usize) -> &'a str {
        let name = self.header.map_or("", |header| header.cell(position));
        // NumPy writes its header as a comment.
        name.strip_prefix("# ").filter(|_| position == 0).unwrap_or(name)
    }

    /// Whether the first column is the index that pandas and R write: it alone has no name, and holds whole numbers
    /// or words that do not come twice. As a feature, it would let a tree learn the order of the rows.
    pub fn has_index(&self) -> Result<bool> {
        let unnamed = (0..self.width()).filter(|&position| matches!(self.name(position), "" | "Unnamed: 0"));
        let mut labels = memory::collect(self.rows.iter().map(|row| row.cell(0)))?;
        let has_fraction = labels.iter().filter_map(|label| value_of(label)).any(|x| x.fract() != 0.0);
        // Frames that were joined end to end each count their rows from 0.
        let numbers = || labels.iter().map(|label| value_of(label));
        let counts_up = numbers()
            .zip(numbers().skip(1))
            .all(|(last, next)| next.is_some_and(|next| next == 0.0 || last == Some(next - 1.0)))
            && numbers().any(|number| number > Some(0.0));
        Ok(self.width() > 1 && unnamed.eq([0]) && !has_fraction && (counts_up || !has_repeats(&mut labels)))
    }
}

/// The error for a first row that cannot be told.
pub(super) fn doubt(reason: &str) -> Error {
    Error::Csv(format!("{reason}, so the line may be a header or data; set the header option"))
}

/// The first row that has most of the names that an earlier file had, unless data comes before it.
fn row_of_known_names(records: &[Record], schema: &Schema) -> Result<Option<usize>> {
    let needed = schema.columns.iter().filter(|column| column.kind != ColumnKind::Identifier);
    let names = memory::collect(needed.map(|column| column.name.as_str()).filter(|name| !name.is_empty()))?;
    for (row, record) in records.iter().enumerate().filter(|(_, record)| 2 * record.filled() > names.len()) {
        let cells = memory::collect(record.cells())?;
        if 2 * find_columns(&names, &cells)?.iter().flatten().count() > names.len() {
            return Ok(Some(row));
        }
        if record.len() >= names.len() && 2 * record.filled() > record.len() && !record.is_comment() {
            break;
        }
    }
    Ok(None)
}

/// Whether the cell is a value such as the column has had.
pub(super) fn belongs(cell: &str, column: &Column) -> bool {
    match column.kind {
        ColumnKind::Identifier => is_word(cell),
        kind if kind.is_time() => is_time(cell),
        _ if column.has_names() => column.categories.iter().any(|name| name.eq_ignore_ascii_case(cell)),
        _ => is_number(cell),
    }
}

/// Whether the row reads as data under the schema: no word among numbers or times, and some value that belongs.
fn fits(record: &Record, schema: &Schema) -> bool {
    // The target, or columns that are left out, may come first.
    (0..=record.len().saturating_sub(schema.columns.len()).min(4)).any(|skipped| {
        let cells = record.cells().skip(skipped).zip(&schema.columns);
        let mut cells = cells.filter(|(_, column)| column.kind != ColumnKind::Identifier);
        cells.clone().all(|(cell, column)| column.has_names() || !is_word(cell) || belongs(cell, column))
            && cells.any(|(cell, column)| is_number(cell) || belongs(cell, column))
    })
}

/// The number of records above the table; fewer than all of them.
fn count_titles(head: &Head, header: Header) -> Result<usize> {
    let (records, width) = (&head.records[..], head.width);
    let extent = records.iter().map(Record::extent).max().unwrap_or(0).min(width);
    let last = &records[records.len() - 1];
    let is_title = |pair: &&[Record]| {
        let (record, next) = (&pair[0], &pair[1]);
        let is_lone_word = extent > 1 && record.extent() == 1 && is_word(record.cell(0));
        (is_lone_word && (header == Header::Present || record.len() < width || is_number(last.cell(0))))
            || (record.is_comment() && record.len() != width)
            || (record.cell(0).starts_with("# ") && next.is_comment() && !last.is_comment())
    };
    let titles = records.windows(2).take_while(is_title).count();

    // Export details and group names could be rows with missing values, so they go only if a header follows.
    let is_sparse = |record: &&Record| {
        let is_prose = head.delimiter == Delimiter::Blanks && record.len() > width;
        let is_comment = record.is_comment() && !last.is_comment();
        2 * record.filled() <= extent || record.len() < extent || is_prose || is_comment
    };
    let sparse = titles + records[titles..records.len() - 1].iter().take_while(is_sparse).count();
    if sparse == titles || header == Header::Absent {
        return Ok(titles);
    }
    let below = Evidence::gather(&records[sparse], &records[sparse + 1..])?;
    let header_follows = below.numbers_over_numbers == 0
        && (below.word_over_numbers.is_some() || below.recurring == 0 && below.novel > 1);
    Ok(if header_follows { sparse } else { titles })
}

/// How the cells of a row compare with the columns under them. Times count as numbers.
#[derive(Default)]
struct Evidence {
    /// The first position that has one.
    word_over_numbers: Option<usize>,
    numbers_over_numbers: usize,
    /// Missing values, but for the name that an index lacks.
    gaps_over_numbers: usize,
    /// Words that come again in their column.
    recurring: usize,
    /// Words that do not, though the column's other values do.
    novel: usize,
    /// Whether the row's numbers are unlike those under them, as years and column numbers are.
    numbers_may_be_names: bool,
}

impl Evidence {
    fn gather(first: &Record, below: &[Record]) -> Result<Self> {
        let below = memory::collect(below.iter().filter(|row| !row.repeats(first)))?;
        let (mut evidence, mut odd_numbers) = (Self::default(), 0);
        let mut column = memory::with_capacity(below.len())?;
        for (position, cell) in first.cells().enumerate() {
            column.clear();
            column.extend(below.iter().map(|row| row.cell(position)).filter(|cell| !cell.is_empty()));
            // Above anything else, a date is a name.
            let holds_times = column.iter().take(TELLING_ROWS).any(|cell| is_time(cell));
            let is_value = |cell: &str| is_number(cell) || holds_times && is_time(cell);
            let numbers = column.iter().filter(|cell| is_value(cell)).count();
            let present = column.iter().filter(|cell| !is_missing(cell.as_bytes())).count();
            let is_numeric = numbers > 0 && 2 * numbers >= present;
            if is_value(cell) {
                evidence.numbers_over_numbers += usize::from(numbers > 0 || column.is_empty());
                odd_numbers += usize::from(is_odd(cell, &mut column));
            } else if column.contains(&cell) {
                evidence.recurring += 1;
            } else if !is_numeric {
                evidence.novel += usize::from(!cell.is_empty() && has_repeats(&mut column));
            } else if is_word(cell) {
                evidence.word_over_numbers.get_or_insert(position);
            } else {
                evidence.gaps_over_numbers += usize::from(position > 0 || !cell.is_empty());
            }
        }
        let has_rare_word = evidence.novel > 0 && below.len() >= TELLING_ROWS;
        let has_index = first.cell(0).is_empty() && first.cell(1) == "0";
        let all_are_odd = odd_numbers >= evidence.numbers_over_numbers.max(if has_rare_word { 1 } else { 2 });
        evidence.numbers_may_be_names = evidence.recurring == 0
            && (counts_up(first) && (odd_numbers > 0 || has_rare_word || has_index)
                || all_are_odd && evidence.novel > 0);
        Ok(evidence)
    }

    fn is_header(&self, text: &[u8], first: &Record, below: &[Record]) -> Result<bool> {
        if below.is_empty() {
            return Ok(!first.cells().any(|cell| is_number(cell) || is_time(cell)));
        }
        let line = |record: &Record| line_at(text, record.span.start);
        let fault = |reason: &str| Err(doubt(&format!("line {} {reason}", line(first))));
        match (self.word_over_numbers, self.numbers_over_numbers) {
            (Some(_), 0) => Ok(true),
            (Some(_), 2..) if counts_up(first) => Ok(true),
            (Some(position), _) => Err(doubt(&format!(
                "{}: {} is not a number, but others on its line are",
                place(text, first.span.start, position, ""),
                shown(first.cell(position))
            ))),
            (None, 1..) if self.numbers_may_be_names => fault("has numbers unlike those below"),
            (None, 1..) => Ok(false),
            (None, 0) if self.recurring >= self.novel.max(1) => Ok(false),
            (None, 0) if self.recurring > 0 => fault("has only some of its values again below"),
            (None, 0) if self.gaps_over_numbers > 0 => {
                fault("has neither names nor numbers above the numbers")
            }
            (None, 0) => match below.iter().find(|row| row.repeats(first)) {
                Some(again) => fault(&format!("comes again on line {}", line(again))),
                None => Ok(true),
            },
        }
    }
}

/// Whether a number is unlike its column: above words, whole above fractions, far from the rest, or a lone code.
fn is_odd(cell: &str, column: &mut [&str]) -> bool {
    let Some(value) = value_of(cell).filter(|_| column.len() > 1 && !column.contains(&cell)) else {
        return false;
    };
    let has_mark = |cell: &&str| cell.contains(['.', ',']);
    let values = column.iter().filter_map(|cell| value_of(cell));
    let (least, most) = values.fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)));
    let is_long = column.len() >= TELLING_ROWS;
    let reach = (most - least).max(1.0) * if is_long { 1.0 } else { 10.0 };
    column.sort_unstable();
    !(least - reach..=most + reach).contains(&value)
        || !has_mark(&cell) && column.iter().all(has_mark)
        || is_long && 5 * column.chunk_by(PartialEq::eq).count() <= column.len()
}

/// Whether the row has two numbers or more, and they rise by one, as years and column numbers do.
fn counts_up(record: &Record) -> bool {
    rises_by_one(record.cells().filter(|cell| is_number(cell)))
}

pub(super) fn rises_by_one<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let numbers = cells.map(|cell| cell.parse::<u32>().ok().map(u64::from));
    let mut pairs = numbers.clone().zip(numbers.skip(1)).peekable();
    pairs.peek().is_some() && pairs.all(|(left, right)| left.is_some_and(|left| Some(left + 1) == right))
}

fn has_repeats(cells: &mut [&str]) -> bool {
    cells.sort_unstable();
    cells.windows(2).any(|pair| pair[0] == pair[1])
}

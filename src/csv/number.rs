//! Cells that are numbers, and the decimal mark that they show.

use super::record::Delimiter;
use crate::DateOrder;
use crate::data::number::{is_missing, parse};
use crate::data::time;

/// The cell's value with either decimal mark.
pub(super) fn value_of(cell: &str) -> Option<f64> {
    parse(cell.as_bytes(), b'.').or_else(|| parse(cell.as_bytes(), b','))
}

pub(super) fn is_number(cell: &str) -> bool {
    value_of(cell).is_some()
}

/// Whether the cell could not stand in a numeric column, with either decimal mark.
pub(super) fn is_word(cell: &str) -> bool {
    !is_number(cell) && !is_missing(cell.as_bytes())
}

/// Whether the cell is a time, with its day or its month first.
pub(super) fn is_time(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
        && [DateOrder::DayFirst, DateOrder::MonthFirst]
            .into_iter()
            .any(|order| time::parse(cell, order).is_some())
}

/// Whether the cell is meant as a number, readable or not: `$5`, `12%`, `(1.5)`, `1.5-`, `inf`, `#DIV/0!`.
pub(super) fn resembles_number(cell: &str) -> bool {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "$€£¥￥₹%()-".contains(c));
    is_number(bare)
        || bare.parse().is_ok_and(f64::is_infinite)
        || cell.starts_with('#') && cell.ends_with(['!', '?'])
}

/// Whether the number can be a class label.
pub(super) fn is_whole(value: f64) -> bool {
    f64::from(value as i32) == value
}

/// The mark of most of the cells that can be read in only one way.
pub(super) fn shown_mark<'a>(cells: impl Iterator<Item = &'a str>) -> Option<u8> {
    let (mut points, mut commas) = (0_usize, 0_usize);
    for cell in cells {
        match (parse(cell.as_bytes(), b'.'), parse(cell.as_bytes(), b',')) {
            (Some(_), None) => points += 1,
            (None, Some(_)) => commas += 1,
            _ => {}
        }
    }
    (points + commas > 0).then_some(if commas > points { b',' } else { b'.' })
}

pub(super) fn usual_mark(delimiter: Delimiter) -> u8 {
    if delimiter == Delimiter::Byte(b';') { b',' } else { b'.' }
}

//! Cells that are numbers, and the decimal mark that they show.

use super::record::Delimiter;
use crate::DateOrder;
use crate::data::number::{is_missing, parse};
use crate::data::time;

pub(super) const ORDERS: [DateOrder; 2] = [DateOrder::MonthFirst, DateOrder::DayFirst];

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
    has_digit(cell) && ORDERS.into_iter().any(|order| time::parse(cell, order).is_some())
}

/// `B/7 5521`, `ab-12` and `85123A` are codes, but `12 KG`, `12kg`, `<5` and `about 5` are amounts.
pub(super) fn is_code(cell: &str) -> bool {
    let (is_upper, is_one_word) = (!cell.contains(char::is_lowercase), !cell.contains([' ', '.', ',']));
    let is_lettered = cell.starts_with(char::is_alphabetic) && (is_upper || is_one_word);
    has_digit(cell) && (is_lettered || cell.starts_with(char::is_numeric) && is_upper && is_one_word)
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

/// Whether the cell is meant as a number, readable or not: `$5`, `12%`, `(1.5)`, `1.5-`, `１．５`, `inf`, `#DIV/0!`.
pub(super) fn resembles_number(cell: &str) -> bool {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "$€£¥￥₹%()-".contains(c));
    let is_wide = bare.contains('．') && bare.chars().all(|c| matches!(c, '０'..='９' | '．' | '－'));
    let is_spreadsheet_error = cell.starts_with('#') && cell.ends_with(['!', '?']);
    is_number(bare) || bare.parse().is_ok_and(f64::is_infinite) || is_wide || is_spreadsheet_error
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

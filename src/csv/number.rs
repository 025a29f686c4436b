//! Cells that are numbers, and the decimal mark that they show.

use super::record::Delimiter;
use crate::data::number::{is_missing, parse};
pub(super) use crate::data::number::{is_number, value_of};
pub(super) use crate::data::slips::is_time;

/// Whether the cell could not stand in a numeric column, with either decimal mark.
pub(super) fn is_word(cell: &str) -> bool {
    !is_number(cell) && !is_missing(cell.as_bytes())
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

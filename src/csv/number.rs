//! Numbers as people write them.

use super::record::{Record, as_text, place, shown};
use crate::{Error, Result};

pub(super) use crate::data::number::{is_missing, parse};

/// Whether the cell is a number with either decimal mark.
pub(super) fn is_number(cell: &[u8]) -> bool {
    parse(cell, b'.').or_else(|| parse(cell, b',')).is_some()
}

/// Whether the cell could not stand in a numeric column, with either decimal mark.
pub(super) fn is_word(cell: &[u8]) -> bool {
    !is_number(cell) && !is_missing(cell)
}

/// Whether the cell is meant as a number, readable or not: `$5`, `12%`, `(1.5)`, `1.5-`, `inf`.
pub(super) fn resembles_number(cell: &[u8]) -> bool {
    let signs = |c: char| c.is_whitespace() || "$€£¥￥₹%()-".contains(c);
    let bare = as_text(cell).trim_matches(signs);
    is_number(bare.as_bytes()) || bare.parse().is_ok_and(f64::is_infinite)
}

/// Whether the number can be a class label.
pub(super) fn is_whole(value: f64) -> bool {
    f64::from(value as i32) == value
}

/// What a file's cells say about its decimal mark.
#[derive(Default)]
pub(super) struct MarkVotes {
    points: usize,
    commas: usize,
    /// The place and text of the first cell like `1.234` or `1,234` that the delimiter does not explain.
    doubt: Option<(String, String)>,
}

impl MarkVotes {
    pub fn add(&mut self, record: &Record, position: usize, delimiter: u8) {
        let cell = record.cell(position);
        if !cell.iter().any(|byte| matches!(byte, b'.' | b',')) {
            return;
        }
        match (parse(cell, b'.'), parse(cell, b',')) {
            (Some(_), None) => self.points += 1,
            (None, Some(_)) => self.commas += 1,
            (Some(_), Some(_)) if self.doubt.is_none() && !cell.contains(&usual_mark(delimiter)) => {
                self.doubt = Some((place(record.line, position, ""), shown(cell)));
            }
            _ => {}
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.points += later.points;
        self.commas += later.commas;
        self.doubt = self.doubt.take().or(later.doubt);
    }

    /// The mark, once a cell has shown it.
    pub fn winner(&self) -> Option<u8> {
        (self.points + self.commas > 0).then_some(if self.commas > self.points { b',' } else { b'.' })
    }

    /// The mark, when the whole file has voted.
    pub fn decide(&self, delimiter: u8) -> Result<u8> {
        match (self.winner(), &self.doubt) {
            (None, Some((place, cell))) => Err(Error::Csv(format!(
                "{place}: {cell} may have a decimal mark or a thousands separator; set the decimal mark"
            ))),
            (winner, _) => Ok(winner.unwrap_or(usual_mark(delimiter))),
        }
    }
}

pub(super) fn usual_mark(delimiter: u8) -> u8 {
    if delimiter == b';' { b',' } else { b'.' }
}

//! Numbers as people write them.

use super::record::{Record, as_text, place, shown};
use crate::{Error, Result};

const MISSING: [&str; 7] = ["", "?", "NA", "NaN", "N/A", "#N/A", "NULL"];
const LONGEST_NUMBER: usize = 128;

/// Whether the cell is a missing value, should its column be numeric.
pub(super) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
}

/// The finite number in a cell whose decimal mark is `mark`.
#[inline(always)]
pub(super) fn parse(cell: &[u8], mark: u8) -> Option<f64> {
    match mark {
        b'.' => parse_plain(cell).or_else(|| parse_grouped(cell, mark)),
        _ => parse_grouped(cell, mark),
    }
}

#[inline(always)]
fn parse_plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell).ok().filter(|value: &f64| value.is_finite())
}

/// Takes a typographic minus too, and thousands separators where they part groups of exactly three digits.
fn parse_grouped(cell: &[u8], mark: u8) -> Option<f64> {
    let (sign, digits) = match cell {
        [b'-', rest @ ..] | [0xe2, 0x88, 0x92, rest @ ..] => (b'-', rest),
        [b'+', rest @ ..] | rest => (b'+', rest),
    };
    let lead = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (first_group, mut rest) = digits.split_at(lead);
    let mut plain = [sign; LONGEST_NUMBER];
    let mut len = 1;
    let mut push = |bytes: &[u8]| {
        plain.get_mut(len..len + bytes.len())?.copy_from_slice(bytes);
        len += bytes.len();
        Some(())
    };
    push(first_group)?;
    if matches!(first_group, [b'1'..=b'9', ..]) && lead <= 3 && rest.first() != Some(&mark) {
        let other_mark = if mark == b'.' { "," } else { "." };
        let separators = [other_mark, " ", "'", "\u{a0}", "\u{202f}", "\u{2019}"].map(str::as_bytes);
        if let Some(separator) = separators.into_iter().find(|separator| rest.starts_with(separator)) {
            while let Some(after) = rest.strip_prefix(separator) {
                let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
                push(after.get(..3).filter(|_| digits == 3)?)?;
                rest = &after[3..];
            }
        }
    }
    match rest {
        [first, fraction @ ..] if *first == mark => push(b".").and_then(|()| push(fraction))?,
        [] | [b'e' | b'E', ..] => push(rest)?,
        _ => return None,
    }
    parse_plain(&plain[..len])
}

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

//! Numbers as people write them.

/// With `None`, these are all that pandas takes for missing, and a few more.
const MISSING: [&str; 16] = [
    "", "?", "NA", "NaN", "-NaN", "NaT", "N/A", "#N/A", "#NA", "#N/A N/A", "<NA>", "NULL", "1.#IND",
    "-1.#IND", "1.#QNAN", "-1.#QNAN",
];
const LONGEST_NUMBER: usize = 128;
/// Below this size, a double holds every whole number.
pub(crate) const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
/// Adding this rounds a far smaller number to a whole one, which is then in the low bits. Unlike a cast, it suits a vector.
pub(crate) const ROUNDER: f64 = 0.75 * EXACT_INTEGERS;

/// Whether the number can be a category's code as it is: missing, or whole and of 32 bits.
#[inline(always)]
pub(crate) fn is_code(value: f64) -> bool {
    let fits = (value >= i32::MIN.into()) & (value <= i32::MAX.into());
    value.is_nan() | (fits & (value + ROUNDER - ROUNDER == value))
}

/// Whether the cell is a missing value, unless its column has a category of that name. `none` is often one.
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes())) || cell == b"None"
}

/// The finite number in a cell whose decimal mark is `mark`.
#[inline(always)]
pub(crate) fn parse(cell: &[u8], mark: u8) -> Option<f64> {
    match mark {
        b'.' => parse_plain(cell).or_else(|| parse_grouped(cell, mark)),
        _ => parse_grouped(cell, mark),
    }
}

/// The finite number in a cell as programs write it.
#[inline(always)]
pub(crate) fn parse_plain(cell: &[u8]) -> Option<f64> {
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

/// 0 for `false` and 1 for `true`, in any letter case.
pub(crate) fn boolean(text: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|value| value as f64)
}

/// The cell's value with either decimal mark.
pub(crate) fn value_of(cell: &str) -> Option<f64> {
    parse(cell.as_bytes(), b'.').or_else(|| parse(cell.as_bytes(), b','))
}

pub(crate) fn is_number(cell: &str) -> bool {
    value_of(cell).is_some()
}

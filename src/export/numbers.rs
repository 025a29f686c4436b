//! Numbers as people read them, the same in every locale.

use std::fmt::Display;
use std::io::Write;

use super::output::piece;

/// The shortest form that reads back to the same value.
pub(super) fn exact(value: f64) -> impl Display {
    let is_plain = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    piece(move |f| if is_plain { write!(f, "{}", value + 0.0) } else { write!(f, "{value:e}") })
}

/// `value` with at least `digits` significant digits, and enough to show as many of a difference of `scale`.
pub(super) fn rounded(value: f64, digits: i32, scale: f64) -> f64 {
    if !value.is_normal() {
        return value;
    }
    let exponent = |number: f64| number.abs().log10().floor() as i32;
    let finest = if scale > 0.0 { exponent(scale).min(exponent(value)) } else { exponent(value) };
    let mut last_place = finest + 1 - digits;
    if value.abs() < 1e16 {
        // Zeros before the point would look like measured digits.
        last_place = last_place.min(0);
    }
    let precision = (exponent(value) - last_place).clamp(0, 16) as usize;
    let mut buffer = [b' '; 32];
    let _ = write!(&mut buffer[..], "{value:.precision$e}");
    str::from_utf8(buffer.trim_ascii()).ok().and_then(|text| text.parse().ok()).unwrap_or(value)
}

/// Never rounds up to 100%, which would claim that there is no exception.
pub(super) fn percent(share: f64) -> impl Display {
    piece(move |f| match rounded(100.0 * share, 3, 0.0) {
        100.0 if share < 1.0 - 1e-12 => f.write_str(">99.9%"),
        percent => write!(f, "{}%", exact(percent)),
    })
}

pub(super) fn rows(count: usize) -> impl Display {
    piece(move |f| write!(f, "{count} row{}", if count == 1 { "" } else { "s" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_is_short_and_reads_back() {
        for text in ["2.45", "0", "-3", "1700000002.5", "0.30000000000000004", "5e-12", "1e300", "5e-324"] {
            assert_eq!(exact(text.parse().unwrap()).to_string(), text);
        }
    }

    #[test]
    fn rounding_keeps_what_tells_values_apart() {
        assert_eq!(rounded(1.0 / 3.0, 4, 10.0), 0.3333);
        assert_eq!(rounded(452_601.7, 4, 115_000.0), 452_602.0);
        assert_eq!(rounded(1e10 + 0.25, 4, 0.5), 1e10 + 0.25);
        assert_eq!(rounded(-1.234_56e-12, 4, 2e-12), -1.235e-12);
    }

    #[test]
    fn percentages_hide_no_exception() {
        let shown = [1.0, 0.99999, 0.907_41, 0.000_020_5, 0.0].map(|share| percent(share).to_string());
        assert_eq!(shown, ["100%", ">99.9%", "90.7%", "0.00205%", "0%"]);
    }
}

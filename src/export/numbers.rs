//! Numbers as people read them, the same in every locale.

use std::fmt::Display;
use std::io::{Cursor, Write};
use std::ops::Range;

use super::output::piece;
use crate::ColumnKind;
use crate::data::time;

/// The sizes that are written without an exponent.
const PLAIN: Range<f64> = 1e-5..1e16;
/// Enough to tell any two doubles apart.
const MAX_PLACES: i32 = 325;

/// The shortest form that reads back to the same value.
pub(crate) fn exact(value: f64) -> impl Display {
    let is_plain = value == 0.0 || PLAIN.contains(&value.abs());
    piece(move |f| if is_plain { write!(f, "{}", value + 0.0) } else { write!(f, "{value:e}") })
}

/// A time, which is written to the microsecond. A finer one is a whole second and the rest.
pub(crate) fn exact_time(kind: ColumnKind, seconds: f64) -> impl Display {
    piece(move |f| {
        // The midpoint of two times is often one bit off.
        if (seconds.next_down()..=seconds.next_up()).contains(&fixed(seconds, 6)) {
            return time::display(kind, seconds).fmt(f);
        }
        let whole = if seconds.abs() < 1.0 { 0.0 } else { seconds.floor() };
        let sign = if seconds < whole { '-' } else { '+' };
        write!(f, "{} {sign} {} s", time::display(kind, whole), exact((seconds - whole).abs()))
    })
}

/// `value` rounded to `places` decimal places; below 0, to tens, hundreds and so on.
pub(super) fn fixed(value: f64, places: i32) -> f64 {
    // Far from a half, the product's own rounding cannot matter, and the division is of two exact numbers.
    if let Some(unit) = u32::try_from(places).ok().and_then(|places| 10u64.checked_pow(places)) {
        let scaled = value * unit as f64;
        if scaled.abs() < 1e12 && (scaled.round() - scaled).abs() < 0.499 {
            return scaled.round() / unit as f64;
        }
    }
    // A form that does not fit has more digits than a double, so it would round nothing.
    let mut buffer = [0; MAX_PLACES as usize + 20];
    let mut cursor = Cursor::new(&mut buffer[..]);
    let written = match usize::try_from(places) {
        Ok(places) => write!(cursor, "{value:.places$}"),
        Err(_) => write!(cursor, "{value:.*e}", exponent(value).saturating_add(places).clamp(0, 16) as usize),
    };
    let len = cursor.position() as usize;
    written.ok().and_then(|()| fast_float2::parse(&buffer[..len]).ok()).unwrap_or(value)
}

fn exponent(value: f64) -> i32 {
    value.abs().log10().floor() as i32
}

/// The decimal places that show `digits` significant digits of `value`, and as many of a difference of `scale`.
pub(super) fn significant_places(value: f64, digits: i32, scale: f64) -> i32 {
    let finest = [value.abs(), scale].into_iter().filter(|&size| size > 0.0).fold(f64::MAX, f64::min);
    let places = digits - 1 - exponent(finest);
    // Without an exponent, zeros before the point would look like measured digits.
    if value.abs() < PLAIN.end { places.max(0) } else { places }
}

/// `value` with at least `digits` significant digits.
pub(super) fn rounded(value: f64, digits: i32) -> f64 {
    fixed(value, significant_places(value, digits, 0.0))
}

/// Numbers that rounding must not make alike.
pub(super) struct Distinct(Vec<f64>);

impl Distinct {
    pub fn new(mut values: Vec<f64>) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    /// The fewest decimal places, from `least` up, at which `value` differs from the next number on each side.
    ///
    /// Numbers that are each rounded so stay distinct and in order, though their places differ.
    pub fn places(&self, value: f64, least: i32) -> i32 {
        let below = self.0[..self.0.partition_point(|&other| other < value)].last();
        let above = self.0.get(self.0.partition_point(|&other| other <= value));
        let is_enough = |&places: &i32| {
            // Rounding is slow, and cannot join numbers that are more than a step apart.
            let reach = 2.0 * 10f64.powi(-places.min(300));
            [below, above].into_iter().flatten().filter(|&other| (other - value).abs() <= reach).all(
                |&other| {
                    let shown = fixed(value, places);
                    shown == value || shown != fixed(other, places)
                },
            )
        };
        (least..MAX_PLACES).find(is_enough).unwrap_or(MAX_PLACES)
    }
}

/// Never rounds up to 100%, which would claim that there is no exception.
pub(super) fn percent(share: f64) -> impl Display {
    piece(move |f| match rounded(100.0 * share, 3) {
        100.0 if share < 1.0 - 1e-12 => f.write_str(">99.9%"),
        percent => write!(f, "{}%", exact(percent)),
    })
}

/// Like [`percent`], but with one decimal place where that hides nothing, so that a picture's shares line up.
pub(super) fn proportion(share: f64) -> impl Display {
    let is_plain = share == 1.0 || (0.01..0.999).contains(&share);
    piece(move |f| if is_plain { write!(f, "{:.1}%", 100.0 * share) } else { percent(share).fmt(f) })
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
        let shown = |value, scale| fixed(value, significant_places(value, 4, scale));
        assert_eq!(shown(1.0 / 3.0, 10.0), 0.3333);
        assert_eq!(shown(452_601.7, 115_000.0), 452_602.0);
        assert_eq!(shown(1e10 + 0.25, 0.5), 1e10 + 0.25);
        assert_eq!(shown(-1.234_56e-12, 2e-12), -1.235e-12);
        assert_eq!(shown(1e300, 1e-300), 1e300);
    }

    #[test]
    fn rounding_is_that_of_the_printed_decimal() {
        for step in -4000..4000 {
            for (value, places) in
                [(f64::from(step) / 800.0, 2), (f64::from(step).powi(3) / 7.0, step % 12 + 11)]
            {
                let printed = format!("{value:.*}", places as usize);
                assert_eq!(fixed(value, places), printed.parse::<f64>().unwrap(), "{value} to {places}");
            }
        }
    }

    #[test]
    fn percentages_hide_no_exception() {
        let shown = [1.0, 0.99999, 0.907_41, 0.000_020_5, 0.0].map(|share| percent(share).to_string());
        assert_eq!(shown, ["100%", ">99.9%", "90.7%", "0.00205%", "0%"]);
    }
}

//! Literals that SQLite, DuckDB and PostgreSQL all read alike.

use std::fmt::Display;

use chrono::{DateTime, Datelike, NaiveTime, Timelike};

use crate::ColumnKind;
use crate::export::numbers::exact;
use crate::export::output::{joined, piece};

const NANOSECONDS: i128 = 1_000_000_000;

/// Between two `mark`s: `'` for text and `"` for a name.
pub(super) fn quoted(text: &str, mark: char) -> impl Display {
    let doubled = if mark == '"' { "\"\"" } else { "''" };
    piece(move |f| write!(f, "{mark}{}{mark}", joined(text.split(mark), doubled)))
}

/// It has an exponent, without which DuckDB would read a decimal and round that.
pub(super) fn double(value: f64) -> impl Display {
    piece(move |f| {
        // SQLite misreads the smallest numbers. A product with a power of two is exact.
        let scale = 2f64.powi(200);
        if value != 0.0 && value.abs() < 1e-280 {
            return write!(f, "{:.18e} * {:.18e}", value * scale, scale.recip());
        }
        if !is_near_shortest(value) {
            return write!(f, "{value:.17e}");
        }
        let shortest = exact(value).to_string();
        write!(f, "{shortest}{}", if shortest.contains('e') { "" } else { "e0" })
    })
}

/// Whether the shortest decimal form is well away from halfway to the next double. SQLite rounds twice, and so can
/// misread one that is not.
fn is_near_shortest(value: f64) -> bool {
    const DIGITS: usize = 21;
    let size = value.abs();
    let digits = |text: String| {
        let digits = text.bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit);
        digits.chain([b'0'; DIGITS]).take(DIGITS).fold(0, |all, digit| 10 * all + u128::from(digit - b'0'))
    };
    let (shortest, full) = (digits(format!("{size:e}")), digits(format!("{size:.*e}", DIGITS - 1)));
    shortest == full
        || (shortest.abs_diff(full) as f64 / full as f64) < 0.45 * ((size - size.next_down()) / size)
}

/// The first nanosecond whose seconds, as the library holds them, are above `threshold`.
fn first_above(threshold: f64) -> i128 {
    let whole = threshold.floor().clamp(-1e15, 1e15);
    let (mut low, mut high) = (0, NANOSECONDS);
    while high - low > 1 {
        let middle = (low + high) / 2;
        *if whole + middle as f64 / 1e9 > threshold { &mut high } else { &mut low } = middle;
    }
    whole as i128 * NANOSECONDS + high
}

/// Held within the years of four digits, whose texts sort as they do.
fn calendar(nanoseconds: i128) -> chrono::NaiveDateTime {
    let seconds = nanoseconds.div_euclid(NANOSECONDS).clamp(-62_135_596_800, 253_402_300_799);
    let time = DateTime::from_timestamp(seconds as i64, nanoseconds.rem_euclid(NANOSECONDS) as u32);
    time.unwrap_or_default().naive_utc()
}

/// A text that sorts after the ISO 8601 form of each date or time of day up to `threshold`, and after no other.
///
/// It ends in no field of zeros, so it does not matter how many of those the other text has.
pub(super) fn text_above(kind: ColumnKind, threshold: f64) -> impl Display {
    piece(move |f| {
        let first = first_above(threshold);
        let (time, is_date) = (calendar(first), kind == ColumnKind::DateTime);
        if is_date {
            write!(f, "'{:04}-{:02}-{:02}", time.year(), time.month(), time.day())?;
            f.write_str(if time.time() == NaiveTime::MIN { "" } else { " " })?;
        } else if !(0..86_400 * NANOSECONDS).contains(&first) {
            return f.write_str(if first < 0 { "'00:00'" } else { "'25:00'" });
        } else {
            f.write_str("'")?;
        }
        if !is_date || time.time() != NaiveTime::MIN {
            let clock = format!(
                "{:02}:{:02}:{:02}.{:09}",
                time.hour(),
                time.minute(),
                time.second(),
                time.nanosecond()
            );
            let clock = clock.trim_end_matches('0');
            f.write_str(clock.strip_suffix(":00.").or(clock.strip_suffix('.')).unwrap_or(clock))?;
        }
        f.write_str("'")
    })
}

/// The last microsecond up to `threshold`, as an instant or as a duration. The database gives it the column's type.
pub(super) fn last_microsecond(kind: ColumnKind, threshold: f64) -> impl Display {
    piece(move |f| {
        let last = (first_above(threshold) - 1).div_euclid(1000);
        if kind == ColumnKind::Instant {
            let time = calendar(last * 1000);
            let (date, hour, minute, second) = (time.date(), time.hour(), time.minute(), time.second());
            return write!(
                f,
                "'{date} {hour:02}:{minute:02}:{second:02}.{:06}+00:00'",
                time.nanosecond() / 1000
            );
        }
        write!(
            f,
            "'{}{}.{:06}'",
            if last < 0 { "-" } else { "" },
            last.abs() / 1_000_000,
            last.abs() % 1_000_000
        )
    })
}

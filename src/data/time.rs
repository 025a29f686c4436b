//! Dates, times and durations as seconds, from any unit and from text, and back to text.

use std::fmt::{self, Display, Formatter};

use chrono::format::{Parsed, StrftimeItems};
use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike};

use super::number::parse_plain;
use super::schema::{ColumnKind, DateOrder};

const DAY: i64 = 86_400;
const NANOSECONDS: i64 = 1_000_000_000;

const DATES: [&str; 9] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d.%m.%Y",
    "%d %B %Y",
    "%B %d, %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
];
const DAY_FIRST: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
/// Outside ISO 8601, three numbers with another year are taken for a code.
const LIKELY_YEARS: std::ops::Range<i32> = 1600..2300;
/// The years that two digits can mean. 40 to 69 could be of either century.
const CLEAR_SHORT_YEARS: std::ops::Range<i32> = 1970..2040;

/// What one step of a time column's integers is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// 86,400 seconds.
    Day,
    /// A second.
    Second,
    /// A thousandth of a second.
    Millisecond,
    /// A millionth.
    Microsecond,
    /// A billionth.
    Nanosecond,
}

impl TimeUnit {
    /// One time gives the same bits from every unit.
    #[inline(always)]
    pub(super) fn seconds(self, count: i64) -> f64 {
        let split = |per: i64| seconds(count.div_euclid(per), count.rem_euclid(per) * (NANOSECONDS / per));
        match self {
            Self::Day => count as f64 * DAY as f64,
            Self::Second => count as f64,
            Self::Millisecond => split(1000),
            Self::Microsecond => split(1_000_000),
            Self::Nanosecond => split(NANOSECONDS),
        }
    }
}

#[inline(always)]
fn seconds(whole: i64, nanoseconds: i64) -> f64 {
    whole as f64 + nanoseconds as f64 / NANOSECONDS as f64
}

/// The kind of time that the text is, and its seconds.
pub(crate) fn parse(text: &str, order: DateOrder) -> Option<(ColumnKind, f64)> {
    // Trying each form on a word takes microseconds.
    let text = Some(text.trim()).filter(|text| text.bytes().any(|byte| byte.is_ascii_digit()))?;
    if let Some(seconds) = iso_duration(text) {
        return Some((ColumnKind::Duration, seconds));
    }
    let (mut kind, days, rest) = match (date(text, order), whole_days(text)) {
        (Some((date, rest)), _) => (ColumnKind::DateTime, date.to_epoch_days().into(), rest),
        (_, Some((days, rest))) => (ColumnKind::Duration, days, rest),
        _ => (ColumnKind::TimeOfDay, 0, text),
    };
    if rest.is_empty() {
        return (kind != ColumnKind::TimeOfDay).then(|| (kind, TimeUnit::Day.seconds(days)));
    }
    let clock = if kind == ColumnKind::TimeOfDay { rest } else { rest.strip_prefix(['T', ' '])? };
    let (time, zone) = time_of_day(clock.trim_start_matches('+'))?;
    let mut whole = days.checked_mul(DAY)?.checked_add(time.num_seconds_from_midnight().into())?;
    if !zone.is_empty() {
        whole -= i64::from(offset(zone.trim_start()).filter(|_| kind == ColumnKind::DateTime)?);
        kind = ColumnKind::Instant;
    }
    Some((kind, seconds(whole, time.nanosecond().into())))
}

/// The date at the start of the text, and what follows it. A month, as in `2024-03`, is its first day.
fn date(text: &str, order: DateOrder) -> Option<(NaiveDate, &str)> {
    let is_iso = text.as_bytes().get(4) == Some(&b'-');
    if is_iso && text.len() == 7 {
        let date = NaiveDate::from_ymd_opt(text[..4].parse().ok()?, text[5..].parse().ok()?, 1)?;
        return LIKELY_YEARS.contains(&date.year()).then_some((date, ""));
    }
    let by_order = if order == DateOrder::DayFirst { &DAY_FIRST } else { &MONTH_FIRST };
    DATES.iter().chain(by_order).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        let years = if format.ends_with('y') { CLEAR_SHORT_YEARS } else { LIKELY_YEARS };
        (years.contains(&date.year()) || is_iso && text.len() - rest.len() == 10).then_some((date, rest))
    })
}

/// The `3 days` at the start of a duration as pandas writes it, and what follows.
fn whole_days(text: &str) -> Option<(i64, &str)> {
    let (count, rest) = text.split_once(" day")?;
    Some((count.parse().ok()?, rest.trim_start_matches(['s', ','])))
}

/// A duration such as `P3DT4H` or `PT0.5S`. One with no `T`, such as `P3D`, is as likely a code.
fn iso_duration(text: &str) -> Option<f64> {
    let (days, mut rest) = text.strip_prefix('P')?.split_once('T').filter(|(_, clock)| !clock.is_empty())?;
    let mut total =
        if days.is_empty() { 0.0 } else { TimeUnit::Day.seconds(days.strip_suffix('D')?.parse().ok()?) };
    for (unit, seconds) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, after)) = rest.split_once(unit) {
            (total, rest) = (total + parse_plain(count.as_bytes())? * seconds, after);
        }
    }
    (rest.is_empty() && total.is_finite()).then_some(total)
}

fn time_of_day(text: &str) -> Option<(NaiveTime, &str)> {
    // Scores and ratios, such as `16:9`, are no times.
    let minutes = text.split_once(':')?.1.as_bytes().first_chunk::<2>()?;
    let formats = TIMES.iter().filter(|_| minutes.iter().all(u8::is_ascii_digit));
    formats.into_iter().find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())
}

/// Seconds east of UTC.
fn offset(zone: &str) -> Option<i32> {
    let mut parsed = Parsed::new();
    let zone = if zone == "UTC" { "Z" } else { zone };
    chrono::format::parse(&mut parsed, zone, StrftimeItems::new("%#z")).ok()?;
    parsed.offset()
}

/// The seconds as text that [`parse`] reads, to the microsecond. Midnight is left out of a date.
pub(crate) fn display(kind: ColumnKind, seconds: f64) -> impl Display {
    Time { kind, seconds }
}

struct Time {
    kind: ColumnKind,
    seconds: f64,
}

impl Display for Time {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_date = matches!(self.kind, ColumnKind::DateTime | ColumnKind::Instant);
        let (sign, size) =
            if is_date || self.seconds >= 0.0 { ("", self.seconds) } else { ("-", -self.seconds) };
        let microseconds = (size.floor() as i64)
            .checked_mul(1_000_000)
            .and_then(|whole| whole.checked_add(((size - size.floor()) * 1e6).round() as i64));
        let Some(time) = microseconds.and_then(DateTime::from_timestamp_micros) else {
            return write!(f, "{:e} seconds", self.seconds);
        };
        let (date, clock, days) = (time.date_naive(), time.time(), time.timestamp() / DAY);
        let plural = if days == 1 { "" } else { "s" };
        match (self.kind, clock == NaiveTime::MIN) {
            (ColumnKind::Instant, _) => write!(f, "{date} {clock} UTC"),
            (ColumnKind::DateTime, true) => write!(f, "{date}"),
            (ColumnKind::DateTime, false) => write!(f, "{date} {clock}"),
            (ColumnKind::Duration, true) => write!(f, "{sign}{days} day{plural}"),
            _ if days == 0 => write!(f, "{sign}{clock}"),
            _ if sign.is_empty() => write!(f, "{days} day{plural} {clock}"),
            _ => write!(f, "-({days} day{plural} {clock})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use ColumnKind::*;

    use super::*;

    /// 2024-03-05 00:00, from `date -u -d 2024-03-05 +%s`.
    const MARCH_5: f64 = 1_709_596_800.0;

    #[test]
    fn text_is_read_in_the_forms_that_programs_write() {
        for (text, kind, seconds) in [
            ("2024-03-05", DateTime, MARCH_5),
            ("2024/3/5", DateTime, MARCH_5),
            ("2024年3月5日", DateTime, MARCH_5),
            ("05.03.2024", DateTime, MARCH_5),
            ("5/3/24", DateTime, MARCH_5),
            ("5-Mar-2024", DateTime, MARCH_5),
            ("March 5, 2024", DateTime, MARCH_5),
            ("2024-03", DateTime, MARCH_5 - 4.0 * 86_400.0),
            ("05/03/2024 1:30 PM", DateTime, MARCH_5 + 48_600.0),
            ("2024-03-05T00:00:01.25", DateTime, MARCH_5 + 1.25),
            ("2024-03-05T08:00:00+08:00", Instant, MARCH_5),
            ("2024-03-04 19:00:00-05", Instant, MARCH_5),
            ("2024-03-05T00:00:00.000Z", Instant, MARCH_5),
            ("9999-12-31", DateTime, 253_402_214_400.0),
            ("P1DT0H55M31.5S", Duration, 89_731.5),
            ("10:30", TimeOfDay, 37_800.0),
            ("-1 days +23:00:00", Duration, -3600.0),
            ("2 days, 0:00:05", Duration, 172_805.0),
        ] {
            assert_eq!(parse(text, DateOrder::DayFirst), Some((kind, seconds)), "{text}");
        }
        for text in [
            "",
            "1.2.3",
            "16:9",
            "5-Mar-55",
            "PT",
            "P3D",
            "2024-02-30",
            "2019-20",
            "1234-5-6",
            "2024-03-05x",
            "3 days ago",
            "é024-é",
        ] {
            assert_eq!(parse(text, DateOrder::DayFirst), None, "{text}");
        }
    }

    #[test]
    fn what_is_shown_reads_back() {
        for text in [
            "2024-03-05",
            "1969-12-31 23:59:59.500",
            "2024-03-05 10:00:00 UTC",
            "10:30:00",
            "1 day",
            "3 days 04:00:00.000001",
        ] {
            let (kind, seconds) = parse(text, DateOrder::DayFirst).unwrap();
            assert_eq!(display(kind, seconds).to_string(), text);
        }
        assert_eq!(display(Duration, -3600.0).to_string(), "-01:00:00");
        assert_eq!(display(DateTime, 1e300).to_string(), "1e300 seconds");
    }
}

//! The threshold between two neighbouring values.

use std::sync::PoisonError;

use crate::data::float_at_most;
use crate::data::number::EXACT_INTEGERS;
use crate::error::Result;
use crate::memory::TryVec;
use crate::table::columns::Columns;

/// Which numbers near a midpoint read well.
#[derive(Clone, Copy, PartialEq)]
enum Precision {
    Double,
    /// Between two floats the midpoint has a long decimal form, such as 2.449999988079071. A short decimal with the
    /// same floats on each side stands in for it, such as 2.45.
    Single,
    /// Seconds. The midpoint is rounded down to a day, an hour, a minute or a second, the longest that still parts
    /// the two values.
    Time,
}

/// The threshold between two neighbouring values of a column.
pub(crate) fn in_column(columns: &Columns, column: usize, [lower, upper]: [f64; 2]) -> Result<f64> {
    let precision = match columns.schema.columns[column].kind {
        kind if kind.is_time() => Precision::Time,
        _ if columns.sample.x.is_single(column) => Precision::Single,
        _ => Precision::Double,
    };
    let threshold = between(lower, upper, precision);
    if precision == Precision::Double && needs_doubles(lower, upper) {
        columns
            .fine_thresholds
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .try_push((column, threshold))?;
    }
    Ok(threshold)
}

/// Whether rounding to floats merges the two values, or many of the whole numbers that lie between them.
#[inline]
fn needs_doubles(lower: f64, upper: f64) -> bool {
    const WHOLE_FLOATS: f64 = (1 << f32::MANTISSA_DIGITS) as f64;
    /// Rows in a gap of more steps of a float than this seldom fall on the one that holds the threshold.
    const WIDE_GAP: f64 = 10_000.0;
    let size = lower.abs().max(upper.abs());
    let are_crowded = || {
        upper - lower < WIDE_GAP * size / WHOLE_FLOATS
            && size < EXACT_INTEGERS
            && lower.fract() == 0.0
            && upper.fract() == 0.0
    };
    lower as f32 == upper as f32 || size > WHOLE_FLOATS && (size > f32::MAX.into() || are_crowded())
}

/// The midpoint, or a rounder number near it, with `lower <= t < upper`.
fn between(lower: f64, upper: f64, precision: Precision) -> f64 {
    let middle = lower.midpoint(upper) + 0.0;
    let plain = if middle < upper { middle } else { lower };
    match precision {
        Precision::Double => plain,
        Precision::Single => shortened(middle),
        Precision::Time => {
            let mut rounded =
                [86_400.0, 3600.0, 60.0, 1.0].into_iter().map(|step| (plain / step).floor() * step + 0.0);
            rounded.find(|time| (lower..upper).contains(time)).unwrap_or(plain)
        }
    }
}

fn shortened(middle: f64) -> f64 {
    const POWERS_OF_TEN: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17,
        1e18, 1e19, 1e20, 1e21, 1e22,
    ];
    let below = float_at_most(middle);
    let gap = f64::from(below)..f64::from(below.next_up());
    // 77/256 is about log10(2), so this starts from five or six significant digits.
    let exponent = (middle.abs().to_bits() >> 52) as i32 - 1023;
    let scales =
        usize::try_from(4 - ((exponent * 77) >> 8)).ok().and_then(|first| POWERS_OF_TEN.get(first..));
    let rounded_up = |scale: &f64| {
        let whole = (gap.start * scale) as i64;
        (whole + i64::from((whole as f64) < gap.start * scale)) as f64 / scale
    };
    scales
        .unwrap_or_default()
        .iter()
        .take(5)
        .map(rounded_up)
        .find(|short| gap.contains(short))
        .unwrap_or(middle)
}

#[cfg(test)]
mod tests {
    use super::Precision::Single;
    use super::between;

    #[test]
    fn a_short_threshold_parts_floats_as_the_midpoint_does() {
        assert_eq!(between(1.9f32.into(), 3.0, Single), 2.45);
        assert_eq!(between(-1.0, 1.0, Single), 0.0);
        assert_eq!(between(2.0, 10.0, Single), 6.0);
        for bits in (0..u32::MAX).step_by(65_521) {
            let lower = f32::from_bits(bits);
            for upper in [lower.next_up(), lower.abs() * 1.7 + 1e-30]
                .into_iter()
                .filter(|upper| upper.is_finite() && lower.is_finite())
            {
                let (middle, short) =
                    (f64::from(lower).midpoint(upper.into()), between(lower.into(), upper.into(), Single));
                for near in
                    [lower, upper, (middle as f32).next_down(), middle as f32, (middle as f32).next_up()]
                {
                    assert_eq!(f64::from(near) <= short, f64::from(near) <= middle, "{lower} {upper}");
                }
            }
        }
    }
}

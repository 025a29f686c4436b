//! Finds out whether a column holds whole numbers.

use fearless_simd::{Level, dispatch};

use crate::data::Value;
use crate::data::number::{ROUNDER, is_code};
use crate::error::Result;
use crate::memory::TryVec;

/// Whether every value [can be a category's code](is_code).
pub(crate) fn are_codes<T: Value>(level: Level, values: &[T]) -> bool {
    dispatch!(level, _ => values.iter().fold(0u64, |faults, &value| faults | u64::from(!is_code(value.into()))))
        == 0
}

/// Fills `offsets` with how far each value is above one that is below them all, or 0 if it is missing, and returns the
/// least and the greatest of those that are not. It gives up unless they are whole, and less than `range` apart.
pub(crate) fn offsets<T: Value>(
    level: Level,
    values: &[T],
    range: usize,
    offsets: &mut Vec<u16>,
) -> Result<Option<[u16; 2]>> {
    const MIDDLE: f64 = 32_768.0;
    let Some(first) = values.iter().map(|&value| value.into()).find(|value: &f64| !value.is_nan()) else {
        return Ok(None);
    };
    // Most other columns are found out by their first few values.
    let (base, (head, rest)) = (first - MIDDLE, values.split_at(values.len().min(16)));
    let (mut below_least, mut most) = (u16::MAX, 0);
    offsets.clear();
    for values in [head].into_iter().chain(rest.chunks(2048)) {
        let start = offsets.len();
        offsets.try_resize(start + values.len(), 0)?;
        let offsets = &mut offsets[start..];
        let faults = dispatch!(level, _ => {
            let faults = offsets.iter_mut().zip(values).fold(0u64, |faults, (offset, &value)| {
                let value: f64 = value.into();
                let rounded = value - base + ROUNDER;
                let whole = rounded - ROUNDER;
                let fits = (base + whole == value) & (whole > 0.0) & (whole < 2.0 * MIDDLE);
                *offset = if fits { rounded.to_bits() as u16 } else { 0 };
                faults | u64::from(!(fits | value.is_nan()))
            });
            (below_least, most) = offsets.iter().fold((below_least, most), |(below, most), &offset| {
                (below.min(offset.wrapping_sub(1)), most.max(offset))
            });
            faults
        });
        if faults != 0 || usize::from(most.saturating_sub(below_least)) > range {
            return Ok(None);
        }
    }
    Ok(Some([below_least + 1, most]))
}

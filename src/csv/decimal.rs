//! Reads plain decimals such as `-12` and `3.25` eight digits at a time, with no branch on the sign.

use std::ops::Range;

/// As many as always fit a `u64`.
const MOST_DIGITS: usize = 19;
const ONES: u64 = u64::MAX / 0xff;

const POWERS: [u64; MOST_DIGITS] = {
    let (mut powers, mut places) = ([1; MOST_DIGITS], 1);
    while places < MOST_DIGITS {
        powers[places] = 10 * powers[places - 1];
        places += 1;
    }
    powers
};

/// For each power of ten, `2^shift / power` rounded down, with `shift` such that its top bit is set, and `shift`.
const RECIPROCALS: [(u64, u32); MOST_DIGITS] = {
    let (mut reciprocals, mut places) = ([(1 << 63, 63); MOST_DIGITS], 1);
    while places < MOST_DIGITS {
        let shift = 64 + POWERS[places].ilog2();
        reciprocals[places] = (((1 << shift) / POWERS[places] as u128) as u64, shift);
        places += 1;
    }
    reciprocals
};

/// The correctly rounded value of `text[span]`, or `None` to leave the cell to the general parser. With no `mark`
/// only whole numbers are read. Needs eight bytes of any kind after the span.
#[inline(always)]
pub(super) fn parse(text: &[u8], Range { start, end }: Range<usize>, mark: Option<u8>) -> Option<f64> {
    let negative = match text.get(start..end)? {
        &[digit @ b'0'..=b'9'] => return Some(f64::from(digit - b'0')),
        cell => *cell.first()? == b'-',
    };
    let start = start + usize::from(negative);
    let head = Digits::at(text, start)?;
    let whole_digits = (head.faults().trailing_zeros() as usize / 8).min(end - start);
    if whole_digits == 0 {
        return None;
    }
    let point = start + whole_digits;
    let size = if point == end {
        head.first(whole_digits).value() as i64 as f64
    } else {
        let places = end - point - 1;
        if Some(text[point]) != mark || places == 0 || whole_digits + places > MOST_DIGITS {
            return None;
        }
        // The first eight digits, without the mark.
        let taken = places.min(8 - whole_digits);
        let fraction = Digits::at(text, point + 1)?.first(taken);
        if fraction.faults() != 0 {
            return None;
        }
        let leading = Digits(head.first(whole_digits).0 >> (8 * taken) | fraction.0).value();
        if taken == places {
            // Both numbers are exact as doubles.
            leading as i64 as f64 / POWERS[places] as i64 as f64
        } else {
            divide(append_digits(leading, text, point + 1 + taken..end)?, places)?
        }
    };
    Some(f64::from_bits(size.to_bits() | u64::from(negative) << 63))
}

/// Appends up to 16 digits. Always takes two steps, since the lengths of a column's cells cannot be predicted.
#[inline(always)]
fn append_digits(mut number: u64, text: &[u8], Range { mut start, end }: Range<usize>) -> Option<u64> {
    for _ in 0..2 {
        let count = (end - start).min(8);
        let digits = Digits::at(text, start)?.first(count);
        if digits.faults() != 0 {
            return None;
        }
        number = number * POWERS[count] + digits.value();
        start += count;
    }
    Some(number)
}

/// `number / 10^places`, unless it is too near the middle of two doubles to round.
#[inline(always)]
fn divide(number: u64, places: usize) -> Option<f64> {
    let (reciprocal, shift) = RECIPROCALS[places];
    let zeros = (number | 1).leading_zeros();
    // The true quotient, scaled by a power of two, is at least `low` and less than `low + 2`.
    let low = ((u128::from(number << zeros) * u128::from(reciprocal)) >> 66) as i64;
    let scale = f64::from_bits(u64::from(1023 + 66 - shift - zeros) << 52);
    (low as f64 == (low + 2) as f64).then_some(low as f64 * scale)
}

/// Eight bytes, the first lowest, in which each digit has its value.
#[derive(Clone, Copy)]
struct Digits(u64);

impl Digits {
    #[inline(always)]
    fn at(text: &[u8], start: usize) -> Option<Self> {
        Some(Self(u64::from_le_bytes(*text.get(start..)?.first_chunk()?) ^ (ONES * 0x30)))
    }

    /// The first `count` bytes, after leading zeros.
    #[inline(always)]
    fn first(self, count: usize) -> Self {
        Self(self.0.unbounded_shl(64 - 8 * count as u32))
    }

    /// The lowest bit that is set, if any, lies in the first byte that is not a digit.
    #[inline(always)]
    fn faults(self) -> u64 {
        (self.0.wrapping_add(ONES * 0x76) | self.0) & (ONES * 0x80)
    }

    #[inline(always)]
    fn value(self) -> u64 {
        let pairs = (self.0.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
        fours.wrapping_mul(10_000 << 32 | 1) >> 32
    }
}

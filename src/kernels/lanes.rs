//! Eight doubles at a time. Only correctly rounded operations are used, so every instruction set gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{f64x8, prelude::*, u64x8};

use crate::exact;
use crate::loss::sums::{self, EMPTY, LANES, Lanes};

impl<S: Simd> sums::Real for f64x8<S> {
    type Token = S;

    #[inline(always)]
    fn constant(simd: S, value: f64) -> Self {
        splat(simd, value)
    }

    #[inline(always)]
    fn load(simd: S, lanes: &Lanes) -> Self {
        load(simd, lanes)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.max(other)
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn if_above(self, limit: f64, then: Self, otherwise: Self) -> Self {
        self.simd_gt(limit).select(then, otherwise)
    }

    #[inline(always)]
    fn log2(self) -> Self {
        log2(self.simd, self)
    }

    #[inline(always)]
    fn reciprocal(self) -> Self {
        splat(self.simd, 1.0) / self.max(EMPTY)
    }
}

impl<S: Simd> exact::Term for f64x8<S> {
    const LANES: usize = LANES;

    #[inline(always)]
    fn with(self, lanes: &[f64]) -> Self {
        Self::from_slice(self.simd, lanes)
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        self.as_slice()
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        self.max(other)
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f64x8<S> {
    f64x8::load_array_ref(simd, lanes)
}

#[inline(always)]
pub(super) fn splat<S: Simd>(simd: S, value: f64) -> f64x8<S> {
    f64x8::splat(simd, value)
}

#[inline(always)]
pub(super) fn add_to<S: Simd>(simd: S, lanes: &mut Lanes, amount: f64x8<S>) {
    (load(simd, lanes) + amount).store_array(lanes);
}

/// The indices of the set bits, rising.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}

/// The base-2 logarithm to within rounding. It is finite at 0, so that 0 log 0 is 0.
#[inline(always)]
fn log2<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    const FRACTION_BITS: u32 = 52;
    const TWO_TO_52: f64 = (1u64 << FRACTION_BITS) as f64;
    let low = FRAC_1_SQRT_2.to_bits();
    let bits: u64x8<S> = x.bitcast::<u64x8<S>>() + (1f64.to_bits() - low);
    let exponent =
        ((bits >> FRACTION_BITS) | TWO_TO_52.to_bits()).bitcast::<f64x8<S>>() - (TWO_TO_52 + 1023.0);
    let near_one: f64x8<S> = ((bits & ((1u64 << FRACTION_BITS) - 1)) + low).bitcast();
    // ln m = 2 (s + s^3/3 + s^5/5 + ...), where s = (m - 1) / (m + 1) is at most 0.172 in size.
    let s = (near_one - 1.0) / (near_one + 1.0);
    let (square, mut series) = (s * s, splat(simd, 2.0 * LOG2_E / 19.0));
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series.mul_add_precise(square, 2.0 * LOG2_E / odd);
    }
    series.mul_add_precise(s, exponent)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn log2_matches_the_standard_library() {
        for step in 1..20_000 {
            let x = f64::from(step).powi(3) * 1e-12;
            let ours = dispatch!(Level::new(), simd => log2(simd, splat(simd, x)).to_array()[0]);
            assert!((ours - x.log2()).abs() <= 5e-16 * x.log2().abs().max(1.0), "log2({x}) = {ours}");
        }
    }
}

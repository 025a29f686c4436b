//! Impurity, and how much a two-way split lowers it, for eight splits at a time.
//!
//! A set of rows is known by its *planes*. Plane 0 is its weight. For classes, plane `k` is the weight of the
//! node's classes from the `k`th on; for regression, plane 1 is its moment.
//!
//! Only correctly rounded operations are used, so every instruction set gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use fearless_simd::{f64x8, prelude::*, u64x8};

use crate::Criterion;

pub(crate) const LANES: usize = 8;
pub(crate) type Lanes = [f64; LANES];

/// Stands for the gain of a split that is not allowed.
pub(crate) const NO_GAIN: f64 = -1.0;
/// Gains that are closer than this share of the node's impurity tie.
pub(crate) const TIE: f64 = 1e-12;
/// Keeps an empty side from dividing by zero; far below any weight in search units.
const EMPTY: f64 = 1e-100;

/// The Gini impurity, or the entropy in bits, of class weights that add up to `total`.
#[inline]
pub(crate) fn impurity(criterion: Criterion, weights: impl Iterator<Item = f64>, total: f64) -> f64 {
    let shares = weights.map(|weight| weight / total).filter(|&share| share > 0.0);
    match criterion {
        Criterion::Entropy => 0.0 - shares.map(|share| share * libm::log2(share)).sum::<f64>(),
        _ => shares.map(|share| share * (1.0 - share)).sum(),
    }
}

/// Most calls are for small whole counts, which a table holds.
pub(crate) fn x_log2_x(x: f64) -> f64 {
    fn compute(x: f64) -> f64 {
        if x > 0.0 { x * libm::log2(x) } else { 0.0 }
    }
    static SMALL: std::sync::LazyLock<[f64; 512]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|count| compute(count as f64)));
    match SMALL.get(x as u32 as usize) {
        Some(&known) if f64::from(x as u32) == x => known,
        _ => compute(x),
    }
}

/// Orders gains of different nodes, and all but always gives one rank to those that differ by rounding alone.
pub(crate) fn rank(gain: f64) -> u64 {
    (gain.to_bits() + (1 << 15)) >> 16
}

/// The weight of each class, from planes.
#[inline]
pub(crate) fn class_weights(planes: &[f64]) -> impl Iterator<Item = f64> + Clone {
    (0..planes.len()).map(|class| planes[class] - planes.get(class + 1).unwrap_or(&0.0))
}

/// Scores the splits of one node.
#[derive(Clone, Copy)]
pub(crate) struct Scorer<'a> {
    pub criterion: Criterion,
    /// The node's planes.
    pub totals: &'a [f64],
    /// The least weight on a side; above 0.
    pub min_weight: f64,
    /// In search units.
    pub impurity: f64,
    per_weight: f64,
}

impl<'a> Scorer<'a> {
    #[inline]
    pub fn new(criterion: Criterion, totals: &'a [f64], impurity: f64, min_weight: f64) -> Self {
        Self { criterion, totals, min_weight: min_weight.max(EMPTY), impurity, per_weight: 1.0 / totals[0] }
    }

    /// The fall in impurity when `left` parts from the other rows, or [`NO_GAIN`] if a side is too light.
    /// Swapping the sides gives the same bits.
    #[inline(always)]
    pub fn gain<S: Simd>(&self, simd: S, left: &[Lanes]) -> f64x8<S> {
        let totals = &self.totals[..left.len()];
        let left_weight = load(simd, &left[0]);
        let right_weight = splat(simd, totals[0]) - left_weight;
        let mut sum = splat(simd, 0.0);
        let gain = if self.criterion == Criterion::Entropy {
            let (per_left, per_right) = (reciprocal(simd, left_weight), reciprocal(simd, right_weight));
            for class in 0..left.len() {
                let own = of_class(simd, left, class);
                let rest = splat(simd, class_total(totals, class)) - own;
                sum += own * log2(simd, own * per_left) + rest * log2(simd, rest * per_right);
            }
            (sum * self.per_weight + self.impurity).max(0.0)
        } else {
            for channel in self.first_channel()..left.len() {
                let own = of_class(simd, left, channel);
                let rest = splat(simd, class_total(totals, channel)) - own;
                let contrast = own * right_weight - rest * left_weight;
                sum += contrast * contrast;
            }
            sum * (self.per_weight * self.per_weight) / (left_weight * right_weight)
        };
        left_weight.min(right_weight).simd_ge(self.min_weight).select(gain, splat(simd, NO_GAIN))
    }

    /// At least the gain of `left` plus any part of `block`, rounding included. For regression, `block` has a
    /// third plane: the sum of the moments' sizes.
    #[inline(always)]
    pub fn bound<S: Simd>(&self, simd: S, left: &[Lanes], block: &[Lanes]) -> f64x8<S> {
        let totals = &self.totals[..left.len()];
        let (weight, block_weight) = (splat(simd, totals[0]), load(simd, &block[0]));
        let (start, mut sum) = (load(simd, &left[0]), splat(simd, 0.0));
        let end = start + block_weight;
        if self.criterion == Criterion::Entropy {
            // Each class's term is convex, so it peaks where none or all of the class, and of the others, has moved.
            for class in 0..left.len() {
                let (own, moved) = (of_class(simd, left, class), of_class(simd, block, class));
                let total = splat(simd, class_total(totals, class));
                let mut most = splat(simd, f64::MIN);
                for (own, side) in
                    [(own, start), (own + moved, end), (own + moved, start + moved), (own, end - moved)]
                {
                    let (rest, other_side) = (total - own, weight - side);
                    let term = own * log2(simd, own * reciprocal(simd, side))
                        + rest * log2(simd, rest * reciprocal(simd, other_side));
                    most = most.max(term);
                }
                sum += most;
            }
            return sum * self.per_weight + (self.impurity + 1e-12);
        }
        let rounding = 1e-14 * totals[0] * totals[0];
        for channel in self.first_channel()..left.len() {
            let total = class_total(totals, channel);
            let contrast = of_class(simd, left, channel) * weight - start * total;
            let (rise, fall) = if self.criterion == Criterion::SquaredError {
                let (net, size, drift) =
                    (load(simd, &block[1]), load(simd, &block[2]), block_weight * total.abs());
                ((size + net) * (0.5 * totals[0]) + drift, (size - net) * (0.5 * totals[0]) + drift)
            } else {
                let moved = of_class(simd, block, channel);
                (moved * (totals[0] - total), (block_weight - moved) * total)
            };
            let farthest = (contrast + rise).max(fall - contrast) + rounding;
            sum += farthest * farthest;
        }
        let narrowest = (start * (weight - start)).min(end * (weight - end));
        sum * (self.per_weight * self.per_weight * (1.0 + 1e-10)) * reciprocal(simd, narrowest)
    }

    /// Gini impurity is the summed variance of the class indicators. Regression has one such channel, in plane 1.
    #[inline(always)]
    fn first_channel(&self) -> usize {
        usize::from(self.criterion == Criterion::SquaredError)
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, lanes: &Lanes) -> f64x8<S> {
    f64x8::load_array_ref(simd, lanes)
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f64) -> f64x8<S> {
    f64x8::splat(simd, value)
}

#[inline(always)]
pub(crate) fn add_to<S: Simd>(simd: S, lanes: &mut Lanes, amount: f64x8<S>) {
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

#[inline(always)]
fn of_class<S: Simd>(simd: S, planes: &[Lanes], class: usize) -> f64x8<S> {
    let from_here = load(simd, &planes[class]);
    if class + 1 < planes.len() { from_here - load(simd, &planes[class + 1]) } else { from_here }
}

#[inline(always)]
fn class_total(totals: &[f64], class: usize) -> f64 {
    if class + 1 < totals.len() { totals[class] - totals[class + 1] } else { totals[class] }
}

#[inline(always)]
fn reciprocal<S: Simd>(simd: S, weight: f64x8<S>) -> f64x8<S> {
    splat(simd, 1.0) / weight.max(EMPTY)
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

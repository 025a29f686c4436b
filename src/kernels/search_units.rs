//! Turns a node's weights and numbers into search units: scaled to the node, and rounded so that sums are exact.

use fearless_simd::{Level, dispatch};

use super::lanes::splat;
use crate::exact::{Grid, Sum, Term, power_of_two};
use crate::loss::sums::LANES;

/// From this many rows, it pays to work on several at a time.
const VECTOR_ROWS: usize = 2 * LANES;

/// Calls a function whose first argument is a zero, with a double or a vector as suits `rows`. The result is the same.
macro_rules! by_lanes {
    ($level:expr, $rows:expr, $call:ident($($argument:expr),+)) => {
        if $rows < VECTOR_ROWS {
            $call(0.0, $($argument),+)
        } else {
            dispatch!($level, simd => $call(splat(simd, 0.0), $($argument),+))
        }
    };
}

/// What is known of a node's numbers once they have become moments.
pub(crate) struct Moments {
    pub mean: f64,
    pub is_constant: bool,
    /// The distance that 1 stands for.
    pub unit: f64,
    /// In search units, as is `sum`.
    pub variance: f64,
    pub sum: f64,
}

/// The sum of the weights, whatever their order.
#[inline]
pub(crate) fn total(level: Level, weights: &mut [f64]) -> f64 {
    by_lanes!(level, weights.len(), total_by(weights))
}

/// The weight that 1 stands for in a node of this `total`.
#[inline]
pub(crate) fn weight_unit(total: f64) -> f64 {
    power_of_two(total)
}

/// The most that rounding adds to a sum of the moments of a node of so many `rows` and this `total` weight.
pub(crate) fn moment_rounding(rows: usize, total: f64) -> f64 {
    (rows + 4) as f64 * Grid::new(total).step()
}

/// Turns some of the weights of a node of this `total` into search units, never 0, and returns their sum.
#[inline]
pub(crate) fn round_weights(level: Level, weights: &mut [f64], total: f64) -> f64 {
    by_lanes!(level, weights.len(), round_weights_by(weights, total))
}

/// Turns a node's numbers into moments, unless they are all alike. The weights are in search units.
#[inline]
pub(crate) fn into_moments(
    level: Level,
    numbers: &mut [f64],
    weights: Option<&[f64]>,
    total: f64,
) -> Moments {
    by_lanes!(level, numbers.len(), into_moments_by(numbers, weights.unwrap_or_default(), total))
}

#[inline(always)]
fn round_weights_by<T: Term>(zero: T, weights: &mut [f64], total: f64) -> f64 {
    let (scale, mut sum) = (1.0 / weight_unit(total), zero);
    let grid = Grid::new(total * scale);
    each_term(
        zero,
        weights,
        &[],
        #[inline(always)]
        |weight, counts| {
            let rounded = grid.round(weight * scale).greater(zero + grid.step());
            sum = sum + rounded * counts;
            Some(rounded)
        },
    );
    sum.sum()
}

#[inline(always)]
fn into_moments_by<T: Term>(zero: T, numbers: &mut [f64], weights: &[f64], total: f64) -> Moments {
    let (least, most) = extremes(zero, numbers);
    if least == most {
        return Moments { mean: least, is_constant: true, unit: 1.0, variance: 0.0, sum: 0.0 };
    }
    // Distances are below 1 from here on, whatever the scale and the offset of y.
    let unit = 2.0 * power_of_two(most - least);
    let (scale, mut sum) = (1.0 / unit, Sum::new(zero, total, numbers.len()));
    each_term(
        zero,
        numbers,
        weights,
        #[inline(always)]
        |value, weight| {
            sum.add((value - least) * scale * weight);
            None
        },
    );
    let centre = sum.total() / total;
    let (mut squares, grid, mut sum) = (Sum::new(zero, total, numbers.len()), Grid::new(total), zero);
    each_term(
        zero,
        numbers,
        weights,
        #[inline(always)]
        |value, weight| {
            let distance = (value - least) * scale - centre;
            let moment = grid.round(distance * weight);
            squares.add(distance * weight * distance);
            sum = sum + moment;
            Some(moment)
        },
    );
    let mean = (least + centre * unit).min(most);
    Moments { mean, is_constant: false, unit, variance: squares.total() / total, sum: sum.sum() }
}

/// Calls `visit` with the terms and their weights, which are 1 if there are none, and stores any that it returns in
/// their place. The last vector is filled up with terms that come twice, whose weights are then 0. There must be a
/// whole vector.
#[inline(always)]
fn each_term<T: Term>(zero: T, terms: &mut [f64], weights: &[f64], mut visit: impl FnMut(T, T) -> Option<T>) {
    const COUNTED: [[f64; LANES]; 2] = [[0.0; LANES], [1.0; LANES]];
    let (left_over, last) = (terms.len() % T::LANES, terms.len().saturating_sub(T::LANES));
    let (mut earlier, mut tail) = (None, None);
    if left_over > 0 {
        let counts = zero.with(&COUNTED.as_flattened()[left_over..][..T::LANES]);
        tail = visit(zero.with(&terms[last..]), weights_at(zero, weights, last) * counts);
    }
    for (index, terms) in terms.chunks_exact_mut(T::LANES).enumerate() {
        earlier = visit(zero.with(terms), weights_at(zero, weights, index * T::LANES));
        earlier.iter().for_each(|new| terms.copy_from_slice(new.lanes()));
    }
    // The last whole vector is stored again, over the terms that came twice.
    if let (Some(tail), Some(earlier)) = (tail, earlier) {
        terms[last..].copy_from_slice(tail.lanes());
        terms[last - left_over..][..T::LANES].copy_from_slice(earlier.lanes());
    }
}

#[inline(always)]
fn weights_at<T: Term>(zero: T, weights: &[f64], first: usize) -> T {
    if weights.is_empty() { zero + 1.0 } else { zero.with(&weights[first..first + T::LANES]) }
}

#[inline(always)]
fn total_by<T: Term>(zero: T, weights: &mut [f64]) -> f64 {
    let mut sum = Sum::new(zero, extremes(zero, weights).1 * weights.len() as f64, weights.len());
    each_term(
        zero,
        weights,
        &[],
        #[inline(always)]
        |weight, counts| {
            sum.add(weight * counts);
            None
        },
    );
    sum.total()
}

#[inline(always)]
fn extremes<T: Term>(zero: T, terms: &mut [f64]) -> (f64, f64) {
    let (mut negated_least, mut most) = (zero + f64::MIN, zero + f64::MIN);
    each_term(
        zero,
        terms,
        &[],
        #[inline(always)]
        |term, _| {
            (negated_least, most) = (negated_least.greater(zero - term), most.greater(term));
            None
        },
    );
    let greatest = |terms: T| terms.lanes().iter().copied().fold(f64::MIN, Term::greater);
    (0.0 - greatest(negated_least), greatest(most))
}

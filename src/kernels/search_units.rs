//! Turns a node's weights and numbers into search units: scaled to the node, and rounded so that sums are exact.

use fearless_simd::{Level, dispatch};

use crate::exact::{Grid, Sum, power_of_two};
use crate::loss::sums::LANES;

/// From this many rows, it pays to work on several at a time.
const VECTOR_ROWS: usize = 48;

/// Calls a function that is generic in its number of lanes with as many as suit `rows`. The result is the same.
macro_rules! by_lanes {
    ($level:expr, $rows:expr, $call:ident $arguments:tt) => {
        if $rows < VECTOR_ROWS { $call::<1> $arguments } else { dispatch!($level, _ => $call::<LANES> $arguments) }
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
fn round_weights_by<const N: usize>(weights: &mut [f64], total: f64) -> f64 {
    let (scale, mut sums) = (1.0 / weight_unit(total), [0.0; N]);
    let grid = Grid::new(total * scale);
    each_term::<N>(
        weights,
        &[],
        #[inline(always)]
        |lane, weight, _| {
            *weight = greater(grid.round(*weight * scale), grid.step());
            sums[lane] += *weight;
        },
    );
    sums.iter().sum()
}

#[inline(always)]
fn into_moments_by<const N: usize>(numbers: &mut [f64], weights: &[f64], total: f64) -> Moments {
    let (least, most) = extremes::<N>(numbers);
    if least == most {
        return Moments { mean: least, is_constant: true, unit: 1.0, variance: 0.0, sum: 0.0 };
    }
    // Distances are below 1 from here on, whatever the scale and the offset of y.
    let unit = 2.0 * power_of_two(most - least);
    let (scale, mut sum) = (1.0 / unit, Sum::<N>::new(total, numbers.len()));
    each_term::<N>(
        numbers,
        weights,
        #[inline(always)]
        |lane, value, weight| {
            *value = (*value - least) * scale;
            sum.add(lane, *value * weight);
        },
    );
    let centre = sum.total() / total;
    let (mut squares, grid, mut sums) = (Sum::<N>::new(total, numbers.len()), Grid::new(total), [0.0; N]);
    each_term::<N>(
        numbers,
        weights,
        #[inline(always)]
        |lane, value, weight| {
            let moment = (*value - centre) * weight;
            squares.add(lane, moment * (*value - centre));
            *value = grid.round(moment);
            sums[lane] += *value;
        },
    );
    let mean = (least + centre * unit).min(most);
    Moments { mean, is_constant: false, unit, variance: squares.total() / total, sum: sums.iter().sum() }
}

/// Calls `visit` with a lane, a term and its weight, which is 1 if there are none, in a shape that vectorises.
#[inline(always)]
fn each_term<const N: usize>(
    terms: &mut [f64],
    weights: &[f64],
    mut visit: impl FnMut(usize, &mut f64, f64),
) {
    let ((vectors, tail), (weight_vectors, weight_tail)) =
        (terms.as_chunks_mut::<N>(), weights.as_chunks::<N>());
    for (index, vector) in vectors.iter_mut().enumerate() {
        let weights = weight_vectors.get(index).map_or([1.0; N], |weights| *weights);
        for lane in 0..N {
            visit(lane, &mut vector[lane], weights[lane]);
        }
    }
    for (index, term) in tail.iter_mut().enumerate() {
        visit(0, term, weight_tail.get(index).map_or(1.0, |&weight| weight));
    }
}

#[inline(always)]
fn total_by<const N: usize>(weights: &mut [f64]) -> f64 {
    let mut sum = Sum::<N>::new(extremes::<N>(weights).1 * weights.len() as f64, weights.len());
    each_term::<N>(
        weights,
        &[],
        #[inline(always)]
        |lane, weight, _| sum.add(lane, *weight),
    );
    sum.total()
}

#[inline(always)]
fn extremes<const N: usize>(terms: &mut [f64]) -> (f64, f64) {
    let (mut negated_least, mut most) = ([f64::MIN; N], [f64::MIN; N]);
    each_term::<N>(
        terms,
        &[],
        #[inline(always)]
        |lane, term, _| {
            (negated_least[lane], most[lane]) =
                (greater(negated_least[lane], -*term), greater(most[lane], *term));
        },
    );
    (0.0 - negated_least.into_iter().fold(f64::MIN, greater), most.into_iter().fold(f64::MIN, greater))
}

/// One instruction, where `f64::max` needs several for the sake of NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

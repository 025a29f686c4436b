//! The sums by which a split search knows a set of rows, and the numbers that a gain is worked out in.
//!
//! Sum 0 is the rows' weight. For classes, sum `k` is the weight of the node's classes from the `k`th on. For numbers,
//! sum 1 is the *moment*: weight times the distance of y from the node's mean.

use std::ops::{Add, Div, Mul, Sub};

/// The splits that are scored at once.
pub(crate) const LANES: usize = 8;
pub(crate) type Lanes = [f64; LANES];

/// Gains that are closer than this share of the node's impurity tie.
pub(crate) const TIE: f64 = 1e-12;
/// Stands for the gain of a split that is not allowed.
pub(crate) const NO_GAIN: f64 = -1.0;
/// Keeps an empty side from dividing by zero; far below any weight in a search.
pub(crate) const EMPTY: f64 = 1e-100;

/// Orders gains of different nodes, and all but always gives one rank to those that differ by rounding alone.
pub(crate) fn rank(gain: f64) -> u64 {
    (gain.to_bits() + (1 << 15)) >> 16
}

/// A number for each of [`LANES`] splits. Every operation gives the same bits on every instruction set.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    /// Proves that the processor has the instructions.
    type Token: Copy;

    fn constant(token: Self::Token, value: f64) -> Self;
    fn load(token: Self::Token, lanes: &Lanes) -> Self;
    fn greater(self, other: Self) -> Self;
    fn lesser(self, other: Self) -> Self;
    /// `then` where it is above `limit`, and `otherwise` elsewhere.
    fn if_above(self, limit: f64, then: Self, otherwise: Self) -> Self;
    /// It is finite at 0, so that 0 log 0 is 0.
    fn log2(self) -> Self;
    /// Of a weight. It is finite at 0.
    fn reciprocal(self) -> Self;
}

/// The sums of [`LANES`] sets of rows.
#[derive(Clone, Copy)]
pub(crate) struct Sums<'a, V: Real> {
    pub token: V::Token,
    pub lanes: &'a [Lanes],
}

impl<V: Real> Sums<'_, V> {
    #[inline(always)]
    pub fn constant(self, value: f64) -> V {
        V::constant(self.token, value)
    }

    #[inline(always)]
    fn get(self, index: usize) -> V {
        V::load(self.token, &self.lanes[index])
    }

    #[inline(always)]
    pub fn weight(self) -> V {
        self.get(0)
    }

    /// The weight of the node's `index`th class.
    #[inline(always)]
    pub fn class(self, index: usize) -> V {
        if index + 1 < self.lanes.len() { self.get(index) - self.get(index + 1) } else { self.get(index) }
    }

    #[inline(always)]
    pub fn moment(self) -> V {
        self.get(1)
    }

    /// The sum of the sizes of the rows' moments, which only a block has.
    #[inline(always)]
    pub fn moment_sizes(self) -> V {
        self.get(2)
    }
}

/// The sums of a whole node.
#[derive(Clone, Copy)]
pub(crate) struct Totals<'a> {
    pub sums: &'a [f64],
    pub impurity: f64,
    /// 1 over the weight.
    pub per_weight: f64,
    pub rate: &'a Rate,
}

/// What a loss needs if it depends on the size of y, and not only on its spread.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rate {
    /// The node's mean, in the units of the moments.
    pub mean: f64,
    /// Turns a loss in those units into a gain.
    pub scale: f64,
    /// A sum of y that is no more than this may be 0.
    pub rounding: f64,
}

impl<'a> Totals<'a> {
    #[inline]
    pub fn new(sums: &'a [f64], impurity: f64) -> Self {
        Self {
            sums,
            impurity,
            per_weight: 1.0 / sums[0],
            rate: &Rate { mean: 0.0, scale: 0.0, rounding: 0.0 },
        }
    }

    /// Tells the compiler that there are as many sums as `left` has, which it often knows.
    #[inline(always)]
    pub(super) fn matching<V: Real>(self, left: Sums<V>) -> Self {
        Self { sums: &self.sums[..left.lanes.len()], ..self }
    }

    #[inline(always)]
    pub fn weight(self) -> f64 {
        self.sums[0]
    }

    #[inline(always)]
    pub fn classes(self) -> usize {
        self.sums.len()
    }

    #[inline(always)]
    pub fn class(self, index: usize) -> f64 {
        if index + 1 < self.sums.len() { self.sums[index] - self.sums[index + 1] } else { self.sums[index] }
    }

    #[inline(always)]
    pub fn moment(self) -> f64 {
        self.sums[1]
    }

    /// Gains that are closer than this tie.
    #[inline(always)]
    pub fn tolerance(self) -> f64 {
        self.impurity * TIE
    }
}

/// The weight of each class, from one set's sums.
#[inline]
pub(crate) fn class_weights(sums: &[f64]) -> impl Iterator<Item = f64> + Clone {
    (0..sums.len()).map(|class| sums[class] - sums.get(class + 1).unwrap_or(&0.0))
}

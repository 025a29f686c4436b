//! Sums that do not depend on the order of their terms.
//!
//! Terms are rounded to a grid coarse enough that every partial sum fits an `f64` exactly. Two columns that part
//! the rows alike then score exactly alike, and neither threads nor vector width can change a bit.

use std::ops::{Add, Mul, Sub};

/// The greatest power of two that is at most `size`, kept inside the normal range.
#[inline]
pub(crate) fn power_of_two(size: f64) -> f64 {
    leading_bit(size).max(f64::MIN_POSITIVE)
}

/// 0 for a subnormal number.
#[inline]
fn leading_bit(size: f64) -> f64 {
    f64::from_bits(size.to_bits() & f64::INFINITY.to_bits())
}

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// Adding and then taking away this number rounds to the grid.
    offset: f64,
}

impl Grid {
    /// A grid for terms whose sizes add up to at most `bound`.
    #[inline]
    pub fn new(bound: f64) -> Self {
        Self { offset: 6.0 * leading_bit(bound) }
    }

    #[inline(always)]
    pub fn round<T: Term>(self, term: T) -> T {
        (term + self.offset) - self.offset
    }

    #[inline]
    pub fn step(self) -> f64 {
        leading_bit(self.offset) * f64::EPSILON
    }
}

/// A double, or a vector of them.
pub(crate) trait Term:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
{
    const LANES: usize;

    /// One of the same kind with these values.
    fn with(self, lanes: &[f64]) -> Self;
    fn lanes(&self) -> &[f64];
    /// One instruction, where `f64::max` needs several for the sake of NaN.
    fn greater(self, other: Self) -> Self;

    #[inline(always)]
    fn sum(self) -> f64 {
        self.lanes().iter().sum()
    }
}

impl Term for f64 {
    const LANES: usize = 1;

    #[inline(always)]
    fn with(self, lanes: &[f64]) -> Self {
        lanes[0]
    }

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
}

/// Keeps what rounding takes from each term in a second sum, so the total is also accurate.
#[derive(Clone, Copy)]
pub(crate) struct Sum<T> {
    grids: [Grid; 2],
    parts: [T; 2],
}

impl<T: Term> Sum<T> {
    #[inline(always)]
    pub fn new(zero: T, bound: f64, terms: usize) -> Self {
        let coarse = Grid::new(bound);
        Self { grids: [coarse, Grid::new(coarse.step() * terms as f64)], parts: [zero; 2] }
    }

    #[inline(always)]
    pub fn add(&mut self, term: T) {
        let coarse = self.grids[0].round(term);
        self.parts = [self.parts[0] + coarse, self.parts[1] + self.grids[1].round(term - coarse)];
    }

    #[inline(always)]
    pub fn total(self) -> f64 {
        self.parts[0].sum() + self.parts[1].sum()
    }
}

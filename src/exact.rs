//! Sums that do not depend on the order of their terms.
//!
//! Terms are rounded to a grid coarse enough that every partial sum fits an `f64` exactly. Two columns that part
//! the rows alike then score exactly alike, and neither threads nor vector width can change a bit.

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
    pub fn round(self, term: f64) -> f64 {
        (term + self.offset) - self.offset
    }

    #[inline]
    pub fn step(self) -> f64 {
        leading_bit(self.offset) * f64::EPSILON
    }
}

/// Keeps what rounding takes from each term in a second sum, so the total is also accurate. Terms may be added to any
/// of its `N` lanes.
#[derive(Clone, Copy)]
pub(crate) struct Sum<const N: usize> {
    grids: [Grid; 2],
    parts: [[f64; N]; 2],
}

impl<const N: usize> Sum<N> {
    #[inline(always)]
    pub fn new(bound: f64, terms: usize) -> Self {
        let coarse = Grid::new(bound);
        Self { grids: [coarse, Grid::new(coarse.step() * terms as f64)], parts: [[0.0; N]; 2] }
    }

    #[inline(always)]
    pub fn add(&mut self, lane: usize, term: f64) {
        let coarse = self.grids[0].round(term);
        self.parts[0][lane] += coarse;
        self.parts[1][lane] += self.grids[1].round(term - coarse);
    }

    #[inline(always)]
    pub fn total(self) -> f64 {
        self.parts[0].iter().sum::<f64>() + self.parts[1].iter().sum::<f64>()
    }
}

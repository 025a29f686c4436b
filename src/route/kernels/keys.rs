//! Cells as whole numbers, which a step compares and looks up far faster than floats.
//!
//! Key 0 is a missing value. A number's key keeps its order, and that of a category or of an interval counts from 1.

use std::ops::BitOr;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::data::{Value, float_at_most};

/// Codes below this have keys in either precision.
pub(super) const CODES: usize = 1 << 22;

/// An unsigned integer as wide as the cells.
pub(in crate::route) trait Key:
    bytemuck::Pod + Ord + BitOr<Output = Self> + Into<u64> + From<u32>
{
    type Cell: Value;
    /// Twice as wide.
    type Sum: Copy + std::fmt::Debug;
    const MAX: Self;
    /// The bits of infinity.
    const INFINITE: Self;

    /// The bits of a cell's size, which are at least [`INFINITE`](Self::INFINITE) unless it is finite.
    fn size(cell: Self::Cell) -> Self;
    fn of_number(cell: Self::Cell) -> Self;
    /// What is no code has a key of at least [`CODES`].
    fn of_code(cell: Self::Cell) -> Self;
    /// The greatest key of a number that is at most `threshold`.
    fn at_most(threshold: f64) -> Self;
    /// A number that carries into `base` when a key above `bound` is added to it.
    fn sum(base: usize, bound: Self) -> Self::Sum;
    /// The base, plus 1 if the key is above the bound, or is that of a missing value and `missing` is 1.
    fn next(self, sum: Self::Sum, missing: u8) -> usize;
}

macro_rules! key {
    ($key:ty, $signed:ty, $sum:ty, $cell:ty, $at_most:expr) => {
        impl Key for $key {
            type Cell = $cell;
            type Sum = $sum;
            const MAX: Self = <$key>::MAX;
            const INFINITE: Self = <$cell>::INFINITY.to_bits();

            #[inline(always)]
            fn size(cell: $cell) -> Self {
                cell.abs().to_bits()
            }

            #[inline(always)]
            fn of_number(cell: $cell) -> Self {
                let bits = cell.to_bits();
                bits ^ ((bits as $signed >> (Self::BITS - 1)) as Self | 1 << (Self::BITS - 1))
            }

            #[inline(always)]
            fn of_code(cell: $cell) -> Self {
                // Adding this leaves a small whole number in the low bits.
                const OFFSET: $cell = 1.0 / <$cell>::EPSILON;
                let shifted = cell + OFFSET;
                let key = (shifted.to_bits() ^ OFFSET.to_bits()).wrapping_add(1);
                if shifted - OFFSET == cell { key } else { Self::MAX }
            }

            fn at_most(threshold: f64) -> Self {
                Self::of_number($at_most(threshold) + 0.0)
            }

            fn sum(base: usize, bound: Self) -> $sum {
                (base as $sum) << Self::BITS | <$sum>::from(!bound)
            }

            #[inline(always)]
            fn next(self, sum: $sum, missing: u8) -> usize {
                // Only key 0 wraps, and comes back as one more than the greatest key.
                let key = <$sum>::from(self.wrapping_sub(missing.into())) + <$sum>::from(missing);
                ((sum + key) >> Self::BITS) as usize
            }
        }
    };
}
key!(u32, i32, u64, f32, float_at_most);
key!(u64, i64, u128, f64, std::convert::identity::<f64>);

/// What some cells hold besides finite numbers, from the least bad.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::route) enum Found {
    Nothing,
    Missing,
    Infinity,
}

/// Writes `key(place, cell)` for each cell, and 0 for those that are missing.
#[inline(always)]
pub(super) fn convert<K: Key>(cells: &[K::Cell], keys: &mut [K], key: impl Fn(usize, K::Cell) -> K) -> Found {
    let (keys, mut greatest) = (&mut keys[..cells.len()], K::from(0));
    for (place, (own, &cell)) in keys.iter_mut().zip(cells).enumerate() {
        *own = key(place, cell);
        greatest = greatest.max(K::size(cell));
    }
    if greatest < K::INFINITE {
        return Found::Nothing;
    }
    let mut infinite = K::from(0);
    for (own, &cell) in keys.iter_mut().zip(cells) {
        *own = if K::size(cell) > K::INFINITE { K::from(0) } else { *own };
        infinite = infinite | K::from(u32::from(K::size(cell) == K::INFINITE));
    }
    if infinite == K::from(0) { Found::Missing } else { Found::Infinity }
}

/// Whether any cell is infinite. It reads them in the order of their memory.
pub(in crate::route) fn has_infinity<T: Value>(level: Level, x: ArrayView2<T>) -> bool {
    let any = |cells: &[T]| dispatch!(level, _ => cells.iter().fold(0u32, |any, cell| any | u32::from(cell.is_infinite())) != 0);
    let in_lane =
        |lane: ArrayView1<T>| lane.as_slice().map_or_else(|| lane.iter().any(|cell| cell.is_infinite()), any);
    let along = Axis(usize::from(x.strides()[1].abs() < x.strides()[0].abs()));
    x.as_slice_memory_order().map_or_else(|| x.lanes(along).into_iter().any(in_lane), any)
}

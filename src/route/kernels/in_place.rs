//! Walks rows where they lie, for tables that are too wide to be worth turning into keys.

use std::cell::Cell;

use fearless_simd::Level;
use ndarray::ArrayView2;

use super::hops::Hops;
use super::walkers::{Reached, Walkers};
use crate::data::Value;

/// Writes the node where each row ends in a tree of thresholds. The `steps` are the mean and the most that a row needs.
pub(in crate::route) fn route<T: Value>(
    level: Level,
    (hops, steps): (&Hops, [usize; 2]),
    x: ArrayView2<T>,
    ends: &mut [u32],
) -> Reached {
    if !hops.is_complete() {
        return Reached::Root;
    }
    assert!(x.dim() == (ends.len(), hops.columns()));
    let ((hops, missing), met_infinity) = (hops.parts(), Cell::new(false));
    let (cells, row_stride, column_stride) = (x.as_ptr(), x.strides()[0], x.strides()[1]);
    Walkers::walk(level, ends, steps, |node, row| {
        // SAFETY: the assertion checked the shape of `x`. The walk passes rows below `ends.len()`, and starts at the root,
        // from where each hop leads to a hop.
        let (hop, missing, value) = unsafe {
            let hop = hops.get_unchecked(node as usize);
            (
                hop,
                *missing.get_unchecked(node as usize),
                *cells.offset(row as isize * row_stride + hop.column as isize * column_stride),
            )
        };
        if value.is_infinite() && hop.child != node {
            met_infinity.set(true);
        }
        hop.next(value.into(), missing)
    });
    if met_infinity.get() { Reached::Infinity } else { Reached::Ends }
}

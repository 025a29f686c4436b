//! Walks a block of dense rows in step, down a tree of thresholds.

use std::cell::Cell;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis};

use super::fans::UNFINISHED;
use super::hops::Hops;
use super::walkers::{STRIDE, Walkers};
use crate::data::Value;
use crate::limits::MAX_SCREENED_COLUMNS;

/// Some rows, read where they lie.
pub(in crate::route) struct Block<'a, T> {
    pub hops: &'a Hops,
    /// The mean and the most steps that a row needs.
    pub steps: [usize; 2],
    pub level: Level,
    pub x: ArrayView2<'a, T>,
}

impl<T: Value> Block<'_, T> {
    /// Whether some cell may not be finite, or `None` on finding one that is infinite.
    pub fn screen(&self) -> Option<bool> {
        let is_screened = self.x.ncols() <= MAX_SCREENED_COLUMNS;
        let is_clean = is_screened && !any_cell(self.level, &self.x, |value| !value.is_finite());
        (!is_screened || is_clean || !any_cell(self.level, &self.x, T::is_infinite)).then_some(!is_clean)
    }

    /// Writes the node where each row ends, or returns false on finding an infinite cell.
    pub fn screen_and_route(&self, ends: &mut [u32]) -> bool {
        self.screen().is_some_and(|may_not_be_finite| self.route(ends, false, may_not_be_finite))
    }

    /// With `resumes`, the rows that fans left [`UNFINISHED`] go on. Returns false if one meets an infinite cell.
    pub fn route(&self, ends: &mut [u32], resumes: bool, may_not_be_finite: bool) -> bool {
        let (x, (hops, missing)) = (&self.x, self.hops.parts());
        assert!(x.dim() == (ends.len(), self.hops.columns()));
        assert!(
            !resumes || ends.iter().fold(0, |last, end| (end & !UNFINISHED).max(last)) < hops.len() as u32
        );
        let (cells, row_stride, column_stride) = (x.as_ptr(), x.strides()[0], x.strides()[1]);
        // SAFETY: the assertions checked the shape of `x` and where rows resume. `walk` passes rows below `ends.len()`, and
        // from there only nodes that have a hop.
        let read = move |node: u32, row: usize| unsafe {
            let hop = hops.get_unchecked(node as usize);
            let value = *cells.offset(row as isize * row_stride + hop.column as isize * column_stride);
            (hop, value, *missing.get_unchecked(node as usize))
        };
        if !may_not_be_finite {
            let hop = move |node, row| {
                let (hop, value, _) = read(node, row);
                hop.next_if_finite(value.into())
            };
            self.walk(ends, resumes, hop);
            return true;
        }
        let met_infinity = Cell::new(false);
        self.walk(ends, resumes, |node, row| {
            let (hop, value, missing) = read(node, row);
            if (hop.child != node) & value.is_infinite() {
                met_infinity.set(true);
            }
            hop.next(value.into(), missing)
        });
        !met_infinity.get()
    }

    #[inline(always)]
    fn walk(&self, ends: &mut [u32], resumes: bool, hop: impl Fn(u32, usize) -> u32) {
        if resumes {
            ends.iter_mut().for_each(|end| *end = (*end & !UNFINISHED) | (*end & UNFINISHED) << 1);
            Walkers::finish(self.level, ends, STRIDE, hop);
        } else {
            Walkers::walk(self.level, ends, self.steps, hop);
        }
    }
}

/// Reads `x` in the order of its memory, which also brings it into cache for the walk.
fn any_cell<T: Value>(level: Level, x: &ArrayView2<T>, test: impl Fn(T) -> bool + Copy) -> bool {
    let any = |cells: &[T]| dispatch!(level, _ => cells.iter().fold(0u32, |any, &cell| any | u32::from(test(cell))) != 0);
    if let Some(cells) = x.as_slice_memory_order() {
        return any(cells);
    }
    let along = Axis(usize::from(x.strides()[1].abs() < x.strides()[0].abs()));
    x.lanes(along)
        .into_iter()
        .any(|lane| lane.as_slice_memory_order().map_or_else(|| lane.iter().any(|&cell| test(cell)), any))
}

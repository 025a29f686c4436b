//! Walks a block of dense rows in step. Thresholds are hops, categories are looked up in tables, and what is left goes
//! through [`Tree::step`].

use std::cell::Cell;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis};

use super::fans::UNFINISHED;
use super::hops::{GROUP, Hops};
use super::walkers::{GOES_ON, Walkers};
use crate::data::Value;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::route::lookups::Lookups;
use crate::tree::Tree;

/// Steps between looks at which rows have arrived.
const STRIDE: usize = 4;

/// Some rows, read where they lie.
pub(in crate::route) struct Block<'a, T> {
    pub hops: &'a Hops,
    pub lookups: &'a Lookups,
    pub tree: &'a Tree,
    /// The steps that every row takes before any is looked at, and whether some may need more.
    pub first_steps: (usize, bool),
    pub level: Level,
    pub x: ArrayView2<'a, T>,
}

impl<T: Value> Block<'_, T> {
    /// Writes the node where each row ends, or returns false on finding an infinite cell.
    pub fn screen_and_route(&self, ends: &mut [u32]) -> bool {
        let is_screened = self.x.ncols() <= MAX_SCREENED_COLUMNS;
        let is_clean = is_screened && !any_cell(self.level, &self.x, |value| !value.is_finite());
        if is_screened && !is_clean && any_cell(self.level, &self.x, T::is_infinite) {
            return false;
        }
        self.route(ends, false, !is_clean)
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
            self.walk(ends, resumes, hop, |row, column| x[[row, column]].into());
            return true;
        }
        let met_infinity = Cell::new(false);
        let seen = |value: T, counts: bool| {
            if counts & value.is_infinite() {
                met_infinity.set(true);
            }
            value.into()
        };
        let hop = |node, row| {
            let (hop, value, missing) = read(node, row);
            hop.next(seen(value, hop.child != node), missing)
        };
        self.walk(ends, resumes, hop, |row, column| seen(x[[row, column]], true));
        !met_infinity.get()
    }

    /// `hop` takes a node and a row below `ends.len()`; `cell` reads a row and a column for the other tests.
    #[inline(always)]
    fn walk(
        &self,
        ends: &mut [u32],
        resumes: bool,
        hop: impl Fn(u32, usize) -> u32,
        cell: impl Fn(usize, usize) -> f64,
    ) {
        let (lookups, (first_steps, may_need_more), is_complete) =
            (self.lookups, self.first_steps, self.hops.is_complete());
        let rows = ends.len();
        if resumes {
            ends.iter_mut().for_each(|end| *end = (*end & !UNFINISHED) | (*end & UNFINISHED) << 1);
        } else if is_complete && rows >= GROUP {
            // The last group overlaps the one before.
            for first in (0..rows).step_by(GROUP).map(|first| first.min(rows - GROUP)) {
                let mut nodes = [0; GROUP];
                for _ in 0..first_steps {
                    for (lane, node) in nodes.iter_mut().enumerate() {
                        *node = hop(*node, first + lane);
                    }
                }
                ends[first..first + GROUP].copy_from_slice(&nodes);
            }
            if !may_need_more {
                return;
            }
            ends.iter_mut()
                .for_each(|end| *end |= if self.hops.at(*end as usize).child == *end { 0 } else { GOES_ON });
        } else {
            ends.fill(GOES_ON);
        }
        if is_complete {
            return Walkers::finish(self.level, ends, STRIDE, hop);
        }
        let last = self.hops.parts().0.len() as u32 - 1;
        Walkers::finish(self.level, ends, 1, |node, row| {
            let mut next = hop(node, row) + lookups.advance(node as usize, |column| cell(row, column));
            if !lookups.is_complete && next == node {
                next = self
                    .tree
                    .step(node as usize, |column| cell(row, column))
                    .map_or(node, |child| child as u32);
            }
            next.min(last)
        });
    }
}

/// Reads `x` in the order of its memory, which also brings it into cache for the walk.
fn any_cell<T: Value>(level: Level, x: &ArrayView2<T>, test: impl Fn(T) -> bool + Copy) -> bool {
    let any = |cells: &[T]| any(level, cells, test);
    if let Some(cells) = x.as_slice_memory_order() {
        return any(cells);
    }
    let along = Axis(usize::from(x.strides()[1].abs() < x.strides()[0].abs()));
    x.lanes(along)
        .into_iter()
        .any(|lane| lane.as_slice_memory_order().map_or_else(|| lane.iter().any(|&cell| test(cell)), any))
}

/// Whether any of the cells passes the test.
#[inline]
pub(in crate::route) fn any<T: Value>(level: Level, cells: &[T], test: impl Fn(T) -> bool) -> bool {
    dispatch!(level, _ => cells.iter().fold(0u32, |any, &cell| any | u32::from(test(cell))) != 0)
}

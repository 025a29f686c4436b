//! Takes rows to the nodes where they end. Thresholds are walked in a compact copy of the tree, many rows in step and
//! with no branches; the other tests go through [`Tree::step`].
#![allow(unsafe_code)]

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis};

use super::{Test, Tree};
use crate::{Result, Value, memory};

/// The most rows that are walked together.
pub(crate) const BLOCK: usize = 256;
/// Steps between looks at which rows have arrived.
const STRIDE: usize = 3;

/// A row goes to `child`, or to the next node if its value is above `threshold`. Where the tree has a leaf or
/// another test, the hop leads to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Hop {
    threshold: f64,
    column: u32,
    child: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Router {
    hops: Vec<Hop>,
    /// By node: 1 where a missing value goes to the second child.
    missing: Vec<u8>,
    /// Whether every split has a hop.
    is_complete: bool,
    columns: usize,
    /// The mean depth of a training row's leaf.
    pub mean_depth: usize,
}

impl Router {
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let (mut hops, mut missing) =
            (memory::with_capacity(tree.node_count())?, memory::with_capacity(tree.node_count())?);
        let (mut is_complete, mut steps) = (true, 0);
        for node in 0..tree.node_count() {
            let mut hop = (Hop { threshold: f64::INFINITY, column: 0, child: node as u32 }, 0);
            if let Some(split) = tree.split(node) {
                let children = tree.children(node);
                assert!(split.column < columns && node < children.start && children.end <= tree.node_count());
                steps += tree.summary(node).rows;
                let to = |threshold| {
                    (
                        Hop { threshold, column: split.column as u32, child: children.start as u32 },
                        u8::from(split.missing > 0),
                    )
                };
                match split.test {
                    Test::Threshold(threshold) => hop = to(threshold),
                    Test::Present => hop = to(f64::INFINITY),
                    _ => is_complete = false,
                }
            }
            hops.push(hop.0);
            missing.push(hop.1);
        }
        let mean_depth = steps.div_ceil(tree.summary(0).rows.max(1)).min(64);
        Ok(Self { hops, missing, is_complete, columns, mean_depth })
    }

    #[inline]
    pub fn route_row<T: Value>(&self, tree: &Tree, row: &[T]) -> usize {
        let mut node = 0;
        loop {
            let Hop { threshold, column, child } = self.hops[node];
            let (value, child): (f64, _) = (row[column as usize].into(), child as usize);
            // Real branches, so that the processor can run ahead down the likelier side.
            if value > threshold {
                node = child + 1;
            } else if value <= threshold && child != node {
                node = child;
            } else if child == node && self.is_complete {
                return node;
            } else {
                let Some(child) = tree.step(node, |column| row[column].into()) else { return node };
                node = child;
            }
        }
    }

    /// Writes the node where each of at most [`BLOCK`] rows ends, or returns false if a cell is infinite.
    pub fn route_block<T: Value>(
        &self,
        level: Level,
        tree: &Tree,
        x: &ArrayView2<T>,
        ends: &mut [u32],
    ) -> bool {
        assert!(x.ncols() == self.columns && self.columns > 0 && x.nrows() == ends.len());
        if !any_cell(level, x, |value| !value.is_finite()) {
            self.walk::<T, false>(tree, x, ends);
        } else if any_cell(level, x, T::is_infinite) {
            return false;
        } else {
            self.walk::<T, true>(tree, x, ends);
        }
        true
    }

    fn walk<T: Value, const HAS_MISSING: bool>(&self, tree: &Tree, x: &ArrayView2<T>, ends: &mut [u32]) {
        let (row_stride, column_stride) = (x.strides()[0], x.strides()[1]);
        let hop = |node: u32, row: usize| {
            // SAFETY: `new` checked that hops lead to nodes and read one of `self.columns` columns, the caller that `x`
            // has as many, and `row` is below `ends.len()`, which is its number of rows.
            let (hop, value, missing): (_, f64, _) = unsafe {
                let hop = self.hops.get_unchecked(node as usize);
                let cell = x.as_ptr().offset(row as isize * row_stride + hop.column as isize * column_stride);
                (hop, (*cell).into(), *self.missing.get_unchecked(node as usize))
            };
            if HAS_MISSING {
                hop.child
                    + (u32::from(value > hop.threshold) | u32::from(value.is_nan()) & u32::from(missing))
            } else {
                hop.child + u32::from(value > hop.threshold)
            }
        };
        ends.fill(0);
        for _ in 0..if self.is_complete { self.mean_depth } else { 0 } {
            ends.iter_mut().enumerate().for_each(|(row, node)| *node = hop(*node, row));
        }
        let mut moving: [u8; BLOCK] = std::array::from_fn(|row| row as u8);
        let mut count = ends.len();
        loop {
            let mut kept = 0;
            for place in 0..count {
                let row = moving[place];
                let node = &mut ends[usize::from(row)];
                let mut is_moving = self.hops[*node as usize].child != *node;
                if !self.is_complete
                    && !is_moving
                    && let Some(child) = tree.step(*node as usize, |column| x[[row.into(), column]].into())
                {
                    (*node, is_moving) = (child as u32, true);
                }
                moving[kept % BLOCK] = row;
                kept += usize::from(is_moving);
            }
            count = kept;
            if count == 0 {
                return;
            }
            for _ in 0..if self.is_complete { STRIDE } else { 1 } {
                for &row in &moving[..count] {
                    let node = &mut ends[usize::from(row)];
                    *node = hop(*node, row.into());
                }
            }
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

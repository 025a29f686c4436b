//! A finished tree, made ready for prediction. It picks the quickest way down for each kind of input.

use fearless_simd::Level;
use ndarray::{ArrayView2, Axis, ShapeBuilder};

use super::kernels::block::{Block, any};
use super::kernels::fans::{Fans, UNFINISHED};
use super::kernels::hops::{GROUP, Hop, Hops};
use super::kernels::walkers::BLOCK;
use super::lookups::Lookups;
use crate::data::{Cells, Value};
use crate::error::Result;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory;
use crate::tree::Tree;

/// Up to this mean depth, one row is faster with no branches. Deeper trees have lopsided splits, which predict well.
const BRANCHLESS_DEPTH: usize = 11;
/// The step between buffered columns. A power of two would put them all in the same few sets of the cache.
const BUFFER_STRIDE: usize = BLOCK + 8;
const MAX_BUFFERED_COLUMNS: usize = 2048;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Router {
    pub hops: Hops,
    fans: Fans,
    /// Empty when every split has a hop.
    lookups: Lookups,
    /// The columns that some split reads, rising.
    tested: Vec<usize>,
    /// That of the deepest leaf.
    pub depth: usize,
    /// The mean depth of a training row's leaf.
    pub mean_depth: usize,
}

impl Router {
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let (hops, fans) = (Hops::new(tree, columns)?, Fans::new(tree, columns)?);
        let lookups = if hops.is_complete() { Lookups::default() } else { Lookups::new(tree)? };
        let (mut is_tested, mut steps) = (memory::zeroed::<bool>(columns)?, 0);
        for node in 0..tree.node_count() {
            if let Some(split) = tree.split(node) {
                is_tested[split.column] = true;
                steps += tree.summary(node).rows;
            }
        }
        let mean_depth = steps.div_ceil(tree.summary(0).rows.max(1)).min(64);
        let depth = tree.depths()?.into_iter().max().unwrap_or(0) as usize;
        let tested = memory::collect((0..columns).filter(|&column| is_tested[column]))?;
        Ok(Self { hops, fans, lookups, tested, depth, mean_depth })
    }

    pub fn tested_columns(&self) -> &[usize] {
        &self.tested
    }

    /// The node where a row of finite numbers ends in a tree of thresholds; `None` in any other case. It cannot panic.
    #[inline(always)]
    pub fn route_plain_row<T: Value>(&self, row: &[T]) -> Option<usize> {
        let branchless = if self.mean_depth <= BRANCHLESS_DEPTH { self.mean_depth } else { 0 };
        if row.len() <= MAX_SCREENED_COLUMNS { self.hops.route_plain_row(row, branchless) } else { None }
    }

    /// The node where the row ends, or `None` if it meets an infinite cell.
    #[inline]
    pub fn route_row(&self, tree: &Tree, cell: impl Fn(usize) -> f64) -> Option<usize> {
        let mut node = 0;
        loop {
            let Hop { threshold, column, child } = self.hops.at(node);
            let (value, child) = (cell(column as usize), child as usize);
            if value > threshold && value.is_finite() {
                node = child + 1;
            } else if child != node && value.is_finite() {
                node = child;
            } else if child == node && self.hops.is_complete() {
                return Some(node);
            } else if tree.split(node).is_some_and(|split| cell(split.column).is_infinite()) {
                return None;
            } else {
                let Some(child) = tree.step(node, &cell) else { return Some(node) };
                node = child;
            }
        }
    }

    /// Writes the node where each of at most [`BLOCK`] rows ends, starting at row `first`, or returns false on finding
    /// an infinite cell.
    pub fn route_block(&self, level: Level, tree: &Tree, x: &Cells, first: usize, ends: &mut [u32]) -> bool {
        assert!(x.columns() == self.hops.columns() && ends.len() <= BLOCK);
        let (mut fanned, mut resume) = (0, None);
        if let Cells::F32(view) = x
            && let Some(cells) = view.as_slice().filter(|_| !self.fans.is_empty())
        {
            // The table's last rows have too few cells after them to be read by whole vectors.
            let cells = &cells[first * self.hops.columns()..];
            fanned = ((cells.len() + self.hops.columns()).saturating_sub(Fans::reach(self.hops.columns()))
                / self.hops.columns())
            .min(ends.len());
            if fanned > 0 {
                let Some(has_missing) =
                    self.fans.route(level, cells, self.hops.columns(), &mut ends[..fanned])
                else {
                    return false;
                };
                resume = (ends[..fanned].iter().fold(0, |any, end| any | end) & UNFINISHED != 0)
                    .then_some(has_missing);
            }
        }
        match x {
            Cells::F32(view) => {
                self.finish_block(level, tree, view, first, ends.split_at_mut(fanned), resume)
            }
            Cells::F64(view) => {
                self.finish_block(level, tree, view, first, ends.split_at_mut(fanned), resume)
            }
            Cells::Columns { columns, .. } => (first..).zip(ends).all(|(row, end)| {
                self.route_row(tree, |column| columns[column].get(row))
                    .map(|node| *end = node as u32)
                    .is_some()
            }),
        }
    }

    /// Room for a block of `x` as doubles, where copying the tested columns is quicker than reading each cell that a row
    /// comes to. It is empty otherwise.
    pub fn buffer_for(&self, x: &Cells) -> Result<Vec<f64>> {
        let pays = x.rows() >= GROUP
            && self.hops.columns() <= MAX_BUFFERED_COLUMNS
            && self.tested.len() <= 16 * self.mean_depth;
        memory::zeroed(if pays && matches!(x, Cells::Columns { .. }) {
            self.hops.columns() * BUFFER_STRIDE
        } else {
            0
        })
    }

    /// Like [`route_block`](Self::route_block), with the room of [`buffer_for`](Self::buffer_for).
    pub fn route_buffered(
        &self,
        level: Level,
        tree: &Tree,
        x: &Cells,
        first: usize,
        ends: &mut [u32],
        buffer: &mut [f64],
    ) -> bool {
        let (Cells::Columns { columns, .. }, false) = (x, buffer.is_empty()) else {
            return self.route_block(level, tree, x, first, ends);
        };
        let mut is_finite = true;
        for &column in &self.tested {
            let cells = &mut buffer[column * BUFFER_STRIDE..][..ends.len()];
            columns[column].read(first, cells);
            if any(level, cells, |cell| !cell.is_finite()) {
                is_finite = false;
                if any(level, cells, f64::is_infinite) {
                    return false;
                }
            }
        }
        let shape = (ends.len(), self.hops.columns()).strides((1, BUFFER_STRIDE));
        ArrayView2::from_shape(shape, buffer)
            .is_ok_and(|x| self.block(level, tree, x).route(ends, false, !is_finite))
    }

    fn finish_block<T: Value>(
        &self,
        level: Level,
        tree: &Tree,
        x: &ArrayView2<T>,
        first: usize,
        (fanned, others): (&mut [u32], &mut [u32]),
        resume: Option<bool>,
    ) -> bool {
        let block = |first: usize, count: usize| {
            self.block(level, tree, x.slice_axis(Axis(0), (first..first + count).into()))
        };
        if let Some(has_missing) = resume {
            block(first, fanned.len()).route(fanned, true, has_missing);
        }
        others.is_empty() || block(first + fanned.len(), others.len()).screen_and_route(others)
    }

    fn block<'a, T>(&'a self, level: Level, tree: &'a Tree, x: ArrayView2<'a, T>) -> Block<'a, T> {
        let first_steps = (self.mean_depth, self.depth > self.mean_depth);
        Block { hops: &self.hops, lookups: &self.lookups, tree, first_steps, level, x }
    }
}

//! A finished tree, made ready for prediction. It picks the quickest way down for each kind of input.

use fearless_simd::Level;
use ndarray::{ArrayView2, Axis};

use super::kernels::block::Block;
use super::kernels::fans::{Fans, UNFINISHED};
use super::kernels::hops::{Hop, Hops};
use super::kernels::keyed::KeyedTree;
use super::kernels::sparse::Slots;
use super::kernels::walkers::{BLOCK, GROUP};
use crate::data::{Cells, Value};
use crate::error::Result;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory::{self, Cached};
use crate::tree::Tree;

/// Up to this mean depth, one row is faster with no branches. Deeper trees have lopsided splits, which predict well.
const BRANCHLESS_DEPTH: usize = 11;
/// Turning this many cells into keys costs about as much as one step with branches.
const CELLS_PER_STEP: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Router {
    pub hops: Hops,
    fans: Fans,
    keyed: Cached<KeyedTree>,
    slots: Cached<Slots>,
    /// The columns that some split reads, rising.
    tested: Vec<usize>,
    /// That of the deepest leaf.
    pub depth: usize,
    /// The mean depth of a training row's leaf.
    pub mean_depth: usize,
}

impl Router {
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let hops = Hops::new(tree, columns)?;
        let fans = if hops.is_complete() { Fans::new(tree, columns)? } else { Fans::default() };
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
        Ok(Self { hops, fans, keyed: Cached::default(), slots: Cached::default(), tested, depth, mean_depth })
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
    /// an infinite cell. `scratch` is kept from one block to the next.
    pub fn route_block(
        &self,
        level: Level,
        tree: &Tree,
        x: &Cells,
        first: usize,
        ends: &mut [u32],
        scratch: &mut Vec<u64>,
    ) -> Result<bool> {
        assert!(x.columns() == self.hops.columns() && ends.len() <= BLOCK);
        let has_only_thresholds = self.hops.is_complete();
        let is_finite = match x {
            Cells::F32(view) if has_only_thresholds => return Ok(self.route_floats(level, view, first, ends)),
            Cells::F64(view) if has_only_thresholds => {
                return Ok(self.block(level, view, first, ends.len()).screen_and_route(ends));
            }
            Cells::F32(view) => self.block(level, view, first, ends.len()).screen().is_some(),
            Cells::F64(view) => self.block(level, view, first, ends.len()).screen().is_some(),
            Cells::Columns { .. } => true,
            Cells::Sparse(rows) => {
                let slots = self.slots.get_or(|| Slots::new(&self.hops, &self.tested))?;
                return slots.route(
                    level,
                    (tree, &self.hops, [self.mean_depth, self.depth]),
                    rows,
                    first,
                    ends,
                    scratch,
                );
            }
        };
        if is_finite && x.rows() >= GROUP && self.tested.len() <= CELLS_PER_STEP * self.mean_depth {
            let keyed = self.keyed.get_or(|| KeyedTree::new(tree))?;
            return keyed.route(level, (tree, [self.mean_depth, self.depth]), x, first, ends, scratch);
        }
        let route = |(row, end): (usize, &mut u32)| {
            self.route_row(tree, |column| x.get(row, column)).map(|node| *end = node as u32)
        };
        Ok(is_finite && (first..).zip(ends).try_for_each(route).is_some())
    }

    fn route_floats(&self, level: Level, x: &ArrayView2<f32>, first: usize, ends: &mut [u32]) -> bool {
        let columns = x.ncols();
        let cells = x.as_slice().filter(|_| !self.fans.is_empty()).map(|cells| &cells[first * columns..]);
        // The table's last rows have too few cells after them to be read by whole vectors.
        let count =
            cells.map_or(0, |cells| (cells.len() + columns).saturating_sub(Fans::reach(columns)) / columns);
        let (fanned, others) = ends.split_at_mut(count.min(ends.len()));
        if let Some(cells) = cells.filter(|_| count > 0) {
            let Some(has_missing) = self.fans.route(level, cells, columns, fanned) else { return false };
            if fanned.iter().fold(0, |any, end| any | end) & UNFINISHED != 0 {
                self.block(level, x, first, fanned.len()).route(fanned, true, has_missing);
            }
        }
        others.is_empty() || self.block(level, x, first + fanned.len(), others.len()).screen_and_route(others)
    }

    fn block<'a, T>(&'a self, level: Level, x: &'a ArrayView2<T>, first: usize, rows: usize) -> Block<'a, T> {
        let x = x.slice_axis(Axis(0), (first..first + rows).into());
        Block { hops: &self.hops, steps: [self.mean_depth, self.depth], level, x }
    }
}

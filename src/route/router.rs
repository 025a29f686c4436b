//! A finished tree, made ready for prediction. It picks the quickest way down for each kind of input.

use fearless_simd::Level;
use ndarray::{ArrayView2, Axis};

use super::kernels::hops::{Hop, Hops};
use super::kernels::in_place;
use super::kernels::keyed::{KeyedTree, Layout};
use super::kernels::keys::{Key, has_infinity};
use super::kernels::sparse::Slots;
use super::kernels::walkers::{BLOCK, GROUP, Reached};
use crate::data::{Cells, Value};
use crate::error::Result;
use crate::kernels::prefetch::prefetch;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::memory::{self, Cached};
use crate::tree::{Test, Tree};

/// Up to this mean depth, one row is faster with no branches. Deeper trees have lopsided splits, which predict well.
const BRANCHLESS_DEPTH: usize = 11;
/// Turning this many cells into keys costs about as much as one step with branches.
const CELLS_PER_STEP: usize = 16;
/// The same for a step with no branches, in a column-major table.
const CELLS_PER_HOP: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Router {
    pub hops: Hops,
    /// For floats and for doubles, by layout; made when first needed.
    narrow: [Cached<KeyedTree<u32>>; 2],
    wide: [Cached<KeyedTree<u64>>; 2],
    slots: Cached<Slots>,
    has_intervals: bool,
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
        let (mut is_tested, mut steps, mut has_intervals) = (memory::zeroed::<bool>(columns)?, 0, false);
        for node in 0..tree.node_count() {
            if let Some(split) = tree.split(node) {
                is_tested[split.column] = true;
                has_intervals |= matches!(split.test, Test::Intervals(_));
                steps += tree.summary(node).rows;
            }
        }
        let mean_depth = steps.div_ceil(tree.summary(0).rows.max(1)).min(64);
        let depth = tree.depths()?.into_iter().max().unwrap_or(0) as usize;
        let tested = memory::collect((0..columns).filter(|&column| is_tested[column]))?;
        let (narrow, wide, slots) = Default::default();
        Ok(Self { hops, narrow, wide, slots, has_intervals, tested, depth, mean_depth })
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

    /// The node where the row ends on its way from `node`, or `None` if it meets an infinite cell.
    #[inline]
    pub fn route_row(&self, tree: &Tree, mut node: usize, cell: impl Fn(usize) -> f64) -> Option<usize> {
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
        let reached = match x {
            Cells::F32(view) => self.route_dense(level, (tree, &self.narrow), view, first, ends, scratch)?,
            Cells::F64(view) => self.route_dense(level, (tree, &self.wide), view, first, ends, scratch)?,
            Cells::Columns { .. } if self.is_worth_keys(x.rows(), CELLS_PER_STEP) => {
                let copy = |column, room: &mut [f64]| {
                    x.read(column, first, room);
                    None
                };
                self.keyed(tree, &self.wide, Layout::Columns)?.route_columns(
                    level,
                    copy,
                    |_| (),
                    ends,
                    scratch,
                )?
            }
            Cells::Columns { .. } => Reached::Root,
            Cells::Sparse(rows) => {
                let slots = self.slots.get_or(|| Slots::new(&self.hops, &self.tested))?;
                return slots.route(level, (tree, &self.hops, self.steps()), rows, first, ends, scratch);
            }
        };
        Ok(match reached {
            Reached::Ends => true,
            Reached::Infinity => false,
            Reached::Root | Reached::PartWay => (first..).zip(ends).all(|(row, end)| {
                let node = if reached == Reached::Root { 0 } else { *end as usize };
                self.route_row(tree, node, |column| x.get(row, column))
                    .map(|node| *end = node as u32)
                    .is_some()
            }),
        })
    }

    fn route_dense<K: Key>(
        &self,
        level: Level,
        (tree, cache): (&Tree, &[Cached<KeyedTree<K>>; 2]),
        all: &ArrayView2<K::Cell>,
        first: usize,
        ends: &mut [u32],
        scratch: &mut Vec<u64>,
    ) -> Result<Reached> {
        let x = all.slice_axis(Axis(0), (first..first + ends.len()).into());
        let (is_screened, [row_stride, column_stride]) =
            (x.ncols() <= MAX_SCREENED_COLUMNS, [0, 1].map(|axis| x.strides()[axis]));
        if column_stride == 1 && is_screened && !self.has_intervals && all.nrows() >= GROUP {
            return self.keyed(tree, cache, Layout::Rows)?.route_rows(level, x, ends, scratch);
        }
        let cells_per_step = match (self.hops.is_complete(), row_stride, is_screened) {
            (false, ..) => CELLS_PER_STEP,
            (true, 1, true) => MAX_SCREENED_COLUMNS,
            (true, 1, false) => CELLS_PER_HOP,
            (true, ..) => 0,
        };
        let is_keyed = self.is_worth_keys(all.nrows(), cells_per_step);
        if is_screened && !(is_keyed && self.tested.len() == x.ncols()) && has_infinity(level, x) {
            return Ok(Reached::Infinity);
        }
        if !is_keyed {
            return Ok(in_place::route(level, (&self.hops, self.steps()), x, ends));
        }
        let cells_of = |column, room: &mut [K::Cell]| {
            let cells = x.index_axis_move(Axis(1), column);
            cells.to_slice().or_else(|| {
                cells.assign_to(room);
                None
            })
        };
        let before = |group: usize| {
            let next = x.as_ptr().wrapping_add(x.nrows() + group * GROUP);
            for column in 0..if is_screened && row_stride == 1 { x.ncols() as isize } else { 0 } {
                prefetch(next.wrapping_offset(column * column_stride), GROUP);
            }
        };
        self.keyed(tree, cache, Layout::Columns)?.route_columns(level, cells_of, before, ends, scratch)
    }

    /// The mean and the most steps that a row needs.
    fn steps(&self) -> [usize; 2] {
        [self.mean_depth, self.depth]
    }

    /// Whether to turn the tested columns of so many `rows` into keys, if that spares steps worth `cells_per_step` each.
    fn is_worth_keys(&self, rows: usize, cells_per_step: usize) -> bool {
        rows >= GROUP && self.tested.len() <= cells_per_step * self.mean_depth
    }

    fn keyed<'c, K: Key>(
        &self,
        tree: &Tree,
        cache: &'c [Cached<KeyedTree<K>>; 2],
        layout: Layout,
    ) -> Result<&'c KeyedTree<K>> {
        cache[layout as usize].get_or(|| KeyedTree::new(tree, self.hops.columns(), self.steps(), layout))
    }
}

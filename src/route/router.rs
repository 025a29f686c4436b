//! Takes rows to the nodes where they end. Thresholds are walked in a compact copy of the tree, many rows in step and
//! with no branches; categories are looked up in tables, and what is left goes through [`Tree::step`].
#![allow(unsafe_code)]

use std::cell::Cell;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView2, Axis, ShapeBuilder};

use super::fans::{Fans, UNFINISHED};
use super::lookups::Lookups;
use super::walkers::{BLOCK, GOES_ON, Walkers};
use crate::data::Cells;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::tree::{Test, Tree};
use crate::{Result, Value, memory};

/// Rows whose nodes are held in registers, enough to hide the wait for each load.
const GROUP: usize = 16;
/// Up to this mean depth, one row is faster with no branches. Deeper trees have lopsided splits, which predict well.
const BRANCHLESS_DEPTH: usize = 11;
/// Steps between looks at which rows have arrived.
const STRIDE: usize = 4;

/// The step between buffered columns. A power of two would put them all in the same few sets of the cache.
const BUFFER_STRIDE: usize = BLOCK + 8;
const MAX_BUFFERED_COLUMNS: usize = 2048;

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
    fans: Fans,
    /// Empty when every split has a hop.
    lookups: Lookups,
    /// By node: 1 where a missing value goes to the second child.
    missing: Vec<u8>,
    /// Whether every split has a hop.
    is_complete: bool,
    columns: usize,
    /// The columns that some split reads, rising.
    tested: Vec<usize>,
    /// That of the deepest leaf.
    pub depth: usize,
    /// The mean depth of a training row's leaf.
    pub mean_depth: usize,
}

impl Router {
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let nodes = tree.node_count();
        let (mut hops, mut missing) = (memory::with_capacity(nodes)?, memory::with_capacity(nodes)?);
        // Until a node's turn comes, its place in `depths` is its parent's to fill.
        let mut depths = memory::zeroed::<u32>(nodes)?;
        let mut is_tested = memory::zeroed::<bool>(columns)?;
        let (mut is_complete, mut steps) = (true, 0);
        for node in 0..nodes {
            let mut hop = (Hop { threshold: f64::INFINITY, column: 0, child: node as u32 }, 0);
            if let Some(split) = tree.split(node) {
                let (children, below) = (tree.children(node), depths[node] + 1);
                assert!(split.column < columns && node < children.start);
                depths[children.clone()].iter_mut().for_each(|depth| *depth = below);
                is_tested[split.column] = true;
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
        let fans = Fans::new(tree, columns)?;
        let lookups = if is_complete { Lookups::default() } else { Lookups::new(tree)? };
        let mean_depth = steps.div_ceil(tree.summary(0).rows.max(1)).min(64);
        let depth = depths.into_iter().max().unwrap_or(0) as usize;
        let tested = memory::collect((0..columns).filter(|&column| is_tested[column]))?;
        Ok(Self { hops, fans, lookups, missing, is_complete, columns, tested, depth, mean_depth })
    }

    pub fn tested_columns(&self) -> &[usize] {
        &self.tested
    }

    /// The node where a row of finite numbers ends in a tree of thresholds; `None` in any other case. It cannot panic.
    #[inline(always)]
    pub fn route_plain_row<T: Value>(&self, row: &[T]) -> Option<usize> {
        if !self.is_complete
            || row.len() != self.columns
            || row.len() > MAX_SCREENED_COLUMNS
            || !is_finite(row)
        {
            return None;
        }
        // SAFETY: `new` checked that hops lead to nodes and read one of `self.columns` columns.
        let read = |node: u32| unsafe {
            let hop = self.hops.get_unchecked(node as usize);
            (hop.child, (*row.get_unchecked(hop.column as usize)).into().le(&hop.threshold))
        };
        let mut node = 0;
        if self.mean_depth <= BRANCHLESS_DEPTH {
            for _ in 0..self.mean_depth {
                let (child, goes_left) = read(node);
                node = child + u32::from(!goes_left);
            }
        }
        loop {
            match read(node) {
                (child, _) if child == node => return Some(node as usize),
                (child, true) => node = child,
                (child, false) => {
                    // Keeps the branch, so that the processor can run ahead down the likelier side.
                    std::hint::black_box(());
                    node = child + 1;
                }
            }
        }
    }

    /// The node where the row ends, or `None` if it meets an infinite cell.
    #[inline]
    pub fn route_row(&self, tree: &Tree, cell: impl Fn(usize) -> f64) -> Option<usize> {
        let mut node = 0;
        loop {
            let Hop { threshold, column, child } = self.hops[node];
            let (value, child) = (cell(column as usize), child as usize);
            if value > threshold && value.is_finite() {
                node = child + 1;
            } else if child != node && value.is_finite() {
                node = child;
            } else if child == node && self.is_complete {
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
        assert!(x.columns() == self.columns && self.columns > 0 && ends.len() <= BLOCK);
        let (mut fanned, mut resume) = (0, None);
        if let Cells::F32(view) = x
            && let Some(cells) = view.as_slice().filter(|_| !self.fans.is_empty())
        {
            // The table's last rows have too few cells after them to be read by whole vectors.
            let cells = &cells[first * self.columns..];
            fanned = ((cells.len() + self.columns).saturating_sub(Fans::reach(self.columns)) / self.columns)
                .min(ends.len());
            if fanned > 0 {
                let Some(has_missing) = self.fans.route(level, cells, self.columns, &mut ends[..fanned])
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
            && self.columns <= MAX_BUFFERED_COLUMNS
            && self.tested.len() <= 16 * self.mean_depth;
        memory::zeroed(if pays && matches!(x, Cells::Columns { .. }) {
            self.columns * BUFFER_STRIDE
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
        let shape = (ends.len(), self.columns).strides((1, BUFFER_STRIDE));
        ArrayView2::from_shape(shape, buffer)
            .is_ok_and(|x| Block { router: self, tree, level, x }.route(ends, false, !is_finite))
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
        let block = |first: usize, count: usize| Block {
            router: self,
            tree,
            level,
            x: x.slice_axis(Axis(0), (first..first + count).into()),
        };
        if let Some(has_missing) = resume {
            block(first, fanned.len()).route(fanned, true, has_missing);
        }
        others.is_empty() || block(first + fanned.len(), others.len()).screen_and_route(others)
    }
}

/// Some rows, read where they lie.
struct Block<'a, T> {
    router: &'a Router,
    tree: &'a Tree,
    level: Level,
    x: ArrayView2<'a, T>,
}

impl<T: Value> Block<'_, T> {
    fn screen_and_route(&self, ends: &mut [u32]) -> bool {
        let is_screened = self.x.ncols() <= MAX_SCREENED_COLUMNS;
        let is_clean = is_screened && !any_cell(self.level, &self.x, |value| !value.is_finite());
        if is_screened && !is_clean && any_cell(self.level, &self.x, T::is_infinite) {
            return false;
        }
        self.route(ends, false, !is_clean)
    }

    /// With `resumes`, the rows that fans left [`UNFINISHED`] go on. Returns false if one meets an infinite cell.
    fn route(&self, ends: &mut [u32], resumes: bool, may_not_be_finite: bool) -> bool {
        let Self { router, x, .. } = self;
        assert!(x.dim() == (ends.len(), router.columns));
        let (cells, row_stride, column_stride) = (x.as_ptr(), x.strides()[0], x.strides()[1]);
        let (hops, missing) = (&router.hops[..], &router.missing[..]);
        // SAFETY: `Router::new` checked that hops lead to nodes and read one of its columns, `walk` passes rows below
        // `ends.len()`, and the assertion above checked that `x` has both.
        let read = move |node: u32, row: usize| unsafe {
            let hop = hops.get_unchecked(node as usize);
            let value = *cells.offset(row as isize * row_stride + hop.column as isize * column_stride);
            (hop, value, *missing.get_unchecked(node as usize))
        };
        if !may_not_be_finite {
            let hop = move |node, row| {
                let (hop, value, _) = read(node, row);
                // With no NaN about, this is `value > threshold` in a form that adds the carry flag.
                hop.child + u32::from(!value.into().le(&hop.threshold))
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
            let value: f64 = seen(value, hop.child != node);
            hop.child + (u32::from(value > hop.threshold) | u32::from(value.is_nan()) & u32::from(missing))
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
        let Router { lookups, mean_depth, is_complete, depth, .. } = self.router;
        let rows = ends.len();
        if resumes {
            ends.iter_mut().for_each(|end| *end = (*end & !UNFINISHED) | (*end & UNFINISHED) << 1);
        } else if *is_complete && rows >= GROUP {
            // The last group overlaps the one before.
            for first in (0..rows).step_by(GROUP).map(|first| first.min(rows - GROUP)) {
                let mut nodes = [0; GROUP];
                for _ in 0..*mean_depth {
                    for (lane, node) in nodes.iter_mut().enumerate() {
                        *node = hop(*node, first + lane);
                    }
                }
                ends[first..first + GROUP].copy_from_slice(&nodes);
            }
            if depth <= mean_depth {
                return;
            }
            ends.iter_mut().for_each(|end| {
                *end |= if self.router.hops[*end as usize].child == *end { 0 } else { GOES_ON }
            });
        } else {
            ends.fill(GOES_ON);
        }
        let mut walkers = Walkers::new(ends);
        while dispatch!(self.level, simd => walkers.keep_marked(simd)) {
            let mut arrive = |node, next, row: usize| {
                ends[row] = next;
                next | if next == node { 0 } else { GOES_ON }
            };
            if *is_complete {
                (1..STRIDE).for_each(|_| walkers.step(&hop));
                walkers.step(|node, row| arrive(node, hop(node, row), row));
                continue;
            }
            walkers.step(|node, row| {
                let mut next = hop(node, row) + lookups.advance(node as usize, |column| cell(row, column));
                if !lookups.is_complete && next == node {
                    next = self
                        .tree
                        .step(node as usize, |column| cell(row, column))
                        .map_or(node, |child| child as u32);
                }
                arrive(node, next, row)
            });
        }
    }
}

/// For a short row, where a general vector loop would spend its time getting started.
#[inline(always)]
fn is_finite<T: Value>(row: &[T]) -> bool {
    let Some(last) = row.last_chunk::<4>() else { return row.iter().all(|value| value.is_finite()) };
    // An infinity or a NaN spoils the sum. So may overflow, which only costs the slower way.
    let mut sums = *last;
    for four in row.as_chunks::<4>().0 {
        sums = [0, 1, 2, 3].map(|lane| sums[lane] + four[lane]);
    }
    ((sums[0] + sums[2]) + (sums[1] + sums[3])).is_finite()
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

#[inline]
fn any<T: Value>(level: Level, cells: &[T], test: impl Fn(T) -> bool) -> bool {
    dispatch!(level, _ => cells.iter().fold(0u32, |any, &cell| any | u32::from(test(cell))) != 0)
}

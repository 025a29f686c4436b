//! A tree's thresholds in a compact form, which rows walk with no branches.

use super::walkers::{BLOCK, GROUP, Walkers};
use crate::data::{Cells, Value, with_cell};
use crate::error::Result;
use crate::memory;
use crate::tree::{Test, Tree};
use crate::workers::Workers;

const ROWS_PER_TASK: usize = 4 * BLOCK;

/// A row goes to `child`, or to the next node if its value is above `threshold`. Where the tree has a leaf or
/// another test, the hop leads to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::route) struct Hop {
    pub threshold: f64,
    pub column: u32,
    pub child: u32,
}

impl Hop {
    /// `missing` is 1 if a missing value goes to the second child.
    #[inline(always)]
    pub(super) fn next(&self, value: f64, missing: u8) -> u32 {
        self.child + (u32::from(value > self.threshold) | u32::from(value.is_nan()) & u32::from(missing))
    }
}

/// Every hop reads one of `columns` columns, and leads to a hop whatever the value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hops {
    hops: Vec<Hop>,
    /// By node: 1 where a missing value goes to the second child.
    missing: Vec<u8>,
    columns: usize,
    is_complete: bool,
}

impl Hops {
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let nodes = tree.node_count();
        assert!(nodes > 0 && columns > 0);
        let hops = memory::filled(nodes, Hop { threshold: f64::INFINITY, column: 0, child: 0 })?;
        let mut all = Self { hops, missing: memory::zeroed(nodes)?, columns, is_complete: true };
        (0..nodes).for_each(|node| all.update(tree, node));
        Ok(all)
    }

    /// Follows a change of the split at `node`.
    #[inline]
    pub fn update(&mut self, tree: &Tree, node: usize) {
        (self.hops[node], self.missing[node]) =
            (Hop { threshold: f64::INFINITY, column: 0, child: node as u32 }, 0);
        let Some(split) = tree.split(node) else { return };
        let threshold = match split.test {
            Test::Threshold(threshold) => threshold,
            Test::Present => f64::INFINITY,
            _ => return self.is_complete = false,
        };
        let child = tree.children(node).start;
        assert!(split.column < self.columns && node < child && child + 1 < self.hops.len());
        self.hops[node] = Hop { threshold, column: split.column as u32, child: child as u32 };
        self.missing[node] = u8::from(split.missing > 0);
    }

    /// Whether every split has a hop.
    #[inline(always)]
    pub(in crate::route) fn is_complete(&self) -> bool {
        self.is_complete
    }

    #[inline(always)]
    pub(in crate::route) fn columns(&self) -> usize {
        self.columns
    }

    #[inline(always)]
    pub(in crate::route) fn at(&self, node: usize) -> Hop {
        self.hops[node]
    }

    #[inline(always)]
    pub(super) fn parts(&self) -> (&[Hop], &[u8]) {
        (&self.hops, &self.missing)
    }

    /// Moves each of `rows` from its place in `nodes` as far down `tree` as it goes.
    pub fn descend(
        &self,
        tree: &Tree,
        x: Cells,
        rows: &[u32],
        nodes: &mut [u32],
        workers: &Workers,
    ) -> Result<()> {
        let task = |(rows, nodes): (&[u32], &mut [u32])| {
            for (rows, nodes) in rows.chunks(BLOCK).zip(nodes.chunks_mut(BLOCK)) {
                workers.check()?;
                with_cell!(&x, cell => self.descend_block(tree, |row, column| cell(rows[row] as usize, column), nodes, workers));
            }
            Ok(())
        };
        if rows.len() <= ROWS_PER_TASK {
            return task((rows, nodes));
        }
        workers.map(rows.chunks(ROWS_PER_TASK).zip(nodes.chunks_mut(ROWS_PER_TASK)), task).map(drop)
    }

    fn descend_block(
        &self,
        tree: &Tree,
        cell: impl Fn(usize, usize) -> f64,
        nodes: &mut [u32],
        workers: &Workers,
    ) {
        if nodes.len() < GROUP / 2 {
            for (row, node) in nodes.iter_mut().enumerate() {
                while std::mem::replace(node, self.step(tree, *node, |column| cell(row, column))) != *node {}
            }
            return;
        }
        Walkers::resume::<1>(
            workers.level(),
            nodes,
            #[inline(always)]
            |node, row| {
                self.step(
                    tree,
                    node as u32,
                    #[inline(always)]
                    |column| cell(row, column),
                ) as usize
            },
        );
    }

    /// The child that a row goes to, or `node` if it stops there.
    #[inline(always)]
    pub(super) fn step(&self, tree: &Tree, node: u32, cell: impl Fn(usize) -> f64) -> u32 {
        let hop = &self.hops[node as usize];
        if !self.is_complete && hop.child == node {
            return tree.step(node as usize, cell).map_or(node, |child| child as u32);
        }
        hop.next(cell(hop.column as usize), self.missing[node as usize])
    }

    /// The node where a row of finite numbers ends in a tree of thresholds, after `branchless` steps with no branches;
    /// `None` in any other case. It cannot panic.
    #[inline(always)]
    pub(in crate::route) fn route_plain_row<T: Value>(&self, row: &[T], branchless: usize) -> Option<usize> {
        if !self.is_complete || row.len() != self.columns || !is_finite(row) {
            return None;
        }
        // SAFETY: the walk starts at the root, and each hop leads to a hop and reads one of the row's columns.
        let read = |node: u32| unsafe {
            let hop = self.hops.get_unchecked(node as usize);
            (hop.child, (*row.get_unchecked(hop.column as usize)).into().le(&hop.threshold))
        };
        let mut node = 0;
        for _ in 0..branchless {
            let (child, goes_left) = read(node);
            node = child + u32::from(!goes_left);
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

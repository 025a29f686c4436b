//! Where chosen rows end in a tree that may be in the midst of pruning.

use std::ops::Range;

use crate::data::{Cells, with_cell};
use crate::workers::Workers;
use crate::{Result, Test, Tree, memory};

/// Rows that walk down together, so that their cache misses overlap.
const BLOCK: usize = 128;
const ROWS_PER_TASK: usize = 1024;

/// A node's split. Unless it `is_other`, a row goes to `child`, or to the next node if it is above `threshold`.
#[derive(Clone, Copy)]
struct Fork {
    threshold: f64,
    column: u32,
    /// A leaf leads to itself.
    child: u32,
    /// The node of the tree that the split comes from; `None` at a leaf.
    source: Option<u32>,
    missing_goes_right: bool,
    is_other: bool,
}

impl Fork {
    fn leaf(node: usize) -> Self {
        let (threshold, child) = (f64::INFINITY, node as u32);
        Self { threshold, column: 0, child, source: None, missing_goes_right: false, is_other: false }
    }
}

/// The splits of a tree, which can be cut off or moved up. Nodes keep their indices.
pub(crate) struct Routes<'a> {
    tree: &'a Tree,
    forks: Vec<Fork>,
}

impl<'a> Routes<'a> {
    pub fn new(tree: &'a Tree) -> Result<Self> {
        let fork = |node| {
            let Some(split) = tree.split(node) else { return Fork::leaf(node) };
            Fork {
                threshold: if let Test::Threshold(threshold) = split.test { threshold } else { 0.0 },
                column: split.column as u32,
                child: tree.children(node).start as u32,
                source: Some(node as u32),
                missing_goes_right: split.missing > 0,
                is_other: !matches!(split.test, Test::Threshold(_)),
            }
        };
        Ok(Self { tree, forks: memory::collect((0..tree.node_count()).map(fork))? })
    }

    /// The node of the tree whose split and children `node` has, or `None` if it is a leaf.
    #[inline]
    pub fn source(&self, node: usize) -> Option<usize> {
        self.forks[node].source.map(|source| source as usize)
    }

    #[inline]
    pub fn children(&self, node: usize) -> Range<usize> {
        self.source(node).map_or(0..0, |source| self.tree.children(source))
    }

    pub fn cut(&mut self, node: usize) {
        self.forks[node] = Fork::leaf(node);
    }

    /// Gives `node` the split and the children of `branch`, which is not a leaf.
    pub fn raise(&mut self, node: usize, branch: usize) {
        self.forks[node] = self.forks[branch];
    }

    pub fn copy_split(&mut self, node: usize, from: &Self) {
        self.forks[node] = from.forks[node];
    }

    /// The node where each of `rows` ends.
    pub fn ends(&self, x: Cells, rows: &[u32], workers: &Workers) -> Result<Vec<u32>> {
        let mut ends = memory::zeroed(rows.len())?;
        self.descend(x, rows, &mut ends, workers)?;
        Ok(ends)
    }

    /// Moves each row from its place in `nodes` as far down as it goes.
    pub fn descend(&self, x: Cells, rows: &[u32], nodes: &mut [u32], workers: &Workers) -> Result<()> {
        let task = |(rows, nodes): (&[u32], &mut [u32])| {
            for (rows, nodes) in rows.chunks(BLOCK).zip(nodes.chunks_mut(BLOCK)) {
                with_cell!(&x, cell => self.descend_block(cell, rows, nodes));
            }
            Ok(())
        };
        if rows.len() <= ROWS_PER_TASK {
            return task((rows, nodes));
        }
        workers.map(rows.chunks(ROWS_PER_TASK).zip(nodes.chunks_mut(ROWS_PER_TASK)), task).map(drop)
    }

    fn descend_block(&self, cell: impl Fn(usize, usize) -> f64, rows: &[u32], nodes: &mut [u32]) {
        let mut moving: [u8; BLOCK] = std::array::from_fn(|index| index as u8);
        let mut count = rows.len();
        while count > 0 {
            for place in 0..std::mem::take(&mut count) {
                let index = usize::from(moving[place % BLOCK]);
                let node = nodes[index];
                let fork = &self.forks[node as usize];
                let value = cell(rows[index] as usize, fork.column as usize);
                nodes[index] = if fork.is_other {
                    self.step(node as usize, |_| value).map_or(node, |child| child as u32)
                } else {
                    fork.child
                        + u32::from((value > fork.threshold) | (value.is_nan() & fork.missing_goes_right))
                };
                moving[count % BLOCK] = index as u8;
                count += usize::from(nodes[index] != node);
            }
        }
    }

    /// As [`Tree::step`].
    pub fn step(&self, node: usize, cell: impl FnOnce(usize) -> f64) -> Option<usize> {
        self.tree.step(self.source(node)?, cell)
    }
}

/// Rows in lists, one for each node.
pub(super) struct RowsByNode {
    rows: Vec<u32>,
    starts: Vec<u32>,
}

impl RowsByNode {
    /// Puts each of `rows` in the list of the node where it ends.
    pub fn new(routes: &Routes, x: Cells, rows: &[u32], workers: &Workers) -> Result<Self> {
        let ends = routes.ends(x, rows, workers)?;
        let mut starts = memory::zeroed::<u32>(routes.forks.len() + 2)?;
        ends.iter().for_each(|&node| starts[node as usize + 2] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut sorted = memory::zeroed(rows.len())?;
        for (&row, &node) in rows.iter().zip(&ends) {
            let place = &mut starts[node as usize + 1];
            sorted[*place as usize] = row;
            *place += 1;
        }
        Ok(Self { rows: sorted, starts })
    }

    pub fn at(&self, node: usize) -> &[u32] {
        &self.rows[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

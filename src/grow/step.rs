//! One step of growth: finding a leaf's best split, and making it.

use crate::error::Result;
use crate::memory::TryVec;
use crate::split::branches::Brancher;
use crate::split::rules::Rules;
use crate::split::splitter::{self, BestSplit, Path, Splitter};
use crate::table::columns::Columns;
use crate::table::divide::{Context, Division};
use crate::table::node::NodeRows;
use crate::tree::{Split, Tree, heaviest};
use crate::workers::Workers;

/// The fewest cells in a node that threads work on together.
const SHARED_CELLS: usize = 1 << 15;

/// A leaf that may still split.
pub(super) struct OpenLeaf<'a> {
    /// In the part of the tree that is being grown.
    pub index: usize,
    pub path: Path,
    pub rows: NodeRows<'a>,
}

/// What one thread needs for a step.
#[derive(Default)]
pub(super) struct Scratch {
    pub search: splitter::Scratch,
    brancher: Brancher,
    pub division: Division,
}

impl Scratch {
    /// For when the leaf that is split next is not the one that was searched last.
    pub fn forget_histogram(&mut self) {
        self.search.histogram.clear();
    }
}

/// What every step of one tree shares.
pub(super) struct Stepper<'a> {
    pub splitter: Splitter<'a>,
    pub columns: &'a Columns<'a>,
    pub workers: &'a Workers,
    pub rules: &'a Rules,
    pub total_rows: usize,
    total_weight: f64,
    /// Whether splits may come from elsewhere than `splitter`, so that each must be held against every limit.
    pub checks_limits: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(columns: &'a Columns<'a>, rules: &'a Rules, root: &NodeRows, workers: &'a Workers) -> Self {
        Self {
            splitter: Splitter::new(columns, rules, root, workers),
            columns,
            workers,
            rules,
            total_rows: root.statistics.rows,
            total_weight: root.statistics.weight,
            checks_limits: false,
        }
    }

    #[inline]
    pub fn best_split(&self, leaf: &mut OpenLeaf, scratch: &mut Scratch) -> Result<Option<BestSplit>> {
        let is_shared = self.is_shared(&leaf.rows);
        self.splitter.best_split(&mut leaf.rows, leaf.path, is_shared, &mut scratch.search)
    }

    /// Splits `leaf` in `tree` and adds the children that may split again to `open`, unless the split gains too little
    /// information. Returns the number of leaves that it became.
    pub fn split<'n>(
        &self,
        leaf: OpenLeaf<'n>,
        split: &BestSplit,
        scratch: &mut Scratch,
        tree: &mut Tree,
        open: &mut Vec<OpenLeaf<'n>>,
    ) -> Result<usize> {
        let branches = scratch.division.branches.scratch(leaf.rows.statistics.rows)?;
        scratch.brancher.assign(self.columns, &leaf.rows, split, branches)?;
        self.divide(leaf, split, scratch, tree, open)
    }

    /// The same for a split of another tree, if it parts these rows.
    pub fn split_like<'n>(
        &self,
        leaf: OpenLeaf<'n>,
        split: Split,
        scratch: &mut Scratch,
        tree: &mut Tree,
        open: &mut Vec<OpenLeaf<'n>>,
    ) -> Result<usize> {
        scratch.forget_histogram();
        let branches = scratch.division.branches.scratch(leaf.rows.statistics.rows)?;
        let own = scratch.brancher.assign_like(self.columns, &leaf.rows, leaf.path, split, branches)?;
        own.map_or(Ok(1), |split| self.divide(leaf, &split, scratch, tree, open))
    }

    fn divide<'n>(
        &self,
        OpenLeaf { index, path, mut rows }: OpenLeaf<'n>,
        split: &BestSplit,
        Scratch { search, brancher, division }: &mut Scratch,
        tree: &mut Tree,
        open: &mut Vec<OpenLeaf<'n>>,
    ) -> Result<usize> {
        let context =
            Context { columns: self.columns, workers: self.workers, is_shared: self.is_shared(&rows) };
        division.sum_up(&mut rows, split.branch_count(), self.rules.loss, context)?;
        let children = division.summaries();
        let is_allowed = match self.checks_limits {
            true => self.rules.allow(tree.summary(index), children.clone(), path.depth, self.total_weight),
            false => self.rules.limits.gains_enough_information(tree.summary(index), children.clone()),
        };
        if !is_allowed {
            return Ok(1);
        }
        let (first_child, heaviest) =
            (tree.node_count(), heaviest(children.clone().map(|child| child.weight)));
        brancher.set_split(self.columns, tree, index, split, heaviest.unwrap_or(0))?;
        for child in children.clone() {
            tree.push(child)?;
        }
        division.deal(
            rows,
            &mut search.histogram,
            context,
            |child| self.splitter.may_split(child, path.depth + 1),
            |branch, rows| {
                let path = self.splitter.child_path(path, split, branch, children.clone());
                open.try_push(OpenLeaf { index: first_child + branch, path, rows })
            },
        )?;
        Ok(children.len())
    }

    /// Must follow the last [`split`](Self::split) of `tree` that used this `scratch`.
    pub fn finish(&self, tree: &mut Tree, scratch: &mut Scratch) -> Result<()> {
        scratch.brancher.finish_splits(self.columns, tree)
    }

    /// Whether threads share the node's columns, because there are too few other nodes to keep them busy.
    #[inline]
    pub fn is_shared(&self, node: &NodeRows) -> bool {
        let (rows, threads) = (node.statistics.rows, self.workers.threads());
        let is_alone = self.rules.limits.max_leaf_nodes.is_some() || rows * threads > self.total_rows;
        threads > 1 && is_alone && rows * self.columns.width() >= SHARED_CELLS
    }
}

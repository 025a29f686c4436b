//! Deals a node's rows, lists and counts to its children.

use std::ops::Range;

use super::columns::Columns;
use super::node::{NodeRows, Room};
use super::sparse;
use super::statistics::{ClassLists, Statistics};
use crate::error::Result;
use crate::kernels::entry::Entry;
use crate::kernels::histogram::{Counted, CountedY, Histogram};
use crate::kernels::partition;
use crate::kernels::stretches::SparseLists;
use crate::loss::definition::Loss;
use crate::loss::y::Y;
use crate::memory::{self, TryVec};
use crate::tree::{OutputSummary, Summary};
use crate::workers::Workers;

/// One thread's record of the node that it is dividing.
#[derive(Default)]
pub(crate) struct Division {
    /// By row of the node.
    pub branches: Vec<u32>,
    /// The rows of each branch.
    pub sizes: Vec<usize>,
    /// By row of the node: where it goes in its child.
    destinations: Vec<u32>,
    cursors: Vec<u32>,
    classes: ClassLists,
    /// Each child's statistics, and its place in `classes`.
    children: Vec<(Statistics, Range<usize>)>,
}

/// What the work on one node may use.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub columns: &'a Columns<'a>,
    pub workers: &'a Workers,
    /// Whether threads share the node.
    pub is_shared: bool,
}

impl Division {
    /// Sends the node's rows down their `branches`, of which there are `count`, and sums up each child.
    #[inline]
    pub fn sum_up(&mut self, node: &mut NodeRows, count: usize, loss: Loss, context: Context) -> Result<()> {
        let branches = &self.branches[..node.statistics.rows];
        self.sizes.clear();
        if count == 2 {
            let right = branches.iter().sum::<u32>() as usize;
            self.sizes.try_extend([branches.len() - right, right])?;
        } else {
            self.sizes.try_resize(count, 0)?;
            branches.iter().for_each(|&branch| self.sizes[branch as usize] += 1);
        }
        self.deal_rows(&mut node.rows, context.workers)?;
        self.children.clear();
        self.classes.totals.clear();
        self.classes.runs.clear();
        self.classes.outputs.clear();
        let (mut rows, mut terms) = (&*node.rows.spare, node.terms.reborrow());
        for &size in &self.sizes {
            let (own, start);
            ((own, rows), start) = (rows.split_at(size), self.classes.runs.len());
            let statistics = Statistics::of(
                context.columns,
                loss,
                own,
                &mut terms.take(size),
                &mut self.classes,
                context.workers,
            )?;
            self.children.try_push((statistics, start..self.classes.runs.len()))?;
        }
        Ok(())
    }

    /// Those of the children, after [`sum_up`](Self::sum_up).
    #[inline]
    pub fn summaries(&self) -> impl ExactSizeIterator<Item = Summary<'_>> + Clone {
        self.children.iter().enumerate().map(|(branch, (statistics, place))| {
            statistics.summary(&self.classes.totals[place.clone()], self.outputs_of(branch))
        })
    }

    #[inline]
    fn outputs_of(&self, branch: usize) -> &[OutputSummary] {
        match self.classes.outputs.len() {
            0 => &[],
            all => &self.classes.outputs[branch * all / self.children.len()..][..all / self.children.len()],
        }
    }

    /// After [`sum_up`](Self::sum_up), gives `visit` the branch and the rows of each child that `is_open`, and spares
    /// the work for the others. `histogram` is the node's, or empty.
    #[inline]
    pub fn deal<'n>(
        &self,
        mut node: NodeRows<'n>,
        histogram: &mut Histogram,
        context: Context,
        is_open: impl Fn(&Statistics) -> bool,
        mut visit: impl FnMut(usize, NodeRows<'n>) -> Result<()>,
    ) -> Result<()> {
        if !self.children.iter().any(|child| is_open(&child.0)) {
            return Ok(());
        }
        let mut histograms = self.subtract_histograms(&node, histogram, context, &is_open)?;
        let (rows, lists) = (node.statistics.rows, context.columns.listed.len());
        let mut shares = self.deal_sparse(&mut node, context, &is_open)?.into_iter();
        match &self.children[..] {
            _ if lists == 0 => {}
            [left, right] => {
                let rooms = node.lists.spare.split_at_mut(lists * left.0.rows);
                let sides = [
                    if is_open(&left.0) { rooms.0 } else { &mut [] },
                    if is_open(&right.0) { rooms.1 } else { &mut [] },
                ];
                deal_two_ways(node.lists.live, &self.destinations[..rows], sides, context)?;
            }
            _ => partition::many_ways(
                node.lists.live,
                &self.branches[..rows],
                &self.destinations,
                self.sizes.iter().map(|size| size * lists),
                node.lists.spare,
            )?,
        }
        let (mut row_room, mut list_room) = (node.rows.flipped(), node.lists.flipped());
        for (branch, &(statistics, ref classes)) in self.children.iter().enumerate() {
            let size = statistics.rows;
            let (stretches, entries) = shares.next().unwrap_or((Vec::new(), lists * size));
            let (rows, lists, terms) = (row_room.take(size), list_room.take(entries), node.terms.take(size));
            if is_open(&statistics) {
                let runs = memory::copied(&self.classes.runs[classes.clone()])?;
                let histogram = histograms.get_mut(branch).map(std::mem::take).unwrap_or_default();
                let outputs = memory::copied(self.outputs_of(branch))?;
                visit(
                    branch,
                    NodeRows { statistics, runs, outputs, rows, lists, stretches, terms, histogram },
                )?;
            }
        }
        Ok(())
    }

    /// Deals the lists of a sparse table, and returns each child's share.
    #[inline]
    fn deal_sparse(
        &self,
        NodeRows { stretches, lists: room, statistics, .. }: &mut NodeRows,
        context: Context,
        is_open: impl Fn(&Statistics) -> bool,
    ) -> Result<Vec<sparse::Share>> {
        let (rows, stretches) = (statistics.rows, &std::mem::take(stretches));
        let (lists, destinations) =
            (SparseLists { stretches, entries: room.live, rows }, &self.destinations[..rows]);
        match &self.children[..] {
            _ if stretches.is_empty() => Ok(Vec::new()),
            [left, right] => sparse::two_ways(
                lists,
                destinations,
                [is_open(&left.0), is_open(&right.0)],
                room.spare,
                context,
            ),
            all => sparse::many_ways(lists, [&self.branches, destinations], all.len(), room.spare),
        }
    }

    /// The histograms of two children, where counting the smaller and taking it from the parent's saves time.
    #[inline]
    fn subtract_histograms(
        &self,
        node: &NodeRows,
        parent: &mut Histogram,
        context: Context,
        is_open: impl Fn(&Statistics) -> bool,
    ) -> Result<[Histogram; 2]> {
        let (mut histograms, slots): ([Histogram; 2], _) = (Default::default(), &context.columns.slots);
        // Other terms than whole counts are rounded afresh in each node, so a child's are not part of its parent's.
        let ([left, right], Y::Classes(_), None) =
            (&self.children[..], &context.columns.y, &context.columns.weights)
        else {
            return Ok(histograms);
        };
        let left_is_smaller = left.0.rows < right.0.rows;
        let (smaller, larger) = if left_is_smaller { (left, right) } else { (right, left) };
        if parent.is_worth_keeping(slots, larger.0.rows) && is_open(&larger.0) {
            let rows = &node.rows.spare[if left_is_smaller { 0 } else { larger.0.rows }..][..smaller.0.rows];
            let [runs, larger_runs] = [smaller, larger].map(|child| &self.classes.runs[child.1.clone()]);
            let counted = Counted { rows, y: CountedY::Classes(runs), weights: None, needs_rows: false };
            histograms[0].count(slots, &counted, context.workers, context.is_shared)?;
            parent.subtract(&node.runs, larger_runs, &histograms[0], runs);
            histograms[1] = std::mem::take(parent);
            histograms.rotate_left(usize::from(!left_is_smaller));
        }
        Ok(histograms)
    }

    /// Writes the children's rows in the spare room, in their order, and notes each row's destination.
    #[inline]
    fn deal_rows(&mut self, rows: &mut Room, workers: &Workers) -> Result<()> {
        let (branches, destinations) = (&self.branches, self.destinations.scratch(rows.live.len())?);
        if let [left_size, _] = self.sizes[..] {
            partition::rows_two_ways(
                workers.level(),
                rows.live,
                branches,
                left_size,
                rows.spare,
                destinations,
            );
            return Ok(());
        }
        // For each child, where its rows start and how many it has so far.
        self.cursors.clear();
        let starts =
            self.sizes.iter().scan(0, |next, &size| Some(std::mem::replace(next, *next + size as u32)));
        self.cursors.try_extend(starts.flat_map(|start| [start, 0]))?;
        let (cursors, _) = self.cursors.as_chunks_mut();
        for ((&row, &branch), destination) in rows.live.iter().zip(branches).zip(destinations) {
            let [start, number] = &mut cursors[branch as usize];
            rows.spare[(*start + *number) as usize] = row;
            *destination = *number;
            *number += 1;
        }
        Ok(())
    }
}

#[inline]
fn deal_two_ways(
    lists: &[Entry],
    destinations: &[u32],
    mut sides: [&mut [Entry]; 2],
    context: Context,
) -> Result<()> {
    let (level, count) = (context.workers.level(), context.columns.listed.len());
    if !context.is_shared {
        return partition::two_ways(level, lists, destinations, sides);
    }
    let (share, sizes) =
        (count.div_ceil(context.workers.threads()), [sides[0].len() / count, sides[1].len() / count]);
    let shares = lists.chunks(share * destinations.len()).map(|lists| {
        let count = lists.len() / destinations.len();
        (lists, [0, 1].map(|side| sides[side].split_off_mut(..count * sizes[side]).unwrap_or_default()))
    });
    context
        .workers
        .map(shares, |(lists, sides)| partition::two_ways(level, lists, destinations, sides))
        .map(drop)
}

//! Makes a node's children.

use std::ops::Range;

use fearless_simd::Level;

use super::census::{Census, ClassLists};
use super::criterion::{self, TIE};
use super::entry::Entry;
use super::route::Route;
use super::search::{Choice, Counted, Histogram};
use super::{Builder, Node, Room, mix, partition};
use crate::memory::{self, TryVec};
use crate::tree::heaviest;
use crate::{ClassTotal, Criterion, Result, Tree};

/// What one thread needs to divide a node.
#[derive(Default)]
pub(super) struct Division {
    pub route: Route,
    /// By row of the node: where it goes in its child.
    destinations: Vec<u32>,
    cursors: Vec<u32>,
    classes: ClassLists,
    /// Each child's census, and its place in `classes`.
    children: Vec<(Census, Range<usize>)>,
}

impl Builder<'_> {
    /// Splits `node` in `tree` and adds the children that may split again to `open`, unless the split gains too
    /// little information. `histogram` is the node's, or empty. Returns the number of leaves that it became.
    pub(super) fn divide<'n>(
        &self,
        mut node: Node<'n>,
        choice: &Choice,
        histogram: &mut Histogram,
        scratch: &mut Division,
        tree: &mut Tree,
        open: &mut Vec<Node<'n>>,
    ) -> Result<usize> {
        self.route(&node, choice, &mut scratch.route)?;
        scratch.deal_rows(self.workers.level(), &mut node.rows)?;
        scratch.take_censuses(self, &mut node)?;
        if !self.gains_enough_information(tree.summary(node.index).classes, scratch) {
            return Ok(1);
        }
        let mut histograms = self.hand_down(&node, histogram, scratch)?;
        let Division { route, destinations, classes, children, .. } = scratch;
        let (depth, first_child) = (node.depth + 1, tree.node_count());
        let heaviest = heaviest(children.iter().map(|child| child.0.weight)).unwrap_or(0);
        self.set_split(tree, node.index, choice, route, heaviest)?;
        for (census, place) in children.iter() {
            tree.push(census.summary(&classes.totals[place.clone()]))?;
        }
        let (rows, lists) = (node.census.rows, self.features.listed.len());
        let is_open = |child: usize| self.may_split(&children[child].0, depth);
        if lists > 0 && (0..children.len()).any(is_open) {
            if children.len() == 2 {
                let is_shared = self.is_shared(&node);
                let (left, right) = node.lists.spare.split_at_mut(lists * route.sizes[0]);
                let sides =
                    [if is_open(0) { left } else { &mut [] }, if is_open(1) { right } else { &mut [] }];
                self.deal_two_ways(node.lists.live, &destinations[..rows], sides, is_shared)?;
            } else {
                partition::many_ways(
                    node.lists.live,
                    &route.branches[..rows],
                    destinations,
                    &route.sizes,
                    node.lists.spare,
                )?;
            }
        }

        let (mut row_room, mut list_room) = (node.rows.flipped(), node.lists.flipped());
        for (branch, (census, place)) in children.iter().enumerate() {
            let (rows, lists, terms) = (
                row_room.take(census.rows),
                list_room.take(lists * census.rows),
                node.terms.take(census.rows),
            );
            if !is_open(branch) {
                continue;
            }
            let (index, seed, runs) = (
                first_child + branch,
                mix(node.seed, branch as u64),
                memory::copied(&classes.runs[place.clone()])?,
            );
            open.try_push(Node {
                index,
                depth,
                is_charged: choice.is_charged,
                seed,
                census: *census,
                runs,
                rows,
                lists,
                terms,
                histogram: histograms.get_mut(branch).map(std::mem::take).unwrap_or_default(),
            })?;
        }
        Ok(children.len())
    }

    /// The histograms of two children, where counting the smaller and taking it from the parent's saves time.
    fn hand_down(&self, node: &Node, parent: &mut Histogram, scratch: &Division) -> Result<[Histogram; 2]> {
        let mut histograms: [Histogram; 2] = Default::default();
        let ([left, right], slots) = (&scratch.children[..], &self.features.slots) else {
            return Ok(histograms);
        };
        let left_is_smaller = left.0.rows < right.0.rows;
        let (smaller, larger) = if left_is_smaller { (left, right) } else { (right, left) };
        if self.has_whole_counts()
            && self.may_split(&larger.0, node.depth + 1)
            && parent.is_worth_keeping(slots, larger.0.rows)
        {
            let rows = &node.rows.spare[if left_is_smaller { 0 } else { larger.0.rows }..][..smaller.0.rows];
            let [runs, larger_runs] = [smaller, larger].map(|child| &scratch.classes.runs[child.1.clone()]);
            let counted =
                Counted { census: &smaller.0, rows, runs, weights: &[], moments: &[], needs_rows: false };
            histograms[0].count(slots, &counted, self.workers, self.is_shared(node))?;
            parent.subtract(&node.runs, larger_runs, &histograms[0], runs);
            histograms[1] = std::mem::take(parent);
            histograms.rotate_left(usize::from(!left_is_smaller));
        }
        Ok(histograms)
    }

    /// Other terms are rounded afresh in each node, so a child's counts are not part of its parent's.
    fn has_whole_counts(&self) -> bool {
        self.features.outcomes.weights.is_empty() && self.criterion != Criterion::SquaredError
    }

    fn gains_enough_information(&self, parent: &[ClassTotal], scratch: &Division) -> bool {
        if self.params.min_info_gain == 0.0 {
            return true;
        }
        let entropy = |totals: &[ClassTotal], weight| {
            criterion::impurity(Criterion::Entropy, totals.iter().map(|total| total.weight), weight)
        };
        let weight = parent.iter().map(|total| total.weight).sum();
        let children = scratch.children.iter().map(|(child, place)| {
            child.weight / weight * entropy(&scratch.classes.totals[place.clone()], child.weight)
        });
        entropy(parent, weight) * (1.0 + TIE) - children.sum::<f64>() >= self.params.min_info_gain
    }

    #[inline]
    fn deal_two_ways(
        &self,
        lists: &[Entry],
        destinations: &[u32],
        mut sides: [&mut [Entry]; 2],
        is_shared: bool,
    ) -> Result<()> {
        let (level, count) = (self.workers.level(), self.features.listed.len());
        if !is_shared {
            return partition::two_ways(level, lists, destinations, sides);
        }
        let (share, sizes) =
            (count.div_ceil(self.workers.threads()), [sides[0].len() / count, sides[1].len() / count]);
        let hands = lists.chunks(share * destinations.len()).map(|lists| {
            let count = lists.len() / destinations.len();
            (lists, [0, 1].map(|side| sides[side].split_off_mut(..count * sizes[side]).unwrap_or_default()))
        });
        self.workers
            .map(hands, |(lists, sides)| partition::two_ways(level, lists, destinations, sides))
            .map(drop)
    }
}

impl Division {
    /// Writes the children's rows in the spare room, in their order, and notes each row's destination.
    #[inline]
    fn deal_rows(&mut self, level: Level, rows: &mut Room) -> Result<()> {
        let (branches, destinations) = (&self.route.branches, self.destinations.scratch(rows.live.len())?);
        if let [left_size, _] = self.route.sizes[..] {
            partition::rows_two_ways(level, rows.live, branches, left_size, rows.spare, destinations);
            return Ok(());
        }
        // For each child, where its rows start and how many it has so far.
        self.cursors.clear();
        let starts =
            self.route.sizes.iter().scan(0, |next, &size| Some(std::mem::replace(next, *next + size as u32)));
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

    #[inline]
    fn take_censuses(&mut self, builder: &Builder, node: &mut Node) -> Result<()> {
        self.children.clear();
        self.classes.totals.clear();
        self.classes.runs.clear();
        let mut rows = &*node.rows.spare;
        let mut terms = node.terms.reborrow();
        for &size in &self.route.sizes {
            let (own, start);
            ((own, rows), start) = (rows.split_at(size), self.classes.runs.len());
            let census = Census::take(
                builder.workers.level(),
                &builder.features.outcomes,
                builder.criterion,
                own,
                &mut terms.take(size),
                &mut self.classes,
            )?;
            self.children.try_push((census, start..self.classes.runs.len()))?;
        }
        Ok(())
    }
}

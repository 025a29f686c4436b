//! Makes a node's children.

use std::ops::Range;

use super::census::{Census, ClassLists};
use super::criterion::{self, TIE};
use super::entry::Entry;
use super::route::Route;
use super::search::{Choice, Histogram};
use super::{Builder, Node, Room, mix, partition};
use crate::memory::{self, TryVec};
use crate::model::heaviest;
use crate::{ClassTotal, Criterion, Result, Tree};

/// What one thread needs to divide a node.
#[derive(Default)]
pub(super) struct Division {
    route: Route,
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
        scratch.deal_rows(&mut node.rows)?;
        scratch.take_censuses(self, &mut node)?;
        if !self.gains_enough_information(tree.summary(node.index).classes, scratch) {
            return Ok(1);
        }
        let Division { route, destinations, classes, children, .. } = scratch;
        let (depth, first_child) = (node.depth + 1, tree.node_count());
        let heaviest = heaviest(children.iter().map(|child| child.0.weight)).unwrap_or(0);
        tree.set_split(node.index, self.split(choice, route, heaviest)?, first_child)?;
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
        let first_open = open.len();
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
                seed,
                census: *census,
                runs,
                rows,
                lists,
                terms,
                histogram: Histogram::default(),
            })?;
        }
        if let [first, second] = &mut open[first_open..]
            && children.len() == 2
            && self.has_whole_counts()
        {
            let (smaller, larger) =
                if first.census.rows < second.census.rows { (first, second) } else { (second, first) };
            if histogram.is_worth_keeping(&self.features.slots, larger.census.rows) {
                let mut counts = Histogram::default();
                counts.count(
                    &self.features.slots,
                    &self.counted(smaller),
                    self.workers,
                    self.is_shared(larger),
                )?;
                histogram.subtract(&node.runs, &larger.runs, &counts, &smaller.runs);
                (smaller.histogram, larger.histogram) = (counts, std::mem::take(histogram));
            }
        }
        Ok(children.len())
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
            partition::two_ways(level, lists, destinations, sides);
            return Ok(());
        }
        let (share, sizes) =
            (count.div_ceil(self.workers.threads()), [sides[0].len() / count, sides[1].len() / count]);
        let hands = lists.chunks(share * destinations.len()).map(|lists| {
            let count = lists.len() / destinations.len();
            (lists, [0, 1].map(|side| sides[side].split_off_mut(..count * sizes[side]).unwrap_or_default()))
        });
        let deal = |(lists, sides)| {
            partition::two_ways(level, lists, destinations, sides);
            Ok(())
        };
        self.workers.map(hands, deal).map(drop)
    }
}

impl Division {
    /// Writes the children's rows in the spare room, in their order, and notes each row's destination.
    #[inline]
    fn deal_rows(&mut self, rows: &mut Room) -> Result<()> {
        let moves =
            rows.live.iter().zip(&self.route.branches).zip(self.destinations.scratch(rows.live.len())?);
        if let [left_size, _] = self.route.sizes[..] {
            let mut rights = 0;
            for (place, ((&row, &branch), destination)) in (0..).zip(moves) {
                let number = std::hint::select_unpredictable(branch == 0, place - rights, rights);
                rows.spare[number as usize + branch as usize * left_size] = row;
                *destination = partition::destination(number, branch != 0);
                rights += branch;
            }
            return Ok(());
        }
        // For each child, where its rows start and how many it has so far.
        self.cursors.clear();
        let starts =
            self.route.sizes.iter().scan(0, |next, &size| Some(std::mem::replace(next, *next + size as u32)));
        self.cursors.try_extend(starts.flat_map(|start| [start, 0]))?;
        let (cursors, _) = self.cursors.as_chunks_mut();
        for ((&row, &branch), destination) in moves {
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

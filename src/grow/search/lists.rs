//! Finds the best thresholds in sorted lists.
//!
//! A long list is divided into blocks. Cheap sums give the gain at each block's start and a bound on the gain inside
//! it, and only the blocks whose bound can still win are walked entry by entry. A short list is one block. A walk
//! takes [`LANES`] blocks in step, from any columns, so the smallest nodes fill a vector too.
#![allow(unsafe_code)]

use fearless_simd::{Level, dispatch, prelude::*};

use super::contest::{Contest, Pass, Step};
use super::targets::{Targets, widen};
use crate::Result;
use crate::grow::criterion::{LANES, Lanes, NO_GAIN, TIE, load, splat};
use crate::grow::entry::{self, Entry};
use crate::memory::TryVec;

/// The longest list that is walked whole.
pub(super) const SHORT_LIST: usize = 48;
/// How many block sums are held at once, so that they stay in cache.
const BATCH_SUMS: usize = 8192;

/// One column's entries in a node.
#[derive(Clone, Copy)]
pub(crate) struct List<'a> {
    pub column: usize,
    pub entries: &'a [Entry],
    /// How many of them, at the start, are missing values.
    pub missing: usize,
}

/// A list with its missing values on one side.
#[derive(Clone, Copy, Default)]
struct Side {
    list: usize,
    /// The places that a threshold may come before.
    first: usize,
    last: usize,
    missing_weight: f64,
}

#[derive(Default)]
pub(crate) struct ListSearch {
    sides: Vec<Side>,
    /// For each [`LANES`] blocks, the planes of what lies left of them.
    lefts: Vec<Lanes>,
    /// The same for the blocks themselves.
    blocks: Vec<Lanes>,
    start_gains: Vec<Lanes>,
    bounds: Vec<Lanes>,
    missing: Vec<Lanes>,
    walker: Walker,
}

impl ListSearch {
    /// Offers the best thresholds of `lists`, which are of one length and come by rising column.
    pub fn run(
        &mut self,
        level: Level,
        targets: &Targets,
        lists: &[List],
        contest: &mut Contest,
    ) -> Result<()> {
        let Some(rows) = lists.first().map(|list| list.entries.len()) else { return Ok(()) };
        assert!(lists.iter().all(|list| list.entries.len() == rows));
        self.missing.scratch(targets.tally_planes())?;
        if rows <= SHORT_LIST {
            self.walker.prepare(targets.planes(), rows)?;
            return dispatch!(level, simd => self.walk_whole(simd, targets, lists, contest));
        }
        // A bound is loose by about a block's length, and a gain by chance alone is about the root of the list's.
        let block = (rows.isqrt() / 2).max(targets.planes()).next_multiple_of(16).min(rows);
        self.walker.prepare(targets.planes(), block)?;
        for lists in lists.chunks((BATCH_SUMS / (rows.div_ceil(block) * targets.planes())).max(1)) {
            dispatch!(level, simd => self.sum_blocks(simd, targets, lists, block))?;
            dispatch!(level, simd => self.walk_promising(simd, targets, lists, block, contest))?;
        }
        Ok(())
    }

    /// The list's sides. It leaves the planes of its missing rows, if any, in lane 0 of `self.missing`.
    #[inline(always)]
    fn sides_of<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        index: usize,
        list: &List,
    ) -> (Side, Option<Side>) {
        let (rows, missing, least) = (list.entries.len(), list.missing, targets.min_rows);
        let left = Side {
            list: index,
            first: least.max(missing),
            last: rows.saturating_sub(least),
            missing_weight: 0.0,
        };
        if missing == 0 {
            return (left, None);
        }
        targets.tally(simd, &list.entries[..missing], &mut self.missing[..targets.tally_planes()], 0);
        let right = Side { first: missing + least, last: (rows + missing).saturating_sub(least), ..left };
        (Side { missing_weight: self.missing[0][0], ..left }, Some(right))
    }

    #[inline(always)]
    fn walk_whole<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        lists: &[List],
        contest: &mut Contest,
    ) -> Result<()> {
        let perfect = targets.scorer.impurity * (1.0 - TIE / 2.0);
        for (index, list) in lists.iter().enumerate() {
            let (left, right) = self.sides_of(simd, targets, index, list);
            self.walker.board(list, &left, 0, |_| 0.0);
            if let Some(right) = right {
                self.walker.walk_if_full(simd, targets, contest)?;
                self.walker.board(list, &right, 0, |plane| -self.missing[plane][0]);
            }
            if self.walker.walk_if_full(simd, targets, contest)? && contest.is_led(list.column + 1, perfect) {
                return Ok(());
            }
        }
        self.walker.walk(simd, targets, contest)
    }

    /// Fills `sides`, and `lefts`, `blocks`, `start_gains` and `bounds` for each side's blocks in turn.
    #[inline(always)]
    fn sum_blocks<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        lists: &[List],
        block: usize,
    ) -> Result<()> {
        let (rows, planes, tallied) = (lists[0].entries.len(), targets.planes(), targets.tally_planes());
        let count = rows.div_ceil(block);
        let vectors =
            (count * (lists.len() + lists.iter().filter(|list| list.missing > 0).count())).div_ceil(LANES);
        self.lefts.scratch(vectors * planes)?;
        self.blocks.scratch(vectors * tallied)?;
        self.sides.clear();
        for (index, list) in lists.iter().enumerate() {
            let (left, right) = self.sides_of(simd, targets, index, list);
            let first = self.sides.len() * count;
            self.sides.try_push(left)?;
            for (item, start) in (first..first + count).zip(block_starts(rows, block)) {
                targets.tally(
                    simd,
                    &list.entries[start..start + block],
                    &mut self.blocks[item / LANES * tallied..][..tallied],
                    item,
                );
            }
            for (plane, total) in targets.scorer.totals.iter().enumerate() {
                let mut sum = 0.0;
                for item in first..first + count {
                    let own = self.blocks[item / LANES * tallied + plane][item % LANES];
                    self.lefts[item / LANES * planes + plane][item % LANES] =
                        if item + 1 < first + count { sum } else { total - own };
                    sum += own;
                }
            }
            let Some(right) = right else { continue };
            self.sides.try_push(right)?;
            for (from, to) in (first..first + count).zip(first + count..) {
                for plane in 0..tallied {
                    self.blocks[to / LANES * tallied + plane][to % LANES] =
                        self.blocks[from / LANES * tallied + plane][from % LANES];
                }
                for plane in 0..planes {
                    self.lefts[to / LANES * planes + plane][to % LANES] =
                        self.lefts[from / LANES * planes + plane][from % LANES] - self.missing[plane][0];
                }
            }
        }
        let results = self.start_gains.scratch(vectors)?.iter_mut().zip(self.bounds.scratch(vectors)?);
        for ((gain, bound), (left, block)) in
            results.zip(self.lefts.chunks_exact(planes).zip(self.blocks.chunks_exact(tallied)))
        {
            targets.scorer.gain(simd, left).store_array(gain);
            targets.scorer.bound(simd, left, block).store_array(bound);
        }
        Ok(())
    }

    #[inline(always)]
    fn walk_promising<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        lists: &[List],
        block: usize,
        contest: &mut Contest,
    ) -> Result<()> {
        let (rows, planes) = (lists[0].entries.len(), targets.planes());
        let count = rows.div_ceil(block);
        for (side, gains) in self.sides.iter().zip(self.start_gains.as_flattened().chunks(count)) {
            let list = &lists[side.list];
            let mut best = contest.floor(list.column);
            for (&gain, start) in gains.iter().zip(block_starts(rows, block)) {
                if gain > best
                    && (side.first..=side.last).contains(&start)
                    && entry::starts_run(list.entries[start])
                {
                    best = gain;
                }
            }
            contest.raise(list.column, best);
        }
        for (index, (side, bounds)) in
            self.sides.iter().zip(self.bounds.as_flattened().chunks(count)).enumerate()
        {
            let list = &lists[side.list];
            let mut floor = contest.floor(list.column);
            for (item, (&bound, start)) in (index * count..).zip(bounds.iter().zip(block_starts(rows, block)))
            {
                // With the missing rows on the right, sums that start among them bound nothing.
                if bound < floor && start >= list.missing {
                    continue;
                }
                if start + block <= side.first
                    || start > side.last
                    || entry::count_runs(&list.entries[start..start + block]) == 0
                {
                    continue;
                }
                self.walker.board(list, side, start, |plane| {
                    self.lefts[item / LANES * planes + plane][item % LANES]
                });
                if self.walker.walk_if_full(simd, targets, contest)? {
                    floor = contest.floor(list.column);
                }
            }
        }
        self.walker.walk(simd, targets, contest)
    }
}

/// The last block overlaps the one before, so that all are of one length.
#[inline(always)]
fn block_starts(rows: usize, block: usize) -> impl Iterator<Item = usize> {
    (0..).map(move |index| (index * block).min(rows - block))
}

/// Gathers blocks, and walks them once there is one for each lane.
#[derive(Default)]
struct Walker {
    boarded: usize,
    passes: [Pass; LANES],
    /// The address of each block's entries.
    addresses: [usize; LANES],
    /// The steps at which each lane may cut.
    first: Lanes,
    last: Lanes,
    left: Vec<Lanes>,
    steps: Vec<Step>,
    block: usize,
}

impl Walker {
    #[inline(always)]
    fn prepare(&mut self, planes: usize, block: usize) -> Result<()> {
        (self.boarded, self.block) = (0, block);
        self.steps.scratch(block)?;
        self.left.clear();
        self.left.try_resize(planes, [0.0; LANES])
    }

    /// Takes the block at `start`, with the planes that lie `left` of it.
    #[inline(always)]
    fn board(&mut self, list: &List, side: &Side, start: usize, left: impl Fn(usize) -> f64) {
        let lane = self.boarded % LANES;
        self.boarded += 1;
        self.passes[lane] = Pass { column: list.column, start, missing_weight: side.missing_weight };
        self.addresses[lane] = list.entries[start..start + self.block].as_ptr().expose_provenance();
        self.first[lane] = (side.first as i64 - start as i64) as f64;
        self.last[lane] = (side.last as i64 - start as i64) as f64;
        self.left.iter_mut().enumerate().for_each(|(plane, lanes)| lanes[lane] = left(plane));
    }

    #[inline(always)]
    fn walk_if_full<S: Simd>(&mut self, simd: S, targets: &Targets, contest: &mut Contest) -> Result<bool> {
        if self.boarded < LANES {
            return Ok(false);
        }
        self.walk(simd, targets, contest).map(|()| true)
    }

    #[inline(always)]
    fn walk<S: Simd>(&mut self, simd: S, targets: &Targets, contest: &mut Contest) -> Result<()> {
        if self.boarded == 0 {
            return Ok(());
        }
        simd.vectorize(
            #[inline(always)]
            || {
                for lane in self.boarded..LANES {
                    (self.addresses[lane], self.last[lane]) = (self.addresses[0], -1.0);
                }
                let mut left = std::mem::take(&mut self.left);
                // Two planes, the common case, stay in registers.
                let most = match *left {
                    [weight, second] => self.score_steps(simd, targets, &mut [weight, second]),
                    _ => self.score_steps(simd, targets, &mut left),
                };
                self.left = left;
                let boarded = std::mem::take(&mut self.boarded);
                contest.harvest(&self.passes[..boarded], &self.steps[..self.block], most)
            },
        )
    }

    /// Fills `steps`, and returns each lane's greatest gain.
    #[inline(always)]
    fn score_steps<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        left: &mut [Lanes],
    ) -> fearless_simd::f64x8<S> {
        let (first, last, none) = (load(simd, &self.first), load(simd, &self.last), splat(simd, NO_GAIN));
        let (addresses, targets) = (self.addresses, *targets);
        let (mut most, mut place) = (none, splat(simd, 0.0));
        for (offset, step) in self.steps[..self.block].iter_mut().enumerate() {
            let mut entries = [0; LANES];
            for lane in 0..LANES {
                // SAFETY: `board` took the address from `self.block` entries of a list that outlives this search.
                entries[lane] =
                    unsafe { *std::ptr::with_exposed_provenance::<Entry>(addresses[lane]).add(offset) };
            }
            let may_cut = (widen(simd, &entries) & 1).simd_ne(0) & place.simd_ge(first) & place.simd_le(last);
            let gains =
                if may_cut.any_true() { may_cut.select(targets.scorer.gain(simd, left), none) } else { none };
            *step = Step { gains: gains.to_array(), left_weights: left[0] };
            most = most.max(gains);
            targets.add(simd, &entries, left);
            place += 1.0;
        }
        most
    }
}

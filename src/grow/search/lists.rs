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
use crate::grow::criterion::{LANES, Lanes, NO_GAIN, TIE, load, set_bits, splat};
use crate::grow::entry::{self, Entry};
use crate::memory::TryVec;

/// The longest list that is walked whole.
pub(super) const SHORT_LIST: usize = 64;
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
    /// For each plane, its sum to the left of each side's blocks in turn. Planes are `stride` apart.
    lefts: Vec<f64>,
    /// The same for the blocks themselves.
    blocks: Vec<f64>,
    stride: usize,
    start_gains: Vec<Lanes>,
    bounds: Vec<Lanes>,
    /// The planes of [`LANES`] blocks and of what lies left of them.
    planes: Vec<Lanes>,
    missing: Vec<f64>,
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
        let block = (rows.isqrt() * 3 / 4).max(targets.planes()).next_multiple_of(16).min(rows);
        self.walker.prepare(targets.planes(), block)?;
        for lists in lists.chunks((BATCH_SUMS / (rows.div_ceil(block) * targets.planes())).max(1)) {
            dispatch!(level, simd => self.sum_blocks(simd, targets, lists, block))?;
            dispatch!(level, simd => self.walk_promising(simd, targets, lists, block, contest))?;
        }
        Ok(())
    }

    /// The list's sides. It leaves the planes of its missing rows, if any, in `self.missing`.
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
        targets.tally(simd, &list.entries[..missing], &mut self.missing[..targets.tally_planes()]);
        let right = Side { first: missing + least, last: (rows + missing).saturating_sub(least), ..left };
        (Side { missing_weight: self.missing[0], ..left }, Some(right))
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
                self.walker.board(list, &right, 0, |plane| -self.missing[plane]);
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
        let stride = vectors * LANES;
        self.lefts.scratch(stride * planes)?;
        self.blocks.scratch(stride * tallied)?;
        self.sides.clear();
        self.stride = stride;
        for (index, list) in lists.iter().enumerate() {
            let (left, right) = self.sides_of(simd, targets, index, list);
            let first = self.sides.len() * count;
            self.sides.try_push(left)?;
            self.sides.try_extend(right)?;
            for (entries, at) in [
                (&list.entries[..(count - 1) * block], first),
                (&list.entries[rows - block..], first + count - 1),
            ] {
                targets.tally_blocks(simd, entries, block, &mut self.blocks[at..stride * tallied], stride);
            }
            for (plane, total) in targets.scorer.totals.iter().enumerate() {
                let own = plane * stride + first..plane * stride + first + count;
                let (lefts, blocks) = (&mut self.lefts[own.clone()], &self.blocks[own]);
                lefts.iter_mut().zip(blocks).fold(0.0, |sum, (left, block)| {
                    *left = sum;
                    sum + block
                });
                lefts[count - 1] = total - blocks[count - 1];
            }
            for plane in (0..tallied).filter(|_| right.is_some()) {
                let own = plane * stride + first;
                self.blocks.copy_within(own..own + count, own + count);
                if plane < planes {
                    let (with, without) = self.lefts[own..own + 2 * count].split_at_mut(count);
                    without
                        .iter_mut()
                        .zip(with)
                        .for_each(|(without, with)| *without = *with - self.missing[plane]);
                }
            }
        }
        let (left, own) = self.planes.scratch(planes + tallied)?.split_at_mut(planes);
        let sums = [self.lefts.as_chunks().0, self.blocks.as_chunks().0];
        let results = [
            &mut self.start_gains.scratch(vectors + 1)?[..vectors],
            &mut self.bounds.scratch(vectors + 1)?[..vectors],
        ];
        match (planes, tallied) {
            (2, 2) => {
                score_blocks(simd, targets, sums, &mut [[0.0; LANES]; 2], &mut [[0.0; LANES]; 2], results)
            }
            (2, 3) => {
                score_blocks(simd, targets, sums, &mut [[0.0; LANES]; 2], &mut [[0.0; LANES]; 3], results)
            }
            _ => score_blocks(simd, targets, sums, left, own, results),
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
        let rows = lists[0].entries.len();
        let count = rows.div_ceil(block);
        // The last block overlaps the one before, so that all are of one length.
        let start_of = |index: usize| (index * block).min(rows - block);
        for (first, side) in (0..).step_by(count).zip(&self.sides) {
            let (list, gains) = (&lists[side.list], &self.start_gains.as_flattened()[first..]);
            for base in (0..count).step_by(64) {
                let mut best = contest.floor(list.column);
                for index in
                    set_bits(at_least(simd, &gains[base..], count - base, best)).map(|bit| base + bit)
                {
                    let start = start_of(index);
                    let may_cut =
                        (side.first <= start) & (start <= side.last) & entry::starts_run(list.entries[start]);
                    best =
                        std::hint::select_unpredictable(may_cut & (gains[index] > best), gains[index], best);
                }
                contest.raise(list.column, best);
            }
        }
        for (first, side) in (0..).step_by(count).zip(&self.sides) {
            let (list, bounds) = (&lists[side.list], &mut self.bounds.as_flattened_mut()[first..]);
            if list.missing > 0 && side.missing_weight == 0.0 {
                // With the missing rows on the right, sums that start among them bound nothing.
                bounds[list.missing / block..count].iter_mut().enumerate().for_each(|(index, bound)| {
                    if start_of(list.missing / block + index) < list.missing {
                        *bound = f64::MAX;
                    }
                });
            }
            for base in (0..count).step_by(64) {
                for index in
                    set_bits(at_least(simd, &bounds[base..], count - base, contest.floor(list.column)))
                        .map(|bit| base + bit)
                {
                    let start = start_of(index);
                    let is_open = start + block > side.first
                        && start <= side.last
                        && bounds[index] >= contest.floor(list.column);
                    let entries = &list.entries[start..start + block];
                    if is_open && (entry::starts_run(entries[block - 1]) || entry::count_runs(entries) > 0) {
                        self.walker.board(list, side, start, |plane| {
                            self.lefts[plane * self.stride + first + index]
                        });
                        self.walker.walk_if_full(simd, targets, contest)?;
                    }
                }
            }
        }
        self.walker.walk(simd, targets, contest)
    }
}

/// Writes each block's gain at its start and its bound. `left` and `own` are room for the planes of both `sums`.
#[inline(always)]
fn score_blocks<S: Simd>(
    simd: S,
    targets: &Targets,
    sums: [&[Lanes]; 2],
    left: &mut [Lanes],
    own: &mut [Lanes],
    [gains, bounds]: [&mut [Lanes]; 2],
) {
    let (vectors, scorer) = (gains.len(), targets.scorer);
    for (vector, (gain, bound)) in gains.iter_mut().zip(bounds).enumerate() {
        left.iter_mut().enumerate().for_each(|(plane, lanes)| *lanes = sums[0][plane * vectors + vector]);
        own.iter_mut().enumerate().for_each(|(plane, lanes)| *lanes = sums[1][plane * vectors + vector]);
        scorer.gain(simd, left).store_array(gain);
        scorer.bound(simd, left, own).store_array(bound);
    }
}

/// A bit for each of the first `count` values, up to 64, that reaches `floor`. A vector's room must follow them.
#[inline(always)]
fn at_least<S: Simd>(simd: S, values: &[f64], count: usize, floor: f64) -> u64 {
    let (count, mut bits) = (count.min(64), 0);
    for (index, lanes) in values.as_chunks().0[..count.div_ceil(LANES)].iter().enumerate() {
        bits |= load(simd, lanes).simd_ge(floor).to_bitmask() << (index * LANES);
    }
    bits & u64::MAX >> (64 - count)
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

//! Finds the best thresholds in sorted lists.
//!
//! A long list is divided into blocks. Cheap sums give the gain at each block's start and a bound on the gain inside
//! it, and only the blocks whose bound can still win are walked entry by entry. A short list is one block.

use fearless_simd::{dispatch, prelude::*};

use super::candidates::Candidates;
use super::entry::{self, Entry};
use super::lanes::{load, set_bits};
use super::scorer::Scorer;
use super::walker::{Blocks, Walker};
use crate::error::Result;
use crate::loss::sums::{LANES, Lanes};
use crate::memory::TryVec;

/// The longest list that is walked whole.
pub(crate) const SHORT_LIST: usize = 64;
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
pub(super) struct Side {
    list: usize,
    /// The places that a threshold may come before.
    pub first: usize,
    pub last: usize,
    pub missing_weight: f64,
}

impl Side {
    /// Those of a list of so many `rows`: with its `missing` ones, of this `weight`, on the left, and if there are any,
    /// on the right. Each side of a threshold needs `least` rows.
    #[inline(always)]
    pub fn both(list: usize, rows: usize, missing: usize, least: usize, weight: f64) -> (Self, Option<Self>) {
        let left =
            Self { list, first: least.max(missing), last: rows.saturating_sub(least), missing_weight: 0.0 };
        if missing == 0 {
            return (left, None);
        }
        let right = Self { first: missing + least, last: (rows + missing).saturating_sub(least), ..left };
        (Self { missing_weight: weight, ..left }, Some(right))
    }

    #[inline(always)]
    pub fn up_to(self, last: usize) -> Self {
        Self { last: self.last.min(last), ..self }
    }
}

#[derive(Default)]
pub(crate) struct ListSearch {
    sides: Vec<Side>,
    /// Each kind of sum, to the left of each side's blocks in turn. Kinds are `stride` apart.
    lefts: Vec<f64>,
    /// The same for the blocks themselves.
    blocks: Vec<f64>,
    stride: usize,
    start_gains: Vec<Lanes>,
    bounds: Vec<Lanes>,
    /// The sums of [`LANES`] blocks and of what lies left of them.
    sums: Vec<Lanes>,
    missing: Vec<f64>,
    walker: Walker,
}

impl ListSearch {
    /// Adds the best thresholds of `lists`, which are of one length and come by rising column.
    pub fn run(&mut self, scorer: &Scorer, lists: &[List], candidates: &mut Candidates) -> Result<()> {
        let level = scorer.workers.level();
        let Some(rows) = lists.first().map(|list| list.entries.len()) else { return Ok(()) };
        assert!(lists.iter().all(|list| list.entries.len() == rows));
        self.missing.scratch(scorer.block_width())?;
        if rows <= SHORT_LIST {
            self.walker.prepare(scorer.width(), rows)?;
            return dispatch!(level, simd => self.walk_whole(simd, scorer, lists, candidates));
        }
        // A bound is loose by about a block's length, and a gain by chance alone is about the root of the list's.
        let block = (rows.isqrt() * 3 / 4).max(scorer.width()).next_multiple_of(16).min(rows);
        self.walker.prepare(scorer.width(), block)?;
        for lists in lists.chunks((BATCH_SUMS / (rows.div_ceil(block) * scorer.width())).max(1)) {
            scorer.workers.check()?;
            dispatch!(level, simd => self.sum_blocks(simd, scorer, lists, block))?;
            dispatch!(level, simd => self.walk_promising(simd, scorer, lists, block, candidates))?;
        }
        Ok(())
    }

    /// The list's sides. It leaves the sums of its missing rows, if any, in `self.missing`.
    #[inline(always)]
    fn sides_of<S: Simd>(
        &mut self,
        simd: S,
        scorer: &Scorer,
        index: usize,
        list: &List,
    ) -> (Side, Option<Side>) {
        if list.missing > 0 {
            scorer.sum_block(simd, &list.entries[..list.missing], &mut self.missing[..scorer.block_width()]);
        }
        Side::both(index, list.entries.len(), list.missing, scorer.min_rows, self.missing[0])
    }

    #[inline(always)]
    fn walk_whole<S: Simd>(
        &mut self,
        simd: S,
        scorer: &Scorer,
        lists: &[List],
        candidates: &mut Candidates,
    ) -> Result<()> {
        let mut blocks = Blocks::new();
        let perfect = scorer.perfect_gain();
        for (index, list) in lists.iter().enumerate() {
            let (left, right) = self.sides_of(simd, scorer, index, list);
            self.walker.push(&mut blocks, list, &left, 0, |_| 0.0);
            if let Some(right) = right {
                self.walker.walk_if_full(simd, &mut blocks, scorer, candidates)?;
                self.walker.push(&mut blocks, list, &right, 0, |kind| -self.missing[kind]);
            }
            if self.walker.walk_if_full(simd, &mut blocks, scorer, candidates)?
                && candidates.is_led(list.column + 1, perfect)
            {
                return Ok(());
            }
        }
        self.walker.walk(simd, &mut blocks, scorer, candidates)
    }

    /// Fills `sides`, and `lefts`, `blocks`, `start_gains` and `bounds` for each side's blocks in turn.
    #[inline(always)]
    fn sum_blocks<S: Simd>(&mut self, simd: S, scorer: &Scorer, lists: &[List], block: usize) -> Result<()> {
        let (rows, width, block_width) = (lists[0].entries.len(), scorer.width(), scorer.block_width());
        let count = rows.div_ceil(block);
        let vectors =
            (count * (lists.len() + lists.iter().filter(|list| list.missing > 0).count())).div_ceil(LANES);
        let stride = vectors * LANES;
        self.lefts.scratch(stride * width)?;
        self.blocks.scratch(stride * block_width)?;
        self.sides.clear();
        self.stride = stride;
        for (index, list) in lists.iter().enumerate() {
            let (left, right) = self.sides_of(simd, scorer, index, list);
            let first = self.sides.len() * count;
            self.sides.try_push(left)?;
            self.sides.try_extend(right)?;
            for (entries, at) in [
                (&list.entries[..(count - 1) * block], first),
                (&list.entries[rows - block..], first + count - 1),
            ] {
                scorer.sum_blocks(simd, entries, block, &mut self.blocks[at..stride * block_width], stride);
            }
            for (kind, total) in scorer.totals.sums.iter().enumerate() {
                let own = kind * stride + first..kind * stride + first + count;
                let (lefts, blocks) = (&mut self.lefts[own.clone()], &self.blocks[own]);
                lefts.iter_mut().zip(blocks).fold(0.0, |sum, (left, block)| {
                    *left = sum;
                    sum + block
                });
                lefts[count - 1] = total - blocks[count - 1];
            }
            for kind in (0..block_width).filter(|_| right.is_some()) {
                let own = kind * stride + first;
                self.blocks.copy_within(own..own + count, own + count);
                if kind < width {
                    let (with, without) = self.lefts[own..own + 2 * count].split_at_mut(count);
                    without
                        .iter_mut()
                        .zip(with)
                        .for_each(|(without, with)| *without = *with - self.missing[kind]);
                }
            }
        }
        let (left, own) = self.sums.scratch(width + block_width)?.split_at_mut(width);
        let both = [self.lefts.as_chunks().0, self.blocks.as_chunks().0];
        let results = [
            &mut self.start_gains.scratch(vectors + 1)?[..vectors],
            &mut self.bounds.scratch(vectors + 1)?[..vectors],
        ];
        match (width, block_width) {
            (2, 2) => {
                score_blocks(simd, scorer, both, &mut [[0.0; LANES]; 2], &mut [[0.0; LANES]; 2], results)
            }
            (2, 3) => {
                score_blocks(simd, scorer, both, &mut [[0.0; LANES]; 2], &mut [[0.0; LANES]; 3], results)
            }
            _ => score_blocks(simd, scorer, both, left, own, results),
        }
        Ok(())
    }

    #[inline(always)]
    fn walk_promising<S: Simd>(
        &mut self,
        simd: S,
        scorer: &Scorer,
        lists: &[List],
        block: usize,
        candidates: &mut Candidates,
    ) -> Result<()> {
        let (rows, mut blocks) = (lists[0].entries.len(), Blocks::new());
        let count = rows.div_ceil(block);
        // The last block overlaps the one before, so that all are of one length.
        let start_of = |index: usize| (index * block).min(rows - block);
        for (first, side) in (0..).step_by(count).zip(&self.sides) {
            let (list, gains) = (&lists[side.list], &self.start_gains.as_flattened()[first..]);
            for base in (0..count).step_by(64) {
                let mut best = candidates.floor(list.column);
                for index in
                    set_bits(at_least(simd, &gains[base..], count - base, best)).map(|bit| base + bit)
                {
                    let start = start_of(index);
                    let may_cut =
                        (side.first <= start) & (start <= side.last) & entry::starts_run(list.entries[start]);
                    best =
                        std::hint::select_unpredictable(may_cut & (gains[index] > best), gains[index], best);
                }
                candidates.raise(list.column, best);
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
                    set_bits(at_least(simd, &bounds[base..], count - base, candidates.floor(list.column)))
                        .map(|bit| base + bit)
                {
                    let start = start_of(index);
                    let is_open = start + block > side.first
                        && start <= side.last
                        && bounds[index] >= candidates.floor(list.column);
                    let entries = &list.entries[start..start + block];
                    if is_open && (entry::starts_run(entries[block - 1]) || entry::count_runs(entries) > 0) {
                        self.walker.push(&mut blocks, list, side, start, |kind| {
                            self.lefts[kind * self.stride + first + index]
                        });
                        self.walker.walk_if_full(simd, &mut blocks, scorer, candidates)?;
                    }
                }
            }
        }
        self.walker.walk(simd, &mut blocks, scorer, candidates)
    }
}

/// Writes each block's gain at its start and its bound. `left` and `own` are room for one vector of each of `sums`.
#[inline(always)]
fn score_blocks<S: Simd>(
    simd: S,
    scorer: &Scorer,
    sums: [&[Lanes]; 2],
    left: &mut [Lanes],
    own: &mut [Lanes],
    [gains, bounds]: [&mut [Lanes]; 2],
) {
    let (vectors, scorer) = (gains.len(), *scorer);
    for (vector, (gain, bound)) in gains.iter_mut().zip(bounds).enumerate() {
        left.iter_mut().enumerate().for_each(|(kind, lanes)| *lanes = sums[0][kind * vectors + vector]);
        own.iter_mut().enumerate().for_each(|(kind, lanes)| *lanes = sums[1][kind * vectors + vector]);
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

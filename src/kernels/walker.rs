//! Scores every threshold in [`LANES`] blocks of entries in step. The blocks may come from any columns, so the
//! smallest nodes fill a vector too.

use fearless_simd::{f64x8, prelude::*};

use super::candidates::{Candidates, Pass, Step};
use super::entry::Entry;
use super::lanes::{load, splat};
use super::lists::{List, Side};
use super::scorer::{Scorer, widen};
use crate::error::Result;
use crate::loss::sums::{LANES, Lanes, NO_GAIN};
use crate::memory::TryVec;

/// The blocks that wait for a walk, one in each lane.
pub(super) struct Blocks<'a> {
    entries: [&'a [Entry]; LANES],
    count: usize,
}

impl Blocks<'_> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { entries: [&[]; LANES], count: 0 }
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count == LANES
    }
}

/// What is known of each lane's block.
#[derive(Default)]
pub(super) struct Walker {
    passes: [Pass; LANES],
    /// The steps at which each lane may cut.
    first: Lanes,
    last: Lanes,
    left: Vec<Lanes>,
    steps: Vec<Step>,
    block: usize,
}

impl Walker {
    #[inline(always)]
    pub fn prepare(&mut self, width: usize, block: usize) -> Result<()> {
        self.block = block;
        self.steps.scratch(block)?;
        self.left.clear();
        self.left.try_resize(width, [0.0; LANES])
    }

    /// Adds the block at `start`, with the sums that lie `left` of it.
    #[inline(always)]
    pub fn push<'a>(
        &mut self,
        blocks: &mut Blocks<'a>,
        list: &List<'a>,
        side: &Side,
        start: usize,
        left: impl Fn(usize) -> f64,
    ) {
        self.push_entries(blocks, list.column, &list.entries[start..], side, start, left);
    }

    /// The same for a block whose `entries` lie anywhere.
    #[inline(always)]
    pub fn push_entries<'a>(
        &mut self,
        blocks: &mut Blocks<'a>,
        column: usize,
        entries: &'a [Entry],
        side: &Side,
        start: usize,
        left: impl Fn(usize) -> f64,
    ) {
        let lane = blocks.count % LANES;
        blocks.count += 1;
        blocks.entries[lane] = entries;
        self.passes[lane] = Pass { column, start, missing_weight: side.missing_weight };
        self.first[lane] = (side.first as i64 - start as i64) as f64;
        self.last[lane] = (side.last as i64 - start as i64) as f64;
        self.left.iter_mut().enumerate().for_each(|(kind, lanes)| lanes[lane] = left(kind));
    }

    #[inline(always)]
    pub fn walk_if_full<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        scorer: &Scorer,
        candidates: &mut Candidates,
    ) -> Result<bool> {
        if !blocks.is_full() {
            return Ok(false);
        }
        self.walk(simd, blocks, scorer, candidates).map(|()| true)
    }

    #[inline(always)]
    pub fn walk<S: Simd>(
        &mut self,
        simd: S,
        blocks: &mut Blocks,
        scorer: &Scorer,
        candidates: &mut Candidates,
    ) -> Result<()> {
        if blocks.count == 0 {
            return Ok(());
        }
        simd.vectorize(
            #[inline(always)]
            || {
                let count = std::mem::take(&mut blocks.count);
                for lane in count..LANES {
                    (blocks.entries[lane], self.last[lane]) = (blocks.entries[0], -1.0);
                }
                let mut left = std::mem::take(&mut self.left);
                // Two sums, the common case, stay in registers.
                let most = match *left {
                    [weight, second] => self.score_steps(simd, blocks.entries, scorer, &mut [weight, second]),
                    _ => self.score_steps(simd, blocks.entries, scorer, &mut left),
                };
                self.left = left;
                scorer.workers.check()?;
                candidates.add_steps(&self.passes[..count], &self.steps[..self.block], most)
            },
        )
    }

    /// Fills `steps`, and returns each lane's greatest gain.
    #[inline(always)]
    fn score_steps<S: Simd>(
        &mut self,
        simd: S,
        blocks: [&[Entry]; LANES],
        scorer: &Scorer,
        left: &mut [Lanes],
    ) -> f64x8<S> {
        let (first, last, none) = (load(simd, &self.first), load(simd, &self.last), splat(simd, NO_GAIN));
        let (steps, scorer) = (&mut self.steps[..self.block], *scorer);
        assert!(blocks.iter().all(|block| block.len() >= steps.len()));
        let (mut most, mut place) = (none, splat(simd, 0.0));
        for (offset, step) in steps.iter_mut().enumerate() {
            // With thousands of classes, one walk takes seconds.
            if left.len() > 2 && scorer.workers.is_cancelled() {
                break;
            }
            let mut entries = [0; LANES];
            for lane in 0..LANES {
                // SAFETY: the assertion above checked that each block has an entry for each step.
                entries[lane] = unsafe { *blocks[lane].get_unchecked(offset) };
            }
            let may_cut = (widen(simd, &entries) & 1).simd_ne(0) & place.simd_ge(first) & place.simd_le(last);
            let gains = if may_cut.any_true() { may_cut.select(scorer.gain(simd, left), none) } else { none };
            *step = Step { gains: gains.to_array(), left_weights: left[0] };
            most = most.max(gains);
            scorer.add(simd, &entries, left);
            place += 1.0;
        }
        most
    }
}

//! Scores every threshold in [`LANES`] blocks of entries in step. The blocks may come from any columns, so the
//! smallest nodes fill a vector too.
#![allow(unsafe_code)]

use fearless_simd::{f64x8, prelude::*};

use super::contest::{Contest, Pass, Step};
use super::lists::{List, Side};
use super::targets::{Targets, widen};
use crate::Result;
use crate::grow::criterion::{LANES, Lanes, NO_GAIN, load, splat};
use crate::grow::entry::Entry;
use crate::memory::TryVec;

/// Gathers blocks, and walks them once there is one for each lane.
#[derive(Default)]
pub(super) struct Walker {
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
    pub fn prepare(&mut self, planes: usize, block: usize) -> Result<()> {
        (self.boarded, self.block) = (0, block);
        self.steps.scratch(block)?;
        self.left.clear();
        self.left.try_resize(planes, [0.0; LANES])
    }

    /// Takes the block at `start`, with the planes that lie `left` of it.
    #[inline(always)]
    pub fn board(&mut self, list: &List, side: &Side, start: usize, left: impl Fn(usize) -> f64) {
        let lane = self.boarded % LANES;
        self.boarded += 1;
        self.passes[lane] = Pass { column: list.column, start, missing_weight: side.missing_weight };
        self.addresses[lane] = list.entries[start..start + self.block].as_ptr().expose_provenance();
        self.first[lane] = (side.first as i64 - start as i64) as f64;
        self.last[lane] = (side.last as i64 - start as i64) as f64;
        self.left.iter_mut().enumerate().for_each(|(plane, lanes)| lanes[lane] = left(plane));
    }

    #[inline(always)]
    pub fn walk_if_full<S: Simd>(
        &mut self,
        simd: S,
        targets: &Targets,
        contest: &mut Contest,
    ) -> Result<bool> {
        if self.boarded < LANES {
            return Ok(false);
        }
        self.walk(simd, targets, contest).map(|()| true)
    }

    #[inline(always)]
    pub fn walk<S: Simd>(&mut self, simd: S, targets: &Targets, contest: &mut Contest) -> Result<()> {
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
                targets.workers.check()?;
                let boarded = std::mem::take(&mut self.boarded);
                contest.harvest(&self.passes[..boarded], &self.steps[..self.block], most)
            },
        )
    }

    /// Fills `steps`, and returns each lane's greatest gain.
    #[inline(always)]
    fn score_steps<S: Simd>(&mut self, simd: S, targets: &Targets, left: &mut [Lanes]) -> f64x8<S> {
        let (first, last, none) = (load(simd, &self.first), load(simd, &self.last), splat(simd, NO_GAIN));
        let (addresses, targets) = (self.addresses, *targets);
        let (mut most, mut place) = (none, splat(simd, 0.0));
        for (offset, step) in self.steps[..self.block].iter_mut().enumerate() {
            // With thousands of classes, one walk takes seconds.
            if left.len() > 2 && targets.workers.is_cancelled() {
                break;
            }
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

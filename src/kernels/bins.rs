//! Finds the best thresholds of coded columns from a histogram, eight columns at a time.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::candidates::{Candidates, Pass, Step};
use super::codes::Bank;
use super::histogram::Histogram;
use super::lanes::splat;
use super::scorer::Scorer;
use crate::error::Result;
use crate::loss::sums::{LANES, Lanes, NO_GAIN};
use crate::memory::TryVec;

#[derive(Default)]
pub(crate) struct BinSearch {
    left: Vec<Lanes>,
    steps: Vec<Step>,
}

impl BinSearch {
    /// Adds the best thresholds of the ordered coded columns that are drawn.
    pub fn run(
        &mut self,
        banks: &[Bank],
        histogram: &Histogram,
        scorer: &Scorer,
        is_drawn: impl Fn(usize) -> bool,
        candidates: &mut Candidates,
    ) -> Result<()> {
        let left = self.left.scratch(scorer.width())?;
        // A weight stands in for a count of rows only where one row is enough.
        let limits = if scorer.min_rows > 1 {
            (scorer.min_rows as f64, scorer.rows as f64 - scorer.min_rows as f64)
        } else {
            (0.0, f64::MAX)
        };
        dispatch!(scorer.workers.level(), simd => {
            for bank in banks.iter().filter(|bank| bank.is_ordered) {
                let mut passes = [Pass::default(); LANES];
                let mut lanes = 0;
                for (lane, &column) in bank.columns.iter().enumerate() {
                    passes[lane] = Pass { column, start: 1, missing_weight: 0.0 };
                    lanes |= u64::from(is_drawn(column)) << lane;
                }
                let missing = histogram.bin_weight(simd, bank.bins.start, left.len());
                for missing_left in [false, true] {
                    if missing_left {
                        lanes &= missing.simd_gt(0.0).to_bitmask();
                        passes.iter_mut().zip(missing.to_array()).for_each(|(pass, weight)| pass.missing_weight = weight);
                    }
                    if lanes == 0 {
                        break;
                    }
                    let sweep = Sweep { histogram, scorer, bank, lanes, missing_left, limits };
                    let steps = self.steps.scratch(bank.bins.len() - 1)?;
                    let most = match left.len() {
                        2 => sweep.score_steps(simd, &mut [[0.0; LANES]; 2], steps),
                        _ => sweep.score_steps(simd, left, steps),
                    };
                    candidates.add_steps(&passes, steps, most)?;
                }
            }
            Ok(())
        })
    }
}

/// A pass along the bins of one bank.
struct Sweep<'a> {
    histogram: &'a Histogram,
    scorer: &'a Scorer<'a>,
    bank: &'a Bank,
    /// A bit for each lane that takes part.
    lanes: u64,
    missing_left: bool,
    /// The fewest and the most rows on the left.
    limits: (f64, f64),
}

impl Sweep<'_> {
    /// Fills a step for each bin after the first, and returns each lane's greatest gain.
    #[inline(always)]
    fn score_steps<S: Simd>(&self, simd: S, left: &mut [Lanes], steps: &mut [Step]) -> f64x8<S> {
        let (none, lanes) = (splat(simd, NO_GAIN), fearless_simd::mask64x8::from_bitmask(simd, self.lanes));
        left.fill([0.0; LANES]);
        let first = self.bank.bins.start;
        let mut rows =
            if self.missing_left { self.histogram.add_bin(simd, first, left) } else { splat(simd, 0.0) };
        let mut most = none;
        for (bin, step) in (first + 1..).zip(steps) {
            let is_filled = self.histogram.bin_weight(simd, bin, left.len()).simd_gt(0.0) & lanes;
            if !is_filled.any_true() {
                step.gains = none.to_array();
                continue;
            }
            let may_cut = is_filled & rows.simd_ge(self.limits.0) & rows.simd_le(self.limits.1);
            let gains = may_cut.select(self.scorer.gain(simd, left), none);
            *step = Step { gains: gains.to_array(), left_weights: left[0] };
            most = most.max(gains);
            rows += self.histogram.add_bin(simd, bin, left);
        }
        most
    }
}

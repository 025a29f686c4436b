//! Bounds what two subsets of a coded column's categories can gain, eight columns at a time, so that most such columns
//! need no search of their own.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::codes::{Bank, MAX_BINS};
use super::histogram::Histogram;
use super::lanes::{load, splat};
use super::scorer::Scorer;
use crate::error::Result;
use crate::loss::sums::{EMPTY, LANES, Lanes, NO_GAIN};
use crate::memory::TryVec;

#[derive(Default)]
pub(crate) struct SubsetBounds {
    /// By bank that is not ordered, and by lane. It is below 0 for a column that has only one value in the node.
    pub bounds: Vec<Lanes>,
    sums: Vec<Lanes>,
    /// The weight, the second sum and their ratio, of each bin that some lane has.
    bins: Vec<[Lanes; 3]>,
}

impl SubsetBounds {
    /// The loss must allow every split that has rows on both sides.
    pub fn run(&mut self, banks: &[Bank], histogram: &Histogram, scorer: &Scorer) -> Result<()> {
        let scorer = &Scorer { min_weight: EMPTY, ..*scorer };
        // Among rows of one weight, a split outside the order can at most tie, so columns that tie are ruled out too.
        let slack = if scorer.weights.is_some() || scorer.is_blurred() { 1e-12 } else { 0.0 };
        let (bounds, sums) = (self.bounds.scratch(banks.len())?, self.sums.scratch(scorer.width())?);
        let bins = self.bins.scratch(MAX_BINS)?;
        dispatch!(scorer.workers.level(), simd => for (bank, bound) in banks.iter().zip(bounds) {
            let gains = match sums.len() {
                2 if bank.bins.len() > 3 => best_in_order(simd, bank, histogram, scorer, bins),
                2 => by_single_bins(simd, bank, histogram, scorer, &mut [[0.0; LANES]; 2]),
                _ => by_single_bins(simd, bank, histogram, scorer, sums),
            };
            (gains + slack).store_array(bound);
        });
        Ok(())
    }
}

/// With two sums, the best subsets part the bins in the order of their means (Breiman and others, 1984).
#[inline(always)]
fn best_in_order<S: Simd>(
    simd: S,
    bank: &Bank,
    histogram: &Histogram,
    scorer: &Scorer,
    bins: &mut [[Lanes; 3]],
) -> f64x8<S> {
    let (zero, mut heaviest, mut count) = (splat(simd, 0.0), splat(simd, 0.0), 0);
    for bin in bank.bins.clone() {
        let mut sums = [[0.0; LANES]; 2];
        histogram.add_bin(simd, bin, &mut sums);
        let weight = load(simd, &sums[0]);
        // The mean of an empty bin is NaN, which is in no order.
        bins[count] = [sums[0], sums[1], (load(simd, &sums[1]) / weight).to_array()];
        count += usize::from(weight.simd_gt(0.0).any_true());
        heaviest = heaviest.max(weight);
    }
    let mut most = heaviest.simd_lt(scorer.totals.weight()).select(zero, splat(simd, NO_GAIN));
    for [.., limit] in &bins[..count] {
        let (limit, mut left) = (load(simd, limit), [zero; 2]);
        for [weight, second, mean] in &bins[..count] {
            let is_left = load(simd, mean).simd_le(limit);
            left[0] += is_left.select(load(simd, weight), zero);
            left[1] += is_left.select(load(simd, second), zero);
        }
        most = most.max(scorer.gain(simd, &[left[0].to_array(), left[1].to_array()]));
    }
    most
}

/// Up to three bins, one side of a split is a single bin. With more, no subsets gain more than a branch for each bin
/// would, which under a concave impurity is at most the sum of what each bin gains alone.
#[inline(always)]
fn by_single_bins<S: Simd>(
    simd: S,
    bank: &Bank,
    histogram: &Histogram,
    scorer: &Scorer,
    sums: &mut [Lanes],
) -> f64x8<S> {
    let (mut most, mut total) = (splat(simd, NO_GAIN), splat(simd, 0.0));
    for bin in bank.bins.clone() {
        sums.fill([0.0; LANES]);
        histogram.add_bin(simd, bin, sums);
        if load(simd, &sums[0]).simd_gt(0.0).any_true() {
            let gain = scorer.gain(simd, sums);
            (most, total) = (most.max(gain), total + gain.max(0.0));
        }
    }
    if bank.bins.len() <= 3 { most } else { most.simd_lt(0.0).select(most, total * (1.0 + 1e-9)) }
}

//! Adds up the [sums](crate::loss::sums) of a node's rows, given as entries, and scores splits from them.

use fearless_simd::{dispatch, f64x8, i32x16, i64x8, prelude::*};

use super::entry::{self, Entry};
use super::lanes::{add_to, load, splat};
use super::outputs::{Outputs, gain_of_numbers};
use crate::loss::NumberCriterion;
use crate::loss::definition::Loss;
use crate::loss::monotonic::Constraint;
use crate::loss::sums::{LANES, Lanes, NO_GAIN, Sums, TIE, Totals};
use crate::workers::Workers;

/// Up to this many classes, a vector comparison for each beats an addition for each row.
pub(crate) const COMPARED_CLASSES: usize = 24;

/// The y of a node's rows.
#[derive(Clone, Copy)]
pub(crate) enum NodeY<'a> {
    Classes {
        /// The least entry of each class. Rows are numbered by class, so a comparison tells an entry's class.
        starts: &'a [Entry],
        /// Each row's class. It is needed past [`COMPARED_CLASSES`] classes, or past two if there are weights.
        by_row: Option<&'a [u16]>,
    },
    /// Each row's moment.
    Numbers(&'a [f64]),
    /// They have more than two sums, so the loops for two need not look for them.
    Outputs(Outputs<'a>),
}

/// What a search knows of a node, in search units.
#[derive(Clone, Copy)]
pub(crate) struct Scorer<'a> {
    pub loss: Loss,
    pub totals: Totals<'a>,
    pub y: NodeY<'a>,
    /// By row; `None` when every row weighs 1.
    pub weights: Option<&'a [f64]>,
    pub rows: usize,
    /// The fewest rows on a side.
    pub min_rows: usize,
    /// The least weight on a side; above 0.
    pub min_weight: f64,
    /// On the values of the two sides, each its sum 1 over its weight.
    pub constraint: Option<&'a Constraint>,
    pub workers: &'a Workers,
}

impl Scorer<'_> {
    /// The same, with at least this much weight on each side.
    #[inline]
    pub fn with_min_weight(self, weight: f64) -> Self {
        Self { min_weight: self.min_weight.max(weight), ..self }
    }

    /// A gain that no other split can beat. A regret is not a share of the impurity, and has none.
    #[inline(always)]
    pub fn perfect_gain(&self) -> f64 {
        let is_regret = self.loss == Loss::Numbers(NumberCriterion::Regret);
        if is_regret || self.is_blurred() { f64::MAX } else { self.totals.impurity * (1.0 - TIE / 100.0) }
    }

    /// Whether the impurity is so small that rounding can part gains that should tie.
    #[inline(always)]
    pub(super) fn is_blurred(&self) -> bool {
        self.totals.impurity < 0.01
    }

    /// The number of sums that describe a set of rows.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.totals.sums.len()
    }

    /// The number of sums that describe a block: for numbers, the sum of the moments' sizes as well.
    #[inline(always)]
    pub fn block_width(&self) -> usize {
        match self.y {
            NodeY::Classes { .. } | NodeY::Outputs(Outputs::Classes { .. }) => self.width(),
            _ => 2 * self.width() - 1,
        }
    }

    /// How often sum 0 counts a row's weight.
    pub fn counts_per_row(&self) -> usize {
        if let NodeY::Outputs(Outputs::Classes { count, .. }) = self.y { count } else { 1 }
    }

    #[inline(always)]
    pub fn weight(&self, entry: Entry) -> f64 {
        self.weights.map_or(1.0, |weights| weights[entry::row(entry)])
    }

    /// One entry's sums, for numbers or for two classes.
    #[inline(always)]
    pub(super) fn two_terms(&self, entry: Entry) -> [f64; 2] {
        let weight = self.weight(entry);
        let second = match self.y {
            NodeY::Numbers(moments) => moments[entry::row(entry)],
            NodeY::Classes { starts, .. } => {
                weight * f64::from(starts.get(1).is_some_and(|&start| entry >= start))
            }
            NodeY::Outputs(_) => 0.0,
        };
        [weight, second]
    }

    /// Writes the sums of `entries` as a block.
    pub fn sum(&self, entries: &[Entry], sums: &mut [f64]) {
        dispatch!(self.workers.level(), simd => self.sum_block(simd, entries, sums));
    }

    /// Writes the sums of the node's rows that `entries` lack. `sums` is room for a block's.
    pub fn sum_others(&self, entries: &[Entry], sums: &mut [f64]) {
        sums.fill(0.0);
        self.sum(entries, sums);
        sums.iter_mut().zip(self.totals.sums).for_each(|(sum, total)| *sum = total - *sum);
    }

    /// The first of the best of `vectors` times [`LANES`] splits, if it beats `best`, which it then replaces.
    ///
    /// `left` has room for their sums and then their rows. `fill` turns those of one vector into those of the next.
    #[inline(always)]
    pub fn best_of(
        &self,
        vectors: usize,
        left: &mut [Lanes],
        best: &mut f64,
        mut fill: impl FnMut(usize, &mut [Lanes]),
    ) -> Option<usize> {
        let (width, tolerance, least) = (self.width(), self.totals.tolerance(), self.min_rows as f64);
        // A weight stands in for a count of rows only where one row is enough.
        let most = if self.min_rows > 1 { self.rows as f64 - least } else { f64::MAX };
        let mut winner = None;
        dispatch!(self.workers.level(), simd => for vector in 0..vectors {
            fill(vector, left);
            let gains = self.gain(simd, &left[..width]);
            if gains.simd_gt(*best + tolerance).any_true() {
                for (lane, (gain, rows)) in gains.to_array().into_iter().zip(left[width]).enumerate() {
                    if gain > *best + tolerance && (least..=most).contains(&rows) {
                        (*best, winner) = (gain, Some(vector * LANES + lane));
                    }
                }
            }
        });
        winner
    }

    /// The fall in impurity when `left` parts from the other rows, or [`NO_GAIN`] if that is not allowed.
    #[inline(always)]
    pub(super) fn gain<S: Simd>(&self, simd: S, left: &[Lanes]) -> f64x8<S> {
        let gain: f64x8<S> = match self.y {
            NodeY::Outputs(Outputs::Numbers { rates, .. }) if left.len() > 2 => {
                gain_of_numbers(simd, self, rates, left, None)
            }
            _ => self.loss.gain(self.totals, Sums { token: simd, lanes: left }),
        };
        let left_weight = load(simd, &left[0]);
        let lighter = left_weight.min(splat(simd, self.totals.weight()) - left_weight);
        let mut is_allowed = lighter.simd_ge(self.min_weight);
        if let Some(&Constraint { bounds, direction }) = self.constraint {
            let own = load(simd, &left[1]);
            let right =
                (splat(simd, self.totals.sums[1]) - own) / (splat(simd, self.totals.weight()) - left_weight);
            let left = own / left_weight;
            is_allowed &= left.min(right).simd_ge(bounds.lower)
                & left.max(right).simd_le(bounds.upper)
                & ((right - left) * direction).simd_ge(-Constraint::SLACK);
        }
        is_allowed.select(gain, splat(simd, NO_GAIN))
    }

    /// At least the gain of `left` plus any part of `block`.
    #[inline(always)]
    pub(super) fn bound<S: Simd>(&self, simd: S, left: &[Lanes], block: &[Lanes]) -> f64x8<S> {
        if let (NodeY::Outputs(Outputs::Numbers { rates, .. }), 3..) = (self.y, left.len()) {
            return gain_of_numbers(simd, self, rates, left, Some(block));
        }
        self.loss.bound(self.totals, Sums { token: simd, lanes: left }, Sums { token: simd, lanes: block })
    }

    #[inline(always)]
    pub(super) fn sum_block<S: Simd>(&self, simd: S, entries: &[Entry], sums: &mut [f64]) {
        self.sum_blocks(simd, entries, entries.len().max(1), sums, 1);
    }

    /// Writes the sums of each `block` entries. Those of one kind lie side by side in `out`, and the kinds `stride`
    /// apart.
    #[inline(always)]
    pub(super) fn sum_blocks<S: Simd>(
        &self,
        simd: S,
        entries: &[Entry],
        block: usize,
        out: &mut [f64],
        stride: usize,
    ) {
        let blocks = entries.chunks_exact(block);
        let count = blocks.len();
        match (self.y, self.weights) {
            (NodeY::Outputs(outputs), _) => outputs.sum_blocks(simd, self, (entries, block), out, stride),
            (NodeY::Classes { by_row: Some(classes), .. }, _) => {
                out.chunks_mut(stride).for_each(|sums| sums[..count].fill(0.0));
                for (index, entries) in blocks.enumerate() {
                    for &entry in entries {
                        out[usize::from(classes[entry::row(entry)]) * stride + index] += self.weight(entry);
                    }
                }
                for class in (1..self.width()).rev() {
                    let (earlier, later) = out.split_at_mut(class * stride);
                    earlier[(class - 1) * stride..]
                        .iter_mut()
                        .zip(&later[..count])
                        .for_each(|(sum, later)| *sum += later);
                }
            }
            (NodeY::Classes { starts, .. }, None) => {
                out[..count].fill(block as f64);
                for (sums, &start) in out.chunks_mut(stride).zip(starts).skip(1) {
                    for (sum, entries) in sums.iter_mut().zip(blocks.clone()) {
                        *sum = count_from(simd, entries, start).into();
                    }
                }
            }
            // Each kind gets a loop of its own, free of the others' tests.
            (y @ NodeY::Classes { .. }, weights @ Some(_)) => {
                Self { y, weights, ..*self }.gather_blocks(simd, entries, block, out, stride)
            }
            (y @ NodeY::Numbers(_), None) => {
                Self { y, weights: None, ..*self }.gather_blocks(simd, entries, block, out, stride)
            }
            (y @ NodeY::Numbers(_), weights) => {
                Self { y, weights, ..*self }.gather_blocks(simd, entries, block, out, stride)
            }
        }
    }

    /// For numbers, or for two weighted classes.
    #[inline(always)]
    fn gather_blocks<S: Simd>(
        &self,
        simd: S,
        entries: &[Entry],
        block: usize,
        out: &mut [f64],
        stride: usize,
    ) {
        let gathered =
            usize::from(self.weights.is_none())..if matches!(self.y, NodeY::Numbers(_)) { 3 } else { 2 };
        // One look at all the rows costs far less than one at each read.
        let last = entry::row(entries.iter().fold(0, |last, &entry| entry.max(last)));
        assert!(self.weights.is_none_or(|weights| last < weights.len()));
        assert!(!matches!(self.y, NodeY::Numbers(moments) if last >= moments.len()));
        // SAFETY: `add_with` reads the weights and the moments at these entries' rows, which the assertions checked.
        let read = |terms: &[f64], entry| unsafe { *terms.get_unchecked(entry::row(entry)) };
        for (index, entries) in entries.chunks_exact(block).enumerate() {
            let mut sums = [[0.0; LANES]; 3];
            let (vectors, tail) = entries.as_chunks::<LANES>();
            for vector in vectors {
                let moments = self.add_with(simd, vector, &mut sums[..2], read);
                add_to(simd, &mut sums[2], moments.abs());
            }
            let mut totals = [(vectors.len() * LANES) as f64, 0.0, 0.0];
            for kind in gathered.clone() {
                totals[kind] = f64x8::load_array(simd, sums[kind]).reduce_sum();
            }
            for &entry in tail {
                let [weight, second] = self.two_terms(entry);
                totals = [totals[0] + weight, totals[1] + second, totals[2] + second.abs()];
            }
            for (kind, total) in totals.into_iter().enumerate().take(self.block_width()) {
                out[kind * stride + index] = total;
            }
        }
    }

    /// Adds one entry to each lane of `sums`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&self, simd: S, entries: &[Entry; LANES], sums: &mut [Lanes]) {
        if let (NodeY::Outputs(outputs), 3..) = (self.y, sums.len()) {
            return outputs.add(simd, self, entries, sums);
        }
        self.add_with(
            simd,
            entries,
            sums,
            #[inline(always)]
            |terms, entry| entry::ByRow::new(terms).get(entry >> 1),
        );
    }

    /// The same, where `read` gives an entry's weight or moment from those of all rows. Returns the moments, if any.
    #[inline(always)]
    fn add_with<S: Simd>(
        &self,
        simd: S,
        entries: &[Entry; LANES],
        sums: &mut [Lanes],
        read: impl Fn(&[f64], Entry) -> f64 + Copy,
    ) -> f64x8<S> {
        let zero = splat(simd, 0.0);
        let weights = match self.weights {
            Some(weights) => gather(simd, weights, entries, read),
            None => splat(simd, 1.0),
        };
        add_to(simd, &mut sums[0], weights);
        match self.y {
            NodeY::Numbers(moments) => {
                let moments = gather(simd, moments, entries, read);
                add_to(simd, &mut sums[1], moments);
                moments
            }
            NodeY::Classes { starts, .. } => {
                let entries = widen(simd, entries);
                for (sum, &start) in sums.iter_mut().zip(starts).skip(1) {
                    add_to(simd, sum, entries.simd_ge(i64::from(start)).select(weights, zero));
                }
                zero
            }
            NodeY::Outputs(_) => zero,
        }
    }
}

/// How many of the entries are at least `start`.
#[inline(always)]
fn count_from<S: Simd>(simd: S, entries: &[Entry], start: Entry) -> u32 {
    let (vectors, tail) = bytemuck::cast_slice::<_, i32>(entries).as_chunks::<16>();
    let mut count = 0;
    for vector in vectors {
        count += i32x16::load_array_ref(simd, vector).simd_ge(start as i32).to_bitmask().count_ones();
    }
    if !tail.is_empty() {
        count += tail.iter().filter(|&&entry| entry >= start as i32).count() as u32;
    }
    count
}

#[inline(always)]
pub(super) fn widen<S: Simd>(simd: S, entries: &[Entry; LANES]) -> i64x8<S> {
    let mut wide = [0; LANES];
    for lane in 0..LANES {
        wide[lane] = entries[lane].into();
    }
    i64x8::load_array(simd, wide)
}

#[inline(always)]
fn gather<S: Simd>(
    simd: S,
    terms: &[f64],
    entries: &[Entry; LANES],
    read: impl Fn(&[f64], Entry) -> f64,
) -> f64x8<S> {
    let mut gathered = [0.0; LANES];
    for lane in 0..LANES {
        gathered[lane] = read(terms, entries[lane]);
    }
    f64x8::load_array(simd, gathered)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::loss::Criterion;
    use crate::loss::sums::{EMPTY, Rate, class_weights};

    /// The sums of each row as a block. They are whole numbers, so that they add up exactly, as search units do.
    fn random_rows(loss: Loss, rng: &mut Rng) -> Vec<Vec<f64>> {
        let (count, classes, heaviest, drift) =
            (rng.usize(2..60), rng.usize(2..6), 1 << rng.u32(..20), rng.f64());
        let row = |index: usize| {
            let weight = f64::from(rng.u32(1..=heaviest));
            let level = if rng.f64() < drift { index * classes / count } else { rng.usize(..classes) };
            let moment = weight * (level as f64 - 2.0) * f64::from(rng.u8(1..4));
            match loss {
                Loss::Classes(_) => {
                    (0..classes).map(|class| if class <= level { weight } else { 0.0 }).collect()
                }
                _ => vec![weight, moment, moment.abs()],
            }
        };
        (0..count).map(row).collect()
    }

    #[test]
    fn a_blocks_bound_is_at_least_every_gain_inside_it() {
        let (mut rng, workers) = (Rng::with_seed(1), &Workers::alone());
        for loss in Criterion::ALL.iter().flat_map(|criterion| [criterion.loss().additive(); 400]) {
            let rows = random_rows(loss, &mut rng);
            let sums = |range: std::ops::Range<usize>| -> Vec<f64> {
                (0..rows[0].len()).map(|kind| rows[range.clone()].iter().map(|row| row[kind]).sum()).collect()
            };
            let all = sums(0..rows.len());
            let (width, impurity) = match loss {
                Loss::Classes(loss) => (all.len(), loss.impurity(class_weights(&all), all[0])),
                _ => (2, 1.0),
            };
            let rate = &Rate { mean: 6.0 + all[1] / all[0], scale: 1.0, rounding: 1e-3 };
            let (totals, y) = (Totals { rate, ..Totals::new(&all[..width], impurity) }, NodeY::Numbers(&[]));
            let scorer = Scorer {
                loss,
                totals,
                y,
                weights: None,
                rows: 0,
                min_rows: 1,
                min_weight: EMPTY,
                constraint: None,
                workers,
            };
            let lanes = |range| sums(range).into_iter().map(|sum| [sum; LANES]).collect::<Vec<_>>();
            for start in 0..rows.len() {
                let end = rng.usize(start + 1..=rows.len());
                dispatch!(workers.level(), simd => {
                    let bound = scorer.bound(simd, &lanes(0..start)[..width], &lanes(start..end)).to_array()[0];
                    for place in start..=end {
                        let gain = scorer.gain(simd, &lanes(0..place)[..width]).to_array()[0];
                        assert!(gain <= bound, "{loss:?}: {gain} at {place} in {start}..{end} is above {bound}");
                    }
                });
            }
        }
    }
}

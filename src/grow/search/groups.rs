//! Splits of a column whose values have no order: a branch for each, or the best two subsets.

use fearless_simd::{Level, dispatch, prelude::*};

use super::contest::Cut;
use super::histogram::Histogram;
use super::lists::List;
use super::targets::Targets;
use crate::Result;
use crate::grow::criterion::{LANES, Lanes, NO_GAIN, TIE, class_weights, set_bits};

use crate::grow::entry;
use crate::memory::TryVec;

/// Up to this many categories, every pair of subsets is tried.
const EXHAUSTIVE_CATEGORIES: usize = 12;
/// Past it, the categories are ordered by their share of each of this many classes, and by a principal component.
const ORDERING_CLASSES: usize = 4;
const POWER_ITERATIONS: usize = 8;

/// The values of one column that a node's rows have, in rising order, missing first.
#[derive(Default)]
pub(crate) struct Groups {
    /// For each group, its planes and then its rows.
    sums: Vec<f64>,
    width: usize,
    pub has_missing: bool,
    /// After a search, each group's branch.
    pub branches: Vec<u32>,
    left: Vec<Lanes>,
    /// For each of `width` sums in turn, its value on the left of each candidate.
    candidates: Vec<Lanes>,
    /// A key's order above a group.
    order: Vec<u128>,
    direction: Vec<f64>,
}

/// A column's best split.
#[derive(Clone, Copy)]
pub(crate) struct Grouping {
    pub gain: f64,
    pub cut: Cut,
    /// As in [`Offer`](super::contest::Offer).
    pub balance: f64,
}

impl Groups {
    pub fn read_list(&mut self, level: Level, targets: &Targets, list: &List) -> Result<()> {
        self.clear(targets, list.missing > 0);

        let mut rest = list.entries;
        dispatch!(level, simd => { while !rest.is_empty() {
            let run;
            (run, rest) = rest.split_at(entry::first_run(rest));
            let start = self.sums.len();
            self.sums.try_resize(start + self.width, 0.0)?;
            targets.tally(simd, run, &mut self.sums[start..start + targets.tally_planes()]);
            self.sums[start + self.width - 1] = run.len() as f64;
            } Ok(()) })
    }

    /// Reads the `filled` bins of the column whose first slot is `first_slot`.
    #[inline]
    pub fn read_bins(
        &mut self,
        targets: &Targets,
        histogram: &Histogram,
        first_slot: usize,
        filled: u64,
    ) -> Result<()> {
        self.clear(targets, filled & 1 == 1);
        self.sums.try_resize(filled.count_ones() as usize * self.width, 0.0)?;
        for (sums, bin) in self.sums.chunks_exact_mut(self.width).zip(set_bits(filled)) {
            let (planes, rows) = sums.split_at_mut(self.width - 1);
            rows[0] = histogram.read(first_slot + bin * LANES, planes);
        }
        Ok(())
    }

    fn clear(&mut self, targets: &Targets, has_missing: bool) {
        self.sums.clear();
        (self.width, self.has_missing) = (targets.planes() + 1, has_missing);
    }

    fn len(&self) -> usize {
        self.sums.len() / self.width
    }

    fn planes(&self, group: usize) -> &[f64] {
        &self.sums[group * self.width..][..self.width - 1]
    }

    fn rows(&self, group: usize) -> f64 {
        self.sums[(group + 1) * self.width - 1]
    }

    /// The weights of the groups that are not missing.
    pub fn present_weights(&self) -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone {
        (usize::from(self.has_missing)..self.len()).map(|group| self.planes(group)[0])
    }

    /// A branch for each value, with the missing rows in the one that suits them best; or else missing against
    /// present. Two branches must weigh `solid_weight`.
    pub fn multiway(&mut self, targets: &Targets, solid_weight: f64) -> Result<Option<Grouping>> {
        let (scorer, first, count) = (&targets.scorer, usize::from(self.has_missing), self.len());
        if count < 2 {
            return Ok(None);
        }
        let (weight, tolerance) = (scorer.totals[0], scorer.impurity * TIE);
        let is_small = |weight: f64, rows: f64| {
            usize::from(weight < scorer.min_weight || rows < targets.min_rows as f64)
        };
        let is_solid = |weight: f64| usize::from(weight >= solid_weight);
        let (mut cost, mut spread, mut small, mut solid, mut rows) = (0.0, 0.0, 0, 0, 0.0);
        for group in first..count {
            let planes = self.planes(group);
            cost += entropy_mass(planes[0], class_weights(planes));
            spread += x_log2_x(planes[0]);
            small += is_small(planes[0], self.rows(group));
            solid += is_solid(planes[0]);
            rows += self.rows(group);
        }
        let gain = |cost: f64| (scorer.impurity - cost / weight).max(0.0);
        let grouping = |cost, spread: f64| Grouping {
            gain: gain(cost),
            cut: Cut::Groups,
            balance: (x_log2_x(weight) - spread) / weight,
        };
        let (mut best, mut host) = (None::<Grouping>, 0);
        let mut consider = |candidate: Grouping, branch| {
            if best.is_none_or(|best| candidate.gain > best.gain + tolerance) {
                (best, host) = (Some(candidate), branch);
            }
        };
        if self.has_missing {
            let (missing, missing_rows) = (self.planes(0), self.rows(0));
            for group in (1..count).filter(|_| count > 2) {
                let own = self.planes(group);
                let joined = own[0] + missing[0];
                let small = small - is_small(own[0], self.rows(group))
                    + is_small(joined, self.rows(group) + missing_rows);
                if small == 0 && solid - is_solid(own[0]) + is_solid(joined) >= 2 {
                    let classes =
                        class_weights(own).zip(class_weights(missing)).map(|(own, missing)| own + missing);
                    let cost =
                        cost - entropy_mass(own[0], class_weights(own)) + entropy_mass(joined, classes);
                    consider(grouping(cost, spread - x_log2_x(own[0]) + x_log2_x(joined)), group - 1);
                }
            }
            let present = weight - missing[0];
            if is_small(present, rows) + is_small(missing[0], missing_rows) == 0
                && is_solid(present.min(missing[0])) == 1
            {
                let classes = class_weights(scorer.totals)
                    .zip(class_weights(missing))
                    .map(|(all, missing)| all - missing);
                let cost = entropy_mass(present, classes) + entropy_mass(missing[0], class_weights(missing));
                consider(Grouping { gain: gain(cost), cut: Cut::Present, balance: present }, 0);
            }
        } else if small == 0 && solid >= 2 {
            consider(grouping(cost, spread), 0);
        }
        self.branches.clear();
        self.branches.try_extend(
            self.has_missing.then_some(host as u32).into_iter().chain(0..(count - first) as u32),
        )?;
        Ok(best)
    }

    /// The best two subsets, with the missing rows as one more category. The lowest category goes left.
    pub fn subsets(&mut self, level: Level, targets: &Targets) -> Result<Option<Grouping>> {
        let (first, count) = (usize::from(self.has_missing), self.len());
        if count < 2 {
            return Ok(None);
        }
        self.branches.clear();
        self.branches.try_resize(count, 0)?;
        let mut best = NO_GAIN;
        // A limit on the sides can put the best subsets outside any order, so it is then worth trying them all.
        let is_limited = targets.min_rows > 1 || targets.scorer.min_weight > 1e-50;
        if count - first <= EXHAUSTIVE_CATEGORIES && (targets.planes() > 2 || is_limited || count <= 4) {
            self.try_all(level, targets, &mut best, count - 1)?;
        } else {
            if targets.planes() == 2 {
                self.try_order(level, targets, &mut best, |planes, _| planes[1] / planes[0])?;
            } else {
                self.try_several_orders(level, targets, &mut best)?;
            }
            // Missing against present need not be a cut in any order.
            if self.has_missing {
                self.try_all(level, targets, &mut best, 1)?;
            }
        }
        let flip = self.branches[first];
        self.branches.iter_mut().for_each(|branch| *branch ^= flip);
        let cut = if self.branches[first..].contains(&1) { Cut::Groups } else { Cut::Present };
        Ok((best >= 0.0).then_some(Grouping { gain: best, cut, balance: 0.0 }))
    }

    /// Candidate `i` puts on the left the groups whose bits are set in `i`, among the first `free` groups.
    fn try_all(&mut self, level: Level, targets: &Targets, best: &mut f64, free: usize) -> Result<()> {
        let vectors = (1usize << free).div_ceil(LANES);
        for (sum, lefts) in
            self.candidates.scratch(vectors * self.width)?.chunks_exact_mut(vectors).enumerate()
        {
            lefts[0] = [0.0; LANES];
            for group in 0..free {
                let (without, with) = lefts.as_flattened_mut().split_at_mut(1 << group);
                let own = self.sums[group * self.width + sum];
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + own);
            }
        }
        if let Some(bits) = self.best_candidate(level, targets, vectors, best)? {
            self.branches.fill(0);
            set_bits(bits as u64).for_each(|group| self.branches[group] = 1);
        }
        Ok(())
    }

    /// Candidate `i` puts on the left the `i + 1` groups with the lowest keys.
    fn try_order(
        &mut self,
        level: Level,
        targets: &Targets,
        best: &mut f64,
        key: impl Fn(&[f64], &[f64]) -> f64,
    ) -> Result<()> {
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        let place = |group: usize| {
            let bits = (key(self.planes(group), &self.direction) + 0.0).to_bits();
            u128::from(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }) << 64 | group as u128
        };
        order.try_extend((0..self.len()).map(place))?;
        order.sort_unstable();
        let vectors = order.len().div_ceil(LANES);
        for (sum, lefts) in
            self.candidates.scratch(vectors * self.width)?.chunks_exact_mut(vectors).enumerate()
        {
            lefts[vectors - 1] = [0.0; LANES];
            let mut total = 0.0;
            for (left, &group) in lefts.as_flattened_mut().iter_mut().zip(&order) {
                total += self.sums[group as usize * self.width + sum];
                *left = total;
            }
        }
        if let Some(last) = self.best_candidate(level, targets, vectors, best)? {
            order
                .iter()
                .enumerate()
                .for_each(|(place, &group)| self.branches[group as usize] = u32::from(place > last));
        }
        self.order = order;
        Ok(())
    }

    /// The heuristic for many categories and classes, after Coppersmith, Hong and Hosking (1999).
    fn try_several_orders(&mut self, level: Level, targets: &Targets, best: &mut f64) -> Result<()> {
        let totals = targets.scorer.totals;
        let mut classes = Vec::new();
        classes.try_extend(class_weights(totals).enumerate())?;
        // Shares that differ by rounding alone must tie, or the scale of the weights would change the orders.
        let coarse = |share: f64| f64::from(share as f32);
        classes.sort_unstable_by(|a, b| coarse(b.1).total_cmp(&coarse(a.1)).then(a.0.cmp(&b.0)));
        let along = |planes: &[f64], direction: &[f64]| {
            class_weights(planes).zip(direction).map(|(weight, factor)| weight * factor).sum::<f64>()
                / planes[0]
        };
        let key = |planes: &[f64], direction: &[f64]| coarse(along(planes, direction));
        for &(class, _) in classes.iter().take(ORDERING_CLASSES).rev() {
            self.direction.clear();
            self.direction.try_extend((0..totals.len()).map(|other| f64::from(other == class)))?;
            self.try_order(level, targets, best, key)?;
        }
        for _ in 0..POWER_ITERATIONS {
            let centre = along(totals, &self.direction);
            classes.iter_mut().for_each(|class| class.1 = 0.0);
            for planes in (0..self.len()).map(|group| self.planes(group)) {
                let offset = along(planes, &self.direction) - centre;
                classes
                    .iter_mut()
                    .zip(class_weights(planes))
                    .for_each(|(class, weight)| class.1 += offset * weight);
            }
            let size = classes.iter().fold(f64::MIN_POSITIVE, |size, class| size.max(class.1.abs()));
            self.direction.iter_mut().zip(&classes).for_each(|(factor, class)| *factor = class.1 / size);
        }
        self.try_order(level, targets, best, key)
    }

    /// The first of the best candidates, if it beats `best`.
    fn best_candidate(
        &mut self,
        level: Level,
        targets: &Targets,
        vectors: usize,
        best: &mut f64,
    ) -> Result<Option<usize>> {
        let (planes, tolerance) = (targets.planes(), targets.scorer.impurity * TIE);
        let all_rows: f64 = (0..self.len()).map(|group| self.rows(group)).sum();
        let (left, least) = (self.left.scratch(planes)?, targets.min_rows as f64);
        let mut winner = None;
        dispatch!(level, simd => for vector in 0..vectors {
            for (plane, left) in left.iter_mut().enumerate() {
                *left = self.candidates[plane * vectors + vector];
            }
            let gains = targets.scorer.gain(simd, left);
            if gains.simd_gt(*best + tolerance).any_true() {
                for (lane, (gain, rows)) in gains.to_array().into_iter().zip(self.candidates[planes * vectors + vector]).enumerate() {
                    if gain > *best + tolerance && rows >= least && all_rows - rows >= least {
                        (*best, winner) = (gain, Some(vector * LANES + lane));
                    }
                }
            }
        });
        Ok(winner)
    }
}

/// Weight times entropy.
fn entropy_mass(weight: f64, classes: impl Iterator<Item = f64>) -> f64 {
    x_log2_x(weight) - classes.map(x_log2_x).sum::<f64>()
}

/// Most calls are for small whole counts, which a table holds.
pub(super) fn x_log2_x(x: f64) -> f64 {
    fn compute(x: f64) -> f64 {
        if x > 0.0 { x * libm::log2(x) } else { 0.0 }
    }
    static SMALL: std::sync::LazyLock<[f64; 512]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|count| compute(count as f64)));
    match SMALL.get(x as u32 as usize) {
        Some(&known) if f64::from(x as u32) == x => known,
        _ => compute(x),
    }
}

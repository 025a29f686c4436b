//! The best way to part a column's values in two, as in CART. The missing rows are one more value.

use super::groups::{FEW_CLASSES, Group, Groups, Part};
use super::key_order::KeyOrder;
use crate::error::Result;
use crate::kernels::candidates::Cut;
use crate::kernels::lanes::set_bits;
use crate::kernels::scorer::Scorer;
use crate::loss::ClassCriterion;
use crate::loss::definition::Loss;
use crate::loss::sums::{EMPTY, LANES, Lanes, NO_GAIN, TIE, class_weights};
use crate::memory::{self, TryVec};

/// Up to this many categories, every pair of subsets is tried.
const EXHAUSTIVE_CATEGORIES: usize = 12;
/// Past it, the categories are ordered by their share of each of this many classes, and by a principal component.
const ORDERING_CLASSES: usize = 4;
const POWER_ITERATIONS: usize = 8;

/// A split of a column's groups.
#[derive(Clone, Copy)]
pub(super) struct Grouping {
    pub gain: f64,
    pub cut: Cut,
    /// As in [`Candidate`](crate::kernels::candidates::Candidate).
    pub balance: f64,
}

#[derive(Default)]
pub(super) struct Buffers {
    /// After a search, each group's branch.
    pub branches: Vec<u32>,
    /// The sums and then the rows on the left of [`LANES`] candidates.
    left: Vec<Lanes>,
    /// The parts of some groups, added up by index.
    pub amounts: Vec<f64>,
    order: KeyOrder,
}

pub(super) struct Subsets<'a> {
    groups: &'a Groups,
    scorer: &'a Scorer<'a>,
    buffers: &'a mut Buffers,
    best: f64,
}

impl<'a> Subsets<'a> {
    pub fn new(groups: &'a Groups, scorer: &'a Scorer, buffers: &'a mut Buffers) -> Result<Self> {
        buffers.branches.clear();
        buffers.branches.try_resize(groups.all.len(), 0)?;
        Ok(Self { groups, scorer, buffers, best: NO_GAIN })
    }

    pub fn of_categories(mut self) -> Result<Option<Grouping>> {
        let Self { groups, scorer, .. } = self;
        // A limit on the sides can put the best subsets outside any order, so it is then worth trying them all.
        let is_limited =
            scorer.min_rows > 1 || scorer.min_weight > EMPTY || scorer.loss.needs_positive_mean();
        let has_no_order = scorer.width() > 2 || is_limited;
        if groups.present().len() <= EXHAUSTIVE_CATEGORIES && (has_no_order || groups.all.len() <= 4) {
            self.try_all(groups.all.len() - 1)?;
        } else if scorer.width() == 2 {
            self.try_order(|_, group| groups.second_sum(group) / group.weight)?;
        } else {
            self.try_several_orders()?;
        }
        Ok(self.finish())
    }

    /// Keeps the groups in their order, as intervals need, with the missing rows on either side.
    pub fn of_intervals(mut self) -> Result<Option<Grouping>> {
        let has_missing = self.groups.has_missing;
        self.try_order(|index, _| if has_missing && index == 0 { f64::MAX } else { index as f64 })?;
        if has_missing {
            self.try_order(|index, _| index as f64)?;
        }
        Ok(self.finish())
    }

    pub fn missing_against_present(mut self) -> Result<Option<Grouping>> {
        self.try_all(1)?;
        Ok(self.finish())
    }

    /// Puts the lowest value on the left.
    fn finish(self) -> Option<Grouping> {
        let (branches, first) = (&mut self.buffers.branches, usize::from(self.groups.has_missing));
        let flip = branches[first];
        branches.iter_mut().for_each(|branch| *branch ^= flip);
        let cut = if branches[first..].contains(&1) { Cut::Subsets } else { Cut::Present };
        let right =
            self.groups.all.iter().zip(&*branches).map(|(group, &branch)| group.weight * f64::from(branch));
        let balance = self.scorer.totals.weight() - right.sum::<f64>();
        (self.best >= 0.0).then_some(Grouping { gain: self.best, cut, balance })
    }

    /// Candidate `i` puts on the left the groups whose bits are set in `i`, among the first `free` groups.
    fn try_all(&mut self, free: usize) -> Result<()> {
        let (groups, width) = (self.groups, self.scorer.width() + 1);
        let mut sums = std::mem::take(&mut self.buffers.amounts);
        sums.clear();
        sums.try_resize(free * width, 0.0)?;
        for (sums, group) in sums.chunks_exact_mut(width).zip(&groups.all) {
            groups.parts(group).iter().for_each(|part| sums[part.index] = part.amount);
            if self.scorer.loss.classifies() {
                (1..width - 2).rev().for_each(|kind| sums[kind] += sums[kind + 1]);
            }
            (sums[0], sums[width - 1]) = (group.weight, group.rows);
        }
        // The lowest bits are the lane. Sums are exact, so groups can be taken away again as the higher bits change.
        let lane_bits = LANES.ilog2() as usize;
        let winner = self.best_candidate(
            (1usize << free).div_ceil(LANES),
            #[inline(always)]
            |vector, left| {
                let changed = if vector == 0 {
                    0..free.min(lane_bits)
                } else {
                    lane_bits..lane_bits + vector.trailing_zeros() as usize + 1
                };
                for group in changed {
                    let factors: Lanes = match vector {
                        0 => std::array::from_fn(|lane| (lane >> group & 1) as f64),
                        _ => [if vector >> (group - lane_bits) & 1 == 1 { 1.0 } else { -1.0 }; LANES],
                    };
                    for (left, sum) in left.iter_mut().zip(&sums[group * width..]) {
                        *left = std::array::from_fn(|lane| left[lane] + factors[lane] * sum);
                    }
                }
            },
        )?;
        if let Some(bits) = winner {
            self.buffers.branches.fill(0);
            set_bits(bits as u64).for_each(|group| self.buffers.branches[group] = 1);
        }
        self.buffers.amounts = sums;
        Ok(())
    }

    /// Tries each cut in the order of `key`, which takes a group and its index.
    fn try_order(&mut self, key: impl Fn(usize, &'a Group) -> f64) -> Result<()> {
        let Self { groups, scorer, .. } = *self;
        let (mut order, mut amounts) =
            (std::mem::take(&mut self.buffers.order), std::mem::take(&mut self.buffers.amounts));
        let items = order.of(groups.all.iter().enumerate().map(|(index, group)| key(index, group)))?;
        let ordered = items.iter().map(|&(_, index)| &groups.all[index]);
        // Candidate `i` puts the first `skipped + i + 1` groups on the left.
        let (skipped, count) = match scorer.loss {
            Loss::Classes(loss) if scorer.width() > FEW_CLASSES => {
                (self.likeliest_cut(loss, ordered.clone())?, 1)
            }
            _ => (0, items.len()),
        };
        let is_cumulative = scorer.loss.classifies();
        amounts.clear();
        amounts.try_resize(scorer.width(), 0.0)?;
        let (mut weight, mut second, mut rows, mut ordered) =
            (0.0, 0.0, 0.0, ordered.take(skipped + count).enumerate());
        let winner = self.best_candidate(
            count.div_ceil(LANES),
            #[inline(always)]
            |_, left| {
                // Two sums, the common case, stay in registers.
                if let [weights, seconds, all_rows] = left {
                    for lane in 0..LANES {
                        if let Some((_, group)) = ordered.next() {
                            (weight, rows) = (weight + group.weight, rows + group.rows);
                            second += groups.second_sum(group);
                        }
                        (weights[lane], seconds[lane], all_rows[lane]) = (weight, second, rows);
                    }
                    return;
                }
                left.fill([0.0; LANES]);
                for (place, group) in ordered.by_ref().take(skipped + LANES) {
                    (weight, rows) = (weight + group.weight, rows + group.rows);
                    groups.parts(group).iter().for_each(|part| amounts[part.index] += part.amount);
                    let Some(lane) = place.checked_sub(skipped).map(|place| place % LANES) else { continue };
                    let mut later = 0.0;
                    for (sum, amount) in left.iter_mut().zip(&amounts).skip(1).rev() {
                        later += amount;
                        sum[lane] = if is_cumulative { later } else { *amount };
                    }
                    (left[0][lane], left[amounts.len()][lane]) = (weight, rows);
                }
            },
        )?;
        if let Some(last) = winner {
            for (place, &(_, group)) in items.iter().enumerate() {
                self.buffers.branches[group] = u32::from(place > skipped + last);
            }
        }
        (self.buffers.order, self.buffers.amounts) = (order, amounts);
        Ok(())
    }

    /// The last group on the left of the best cut, to within rounding. Moving a group across changes only its own
    /// classes' terms of the impurity, so this costs nothing for the others.
    fn likeliest_cut(&self, loss: ClassCriterion, ordered: impl Iterator<Item = &'a Group>) -> Result<usize> {
        let (scorer, least) = (self.scorer, self.scorer.min_rows as f64);
        let (term, cost) =
            (|weight| loss.class_term(weight), |weight, terms| loss.weighted_impurity(weight, terms));
        let mut classes = memory::collect(class_weights(scorer.totals.sums).map(|total| [0.0, total]))?;
        let mut terms = [0.0, class_weights(scorer.totals.sums).map(term).sum()];
        let (mut weights, mut rows) = ([0.0, scorer.totals.sums[0]], [0.0, self.groups.rows()]);
        let (mut best, mut least_cost) = (0, f64::MAX);
        for (place, group) in ordered.enumerate() {
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                for part in self.groups.parts(group) {
                    let weight = &mut classes[part.index][side];
                    terms[side] += term(*weight + sign * part.amount) - term(*weight);
                    *weight += sign * part.amount;
                }
                weights[side] += sign * group.weight;
                rows[side] += sign * group.rows;
            }
            if weights[0].min(weights[1]) >= scorer.min_weight && rows[0].min(rows[1]) >= least {
                let cost = cost(weights[0], terms[0]) + cost(weights[1], terms[1]);
                if cost < least_cost * (1.0 - 100.0 * TIE) {
                    (best, least_cost) = (place, cost);
                }
            }
        }
        Ok(best)
    }

    /// The heuristic for many categories and classes or outputs, after Coppersmith, Hong and Hosking (1999).
    fn try_several_orders(&mut self) -> Result<()> {
        let (groups, totals) = (self.groups, self.scorer.totals.sums);
        let mut amounts = memory::collect(class_weights(totals))?;
        let mut heaviest = memory::collect(amounts.iter().copied().enumerate())?;
        if !self.scorer.loss.classifies() {
            // The outputs whose groups differ most stand in for the heaviest classes.
            amounts.copy_from_slice(totals);
            amounts[0] = 0.0;
            heaviest.iter_mut().for_each(|output| output.1 = 0.0);
            for group in &groups.all {
                let spread = |part: &Part| (part.amount / totals[0]).powi(2) * (totals[0] / group.weight);
                groups.parts(group).iter().for_each(|part| heaviest[part.index].1 += spread(part));
            }
            heaviest.swap_remove(0);
        }
        // Shares that differ by rounding alone must tie, or the scale of the weights would change the orders.
        let coarse = |share: f64| f64::from(share as f32);
        heaviest.sort_unstable_by(|a, b| coarse(b.1).total_cmp(&coarse(a.1)).then(a.0.cmp(&b.0)));
        let along = |group: &Group, direction: &[f64]| {
            groups.parts(group).iter().map(|part| part.amount * direction[part.index]).sum::<f64>()
                / group.weight
        };
        let (mut direction, mut next) =
            (memory::filled(totals.len(), 0.0)?, memory::filled(totals.len(), 0.0)?);
        for &(class, _) in heaviest.iter().take(ORDERING_CLASSES).rev() {
            direction.fill(0.0);
            direction[class] = 1.0;
            self.try_order(|_, group| coarse(along(group, &direction)))?;
        }
        for _ in 0..POWER_ITERATIONS {
            let centre = amounts.iter().zip(&direction).map(|(weight, factor)| weight * factor).sum::<f64>()
                / totals[0];
            next.fill(0.0);
            for group in &groups.all {
                let offset = along(group, &direction) - centre;
                groups.parts(group).iter().for_each(|part| next[part.index] += offset * part.amount);
            }
            let size = next.iter().fold(f64::MIN_POSITIVE, |size, factor| size.max(factor.abs()));
            direction.iter_mut().zip(&next).for_each(|(factor, next)| *factor = next / size);
        }
        self.try_order(|_, group| coarse(along(group, &direction)))
    }

    /// The first of the best candidates, if it beats the best so far. `fill` turns the sums on the left of one vector
    /// of candidates into those of the next; they start at 0.
    #[inline(always)]
    fn best_candidate(
        &mut self,
        vectors: usize,
        fill: impl FnMut(usize, &mut [Lanes]),
    ) -> Result<Option<usize>> {
        self.scorer.workers.check()?;
        let left = self.buffers.left.scratch(self.scorer.width() + 1)?;
        left.fill([0.0; LANES]);
        Ok(self.scorer.best_of(vectors, left, &mut self.best, fill))
    }
}

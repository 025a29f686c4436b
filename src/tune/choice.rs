//! Picks a candidate and a size from all the held-out curves. The lowest point is often low by luck, so this goes by the
//! trend, and charges for size and for leaving the preferred candidate.

use std::ops::Range;

use super::curves::{Curve, Point, STEPS};
use crate::error::Result;
use crate::loss::y::Task;
use crate::memory::TryVec;
use crate::prune::ROUNDING;

/// How often each step's loss is averaged with its neighbours'.
const SMOOTHING_PASSES: usize = 12;
/// The share of the squared error of the probabilities in a classifier's loss; it is less noisy than the errors.
const SHARE_OF_SQUARES: f64 = 1.0 / 3.0;
const PRICES: Prices = Prices { doubling: 0.3, switching: 1.5, temperature: 0.75 };
/// Where the caller has asked for a small tree, any size within the limit will do.
const PRICES_IF_SMALL: Prices = Prices { doubling: 0.05, switching: 1.0, temperature: 0.5 };
/// At each end of a curve the tree no longer changes. So many of those steps count towards the chosen size.
const END_STEPS: usize = 4;
/// A tree that keeps this share of its leaves is all but whole.
const WHOLE: f64 = 0.85;

/// In standard errors.
struct Prices {
    /// What a tree must gain to be worth twice the leaves.
    doubling: f64,
    /// By how much another candidate must beat the first.
    switching: f64,
    /// By how much a tree's price must rise for it to count e times less towards the chosen size.
    temperature: f64,
}

pub(super) struct Choice {
    pub candidate: usize,
    /// Places in the grid.
    pub shrinkage: usize,
    pub step: usize,
    /// The sum over the folds.
    pub point: Point,
    /// For one tree.
    pub leaves: f64,
    /// Whether pruning leaves the folds' trees all but whole.
    pub is_whole: bool,
}

pub(super) struct Selection {
    pub held_out_weight: f64,
    /// Copies of a row count once in these two.
    pub held_out_rows: f64,
    pub training_rows: f64,
    pub task: Task,
    pub folds: usize,
    /// Whether the caller has said how large a tree may be.
    pub is_small: bool,
}

impl Selection {
    /// `curves` has each candidate's folds in turn, and for each of those a curve for each shrinkage. `plain_alpha`
    /// gives, for a candidate and its mean squared error, the `alphas` from which a leaf is far beyond chance.
    pub fn choose(
        &self,
        curves: &[Vec<Curve>],
        alphas: &[f64; STEPS],
        plain_alpha: impl Fn(usize, f64) -> f64,
    ) -> Result<Choice> {
        let mut all = Vec::new();
        for (candidate, by_fold) in curves.chunks(self.folds).enumerate() {
            let switching = if candidate == 0 { 0.0 } else { self.prices().switching };
            all.try_extend((0..by_fold[0].len()).map(|shrinkage| {
                let curve = total(by_fold, shrinkage);
                let (losses, tolerance) = (trend(&curve), curve[STEPS - 1].squares * ROUNDING);
                let losses = losses.map(|loss| if loss > tolerance { loss } else { 0.0 });
                let price = |step: usize| self.price(losses[step], curve[step], switching);
                Priced { candidate, shrinkage, prices: std::array::from_fn(price), curve }
            }))?;
        }
        let (best, best_step) = cheapest(&all, 0..STEPS);
        let own = &all[best.candidate * curves[0].len()..][..curves[0].len()];
        let mut leaves = self.steady_leaves(own, best, best_step);
        let distance = |step: usize| libm::log(best.curve[step].leaves / self.folds as f64 / leaves).abs();
        let nearest = (0..STEPS).min_by_key(|&step| (distance(step).to_bits(), step.abs_diff(best_step)));
        let mut step = nearest.unwrap_or(best_step);
        let (&Priced { candidate, shrinkage, ref curve, .. }, _) = cheapest(own, step..step + 1);

        // A standard error grows with the table, so it would hide a small branch however right that is.
        let least_alpha = plain_alpha(candidate, curve[step].squares / self.held_out_weight);
        for finer in (0..step).rev().take_while(|&finer| alphas[finer] >= least_alpha) {
            if curve[finer].squares < curve[step].squares - curve[STEPS - 1].squares * ROUNDING {
                (step, leaves) = (finer, leaves.max((curve[finer].leaves / self.folds as f64).ceil()));
            }
        }
        let is_whole = leaves * self.folds as f64 >= WHOLE * curve[0].leaves;
        Ok(Choice { candidate, shrinkage, step, point: curve[step], leaves, is_whole })
    }

    /// Where a curve is level, its lowest point moves far with the luck of the folds. This is a geometric mean of the
    /// sizes of one candidate's trees instead, each weighted by how near it comes to the `best`.
    fn steady_leaves(&self, own: &[Priced], best: &Priced, best_step: usize) -> f64 {
        let (point, least) = (best.curve[best_step], best.prices[best_step]);
        let scale = self.prices().temperature * self.standard_error(least, point);
        if scale == 0.0 || point.leaves == self.folds as f64 {
            return point.leaves / self.folds as f64;
        }
        let (mut sum, mut total) = (0.0, 0.0);
        for Priced { curve, prices, .. } in own {
            let whole = curve.iter().take_while(|point| point.leaves == curve[0].leaves).count();
            let split = curve.iter().take_while(|point| point.leaves > curve[STEPS - 1].leaves).count();
            let first = whole.min(best_step + 1).saturating_sub(END_STEPS);
            for step in first..STEPS.min(split.max(best_step) + END_STEPS) {
                let weight = libm::exp((least - prices[step]) / scale);
                sum += weight * libm::log(curve[step].leaves / self.folds as f64);
                total += weight;
            }
        }
        libm::exp(sum / total)
    }

    fn prices(&self) -> Prices {
        if self.is_small { PRICES_IF_SMALL } else { PRICES }
    }

    /// The `loss` at a point, with the charge for its size and so many more standard errors.
    fn price(&self, loss: f64, point: Point, standard_errors: f64) -> f64 {
        let leaves = point.leaves / self.folds as f64;
        let charge = (self.prices().doubling * libm::log2(leaves) + standard_errors)
            * self.standard_error(loss, point);
        // With shrinkage, more leaves seldom harm a regression tree, so each must also save one row's squared error.
        loss + charge + if self.task == Task::Numbers { loss * leaves / self.training_rows } else { 0.0 }
    }

    pub fn standard_error(&self, loss: f64, point: Point) -> f64 {
        if self.task == Task::Numbers {
            return loss / self.held_out_rows.sqrt();
        }
        // The errors vary as a count does, each by its cost.
        let has_costs = point.squared_costs > 0.0 && point.loss > 0.0;
        let cost = if has_costs { (point.squared_costs / point.loss).min(1.0) } else { 1.0 };
        (loss * cost).sqrt() * (self.held_out_weight / self.held_out_rows).sqrt()
    }
}

/// One candidate with one shrinkage, summed over the folds.
struct Priced {
    candidate: usize,
    shrinkage: usize,
    curve: Curve,
    prices: [f64; STEPS],
}

/// The curve and the one of these `steps` that has the least price, or the fewest leaves among equals.
fn cheapest(all: &[Priced], steps: Range<usize>) -> (&Priced, usize) {
    let mut best = (&all[0], steps.end - 1);
    for priced in all {
        let tolerance = priced.curve[STEPS - 1].squares * ROUNDING;
        for step in steps.clone().rev() {
            let (price, least) = (priced.prices[step], best.0.prices[best.1]);
            let is_smaller = priced.curve[step].leaves < best.0.curve[best.1].leaves;
            if price < least - tolerance || price <= least + tolerance && is_smaller {
                best = (priced, step);
            }
        }
    }
    best
}

fn total(by_fold: &[Vec<Curve>], shrinkage: usize) -> Curve {
    let mut curve = [Point::default(); STEPS];
    for curves in by_fold {
        curve.iter_mut().zip(curves[shrinkage]).for_each(|(sum, point)| sum.add(point, 1.0));
    }
    curve
}

fn trend(curve: &Curve) -> [f64; STEPS] {
    let mut losses = curve.map(|point| point.loss + SHARE_OF_SQUARES * (point.squares - point.loss));
    for _ in 0..SMOOTHING_PASSES {
        losses = std::array::from_fn(|step| {
            (losses[step.saturating_sub(1)] + 2.0 * losses[step] + losses[(step + 1).min(STEPS - 1)]) / 4.0
        });
    }
    losses
}

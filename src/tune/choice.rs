//! Picks one point from all the held-out curves. The lowest point is often low by luck, so this goes by the trend,
//! and charges for size and for leaving the preferred candidate.

use super::curves::{Curve, Point, STEPS};
use crate::loss::definition::Loss;
use crate::loss::y::Task;
use crate::prune::ROUNDING;

/// How often each step's loss is averaged with its neighbours'.
const SMOOTHING_PASSES: usize = 12;
/// The share of the squared error of the probabilities in a classifier's loss; it is less noisy than the errors.
const SHARE_OF_SQUARES: f64 = 1.0 / 3.0;
/// The standard errors that a tree must gain to be worth twice the leaves.
const PRICE_OF_DOUBLING: f64 = 1.0 / 3.0;
/// The standard errors by which another candidate must beat the first.
const PRICE_OF_SWITCHING: f64 = 1.0;

#[derive(Default)]
pub(super) struct Choice {
    pub candidate: usize,
    /// Places in the grid.
    pub shrinkage: usize,
    pub step: usize,
    /// The sum over the folds.
    pub point: Point,
    price: f64,
}

pub(super) struct Selection {
    pub held_out_weight: f64,
    /// Copies of a row count once in these two.
    pub held_out_rows: f64,
    pub training_rows: f64,
    pub task: Task,
}

impl Selection {
    /// `curves` has each candidate's `folds` in turn, and for each of those a curve for each shrinkage.
    pub fn best(&self, curves: &[Vec<Curve>], folds: usize) -> Choice {
        let mut best = Choice { price: f64::INFINITY, ..Choice::default() };
        for (candidate, by_fold) in curves.chunks(folds).enumerate() {
            for shrinkage in 0..by_fold[0].len() {
                let curve = total(by_fold, shrinkage);
                let losses = trend(&curve);
                let tolerance = curve[STEPS - 1].squares * ROUNDING;
                for (step, &point) in curve.iter().enumerate().rev() {
                    let loss = if losses[step] > tolerance { losses[step] } else { 0.0 };
                    let price = self.price(loss, point, point.leaves / folds as f64, candidate == 0);
                    let is_smaller = price <= best.price + tolerance && point.leaves < best.point.leaves;
                    if price < best.price - tolerance || is_smaller {
                        best = Choice { candidate, shrinkage, step, point, price };
                    }
                }
            }
        }
        best
    }

    /// Prunes less than `best` does, if it cuts branches that are far beyond chance and the held-out rows bear them
    /// out. A standard error grows with the table, so it would hide a small branch however right that is.
    pub fn with_plain_branches(
        &self,
        mut best: Choice,
        curves: &[Vec<Curve>],
        folds: usize,
        alphas: &[f64; STEPS],
        loss: Loss,
    ) -> Choice {
        let curve = total(&curves[best.candidate * folds..][..folds], best.shrinkage);
        let saving = loss.plain_saving(best.point.squares / self.held_out_weight);
        let tolerance = curve[STEPS - 1].squares * ROUNDING;
        for step in (0..best.step).rev().take_while(|&step| alphas[step] * self.training_rows >= saving) {
            if curve[step].squares < best.point.squares - tolerance {
                (best.step, best.point) = (step, curve[step]);
            }
        }
        best
    }

    fn price(&self, loss: f64, point: Point, leaves: f64, is_preferred: bool) -> f64 {
        let rows = self.held_out_rows;
        let switching = if is_preferred { 0.0 } else { PRICE_OF_SWITCHING };
        let standard_errors = PRICE_OF_DOUBLING * libm::log2(leaves) + switching;
        if let Task::Classes(_) = self.task {
            // The errors vary as a count does, each by its cost.
            let has_costs = point.squared_costs > 0.0 && point.loss > 0.0;
            let cost = if has_costs { (point.squared_costs / point.loss).min(1.0) } else { 1.0 };
            return loss + standard_errors * (loss * cost).sqrt() * (self.held_out_weight / rows).sqrt();
        }
        // With shrinkage, more leaves seldom harm a regression tree, so each must also save one row's squared error.
        loss * (1.0 + standard_errors / rows.sqrt() + leaves / self.training_rows)
    }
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

//! `"auto"`: settings chosen by cross-validation, or on the validation set.
//!
//! Each candidate way of growing gives one tree a fold, and each tree is scored for all of a [`Grid`] at once.

mod curves;
mod plan;

use crate::data::Sample;
use crate::grow::{Table, mix};
use crate::learner::Learner;
use crate::prune::ROUNDING;
use crate::prune::summaries::{Summaries, Tally};
use crate::{Params, Result, Summary, Tuning, memory};
use curves::{Curve, Grid, Point, STEPS};
use plan::{FOLDS, Plan};

/// Weights on a step and its neighbours. A curve's single points are noisy, and its trend is not.
const SMOOTHING: [f64; 9] = [1.0, 8.0, 28.0, 56.0, 70.0, 56.0, 28.0, 8.0, 1.0];
/// The standard errors that a tree must gain to be worth twice the leaves.
const PRICE_OF_DOUBLING: f64 = 0.1;
/// The standard errors by which another candidate must beat the preferred one.
const PRICE_OF_SWITCHING: f64 = 0.5;

/// The progress that the search and the final tree make.
pub(crate) fn planned_rows(sample: &Sample, has_validation: bool, params: &Params) -> Result<usize> {
    let Plan { candidates, folds } = Plan::new(sample, has_validation, params)?;
    let rows = sample.rows.len();
    let searched = if folds == 0 { rows } else { folds * (rows - rows / FOLDS) };
    let search = candidates.iter().map(|candidate| Learner::planned_rows(searched, candidate));
    Ok(search.fold(Learner::planned_rows(rows, &candidates[0]), usize::saturating_add))
}

/// The settings to grow the final tree with, and their score unless a single row left nothing to hold out.
pub(crate) fn choose(learner: &Learner, table: &Table, given: &Params) -> Result<(Params, Option<Tuning>)> {
    let Learner { sample, validation, workers, .. } = *learner;
    let Plan { mut candidates, folds } = Plan::new(sample, validation.is_some(), given)?;
    if folds == 1 && sample.rows.len() == 1 {
        return Ok((candidates.swap_remove(0), None));
    }
    let grid = Grid::new(sample, given)?;
    let fold_of = deal(sample, if folds > 0 { &sample.rows } else { &[] }, given.seed)?;
    let in_folds = |accept: &dyn Fn(usize) -> bool| {
        memory::collect(sample.rows.iter().copied().filter(|&row| accept(fold_of[row as usize].into())))
    };
    let held_out = |accept: &dyn Fn(usize) -> bool| match validation {
        Some(validation) => Ok((validation, memory::copied(&validation.rows)?)),
        None => in_folds(accept).map(|rows| (sample, rows)),
    };
    let trials = folds.max(1);
    let curves = workers.map(0..candidates.len() * trials, |task| {
        let (candidate, fold) = (&candidates[task / trials], task % trials);
        let table = table.subset(|row| usize::from(fold_of[row as usize]) != fold, workers)?;
        let grown = learner.grow(table, &in_folds(&|own| own != fold)?, candidate)?;
        let (source, rows) = held_out(&|own| own == fold)?;
        grid.curves(&grown, &Summaries::new(&grown.tree, source, &rows, workers)?)
    })?;

    let (source, rows) = held_out(&|own| own < folds)?;
    let whole = Tally::total(source, &rows)?;
    let mut best = Choice { price: f64::INFINITY, ..Choice::default() };
    for (candidate, by_fold) in curves.chunks(trials).enumerate() {
        for shrinkage in 0..grid.shrinkages.len() {
            let mut curve = [Point::default(); STEPS];
            for curves in by_fold {
                curve.iter_mut().zip(curves[shrinkage]).for_each(|(sum, point)| sum.add(point, 1.0));
            }
            for step in (0..STEPS).rev() {
                let price = price(&curve, step, candidate == 0, whole, grid.classes > 0);
                let choice = Choice { price, point: curve[step], candidate, shrinkage, step };
                if choice.beats(&best, curve[STEPS - 1].squares * ROUNDING) {
                    best = choice;
                }
            }
        }
    }
    let (ccp_alpha, shrinkage) = (grid.alphas[best.step], grid.shrinkages[best.shrinkage]);
    let params = Params { ccp_alpha, shrinkage, ..candidates.swap_remove(best.candidate) };
    let baseline = whole.weight * if grid.classes > 0 { 1.0 } else { whole.impurity };
    let loss = best.point.loss.max(0.0);
    let score = if baseline > 0.0 { 1.0 - loss / baseline } else { f64::from(loss == 0.0) };
    Ok((params, Some(Tuning { score: score.max(f64::MIN), folds })))
}

/// By row of `x`, the fold of each of `rows`. Like rows go to different folds, so each fold has its share of every
/// class or of every range of the target.
fn deal(sample: &Sample, rows: &[u32], seed: u64) -> Result<Vec<u8>> {
    let mut fold_of = memory::filled(sample.x.rows(), u8::MAX)?;
    for (hand, index) in sample.in_value_order(rows)?.chunks(FOLDS).zip(0..) {
        let first = (mix(seed, index) % hand.len() as u64) as usize;
        for (place, &row) in hand.iter().enumerate() {
            fold_of[row as usize] = ((first + place) % hand.len()) as u8;
        }
    }
    Ok(fold_of)
}

/// What the search makes least: the smoothed held-out loss, with a charge for size and for leaving the preferred
/// candidate. `whole` sums up the held-out rows.
fn price(curve: &Curve, step: usize, is_preferred: bool, whole: Summary, classify: bool) -> f64 {
    let near = |offset: usize| curve[(step + offset).saturating_sub(SMOOTHING.len() / 2).min(STEPS - 1)];
    let sum: f64 = (0..).zip(SMOOTHING).map(|(at, weight)| weight * (near(at).loss + near(at).squares)).sum();
    let loss = (sum / (2.0 * SMOOTHING.iter().sum::<f64>())).max(0.0);
    let rows = whole.rows as f64;
    let standard_error =
        if classify { loss.sqrt() * (whole.weight / rows).sqrt() } else { loss / rows.sqrt() };
    let switching = if is_preferred { 0.0 } else { PRICE_OF_SWITCHING };
    loss + standard_error * (PRICE_OF_DOUBLING * libm::log2(curve[step].leaves) + switching)
}

#[derive(Default)]
struct Choice {
    price: f64,
    point: Point,
    candidate: usize,
    shrinkage: usize,
    step: usize,
}

impl Choice {
    /// Prices within `tolerance` are level, and then the smaller tree wins.
    fn beats(&self, other: &Self, tolerance: f64) -> bool {
        self.price < other.price - tolerance
            || (self.price <= other.price + tolerance && self.point.leaves < other.point.leaves)
    }
}

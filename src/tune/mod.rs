//! `"auto"`: settings chosen by cross-validation, or on the validation set.
//!
//! Each candidate way of growing gives one tree a fold, and each tree is scored for all of a [`Grid`] at once.

mod choice;
mod curves;
mod plan;

use crate::data::Sample;
use crate::grow::{Table, mix};
use crate::learner::Learner;
use crate::prune::summaries::{Summaries, Tally};
use crate::{Params, Result, Tuning, memory};
use choice::Judge;
use curves::Grid;
use plan::{FOLDS, Plan};

/// The progress that the search and the final tree make.
pub(crate) fn planned_rows(sample: &Sample, has_validation: bool, params: &Params) -> Result<usize> {
    let Plan { candidates, folds, .. } = Plan::new(sample, has_validation, params)?;
    let rows = sample.rows.len();
    let searched = if folds == 0 { rows } else { folds * (rows - rows / FOLDS) };
    let search = candidates.iter().map(|candidate| Learner::planned_rows(searched, candidate));
    Ok(search.fold(Learner::planned_rows(rows, &candidates[0]), usize::saturating_add))
}

/// The settings to grow the final tree with, and their score unless a single row left nothing to hold out.
pub(crate) fn choose(learner: &Learner, table: &Table, given: &Params) -> Result<(Params, Option<Tuning>)> {
    let Learner { sample, validation, workers, .. } = *learner;
    let Plan { mut candidates, shrinkages, folds } = Plan::new(sample, validation.is_some(), given)?;
    if folds == 1 && sample.rows.len() == 1 {
        return Ok((candidates.swap_remove(0), None));
    }
    let grid = Grid::new(sample, shrinkages, given)?;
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
    let judge = Judge { held_out: whole, training_rows: sample.rows.len(), classify: grid.classes > 0 };
    let best = judge.best(&curves, trials);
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

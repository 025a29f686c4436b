//! `"auto"`: settings chosen by cross-validation, or on the validation set.
//!
//! Each candidate way of growing gives one tree a fold, and each tree is scored for all of a [`Grid`] at once.

mod choice;
mod curves;
mod folds;
mod plan;

use crate::data::Sample;
use crate::grow::Table;
use crate::learner::Learner;
use crate::prune::summaries::{Summaries, Tally};
use crate::{Params, Result, Schema, Tuning, memory};
use choice::Judge;
use curves::Grid;
use folds::{FOLDS, Folds};
use plan::Plan;

/// The progress that the search and the final tree make.
pub(crate) fn planned_rows(
    sample: &Sample,
    schema: &Schema,
    has_validation: bool,
    params: &Params,
) -> Result<usize> {
    let Plan { candidates, folds, .. } = Plan::new(sample, schema, has_validation, params)?;
    let rows = sample.rows.len();
    let searched = if folds == 0 { rows } else { folds * (rows - rows / FOLDS) };
    let search = candidates.iter().map(|candidate| Learner::planned_rows(searched, candidate));
    Ok(search.fold(Learner::planned_rows(rows, &candidates[0]), usize::saturating_add))
}

/// The settings to grow the final tree with, and their score unless a single row left nothing to hold out.
pub(crate) fn choose(learner: &Learner, table: &Table, given: &Params) -> Result<(Params, Option<Tuning>)> {
    let Learner { sample, validation, schema, workers } = *learner;
    let Plan { mut candidates, shrinkages, folds } = Plan::new(sample, schema, validation.is_some(), given)?;
    let dealt =
        if folds == 0 { Folds::none(sample) } else { Folds::deal(sample, schema, given.seed, workers) }?;
    if dealt.count == 1 {
        return Ok((candidates.swap_remove(0), None));
    }
    let (grid, fold_of, folds) = (Grid::new(sample, shrinkages, given)?, &dealt.of_row, dealt.scored(folds));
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
        grid.curves(&grown, &Summaries::new(&grown.tree, source, &rows, workers)?, workers)
    })?;

    let (source, rows) = held_out(&|own| own < folds)?;
    let whole = Tally::total(source, &rows)?;
    let judge = Judge {
        held_out_weight: whole.weight,
        held_out_rows: whole.rows as f64 * dealt.distinct_share,
        training_rows: sample.rows.len() as f64 * dealt.distinct_share,
        classify: grid.classes > 0,
    };
    let best = judge.best(&curves, trials);
    let is_in_bits = candidates[best.candidate].criterion == Some(crate::Criterion::Entropy);
    let best = judge.with_plain_branches(best, &curves, trials, &grid.alphas, is_in_bits);
    let (ccp_alpha, shrinkage) = (grid.alphas[best.step], grid.shrinkages[best.shrinkage]);
    let params = Params { ccp_alpha, shrinkage, ..candidates.swap_remove(best.candidate) };
    let baseline = whole.weight * if grid.classes > 0 { 1.0 } else { whole.impurity };
    let loss = best.point.loss.max(0.0);
    let score = if baseline > 0.0 { 1.0 - loss / baseline } else { f64::from(loss == 0.0) };
    Ok((params, Some(Tuning { score: score.max(f64::MIN), folds })))
}

//! Grows and scores every candidate on every fold.

use super::choice::Selection;
use super::curves::Grid;
use super::folds::{FOLDS, Folds};
use super::plan::Plan;
use crate::error::Result;
use crate::loss::y::Task;
use crate::memory;
use crate::model::Tuning;
use crate::prune::held_out::HeldOut;
use crate::recipe::{Data, Recipe};
use crate::settings::Params;
use crate::table::root::Table;
use crate::workers::Workers;

/// The progress that the search and the final tree make.
pub(crate) fn planned_rows(data: Data, given: &Params) -> Result<usize> {
    let Plan { candidates, folds, .. } = Plan::new(data, given)?;
    let rows = data.sample.rows.len();
    let searched = if folds == 0 { rows } else { folds * (rows - rows / FOLDS) };
    let last = Recipe::new(&candidates[0], data)?.grower.planned_rows(rows);
    candidates.iter().try_fold(last, |total, candidate| {
        Ok(total.saturating_add(Recipe::new(candidate, data)?.grower.planned_rows(searched)))
    })
}

/// The settings to grow the final tree with, and their score unless a single row left nothing to hold out.
pub(crate) fn choose(
    data: Data,
    table: &Table,
    given: &Params,
    workers: &Workers,
) -> Result<(Params, Option<Tuning>)> {
    let Data { sample, validation, schema } = data;
    let Plan { mut candidates, shrinkages, folds } = Plan::new(data, given)?;
    let dealt = if folds == 0 {
        Folds::none(sample)
    } else {
        Folds::deal(sample, schema, FOLDS, given.seed, workers)
    }?;
    if dealt.count == 1 {
        return Ok((candidates.swap_remove(0), None));
    }
    let loss_of = |candidate: &Params| candidate.loss(sample.is_classification());
    let loss = loss_of(&candidates[0]);
    let grid =
        Grid::new(sample.tally(loss)?.start(&sample.rows).summary(), sample.task(), shrinkages, given)?;
    let (fold_of, folds) = (&dealt.of_row, dealt.scored(folds));
    let in_folds = |accept: &dyn Fn(usize) -> bool| {
        memory::collect(sample.rows.iter().copied().filter(|&row| accept(fold_of[row as usize].into())))
    };
    let held_out = |accept: &dyn Fn(usize) -> bool| match validation {
        Some(validation) => Ok((validation, memory::copied(&validation.rows)?)),
        None => in_folds(accept).map(|rows| (sample, rows)),
    };
    let trials = folds.max(1);
    let curves = workers.map(0..candidates.len() * trials, |task| {
        let (recipe, fold) =
            (Recipe::new(&candidates[task / trials], data)?.before_cost_complexity(), task % trials);
        let table = table.subset(|row| usize::from(fold_of[row as usize]) != fold, workers)?;
        let draft = recipe.fit(table, &in_folds(&|own| own != fold)?, workers)?;
        let (source, rows) = held_out(&|own| own == fold)?;
        grid.curves(&draft, &HeldOut::new(&draft, source, &rows, &recipe.rules, workers)?, workers)
    })?;

    let (source, rows) = held_out(&|own| own < folds)?;
    let mut tally = source.tally(loss)?;
    let whole = tally.start(&rows).summary();
    let selection = Selection {
        held_out_weight: whole.weight,
        held_out_rows: whole.rows as f64 * dealt.distinct_share,
        training_rows: sample.rows.len() as f64 * dealt.distinct_share,
        task: sample.task(),
    };
    let best = selection.best(&curves, trials);
    let loss = loss_of(&candidates[best.candidate]);
    let best = selection.with_plain_branches(best, &curves, trials, &grid.alphas, loss);
    let (ccp_alpha, shrinkage) = (grid.alphas[best.step], grid.shrinkages[best.shrinkage]);
    let params = Params { ccp_alpha, shrinkage, ..candidates.swap_remove(best.candidate) };
    let baseline = match sample.task() {
        Task::Classes(_) => whole.weight,
        Task::Numbers => whole.weight * whole.impurity,
    };
    let error = best.point.loss.max(0.0);
    let score = if baseline > 0.0 { 1.0 - error / baseline } else { f64::from(error == 0.0) };
    Ok((params, Some(Tuning { score: score.max(f64::MIN), folds })))
}

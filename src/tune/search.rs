//! The steps of the search, from the folds to the final settings.

use super::choice::Selection;
use super::curves::Grid;
use super::folds::{FOLDS, Folds};
use super::plan::Plan;
use super::trials::Trials;
use crate::error::Result;
use crate::grow::lookahead::rare_classes;
use crate::loss::y::Task;
use crate::model::Tuning;
use crate::prune::ROUNDING;
use crate::recipe::{Data, Recipe};
use crate::settings::Params;
use crate::table::root::Table;
use crate::workers::Workers;

/// In rows of mean weight.
const SHRINKAGES: &[f64] = &[0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
/// The standard errors by which a search flatters its winner.
const FLATTERY: f64 = 0.5;

/// The progress that the search and the final tree make, roughly.
pub(crate) fn planned_rows(data: Data, given: &Params) -> Result<usize> {
    let plan = Plan::new(data, given)?;
    let rows = data.sample.rows.len();
    let searched = if plan.folds == 0 { rows } else { plan.folds * (rows - rows / FOLDS) };
    let last = plan.last(&plan.candidates[0], (rows as f64).sqrt(), true).params;
    let last = Recipe::new(&last, data)?.grower.planned_rows(rows);
    plan.candidates.iter().try_fold(last, |total, candidate| {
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
    let (Data { sample, schema, .. }, mut plan) = (data, Plan::new(data, given)?);
    let dealt = match plan.folds {
        0 => Folds::none(sample),
        _ => Folds::deal(sample, schema, FOLDS, given.seed, workers),
    }?;
    if dealt.count == 1 {
        return Ok((plan.candidates.swap_remove(0), None));
    }
    let loss_of = |candidate: &Params| candidate.loss(sample.is_classification());
    let mut tally = sample.tally(loss_of(&plan.candidates[0]))?;
    let training = tally.start(&sample.rows).summary();
    let grid = Grid::new(training, sample.task(), SHRINKAGES, given)?;
    let trials = Trials { data, table, folds: dealt.scored(plan.folds), fold_of: &dealt.of_row, workers };
    let curves = trials.curves(&plan.candidates, &grid)?;

    let (source, rows) = trials.held_out(|own| own < trials.folds)?;
    let mut tally = source.tally(loss_of(&plan.candidates[0]))?;
    let held_out = tally.start(&rows).summary();
    let selection = Selection {
        held_out_weight: held_out.weight,
        held_out_rows: held_out.rows as f64 * dealt.distinct_share,
        training_rows: sample.rows.len() as f64 * dealt.distinct_share,
        task: sample.task(),
        folds: trials.folds.max(1),
        is_small: plan.is_small,
    };
    let costs = grid.requirements.costs.as_ref();
    let best = selection.choose(&curves, &grid.alphas, |candidate, squared_error| {
        let saving = loss_of(&plan.candidates[candidate]).plain_saving(squared_error);
        saving * costs.map_or(1.0, |costs| costs.greatest) / selection.training_rows
    })?;
    let winner =
        Params { shrinkage: grid.shrinkages[best.shrinkage], ..plan.candidates[best.candidate].clone() };
    let (mut params, mut error) =
        (Params { ccp_alpha: grid.alphas[best.step], ..winner.clone() }, best.point.loss);
    if best.leaves.round() > 1.0 && plan.may_look_ahead {
        // Greedy growth scatters a rare class, so the folds' trees may lack the leaf that lookahead can give it.
        let rare = rare_classes(training)?.len();
        let last = plan.last(&winner, best.leaves + rare as f64, best.is_whole);
        let own = last.affords_trials.then(|| trials.error(&last.params)).transpose()?;
        let limit = error + FLATTERY * selection.standard_error(error.max(0.0), best.point);
        if given.lookahead > 0
            || rare > 0
            || own.is_none_or(|own| own <= limit + training.weight * training.impurity * ROUNDING)
        {
            (params, error) = (last.params, own.unwrap_or(error));
        }
    }
    let baseline = match sample.task() {
        Task::Classes(_) => held_out.weight,
        Task::Numbers => held_out.weight * held_out.impurity,
    };
    let score = match costs {
        Some(costs) => costs.score(error.max(0.0), held_out.weight),
        None if baseline > 0.0 => 1.0 - error.max(0.0) / baseline,
        None => f64::from(error <= 0.0),
    };
    Ok((params, Some(Tuning { score: score.max(f64::MIN), folds: trials.folds })))
}

//! Scores settings on rows that their trees have not seen.

use crate::data::Dataset;
use crate::error::ensure;
use crate::recipe::Data;
use crate::train::Trainer;
use crate::tune::folds::{Folds, MAX_FOLDS};
use crate::workers::{Progress, Workers};
use crate::{Params, Result, memory};

impl Trainer<'_, '_> {
    /// The [`score`](crate::Model::score) of each of `folds` parts of the rows, from a fit on the others.
    ///
    /// The parts are dealt as for `"auto"`, by the seed: each has its share of every class or range of y, and the rows of
    /// a group stay together. There are fewer if the rows or the groups are too few.
    pub fn cross_validate(mut self, data: &Dataset, folds: usize) -> Result<Vec<f64>> {
        let Params { seed, class_weight, .. } = self.params.clone();
        let dealing = Params { class_weight, ..Params::default() };
        let (dealt, ..) = self.part_of_the_work(0.0, 0.0, |trainer| {
            trainer.run(data, &dealing, |data, _, workers| deal(data, folds, seed, workers))
        })?;
        let mut scores = memory::with_capacity(dealt.count)?;
        for fold in 0..dealt.count {
            let (weights, share) = (weights_in(data, &dealt, |own| own != fold)?, 1.0 / dealt.count as f64);
            let model = self.part_of_the_work(fold as f64 * share, share, |trainer| {
                trainer.fit(&data.weighted(&weights))
            })?;
            let held_out = weights_in(data, &dealt, |own| own == fold)?;
            scores.push(model.explainer(self.threads).score(&data.weighted(&held_out))?);
        }
        Ok(scores)
    }

    /// Runs `job` on a copy whose progress is a `share` of this one's, from `start` on.
    fn part_of_the_work<T>(
        &mut self,
        start: f64,
        share: f64,
        job: impl FnOnce(Trainer) -> Result<T>,
    ) -> Result<T> {
        let mut report =
            self.progress.as_mut().map(|report| |done: f64| report((start + share * done).min(1.0)));
        let progress = report.as_mut().map(|report| report as Progress);
        let Self { params, schema, validation, groups, output_names, threads, level, .. } = *self;
        job(Trainer { params, schema, validation, groups, output_names, threads, level, progress })
    }
}

/// At least two folds, and at most `folds`.
pub(super) fn deal(data: Data, folds: usize, seed: u64, workers: &Workers) -> Result<Folds> {
    ensure!(
        (2..=MAX_FOLDS).contains(&folds),
        Parameter,
        "folds is {folds}; it must be from 2 to {MAX_FOLDS}"
    );
    let dealt = Folds::deal(data.sample, data.schema, folds, seed, workers)?;
    ensure!(
        dealt.count > 1,
        Data,
        "cross-validation needs at least two different rows, so that it can hold one out"
    );
    Ok(dealt)
}

/// The rows' weights in the folds that `accept` takes, and 0, which makes a row absent, in the others.
pub(super) fn weights_in(data: &Dataset, dealt: &Folds, accept: impl Fn(usize) -> bool) -> Result<Vec<f64>> {
    let weight = |row: usize| data.weights.map_or(1.0, |weights| weights[row]);
    memory::collect(dealt.of_row.iter().enumerate().map(|(row, &fold)| {
        if usize::from(fold) < dealt.count && accept(fold.into()) { weight(row) } else { 0.0 }
    }))
}

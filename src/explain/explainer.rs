//! What the calls on a fitted tree share: threads, cancelling, and reading rows as a prediction does.

use crate::data::{Matrix, Schema};
use crate::model::Model;
use crate::predict::Predictor;
use crate::workers::{Progress, Workers};
use crate::{Result, memory};

/// A job of fewer nanoseconds than this is over before anyone could cancel it.
const WATCHED_WORK: usize = 20_000_000;

/// Explains and scores a model's predictions, on a chosen number of threads.
#[derive(Clone, Copy)]
pub struct Explainer<'m> {
    pub(super) model: &'m Model,
    pub(super) threads: usize,
    pub(super) schema: Option<&'m Schema>,
    go_on: Option<&'m (dyn Fn() -> bool + Sync)>,
}

impl Model {
    /// An explainer on at most `threads` threads; 0 is the default count.
    pub fn explainer(&self, threads: usize) -> Explainer<'_> {
        Explainer { model: self, threads, schema: None, go_on: None }
    }
}

impl<'m> Explainer<'m> {
    /// Has a long call ask `go_on` about 20 times a second, on the calling thread, and stop if it says no.
    pub fn cancellable(self, go_on: &'m (dyn Fn() -> bool + Sync)) -> Self {
        Self { go_on: Some(go_on), ..self }
    }

    /// The schema of the [`Table`](crate::csv::Table) that the rows come from. It must code them as the model does, and
    /// it names the categories that the model never saw.
    pub fn schema(self, schema: &'m Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// The node where each row ends. It refuses what a prediction would.
    pub(super) fn ends(&self, x: Matrix) -> Result<Vec<u32>> {
        self.schema.map_or(Ok(()), |schema| self.model.schema().check_match(schema))?;
        let mut ends = memory::zeroed(x.rows())?;
        self.predictor().nodes(x, &mut ends)?;
        Ok(ends)
    }

    /// What `job` gives for the tree of each output alone, and its index.
    pub(super) fn by_output<T>(&self, job: impl Fn(Explainer, usize) -> Result<T>) -> Result<Vec<T>> {
        let mut results = memory::with_capacity(self.model.output_count())?;
        for index in 0..self.model.output_count() {
            results.push(job(Explainer { model: &self.model.output(index)?, ..*self }, index)?);
        }
        Ok(results)
    }

    pub(super) fn predictor(&self) -> Predictor<'m> {
        let predictor = self.model.predictor(self.threads);
        self.go_on.map_or(predictor, |go_on| predictor.cancellable(go_on))
    }

    /// Runs `job`, which should take about `work` nanoseconds.
    pub(super) fn on_workers<T: Send>(
        &self,
        threads: usize,
        work: usize,
        job: impl FnOnce(&Workers) -> Result<T> + Send,
    ) -> Result<T> {
        let mut report = self.go_on.filter(|_| work > WATCHED_WORK).map(|go_on| move |_| go_on());
        Workers::run(
            threads,
            crate::instructions::best(),
            work,
            report.as_mut().map(|report| report as Progress),
            job,
        )
    }
}

impl std::fmt::Debug for Explainer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Explainer").field("threads", &self.threads).finish_non_exhaustive()
    }
}

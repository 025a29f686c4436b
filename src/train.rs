//! A fit from end to end: check, encode, grow, prune.

use fearless_simd::Level;

use crate::data::Sample;
use crate::grow::{self, Table};
use crate::prune::{CostComplexityPath, WeakestLinks};
use crate::workers::{Progress, Workers};
use crate::{Dataset, Model, Params, Result, Schema};

/// Nanoseconds that a fit spends on one cell, roughly.
const WORK_PER_CELL: usize = 15;

/// Fits a tree with the given settings, on unnamed numeric columns and the default threads.
pub fn fit(data: &Dataset, params: &Params) -> Result<Model> {
    Trainer::new(params).fit(data)
}

/// A fit with more than [`fit`] takes. Nothing here but the schema and the validation set changes the tree.
pub struct Trainer<'a, 'v> {
    params: &'a Params,
    schema: Option<&'a Schema>,
    validation: Option<Dataset<'v>>,
    threads: usize,
    level: Level,
    progress: Option<Progress<'a>>,
}

impl<'a, 'v> Trainer<'a, 'v> {
    /// Starts from these settings.
    pub fn new(params: &'a Params) -> Self {
        Self { params, schema: None, validation: None, threads: 0, level: Level::new(), progress: None }
    }

    /// Names the columns and classes, and says which columns are categorical.
    pub fn schema(self, schema: &'a Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Prunes by reduced error on these rows. `"auto"` chooses its settings on them instead.
    pub fn validation(self, data: Dataset<'v>) -> Self {
        Self { validation: Some(data), ..self }
    }

    /// Uses at most this many threads. 0 means `OMP_NUM_THREADS`, or else the cores that the process may use.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Uses this instruction set in place of the best one, for tests and benchmarks.
    pub fn instruction_set(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Calls `progress` on the calling thread at the start, at the end, and about 20 times a second between.
    pub fn progress(self, progress: Progress<'a>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Grows and prunes a tree.
    pub fn fit(self, data: &Dataset) -> Result<Model> {
        let params = self.params;
        let sample = Sample::training(data, &params.class_weight)?;
        params.check_for(sample.is_classification())?;
        let schema = self.schema.unwrap_or(&Schema::default()).fitted_to(data.x.columns())?;
        let _validation = self.validation.map(|data| sample.validation(&data)).transpose()?;
        let work = data.x.rows().saturating_mul(data.x.columns()).saturating_mul(WORK_PER_CELL);
        let tree = Workers::run(self.threads, self.level, work, self.progress, |workers| {
            workers.plan(2 * sample.rows.len());
            let table = Table::encode(&sample, &schema, params, workers)?;
            grow::grow(table, params, workers)
        })?;
        Model::new(tree, schema, sample.labels, params.clone(), None)
    }

    /// Every step of cost-complexity pruning for the tree that [`fit`](Self::fit) gives when `ccp_alpha` is 0.
    pub fn cost_complexity_path(self, data: &Dataset) -> Result<CostComplexityPath> {
        let params = Params { ccp_alpha: 0.0, ..self.params.clone() };
        let Self { schema, validation, threads, level, progress, .. } = self;
        let progress = progress.map(|progress| progress as Progress);
        let model = Trainer { params: &params, schema, validation, threads, level, progress }.fit(data)?;
        WeakestLinks::by_impurity(model.tree())?.path()
    }

    /// The rising cuts that ID3 makes in each column with these settings. A categorical column has none.
    pub fn cuts(self, data: &Dataset) -> Result<Vec<Vec<f64>>> {
        let params = Params { algorithm: crate::Algorithm::Id3, criterion: None, ..self.params.clone() };
        let sample = Sample::training(data, &params.class_weight)?;
        params.check_for(sample.is_classification())?;
        let schema = self.schema.unwrap_or(&Schema::default()).fitted_to(data.x.columns())?;
        let work = data.x.rows().saturating_mul(data.x.columns()).saturating_mul(WORK_PER_CELL);
        Workers::run(self.threads, self.level, work, self.progress, |workers| {
            workers.plan(sample.rows.len());
            Table::encode(&sample, &schema, &params, workers)?.cuts()
        })
    }
}

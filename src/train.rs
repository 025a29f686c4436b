//! A fit from end to end: check, encode, grow, prune.

use fearless_simd::Level;

use crate::data::{Rows, Sample};
use crate::error::ensure;
use crate::grow::Table;
use crate::learner::Learner;
use crate::prune::{CostComplexityPath, WeakestLinks};
use crate::workers::{Progress, WATCHED_WORK, Workers};
use crate::{Algorithm, Dataset, Discretiser, Model, Params, Result, Schema, tune};

/// Nanoseconds that a fit spends on one cell, roughly, and half a nanosecond more for each class.
const WORK_PER_CELL: usize = 15;
/// From this many rows, a fit can be long enough to need cancelling however few its columns are.
const LONG_ROWS: usize = 16_384;

/// Fits a tree with the given settings, on unnamed numeric columns and the default threads.
pub fn fit(data: &Dataset, params: &Params) -> Result<Model> {
    Trainer::new(params).fit(data)
}

/// A fit with more than [`fit`] takes. Nothing here but the schema, the groups and the validation set changes the tree.
pub struct Trainer<'a, 'v> {
    params: &'a Params,
    schema: Option<&'a Schema>,
    validation: Option<Dataset<'v>>,
    groups: Option<&'a [i64]>,
    threads: usize,
    level: Level,
    progress: Option<Progress<'a>>,
}

impl<'a, 'v> Trainer<'a, 'v> {
    /// Starts from these settings.
    pub fn new(params: &'a Params) -> Self {
        Self {
            params,
            schema: None,
            validation: None,
            groups: None,
            threads: 0,
            level: Level::new(),
            progress: None,
        }
    }

    /// Names the columns and classes, and says which columns are categorical.
    pub fn schema(self, schema: &'a Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Prunes by reduced error on these rows. `"auto"` chooses its settings on them instead.
    pub fn validation(self, data: Dataset<'v>) -> Self {
        Self { validation: Some(data), ..self }
    }

    /// Gives each row a group, such as its patient. `"auto"` keeps the rows of one group in one fold.
    pub fn groups(self, groups: &'a [i64]) -> Self {
        Self { groups: Some(groups), ..self }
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
        let ((tree, params, tuning), schema, labels) = self.run(data, params, |learner, table| {
            let (params, tuning) = match params.algorithm {
                Algorithm::Auto => tune::choose(learner, &table, params)?,
                _ => (params.clone(), None),
            };
            let grown = learner.grow(table, &learner.sample.rows, &params)?;
            Ok((learner.prune(grown, &params, tuning.is_none())?, params, tuning))
        })?;
        Model::new(tree, schema, labels, params, tuning)
    }

    /// Every step of cost-complexity pruning for the tree that [`fit`](Self::fit) would apply `ccp_alpha` to.
    pub fn cost_complexity_path(self, data: &Dataset) -> Result<CostComplexityPath> {
        let params = self.params;
        ensure!(
            params.algorithm != Algorithm::Auto && params.guide_rows == 0,
            Parameter,
            "the cost-complexity path needs ID3, C4.5 or CART with guide_rows 0; algorithm is {} and guide_rows is {}",
            params.algorithm.name(),
            params.guide_rows
        );
        let (path, ..) = self.run(data, params, |learner, table| {
            WeakestLinks::new(&learner.grow(table, &learner.sample.rows, params)?.tree)?.path()
        })?;
        Ok(path)
    }

    /// The rising cuts that ID3 makes in each column with these settings. A categorical column has none.
    pub fn cuts(self, data: &Dataset) -> Result<Vec<Vec<f64>>> {
        let params =
            Params { algorithm: Algorithm::Id3, criterion: None, guide_rows: 0, ..self.params.clone() };
        Ok(self.run(data, &params, |_, table| table.cuts())?.0)
    }

    /// Checks and encodes `data` for `job`. Returns its result with the schema and the labels.
    fn run<T: Send>(
        mut self,
        data: &Dataset,
        params: &Params,
        job: impl for<'t> FnOnce(&Learner<'t>, Table<'t>) -> Result<T> + Send,
    ) -> Result<(T, Schema, Vec<i32>)> {
        let progress = self.progress.as_mut().map(|progress| &mut **progress as Progress);
        let (schema, x) = data.x.learnt(self.schema.unwrap_or(&Schema::default()), self.threads, progress)?;
        let mut sample = Sample::training(&Rows::new(x.cells(), data), &params.class_weight)?;
        let (rows, groups) = (data.x.rows(), self.groups.map_or(data.x.rows(), <[_]>::len));
        ensure!(groups == rows, Shape, "x has {rows} rows, but groups has {groups}");
        sample.groups = self.groups;
        params.check_for(sample.is_classification())?;
        let validation_x =
            self.validation.map(|data| data.x.coded_whole(&schema, self.threads)).transpose()?;
        let validation = self.validation.as_ref().zip(validation_x.as_ref());
        let validation =
            validation.map(|(data, x)| sample.validation(&Rows::new(x.cells(), data))).transpose()?;
        let rows = sample.rows.len();
        let growth = match params.algorithm {
            Algorithm::Auto => tune::planned_rows(&sample, &schema, validation.is_some(), params)?,
            _ => Learner::planned_rows(rows, params),
        };
        let mut work =
            growth.saturating_mul(data.x.columns()).saturating_mul(WORK_PER_CELL + sample.labels.len() / 2);
        // A chain of splits, or a search among all sets of cuts, takes time by the square of the rows or more.
        if rows >= LONG_ROWS || (params.discretiser != Discretiser::Bisection && rows * rows >= LONG_ROWS) {
            work = work.max(WATCHED_WORK + 1);
        }
        let result = Workers::run(self.threads, self.level, work, self.progress, |workers| {
            workers.plan(rows.saturating_add(growth));
            let learner =
                Learner { sample: &sample, validation: validation.as_ref(), schema: &schema, workers };
            job(&learner, Table::encode(&sample, &schema, params, workers)?)
        })?;
        Ok((result, schema, sample.labels))
    }
}

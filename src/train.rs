//! A fit from end to end: check, encode, grow, prune.

use std::sync::{Arc, PoisonError};

use fearless_simd::Level;

use crate::data::{Dataset, Rows, Sample, Schema};
use crate::error::{Result, ensure};
use crate::memory;
use crate::model::{Model, Observed, Output};
use crate::prune::cost_complexity::{CostComplexityPath, WeakestLinks};
use crate::recipe::{Data, Recipe};
use crate::settings::{Algorithm, Discretiser, Params, SplitChoice};
use crate::table::columns::Columns;
use crate::table::root::Table;
use crate::tree::{Test, Tree};
use crate::tune;
use crate::workers::{Progress, WATCHED_WORK, Workers};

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
    pub(crate) params: &'a Params,
    pub(crate) schema: Option<&'a Schema>,
    pub(crate) validation: Option<Dataset<'v>>,
    pub(crate) groups: Option<&'a [i64]>,
    pub(crate) output_names: &'a [String],
    pub(crate) threads: usize,
    pub(crate) level: Level,
    pub(crate) progress: Option<Progress<'a>>,
}

impl<'a, 'v> Trainer<'a, 'v> {
    /// Starts from these settings.
    pub fn new(params: &'a Params) -> Self {
        Self {
            params,
            schema: None,
            validation: None,
            groups: None,
            output_names: &[],
            threads: 0,
            level: crate::instructions::best(),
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

    /// Names each of several outputs, for the exports.
    pub fn output_names(self, output_names: &'a [String]) -> Self {
        Self { output_names, ..self }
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
        let Self { params, output_names, .. } = self;
        let ((tree, observed, outputs, params, tuning), schema, labels) =
            self.run(data, params, |data, table, workers| {
                let outputs = Output::list(output_names, &data.sample.label_ranges)?;
                let (params, tuning) = match params.algorithm {
                    Algorithm::Auto => tune::choose(data, &table, params, workers)?,
                    _ => (params.clone(), None),
                };
                // A validation set that chose the settings does not prune as well.
                let recipe = Recipe::new(
                    &params,
                    Data { validation: data.validation.filter(|_| tuning.is_none()), ..data },
                )?;
                let columns = Arc::clone(&table.columns);
                let tree = recipe.fit(table, &data.sample.rows, workers)?.into_tree();
                let observed = observed(&columns, &tree)?;
                Ok((tree, observed, outputs, params, tuning))
            })?;
        Ok(Model::new(tree, schema, labels, params, tuning)?.with_observed(observed).with_outputs(outputs))
    }

    /// Every step of cost-complexity pruning for the tree that [`fit`](Self::fit) would apply `ccp_alpha` to.
    pub fn cost_complexity_path(self, data: &Dataset) -> Result<CostComplexityPath> {
        let params = self.params;
        require_cost_complexity_path(params)?;
        let (path, ..) = self.run(data, params, |data, table, workers| {
            let recipe = Recipe::new(params, data)?.before_cost_complexity();
            WeakestLinks::new(
                recipe.fit(table, &data.sample.rows, workers)?.tree(),
                &recipe.rules.requirements,
            )?
            .path()
        })?;
        Ok(path)
    }

    /// The rising cuts that ID3 makes in each column with these settings. A categorical column has none.
    pub fn cuts(self, data: &Dataset) -> Result<Vec<Vec<f64>>> {
        let params = Params {
            algorithm: Algorithm::Id3,
            criterion: None,
            guide_rows: 0,
            lookahead: 0,
            splitter: SplitChoice::Best,
            monotonic_cst: Vec::new(),
            ..self.params.clone()
        };
        Ok(self.run(data, &params, |_, table, _| table.cuts())?.0)
    }

    /// Checks and encodes `data` for `job`. Returns its result with the schema and the labels.
    pub(crate) fn run<T: Send>(
        mut self,
        data: &Dataset,
        params: &Params,
        job: impl for<'t> FnOnce(Data<'t>, Table<'t>, &Workers) -> Result<T> + Send,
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
        let (rows, checked) =
            (sample.rows.len(), Data { sample: &sample, validation: validation.as_ref(), schema: &schema });
        checked.check(params)?;
        let recipe = Recipe::new(params, checked)?;
        let growth = match params.algorithm {
            Algorithm::Auto => tune::planned_rows(checked, params)?,
            _ => recipe.grower.planned_rows(rows),
        };
        let mut work = growth
            .saturating_mul(data.x.columns())
            .saturating_mul(WORK_PER_CELL + sample.labels.len() / 2 + 4 * sample.later_y.len());
        // A chain of splits, or a search among all sets of cuts, takes time by the square of the rows or more.
        if rows >= LONG_ROWS || (params.discretiser != Discretiser::Bisection && rows * rows >= LONG_ROWS) {
            work = work.max(WATCHED_WORK + 1);
        }
        let result = Workers::run(self.threads, self.level, work, self.progress, |workers| {
            workers.plan(rows.saturating_add(growth));
            job(checked, recipe.table(checked, workers)?, workers)
        })?;
        Ok((result, schema, sample.labels))
    }
}

pub(crate) fn require_cost_complexity_path(params: &Params) -> Result<()> {
    ensure!(
        params.algorithm != Algorithm::Auto && params.guide_rows == 0,
        Parameter,
        "the cost-complexity path needs ID3, C4.5 or CART with guide_rows 0; algorithm is {} and guide_rows is {}",
        params.algorithm.name(),
        params.guide_rows
    );
    Ok(())
}

fn observed(columns: &Columns, tree: &Tree) -> Result<Vec<Observed>> {
    let mut observed = memory::collect(columns.all.iter().enumerate().map(|(index, column)| Observed {
        has_missing: column.has_missing,
        is_single: columns.sample.x.is_single(index),
        needs_doubles: false,
    }))?;
    let mut fine = columns.fine_thresholds.lock().unwrap_or_else(PoisonError::into_inner);
    let key = |&(column, threshold): &(usize, f64)| (column, threshold.to_bits());
    fine.sort_unstable_by_key(key);
    for split in (0..if fine.is_empty() { 0 } else { tree.node_count() }).filter_map(|node| tree.split(node))
    {
        if let Test::Threshold(threshold) = split.test {
            observed[split.column].needs_doubles |=
                fine.binary_search_by_key(&key(&(split.column, threshold)), key).is_ok();
        }
    }
    Ok(observed)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::error::Error;
    use crate::workers::CHECKS_LEFT;

    const ROWS: usize = 2000;
    const COLUMNS: usize = 4;

    /// How often a fit on noise looks for a cancellation. Cancelling at any of those times must end it at once.
    fn checks(classes: i32, categories: Option<u32>, params: Params) -> usize {
        let mut rng = fastrand::Rng::with_seed(1);
        let x =
            Array2::from_shape_fn((ROWS, COLUMNS), |_| f64::from(rng.u32(..categories.unwrap_or(u32::MAX))));
        let y: Vec<i32> = (0..ROWS).map(|_| rng.i32(0..classes)).collect();
        let schema =
            Schema::with_categorical(COLUMNS, if categories.is_some() { &[0, 1, 2, 3] } else { &[] })
                .unwrap();
        let fit = |allowed: i64| {
            CHECKS_LEFT.set(allowed);
            let result =
                Trainer::new(&params).schema(&schema).threads(1).fit(&Dataset::classification(&x, &y));
            (result, allowed - CHECKS_LEFT.replace(i64::MAX))
        };
        let (result, all) = fit(i64::MAX);
        result.unwrap();
        for allowed in (0..7).map(|part| all * part / 7).chain([all - 1]) {
            let (result, made) = fit(allowed);
            assert!(matches!(result, Err(Error::Cancelled)), "not cancelled at {allowed} of {all}");
            // The tasks that are left each look once more, and do not start.
            assert!(made <= allowed + 100, "{made} checks, though cancelled at {allowed}");
        }
        all as usize
    }

    fn to_depth(algorithm: Algorithm, depth: usize) -> Params {
        Params { algorithm, max_depth: Some(depth), confidence: None, ..Params::default() }
    }

    #[test]
    fn every_loop_of_a_fit_can_be_cancelled() {
        let encoding = checks(2, None, to_depth(Algorithm::Cart, 0));
        assert!(encoding >= ROWS / 128 + COLUMNS);

        let id3 = |discretiser, max_bin| {
            checks(2, None, Params { discretiser, max_bin, ..to_depth(Algorithm::Id3, 0) })
        };
        assert!(id3(Discretiser::Bisection, 50) >= encoding + 49 * COLUMNS);
        assert!(id3(Discretiser::KMeans, 50) >= id3(Discretiser::KMeans, 2) + 40 * COLUMNS);
        assert!(id3(Discretiser::Optimal, 4) >= ROWS * COLUMNS);

        // Inside one node: at each step of a walk among many classes, and at each order of many categories.
        assert!(checks(500, None, to_depth(Algorithm::C45, 1)) >= encoding + 500);
        assert!(checks(50, Some(30), to_depth(Algorithm::Cart, 1)) >= encoding + 5 * COLUMNS);

        let grown = checks(2, None, to_depth(Algorithm::Cart, 99));
        assert!(grown >= encoding + ROWS / 10);
        let c45 = |confidence| checks(2, Some(5), Params { confidence, ..to_depth(Algorithm::C45, 99) });
        assert!(c45(Some(0.25)) >= c45(None) + ROWS / 10);
        assert!(
            checks(2, None, Params { guide_rows: 2, ..to_depth(Algorithm::Cart, 99) })
                >= 12 * grown + 3 * ROWS
        );
        assert!(checks(2, None, Params { lookahead: 4, ..to_depth(Algorithm::Cart, 4) }) >= encoding + 300);
        assert!(checks(2, None, Params { guide_rows: 1, ..to_depth(Algorithm::Auto, 3) }) >= 60 * grown);
    }
}

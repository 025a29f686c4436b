//! Guided growth, after Breiman and Shang's "born again" trees (1996).
//!
//! A tree chooses its lower splits from a handful of rows, and so chooses them badly. Here each training row is
//! blended with its neighbours into many synthetic rows, which a small forest labels. The tree grows on those and
//! the training rows together, and is then summed up from the training rows alone.

mod blend;
mod forest;
mod refill;

use ndarray::s;

use crate::data::{Rows, Sample};
use crate::error::ensure;
use crate::grow::{self, Table};
use crate::limits::MAX_ROWS;
use crate::prune::WeakestLinks;
use crate::workers::Workers;
use crate::{ClassWeight, Dataset, Params, Result, Schema, Tree, Value, memory};
use forest::Forest;

/// Each training row is repeated once for every so many of its synthetic rows, so that it still has a say.
const SYNTHETIC_PER_COPY: usize = 6;

pub(crate) struct Guide<'a, 's> {
    pub sample: &'a Sample<'s>,
    pub schema: &'a Schema,
    pub params: &'a Params,
    pub workers: &'a Workers,
}

/// The rows that stand for one training row: copies of it, and then synthetic ones.
fn passes(guide_rows: usize) -> usize {
    guide_rows.saturating_add(guide_rows.div_ceil(SYNTHETIC_PER_COPY))
}

/// The progress that guided growth makes on this many rows.
pub(crate) fn planned_rows(rows: usize, guide_rows: usize) -> usize {
    rows.saturating_mul(passes(guide_rows).saturating_mul(2).saturating_add(forest::TREES))
}

impl Guide<'_, '_> {
    /// Grows a tree on `table`, which holds these rows of `x`. Returns it with the alpha of each node.
    pub fn grow(&self, table: &Table, rows: &[u32]) -> Result<(Tree, Vec<f64>)> {
        let guide_rows = self.params.guide_rows;
        ensure!(
            rows.len().saturating_mul(passes(guide_rows)) <= MAX_ROWS,
            Limit,
            "guide_rows is {guide_rows}, which makes more than {MAX_ROWS} rows, the limit"
        );
        let columns = memory::collect(self.sample.read_columns(self.schema))?;
        let mut rows = self.sample.in_value_order(rows, &columns, self.workers)?;
        let forest = Forest::grow(self, table, &rows)?;
        let tree = if columns.iter().all(|&column| self.sample.x.is_single(column)) {
            self.grow_on_blends::<f32>(&rows, &forest)?
        } else {
            self.grow_on_blends::<f64>(&rows, &forest)?
        };
        self.refill(&tree, &WeakestLinks::new(&tree)?.alphas()?, &mut rows)
    }

    fn grow_on_blends<T: Value>(&self, rows: &[u32], forest: &Forest) -> Result<Tree> {
        let Self { sample, schema, params, workers } = *self;
        let passes = passes(params.guide_rows);
        let copies = passes - params.guide_rows;
        let cells = self.blend::<T>(rows, forest, copies, passes)?;
        let sources = || (0..cells.nrows()).map(|index| rows[index % rows.len()]);
        let mut targets = memory::collect(sources().map(|row| sample.y(row)))?;
        let first = copies * rows.len();
        forest.predict(self, cells.slice(s![first.., ..]), &mut targets[first..])?;

        let labels;
        let mut data = if sample.is_classification() {
            labels = memory::collect(targets.iter().map(|&class| class as i32))?;
            Dataset::classification(T::matrix(cells.view()), &labels)
        } else {
            Dataset::regression(T::matrix(cells.view()), &targets)
        };
        let weights;
        if sample.weights.is_some() {
            weights = memory::collect(sources().map(|row| sample.weight(row)))?;
            data = data.weighted(&weights);
        }
        let mut blended = Sample::training(&Rows::new(cells.view().into(), &data), &ClassWeight::Uniform)?;
        blended.rows_per_source = passes as f64;
        blended.has_repeats = sample.has_repeats || blended.weights.is_none();
        // The limits on rows are kept by `refill`. These only spare it most of the splits that it would drop.
        let params = Params {
            min_samples_leaf: (params.min_samples_leaf.saturating_mul(passes) - passes * 3 / 4).max(1),
            min_samples_split: (params.min_samples_split - 1).saturating_mul(passes),
            ..params.clone()
        };
        grow::grow(Table::encode(&blended, schema, &params, workers)?, &params, workers)
    }
}

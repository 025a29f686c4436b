//! Predictions for one row or many.

use fearless_simd::Level;
use ndarray::{ArrayView2, Axis};

use super::Model;
use super::router::BLOCK;
use crate::data::with_view;
use crate::error::ensure;
use crate::workers::Workers;
use crate::{Error, Matrix, Result, Value, memory};

/// The cells of the rows that are walked together should fit the first-level cache.
const BLOCK_BYTES: usize = 24 << 10;

/// Predicts batches into the caller's buffers, on a chosen number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Predictor<'m> {
    model: &'m Model,
    threads: usize,
}

impl Predictor<'_> {
    /// Writes each row's label.
    pub fn labels(&self, x: Matrix, out: &mut [i32]) -> Result<()> {
        self.model.require_task(true)?;
        self.run(x, out, 1, |node, out| out[0] = self.model.node_prediction(node) as i32)
    }

    /// Writes each row's number.
    pub fn values(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        self.model.require_task(false)?;
        self.run(x, out, 1, |node, out| out[0] = self.model.node_prediction(node))
    }

    /// Writes rows by classes, row-major.
    pub fn probabilities(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        self.model.require_task(true)?;
        self.run(x, out, self.model.classes.len(), |node, out| self.model.node_probabilities(node, out))
    }

    /// Writes the node where each row ends: a leaf, or a multiway split that never saw the row's value.
    pub fn nodes(&self, x: Matrix, out: &mut [u32]) -> Result<()> {
        self.run(x, out, 1, |node, out| out[0] = node as u32)
    }

    fn run<T: Send>(
        &self,
        x: Matrix,
        out: &mut [T],
        width: usize,
        write: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()> {
        self.model.require_columns(x.columns())?;
        let (rows, places) = (x.rows(), out.len());
        ensure!(rows > 0, Shape, "x is empty: it has 0 rows");
        ensure!(
            rows.checked_mul(width) == Some(places),
            Shape,
            "the output has {places} places for {rows} rows of {width}"
        );
        let row_work = 2 + self.model.router.mean_depth * 2 / 3 + (x.columns() + width) / 16;
        Workers::run(self.threads, Level::new(), rows.saturating_mul(row_work), None, |workers| {
            let share = rows.div_ceil(if workers.threads() > 1 { 8 * workers.threads() } else { 1 });
            let routed = workers.map(out.chunks_mut(share * width).enumerate(), |(index, out)| {
                let rows = index * share..index * share + out.len() / width;
                Ok(with_view!(&x, view => self.route(workers.level(), view.slice_axis(Axis(0), rows.into()), out, width, &write)))
            })?;
            routed.contains(&false).then(|| x.infinite_cell()).flatten().map_or(Ok(()), Err)
        })
    }

    /// Returns false at the first block with an infinite cell.
    fn route<V: Value, T>(
        &self,
        level: Level,
        x: ArrayView2<V>,
        out: &mut [T],
        width: usize,
        write: impl Fn(usize, &mut [T]),
    ) -> bool {
        let Model { tree, router, .. } = self.model;
        let is_by_rows = x.strides()[1].abs() <= x.strides()[0].abs();
        let block =
            if is_by_rows { (BLOCK_BYTES / (x.ncols() * size_of::<V>())).clamp(32, BLOCK) } else { BLOCK };
        let mut ends = [0; BLOCK];
        x.axis_chunks_iter(Axis(0), block).zip(out.chunks_mut(block * width)).all(|(x, out)| {
            let is_finite = router.route_block(level, tree, &x, &mut ends[..x.nrows()]);
            out.chunks_exact_mut(width).zip(&ends).for_each(|(out, &node)| write(node as usize, out));
            is_finite
        })
    }
}

impl Model {
    /// A predictor on at most `threads` threads; 0 is the default count.
    pub fn predictor(&self, threads: usize) -> Predictor<'_> {
        Predictor { model: self, threads }
    }

    /// Each row's label.
    pub fn predict_labels<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<i32>> {
        self.collect(x.into(), 1, Predictor::labels)
    }

    /// Each row's number.
    pub fn predict_values<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<f64>> {
        self.collect(x.into(), 1, Predictor::values)
    }

    /// Rows by classes, row-major.
    pub fn predict_probabilities<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<f64>> {
        self.collect(x.into(), self.classes.len(), Predictor::probabilities)
    }

    /// The node where each row ends.
    pub fn apply<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<u32>> {
        self.collect(x.into(), 1, Predictor::nodes)
    }

    /// The node where one row ends, for [`node_prediction`](Self::node_prediction) and
    /// [`node_probabilities`](Self::node_probabilities). It allocates nothing.
    #[inline]
    pub fn apply_row<T: Value>(&self, row: &[T]) -> Result<usize> {
        self.check_row(row)?;
        Ok(self.router.route_row(&self.tree, row))
    }

    /// The nodes that one row visits, from the root on.
    pub fn decision_path<T: Value>(&self, row: &[T]) -> Result<impl Iterator<Item = usize>> {
        self.check_row(row)?;
        Ok(std::iter::successors(Some(0), move |&node| self.tree.step(node, |column| row[column].into())))
    }

    /// Fails unless the model is a classifier (`true`) or a regressor (`false`).
    #[inline]
    pub(crate) fn require_task(&self, classify: bool) -> Result<()> {
        let (is, lacks) =
            if classify { ("regressor", "labels or probabilities") } else { ("classifier", "numbers") };
        ensure!(
            self.is_classifier() == classify,
            Parameter,
            "the tree is a {is}, which does not predict {lacks}"
        );
        Ok(())
    }

    #[inline]
    fn require_columns(&self, columns: usize) -> Result<()> {
        let expected = self.schema.columns.len();
        ensure!(columns == expected, Shape, "x has {columns} columns, but the tree was built on {expected}");
        Ok(())
    }

    #[inline]
    fn check_row<T: Value>(&self, row: &[T]) -> Result<()> {
        self.require_columns(row.len())?;
        if row.iter().fold(false, |found, value| found | value.is_infinite()) {
            let column = row.iter().position(|value| value.is_infinite()).unwrap_or(0);
            return Err(Error::Data(format!(
                "the row is infinite at column {column}; use NaN for a missing value"
            )));
        }
        Ok(())
    }

    fn collect<'m, T: bytemuck::Zeroable>(
        &'m self,
        x: Matrix,
        width: usize,
        predict: impl FnOnce(&Predictor<'m>, Matrix, &mut [T]) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut out = memory::zeroed(x.rows().saturating_mul(width))?;
        predict(&self.predictor(0), x, &mut out)?;
        Ok(out)
    }
}

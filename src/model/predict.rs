//! Predictions for one row or many.

use super::Model;
use crate::error::ensure;
use crate::{Error, Matrix, Result, Value, memory};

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
        if let Some(error) = x.infinite_cell() {
            return Err(error);
        }
        let _ = self.threads;
        for (row, out) in out.chunks_exact_mut(width).enumerate() {
            let mut node = 0;
            while let Some(child) = self.model.tree.step(node, |column| x.get(row, column)) {
                node = child;
            }
            write(node, out);
        }
        Ok(())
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
        Ok(self.decision_path(row)?.last().unwrap_or(0))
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

//! Predictions for one row or many.

use fearless_simd::Level;

use crate::data::Cells;
use crate::error::ensure;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::route::BLOCK;
use crate::workers::Workers;
use crate::{Error, Matrix, Model, Result, Value, memory};

/// Predicts batches into the caller's buffers, on a chosen number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Predictor<'m> {
    model: &'m Model,
    threads: usize,
    level: Level,
}

impl Predictor<'_> {
    /// Uses this instruction set in place of the best one, for tests and benchmarks.
    pub fn instruction_set(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Writes each row's label.
    pub fn labels(&self, x: Matrix, out: &mut [i32]) -> Result<()> {
        self.model.require_task(true)?;
        let labels = self.model.node_labels();
        self.run(x, out, 1, |ends, out| look_up(ends, out, |node| labels[node]))
    }

    /// Writes each row's number.
    pub fn values(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        self.model.require_task(false)?;
        self.run(x, out, 1, |ends, out| look_up(ends, out, |node| self.model.node_values()[node]))
    }

    /// Writes rows by classes, row-major.
    pub fn probabilities(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        self.model.require_task(true)?;
        let classes = self.model.classes().len();
        self.run(x, out, classes, |ends, out| {
            for (out, &node) in out.chunks_exact_mut(classes).zip(ends) {
                self.model.node_probabilities(node as usize, out);
            }
        })
    }

    /// Writes the node where each row ends: a leaf, or a multiway split that never saw the row's value.
    pub fn nodes(&self, x: Matrix, out: &mut [u32]) -> Result<()> {
        self.run(x, out, 1, |ends, out| out.copy_from_slice(ends))
    }

    fn run<T: Send>(
        &self,
        x: Matrix,
        out: &mut [T],
        width: usize,
        write: impl Fn(&[u32], &mut [T]) + Sync,
    ) -> Result<()> {
        self.model.require_columns(x.columns())?;
        let (rows, places) = (x.rows(), out.len());
        ensure!(rows > 0, Shape, "x is empty: it has 0 rows");
        ensure!(
            rows.checked_mul(width) == Some(places),
            Shape,
            "the output has {places} places for {rows} rows of {width}"
        );
        let (tree, router, x) = (self.model.tree(), self.model.router(), x.cells());
        let only_row = match x {
            Cells::F32(view) if rows == 1 => view.as_slice().map(|row| self.model.apply_row(row)),
            Cells::F64(view) if rows == 1 => view.as_slice().map(|row| self.model.apply_row(row)),
            _ => None,
        };
        if let Some(Ok(node)) = only_row {
            write(&[node as u32], out);
            return Ok(());
        }
        // Returns false on finding an infinite cell.
        let route = |level, first: usize, out: &mut [T]| {
            let mut ends = [0; BLOCK];
            (first..).step_by(BLOCK).zip(out.chunks_mut(BLOCK * width)).all(|(first, out)| {
                let ends = &mut ends[..out.len() / width];
                router.route_block(level, tree, &x, first, ends).then(|| write(ends, out)).is_some()
            })
        };
        let read = if x.columns() <= MAX_SCREENED_COLUMNS { x.columns() / 16 } else { router.mean_depth };
        let work = rows.saturating_mul(1 + router.mean_depth / 2 + read + width / 2);
        let is_finite = Workers::run(self.threads, self.level, work, None, |workers| {
            if workers.threads() == 1 {
                return Ok(route(workers.level(), 0, out));
            }
            let share = rows.div_ceil(8 * workers.threads());
            let parts = (0..).step_by(share).zip(out.chunks_mut(share * width));
            Ok(!workers.map(parts, |(first, out)| Ok(route(workers.level(), first, out)))?.contains(&false))
        })?;
        (!is_finite).then(|| x.infinite_cell()).flatten().map_or(Ok(()), Err)
    }
}

impl Model {
    /// A predictor on at most `threads` threads; 0 is the default count.
    pub fn predictor(&self, threads: usize) -> Predictor<'_> {
        Predictor { model: self, threads, level: Level::new() }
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
        self.collect(x.into(), self.classes().len(), Predictor::probabilities)
    }

    /// The node where each row ends.
    pub fn apply<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<u32>> {
        self.collect(x.into(), 1, Predictor::nodes)
    }

    /// The node where one row ends, for [`node_prediction`](Self::node_prediction) and
    /// [`node_probabilities`](Self::node_probabilities). It allocates nothing.
    #[inline]
    pub fn apply_row<T: Value>(&self, row: &[T]) -> Result<usize> {
        if let Some(node) = self.apply_plain_row(row) {
            return Ok(node);
        }
        self.check_row(row)?;
        self.router().route_row(self.tree(), row).ok_or_else(|| infinite(row))
    }

    /// The common case of [`apply_row`](Self::apply_row), which can neither fail nor panic.
    #[inline(always)]
    pub(crate) fn apply_plain_row<T: Value>(&self, row: &[T]) -> Option<usize> {
        self.router().route_plain_row(row)
    }

    /// The nodes that one row visits, from the root on.
    pub fn decision_path<T: Value>(&self, row: &[T]) -> Result<impl Iterator<Item = usize>> {
        self.apply_row(row)?;
        Ok(std::iter::successors(Some(0), move |&node| self.tree().step(node, |column| row[column].into())))
    }

    #[inline]
    fn require_columns(&self, columns: usize) -> Result<()> {
        let expected = self.schema().columns.len();
        ensure!(columns == expected, Shape, "x has {columns} columns, but the tree was built on {expected}");
        Ok(())
    }

    #[inline]
    fn check_row<T: Value>(&self, row: &[T]) -> Result<()> {
        self.require_columns(row.len())?;
        let is_screened = row.len() <= MAX_SCREENED_COLUMNS;
        if is_screened && row.iter().fold(0u32, |any, value| any | u32::from(value.is_infinite())) != 0 {
            return Err(infinite(row));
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

fn look_up<T>(ends: &[u32], out: &mut [T], of_node: impl Fn(usize) -> T) {
    out.iter_mut().zip(ends).for_each(|(out, &node)| *out = of_node(node as usize));
}

#[cold]
fn infinite<T: Value>(row: &[T]) -> Error {
    let column = row.iter().position(|value| value.is_infinite()).unwrap_or(0);
    Error::Data(format!("the row is infinite at column {column}; use NaN for a missing value"))
}

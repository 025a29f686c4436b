//! Predictions for one row of numbers.

use crate::data::{Cells, Value, with_cell};
use crate::error::ensure;
use crate::limits::MAX_SCREENED_COLUMNS;
use crate::model::Model;
use crate::{Error, Result};

impl Model {
    /// The node where one row ends, for [`node_prediction`](Self::node_prediction) and
    /// [`node_probabilities`](Self::node_probabilities). It allocates nothing.
    #[inline]
    pub fn apply_row<T: Value>(&self, row: &[T]) -> Result<usize> {
        match self.apply_plain_row(row) {
            Some(node) => Ok(node),
            None => self.apply_cells(row.len(), |column| row[column].into()),
        }
    }

    /// The common case of [`apply_row`](Self::apply_row), which can neither fail nor panic.
    #[inline(always)]
    pub(crate) fn apply_plain_row<T: Value>(&self, row: &[T]) -> Option<usize> {
        self.router().route_plain_row(row)
    }

    /// Like [`apply_row`](Self::apply_row), for a table of one row with any strides.
    pub(crate) fn apply_only_row(&self, x: Cells) -> Result<usize> {
        let plain = match x {
            Cells::F32(view) => view.as_slice().and_then(|row| self.apply_plain_row(row)),
            Cells::F64(view) => view.as_slice().and_then(|row| self.apply_plain_row(row)),
            Cells::Columns { .. } | Cells::Sparse(_) => None,
        };
        plain.map_or_else(
            || with_cell!(x, cell => self.apply_cells(x.columns(), |column| cell(0, column))),
            Ok,
        )
    }

    #[inline]
    fn apply_cells(&self, columns: usize, cell: impl Fn(usize) -> f64) -> Result<usize> {
        self.require_columns(columns)?;
        let is_infinite = |column| cell(column).is_infinite();
        let is_refused = columns <= MAX_SCREENED_COLUMNS
            && (0..columns).fold(0u32, |any, column| any | u32::from(is_infinite(column))) != 0;
        let end = if is_refused { None } else { self.router().route_row(self.tree(), 0, &cell) };
        end.ok_or_else(|| infinite((0..columns).position(is_infinite).unwrap_or(0)))
    }

    /// The nodes that one row visits, from the root on.
    pub fn decision_path<T: Value>(&self, row: &[T]) -> Result<impl Iterator<Item = usize>> {
        self.apply_row(row)?;
        Ok(self.tree().path(|column| row[column].into()))
    }

    #[inline]
    pub(super) fn require_columns(&self, columns: usize) -> Result<()> {
        let expected = self.schema().columns.len();
        ensure!(columns == expected, Shape, "x has {columns} columns, but the tree was built on {expected}");
        Ok(())
    }
}

#[cold]
fn infinite(column: usize) -> Error {
    Error::Data(format!("the row is infinite at column {column}; use NaN for a missing value"))
}

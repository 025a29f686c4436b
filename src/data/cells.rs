//! The features as numbers, whether they lie in a matrix, in columns of their own types, or in sparse rows.

use ndarray::{ArrayView2, Ix2};

use super::compressed::Compressed;
use super::matrix::{Matrix, Value, View};
use super::numbers::Boxed;
use crate::Error;

/// Rows by columns. A category is its code, a time is in seconds, and a missing value is NaN.
#[derive(Clone, Copy)]
pub(crate) enum Cells<'a> {
    F32(View<'a, f32, Ix2>),
    F64(View<'a, f64, Ix2>),
    Columns { columns: &'a [Boxed<'a>], rows: usize },
    Sparse(&'a Compressed<'a>),
}

/// What [`Cells`] borrow.
pub(crate) enum Coded<'a> {
    Dense(Cells<'a>),
    /// With their number of rows.
    Columns(Vec<Boxed<'a>>, usize),
    Sparse(Compressed<'a>),
}

impl Coded<'_> {
    pub fn cells(&self) -> Cells<'_> {
        match self {
            Self::Dense(cells) => *cells,
            Self::Columns(columns, rows) => Cells::Columns { columns, rows: *rows },
            Self::Sparse(rows) => Cells::Sparse(rows),
        }
    }
}

impl<'a, T: Value> From<ArrayView2<'a, T>> for Cells<'a> {
    fn from(view: ArrayView2<'a, T>) -> Self {
        match T::matrix(view) {
            Matrix::F32(view) => Self::F32(view),
            Matrix::F64(view) => Self::F64(view),
            Matrix::Frame(_) | Matrix::Sparse(_) => unreachable!("an array is dense"),
        }
    }
}

/// Evaluates the expression with a closure from a row and a column to their cell, compiled for each kind of `Cells`.
macro_rules! with_cell {
    ($cells:expr, $cell:ident => $body:expr) => {
        match $cells {
            $crate::data::Cells::F32(view) => {
                let $cell = |row: usize, column: usize| f64::from(view[[row, column]]);
                $body
            }
            $crate::data::Cells::F64(view) => {
                let $cell = |row: usize, column: usize| view[[row, column]];
                $body
            }
            $crate::data::Cells::Columns { columns, .. } => {
                let $cell = |row: usize, column: usize| columns[column].get(row);
                $body
            }
            $crate::data::Cells::Sparse(rows) => {
                let $cell = |row: usize, column: usize| rows.get(row, column);
                $body
            }
        }
    };
}
pub(crate) use with_cell;

impl Cells<'_> {
    pub fn rows(&self) -> usize {
        self.shape().0
    }

    pub fn columns(&self) -> usize {
        self.shape().1
    }

    fn shape(&self) -> (usize, usize) {
        match self {
            Self::F32(view) => view.dim(),
            Self::F64(view) => view.dim(),
            Self::Columns { columns, rows } => (*rows, columns.len()),
            Self::Sparse(rows) => (rows.count(), rows.width),
        }
    }

    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        with_cell!(self, cell => cell(row, column))
    }

    /// Writes one column's rows from `first` on.
    #[inline]
    pub fn read(&self, column: usize, first: usize, out: &mut [f64]) {
        match self {
            Self::Columns { columns, .. } => columns[column].read(first, out),
            dense => {
                with_cell!(dense, cell => (first..).zip(out).for_each(|(row, out)| *out = cell(row, column)))
            }
        }
    }

    /// Whether the caller holds the column in single precision.
    pub fn is_single(&self, column: usize) -> bool {
        match self {
            Self::Columns { columns, .. } => columns[column].is_single(),
            Self::Sparse(rows) => rows.is_single(),
            dense => matches!(dense, Self::F32(_)),
        }
    }

    /// The error for the first infinite cell, if there is one.
    pub fn infinite_cell(&self) -> Option<Error> {
        let (rows, columns) = self.shape();
        let mut places = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let found = match self {
            Self::Sparse(sparse) => sparse.infinite_cell(0..rows),
            _ => {
                with_cell!(self, cell => places.find(|&(row, column)| Value::is_infinite(cell(row, column))))
            }
        };
        found.map(|(row, column)| {
            let value = self.get(row, column);
            Error::Data(format!(
                "x is infinite ({value}) at row {row}, column {column}; use NaN for a missing value"
            ))
        })
    }
}

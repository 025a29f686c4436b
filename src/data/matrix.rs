//! Views of feature values.

use std::ops::Add;

use ndarray::{Array2, ArrayBase, ArrayView2, Ix2, ViewRepr};

use super::cells::{Cells, Coded};
use super::frame::{CategoryIndexes, Frame, Matcher};
use super::schema::Schema;
use super::sparse::Sparse;
use crate::error::ensure;
use crate::limits::MAX_COLUMNS;
use crate::workers::Progress;
use crate::{Result, memory};

/// `ndarray::ArrayView`, spelt so that a struct that holds one can shorten its lifetime.
pub type View<'a, T, D> = ArrayBase<ViewRepr<&'a T>, D, T>;

/// A cell type: `f32` or `f64`.
pub trait Value:
    sealed::Sealed + bytemuck::Pod + Default + PartialOrd + Add<Output = Self> + Into<f64> + Send + Sync
{
    /// The nearest `f32`.
    fn narrow(self) -> f32;
    /// The nearest value of this type.
    fn nearest(value: f64) -> Self;
    /// Whether this is positive or negative infinity.
    fn is_infinite(self) -> bool;
    /// Whether this is neither infinite nor NaN.
    fn is_finite(self) -> bool;
    /// The view as a [`Matrix`].
    fn matrix(view: ArrayView2<Self>) -> Matrix;
}

mod sealed {
    pub trait Sealed {}
}

/// The greatest float that is at most `value`, which has the same floats above it as `value` has.
#[inline]
pub(crate) fn float_at_most(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) > value { nearest.next_down() } else { nearest }
}

/// A borrowed table of rows by columns: an array with any strides, a frame, or a sparse matrix. NaN is a missing value.
#[derive(Clone, Copy, Debug)]
pub enum Matrix<'a> {
    /// Single precision.
    F32(View<'a, f32, Ix2>),
    /// Double precision.
    F64(View<'a, f64, Ix2>),
    /// Columns of their own types.
    Frame(&'a Frame<'a>),
    /// Compressed rows or columns.
    Sparse(&'a Sparse<'a>),
}

impl<'a> From<&'a Sparse<'a>> for Matrix<'a> {
    fn from(sparse: &'a Sparse<'a>) -> Self {
        Self::Sparse(sparse)
    }
}

impl<'a> From<&'a Frame<'a>> for Matrix<'a> {
    fn from(frame: &'a Frame<'a>) -> Self {
        Self::Frame(frame)
    }
}

macro_rules! cell_type {
    ($cell:ty, $variant:ident) => {
        impl sealed::Sealed for $cell {}

        impl Value for $cell {
            #[inline(always)]
            fn narrow(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn is_infinite(self) -> bool {
                self.abs() == Self::INFINITY
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                self.abs() < Self::INFINITY
            }

            fn matrix(view: ArrayView2<Self>) -> Matrix {
                Matrix::$variant(view)
            }
        }

        impl<'a> From<ArrayView2<'a, $cell>> for Matrix<'a> {
            fn from(view: ArrayView2<'a, $cell>) -> Self {
                Self::$variant(view)
            }
        }

        impl<'a> From<&'a Array2<$cell>> for Matrix<'a> {
            fn from(array: &'a Array2<$cell>) -> Self {
                Self::$variant(array.view())
            }
        }
    };
}
cell_type!(f32, F32);
cell_type!(f64, F64);

impl<'a> Matrix<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape().0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape().1
    }

    /// A training table's schema, and its numbers. `given` is the caller's schema. A frame that takes a while to read
    /// keeps calling `progress`.
    pub(crate) fn learnt(
        &self,
        given: &Schema,
        threads: usize,
        progress: Option<Progress>,
    ) -> Result<(Schema, Coded<'a>)> {
        let cells = match *self {
            Self::F32(view) => Coded::Dense(Cells::F32(view)),
            Self::F64(view) => Coded::Dense(Cells::F64(view)),
            Self::Sparse(sparse) => Coded::Sparse(sparse.by_rows(None)?),
            Self::Frame(frame) => {
                let (schema, columns) = frame.learn(given, threads, progress)?;
                return Ok((schema, Coded::Columns(columns, frame.rows())));
            }
        };
        // A sparse matrix can be of any width at no cost to its caller.
        let columns = self.columns();
        ensure!(columns <= MAX_COLUMNS, Limit, "x has {columns} columns; the limit is {MAX_COLUMNS}");
        Ok((given.fitted_to(columns)?, cells))
    }

    /// A later table as the numbers that `matcher` gives it. Only the `wanted` columns are sure to be read.
    pub(crate) fn coded(
        &self,
        matcher: Matcher,
        wanted: &[usize],
        threads: usize,
        progress: Option<Progress>,
    ) -> Result<Coded<'a>> {
        Ok(match *self {
            Self::F32(view) => Coded::Dense(Cells::F32(view)),
            Self::F64(view) => Coded::Dense(Cells::F64(view)),
            Self::Sparse(sparse) => Coded::Sparse(sparse.by_rows(Some(wanted))?),
            Self::Frame(frame) => {
                Coded::Columns(frame.code(matcher, wanted, threads, progress)?, frame.rows())
            }
        })
    }

    /// The same for every column of a schema that no model has yet.
    pub(crate) fn coded_whole(&self, schema: &Schema, threads: usize) -> Result<Coded<'a>> {
        let matcher = Matcher { schema, indexes: &CategoryIndexes::default(), keeps_unseen: false };
        self.coded(matcher, &memory::collect(0..schema.columns.len())?, threads, None)
    }

    fn shape(&self) -> (usize, usize) {
        match self {
            Self::F32(view) => view.dim(),
            Self::F64(view) => view.dim(),
            Self::Sparse(sparse) => (sparse.rows(), sparse.columns()),
            Self::Frame(frame) => (frame.rows(), frame.columns().len()),
        }
    }
}

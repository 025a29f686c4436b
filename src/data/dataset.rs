//! Rows with their answers, as the caller holds them.

use ndarray::{ArrayView1, ArrayView2, Axis, Ix1, Ix2};

use super::cells::Cells;
use super::matrix::{Matrix, View};

/// What is to be predicted: one value for each row, or one for each row and output.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Class labels: any `i32`.
    Labels(View<'a, i32, Ix1>),
    /// Finite numbers, for regression.
    Values(View<'a, f64, Ix1>),
    /// Labels, rows by outputs.
    LabelColumns(View<'a, i32, Ix2>),
    /// Numbers, rows by outputs.
    ValueColumns(View<'a, f64, Ix2>),
}

impl<'a> Target<'a> {
    /// Whether it holds labels, not numbers.
    pub fn has_labels(self) -> bool {
        matches!(self, Self::Labels(_) | Self::LabelColumns(_))
    }

    /// Its rows and its outputs.
    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Labels(y) => (y.len(), 1),
            Self::Values(y) => (y.len(), 1),
            Self::LabelColumns(y) => y.dim(),
            Self::ValueColumns(y) => y.dim(),
        }
    }

    /// One output, as [`Labels`](Self::Labels) or [`Values`](Self::Values). It panics if there is no such column.
    pub fn output(self, index: usize) -> Self {
        match self {
            Self::LabelColumns(y) => Self::Labels(y.index_axis_move(Axis(1), index)),
            Self::ValueColumns(y) => Self::Values(y.index_axis_move(Axis(1), index)),
            _ => self,
        }
    }
}

/// Borrowed rows to train or validate on.
#[derive(Clone, Copy, Debug)]
pub struct Dataset<'a> {
    /// The features.
    pub x: Matrix<'a>,
    /// The target.
    pub y: Target<'a>,
    /// Finite and not negative. A row of weight 0 is absent.
    pub weights: Option<View<'a, f64, Ix1>>,
}

impl<'a> Dataset<'a> {
    /// Rows with class labels.
    pub fn classification(x: impl Into<Matrix<'a>>, labels: impl Into<ArrayView1<'a, i32>>) -> Self {
        Self { x: x.into(), y: Target::Labels(labels.into()), weights: None }
    }

    /// Rows with a numeric target.
    pub fn regression(x: impl Into<Matrix<'a>>, values: impl Into<ArrayView1<'a, f64>>) -> Self {
        Self { x: x.into(), y: Target::Values(values.into()), weights: None }
    }

    /// Rows with several class labels each.
    pub fn multi_output_classification(
        x: impl Into<Matrix<'a>>,
        labels: impl Into<ArrayView2<'a, i32>>,
    ) -> Self {
        Self { x: x.into(), y: Target::LabelColumns(labels.into()), weights: None }
    }

    /// Rows with several numeric targets each.
    pub fn multi_output_regression(x: impl Into<Matrix<'a>>, values: impl Into<ArrayView2<'a, f64>>) -> Self {
        Self { x: x.into(), y: Target::ValueColumns(values.into()), weights: None }
    }

    /// The same rows with a weight each.
    pub fn weighted(self, weights: impl Into<ArrayView1<'a, f64>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }
}

/// A [`Dataset`] whose features are numbers by now.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub x: Cells<'a>,
    pub y: Target<'a>,
    pub weights: Option<View<'a, f64, Ix1>>,
}

impl<'a> Rows<'a> {
    /// The answers of `data`, with `x` for its features.
    pub fn new(x: Cells<'a>, data: &Dataset<'a>) -> Self {
        Self { x, y: data.y, weights: data.weights }
    }
}

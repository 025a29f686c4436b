//! Rows with their answers, as the caller holds them.

use ndarray::{ArrayView1, Ix1};

use super::cells::Cells;
use super::matrix::{Matrix, View};

/// What is to be predicted, one value for each row.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Class labels: any `i32`.
    Labels(View<'a, i32, Ix1>),
    /// Finite numbers, for regression.
    Values(View<'a, f64, Ix1>),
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

//! What is to be predicted, and how much each row counts.

use crate::error::Result;
use crate::memory;

/// By row.
pub(crate) enum Y {
    /// Class indices.
    Classes(Vec<u16>),
    Numbers(Vec<f64>),
}

impl Y {
    /// The row's class index or number.
    #[inline]
    pub fn get(&self, row: u32) -> f64 {
        match self {
            Self::Classes(classes) => classes[row as usize].into(),
            Self::Numbers(numbers) => numbers[row as usize],
        }
    }

    /// The row's class index. Numbers are all of one class.
    #[inline]
    pub fn class(&self, row: u32) -> usize {
        match self {
            Self::Classes(classes) => classes[row as usize].into(),
            Self::Numbers(_) => 0,
        }
    }

    pub fn select(&self, rows: &[u32]) -> Result<Self> {
        match self {
            Self::Classes(classes) => select(classes, rows).map(Self::Classes),
            Self::Numbers(numbers) => select(numbers, rows).map(Self::Numbers),
        }
    }
}

pub(crate) fn select<T: Copy>(all: &[T], rows: &[u32]) -> Result<Vec<T>> {
    memory::collect(rows.iter().map(|&row| all[row as usize]))
}

/// What a node predicts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Task {
    /// One of this many classes.
    Classes(usize),
    Numbers,
}

impl Task {
    /// That of a model with these labels; a regressor has none.
    pub fn with_labels(labels: &[i32]) -> Self {
        if labels.is_empty() { Self::Numbers } else { Self::Classes(labels.len()) }
    }
}

/// The weight that counts as one row where a rule needs a count: 1, or the mean weight if that is less, since the
/// weights are then shares.
pub(crate) fn row_weight(total: f64, rows: usize) -> f64 {
    let mean = total / rows as f64;
    if mean < 1.0 - 1e-9 { mean } else { 1.0 }
}

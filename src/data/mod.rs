//! Tables as callers give them, and as the learner reads them.

pub mod csv;
mod dataset;
mod matrix;
mod sample;
mod schema;

pub use dataset::{Dataset, Target};
pub(crate) use matrix::with_view;
pub use matrix::{Matrix, Value};
pub(crate) use sample::{Outcome, Sample};
pub use schema::{Column, ColumnKind, Schema};

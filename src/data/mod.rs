//! Tables as callers give them, and as the learner reads them.

pub mod csv;
mod dataset;
mod matrix;
mod sample;
mod schema;

pub use dataset::{Dataset, Target};
pub use matrix::{Matrix, Value};
pub(crate) use matrix::{float_at_most, with_view};
pub(crate) use sample::{Outcome, Sample};
pub use schema::{Column, ColumnKind, Schema};

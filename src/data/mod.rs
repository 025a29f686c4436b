//! Tables as callers give them, and as the learner reads them.

mod cells;
mod coding;
pub(crate) mod compressed;
pub(crate) mod copies;
mod dataset;
mod dictionary;
mod frame;
mod labels;
mod matrix;
pub(crate) mod number;
mod numbers;
mod sample;
mod schema;
mod series;
pub(crate) mod slips;
mod sparse;
pub(crate) mod spelling;
pub(crate) mod time;
pub(crate) mod words;

pub(crate) use cells::{Cells, with_cell};
pub(crate) use dataset::Rows;
pub use dataset::{Dataset, Target};
pub use frame::Frame;
pub(crate) use frame::{CategoryIndexes, Matcher};
pub(crate) use matrix::float_at_most;
pub use matrix::{Matrix, Value};
pub use numbers::Number;
pub(crate) use numbers::Numbers;
pub(crate) use sample::Sample;
pub use schema::{Column, ColumnKind, DateOrder, Schema};
pub use series::Series;
pub use sparse::{Sparse, SparseIndex};
pub use time::TimeUnit;
pub use words::Text;

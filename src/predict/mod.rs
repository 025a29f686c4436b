//! Predictions for many rows or one.

mod batch;
mod row;
mod unseen;

pub use batch::Predictor;

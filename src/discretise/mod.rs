//! Cutting a numeric column into intervals.

mod kmeans;
mod optimal;

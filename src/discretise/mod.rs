//! Cuts each numeric column into intervals, once, before ID3 grows: a table in, a table out.

mod bisection;
mod cuts;
mod kmeans;
mod optimal;

pub(crate) use cuts::{Method, discretise};

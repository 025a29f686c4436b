//! The encoded table: each column sorted once or coded, and each node's share of it, which is dealt to its children.
//! The [kernels](crate::kernels) have the glossary.

pub(crate) mod columns;
mod count;
pub(crate) mod divide;
mod encode;
mod encode_sparse;
pub(crate) mod evidence;
mod intervals;
pub(crate) mod node;
pub(crate) mod root;
mod sort;
pub(crate) mod sparse;
mod sparse_intervals;
pub(crate) mod statistics;

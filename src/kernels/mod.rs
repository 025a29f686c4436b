//! The one door to vector code and unchecked reads for growing. Every function that leads in is safe, whatever it is
//! given. Each kernel is written once, over `fearless_simd`, and gives the same bits on every instruction set.
//!
//! - A **list** is one column's rows in the order of their values, as [entries](entry).
//! - A **coded** column has few values and no list. Its rows are counted by **bin** in a [histogram].
//! - A **sparse** column has entries only for its cells that are not 0, in [stretches].
//! - A node numbers its own rows from 0, by class, so that whatever an entry points to is close by.
//! - **Search units** are a node's weights and y, scaled and rounded so that sums are [exact](mod@crate::exact).
#![allow(unsafe_code)]

pub(crate) mod bins;
pub(crate) mod candidates;
pub(crate) mod codes;
pub(crate) mod entry;
pub(crate) mod histogram;
pub(crate) mod lanes;
pub(crate) mod lists;
pub(crate) mod outputs;
pub(crate) mod partition;
pub(crate) mod prefetch;
mod runs;
pub(crate) mod scorer;
pub(crate) mod search_units;
pub(crate) mod sparse_lists;
pub(crate) mod stretches;
pub(crate) mod subset_bounds;
pub(crate) mod transpose;
mod walker;
pub(crate) mod whole_numbers;

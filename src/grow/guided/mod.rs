//! Guided growth, after Breiman and Shang's "born again" trees (1996).
//!
//! A tree chooses its lower splits from a handful of rows, and so chooses them badly. Here each training row is
//! blended with its neighbours into many synthetic rows, which a small forest labels. The tree grows on those and
//! the training rows together, and is then summed up from the training rows alone.

mod blend;
mod forest;
mod guide;
mod recount;

pub(crate) use guide::{Guide, forest_trees, passes, planned_rows};

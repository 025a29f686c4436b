//! The nodes of a tree and their splits.

mod nodes;
mod split;
mod summary;

pub use nodes::Tree;
pub use split::{Split, Test};
pub(crate) use summary::heaviest;
pub use summary::{ClassTotal, OutputSummary, Summary};

//! The nodes of a tree and their splits.

mod nodes;
mod split;

pub(crate) use nodes::heaviest;
pub use nodes::{ClassTotal, Summary, Tree};
pub use split::{Split, Test};

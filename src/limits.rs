//! The largest inputs that cdtree takes. Anything larger is refused with [`Error::Limit`](crate::Error::Limit).

/// Training rows. Prediction has no limit.
pub const MAX_ROWS: usize = 1_000_000_000;
/// Feature columns.
pub const MAX_COLUMNS: usize = 10_000_000;
/// Outputs: the columns of y.
pub const MAX_OUTPUTS: usize = 100_000;
/// Distinct class labels, counted for each output and added up.
pub const MAX_CLASSES: usize = 10_000;
/// Distinct values in one categorical column.
pub const MAX_CATEGORIES: usize = 1_000_000;
/// Nodes in one tree.
pub const MAX_NODES: usize = 2_000_000_000;
/// Size of a regression target or of a weight, so that sums of weighted squares stay finite.
pub const MAX_MAGNITUDE: f64 = 1e90;
/// Prediction looks for infinities in every cell of a table with up to this many columns. In a wider one that would
/// cost many times the prediction, so it refuses only those that a row's path reads.
pub const MAX_SCREENED_COLUMNS: usize = 128;
/// `guide_rows` times the rows times the columns of a sparse matrix, since synthetic rows are dense.
pub const MAX_SPARSE_GUIDE_CELLS: usize = 10_000_000;
/// Bytes in one cell of a CSV file, as UTF-8.
pub const MAX_CELL_BYTES: usize = 16 << 20;

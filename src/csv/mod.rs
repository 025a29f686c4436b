//! Reads tables from CSV files as people save them.
//!
//! ```
//! use cdtree::csv::{Reader, TargetValues};
//!
//! let mut reader = Reader::default();
//! let train = reader.read_bytes(b"size;colour;ripe\n1,5;green;no\n2,5;red;yes\n")?;
//! assert_eq!(train.schema.columns[1].categories, ["green", "red"]);
//! assert_eq!(train.y, TargetValues::Labels(vec![0, 1]));
//!
//! let new = reader.read_bytes(b"colour,size\nred,3.5\n")?;
//! assert_eq!(new.x, ndarray::array![[3.5, 1.0]]);
//! # Ok::<(), cdtree::Error>(())
//! ```

// A file goes through `decode`, `dialect`, `header`, `layout`, `rows` and `values`.
mod decode;
mod dialect;
mod field;
mod file;
mod header;
mod layout;
mod number;
mod options;
mod reader;
mod record;
mod rows;
mod table;
mod values;

pub use options::{ColumnRef, Header, Options, TargetColumn, TargetKind};
pub use reader::Reader;
pub use table::{Table, TargetValues};

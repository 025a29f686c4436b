//! Reads tables from CSV files as people save them.

mod options;
mod table;

use std::path::Path;

pub use options::{ColumnRef, Header, Options, TargetColumn, TargetKind};
pub use table::{Table, TargetValues};

use crate::{Error, Result, Schema};

/// Reads files that share their columns. The first file sets each column's kind, and later files get the same
/// codes for the same text. A failed read leaves the reader as it was.
#[derive(Debug, Default)]
pub struct Reader {
    /// May be changed between files.
    pub options: Options,
    schema: Option<Schema>,
}

impl Reader {
    /// A reader that has seen no file.
    pub fn new(options: Options) -> Self {
        Self { options, schema: None }
    }

    /// A reader of files for a model that was trained with `schema`.
    pub fn with_schema(options: Options, schema: &Schema) -> Result<Self> {
        Ok(Self { options, schema: Some(schema.try_clone()?) })
    }

    /// The columns and codes so far; `None` before the first file.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// Reads the file at `path`.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<Table> {
        Err(Error::Csv(format!("{}: reading is not implemented yet", path.as_ref().display())))
    }

    /// Reads a file's contents.
    pub fn read_bytes(&mut self, _bytes: &[u8]) -> Result<Table> {
        Err(Error::Csv("reading is not implemented yet".into()))
    }
}

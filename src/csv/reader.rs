//! Takes a file through each step, and remembers what later files need.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::decode::decode;
use super::dialect::Head;
use super::file::File;
use super::header::Top;
use super::layout::Layout;
use super::options::{Options, TargetColumn};
use super::table::{Table, TargetValues};
use crate::error::ensure;
use crate::workers::Workers;
use crate::{ColumnKind, Error, Result, Schema, memory};

const NANOSECONDS_PER_BYTE: usize = 3;

/// Reads files that share their columns. The first file sets each column's kind, and later files get the same
/// codes for the same text. A failed read leaves the reader as it was.
#[derive(Debug, Default)]
pub struct Reader {
    /// May be changed between files.
    pub options: Options,
    schema: Option<Schema>,
    /// Whether the schema says if the target is text.
    knows_target: bool,
    /// Stands in for names in a later file that has no header.
    first_layout: Option<Layout>,
}

impl Reader {
    /// A reader that has seen no file.
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// A reader of files for a model that was trained with `schema`.
    pub fn with_schema(options: Options, schema: &Schema) -> Result<Self> {
        ensure!(!schema.columns.is_empty(), Shape, "the schema has no columns");
        Ok(Self { options, schema: Some(schema.try_clone()?), knows_target: true, first_layout: None })
    }

    /// The columns and codes so far; `None` before the first file.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// Reads the file at `path`.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let bytes = contents(path)?;
        self.read_bytes(&bytes).map_err(|mut error| {
            if let Error::Csv(message) | Error::Shape(message) | Error::Limit(message) = &mut error {
                *message = format!("{}: {message}", path.display());
            }
            error
        })
    }

    /// Reads a file's contents.
    pub fn read_bytes(&mut self, bytes: &[u8]) -> Result<Table> {
        let (options, known) = (&self.options, self.schema.as_ref());
        options.check()?;
        let first_encoding = known.map_or("", |schema| &schema.encoding);
        let (text, encoding) = decode(bytes, options.encoding.as_deref(), first_encoding)?;
        let may_be_one_column = known.map_or(
            options.target == TargetColumn::None,
            |schema| matches!(&schema.columns[..], [only] if only.kind != ColumnKind::Numeric),
        );
        let head = Head::read(&text, options.delimiter, may_be_one_column)?;
        let top = Top::find(&text, &head, options.header, known)?;
        let has_names = |schema: &Schema| schema.columns.iter().any(|column| !column.name.is_empty());
        let first = self.first_layout.as_ref();
        let layout = match known {
            Some(schema) if top.header.is_some() && has_names(schema) => {
                Layout::by_name(&top, options, schema, first)?
            }
            Some(schema) => Layout::by_position(&top, options, schema, first)?,
            None => Layout::of_first_file(&top, options)?,
        };
        let knows_target = self.knows_target;
        let file = File { text: &text, top: &top, layout: &layout, options, known, knows_target };
        let work = text.len().saturating_mul(NANOSECONDS_PER_BYTE);
        let read = |workers: &Workers| match file.read(head.delimiter, workers) {
            Err(Error::Data(message)) => Err(Error::Csv(message)),
            other => other,
        };
        let mut table = Workers::run(options.threads, crate::instructions::best(), work, None, read)?;
        if known.is_none() {
            table.schema.encoding = memory::string(encoding)?;
        }
        if self.schema.replace(table.schema.try_clone()?).is_none() {
            self.first_layout = Some(layout);
        }
        self.knows_target |= table.y != TargetValues::None;
        Ok(table)
    }
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    let fault = |source: io::Error| match source.kind() {
        io::ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::Io { path: path.into(), source },
    };
    let mut file = fs::File::open(path).map_err(fault)?;
    let size = file.metadata().map_err(fault)?.len();
    let mut bytes = memory::with_capacity(size.try_into().unwrap_or(usize::MAX))?;
    file.read_to_end(&mut bytes).map_err(fault)?;
    Ok(bytes)
}

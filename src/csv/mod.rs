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

mod batch;
mod codebook;
mod columns;
mod decimal;
mod field;
mod head;
mod header;
mod marks;
mod number;
mod options;
mod pass;
mod plan;
mod record;
mod source;
mod table;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use fearless_simd::Level;
pub use options::{ColumnRef, Header, Options, TargetColumn, TargetKind};
pub use table::{Table, TargetValues};

use self::head::Head;
use self::header::Top;
use self::plan::Plan;
use self::source::{Input, Source, io_error};
use crate::error::ensure;
use crate::workers::Workers;
use crate::{Error, Result, Schema};

const NANOSECONDS_PER_BYTE: usize = 2;

/// Reads files that share their columns. The first file sets each column's kind, and later files get the same
/// codes for the same text. A failed read leaves the reader as it was.
#[derive(Debug, Default)]
pub struct Reader {
    /// May be changed between files.
    pub options: Options,
    known: Option<Known>,
}

/// What earlier files, or a model, have settled.
#[derive(Debug)]
struct Known {
    schema: Schema,
    /// Whether the schema says if the target is text.
    has_target: bool,
    /// Stands in for the target's name in a file with no header.
    target_position: Option<usize>,
}

impl Reader {
    /// A reader that has seen no file.
    pub fn new(options: Options) -> Self {
        Self { options, known: None }
    }

    /// A reader of files for a model that was trained with `schema`.
    pub fn with_schema(options: Options, schema: &Schema) -> Result<Self> {
        ensure!(!schema.columns.is_empty(), Shape, "the schema has no columns");
        let known = Known { schema: schema.try_clone()?, has_target: true, target_position: None };
        Ok(Self { options, known: Some(known) })
    }

    /// The columns and codes so far; `None` before the first file.
    pub fn schema(&self) -> Option<&Schema> {
        self.known.as_ref().map(|known| &known.schema)
    }

    /// Reads the file at `path`.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let mut file = File::open(path).map_err(io_error(path))?;
        let table = if file.metadata().map_err(io_error(path))?.is_file() {
            self.read_input(&mut file, path)
        } else {
            // A pipe cannot be read twice.
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(io_error(path))?;
            self.read_bytes(&bytes)
        };
        table.map_err(|mut error| {
            if let Error::Csv(message) | Error::Shape(message) | Error::Limit(message) = &mut error {
                *message = format!("{}: {message}", path.display());
            }
            error
        })
    }

    /// Reads a file's contents.
    pub fn read_bytes(&mut self, bytes: &[u8]) -> Result<Table> {
        self.read_input(&mut Cursor::new(bytes), Path::new(""))
    }

    fn read_input(&mut self, input: &mut dyn Input, path: &Path) -> Result<Table> {
        let (options, known) = (&self.options, self.known.as_ref());
        options.check()?;
        let mut source = Source::open(input, path, options.encoding.as_deref())?;
        let head = Head::read(&mut source, options.delimiter)?;
        let needs_target = known.is_none()
            && !matches!(options.target, TargetColumn::None | TargetColumn::Column(ColumnRef::Index(0)));
        let top = Top::find(&head.records, options.header, self.schema(), needs_target)?;
        let plan = Plan::new(&top, head.delimiter, options, known)?;
        let target_position = plan.target_position().or(known.and_then(|known| known.target_position));
        let work = source.bytes.saturating_mul(NANOSECONDS_PER_BYTE);
        let table = Workers::run(options.threads, Level::new(), work, None, |workers| {
            plan.read(&mut source, workers)
        })?;
        let has_target = table.y != TargetValues::None || known.is_some_and(|known| known.has_target);
        self.known = Some(Known { schema: table.schema.try_clone()?, has_target, target_position });
        Ok(table)
    }
}

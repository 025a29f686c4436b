//! The model file, whose layout is in `docs/model-file.md`: a header, a body and a checksum.

mod bytes;
mod metadata;
mod nodes;
mod replace;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::{Reader, Writer};

use crate::error::ensure;
use crate::{Error, Model, Result, memory};

const MAGIC: [u8; 8] = *b"\x89cdtree\n";
const VERSION: u32 = 1;
/// The magic, the version and the length of the file.
const HEADER_LEN: usize = 20;
const CHECKSUM_LEN: usize = 4;

/// Refuses the file as damaged unless the condition holds.
macro_rules! valid {
    ($condition:expr, $($message:tt)+) => {
        $crate::error::ensure!($condition, Model, "the model is damaged: {}", format_args!($($message)+))
    };
}
use valid;

impl Model {
    /// The model file, in memory. A model gives the same bytes on every platform.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Writer::default();
        out.append(&MAGIC)?;
        out.put(VERSION)?;
        out.put(0u64)?;
        metadata::write_schema(&mut out, &self.schema)?;
        out.list(&self.classes, |out, &label| out.put(label))?;
        metadata::write_params(&mut out, &self.params)?;
        metadata::write_tuning(&mut out, self.tuning)?;
        nodes::write(&mut out, &self.tree, &self.schema, self.classes.len())?;
        let length = (out.bytes.len() + CHECKSUM_LEN) as u64;
        out.bytes[HEADER_LEN - size_of::<u64>()..HEADER_LEN].copy_from_slice(&length.to_le_bytes());
        out.put(crc32fast::hash(&out.bytes))?;
        Ok(out.bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any bytes give either an error or a model that is safe to use.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut input = Reader::new(checked_body(bytes)?);
        let schema = metadata::read_schema(&mut input)?;
        let classes = metadata::read_classes(&mut input)?;
        let params = metadata::read_params(&mut input)?;
        let tuning = metadata::read_tuning(&mut input)?;
        let tree = nodes::read(&mut input, &schema, classes.len())?;
        valid!(input.is_empty(), "there are bytes after the last node");
        Self::new(tree, schema, classes, params, tuning)
    }

    /// Writes the model file. An old file at `path` is replaced at once or not at all, and keeps its permissions.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace::replace(path, &self.to_bytes()?).map_err(|source| io_error(path, source))
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        read_file(path).and_then(|bytes| Self::from_bytes(&bytes)).map_err(|error| match error {
            Error::Model(fault) => Error::Model(format!("{}: {fault}", path.display())),
            other => other,
        })
    }
}

/// Checks the header, and returns the length that it gives for the file.
fn stated_length(bytes: &[u8]) -> Result<u64> {
    ensure!(!bytes.is_empty(), Model, "the model is empty: it has 0 bytes");
    ensure!(bytes.iter().zip(&MAGIC).all(|(a, b)| a == b), Model, "this is not a cdtree model");
    let mut header = Reader::new(bytes);
    header.take(MAGIC.len())?;
    let version: u32 = header.get()?;
    ensure!(
        version == VERSION,
        Model,
        "the model has format version {version}, but this release reads {VERSION}: it is newer, or damaged"
    );
    header.get()
}

fn checked_body(bytes: &[u8]) -> Result<&[u8]> {
    let (stated, found) = (stated_length(bytes)?, bytes.len() as u64);
    valid!(found >= stated, "it is cut short, at {found} of {stated} bytes");
    valid!(found == stated, "it runs past its length of {stated} bytes");
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM_LEN);
    valid!(crc32fast::hash(content).to_le_bytes() == checksum, "its checksum does not match");
    Ok(content.get(HEADER_LEN..).unwrap_or_default())
}

/// Reads the header first, so that a huge file of another kind is refused at once.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let failed = |source| io_error(path, source);
    let file = File::open(path).map_err(failed)?;
    let mut bytes = memory::with_capacity(HEADER_LEN)?;
    (&file).take(HEADER_LEN as u64).read_to_end(&mut bytes).map_err(failed)?;
    let stated = stated_length(&bytes)?;
    let expected = stated.min(file.metadata().map_err(failed)?.len());
    bytes.try_reserve_exact(usize::try_from(expected).unwrap_or(usize::MAX))?;
    // Reads on past the stated end, to notice a file that is too long.
    file.take(stated).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn io_error(path: &Path, source: io::Error) -> Error {
    match source.kind() {
        io::ErrorKind::OutOfMemory => Error::OutOfMemory,
        _ => Error::Io { path: path.into(), source },
    }
}

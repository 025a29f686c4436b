//! The model file, whose layout is in `docs/model-file.md`: a header, sections and a checksum.

#[cfg(unix)]
mod access;
mod bytes;
mod metadata;
mod nodes;
mod replace;
mod sections;
mod values;
mod version_1;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bytes::{Reader, Writer};
use metadata::Answers;
use sections::{Section, Sections};

use super::{Model, Observed};
use crate::data::Schema;
use crate::error::{Error, Result, ensure};
use crate::memory;

const MAGIC: [u8; 8] = *b"\x89cdtree\n";
const VERSION: u32 = 2;
/// The magic, the version and the length of the file.
const HEADER_LEN: usize = 20;
const CHECKSUM_LEN: usize = 4;

/// Refuses the file as damaged unless the condition holds.
macro_rules! valid {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::model::file::damaged(format_args!($($message)+)));
        }
    };
}
use valid;

fn damaged(fault: impl Display) -> Error {
    Error::Model(format!("the model is damaged: {fault}"))
}

/// Refuses a sound file that holds something which this release does not know.
fn unsupported(what: impl Display) -> Error {
    Error::Model(format!("the model needs a newer release than cdtree {}: {what}", env!("CARGO_PKG_VERSION")))
}

impl Model {
    /// The model file, in memory. A model gives the same bytes on every platform.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Writer::default();
        out.append(&MAGIC)?;
        out.put(VERSION)?;
        out.put(0u64)?;
        let Self { tree, schema, classes, outputs, params, .. } = self;
        let answers = Answers { classes: classes.len(), outputs };
        out.section(Section::Columns, |out| metadata::write_columns(out, &schema.columns))?;
        out.section(Section::Target, |out| metadata::write_target(out, schema, classes))?;
        if !outputs.is_empty() {
            out.section(Section::Outputs, |out| metadata::write_outputs(out, outputs))?;
        }
        out.section(Section::Input, |out| metadata::write_input(out, schema))?;
        out.section(Section::Settings, |out| metadata::write_settings(out, params))?;
        if let Some(tuning) = self.tuning {
            out.section(Section::Tuning, |out| metadata::write_tuning(out, tuning))?;
        }
        if !self.observed.is_empty() {
            out.section(Section::Observed, |out| {
                out.list(&self.observed, |out, seen| out.put(seen.to_bits()))
            })?;
        }
        out.section(Section::Nodes, |out| nodes::write(out, tree, schema, answers))?;
        out.section(Section::Values, |out| values::write(out, &self.estimates, answers))?;
        let length = (out.bytes.len() + CHECKSUM_LEN) as u64;
        out.bytes[HEADER_LEN - size_of::<u64>()..HEADER_LEN].copy_from_slice(&length.to_le_bytes());
        out.put(crc32fast::hash(&out.bytes))?;
        Ok(out.bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any bytes give either an error or a model that is safe to use.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, body) = checked_body(bytes)?;
        if version == 1 {
            return version_1::read(Reader::new(body));
        }
        let sections = Sections::find(Reader::new(body))?;
        let params = sections.optional(Section::Settings, metadata::read_settings)?.unwrap_or_default();
        let columns = sections
            .required(Section::Columns, |input| metadata::read_columns(input, metadata::read_kind))?;
        let mut schema = Schema { columns, ..Schema::default() };
        let classes = sections.required(Section::Target, |input| {
            let classes = metadata::read_target(input, &mut schema)?;
            schema.label_type = input.string()?;
            Ok(classes)
        })?;
        let outputs = sections.optional(Section::Outputs, metadata::read_outputs)?.unwrap_or_default();
        let answers = Answers::new(&classes, &outputs)?;
        sections.optional(Section::Input, |input| metadata::read_input(input, &mut schema))?;
        let tuning = sections.optional(Section::Tuning, metadata::read_tuning)?;
        let tree = sections
            .required(Section::Nodes, |input| nodes::read(input, &schema, answers, nodes::read_total))?;
        let estimates = sections.required(Section::Values, |input| values::read(input, &tree, answers))?;
        let observed = sections
            .optional(Section::Observed, |input| input.list(|input| input.get().map(Observed::from_bits)))?;
        valid!(
            observed.as_ref().is_none_or(|all| all.len() == schema.columns.len()),
            "its section \"observed\" has other columns"
        );
        Ok(Self::with_estimates(tree, schema, classes, params, tuning, estimates)?
            .with_observed(observed.unwrap_or_default())
            .with_outputs(outputs))
    }

    /// Writes the model file. An old file at `path` keeps its access rights, and is replaced at once or not at all
    /// wherever a new file can be given them.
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

/// Checks the header, and returns the version and the length that it gives for the file.
fn read_header(bytes: &[u8]) -> Result<(u32, u64)> {
    ensure!(!bytes.is_empty(), Model, "the model is empty: it has 0 bytes");
    ensure!(bytes.iter().zip(&MAGIC).all(|(a, b)| a == b), Model, "this is not a cdtree model");
    let mut header = Reader::new(bytes);
    header.take(MAGIC.len())?;
    let version = header.get()?;
    valid!(version > 0, "its format version is 0");
    if version > VERSION {
        return Err(unsupported(format_args!(
            "it has format version {version}, and this one reads up to {VERSION}"
        )));
    }
    Ok((version, header.get()?))
}

fn checked_body(bytes: &[u8]) -> Result<(u32, &[u8])> {
    let ((version, stated), found) = (read_header(bytes)?, bytes.len() as u64);
    valid!(found >= stated, "it is cut short, at {found} of {stated} bytes");
    valid!(found == stated, "it runs past its length of {stated} bytes");
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM_LEN);
    valid!(crc32fast::hash(content).to_le_bytes() == checksum, "its checksum does not match");
    Ok((version, content.get(HEADER_LEN..).unwrap_or_default()))
}

/// Reads the header first, so that a huge file of another kind is refused at once.
fn read_file(path: &Path) -> Result<Vec<u8>> {
    let failed = |source| io_error(path, source);
    let file = File::open(path).map_err(failed)?;
    let mut bytes = memory::with_capacity(HEADER_LEN)?;
    (&file).take(HEADER_LEN as u64).read_to_end(&mut bytes).map_err(failed)?;
    let (_, stated) = read_header(&bytes)?;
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

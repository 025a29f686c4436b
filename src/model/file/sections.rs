//! The body of a file: sections, each with a name, a flag that says whether a reader must know it, and a length.

use super::bytes::{Reader, Writer};
use super::{unsupported, valid};
use crate::error::Result;
use crate::named::named_enum;

named_enum!(
    /// The sections that this release knows.
    Section, "section", {
        Columns = "columns",
        Target = "target",
        Outputs = "outputs",
        Input = "input",
        Settings = "settings",
        Tuning = "tuning",
        Observed = "observed",
        Nodes = "nodes",
        Values = "values",
    }
);

impl Writer {
    pub fn section(&mut self, section: Section, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.text(section.name())?;
        self.put(u8::from(!matches!(section, Section::Tuning | Section::Observed)))?;
        self.put(0u64)?;
        let start = self.bytes.len();
        write(self)?;
        let length = (self.bytes.len() - start) as u64;
        self.bytes[start - size_of::<u64>()..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }
}

/// The contents of each known section that a file has.
pub(super) struct Sections<'a>([Option<&'a [u8]>; Section::ALL.len()]);

impl<'a> Sections<'a> {
    pub fn find(mut input: Reader<'a>) -> Result<Self> {
        let mut found = [None; Section::ALL.len()];
        while !input.is_empty() {
            let (name, is_required, length) = (input.name()?, input.flag()?, input.get::<u64>()?);
            let contents = input.take(length.try_into().unwrap_or(usize::MAX))?;
            match name.parse::<Section>() {
                Ok(section) => {
                    valid!(
                        found[section as usize].replace(contents).is_none(),
                        "it has two sections {name:?}"
                    );
                }
                Err(_) if is_required => return Err(unsupported(format_args!("unknown section {name:?}"))),
                Err(_) => {}
            }
        }
        Ok(Self(found))
    }

    pub fn optional<T>(
        &self,
        section: Section,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(contents) = self.0[section as usize] else { return Ok(None) };
        let mut input = Reader::new(contents);
        let value = read(&mut input)?;
        valid!(input.is_empty(), "there are bytes left over in the section {:?}", section.name());
        Ok(Some(value))
    }

    pub fn required<T>(
        &self,
        section: Section,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<T> {
        self.optional(section, read)?
            .ok_or_else(|| super::damaged(format_args!("it has no section {:?}", section.name())))
    }
}

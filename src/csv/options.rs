//! What a caller may say about a file. Whatever is left out is worked out from the file.

use crate::Result;
use crate::error::ensure;

/// Whether the first row of the table names the columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Header {
    /// Decided by comparing the first row with the rows under it.
    #[default]
    Auto,
    /// The first row holds names.
    Present,
    /// The first row holds data.
    Absent,
}

/// A column of the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnRef {
    /// By position, from 0, counting the target too.
    Index(usize),
    /// By its name in the header.
    Name(String),
}

impl ColumnRef {
    pub(super) fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }
}

/// Which column is to be predicted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TargetColumn {
    /// The last column that is not ignored; in a later file, the column that is not a feature, if there is one.
    #[default]
    Last,
    /// This column.
    Column(ColumnRef),
    /// The file holds features only.
    None,
}

/// How the target is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TargetKind {
    /// Labels when it holds text, or whole numbers that fit an `i32`; else numbers.
    #[default]
    Auto,
    /// Class labels. Whole numbers keep their values, and text is coded 0, 1, 2 and so on in sorted order.
    Labels,
    /// Numbers, for regression.
    Numbers,
}

/// The settings of a [`Reader`](super::Reader).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether the first row names the columns.
    pub header: Header,
    /// Which column is to be predicted.
    pub target: TargetColumn,
    /// How that column is read.
    pub target_kind: TargetKind,
    /// Columns to read as categories even if they hold numbers.
    pub categorical: Vec<ColumnRef>,
    /// Columns in which a word is an error.
    pub numeric: Vec<ColumnRef>,
    /// Columns to leave out, such as row numbers. A later file may have them or not.
    pub ignored: Vec<ColumnRef>,
    /// The ASCII character between cells. A space also stands for runs of blanks, if those part the rows as evenly.
    pub delimiter: Option<u8>,
    /// `b'.'` or `b','`.
    pub decimal_mark: Option<u8>,
    /// A label of the WHATWG Encoding Standard, such as `"gbk"` or `"windows-1252"`.
    pub encoding: Option<String>,
    /// The most threads to use; 0 for the default.
    pub threads: usize,
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(delimiter) = self.delimiter {
            ensure!(
                delimiter.is_ascii() && !b"\"\r\n".contains(&delimiter),
                Parameter,
                "the delimiter must be an ASCII character other than a quote or a line end, not '{}'",
                delimiter.escape_ascii()
            );
        }
        if let Some(mark) = self.decimal_mark {
            ensure!(
                b".,".contains(&mark),
                Parameter,
                "the decimal mark must be '.' or ',', not '{}'",
                mark.escape_ascii()
            );
        }
        Ok(())
    }
}

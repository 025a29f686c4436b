//! Results that are tables.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::ffi::pointers::{check_places, output, put, required, text};
use crate::ffi::schema::cdtree_text;
use crate::ffi::status::{Outcome, cdtree_status, guard};
use crate::memory::{self, TryVec};
use crate::{Error, Result};

/// A result in named columns of one length, each of numbers or of texts. The call that makes it lists the names.
#[derive(Default)]
pub struct cdtree_columns {
    rows: usize,
    columns: Vec<(&'static str, Content)>,
}

enum Content {
    /// With the word for what they are.
    Numbers(&'static str, Vec<f64>),
    Texts(Vec<String>),
}

pub(super) const INTEGER: &str = "integer";
pub(super) const LABEL: &str = "label";
pub(super) const NUMBER: &str = "number";

/// A column's name, its kind, and its cell in a row.
pub(super) type Field<T> = (&'static str, &'static str, fn(&T) -> f64);

impl cdtree_columns {
    pub(super) fn with_numbers<T>(mut self, rows: &[T], fields: &[Field<T>]) -> Result<Self> {
        for &(name, kind, cell) in fields {
            self.columns.try_push((name, Content::Numbers(kind, memory::collect(rows.iter().map(cell))?)))?;
        }
        Ok(Self { rows: rows.len(), ..self })
    }

    pub(super) fn with_texts<'t>(
        mut self,
        name: &'static str,
        texts: impl ExactSizeIterator<Item = &'t mut String>,
    ) -> Result<Self> {
        self.rows = texts.len();
        self.columns.try_push((name, Content::Texts(memory::collect(texts.map(std::mem::take))?)))?;
        Ok(self)
    }

    fn find(&self, name: &str) -> Outcome<&Content> {
        let found = self.columns.iter().find(|column| column.0 == name).ok_or_else(|| {
            let names: Vec<_> = self.columns.iter().map(|column| column.0).collect();
            Error::Parameter(format!("there is no column {name:?}; expected one of {}", names.join(", ")))
        })?;
        Ok(&found.1)
    }
}

/// Frees columns. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_columns_free(columns: Option<Box<cdtree_columns>>) {
    drop(columns);
}

/// Reads the length of each column, and their number.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_columns_get_shape(
    columns: Option<&cdtree_columns>,
    rows: Option<&mut MaybeUninit<usize>>,
    cols: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let all = required(columns, "columns")?;
        put(rows, "rows", all.rows).and(put(cols, "cols", all.columns.len()))
    })
}

/// Reads the name of column `col`, and its kind: "text", or else "number", "integer" or "label", which are all read as
/// numbers.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_columns_get_name(
    columns: Option<&cdtree_columns>,
    col: usize,
    name: Option<&mut MaybeUninit<cdtree_text>>,
    kind: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    guard(|| {
        let all = &required(columns, "columns")?.columns;
        let absent = || Error::Shape(format!("column {col} is out of range: there are {}", all.len()));
        let (own, content) = all.get(col).ok_or_else(absent)?;
        let word = if let Content::Numbers(word, _) = content { word } else { "text" };
        put(name, "name", (*own).into()).and(put(kind, "kind", word.into()))
    })
}

/// Writes the column of numbers that has this name. `places` is the number of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_columns_get_numbers(
    columns: Option<&cdtree_columns>,
    name: *const c_char,
    numbers: *mut f64,
    places: usize,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let (name, out) = unsafe { (text(name, "name")?, output(numbers, places, "numbers")?) };
        let Content::Numbers(_, own) = required(columns, "columns")?.find(name)? else {
            return Err(Error::Parameter(format!("column {name:?} holds texts, not numbers")).into());
        };
        check_places(places, own.len(), "numbers").map(|()| out.copy_from_slice(own))
    })
}

/// Lends the column of texts that has this name, until the columns are freed. `places` is the number of rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_columns_get_texts(
    columns: Option<&cdtree_columns>,
    name: *const c_char,
    texts: *mut cdtree_text,
    places: usize,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let (name, out) = unsafe { (text(name, "name")?, output(texts, places, "texts")?) };
        let Content::Texts(own) = required(columns, "columns")?.find(name)? else {
            return Err(Error::Parameter(format!("column {name:?} holds numbers, not texts")).into());
        };
        check_places(places, own.len(), "texts")?;
        out.iter_mut().zip(own).for_each(|(out, own)| *out = own.as_str().into());
        Ok(())
    })
}

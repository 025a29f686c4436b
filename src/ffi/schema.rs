//! Names and kinds of columns, and names of classes.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{
    check_places, optional_text, output, put, put_new, require_bookkeeping_room, required, texts,
};
use super::status::{Outcome, cdtree_status, guard};
use crate::error::ensure;
use crate::limits::MAX_COLUMNS;
use crate::{Column, ColumnKind, Error, Result, Schema, memory};

/// Borrowed UTF-8 that does not end in NUL. Print it with `printf("%.*s", (int)text.size, text.data)`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_text {
    /// Never NULL.
    pub data: *const c_char,
    /// In bytes.
    pub size: usize,
}

impl From<&str> for cdtree_text {
    fn from(text: &str) -> Self {
        // An empty `str` may dangle, which C's string functions do not allow.
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, size: text.len() }
    }
}

/// Says which columns are categorical, and names the columns, their categories, the target and its classes.
/// A tree keeps the schema that it was built with, and uses the names in exports and to code CSV files.
pub struct cdtree_schema(pub(super) Schema);

/// One column of a schema.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_column {
    /// Empty if it has none.
    pub name: cdtree_text,
    /// 1 if it holds category codes, 0 if numbers.
    pub categorical: i32,
    /// How many of the codes 0, 1, 2 and so on have names.
    pub categories: usize,
}

/// The whole of a schema.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_schema_info {
    /// The number of feature columns.
    pub cols: usize,
    /// The target's name; empty if it has none.
    pub target: cdtree_text,
    /// How many of the labels 0, 1, 2 and so on have names.
    pub class_names: usize,
}

impl cdtree_schema {
    fn index(&self, col: usize) -> Outcome<usize> {
        let cols = self.0.columns.len();
        if col < cols {
            return Ok(col);
        }
        Err(Error::Shape(format!("column {col} is out of range: the schema has {cols} columns")).into())
    }
}

/// `name` must be NULL, for none, or a C string.
unsafe fn copy_name(name: *const c_char) -> Outcome<String> {
    // SAFETY: the same contract.
    Ok(memory::string(unsafe { optional_text(name, "name") }?.unwrap_or(""))?)
}

/// `names` must be NULL or point to `count` C strings.
unsafe fn copy_names(names: *const *const c_char, count: usize, what: &'static str) -> Outcome<Vec<String>> {
    // SAFETY: the same contract.
    let names = unsafe { texts(names, count, what) }?;
    let mut copies = memory::with_capacity(count)?;
    for name in names {
        copies.push(memory::string(name)?);
    }
    Ok(copies)
}

/// `out` must be NULL or have `places` places.
unsafe fn lend_names(names: &[String], out: *mut cdtree_text, places: usize) -> Outcome {
    check_places(places, names.len(), "names")?;
    // SAFETY: the same contract.
    for (place, name) in unsafe { output(out, places, "names") }?.iter_mut().zip(names) {
        *place = name.as_str().into();
    }
    Ok(())
}

/// Makes a schema of `cols` unnamed numeric columns, for `cdtree_schema_free`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_schema_new(
    cols: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_schema>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            if cols > MAX_COLUMNS {
                Err(Error::Limit(format!("the schema has {cols} columns; the limit is {MAX_COLUMNS}")))?;
            }
            Ok(cdtree_schema(Schema::with_categorical(cols, &[])?))
        })
    })
}

/// Frees a schema. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_schema_free(schema: Option<Box<cdtree_schema>>) {
    drop(schema);
}

/// Describes column `col`, counted from 0. `name` may be NULL. If `categorical` is not 0 the column holds
/// codes, and `categories` may name the first `count` of them, from code 0 on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_set_column(
    schema: Option<&mut cdtree_schema>,
    col: usize,
    name: *const c_char,
    categorical: i32,
    categories: *const *const c_char,
    count: usize,
) -> cdtree_status {
    guard(|| {
        let schema = required(schema, "schema")?;
        let col = schema.index(col)?;
        let kind = if categorical == 0 { ColumnKind::Numeric } else { ColumnKind::Categorical };
        if kind == ColumnKind::Numeric && count > 0 {
            Err(Error::Parameter(format!("column {col} is numeric, but has {count} category names")))?;
        }
        // SAFETY: the header's rule on pointers.
        let (name, categories) = unsafe { (copy_name(name)?, copy_names(categories, count, "categories")?) };
        schema.0.columns[col] = Column { name, kind, categories };
        Ok(())
    })
}

/// Names the target (`name` may be NULL) and the first `count` labels, from label 0 on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_set_target(
    schema: Option<&mut cdtree_schema>,
    name: *const c_char,
    class_names: *const *const c_char,
    count: usize,
) -> cdtree_status {
    guard(|| {
        let schema = &mut required(schema, "schema")?.0;
        // SAFETY: the header's rule on pointers.
        let names = unsafe { (copy_name(name)?, copy_names(class_names, count, "class_names")?) };
        (schema.target, schema.class_names) = names;
        Ok(())
    })
}

/// Reads a schema's size and its target.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_schema_get_info(
    schema: Option<&cdtree_schema>,
    info: Option<&mut MaybeUninit<cdtree_schema_info>>,
) -> cdtree_status {
    guard(|| {
        let Schema { columns, target, class_names, .. } = &required(schema, "schema")?.0;
        let target = target.as_str().into();
        put(info, "info", cdtree_schema_info { cols: columns.len(), target, class_names: class_names.len() })
    })
}

/// Reads column `col`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_schema_get_column(
    schema: Option<&cdtree_schema>,
    col: usize,
    column: Option<&mut MaybeUninit<cdtree_column>>,
) -> cdtree_status {
    guard(|| {
        let schema = required(schema, "schema")?;
        let Column { name, kind, categories } = &schema.0.columns[schema.index(col)?];
        let (name, categorical) = (name.as_str().into(), (*kind == ColumnKind::Categorical).into());
        put(column, "column", cdtree_column { name, categorical, categories: categories.len() })
    })
}

/// Reads the names of column `col`'s categories. `places` is its `cdtree_column.categories`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_get_categories(
    schema: Option<&cdtree_schema>,
    col: usize,
    names: *mut cdtree_text,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let schema = required(schema, "schema")?;
        // SAFETY: the header's rule on pointers.
        unsafe { lend_names(&schema.0.columns[schema.index(col)?].categories, names, places) }
    })
}

/// Reads the names of the labels. `places` is `cdtree_schema_info.class_names`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_get_class_names(
    schema: Option<&cdtree_schema>,
    names: *mut cdtree_text,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { lend_names(&required(schema, "schema")?.0.class_names, names, places) })
}

/// Gives later builds a copy of `schema`. NULL goes back to unnamed numeric columns.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_set_schema(
    tree: Option<&mut cdtree_tree>,
    schema: Option<&cdtree_schema>,
) -> cdtree_status {
    guard(|| {
        require_bookkeeping_room()?;
        required(tree, "tree")?.schema = schema.map(|schema| schema.0.try_clone()).transpose()?.map(Arc::new);
        Ok(())
    })
}

/// Copies the schema of the built tree, for `cdtree_schema_free`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_schema(
    tree: Option<&cdtree_tree>,
    out: Option<&mut MaybeUninit<*mut cdtree_schema>>,
) -> cdtree_status {
    guard(|| put_new(out, || Ok(cdtree_schema(model_of(tree)?.schema().try_clone()?))))
}

/// Fails unless a table with schema `other` can go with a tree or a table with `schema`: it has the same columns
/// in the same order, and no code or label stands for different text. Tables from one reader always do.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_schema_check_match(
    schema: Option<&cdtree_schema>,
    other: Option<&cdtree_schema>,
) -> cdtree_status {
    guard(|| Ok(check_match(&required(schema, "schema")?.0, &required(other, "other")?.0)?))
}

fn check_match(expected: &Schema, found: &Schema) -> Result<()> {
    const ADVICE: &str = "read it with the same reader, or with one made from the tree's schema";
    let agree = |left: &[String], right: &[String]| left.iter().zip(right).all(|(left, right)| left == right);
    let (wanted, cols) = (expected.columns.len(), found.columns.len());
    ensure!(cols == wanted, Shape, "the table has {cols} columns, but {wanted} are expected");
    for (col, (expected, found)) in expected.columns.iter().zip(&found.columns).enumerate() {
        let (wanted, name) = (&expected.name, &found.name);
        ensure!(
            wanted.is_empty() || name.is_empty() || name == wanted,
            Shape,
            "the table's column {col} is {name:?}, but {wanted:?} is expected; {ADVICE}"
        );
        ensure!(
            expected.categories.is_empty() == found.categories.is_empty()
                && agree(&expected.categories, &found.categories),
            Data,
            "the table codes the text of column {col} differently; {ADVICE}"
        );
    }
    ensure!(
        agree(&expected.class_names, &found.class_names),
        Data,
        "the table codes its labels differently; {ADVICE}"
    );
    Ok(())
}

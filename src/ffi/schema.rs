//! Names and kinds of columns, and names of classes.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{
    check_places, optional_text, output, put, put_new, require_bookkeeping_room, required, text, texts,
};
use super::status::{Outcome, cdtree_status, guard};
use crate::limits::MAX_COLUMNS;
use crate::{Column, ColumnKind, DateOrder, Error, Schema, memory};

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

/// Says what each column holds, and names the columns, their categories, the target and its classes.
/// A tree keeps the schema that it was built with, and uses the names in exports and to read later CSV files and frames.
pub struct cdtree_schema(pub(super) Schema);

/// One column of a schema.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_column {
    /// Empty if it has none.
    pub name: cdtree_text,
    /// 1 if it holds the codes of categories or of ordered levels, and else 0; see `cdtree_schema_get_kind`.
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
    Ok(memory::strings(&unsafe { texts(names, count, what) }?)?)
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

/// Says what column `col` holds. It keeps its name, and the names of its codes if the kind has codes.
///
/// ```text
/// kind         a cell is                                         split by
/// numeric      a number                                          thresholds
/// categorical  a code                                            subsets or branches
/// ordered      a code, of levels that are named from the lowest  thresholds
/// datetime     seconds since 1970-01-01 00:00, in no zone        thresholds
/// instant      seconds since 1970-01-01 00:00 UTC                thresholds
/// time_of_day  seconds since midnight                            thresholds
/// duration     seconds                                           thresholds
/// identifier   never read
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_set_kind(
    schema: Option<&mut cdtree_schema>,
    col: usize,
    kind: *const c_char,
) -> cdtree_status {
    guard(|| {
        let schema = required(schema, "schema")?;
        // SAFETY: the header's rule on pointers.
        let (col, kind): (_, ColumnKind) = (schema.index(col)?, unsafe { text(kind, "kind") }?.parse()?);
        let column = &mut schema.0.columns[col];
        column.kind = kind;
        column.categories.retain(|_| kind.has_codes());
        Ok(())
    })
}

/// Changes one of the words that a tree keeps about its training table. Each may be "".
///
/// ```text
/// label_type  the type that a binding's labels had, such as "bool"
/// encoding    that of the first CSV file, for later files that do not show their own
/// date_order  "day_first" or "month_first", for later dates such as 03/04/2024
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_set_string(
    schema: Option<&mut cdtree_schema>,
    name: *const c_char,
    value: *const c_char,
) -> cdtree_status {
    guard(|| {
        let schema = &mut required(schema, "schema")?.0;
        // SAFETY: the header's rule on pointers.
        match unsafe { (text(name, "name")?, text(value, "value")?) } {
            ("label_type", value) => schema.label_type = memory::string(value)?,
            ("encoding", value) => schema.encoding = memory::string(value)?,
            ("date_order", value) => {
                schema.date_order = (!value.is_empty()).then(|| value.parse()).transpose()?
            }
            (name, _) => Err(unknown_word(name))?,
        }
        Ok(())
    })
}

/// Reads one of those words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_schema_get_string(
    schema: Option<&cdtree_schema>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    guard(|| {
        let schema = &required(schema, "schema")?.0;
        // SAFETY: the header's rule on pointers.
        let word = match unsafe { text(name, "name") }? {
            "label_type" => &schema.label_type,
            "encoding" => &schema.encoding,
            "date_order" => schema.date_order.map_or("", DateOrder::name),
            name => Err(unknown_word(name))?,
        };
        put(value, "value", word.into())
    })
}

fn unknown_word(name: &str) -> Error {
    Error::Parameter(format!("a schema has no {name:?}; expected label_type, encoding or date_order"))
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
        let (name, categorical) = (name.as_str().into(), kind.has_codes().into());
        put(column, "column", cdtree_column { name, categorical, categories: categories.len() })
    })
}

/// Reads the kind of column `col`; see `cdtree_schema_set_kind`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_schema_get_kind(
    schema: Option<&cdtree_schema>,
    col: usize,
    kind: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    guard(|| {
        let schema = required(schema, "schema")?;
        put(kind, "kind", schema.0.columns[schema.index(col)?].kind.name().into())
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
    guard(|| Ok(required(schema, "schema")?.0.check_match(&required(other, "other")?.0)?))
}

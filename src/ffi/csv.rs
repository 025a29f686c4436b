//! The CSV reader.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use super::pointers::{file_path, input, optional_text, put, put_new, required};
use super::schema::cdtree_schema;
use super::status::{Outcome, cdtree_status, guard};
use super::views::{cdtree_cell_types, cdtree_dataset, cdtree_matrix};
use crate::csv::{ColumnRef, Header, Options, Reader, Table, TargetColumn, TargetKind, TargetValues};
use crate::{Error, memory};

/// Reads CSV files that share their columns. The first file sets each column's kind, and later files get the
/// same codes for the same text.
pub struct cdtree_csv_reader(Reader);

/// The contents of a CSV file.
pub struct cdtree_table(Table);

/// Whether the first row names the columns.
#[repr(C)]
pub enum cdtree_csv_headers {
    /// Decided by comparing it with the rows under it.
    CDTREE_HEADER_AUTO = 0,
    /// It holds names.
    CDTREE_HEADER_PRESENT = 1,
    /// It holds data.
    CDTREE_HEADER_ABSENT = 2,
}

/// How the target column is read.
#[repr(C)]
pub enum cdtree_csv_targets {
    /// As labels if it holds text or whole numbers, else as values.
    CDTREE_TARGET_AUTO = 0,
    /// As class labels. Whole numbers keep their values, and text is coded 0, 1, 2 and so on in sorted order.
    CDTREE_TARGET_LABELS = 1,
    /// As numbers, for regression.
    CDTREE_TARGET_VALUES = 2,
    /// The file holds features only.
    CDTREE_TARGET_NONE = 3,
}

/// A column of a CSV file.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_csv_column {
    /// Its name in the header, or NULL to go by `index`.
    pub name: *const c_char,
    /// Its position from 0, counting the target too.
    pub index: usize,
}

/// What a caller may say about a file. Whatever is left 0 or NULL is worked out from the file.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_csv_options {
    /// One of `cdtree_csv_headers`.
    pub header: i32,
    /// One of `cdtree_csv_targets`.
    pub target_kind: i32,
    /// The column to predict; NULL for the last.
    pub target: *const cdtree_csv_column,
    /// Columns to read as categories even if they hold numbers.
    pub categorical: *const cdtree_csv_column,
    /// Their number.
    pub categorical_count: usize,
    /// Columns in which a word is an error.
    pub numeric: *const cdtree_csv_column,
    /// Their number.
    pub numeric_count: usize,
    /// The ASCII character between cells.
    pub delimiter: u8,
    /// '.' or ','.
    pub decimal_mark: u8,
    /// A label of the WHATWG Encoding Standard, such as "gbk" or "windows-1252".
    pub encoding: *const c_char,
    /// The most threads to use.
    pub threads: usize,
}

/// The entry of `choices` that a C enum stands for.
fn choose<T: Copy>(choices: &[T], value: i32, name: &str) -> Outcome<T> {
    let choice = usize::try_from(value).ok().and_then(|index| choices.get(index).copied());
    let last = choices.len() - 1;
    Ok(choice.ok_or_else(|| Error::Parameter(format!("{name} is {value}; it must be from 0 to {last}")))?)
}

impl cdtree_csv_column {
    /// The name must be NULL or a C string.
    unsafe fn convert(&self) -> Outcome<ColumnRef> {
        // SAFETY: the same contract.
        Ok(match unsafe { optional_text(self.name, "a column's name") }? {
            Some(name) => ColumnRef::Name(memory::string(name)?),
            None => ColumnRef::Index(self.index),
        })
    }
}

/// `start` must be NULL or point to `count` columns, whose names are NULL or C strings.
unsafe fn column_list(
    start: *const cdtree_csv_column,
    count: usize,
    name: &'static str,
) -> Outcome<Vec<ColumnRef>> {
    // SAFETY: the same contract.
    let given = unsafe { input(start, count, name) }?;
    let mut columns = memory::with_capacity(count)?;
    for column in given {
        // SAFETY: the same contract.
        columns.push(unsafe { column.convert() }?);
    }
    Ok(columns)
}

impl cdtree_csv_options {
    /// The pointers must be valid.
    unsafe fn convert(&self) -> Outcome<Options> {
        let kinds = [Some(TargetKind::Auto), Some(TargetKind::Labels), Some(TargetKind::Numbers), None];
        let kind = choose(&kinds, self.target_kind, "target_kind")?;
        // SAFETY: the same contract.
        unsafe {
            Ok(Options {
                header: choose(&[Header::Auto, Header::Present, Header::Absent], self.header, "header")?,
                target: match (kind, self.target.as_ref()) {
                    (Some(_), Some(column)) => TargetColumn::Column(column.convert()?),
                    (Some(_), None) => TargetColumn::Last,
                    (None, None) => TargetColumn::None,
                    (None, Some(_)) => {
                        Err(Error::Parameter("target is set, but target_kind says there is none".into()))?
                    }
                },
                target_kind: kind.unwrap_or_default(),
                categorical: column_list(self.categorical, self.categorical_count, "categorical")?,
                numeric: column_list(self.numeric, self.numeric_count, "numeric")?,
                delimiter: Some(self.delimiter).filter(|&byte| byte != 0),
                decimal_mark: Some(self.decimal_mark).filter(|&byte| byte != 0),
                encoding: optional_text(self.encoding, "encoding")?.map(memory::string).transpose()?,
                threads: self.threads,
                ..Options::default()
            })
        }
    }
}

/// The pointers in `options` must be valid.
unsafe fn prepared<'r>(
    reader: Option<&'r mut cdtree_csv_reader>,
    options: Option<&cdtree_csv_options>,
) -> Outcome<&'r mut Reader> {
    let reader = &mut required(reader, "reader")?.0;
    // SAFETY: the same contract.
    let options = options.map(|options| unsafe { options.convert() }).transpose()?.unwrap_or_default();
    reader.options = Options { ignored: std::mem::take(&mut reader.options.ignored), ..options };
    Ok(reader)
}

/// Makes a reader, for `cdtree_csv_reader_free`. `schema` may be NULL. Pass a tree's (`cdtree_get_schema`) to
/// read files for that tree: columns and categories are then matched to it by name.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_csv_reader_new(
    schema: Option<&cdtree_schema>,
    out: Option<&mut MaybeUninit<*mut cdtree_csv_reader>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let reader = schema.map(|schema| Reader::with_schema(Options::default(), &schema.0));
            Ok(cdtree_csv_reader(reader.transpose()?.unwrap_or_default()))
        })
    })
}

/// Has the reader leave these columns out, such as a row number or what is known only afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_csv_reader_set_ignored(
    reader: Option<&mut cdtree_csv_reader>,
    columns: *const cdtree_csv_column,
    count: usize,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        required(reader, "reader")?.0.options.ignored = unsafe { column_list(columns, count, "columns") }?;
        Ok(())
    })
}

/// Frees a reader; its tables live on. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_csv_reader_free(reader: Option<Box<cdtree_csv_reader>>) {
    drop(reader);
}

/// Reads a file into a table, for `cdtree_table_free`. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_csv_read(
    reader: Option<&mut cdtree_csv_reader>,
    path: *const c_char,
    options: Option<&cdtree_csv_options>,
    out: Option<&mut MaybeUninit<*mut cdtree_table>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| put_new(out, || unsafe { Ok(cdtree_table(prepared(reader, options)?.read(file_path(path)?)?)) }))
}

/// Like `cdtree_csv_read`, from a file's contents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_csv_read_bytes(
    reader: Option<&mut cdtree_csv_reader>,
    bytes: *const u8,
    size: usize,
    options: Option<&cdtree_csv_options>,
    out: Option<&mut MaybeUninit<*mut cdtree_table>>,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        put_new(out, || unsafe {
            Ok(cdtree_table(prepared(reader, options)?.read_bytes(input(bytes, size, "bytes")?)?))
        })
    })
}

/// Frees a table. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_table_free(table: Option<Box<cdtree_table>>) {
    drop(table);
}

/// Copies `count` of the table's `rows`, in that order, into a table with the same schema, for `cdtree_table_free`.
/// Rows count from 0, and one may come more than once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_table_subset(
    table: Option<&cdtree_table>,
    rows: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_table>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            // SAFETY: the header's rule on pointers.
            let rows = unsafe { input(rows, count, "rows") }?;
            Ok(cdtree_table(required(table, "table")?.0.subset(rows)?))
        })
    })
}

/// Lends the table's rows, for `cdtree_fit` or for predicting. `x` is dense, row-major and of doubles. With no
/// target, `labels` and `values` are both NULL.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_table_get_dataset(
    table: Option<&cdtree_table>,
    dataset: Option<&mut MaybeUninit<cdtree_dataset>>,
) -> cdtree_status {
    guard(|| {
        let Table { x, y, .. } = &required(table, "table")?.0;
        let (labels, values, y_count) = match y {
            TargetValues::None => (ptr::null(), ptr::null(), 0),
            TargetValues::Labels(labels) => (labels.as_ptr(), ptr::null(), labels.len()),
            TargetValues::Numbers(values) => (ptr::null(), values.as_ptr(), values.len()),
        };
        let x = cdtree_matrix {
            data: x.as_ptr().cast(),
            cell_type: cdtree_cell_types::CDTREE_DOUBLE as i32,
            rows: x.nrows(),
            cols: x.ncols(),
            row_stride: x.ncols() as isize,
            col_stride: 1,
        };
        put(
            dataset,
            "dataset",
            cdtree_dataset { x, labels, values, y_count, weights: ptr::null(), weight_count: 0 },
        )
    })
}

/// Copies the table's schema, for `cdtree_set_schema` and then `cdtree_schema_free`. Without it a tree would
/// read the table's categories as numbers.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_table_get_schema(
    table: Option<&cdtree_table>,
    out: Option<&mut MaybeUninit<*mut cdtree_schema>>,
) -> cdtree_status {
    guard(|| put_new(out, || Ok(cdtree_schema(required(table, "table")?.0.schema.try_clone()?))))
}

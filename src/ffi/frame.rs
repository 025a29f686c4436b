//! Tables of typed columns.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use arrow_array::ArrayRef;
use ndarray::{ArrayView1, Axis};

use super::arrow;
use super::pointers::{check_places, optional_text, output, put, put_new, required, sized, text, texts};
use super::schema::{cdtree_schema, cdtree_text};
use super::status::{Outcome, cdtree_status, guard};
use super::views::cdtree_cell_types::{self, *};
use super::views::{cdtree_cell_type, cdtree_matrix};
use crate::data::{ColumnKind, Frame, Matrix, Series, Text, TimeUnit};
use crate::{Error, memory};

const MAX_NESTED_DICTIONARIES: usize = 4;

/// Columns of numbers, times, text and categories, for any call that takes a `cdtree_matrix`.
///
/// A build gives each column its kind. Later frames follow the tree's kinds, and are matched to it by the names of
/// their columns and categories. A frame reads its cells where they lie, so they must outlive it, unchanged.
#[derive(Default)]
pub struct cdtree_frame {
    // These two borrow from the caller, and from the third, which is dropped last.
    columns: Frame<'static>,
    target: Option<Series<'static>>,
    arrow_arrays: Vec<ArrayRef>,
}

/// One column of a frame.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_array {
    /// `sizeof(cdtree_array)`.
    pub size: usize,
    /// Its name, or NULL.
    pub name: *const c_char,
    /// One of `cdtree_cell_types`.
    pub cell_type: cdtree_cell_type,
    /// The first cell.
    pub data: *const c_void,
    /// The number of cells.
    pub rows: usize,
    /// The step to the next cell, in cells; 0 stands for 1. It may be negative.
    pub stride: isize,
    /// Unless NULL, a byte for each row, which is not 0 where the cell is missing.
    pub missing: *const u8,
    /// Unless NULL, what the column is, whatever its cells suggest; see `cdtree_schema_set_kind`.
    pub kind: *const c_char,
    /// For CDTREE_INT64 cells of a `kind` of time, their unit: "D", "s", "ms", "us" or "ns". INT64_MIN is missing.
    /// With NULL, numbers of any type are seconds.
    pub unit: *const c_char,
    /// Unless NULL, the cells are row numbers of this array, which has the values; any other, such as -1, is
    /// missing. If `kind` is
    /// "ordered", the values are the levels, lowest first.
    pub dictionary: *const cdtree_array,
    /// Not 0 if the source holds nothing but text, as a file does. Whole numbers in text are then numbers, not codes.
    pub only_text: i32,
}

/// A C string, which any thread may read.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct SharedString(*const c_char);

// SAFETY: a frame only reads its strings, which the caller keeps unchanged.
unsafe impl Sync for SharedString {}

impl cdtree_array {
    /// The cells must be of type `T`, and last unchanged for `'a`.
    unsafe fn cells<'a, T>(
        &self,
        start: *const c_void,
        stride: isize,
        name: &'static str,
    ) -> Outcome<ArrayView1<'a, T>> {
        let row_stride = if stride == 0 { 1 } else { stride };
        let matrix =
            cdtree_matrix { data: start, cell_type: 0, rows: self.rows, cols: 1, row_stride, col_stride: 1 };
        // SAFETY: the same contract.
        Ok(unsafe { matrix.typed_view(name) }?.remove_axis(Axis(1)))
    }

    /// The pointers must be valid, and the cells last unchanged for `'a`, as must what is added to `arrow_arrays`.
    unsafe fn series<'a>(&self, arrow_arrays: &mut Vec<ArrayRef>, depth: usize) -> Outcome<Series<'a>> {
        // SAFETY: the same contract, and the caller states the cells' type.
        unsafe {
            macro_rules! cells {
                ($cell:ty) => {
                    self.cells::<$cell>(self.data, self.stride, "a column's data")?
                };
            }
            let kind: Option<ColumnKind> = optional_text(self.kind, "kind")?.map(str::parse).transpose()?;
            let mut series = match (cdtree_cell_types::of(self.cell_type), optional_text(self.unit, "unit")?)
            {
                (Some(CDTREE_INT64), Some(unit)) => {
                    Series::times(cells!(i64), time_unit(unit)?, kind.unwrap_or_default())?
                }
                (_, Some(_)) => Err(Error::Parameter("a column with a unit must be of CDTREE_INT64".into()))?,
                (Some(CDTREE_FLOAT), _) => Series::numbers(cells!(f32)),
                (Some(CDTREE_DOUBLE), _) => Series::numbers(cells!(f64)),
                (Some(CDTREE_INT8), _) => Series::numbers(cells!(i8)),
                (Some(CDTREE_INT16), _) => Series::numbers(cells!(i16)),
                (Some(CDTREE_INT32), _) => Series::numbers(cells!(i32)),
                (Some(CDTREE_INT64), _) => Series::numbers(cells!(i64)),
                (Some(CDTREE_UINT8), _) => Series::numbers(cells!(u8)),
                (Some(CDTREE_UINT16), _) => Series::numbers(cells!(u16)),
                (Some(CDTREE_UINT32), _) => Series::numbers(cells!(u32)),
                (Some(CDTREE_UINT64), _) => Series::numbers(cells!(u64)),
                (Some(CDTREE_BOOL), _) => Series::boolean_bytes(cells!(u8)),
                (Some(CDTREE_STRING), _) => {
                    let strings = cells!(SharedString);
                    let bytes = move |row| {
                        Some(strings[row].0)
                            .filter(|start| !start.is_null())
                            .map(|start| CStr::from_ptr(start).to_bytes())
                    };
                    Series::utf8(self.rows, bytes)
                }
                (Some(CDTREE_ARROW), _) => arrow::column(self.data.cast_mut(), arrow_arrays)?,
                (Some(CDTREE_MISSING), _) => Series::computed(self.rows, |_| f64::NAN),
                (Some(CDTREE_FRAME | CDTREE_SPARSE) | None, _) => {
                    Err(Error::Parameter(format!("a column cannot have cell_type {}", self.cell_type)))?
                }
            };
            if !self.dictionary.is_null() {
                if depth == MAX_NESTED_DICTIONARIES {
                    Err(Error::Parameter(format!("dictionaries are nested more than {depth} deep")))?;
                }
                series = Series::dictionary(
                    series,
                    sized(self.dictionary, 0, "dictionary")?.series(arrow_arrays, depth + 1)?,
                )?;
            }
            if !self.missing.is_null() {
                let missing =
                    Self { rows: series.rows(), ..*self }.cells::<u8>(self.missing.cast(), 1, "missing")?;
                series = series.with_missing(move |row| missing[row] != 0);
            }
            if let Some(name) = optional_text(self.name, "a column's name")? {
                series = series.named(memory::string(name)?);
            }
            kind.into_iter().for_each(|kind| series.declare(kind));
            Ok(series.with_text(if self.only_text == 0 { Text::Chosen } else { Text::Only }))
        }
    }
}

fn time_unit(name: &str) -> Outcome<TimeUnit> {
    Ok(match name {
        "D" => TimeUnit::Day,
        "s" => TimeUnit::Second,
        "ms" => TimeUnit::Millisecond,
        "us" => TimeUnit::Microsecond,
        "ns" => TimeUnit::Nanosecond,
        _ => Err(Error::Parameter(format!("unknown unit {name:?}; expected D, s, ms, us or ns")))?,
    })
}

impl cdtree_frame {
    /// The frame, if `matrix` still has its shape.
    pub(super) fn view(&self, matrix: &cdtree_matrix, name: &str) -> Outcome<Matrix<'_>> {
        if (matrix.rows, matrix.cols) != (self.columns.rows(), self.columns.columns().len()) {
            Err(Error::Shape(format!(
                "{name} does not have its frame's shape; call cdtree_frame_get_matrix again"
            )))?;
        }
        Ok(Matrix::Frame(&self.columns))
    }

    fn index(&self, col: usize) -> Outcome<usize> {
        let cols = self.columns.columns().len();
        if col >= cols {
            Err(Error::Shape(format!("column {col} is out of range: the frame has {cols} columns")))?;
        }
        Ok(col)
    }

    fn target(&self, places: usize, name: &str) -> Outcome<&Series<'_>> {
        let target =
            self.target.as_ref().ok_or_else(|| Error::Shape("the frame has no target; set one".into()))?;
        check_places(places, target.rows(), name).map(|()| target)
    }
}

/// Makes a frame with no columns, for `cdtree_frame_free`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_frame_new(out: Option<&mut MaybeUninit<*mut cdtree_frame>>) -> cdtree_status {
    guard(|| put_new(out, || Ok(cdtree_frame::default())))
}

/// Frees a frame, and releases the Arrow arrays that it holds. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_frame_free(frame: Option<Box<cdtree_frame>>) {
    drop(frame);
}

/// Adds `count` columns, as long as those before. The frame keeps their `data` and `missing`, and nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_frame_add(
    frame: Option<&mut cdtree_frame>,
    columns: *const cdtree_array,
    count: usize,
) -> cdtree_status {
    guard(|| {
        let frame = required(frame, "frame")?;
        let mut added = Frame::room_for(count)?;
        for index in 0..count {
            // SAFETY: the header's rule on pointers, and the frame's on its cells.
            added.push(unsafe { sized(columns, index, "columns")?.series(&mut frame.arrow_arrays, 0) }?);
        }
        Ok(frame.columns.extend(added)?)
    })
}

/// Adds the columns of a table from Arrow's C stream interface, without copying them. `stream` is a
/// `struct ArrowArrayStream *`. The call reads it to its end and releases it, even if it then fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_frame_add_arrow(
    frame: Option<&mut cdtree_frame>,
    stream: *mut c_void,
) -> cdtree_status {
    guard(|| {
        let frame = required(frame, "frame")?;
        // SAFETY: the header's rule on pointers; the frame keeps the arrays for as long as their columns.
        Ok(frame.columns.extend(unsafe { arrow::table(stream, &mut frame.arrow_arrays) }?)?)
    })
}

/// Finds a column by its name, in any letter case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_frame_find(
    frame: Option<&cdtree_frame>,
    name: *const c_char,
    col: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| put(col, "col", required(frame, "frame")?.columns.find(unsafe { text(name, "name") }?)?))
}

/// Reads the name of column `col`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_frame_get_name(
    frame: Option<&cdtree_frame>,
    col: usize,
    name: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    guard(|| {
        let frame = required(frame, "frame")?;
        put(name, "name", frame.columns.columns()[frame.index(col)?].name().into())
    })
}

/// Says what column `col` is, whatever its cells suggest; see `cdtree_schema_set_kind`. An "ordered" column takes
/// `count` `levels`, lowest first, unless its dictionary has them. Other kinds take none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_frame_declare(
    frame: Option<&mut cdtree_frame>,
    col: usize,
    kind: *const c_char,
    levels: *const *const c_char,
    count: usize,
) -> cdtree_status {
    guard(|| {
        let frame = required(frame, "frame")?;
        // SAFETY: the header's rule on pointers.
        let (kind, levels) = unsafe { (text(kind, "kind")?.parse()?, texts(levels, count, "levels")?) };
        let series = frame.columns.column_mut(frame.index(col)?);
        match kind {
            ColumnKind::Ordered => series.declare_levels(&levels)?,
            _ if count == 0 => series.declare(kind),
            _ => Err(Error::Parameter(format!("column {col} is {}, but has {count} levels", kind.name())))?,
        }
        Ok(())
    })
}

/// Takes column `col` out of the features, to be the target. The later columns move up by one.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_frame_set_target(frame: Option<&mut cdtree_frame>, col: usize) -> cdtree_status {
    guard(|| {
        let frame = required(frame, "frame")?;
        if frame.target.is_some() {
            Err(Error::Parameter("the frame has a target already".into()))?;
        }
        frame.target = Some(frame.columns.remove(frame.index(col)?));
        Ok(())
    })
}

/// Lends the features, until the frame is changed or freed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_frame_get_matrix(
    frame: Option<&cdtree_frame>,
    x: Option<&mut MaybeUninit<cdtree_matrix>>,
) -> cdtree_status {
    guard(|| {
        let frame = required(frame, "frame")?;
        let (data, rows, cols) =
            (std::ptr::from_ref(frame).cast(), frame.columns.rows(), frame.columns.columns().len());
        put(
            x,
            "x",
            cdtree_matrix { data, cell_type: CDTREE_FRAME as i32, rows, cols, row_stride: 0, col_stride: 0 },
        )
    })
}

/// Writes the target as labels, one for each of `places` rows. Whole numbers keep their values. Text is matched to the
/// class names of `schema`, which gains those that are new, and the target's name.
///
/// To build a tree, start from a schema of 0 columns, and then give it to `cdtree_set_schema`. To score one, pass its
/// own (`cdtree_get_schema`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_frame_get_labels(
    frame: Option<&cdtree_frame>,
    schema: Option<&mut cdtree_schema>,
    labels: *mut i32,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let (target, schema) =
            (required(frame, "frame")?.target(places, "labels")?, &mut required(schema, "schema")?.0);
        let mut class_names = memory::strings(&schema.class_names)?;
        // SAFETY: the header's rule on pointers.
        unsafe { output(labels, places, "labels") }?.copy_from_slice(&target.labels(&mut class_names)?);
        schema.name_target(target.name())?;
        schema.class_names = class_names;
        Ok(())
    })
}

/// Writes the target as numbers, one for each of `places` rows. `schema`, unless NULL, gains the target's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_frame_get_values(
    frame: Option<&cdtree_frame>,
    schema: Option<&mut cdtree_schema>,
    values: *mut f64,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let target = required(frame, "frame")?.target(places, "values")?;
        // SAFETY: the header's rule on pointers.
        unsafe { output(values, places, "values") }?.copy_from_slice(&target.values()?);
        Ok(schema.map_or(Ok(()), |schema| schema.0.name_target(target.name()))?)
    })
}

//! Descriptions of callers' arrays.

use std::ffi::c_void;

use ndarray::{ArrayView2, Axis, ShapeBuilder};

use self::cdtree_cell_types::*;
use super::frame::cdtree_frame;
use super::pointers::{check_array, input};
use super::sparse::cdtree_sparse;
use super::status::{Fault, Outcome};
use crate::{Dataset, Error, Matrix, Target};

/// One of `cdtree_cell_types`.
pub type cdtree_cell_type = i32;

/// The types of cells. A `cdtree_matrix` takes the first two and the last two, and a `cdtree_array` all but the last two.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum cdtree_cell_types {
    /// `float`
    CDTREE_FLOAT = 0,
    /// `double`
    CDTREE_DOUBLE = 1,
    /// `int8_t`
    CDTREE_INT8 = 2,
    /// `int16_t`
    CDTREE_INT16 = 3,
    /// `int32_t`
    CDTREE_INT32 = 4,
    /// `int64_t`
    CDTREE_INT64 = 5,
    /// `uint8_t`
    CDTREE_UINT8 = 6,
    /// `uint16_t`
    CDTREE_UINT16 = 7,
    /// `uint32_t`
    CDTREE_UINT32 = 8,
    /// `uint64_t`
    CDTREE_UINT64 = 9,
    /// A byte, of which 0 is false.
    CDTREE_BOOL = 10,
    /// `const char *`, of which NULL is missing.
    CDTREE_STRING = 11,
    /// `data` is a `struct ArrowArrayStream` of the one column, taken over as by `cdtree_frame_add_arrow`.
    CDTREE_ARROW = 12,
    /// Every cell is missing, and `data` is not read.
    CDTREE_MISSING = 13,
    /// `data` is a `cdtree_frame`; see `cdtree_frame_get_matrix`.
    CDTREE_FRAME = 1000,
    /// `data` is a `cdtree_sparse`; see `cdtree_sparse_get_matrix`.
    CDTREE_SPARSE = 1001,
}

impl cdtree_cell_types {
    pub(super) fn of(cell_type: cdtree_cell_type) -> Option<Self> {
        let all = [
            CDTREE_FLOAT,
            CDTREE_DOUBLE,
            CDTREE_FRAME,
            CDTREE_SPARSE,
            CDTREE_INT8,
            CDTREE_INT16,
            CDTREE_INT32,
            CDTREE_INT64,
            CDTREE_UINT8,
            CDTREE_UINT16,
            CDTREE_UINT32,
            CDTREE_UINT64,
            CDTREE_BOOL,
            CDTREE_STRING,
            CDTREE_ARROW,
            CDTREE_MISSING,
        ];
        all.into_iter().find(|&known| known as i32 == cell_type)
    }
}

/// A view of rows by columns, read in place. Cell (r, c) is `data[r * row_stride + c * col_stride]`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_matrix {
    /// Cell (0, 0).
    pub data: *const c_void,
    /// CDTREE_FLOAT, CDTREE_DOUBLE, CDTREE_FRAME or CDTREE_SPARSE.
    pub cell_type: cdtree_cell_type,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// The step to the next row, in cells, not bytes. It may be negative or 0.
    pub row_stride: isize,
    /// The step to the next column, likewise.
    pub col_stride: isize,
}

/// Rows with their answers. Set one of `labels` and `values`, and leave the other NULL.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_dataset {
    /// The features.
    pub x: cdtree_matrix,
    /// Class labels, for classification. Any numbers will do.
    pub labels: *const i32,
    /// Finite targets, for regression.
    pub values: *const f64,
    /// The length of `labels` or `values`, which must equal `x.rows`. With `cdtree_set_output_count`, they hold each
    /// row's outputs side by side, and it is that many times as long.
    pub y_count: usize,
    /// Finite and not negative; a row of weight 0 is absent. NULL gives every row weight 1.
    pub weights: *const f64,
    /// The length of `weights`: `x.rows`, or 0 with NULL.
    pub weight_count: usize,
}

impl cdtree_matrix {
    /// Each cell that the view describes must be readable, and stay unchanged, during `'a`.
    pub(super) unsafe fn view<'a>(&self, name: &'static str) -> Outcome<Matrix<'a>> {
        // SAFETY: the same contract, and the caller states the cells' type.
        unsafe {
            match cdtree_cell_types::of(self.cell_type) {
                Some(CDTREE_FLOAT) => self.typed_view(name).map(Matrix::F32),
                Some(CDTREE_DOUBLE) => self.typed_view(name).map(Matrix::F64),
                Some(CDTREE_FRAME) => input(self.data.cast::<cdtree_frame>(), 1, name)?[0].view(self, name),
                Some(CDTREE_SPARSE) => input(self.data.cast::<cdtree_sparse>(), 1, name)?[0].view(self, name),
                _ => Err(Fault::Core(Error::Parameter(format!(
                    "{name} has cell_type {}; expected CDTREE_FLOAT (0), CDTREE_DOUBLE (1), CDTREE_FRAME or CDTREE_SPARSE",
                    self.cell_type
                )))),
            }
        }
    }

    /// Has the contract of [`view`](Self::view), for cells of type `T`.
    pub(super) unsafe fn typed_view<'a, T>(&self, name: &'static str) -> Outcome<ArrayView2<'a, T>> {
        let Self { rows, cols, row_stride, col_stride, .. } = *self;
        let too_large = || {
            Error::Limit(format!(
                "{name}, of {rows} rows by {cols} columns, is larger than the address space"
            ))
        };
        if rows == 0 || cols == 0 {
            return Ok(ArrayView2::from_shape((rows, cols), &[]).map_err(|_| too_large())?);
        }
        let axes = [(rows, row_stride), (cols, col_stride)];
        let spans = axes.map(|(len, stride)| (len - 1).saturating_mul(stride.unsigned_abs()));
        let cells = spans[0].saturating_add(spans[1]).saturating_add(1).max(rows.saturating_mul(cols));
        if cells > isize::MAX as usize / size_of::<T>() {
            return Err(too_large().into());
        }
        let first = self.data.cast::<T>();
        check_array(first, cells, name)?;

        // ndarray starts from the lowest address, with no negative stride.
        let backward = || (0..2).filter(|&axis| axes[axis].1 < 0);
        let lowest = first.wrapping_sub(backward().map(|axis| spans[axis]).sum());
        let steps = axes.map(|(len, stride)| if len == 1 { 1 } else { stride.unsigned_abs() });
        // SAFETY: the sizes fit an `isize`, the pointer is aligned, and the caller vouches for the cells.
        let mut view = unsafe { ArrayView2::from_shape_ptr([rows, cols].strides(steps), lowest) };
        backward().for_each(|axis| view.invert_axis(Axis(axis)));
        Ok(view)
    }
}

/// What messages call a dataset's x, y and weights.
pub(super) type Names = [&'static str; 3];
pub(super) const TRAINING: Names = ["x", "y", "weights"];
pub(super) const VALIDATION: Names = ["validation x", "validation y", "validation weights"];

impl cdtree_dataset {
    /// Each array that the dataset describes must be readable, and stay unchanged, during `'a`.
    pub(super) unsafe fn view<'a>(&self, [x, y, weights]: Names, outputs: usize) -> Outcome<Dataset<'a>> {
        if !self.labels.is_null() && !self.values.is_null() {
            return Err(Error::Parameter(format!("{y} has both labels and values; set only one")).into());
        }
        let weighted = !self.weights.is_null() || self.weight_count > 0;
        // SAFETY: the same contract.
        unsafe {
            Ok(Dataset {
                x: self.x.view(x)?,
                y: if self.values.is_null() {
                    Target::LabelColumns(in_rows(input(self.labels, self.y_count, y)?, outputs, y)?)
                } else {
                    Target::ValueColumns(in_rows(input(self.values, self.y_count, y)?, outputs, y)?)
                },
                weights: weighted
                    .then(|| input(self.weights, self.weight_count, weights))
                    .transpose()?
                    .map(Into::into),
            })
        }
    }
}

fn in_rows<'a, T>(cells: &'a [T], outputs: usize, name: &str) -> Outcome<ArrayView2<'a, T>> {
    let (count, outputs) = (cells.len(), outputs.max(1));
    let rows =
        ArrayView2::from_shape((count / outputs, outputs), cells).ok().filter(|rows| rows.len() == count);
    Ok(rows.ok_or_else(|| {
        Error::Shape(format!("{name} has {count} cells, which are not rows of {outputs} outputs"))
    })?)
}

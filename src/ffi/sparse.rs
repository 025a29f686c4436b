//! Sparse matrices.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::pointers::{input, put, put_new, required, sized};
use super::status::{Outcome, cdtree_status, guard};
use super::views::cdtree_cell_types::{self, *};
use super::views::{cdtree_cell_type, cdtree_matrix};
use crate::Error;
use crate::data::{Matrix, Sparse, SparseIndex, Value};

/// A checked sparse matrix, for any call that takes a `cdtree_matrix`. It gives the same trees and predictions as its
/// dense form. It reads its arrays where they lie, so they must outlive it, unchanged.
pub struct cdtree_sparse(Sparse<'static>);

/// Compressed sparse rows (CSR): row r has `values[i]` in column `indices[i]`, for each i from `offsets[r]` up to, but
/// not including, `offsets[r + 1]`. With `by_columns` (CSC), rows and columns change places.
///
/// A cell that is not stored is 0, and a stored NaN is missing. Indices may come in any order, and the values of one
/// that repeats are added up.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_sparse_arrays {
    /// `sizeof(cdtree_sparse_arrays)`.
    pub size: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub cols: usize,
    /// 0 for CSR, and anything else for CSC.
    pub by_columns: i32,
    /// That of `offsets` and `indices`: CDTREE_INT32, CDTREE_INT64, CDTREE_UINT32 or CDTREE_UINT64.
    pub index_type: cdtree_cell_type,
    /// That of `values`: CDTREE_FLOAT or CDTREE_DOUBLE.
    pub cell_type: cdtree_cell_type,
    /// One more than there are rows, or with `by_columns`, columns.
    pub offsets: *const c_void,
    /// `count` indices, from 0.
    pub indices: *const c_void,
    /// `count` values.
    pub values: *const c_void,
    /// The length of `indices` and of `values`.
    pub count: usize,
}

impl cdtree_sparse_arrays {
    /// The arrays must be of these types and of their stated lengths, and last unchanged for `'a`.
    unsafe fn typed<'a, I: SparseIndex, T: Value>(&self) -> Outcome<Sparse<'a>> {
        let (lines, make): (_, fn(_, _, _, _) -> _) =
            if self.by_columns == 0 { (self.rows, Sparse::csr) } else { (self.cols, Sparse::csc) };
        // SAFETY: the same contract.
        unsafe {
            Ok(make(
                (self.rows, self.cols),
                input(self.offsets.cast::<I>(), lines.saturating_add(1), "offsets")?,
                input(self.indices.cast::<I>(), self.count, "indices")?,
                input(self.values.cast::<T>(), self.count, "values")?,
            )?)
        }
    }
}

impl cdtree_sparse {
    /// The sparse matrix, if `matrix` has its shape.
    pub(super) fn view(&self, matrix: &cdtree_matrix, name: &str) -> Outcome<Matrix<'_>> {
        if (matrix.rows, matrix.cols) != (self.0.rows(), self.0.columns()) {
            Err(Error::Shape(format!(
                "{name} does not have the shape that cdtree_sparse_get_matrix gave it"
            )))?;
        }
        Ok(Matrix::Sparse(&self.0))
    }
}

/// Checks every offset and index, and makes a sparse matrix for `cdtree_sparse_free`. On failure `*out` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_sparse_new(
    arrays: *const cdtree_sparse_arrays,
    out: Option<&mut MaybeUninit<*mut cdtree_sparse>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers, and the sparse matrix's on its arrays.
    let make = || unsafe {
        let arrays = sized(arrays, 0, "arrays")?;
        match [arrays.index_type, arrays.cell_type].map(cdtree_cell_types::of) {
            [Some(CDTREE_INT32 | CDTREE_UINT32), Some(CDTREE_FLOAT)] => arrays.typed::<u32, f32>(),
            [Some(CDTREE_INT32 | CDTREE_UINT32), Some(CDTREE_DOUBLE)] => arrays.typed::<u32, f64>(),
            [Some(CDTREE_INT64 | CDTREE_UINT64), Some(CDTREE_FLOAT)] => arrays.typed::<u64, f32>(),
            [Some(CDTREE_INT64 | CDTREE_UINT64), Some(CDTREE_DOUBLE)] => arrays.typed::<u64, f64>(),
            _ => Err(Error::Parameter(format!(
                "arrays has index_type {} and cell_type {}; expected integers of 32 or 64 bits, and CDTREE_FLOAT or CDTREE_DOUBLE",
                arrays.index_type, arrays.cell_type
            )))?,
        }
    };
    guard(|| put_new(out, || make().map(cdtree_sparse)))
}

/// Frees a sparse matrix, but not its arrays. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_sparse_free(sparse: Option<Box<cdtree_sparse>>) {
    drop(sparse);
}

/// Lends the sparse matrix as a `cdtree_matrix`, until it is freed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_sparse_get_matrix(
    sparse: Option<&cdtree_sparse>,
    x: Option<&mut MaybeUninit<cdtree_matrix>>,
) -> cdtree_status {
    guard(|| {
        let sparse = required(sparse, "sparse")?;
        let (data, rows, cols) = (std::ptr::from_ref(sparse).cast(), sparse.0.rows(), sparse.0.columns());
        let cell_type = CDTREE_SPARSE as i32;
        put(x, "x", cdtree_matrix { data, cell_type, rows, cols, row_stride: 0, col_stride: 0 })
    })
}

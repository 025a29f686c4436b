//! The short calls on dense `float` arrays, which mirror the `CDTree` class.

use std::ffi::c_char;
use std::ptr;

use super::handle::cdtree_tree;
use super::pointers::{required, text};
use super::predict::{cdtree_predict_labels, predict_plain_row};
use super::status::{Outcome, cdtree_status, guard};
use super::views::{cdtree_cell_types, cdtree_dataset, cdtree_matrix};
use crate::{Error, Params};

/// One of `cdtree_layouts`.
pub type cdtree_layout = i32;

/// The orders of a dense array.
#[repr(C)]
pub enum cdtree_layouts {
    /// Row after row, as in a C array.
    CDTREE_ROW_MAJOR = 0,
    /// Column after column, as in Eigen and Fortran.
    CDTREE_COL_MAJOR = 1,
}

fn dense(x: *const f32, rows: usize, cols: usize, layout: cdtree_layout) -> Outcome<cdtree_matrix> {
    const ROW_MAJOR: i32 = cdtree_layouts::CDTREE_ROW_MAJOR as i32;
    const COL_MAJOR: i32 = cdtree_layouts::CDTREE_COL_MAJOR as i32;
    // A length that wraps here is refused with the view, as too large.
    let (row_stride, col_stride) = match layout {
        ROW_MAJOR => (cols as isize, 1),
        COL_MAJOR => (1, rows as isize),
        _ => Err(Error::Parameter(format!(
            "layout is {layout}; expected CDTREE_ROW_MAJOR (0) or CDTREE_COL_MAJOR (1)"
        )))?,
    };
    let cell_type = cdtree_cell_types::CDTREE_FLOAT as i32;
    Ok(cdtree_matrix { data: x.cast(), cell_type, rows, cols, row_stride, col_stride })
}

fn labelled(x: cdtree_matrix, labels: *const i32) -> cdtree_dataset {
    cdtree_dataset { x, labels, values: ptr::null(), y_count: x.rows, weights: ptr::null(), weight_count: 0 }
}

/// The datasets and the string must be valid.
unsafe fn build(
    tree: Option<&mut cdtree_tree>,
    training: &cdtree_dataset,
    validation: Option<&cdtree_dataset>,
    algorithm: *const c_char,
) -> Outcome {
    let tree = required(tree, "tree")?;
    // SAFETY: the same contract.
    unsafe {
        let params = Params { algorithm: text(algorithm, "algorithm")?.parse()?, ..tree.params.clone() };
        tree.fit(params, training, validation, None)
    }
}

/// Builds a classifier from `rows` by `cols` cells and `rows` labels, in place of any earlier tree.
///
/// `algorithm` is "ID3", "C4.5", "CART" or "auto", in any letter case, and becomes the "algorithm" setting.
/// `cdtree_fit` takes doubles, strides, weights and regression targets too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_build_tree(
    tree: Option<&mut cdtree_tree>,
    x: *const f32,
    y: *const i32,
    rows: usize,
    cols: usize,
    layout: cdtree_layout,
    algorithm: *const c_char,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { build(tree, &labelled(dense(x, rows, cols, layout)?, y), None, algorithm) })
}

/// Like `cdtree_build_tree`, and then prunes whatever does not lower the error on the validation rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_build_tree_with_validation(
    tree: Option<&mut cdtree_tree>,
    x: *const f32,
    y: *const i32,
    rows: usize,
    validate_x: *const f32,
    validate_y: *const i32,
    validate_rows: usize,
    cols: usize,
    layout: cdtree_layout,
    algorithm: *const c_char,
) -> cdtree_status {
    guard(|| {
        let training = labelled(dense(x, rows, cols, layout)?, y);
        let validation = labelled(dense(validate_x, validate_rows, cols, layout)?, validate_y);
        // SAFETY: the header's rule on pointers.
        unsafe { build(tree, &training, Some(&validation), algorithm) }
    })
}

/// Writes a classifier's label for each of `rows` rows into `labels`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict(
    tree: Option<&cdtree_tree>,
    x: *const f32,
    rows: usize,
    cols: usize,
    layout: cdtree_layout,
    labels: *mut i32,
) -> cdtree_status {
    if rows == 1 && (0..=1).contains(&layout) && !labels.is_null() && labels.is_aligned()
&& tree.and_then(|tree| tree.model.as_deref()).is_some_and(|model| model.node_label(0).is_some())
// SAFETY: the header's rule on pointers.
&& let Some(answer) = unsafe { predict_plain_row(tree, x, cols) }
    {
        // SAFETY: checked above, or promised by the header's rule on pointers.
        unsafe { labels.write(answer.label) };
        return cdtree_status::CDTREE_OK;
    }
    match dense(x, rows, cols, layout) {
        // SAFETY: the header's rule on pointers.
        Ok(x) => unsafe { cdtree_predict_labels(tree, Some(&x), labels, rows) },
        Err(fault) => guard(|| Err(fault)),
    }
}

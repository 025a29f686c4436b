//! Predictions for many rows or one.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{Buffer, check_places, cleared, input, output, put, required};
use super::status::{Outcome, cdtree_status, guard};
use super::train::{Callback, cdtree_progress};
use super::views::cdtree_matrix;
use crate::data::Cells;
use crate::{Error, Matrix, Model, Predictor, Result, Value};

/// The answer for one row. With several outputs, `value` is NaN and `label` is 0; pass `node` to
/// `cdtree_get_node_predictions`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_prediction {
    /// A regressor's number, or a classifier's label.
    pub value: f64,
    /// A classifier's label; 0 from a regressor.
    pub label: i32,
    /// The node where the row ends, for `cdtree_get_node_probabilities` and `cdtree_get_nodes`.
    pub node: u32,
}

/// Runs `job` on a predictor that has the handle's threads and callback.
fn with_predictor<T>(tree: Option<&cdtree_tree>, job: impl FnOnce(&Predictor) -> Result<T>) -> Outcome<T> {
    let (model, tree) = (model_of(tree)?, required(tree, "tree")?);
    let (predictor, go_on) = (model.predictor(tree.threads), tree.prediction_progress.reporter());
    Ok(match go_on.map(|report| move || report(0.0)) {
        Some(go_on) => job(&predictor.cancellable(&go_on)),
        None => job(&predictor),
    }?)
}

/// `x` and `out` must be valid.
unsafe fn predict<T>(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    (out, places, name): (*mut T, usize, &'static str),
    write: impl FnOnce(&Predictor, Matrix, &mut [T]) -> Result<()>,
) -> cdtree_status {
    guard(|| {
        model_of(tree)?;
        // SAFETY: the same contract.
        let (x, out) = unsafe { (required(x, "x")?.view("x")?, output(out, places, name)?) };
        with_predictor(tree, |predictor| write(predictor, x, out))
    })
}

/// `row` must be valid.
#[inline]
unsafe fn predict_row<T: Value>(
    tree: Option<&cdtree_tree>,
    row: *const T,
    cols: usize,
    prediction: Option<&mut MaybeUninit<cdtree_prediction>>,
) -> cdtree_status {
    // SAFETY: the same contract.
    match (unsafe { predict_plain_row(tree, row, cols) }, prediction) {
        (Some(answer), Some(prediction)) => {
            prediction.write(answer);
            cdtree_status::CDTREE_OK
        }
        // SAFETY: the same contract.
        (_, prediction) => unsafe { predict_any_row(tree, row, cols, prediction) },
    }
}

/// The common case, which cannot panic and so spares the cost of [`guard`]. `row` must be valid.
#[inline(always)]
pub(super) unsafe fn predict_plain_row<T: Value>(
    tree: Option<&cdtree_tree>,
    row: *const T,
    cols: usize,
) -> Option<cdtree_prediction> {
    let model = tree?
        .model
        .as_deref()
        .filter(|model| cols == model.schema().columns.len() && !row.is_null() && row.is_aligned())?;
    // SAFETY: checked above, or promised by the caller.
    Some(prediction_at(model, model.apply_plain_row(unsafe { std::slice::from_raw_parts(row, cols) })?))
}

/// `row` must be valid.
#[inline(never)]
unsafe fn predict_any_row<T: Value>(
    tree: Option<&cdtree_tree>,
    row: *const T,
    cols: usize,
    prediction: Option<&mut MaybeUninit<cdtree_prediction>>,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        // SAFETY: the same contract.
        let node = model.apply_row(unsafe { input(row, cols, "row") }?)?;
        put(prediction, "prediction", prediction_at(model, node))
    })
}

#[inline(always)]
fn prediction_at(model: &Model, node: usize) -> cdtree_prediction {
    let label = model.node_label(node);
    cdtree_prediction { value: model.node_prediction(node), label: label.unwrap_or(0), node: node as u32 }
}

/// Writes a classifier's label for each row. `places` is `x->rows`, times the outputs if there are several.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_labels(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    labels: *mut i32,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict(tree, x, (labels, places, "labels"), |predictor, x, out| predictor.labels(x, out)) }
}

/// Writes a regressor's number for each row. `places` is `x->rows`, times the outputs if there are several.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_values(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    values: *mut f64,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict(tree, x, (values, places, "values"), |predictor, x, out| predictor.values(x, out)) }
}

/// Writes class probabilities, row after row, in the order of `cdtree_get_classes`. `places` is rows times
/// classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_probabilities(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    probabilities: *mut f64,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe {
        predict(tree, x, (probabilities, places, "probabilities"), |predictor, x, out| {
            predictor.probabilities(x, out)
        })
    }
}

/// Writes the node where each row ends: a leaf, or a multiway split that never saw the row's value. `places` is
/// `x->rows`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_apply(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    nodes: *mut u32,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict(tree, x, (nodes, places, "nodes"), |predictor, x, out| predictor.nodes(x, out)) }
}

/// Lists the nodes that each row visits, from the root on.
///
/// Row r's are `(*nodes)[offsets[r]]` up to, but not including, `(*nodes)[offsets[r + 1]]`. `offsets` has
/// `places` places, one more than there are rows. `*nodes` is for `cdtree_free_buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_decision_paths(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    offsets: *mut usize,
    places: usize,
    nodes: Option<&mut MaybeUninit<*mut u32>>,
) -> cdtree_status {
    guard(|| {
        let nodes = cleared(nodes, "nodes")?;
        // SAFETY: the header's rule on pointers.
        let (x, offsets) = unsafe { (required(x, "x")?.view("x")?, output(offsets, places, "offsets")?) };
        check_places(places, x.rows() + 1, "offsets")?;
        offsets[0] = 0;
        let visited = with_predictor(tree, |predictor| predictor.paths(x, &mut offsets[1..]))?;
        *nodes = Buffer::copy(&visited)?.release();
        Ok(())
    })
}

/// Writes, for each column, how many rows hold a category or a level that training never saw. Many such rows are a
/// sign of a wrongly coded column. It looks at rows 0, `step`, twice `step` and so on, and only at the columns that
/// the tree tests. `places` is `cdtree_shape.cols`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_count_unseen(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    step: usize,
    counts: *mut usize,
    places: usize,
) -> cdtree_status {
    guard(|| {
        check_places(places, model_of(tree)?.schema().columns.len(), "counts")?;
        // SAFETY: the header's rule on pointers.
        let (x, counts) = unsafe { (required(x, "x")?.view("x")?, output(counts, places, "counts")?) };
        counts.copy_from_slice(&with_predictor(tree, |predictor| predictor.count_unseen(x, step))?);
        Ok(())
    })
}

/// Has a long batch prediction call `callback(0, user_data)` about 20 times a second, on the thread that asked for it,
/// so that it can be cancelled. NULL removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_prediction_progress(
    tree: Option<&mut cdtree_tree>,
    callback: cdtree_progress,
    user_data: *mut c_void,
) -> cdtree_status {
    guard(|| {
        required(tree, "tree")?.prediction_progress = Callback { function: callback, user_data };
        Ok(())
    })
}

/// Predicts one row of `cols` floats, for either kind of tree. It takes no lock and allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_row_float(
    tree: Option<&cdtree_tree>,
    row: *const f32,
    cols: usize,
    prediction: Option<&mut MaybeUninit<cdtree_prediction>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict_row(tree, row, cols, prediction) }
}

/// The same for one row of doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_row_double(
    tree: Option<&cdtree_tree>,
    row: *const f64,
    cols: usize,
    prediction: Option<&mut MaybeUninit<cdtree_prediction>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict_row(tree, row, cols, prediction) }
}

/// The same for a matrix of one row, or of one column, with any strides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_row(
    tree: Option<&cdtree_tree>,
    row: Option<&cdtree_matrix>,
    prediction: Option<&mut MaybeUninit<cdtree_prediction>>,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        // SAFETY: the header's rule on pointers.
        let cells = match unsafe { required(row, "row")?.view("row") }? {
            Matrix::F32(view) => Cells::F32(if view.nrows() == 1 { view } else { view.reversed_axes() }),
            Matrix::F64(view) => Cells::F64(if view.nrows() == 1 { view } else { view.reversed_axes() }),
            Matrix::Frame(_) => Err(Error::Parameter("row is a frame; predict it as a batch".into()))?,
            Matrix::Sparse(_) => Err(Error::Parameter("row is sparse; predict it as a batch".into()))?,
        };
        let (rows, cols) = (cells.columns(), cells.rows());
        if cols != 1 {
            Err(Error::Shape(format!("row has {rows} rows and {cols} columns; one of the two must be 1")))?;
        }
        let node = model.apply_only_row(cells)?;
        put(prediction, "prediction", prediction_at(model, node))
    })
}

//! Predictions for many rows or one.

use std::mem::MaybeUninit;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{Buffer, check_places, cleared, input, output, put, required};
use super::status::{cdtree_status, guard};
use super::views::cdtree_matrix;
use crate::memory::{self, TryVec};
use crate::{Matrix, Model, Predictor, Result, Value};

/// The answer for one row.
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

/// `x` and `out` must be valid.
unsafe fn predict<'t, T>(
    tree: Option<&'t cdtree_tree>,
    x: Option<&cdtree_matrix>,
    (out, places, name): (*mut T, usize, &'static str),
    write: impl FnOnce(&Predictor<'t>, Matrix, &mut [T]) -> Result<()>,
) -> cdtree_status {
    guard(|| {
        let predictor = model_of(tree)?.predictor(required(tree, "tree")?.threads);
        // SAFETY: the same contract.
        Ok(unsafe { write(&predictor, required(x, "x")?.view("x")?, output(out, places, name)?) }?)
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

/// Writes a classifier's label for each row. `places` is `x->rows`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_labels(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    labels: *mut i32,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict(tree, x, (labels, places, "labels"), Predictor::labels) }
}

/// Writes a regressor's number for each row. `places` is `x->rows`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_predict_values(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    values: *mut f64,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { predict(tree, x, (values, places, "values"), Predictor::values) }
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
    unsafe { predict(tree, x, (probabilities, places, "probabilities"), Predictor::probabilities) }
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
    unsafe { predict(tree, x, (nodes, places, "nodes"), Predictor::nodes) }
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
        let model = model_of(tree)?;
        // SAFETY: the header's rule on pointers.
        let (x, offsets) = unsafe { (required(x, "x")?.view("x")?, output(offsets, places, "offsets")?) };
        check_places(places, x.rows() + 1, "offsets")?;
        let mut cells = memory::zeroed(x.columns())?;
        let mut visited = Vec::new();
        offsets[0] = 0;
        for (row, end) in offsets[1..].iter_mut().enumerate() {
            cells.iter_mut().enumerate().for_each(|(column, cell)| *cell = x.cells().get(row, column));
            visited.try_extend(model.decision_path(&cells)?.map(|node| node as u32))?;
            *end = visited.len();
        }
        *nodes = Buffer::copy(&visited)?.release();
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

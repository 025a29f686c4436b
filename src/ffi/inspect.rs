//! Read access to a built tree.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use cdtree_test::*;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{check_places, output, put};
use super::status::{Outcome, cdtree_status, guard};
use crate::{Error, Model, Split, Test, Tuning};

/// The sizes that a built tree's arrays have.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_shape {
    /// The number of feature columns.
    pub cols: usize,
    /// The number of classes, of all outputs together; 0 in a regressor.
    pub classes: usize,
    /// The number of nodes. The root is node 0, siblings are adjacent, and a child comes after its parent.
    pub nodes: usize,
}

/// How a node picks a branch for the value x, when x is not missing.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum cdtree_test {
    /// It has no branches.
    CDTREE_LEAF = 0,
    /// Branch 0 if `x <= threshold`, else branch 1.
    CDTREE_THRESHOLD = 1,
    /// Branch 0; only missing values take branch 1.
    CDTREE_PRESENT = 2,
    /// Branch i if `operands[2 * i] < x <= operands[2 * i + 1]`. Any other value ends at this node.
    CDTREE_INTERVALS = 3,
    /// Branch i if `x == operands[i]`. Any other value ends at this node.
    CDTREE_CATEGORIES = 4,
    /// Branch 0 if x is among `operands`, branch 1 if among `right_operands`, else `unseen_branch`.
    CDTREE_SUBSETS = 5,
}

/// One node. Fields that its test does not use are 0 or NULL.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_node {
    /// The kind of split.
    pub test: cdtree_test,
    /// The column that it reads.
    pub column: u32,
    /// Branch i leads to node `first_child + i`.
    pub first_child: u32,
    /// The number of branches.
    pub children: u32,
    /// The branch for a missing value.
    pub missing_branch: u32,
    /// The branch for a category in neither subset.
    pub unseen_branch: u32,
    /// See CDTREE_THRESHOLD.
    pub threshold: f64,
    /// Rising bounds or codes, borrowed from the tree.
    pub operands: *const f64,
    /// Their number.
    pub operand_count: usize,
    /// See CDTREE_SUBSETS.
    pub right_operands: *const f64,
    /// Their number.
    pub right_operand_count: usize,
    /// The number of training rows that reached the node.
    pub rows: usize,
    /// Their total weight.
    pub weight: f64,
    /// By the criterion: their Gini impurity, entropy in bits, variance, or other mean loss.
    pub impurity: f64,
    /// Their mean target, or its median or quantile under those criteria, before any shrinkage; 0 in a classifier.
    pub mean: f64,
    /// The label or the number for a row that ends here; NaN with several outputs.
    pub prediction: f64,
}

/// How "auto" scored the settings that it chose, which `cdtree_fitted_settings` gives.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_tuning {
    /// 1 if "auto" built the tree. Otherwise every field is 0.
    pub tuned: i32,
    /// Held-out accuracy, or R squared for regression.
    pub score: f64,
    /// The number of folds, or 0 if a validation set gave the score.
    pub folds: usize,
}

impl cdtree_node {
    fn of(model: &Model, node: usize) -> Self {
        let tree = model.tree();
        let (summary, split, children) = (tree.summary(node), tree.split(node), tree.children(node));
        let (test, threshold, left, right, unseen): (_, _, &[f64], &[f64], _) =
            match split.map(|split| split.test) {
                None => (CDTREE_LEAF, 0.0, &[], &[], 0),
                Some(Test::Threshold(threshold)) => (CDTREE_THRESHOLD, threshold, &[], &[], 0),
                Some(Test::Present) => (CDTREE_PRESENT, 0.0, &[], &[], 0),
                Some(Test::Intervals(bounds)) => (CDTREE_INTERVALS, 0.0, bounds.as_flattened(), &[], 0),
                Some(Test::Categories(codes)) => (CDTREE_CATEGORIES, 0.0, codes, &[], 0),
                Some(Test::Subsets { left, right, unseen }) => (CDTREE_SUBSETS, 0.0, left, right, unseen),
            };
        let (column, missing) = split.map_or((0, 0), |Split { column, missing, .. }| (column, missing));
        let start = |operands: &[f64]| operands.first().map_or(ptr::null(), |_| operands.as_ptr());
        Self {
            test,
            column: column as u32,
            first_child: split.map_or(0, |_| children.start as u32),
            children: children.len() as u32,
            missing_branch: missing as u32,
            unseen_branch: unseen as u32,
            threshold,
            operands: start(left),
            operand_count: left.len(),
            right_operands: start(right),
            right_operand_count: right.len(),
            rows: summary.rows,
            weight: summary.weight,
            impurity: summary.impurity,
            mean: summary.mean,
            prediction: model.node_prediction(node),
        }
    }
}

pub(super) fn node_range(model: &Model, first: usize, count: usize) -> Outcome<Range<usize>> {
    let (end, nodes) = (first.saturating_add(count), model.tree().node_count());
    if end > nodes {
        Err(Error::Shape(format!("node {} is out of range: the tree has {nodes} nodes", end - 1)))?;
    }
    Ok(first..end)
}

/// Has `write` fill one row of classes for each node. `out` must be valid.
unsafe fn by_class(
    tree: Option<&cdtree_tree>,
    (first, count): (usize, usize),
    (out, places, name): (*mut f64, usize, &'static str),
    write: impl Fn(&Model, usize, &mut [f64]),
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        model.require_task(true)?;
        let (nodes, classes) = (node_range(model, first, count)?, model.classes().len());
        check_places(places, count.saturating_mul(classes), name)?;
        // SAFETY: the same contract.
        let rows = unsafe { output(out, places, name) }?.chunks_exact_mut(classes);
        nodes.zip(rows).for_each(|(node, row)| write(model, node, row));
        Ok(())
    })
}

/// `out` must be valid.
pub(super) unsafe fn copy_out<T: Copy>(
    items: &[T],
    out: *mut T,
    places: usize,
    name: &'static str,
) -> Outcome {
    check_places(places, items.len(), name)?;
    // SAFETY: the same contract.
    unsafe { output(out, places, name) }?.copy_from_slice(items);
    Ok(())
}

/// Reads the tree's shape, in constant time.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_shape(
    tree: Option<&cdtree_tree>,
    shape: Option<&mut MaybeUninit<cdtree_shape>>,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        let (cols, classes) = (model.schema().columns.len(), model.classes().len());
        put(shape, "shape", cdtree_shape { cols, classes, nodes: model.tree().node_count() })
    })
}

/// Finds the depth of the deepest leaf. The root's is 0.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_depth(
    tree: Option<&cdtree_tree>,
    depth: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| put(depth, "depth", model_of(tree)?.depth()?))
}

/// Writes each node's depth. `places` is `cdtree_shape.nodes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_node_depths(
    tree: Option<&cdtree_tree>,
    depths: *mut u32,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { copy_out(&model_of(tree)?.tree().depths()?, depths, places, "depths") })
}

/// Finds how many columns each node drew from, under `max_features`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_drawn_columns(
    tree: Option<&cdtree_tree>,
    count: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        put(count, "count", model.params().max_features.of(model.schema().read_columns().count()))
    })
}

/// Counts the leaves.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_leaf_count(
    tree: Option<&cdtree_tree>,
    leaves: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| put(leaves, "leaves", model_of(tree)?.tree().leaf_count()))
}

/// Writes the training labels in rising order, for each output in turn. `places` is `cdtree_shape.classes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_classes(
    tree: Option<&cdtree_tree>,
    labels: *mut i32,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { copy_out(model_of(tree)?.classes(), labels, places, "labels") })
}

/// Writes each column's share of the total fall in impurity. `places` is `cdtree_shape.cols`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_importances(
    tree: Option<&cdtree_tree>,
    importances: *mut f64,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { copy_out(&model_of(tree)?.feature_importances()?, importances, places, "importances") })
}

/// Writes how many splits test each column. Prediction reads only the columns that have any. `places` is
/// `cdtree_shape.cols`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_split_counts(
    tree: Option<&cdtree_tree>,
    counts: *mut usize,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { copy_out(&model_of(tree)?.split_counts()?, counts, places, "counts") })
}

/// Writes what training saw of each column, as a sum: 1 if it had gaps, 2 if it was held as floats, and 4 if a
/// threshold lies among values that floats cannot tell apart. A tree that version 0.1.0 saved gives -1. `places` is
/// `cdtree_shape.cols`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_observed(
    tree: Option<&cdtree_tree>,
    observed: *mut i32,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        let sums = (0..model.schema().columns.len())
            .map(|col| model.observed(col).map_or(-1, |seen| seen.to_bits().into()));
        // SAFETY: the header's rule on pointers.
        unsafe { copy_out(&crate::memory::collect(sums)?, observed, places, "observed") }
    })
}

/// Writes `count` nodes, from node `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_nodes(
    tree: Option<&cdtree_tree>,
    first: usize,
    count: usize,
    nodes: *mut cdtree_node,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        let range = node_range(model, first, count)?;
        // SAFETY: the header's rule on pointers.
        let places = unsafe { output(nodes.cast::<MaybeUninit<cdtree_node>>(), count, "nodes") }?;
        for (place, node) in places.iter_mut().zip(range) {
            place.write(cdtree_node::of(model, node));
        }
        Ok(())
    })
}

/// Writes the class probabilities of `count` nodes, from node `first` on. `places` is `count` times classes.
/// It allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_node_probabilities(
    tree: Option<&cdtree_tree>,
    first: usize,
    count: usize,
    probabilities: *mut f64,
    places: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe {
        by_class(tree, (first, count), (probabilities, places, "probabilities"), Model::node_probabilities)
    }
}

/// Writes the training weight of each class in `count` nodes, from node `first` on. `places` is `count` times
/// classes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_node_class_weights(
    tree: Option<&cdtree_tree>,
    first: usize,
    count: usize,
    weights: *mut f64,
    places: usize,
) -> cdtree_status {
    fn write(model: &Model, node: usize, row: &mut [f64]) {
        row.fill(0.0);
        model.tree().summary(node).classes.iter().for_each(|total| row[total.class] = total.weight);
    }
    // SAFETY: the header's rule on pointers.
    unsafe { by_class(tree, (first, count), (weights, places, "weights"), write) }
}

/// Writes the number of training rows of each class in `count` nodes, from node `first` on. `places` is `count` times
/// classes. A weighted tree that version 0.1.0 saved did not keep them, and gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_node_class_rows(
    tree: Option<&cdtree_tree>,
    first: usize,
    count: usize,
    rows: *mut f64,
    places: usize,
) -> cdtree_status {
    fn write(model: &Model, node: usize, row: &mut [f64]) {
        row.fill(0.0);
        for total in model.tree().summary(node).classes {
            row[total.class] = if total.rows == 0 { f64::NAN } else { total.rows as f64 };
        }
    }
    // SAFETY: the header's rule on pointers.
    unsafe { by_class(tree, (first, count), (rows, places, "rows"), write) }
}

/// Reads the report of "auto".
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_tuning(
    tree: Option<&cdtree_tree>,
    tuning: Option<&mut MaybeUninit<cdtree_tuning>>,
) -> cdtree_status {
    guard(|| {
        let report = model_of(tree)?.tuning();
        let Tuning { score, folds } = report.unwrap_or(Tuning { score: 0.0, folds: 0 });
        put(tuning, "tuning", cdtree_tuning { tuned: report.is_some().into(), score, folds })
    })
}

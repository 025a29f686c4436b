//! Trees that predict several labels or numbers for a row.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::handle::{cdtree_tree, model_of};
use super::inspect::{copy_out, node_range};
use super::pointers::{check_places, output, put, put_new, require_bookkeeping_room, required, texts};
use super::status::{cdtree_status, guard};
use crate::limits::MAX_OUTPUTS;
use crate::{Error, memory};

/// Has later builds read `count` labels or values for each row of a dataset, side by side. It starts at 1.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_set_output_count(tree: Option<&mut cdtree_tree>, count: usize) -> cdtree_status {
    guard(|| {
        if !(1..=MAX_OUTPUTS).contains(&count) {
            Err(Error::Shape(format!("y has {count} outputs; it must have from 1 to {MAX_OUTPUTS}")))?;
        }
        required(tree, "tree")?.outputs = count;
        Ok(())
    })
}

/// Names each of several outputs of later builds, for the exports. A `count` of 0 removes the names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_output_names(
    tree: Option<&mut cdtree_tree>,
    names: *const *const c_char,
    count: usize,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let names = memory::strings(&unsafe { texts(names, count, "names") }?)?;
        require_bookkeeping_room()?;
        required(tree, "tree")?.output_names = Arc::new(names);
        Ok(())
    })
}

/// Finds how many labels or numbers the built tree predicts for a row.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_output_count(
    tree: Option<&cdtree_tree>,
    count: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| put(count, "count", model_of(tree)?.output_count()))
}

/// Writes how many of `cdtree_get_classes` belong to each output. `places` is the number of outputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_class_counts(
    tree: Option<&cdtree_tree>,
    counts: *mut usize,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        let all = memory::collect((0..model.output_count()).map(|index| model.class_range(index).len()))?;
        // SAFETY: the header's rule on pointers.
        unsafe { copy_out(&all, counts, places, "counts") }
    })
}

/// Makes a handle with the tree of one output alone, for `cdtree_free`. It has the same nodes and predictions.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_output(
    tree: Option<&cdtree_tree>,
    index: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_tree>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let model = model_of(tree)?.output(index)?;
            require_bookkeeping_room()?;
            let (model, whole) = (Some(Arc::new(model)), required(tree, "tree")?.clone());
            Ok(cdtree_tree { model, outputs: 1, output_names: Arc::default(), ..whole })
        })
    })
}

/// Writes the label or the number of each output for `count` nodes, from node `first` on. `places` is `count` times
/// outputs. It allocates nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_node_predictions(
    tree: Option<&cdtree_tree>,
    first: usize,
    count: usize,
    predictions: *mut f64,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let model = model_of(tree)?;
        let all = node_range(model, first, count)?.flat_map(|node| model.node_predictions(node));
        check_places(places, count.saturating_mul(model.output_count()), "predictions")?;
        // SAFETY: the header's rule on pointers.
        unsafe { output(predictions, places, "predictions") }?
            .iter_mut()
            .zip(all)
            .for_each(|(out, own)| *out = own);
        Ok(())
    })
}

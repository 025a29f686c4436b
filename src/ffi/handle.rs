//! The life of a handle.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::pointers::{put_new, required};
use super::status::{Fault, Outcome, cdtree_status, guard};
use super::train::Callback;
use crate::{Error, Model, Params, Schema};

/// The settings for the next build, and the tree of the last one that succeeded.
#[derive(Clone, Default)]
pub struct cdtree_tree {
    pub(super) params: Params,
    pub(super) threads: usize,
    pub(super) schema: Option<Arc<Schema>>,
    /// The columns of y; 0 stands for 1.
    pub(super) outputs: usize,
    pub(super) output_names: Arc<Vec<String>>,
    pub(super) progress: Callback,
    pub(super) prediction_progress: Callback,
    pub(super) model: Option<Arc<Model>>,
}

/// The built tree of a handle.
#[inline]
pub(super) fn model_of(tree: Option<&cdtree_tree>) -> Outcome<&Model> {
    required(tree, "tree")?.model.as_deref().ok_or(Fault::NotBuilt)
}

/// Makes a handle with no tree yet, for `cdtree_free`. On failure `*out` is NULL.
///
/// The arguments are the settings "max_depth" (negative for no limit), "max_bin" and "min_info_gain"; see
/// `cdtree_set_int`. `cdtree_new(-1, 0, 0, &tree)` has every default, and suits regression too.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_new(
    deepest_tree: i32,
    max_bin: i32,
    threshold_info_gain: f32,
    out: Option<&mut MaybeUninit<*mut cdtree_tree>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let negative = |_| Error::Parameter(format!("max_bin is {max_bin}; it must not be negative"));
            let params = Params {
                max_depth: deepest_tree.try_into().ok(),
                max_bin: max_bin.try_into().map_err(negative)?,
                min_info_gain: threshold_info_gain.into(),
                ..Params::default()
            };
            params.check()?;
            Ok(cdtree_tree { params, ..cdtree_tree::default() })
        })
    })
}

/// Makes an independent handle with the same settings and tree, for `cdtree_free`. The cost does not depend on
/// the tree's size.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_clone(
    tree: Option<&cdtree_tree>,
    out: Option<&mut MaybeUninit<*mut cdtree_tree>>,
) -> cdtree_status {
    guard(|| put_new(out, || required(tree, "tree").cloned()))
}

/// Frees a handle. NULL is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_free(tree: Option<Box<cdtree_tree>>) {
    drop(tree);
}

/// Frees an array or a string that a call allocated. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_free_buffer(buffer: *mut c_void) {
    // SAFETY: the caller passes NULL or a released `Buffer`, once.
    unsafe { libc::free(buffer) }
}

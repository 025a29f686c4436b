//! The model file.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{Buffer, cleared, file_path, input, put, put_new, require_bookkeeping_room};
use super::status::{Outcome, cdtree_status, guard};
use crate::Model;

/// A handle that would build the same tree again.
fn holding(model: Model) -> Outcome<cdtree_tree> {
    let (params, schema) = (model.params().clone(), Some(Arc::new(model.schema().try_clone()?)));
    let outputs = model.output_count();
    Ok(cdtree_tree { params, schema, outputs, model: Some(Arc::new(model)), ..cdtree_tree::default() })
}

/// Writes the tree, its schema and its settings to a file. An old file keeps its access rights, and is replaced
/// at once or not at all wherever a new file can be given them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_save(tree: Option<&cdtree_tree>, path: *const c_char) -> cdtree_status {
    guard(|| {
        require_bookkeeping_room()?;
        // SAFETY: the header's rule on pointers.
        Ok(model_of(tree)?.save(unsafe { file_path(path) }?)?)
    })
}

/// Reads a saved tree into a new handle, for `cdtree_free`, which takes on its settings and its schema. The whole
/// file is checked, so a damaged one is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_load(
    path: *const c_char,
    out: Option<&mut MaybeUninit<*mut cdtree_tree>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| put_new(out, || holding(Model::load(unsafe { file_path(path) }?)?)))
}

/// Gives the `*size` bytes that `cdtree_save` would write. `*bytes` is for `cdtree_free_buffer`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_to_bytes(
    tree: Option<&cdtree_tree>,
    bytes: Option<&mut MaybeUninit<*mut u8>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let bytes = cleared(bytes, "bytes")?;
        require_bookkeeping_room()?;
        let file = model_of(tree)?.to_bytes()?;
        put(size, "size", file.len())?;
        *bytes = Buffer::copy(&file)?.release();
        Ok(())
    })
}

/// Like `cdtree_load`, from memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_from_bytes(
    bytes: *const u8,
    size: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_tree>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| put_new(out, || holding(Model::from_bytes(unsafe { input(bytes, size, "bytes") }?)?)))
}

//! A tree as text.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::handle::{cdtree_tree, model_of};
use super::inspect::node_range;
use super::pointers::{Buffer, cleared, optional_text, output, put, text, texts};
use super::status::{Outcome, cdtree_status, guard};
use crate::memory::TryVec;
use crate::{ExportOptions, Result};

/// Changes to what an export shows. All zero is the whole tree, with its own names.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_export_options {
    /// Text, rules and DOT: unless NULL, nodes at this depth stand in for their subtrees.
    pub max_depth: *const usize,
    /// Text, rules and DOT: unless NULL, numbers are rounded to this many decimal places.
    pub decimals: *const usize,
    /// Unless NULL, a name for each column.
    pub feature_names: *const *const c_char,
    /// Their number.
    pub feature_name_count: usize,
    /// Unless NULL, a name for each class, in the order of `cdtree_get_classes`.
    pub class_names: *const *const c_char,
    /// Their number.
    pub class_name_count: usize,
    /// Unless NULL, the name of the C function, in place of `predict`.
    pub function_name: *const c_char,
}

/// The pointers in `options` must be valid.
unsafe fn with_options<T>(
    options: Option<&cdtree_export_options>,
    job: impl FnOnce(&ExportOptions) -> Result<T>,
) -> Outcome<T> {
    let Some(options) = options else { return Ok(job(&ExportOptions::default())?) };
    // SAFETY: the same contract.
    unsafe {
        let names = |start: *const *const c_char, count, name| {
            (!start.is_null() || count > 0).then(|| texts(start, count, name)).transpose()
        };
        Ok(job(&ExportOptions {
            max_depth: options.max_depth.as_ref().copied(),
            decimals: options.decimals.as_ref().copied(),
            feature_names: names(options.feature_names, options.feature_name_count, "feature_names")?
                .as_deref(),
            class_names: names(options.class_names, options.class_name_count, "class_names")?.as_deref(),
            function_name: optional_text(options.function_name, "function_name")?,
        })?)
    }
}

/// Writes the tree as "text" (indented), "rules", "dot" (Graphviz), "json" or "c" (a stand-alone C99 function).
///
/// `options` may be NULL. `*out` is a string, for `cdtree_free_buffer`. `size`, unless NULL, gets its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_export(
    tree: Option<&cdtree_tree>,
    format: *const c_char,
    options: Option<&cdtree_export_options>,
    out: Option<&mut MaybeUninit<*mut c_char>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let (out, model) = (cleared(out, "out")?, model_of(tree)?);
        // SAFETY: the header's rule on pointers.
        let format = unsafe { text(format, "format") }?.parse()?;
        // SAFETY: likewise.
        let export = unsafe { with_options(options, |options| model.export_with(format, options)) }?;
        *out = Buffer::copy(export.as_bytes())?.release().cast();
        size.map_or(Ok(()), |size| put(Some(size), "size", export.len()))
    })
}

/// Gives what the DOT export shows of one node, for drawing the tree some other way.
///
/// `*out` holds strings end to end, each with its NUL, `*size` bytes in all: the node's label, and then the text
/// on the branch to each child. It is for `cdtree_free_buffer`. `fill` gets 3 bytes: red, green and blue.
/// `options` may be NULL; its depth limit is left to the caller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_draw_node(
    tree: Option<&cdtree_tree>,
    node: usize,
    options: Option<&cdtree_export_options>,
    out: Option<&mut MaybeUninit<*mut c_char>>,
    size: Option<&mut MaybeUninit<usize>>,
    fill: *mut u8,
) -> cdtree_status {
    guard(|| {
        let (out, model) = (cleared(out, "out")?, model_of(tree)?);
        node_range(model, node, 1)?;
        // SAFETY: the header's rule on pointers.
        let (drawing, fill) = unsafe {
            (with_options(options, |options| model.node_drawing(node, options))?, output(fill, 3, "fill")?)
        };
        fill.copy_from_slice(&drawing.fill);
        let mut strings = Vec::new();
        for text in [&drawing.label].into_iter().chain(&drawing.branches) {
            strings.try_extend(text.bytes().filter(|&byte| byte != 0).chain([0]))?;
        }
        put(size, "size", strings.len())?;
        *out = Buffer::copy(&strings)?.release().cast();
        Ok(())
    })
}

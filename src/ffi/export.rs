//! A tree as text, as a picture, or as an ONNX file.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use super::handle::{cdtree_tree, model_of};
use super::inspect::node_range;
use super::pointers::{Buffer, cleared, input, optional_text, output, put, sized, text, texts};
use super::status::{Outcome, cdtree_status, guard};
use crate::memory::TryVec;
use crate::{ExportOptions, Result};

/// Changes to what an export shows. All zero is the whole tree, with its own names.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_export_options {
    /// Text, rules and DOT: unless NULL, nodes at this depth stand in for their subtrees.
    pub max_depth: *const usize,
    /// Text, rules and DOT: unless NULL, numbers are rounded to this many decimal places. A threshold takes
    /// more where it would otherwise look like 0, or like another threshold of its column.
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

/// How text, DOT and C look. Zero it, set `size`, and then set what should change.
///
/// An `int32_t` here is on if positive, off if negative, and as by default if 0. The default is off unless stated.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_export_style {
    /// `sizeof(cdtree_export_style)`.
    pub size: usize,
    /// Text: unless NULL, the spaces after each bar of the indentation, in place of 3.
    pub spacing: *const usize,
    /// DOT: the nodes that name their id and their impurity: "all" (or NULL), "root" or "none".
    pub label: *const c_char,
    /// DOT: unless NULL, the font, in place of Helvetica.
    pub fontname: *const c_char,
    /// Text: lists the weight of every class at each node of a classifier.
    pub show_weights: i32,
    /// DOT: colours each node by its prediction. On by default.
    pub filled: i32,
    /// DOT: shows each node's impurity.
    pub impurity: i32,
    /// DOT: shows each node's index.
    pub node_ids: i32,
    /// DOT: shows shares of rows in place of counts.
    pub proportion: i32,
    /// DOT: draws from left to right.
    pub rotate: i32,
    /// DOT: gives boxes round corners. By default, only leaves have them.
    pub rounded: i32,
    /// DOT: draws the leaves in one line.
    pub leaves_parallel: i32,
    /// DOT: writes the single character U+2264 for `<=`.
    pub special_characters: i32,
    /// C: the function uses `float`, and no `double`.
    pub single_precision: i32,
    /// C: a classifier's function also writes the probability of each class.
    pub probabilities: i32,
    /// Leave it 0. It stands where padding would, so that a later field lies past this `size`.
    pub reserved: i32,
}

/// `style` must be NULL or valid, and so must the pointers in it, for `'a`.
unsafe fn styled<'a>(style: *const cdtree_export_style) -> Outcome<ExportOptions<'a>> {
    let plain = ExportOptions::default();
    if style.is_null() {
        return Ok(plain);
    }
    let switch = |value: i32| (value != 0).then_some(value > 0);
    // SAFETY: the same contract, and zero is a value of every field.
    unsafe {
        let style = sized(style, 0, "style")?;
        Ok(ExportOptions {
            spacing: style.spacing.as_ref().copied().unwrap_or(plain.spacing),
            label: optional_text(style.label, "label")?.map_or(Ok(plain.label), str::parse)?,
            fontname: optional_text(style.fontname, "fontname")?,
            show_weights: style.show_weights > 0,
            filled: switch(style.filled).unwrap_or(plain.filled),
            impurity: style.impurity > 0,
            node_ids: style.node_ids > 0,
            proportion: style.proportion > 0,
            rotate: style.rotate > 0,
            rounded: switch(style.rounded),
            leaves_parallel: style.leaves_parallel > 0,
            special_characters: style.special_characters > 0,
            single_precision: style.single_precision > 0,
            probabilities: style.probabilities > 0,
            ..plain
        })
    }
}

/// `style` must be NULL or valid, and so must the pointers in both structs.
unsafe fn with_options<T>(
    options: Option<&cdtree_export_options>,
    style: *const cdtree_export_style,
    job: impl FnOnce(&ExportOptions) -> Result<T>,
) -> Outcome<T> {
    // SAFETY: the same contract.
    unsafe {
        let style = styled(style)?;
        let Some(options) = options else { return Ok(job(&style)?) };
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
            ..style
        })?)
    }
}

/// Writes the tree as "text" (indented), "rules", "dot" (Graphviz), "json", "c" (a stand-alone C99 function) or
/// "sql" (one expression).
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
    // SAFETY: the same contract.
    unsafe { cdtree_export_styled(tree, format, options, ptr::null(), out, size) }
}

/// Like `cdtree_export`, in a `style`, which may be NULL. A style that does not apply to the format is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_export_styled(
    tree: Option<&cdtree_tree>,
    format: *const c_char,
    options: Option<&cdtree_export_options>,
    style: *const cdtree_export_style,
    out: Option<&mut MaybeUninit<*mut c_char>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let (out, model) = (cleared(out, "out")?, model_of(tree)?);
        // SAFETY: the header's rule on pointers.
        let format = unsafe { text(format, "format") }?.parse()?;
        // SAFETY: likewise.
        let export = unsafe { with_options(options, style, |options| model.export_with(format, options)) }?;
        *out = Buffer::copy(export.as_bytes())?.release().cast();
        size.map_or(Ok(()), |size| put(Some(size), "size", export.len()))
    })
}

/// Writes the tree as the bytes of an ONNX file, `*size` in all, for `cdtree_free_buffer`.
///
/// `options` may be NULL. Only its names of columns and classes apply.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_to_onnx(
    tree: Option<&cdtree_tree>,
    options: Option<&cdtree_export_options>,
    out: Option<&mut MaybeUninit<*mut u8>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let (out, model) = (cleared(out, "out")?, model_of(tree)?);
        // SAFETY: the header's rule on pointers.
        let bytes = unsafe { with_options(options, ptr::null(), |options| model.to_onnx(options)) }?;
        put(size, "size", bytes.len())?;
        *out = Buffer::copy(&bytes)?.release().cast();
        Ok(())
    })
}

/// Gives what the DOT export shows of one node, for drawing the tree some other way.
///
/// `*out` holds strings end to end, each with its NUL, `*size` bytes in all: the node's label, and then the text
/// on the branch to each child. It is for `cdtree_free_buffer`. `fill` gets 3 bytes: red, green and blue.
/// `options` may be NULL; its depth limit is left to the caller. A call reads the whole tree, to choose the
/// digits that tell its numbers apart, so draw many nodes with `cdtree_draw_nodes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_draw_node(
    tree: Option<&cdtree_tree>,
    node: usize,
    options: Option<&cdtree_export_options>,
    out: Option<&mut MaybeUninit<*mut c_char>>,
    size: Option<&mut MaybeUninit<usize>>,
    fill: *mut u8,
) -> cdtree_status {
    // SAFETY: the same contract.
    unsafe { cdtree_draw_nodes(tree, &node, 1, options, ptr::null(), fill, out, size) }
}

/// Like `cdtree_draw_node` for each of `count` `nodes` in turn, in a `style`, which may be NULL.
///
/// `fill` gets 3 bytes for each node. Layout, shapes and the font are left to the caller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_draw_nodes(
    tree: Option<&cdtree_tree>,
    nodes: *const usize,
    count: usize,
    options: Option<&cdtree_export_options>,
    style: *const cdtree_export_style,
    fill: *mut u8,
    out: Option<&mut MaybeUninit<*mut c_char>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let (out, model) = (cleared(out, "out")?, model_of(tree)?);
        // SAFETY: the header's rule on pointers.
        let (nodes, fill) = unsafe { (input(nodes, count, "nodes")?, output(fill, 3 * count, "fill")?) };
        nodes.iter().try_for_each(|&node| node_range(model, node, 1).map(drop))?;
        // SAFETY: likewise.
        let drawings =
            unsafe { with_options(options, style, |options| model.node_drawings(nodes, options)) }?;
        let mut strings = Vec::new();
        for (drawing, fill) in drawings.iter().zip(fill.as_chunks_mut().0) {
            *fill = drawing.fill;
            for text in [&drawing.label].into_iter().chain(&drawing.branches) {
                strings.try_extend(text.bytes().filter(|&byte| byte != 0).chain([0]))?;
            }
        }
        put(size, "size", strings.len())?;
        *out = Buffer::copy(&strings)?.release().cast();
        Ok(())
    })
}

/// Gives the bar of a node's classes, from left to right: at most 10, and then the rest in grey.
///
/// `*count` gets the number of parts, which is 0 in a regressor. `shares` gets each part's share of the training
/// rows, and `colours` its red, green and blue. Parts beyond their `capacity` are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_draw_bar(
    tree: Option<&cdtree_tree>,
    node: usize,
    shares: *mut f64,
    colours: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let parts = model_of(tree)?.node_bar(node)?;
        let written = parts.len().min(capacity);
        // SAFETY: the header's rule on pointers.
        let (shares, colours) =
            unsafe { (output(shares, written, "shares")?, output(colours, 3 * written, "colours")?) };
        for ((part, share), colour) in parts.iter().zip(shares).zip(colours.as_chunks_mut().0) {
            (*share, *colour) = (part.share, part.colour);
        }
        put(count, "count", parts.len())
    })
}

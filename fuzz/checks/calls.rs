//! Any sequence of C calls that keeps to the header's rule on pointers ends with no crash, leak or internal error.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Once;
use std::{panic, ptr};

use arbitrary::Unstructured;
use cdtree::ffi::cdtree_status::*;
use cdtree::ffi::*;

#[path = "input.rs"]
mod input;
use input::{Input, Table};

type Handle = Option<Box<cdtree_tree>>;

/// Returns whether any tree was built.
pub fn check(data: &[u8]) -> bool {
    show_panics();
    let mut input = Input(Unstructured::new(data));
    let mut handles: [Handle; 2] = [-1, 3].map(|depth| made(|out| cdtree_new(depth, 0, 0.0, out)));
    let mut has_built = false;
    while !input.0.is_empty() {
        handles.rotate_left(input.below(2));
        let [tree, other] = &mut handles;
        match input.below(16) {
            0 => replace(&mut input, tree, other.as_deref()),
            1..=5 => configure(&mut input, tree.as_deref_mut()),
            6 => describe(&mut input, tree.as_deref_mut(), other.as_deref()),
            7..=10 => {
                let before = saved(tree.as_deref());
                let is_built = build(&mut input, tree.as_deref_mut());
                let after = saved(tree.as_deref());
                if is_built {
                    assert_eq!(saved(loaded(&after).as_deref()), after, "a built tree does not load");
                } else {
                    assert_eq!(after, before, "a failed build changed the tree");
                }
                has_built |= is_built;
            }
            11..=13 => predict(&mut input, tree.as_deref()),
            _ => inspect(&mut input, tree.as_deref()),
        }
    }
    handles.into_iter().for_each(|tree| cdtree_free(tree));
    has_built
}

/// The library's first call silences its own panics, but a finding needs their place.
fn show_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let hook = panic::take_hook();
        cdtree_get_depth(None, None);
        panic::set_hook(hook);
    });
}

fn ok(status: cdtree_status) -> bool {
    // SAFETY: the call never returns NULL.
    let message = unsafe { CStr::from_ptr(cdtree_last_error()) }.to_str().unwrap();
    assert!(!matches!(status, CDTREE_ERROR_INTERNAL | CDTREE_ERROR_OUT_OF_MEMORY), "{message}");
    assert!(status == CDTREE_OK || !message.is_empty());
    status == CDTREE_OK
}

/// What a call writes through a pointer, if it succeeds.
fn got<T>(call: impl FnOnce(Option<&mut MaybeUninit<T>>) -> cdtree_status) -> Option<T> {
    let mut out = MaybeUninit::uninit();
    // SAFETY: a call that succeeds has written its output.
    ok(call(Some(&mut out))).then(|| unsafe { out.assume_init() })
}

fn made<T>(call: impl FnOnce(Option<&mut MaybeUninit<*mut T>>) -> cdtree_status) -> Option<Box<T>> {
    // SAFETY: a new handle is a box that the caller owns.
    got(call).map(|handle| unsafe { Box::from_raw(handle) })
}

fn free<T>(buffer: Option<*mut T>) {
    // SAFETY: each use passes what one call allocated, once.
    unsafe { cdtree_free_buffer(buffer.unwrap_or_default().cast()) }
}

/// Empty when there is no tree.
fn saved(tree: Option<&cdtree_tree>) -> Vec<u8> {
    let mut size = MaybeUninit::new(0);
    let buffer = got(|out| cdtree_to_bytes(tree, out, Some(&mut size)));
    assert_eq!(buffer.is_some(), got(|out| cdtree_get_shape(tree, out)).is_some(), "a tree does not save");
    // SAFETY: the buffer holds `size` bytes.
    let bytes = buffer.map(|start| unsafe { std::slice::from_raw_parts(start, size.assume_init()) }.to_vec());
    free(buffer);
    bytes.unwrap_or_default()
}

fn loaded(bytes: &[u8]) -> Handle {
    // SAFETY: a slice.
    made(|out| unsafe { cdtree_from_bytes(bytes.as_ptr(), bytes.len(), out) })
}

fn replace(input: &mut Input, tree: &mut Handle, other: Option<&cdtree_tree>) {
    let new = match input.below(5) {
        0 => made(|out| cdtree_clone(other, out)),
        1 => made(|out| cdtree_fitted_settings(other, out)),
        2 => loaded(&saved(other)),
        _ => made(|out| cdtree_new(input.int() as i32, input.int() as i32, input.share() as f32, out)),
    };
    cdtree_free(std::mem::replace(tree, new));
}

fn configure(input: &mut Input, tree: Option<&mut cdtree_tree>) {
    extern "C" fn cancel(_: f64, _: *mut c_void) -> i32 {
        1
    }
    extern "C" fn go_on(share: f64, _: *mut c_void) -> i32 {
        assert!((0.0..=1.0).contains(&share));
        0
    }
    let (labels, factors) = ([input.label(), input.label()], [input.weight(), input.weight()]);
    // SAFETY: every string is NULL or ends in NUL, and every array has the stated length.
    ok(unsafe {
        match input.below(8) {
            0 | 1 => cdtree_set_int(tree, input.text(input::INTEGER_SETTINGS), input.int()),
            2 | 3 => cdtree_set_double(tree, input.text(input::REAL_SETTINGS), input.share()),
            4 | 5 => {
                let (name, words) = input.pick(input::WORD_SETTINGS);
                cdtree_set_string(tree, name.as_ptr(), input.text(words))
            }
            6 => cdtree_set_class_weights(tree, labels.as_ptr(), factors.as_ptr(), input.below(3)),
            _ => {
                let callbacks: [cdtree_progress; 4] = [None, None, Some(go_on), Some(cancel)];
                cdtree_set_progress(tree, input.pick(&callbacks), ptr::null_mut())
            }
        }
    });
}

fn describe(input: &mut Input, tree: Option<&mut cdtree_tree>, other: Option<&cdtree_tree>) {
    let mut schema = match input.below(4) {
        0 => made(|out| cdtree_get_schema(other, out)),
        _ => made(|out| cdtree_schema_new(input.columns(), out)),
    };
    for _ in 0..input.below(5) {
        let (name, names) = (input.text(input::NAMES), input.names());
        let (schema, start, count) = (schema.as_deref_mut(), names.as_ptr(), names.len());
        // SAFETY: every string is NULL or ends in NUL, and the array has the stated length.
        ok(unsafe {
            match input.below(6) {
                5 => cdtree_schema_set_target(schema, name, start, count),
                column => {
                    cdtree_schema_set_column(schema, column, name, input.pick(&[1, 1, 0, 7]), start, count)
                }
            }
        });
    }
    ok(cdtree_set_schema(tree, schema.as_deref()));
    cdtree_schema_free(schema);
}

fn build(input: &mut Input, tree: Option<&mut cdtree_tree>) -> bool {
    let (table, held_out) = (Table::new(input), Table::new(input));
    let classify = input.below(3) > 0;
    let (training, validation) = (table.dataset(input, classify), held_out.dataset(input, classify));
    let (x, y, rows, cols) = (table.floats.as_ptr(), table.labels.as_ptr(), table.rows, table.columns);
    let (layout, algorithm) = (input.pick(&[0, 1, 0, 1, 2]), input.text(input::ALGORITHMS));
    let (mut offsets, mut second) = (vec![0; input.near(cols + 1)], MaybeUninit::new(ptr::null_mut()));
    // SAFETY: each table outlives the calls, and holds the cells that they are told of.
    unsafe {
        match input.below(10) {
            0 => ok(cdtree_build_tree(tree, x, y, rows, cols, layout, algorithm)),
            1 => {
                let (more_x, more_y) = (held_out.floats.as_ptr(), held_out.labels.as_ptr());
                let more = held_out.rows.min(held_out.floats.len() / cols.max(1));
                ok(cdtree_build_tree_with_validation(
                    tree, x, y, rows, more_x, more_y, more, cols, layout, algorithm,
                ))
            }
            2 => {
                let (start, places) = (offsets.as_mut_ptr(), offsets.len());
                free(got(|out| cdtree_find_cuts(tree.as_deref(), Some(&training), start, places, out)));
                false
            }
            3 => {
                let (tree, steps) = (tree.as_deref(), &mut MaybeUninit::uninit());
                free(got(|out| {
                    cdtree_cost_complexity_path(tree, Some(&training), out, Some(&mut second), Some(steps))
                }));
                free(Some(second.assume_init()));
                false
            }
            choice => ok(cdtree_fit(tree, Some(&training), (choice < 6).then_some(&validation))),
        }
    }
}

/// Gives `call` an output of about the size that it needs, so that a sanitizer sees any write past its end.
fn filled<T: Clone + Default>(
    input: &mut Input,
    needed: usize,
    call: impl FnOnce(*mut T, usize) -> cdtree_status,
) -> Option<Vec<T>> {
    let mut out = vec![T::default(); input.near(needed)];
    ok(call(out.as_mut_ptr(), out.len())).then_some(out)
}

fn predict(input: &mut Input, tree: Option<&cdtree_tree>) {
    let classes = got(|out| cdtree_get_shape(tree, out)).map_or(1, |shape| shape.classes);
    let table = Table::new(input);
    let (matrix, rows, cols) = (table.matrix(input), table.rows, table.columns);
    let x = Some(&matrix);
    // SAFETY: the table outlives the calls, and each output has the stated length.
    unsafe {
        ok(cdtree_predict(tree, table.floats.as_ptr(), rows, cols, 1, vec![0; rows].as_mut_ptr()));
        filled(input, rows, |out, places| cdtree_predict_labels(tree, x, out, places));
        filled(input, rows, |out, places| cdtree_predict_values(tree, x, out, places));
        filled(input, rows * classes, |out, places| cdtree_predict_probabilities(tree, x, out, places));
        let ends = filled(input, rows, |out, places| cdtree_apply(tree, x, out, places));
        let mut paths = MaybeUninit::new(ptr::null_mut());
        let offsets = filled(input, rows + 1, |out, places| {
            cdtree_decision_paths(tree, x, out, places, Some(&mut paths))
        });
        let paths = paths.assume_init();
        for (end, offset) in ends.iter().flatten().zip(offsets.iter().flatten().skip(1)) {
            assert_eq!(*end, *paths.add(offset - 1), "a row's path does not end at its node");
        }
        free(Some(paths));
        let len = cols.min(table.doubles.len());
        got(|out| cdtree_predict_row_float(tree, table.floats.as_ptr(), len, out));
        got(|out| cdtree_predict_row_double(tree, table.doubles.as_ptr(), len, out));
    }
}

fn inspect(input: &mut Input, tree: Option<&cdtree_tree>) {
    let shape = got(|out| cdtree_get_shape(tree, out));
    let (cols, classes) = shape.map_or((1, 1), |shape| (shape.cols, shape.classes));
    got(|out| cdtree_get_depth(tree, out));
    got(|out| cdtree_get_leaf_count(tree, out));
    got(|out| cdtree_get_tuning(tree, out));
    let (first, count, limit) = (input.int() as usize, input.below(3), input.int() as usize);
    let names: [Vec<*const c_char>; 2] = [input.names(), input.names()];
    let [features, labels] =
        names.each_ref().map(|names| if names.is_empty() { ptr::null() } else { names.as_ptr() });
    let options = cdtree_export_options {
        max_depth: input.pick(&[ptr::null(), &limit]),
        decimals: input.pick(&[ptr::null(), &limit]),
        feature_names: features,
        feature_name_count: names[0].len(),
        class_names: labels,
        class_name_count: names[1].len(),
        function_name: input.text(input::NAMES),
    };
    let (options, size) = (input.pick(&[None, Some(&options)]), &mut MaybeUninit::uninit());
    // SAFETY: every string is NULL or ends in NUL, and each output has the stated length.
    unsafe {
        filled(input, classes, |out, places| cdtree_get_classes(tree, out, places));
        filled(input, cols, |out, places| cdtree_get_importances(tree, out, places));
        filled(input, count * classes, |out, places| {
            cdtree_get_node_probabilities(tree, first, count, out, places)
        });
        filled(input, count * classes, |out, places| {
            cdtree_get_node_class_weights(tree, first, count, out, places)
        });
        ok(cdtree_get_nodes(tree, first, count, Vec::with_capacity(count).as_mut_ptr()));
        got(|out| cdtree_get_int(tree, input.text(input::INTEGER_SETTINGS), out));
        got(|out| cdtree_get_double(tree, input.text(input::REAL_SETTINGS), out));
        got(|out| cdtree_get_string(tree, input.pick(input::WORD_SETTINGS).0.as_ptr(), out));
        free(got(|out| cdtree_export(tree, input.text(input::FORMATS), options, out, None)));
        free(got(|out| cdtree_draw_node(tree, first, options, out, Some(size), [0; 3].as_mut_ptr())));
    }
}

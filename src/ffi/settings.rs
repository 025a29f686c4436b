//! The settings of a handle, by name.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{
    Buffer, check_places, cleared, input, output, put, put_new, require_bookkeeping_room, required, text,
};
use super::schema::cdtree_text;
use super::status::{Outcome, cdtree_status, guard};
use crate::error::{Error, Result, ensure};
use crate::limits::MAX_CLASSES;
use crate::memory;
use crate::settings::{Algorithm, ClassWeight, Params, Setting, SettingValue as Value};

/// The one setting that belongs to the handle, since it does not change the tree.
const THREADS: &str = "threads";

impl cdtree_tree {
    fn set(&mut self, name: &str, value: Value) -> Result<()> {
        if name == THREADS {
            return value.count(name).map(|threads| self.threads = threads);
        }
        let mut params = self.params.clone();
        (Setting::named(name)?.set)(&mut params, value)?;
        self.set_params(params)
    }

    fn set_params(&mut self, params: Params) -> Result<()> {
        params.check()?;
        self.params = params;
        Ok(())
    }

    fn get(&self, name: &str) -> Result<Value<'_>> {
        if name == THREADS {
            return Ok(Value::Integer(self.threads as i128));
        }
        Ok((Setting::named(name)?.get)(&self.params))
    }
}

/// `name` must be NULL or a C string.
unsafe fn set(tree: Option<&mut cdtree_tree>, name: *const c_char, value: Value) -> Outcome {
    // SAFETY: the same contract.
    Ok(required(tree, "tree")?.set(unsafe { text(name, "name") }?, value)?)
}

/// `name` must be NULL or a C string.
unsafe fn get<'a, T>(
    tree: Option<&'a cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<T>>,
    convert: impl FnOnce(Value<'a>, &str) -> Result<T>,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the same contract.
        let name = unsafe { text(name, "name") }?;
        put(value, "value", convert(required(tree, "tree")?.get(name)?, name)?)
    })
}

/// Changes an int setting. Settings apply to the next build. Each is listed with its default and its values.
///
/// ```text
/// @SETTINGS@
/// threads = 0: int, at least 0
///     The most threads, for batch prediction too; 0 is OMP_NUM_THREADS, or else the usable cores.
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_int(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    value: i64,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::Integer(value.into())) })
}

/// Changes a setting that `cdtree_set_int` lists as a double.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_double(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    value: f64,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::Real(value)) })
}

/// Changes a setting that `cdtree_set_int` lists with words, which may be in any letter case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_string(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    value: *const c_char,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::Word(text(value, "value")?)) })
}

/// Changes a setting that `cdtree_set_int` lists as a list of doubles. A `count` of 0 turns it off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_list(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    values: *const f64,
    count: usize,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::List(input(values, count, "values")?)) })
}

/// Multiplies the weight of each row of `labels[i]` by `factors[i]`. "class_weight" then reads "by_label".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_class_weights(
    tree: Option<&mut cdtree_tree>,
    labels: *const i32,
    factors: *const f64,
    count: usize,
) -> cdtree_status {
    fn by_label(labels: &[i32], factors: &[f64]) -> Result<ClassWeight> {
        let count = labels.len();
        ensure!(count <= MAX_CLASSES, Limit, "there are {count} class weights; the limit is {MAX_CLASSES}");
        memory::collect(labels.iter().copied().zip(factors.iter().copied())).map(ClassWeight::ByLabel)
    }
    guard(|| {
        let tree = required(tree, "tree")?;
        // SAFETY: the header's rule on pointers.
        let class_weight =
            unsafe { by_label(input(labels, count, "labels")?, input(factors, count, "factors")?) }?;
        Ok(tree.set_params(Params { class_weight, ..tree.params.clone() })?)
    })
}

/// Reads an integer setting. Like the next two calls, it fails if the setting holds another type; only
/// "max_features" has more than one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_int(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<i64>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { get(tree, name, value, |value, name| Ok(value.integer(name)?.try_into().unwrap_or(i64::MAX))) }
}

/// Reads a real-valued setting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_double(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<f64>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { get(tree, name, value, Value::real) }
}

/// Reads a setting that holds a word.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_string(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { get(tree, name, value, |value, name| value.word(name).map(Into::into)) }
}

/// Reads a list. It writes its length to `count`, and its values unless `places` is 0. So call it once with 0, and
/// again with `places` equal to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_list(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    values: *mut f64,
    places: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let name = unsafe { text(name, "name") }?;
        let list = required(tree, "tree")?.get(name)?.list(name)?;
        if places > 0 {
            check_places(places, list.len(), "values")?;
        }
        // SAFETY: the header's rule on pointers.
        unsafe { output(values, places, "values") }?
            .iter_mut()
            .zip(list)
            .for_each(|(out, value)| *out = *value);
        put(count, "count", list.len())
    })
}

/// Reads what `cdtree_set_class_weights` set. It writes the number of pairs to `count`, and the pairs unless
/// `places` is 0. So call it once with 0, and again with `places` equal to `count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_class_weights(
    tree: Option<&cdtree_tree>,
    labels: *mut i32,
    factors: *mut f64,
    places: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let pairs = match &required(tree, "tree")?.params.class_weight {
            ClassWeight::ByLabel(pairs) => pairs.as_slice(),
            _ => &[],
        };
        if places > 0 {
            check_places(places, pairs.len(), "labels")?;
        }
        // SAFETY: the header's rule on pointers.
        let (labels, factors) =
            unsafe { (output(labels, places, "labels")?, output(factors, places, "factors")?) };
        for ((label, factor), pair) in labels.iter_mut().zip(factors).zip(pairs) {
            (*label, *factor) = *pair;
        }
        put(count, "count", pairs.len())
    })
}

/// Makes a handle, for `cdtree_free`, with no tree and with the settings that `tree` was grown with. After
/// "auto" they are the ones that it chose.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_fitted_settings(
    tree: Option<&cdtree_tree>,
    out: Option<&mut MaybeUninit<*mut cdtree_tree>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            Ok(cdtree_tree { params: model_of(tree)?.params().clone(), ..cdtree_tree::default() })
        })
    })
}

/// Describes one setting. Its texts last as long as the library.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct cdtree_setting {
    /// What the calls that set and get it take.
    pub name: cdtree_text,
    /// What it means.
    pub doc: cdtree_text,
    /// Whether `cdtree_set_int` takes it.
    pub takes_int: i32,
    /// Whether `cdtree_set_double` takes it.
    pub takes_double: i32,
    /// Whether `cdtree_set_string` takes it.
    pub takes_string: i32,
    /// Whether its int is 0 or 1.
    pub is_flag: i32,
    /// Whether the int -1, or the double 0, turns it off.
    pub is_optional: i32,
    /// Whether it applies to any regression tree.
    pub for_regression: i32,
    /// Whether it applies to any classification tree.
    pub for_classification: i32,
    /// Whether `cdtree_set_list` takes it.
    pub takes_list: i32,
}

/// The number of settings that shape a tree, which is all but "threads".
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_setting_count() -> usize {
    Setting::ALL.len()
}

/// Describes the setting at `index`, from 0. A new handle holds its default.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_describe_setting(
    index: usize,
    setting: Option<&mut MaybeUninit<cdtree_setting>>,
) -> cdtree_status {
    guard(|| {
        let count = Setting::ALL.len();
        let past_end = || Error::Parameter(format!("index is {index}, but there are {count} settings"));
        let found = Setting::ALL.get(index).ok_or_else(past_end)?;
        let description = cdtree_setting {
            name: found.name().into(),
            doc: found.doc().into(),
            takes_int: found.types.integer.into(),
            takes_double: found.types.real.into(),
            takes_string: found.types.word.into(),
            is_flag: found.types.flag.into(),
            is_optional: found.types.optional.into(),
            for_regression: found.applies_to_regression().into(),
            for_classification: Algorithm::ALL.iter().any(|&algorithm| found.applies(algorithm, true)).into(),
            takes_list: found.types.list.into(),
        };
        put(setting, "setting", description)
    })
}

/// Whether a build reads a setting under the handle's "algorithm": of a classifier, or with `classify` 0 of a
/// regressor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_setting_applies(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    classify: i32,
    applies: Option<&mut MaybeUninit<i32>>,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let name = unsafe { text(name, "name") }?;
        let algorithm = required(tree, "tree")?.params.algorithm;
        let is_read = name == THREADS || Setting::named(name)?.applies(algorithm, classify != 0);
        put(applies, "applies", is_read.into())
    })
}

/// Lists the changed settings that a build would accept and not read: a line for each, which starts with its name
/// and says why. `*lines` is empty if there are none, and is for `cdtree_free_buffer`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_unused_settings(
    tree: Option<&cdtree_tree>,
    classify: i32,
    has_validation: i32,
    lines: Option<&mut MaybeUninit<*mut c_char>>,
) -> cdtree_status {
    guard(|| {
        let lines = cleared(lines, "lines")?;
        require_bookkeeping_room()?;
        let unused = required(tree, "tree")?.params.unused(classify != 0, has_validation != 0);
        let text: String = unused.into_iter().map(|(_, reason)| reason + "\n").collect();
        *lines = Buffer::copy((text + "\0").as_bytes())?.release().cast();
        Ok(())
    })
}

/// The criterion that a build would use, or "default" if "auto" is to choose it. For that of a built tree, ask its
/// `cdtree_fitted_settings`.
#[unsafe(no_mangle)]
pub extern "C" fn cdtree_get_criterion(
    tree: Option<&cdtree_tree>,
    classify: i32,
    criterion: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    guard(|| {
        let (params, classify) = (&required(tree, "tree")?.params, classify != 0);
        let is_open = classify && params.algorithm == Algorithm::Auto && params.criterion.is_none();
        let name = if is_open { "default" } else { params.criterion_for(classify).name() };
        put(criterion, "criterion", name.into())
    })
}

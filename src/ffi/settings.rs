//! The settings of a handle, by name.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use super::handle::{cdtree_tree, model_of};
use super::pointers::{check_places, input, output, put, put_new, required, text};
use super::schema::cdtree_text;
use super::status::{Outcome, cdtree_status, guard};
use crate::error::ensure;
use crate::limits::MAX_CLASSES;
use crate::{ClassWeight, Criterion, Error, MaxFeatures, Params, Result, memory};

#[derive(Clone, Copy)]
enum Value<'a> {
    Int(i64),
    Double(f64),
    Text(&'a str),
}

impl<'a> Value<'a> {
    fn mismatch(self, name: &str, expected: &str) -> Error {
        let value = match self {
            Self::Int(value) => format!("the integer {value}"),
            Self::Double(value) => format!("the double {value}"),
            Self::Text(value) => format!("the string {value:?}"),
        };
        Error::Parameter(format!("{name} is {value}; expected {expected}"))
    }

    fn int(self, name: &str) -> Result<i64> {
        if let Self::Int(value) = self { Ok(value) } else { Err(self.mismatch(name, "an integer")) }
    }

    fn double(self, name: &str) -> Result<f64> {
        if let Self::Double(value) = self { Ok(value) } else { Err(self.mismatch(name, "a double")) }
    }

    fn text(self, name: &str) -> Result<&'a str> {
        if let Self::Text(value) = self { Ok(value) } else { Err(self.mismatch(name, "a string")) }
    }

    fn count(self, name: &str) -> Result<usize> {
        self.int(name)?.try_into().map_err(|_| self.mismatch(name, "an integer that is not negative"))
    }

    fn limit(self, name: &str) -> Result<Option<usize>> {
        Ok(self.int(name)?.try_into().ok())
    }

    fn flag(self, name: &str) -> Result<bool> {
        if let Self::Int(bit @ (0 | 1)) = self { Ok(bit == 1) } else { Err(self.mismatch(name, "0 or 1")) }
    }

    fn is(self, word: &str) -> bool {
        matches!(self, Self::Text(text) if text.eq_ignore_ascii_case(word))
    }
}

fn unknown(name: &str) -> Error {
    Error::Parameter(format!("unknown setting {name:?}"))
}

impl cdtree_tree {
    fn set(&mut self, name: &str, value: Value) -> Result<()> {
        let mut params = self.params.clone();
        match name {
            "algorithm" => params.algorithm = value.text(name)?.parse()?,
            "criterion" if value.is("default") => params.criterion = None,
            "criterion" => params.criterion = Some(value.text(name)?.parse()?),
            "max_depth" => params.max_depth = value.limit(name)?,
            "max_leaf_nodes" => params.max_leaf_nodes = value.limit(name)?,
            "min_samples_split" => params.min_samples_split = value.count(name)?,
            "min_samples_leaf" => params.min_samples_leaf = value.count(name)?,
            "min_weight_fraction_leaf" => params.min_weight_fraction_leaf = value.double(name)?,
            "min_impurity_decrease" => params.min_impurity_decrease = value.double(name)?,
            "min_info_gain" => params.min_info_gain = value.double(name)?,
            "max_features" => {
                params.max_features = match value {
                    Value::Int(_) => MaxFeatures::Count(value.count(name)?),
                    Value::Double(share) => MaxFeatures::Fraction(share),
                    _ if value.is("all") => MaxFeatures::All,
                    _ if value.is("sqrt") => MaxFeatures::Sqrt,
                    _ if value.is("log2") => MaxFeatures::Log2,
                    _ => return Err(value.mismatch(name, "a count, a fraction, all, sqrt or log2")),
                }
            }
            "guide_rows" => params.guide_rows = value.count(name)?,
            "seed" => params.seed = value.int(name)?.cast_unsigned(),
            "max_bin" => params.max_bin = value.count(name)?,
            "discretiser" => params.discretiser = value.text(name)?.parse()?,
            "ccp_alpha" => params.ccp_alpha = value.double(name)?,
            "confidence" => params.confidence = Some(value.double(name)?).filter(|&level| level != 0.0),
            "subtree_raising" => params.subtree_raising = value.flag(name)?,
            "fold_leaves" => params.fold_leaves = value.flag(name)?,
            "shrinkage" => params.shrinkage = value.double(name)?,
            "class_weight" if value.is("uniform") => params.class_weight = ClassWeight::Uniform,
            "class_weight" if value.is("balanced") => params.class_weight = ClassWeight::Balanced,
            "class_weight" => return Err(value.mismatch(name, "uniform or balanced")),
            "threads" => self.threads = value.count(name)?,
            _ => return Err(unknown(name)),
        }
        self.set_params(params)
    }

    fn set_params(&mut self, params: Params) -> Result<()> {
        params.check()?;
        self.params = params;
        Ok(())
    }

    fn get(&self, name: &str) -> Result<Value<'static>> {
        use Value::{Double, Int, Text};
        let count = |count: usize| Int(count.try_into().unwrap_or(i64::MAX));
        let params = &self.params;
        Ok(match name {
            "algorithm" => Text(params.algorithm.name()),
            "criterion" => Text(params.criterion.map_or("default", Criterion::name)),
            "max_depth" => params.max_depth.map_or(Int(-1), count),
            "max_leaf_nodes" => params.max_leaf_nodes.map_or(Int(-1), count),
            "min_samples_split" => count(params.min_samples_split),
            "min_samples_leaf" => count(params.min_samples_leaf),
            "min_weight_fraction_leaf" => Double(params.min_weight_fraction_leaf),
            "min_impurity_decrease" => Double(params.min_impurity_decrease),
            "min_info_gain" => Double(params.min_info_gain),
            "max_features" => match params.max_features {
                MaxFeatures::Count(columns) => count(columns),
                MaxFeatures::Fraction(share) => Double(share),
                MaxFeatures::All => Text("all"),
                MaxFeatures::Sqrt => Text("sqrt"),
                MaxFeatures::Log2 => Text("log2"),
            },
            "guide_rows" => count(params.guide_rows),
            "seed" => Int(params.seed.cast_signed()),
            "max_bin" => count(params.max_bin),
            "discretiser" => Text(params.discretiser.name()),
            "ccp_alpha" => Double(params.ccp_alpha),
            "confidence" => Double(params.confidence.unwrap_or(0.0)),
            "subtree_raising" => Int(params.subtree_raising.into()),
            "fold_leaves" => Int(params.fold_leaves.into()),
            "shrinkage" => Double(params.shrinkage),
            "class_weight" => Text(match params.class_weight {
                ClassWeight::Uniform => "uniform",
                ClassWeight::Balanced => "balanced",
                ClassWeight::ByLabel(_) => "by_label",
            }),
            "threads" => count(self.threads),
            _ => return Err(unknown(name)),
        })
    }
}

/// `name` must be NULL or a C string.
unsafe fn set(tree: Option<&mut cdtree_tree>, name: *const c_char, value: Value) -> Outcome {
    // SAFETY: the same contract.
    Ok(required(tree, "tree")?.set(unsafe { text(name, "name") }?, value)?)
}

/// `name` must be NULL or a C string.
unsafe fn get<T>(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<T>>,
    convert: impl FnOnce(Value<'static>, &str) -> Result<T>,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the same contract.
        let name = unsafe { text(name, "name") }?;
        put(value, "value", convert(required(tree, "tree")?.get(name)?, name)?)
    })
}

/// Changes an integer setting. Settings apply to the next build; "threads" also to batch prediction.
///
/// ```text
/// name               default  meaning
/// max_depth          -1       the greatest depth of a leaf (the root's is 0); negative for no limit
/// max_leaf_nodes     -1       the most leaves, best split first; negative for no limit
/// min_samples_split  2        the fewest rows that a node needs to be split
/// min_samples_leaf   1        the fewest rows in a leaf
/// max_features       "all"    the number of columns that each node draws
/// guide_rows         0        CART: synthetic rows, labelled by a small forest, that help choose splits
/// seed               0        seeds "max_features", "guide_rows" and the folds of "auto"
/// max_bin            0        ID3: the most intervals of a numeric column; 0 stops by the MDL rule
/// subtree_raising    1        C4.5: whether pruning may replace a node by its largest branch
/// fold_leaves        0        whether sibling leaves of one class are folded into their parent
/// threads            0        the most threads; 0 is OMP_NUM_THREADS, or else the usable cores
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_int(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    value: i64,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::Int(value)) })
}

/// Changes a real-valued setting.
///
/// ```text
/// name                      default  meaning
/// min_weight_fraction_leaf  0        the least share of the total weight in a leaf, up to 0.5
/// min_impurity_decrease     0        the least fall in impurity, times the node's share of the weight
/// min_info_gain             0        the least gain in bits, for a classifier's split or a bisection
/// max_features              "all"    the share of the columns that each node draws, in (0, 1]
/// ccp_alpha                 0        the cost of a leaf in cost-complexity pruning; 0 is off
/// confidence                0.25     C4.5: pessimistic pruning, up to 0.5; lower prunes more, 0 is off
/// shrinkage                 0        pulls each node's prediction towards its parent's
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_double(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    value: f64,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::Double(value)) })
}

/// Changes a setting that takes a word, in any letter case. The first word of each is its default.
///
/// ```text
/// algorithm     CART, ID3, C4.5, auto
/// criterion     default (the algorithm's own), gini, entropy, squared_error
/// max_features  all, sqrt, log2
/// discretiser   bisection, optimal, kmeans
/// class_weight  uniform, balanced
/// ```
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_set_string(
    tree: Option<&mut cdtree_tree>,
    name: *const c_char,
    value: *const c_char,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    guard(|| unsafe { set(tree, name, Value::Text(text(value, "value")?)) })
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
    unsafe { get(tree, name, value, Value::int) }
}

/// Reads a real-valued setting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_double(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<f64>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { get(tree, name, value, Value::double) }
}

/// Reads a setting that holds a word.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_string(
    tree: Option<&cdtree_tree>,
    name: *const c_char,
    value: Option<&mut MaybeUninit<cdtree_text>>,
) -> cdtree_status {
    // SAFETY: the header's rule on pointers.
    unsafe { get(tree, name, value, |value, name| value.text(name).map(Into::into)) }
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

#[cfg(test)]
#[test]
fn every_field_of_params_is_a_setting() {
    let mut tree = cdtree_tree::default();
    for name in serde_json::to_value(Params::default()).unwrap().as_object().unwrap().keys() {
        tree.set(name, tree.get(name).unwrap()).unwrap();
    }
    assert_eq!(tree.params, Params::default());
}

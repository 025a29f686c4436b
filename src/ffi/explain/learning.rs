//! Calls that learn from a dataset with a handle's settings, schema and callback, and leave its tree alone.

use std::mem::MaybeUninit;

use super::columns::{INTEGER, NUMBER, cdtree_columns};
use crate::ffi::handle::cdtree_tree;
use crate::ffi::pointers::{input, put_new, required};
use crate::ffi::status::{Outcome, cdtree_status, guard};
use crate::ffi::views::{TRAINING, cdtree_dataset};
use crate::{Dataset, Result, Trainer};

/// `data` must be valid, and `groups` must be NULL or point to `count` numbers.
unsafe fn with_trainer<T>(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    (groups, count): (*const i64, usize),
    job: impl FnOnce(Trainer, &Dataset) -> Result<T>,
) -> Outcome<T> {
    let tree = required(tree, "tree")?;
    // SAFETY: the same contract.
    let (data, listed) =
        unsafe { (required(data, "data")?.view(TRAINING, tree.outputs)?, input(groups, count, "groups")?) };
    tree.train(&tree.params, Some(listed).filter(|_| !groups.is_null()), |trainer| job(trainer, &data))
}

/// Scores each of `folds` parts of `data` by a tree that is built on the others, in the one column "score", for
/// `cdtree_columns_free`. There are fewer parts if the rows or the groups are too few.
///
/// Each part has its share of every class or range of y. `groups` is NULL, or as for `cdtree_fit_with_groups`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_cross_validate(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    folds: usize,
    groups: *const i64,
    count: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_columns>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let job = |trainer: Trainer, data: &Dataset| trainer.cross_validate(data, folds);
            // SAFETY: the header's rule on pointers.
            let scores = unsafe { with_trainer(tree, data, (groups, count), job) }?;
            Ok(cdtree_columns::default().with_numbers(&scores, &[("score", NUMBER, |&score| score)])?)
        })
    })
}

/// Lists every step of cost-complexity pruning, from the whole tree down to its root, for `cdtree_columns_free`.
///
/// The columns are "alpha" (the least "ccp_alpha" that takes the step), "leaves", "train_score", "cv_score" and
/// "cv_std_error". It grows one tree on all of `data` and one for each fold, as `cdtree_cross_validate` deals them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_pruning_table(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    folds: usize,
    groups: *const i64,
    count: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_columns>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let job = |trainer: Trainer, data: &Dataset| trainer.pruning_table(data, folds);
            // SAFETY: the header's rule on pointers.
            let steps = unsafe { with_trainer(tree, data, (groups, count), job) }?;
            Ok(cdtree_columns::default().with_numbers(
                &steps,
                &[
                    ("alpha", NUMBER, |step| step.alpha),
                    ("leaves", INTEGER, |step| step.leaves as f64),
                    ("train_score", NUMBER, |step| step.train_score),
                    ("cv_score", NUMBER, |step| step.cv_score),
                    ("cv_std_error", NUMBER, |step| step.cv_std_error),
                ],
            )?)
        })
    })
}

/// Lists each column's best split of the rows of `data` that reach `node` of `built`, for `cdtree_columns_free`.
///
/// `built` may be `tree` itself. For the root, 0, it may be NULL or have no tree. The columns are "column", "split",
/// "gain", "gain_ratio", "threshold" (or NaN), "impurity" (the node's) and "eligible". That is 0 where the algorithm's
/// own rules leave the column no split, and its best by gain alone stands in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_split_candidates(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    built: Option<&cdtree_tree>,
    node: usize,
    out: Option<&mut MaybeUninit<*mut cdtree_columns>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let model = built.and_then(|built| built.model.as_deref());
            let job = |trainer: Trainer, data: &Dataset| trainer.split_candidates(data, model, node);
            // SAFETY: the header's rule on pointers.
            let mut all = unsafe { with_trainer(tree, data, (std::ptr::null(), 0), job) }?;
            Ok(cdtree_columns::default()
                .with_texts("column", all.iter_mut().map(|best| &mut best.column))?
                .with_texts("split", all.iter_mut().map(|best| &mut best.split))?
                .with_numbers(
                    &all,
                    &[
                        ("gain", NUMBER, |best| best.gain),
                        ("gain_ratio", NUMBER, |best| best.gain_ratio),
                        ("threshold", NUMBER, |best| best.threshold.unwrap_or(f64::NAN)),
                        ("impurity", NUMBER, |best| best.impurity),
                        ("eligible", INTEGER, |best| best.is_eligible.into()),
                    ],
                )?)
        })
    })
}

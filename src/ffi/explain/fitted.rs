//! Calls that explain or score a built tree. They use its threads, and the callback of its predictions.

use std::mem::MaybeUninit;

use super::columns::{INTEGER, LABEL, NUMBER, cdtree_columns};
use crate::ffi::handle::{cdtree_tree, model_of};
use crate::ffi::pointers::{Buffer, check_places, cleared, output, put, put_new, required};
use crate::ffi::schema::cdtree_schema;
use crate::ffi::status::{Outcome, cdtree_status, guard};
use crate::ffi::views::{TRAINING, cdtree_dataset, cdtree_matrix};
use crate::{Explainer, Result, memory};

fn with_explainer<T>(tree: Option<&cdtree_tree>, job: impl FnOnce(Explainer) -> Result<T>) -> Outcome<T> {
    let (model, tree) = (model_of(tree)?, required(tree, "tree")?);
    let explainer = model.explainer(tree.threads);
    let go_on = tree.prediction_progress.reporter().map(|report| move || report(0.0));
    Ok(job(go_on.as_ref().map_or(explainer, |go_on| explainer.cancellable(go_on)))?)
}

/// Says why each row gets its answer, in the one column "explanation", for `cdtree_columns_free`.
///
/// `schema` may be NULL. For the rows of a `cdtree_table`, pass its own, which names the categories that the tree never
/// saw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_explain(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    schema: Option<&cdtree_schema>,
    out: Option<&mut MaybeUninit<*mut cdtree_columns>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            // SAFETY: the header's rule on pointers.
            let x = unsafe { required(x, "x")?.view("x") }?;
            let mut texts =
                with_explainer(tree, |plain| schema.map_or(plain, |own| plain.schema(&own.0)).explain(x))?;
            Ok(cdtree_columns::default().with_texts("explanation", texts.iter_mut())?)
        })
    })
}

/// Lists a rule for each leaf, and then for each multiway split where rows stop, for `cdtree_columns_free`.
///
/// The columns are "node", "rule", "prediction", "rows", "support", "score", "mean", "lift", "weight" and
/// "weighted_score". They count the training rows if `data` is NULL, and else its rows. If it has neither labels nor
/// values, the figures that need them are NaN. With several outputs, the rules come once for each, and the column
/// "output" says which.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_rules(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    out: Option<&mut MaybeUninit<*mut cdtree_columns>>,
) -> cdtree_status {
    guard(|| {
        put_new(out, || {
            let outputs = model_of(tree)?.output_count();
            let has_answers = data.is_some_and(|data| data.y_count > 0 || data.weight_count > 0);
            // SAFETY: the header's rule on pointers.
            let data = data.map(|data| unsafe { data.view(TRAINING, outputs) }).transpose()?;
            let mut rules = with_explainer(tree, |explainer| match data {
                Some(data) if has_answers => explainer.rules_scored_on(&data),
                Some(data) => explainer.rules_counted_on(data.x),
                None => explainer.rules(),
            })?;
            let prediction = if model_of(tree)?.is_classifier() { LABEL } else { NUMBER };
            Ok(cdtree_columns::default()
                .with_numbers(&rules, &[("node", INTEGER, |rule| rule.node as f64)])?
                .with_texts("rule", rules.iter_mut().map(|rule| &mut rule.rule))?
                .with_numbers(
                    &rules,
                    if outputs > 1 { &[("output", INTEGER, |rule| rule.output as f64)] } else { &[] },
                )?
                .with_numbers(
                    &rules,
                    &[
                        ("prediction", prediction, |rule| rule.prediction),
                        ("rows", INTEGER, |rule| rule.rows as f64),
                        ("support", NUMBER, |rule| rule.support),
                        ("score", NUMBER, |rule| rule.score),
                        ("mean", NUMBER, |rule| rule.mean),
                        ("lift", NUMBER, |rule| rule.lift),
                        ("weight", NUMBER, |rule| rule.weight),
                        ("weighted_score", NUMBER, |rule| rule.weighted_score),
                    ],
                )?)
        })
    })
}

/// Writes exact path-dependent SHAP values: for each row, for each column, one for each class, or for each of a regressor's outputs.
/// `places` is their number. A row's values and `cdtree_get_expected_value` add up to its probabilities, or its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_shap_values(
    tree: Option<&cdtree_tree>,
    x: Option<&cdtree_matrix>,
    values: *mut f64,
    places: usize,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let (x, out) = unsafe { (required(x, "x")?.view("x")?, output(values, places, "values")?) };
        with_explainer(tree, |explainer| explainer.shap_values(x, out))
    })
}

/// Writes what SHAP values start from: the mean answer over the training weight. `places` is the number of classes, or of
/// a regressor's outputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_get_expected_value(
    tree: Option<&cdtree_tree>,
    values: *mut f64,
    places: usize,
) -> cdtree_status {
    guard(|| {
        let expected = model_of(tree)?.expected_value()?;
        check_places(places, expected.len(), "values")?;
        // SAFETY: the header's rule on pointers.
        unsafe { output(values, places, "values") }?.copy_from_slice(&expected);
        Ok(())
    })
}

/// Gives a classifier's accuracy on `data`, or a regressor's R squared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_score(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    score: Option<&mut MaybeUninit<f64>>,
) -> cdtree_status {
    guard(|| {
        // SAFETY: the header's rule on pointers.
        let data = unsafe { required(data, "data")?.view(TRAINING, model_of(tree)?.output_count()) }?;
        put(score, "score", with_explainer(tree, |explainer| explainer.score(&data))?)
    })
}

/// Counts the rows of each true label that get each predicted one, by their weights.
///
/// `*labels` has `*size` entries: the tree's classes and any others in `data`, rising. `(*counts)[t * *size + p]` is for
/// the true label `(*labels)[t]` and the predicted `(*labels)[p]`. Both are for `cdtree_free_buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cdtree_confusion_matrix(
    tree: Option<&cdtree_tree>,
    data: Option<&cdtree_dataset>,
    labels: Option<&mut MaybeUninit<*mut i32>>,
    counts: Option<&mut MaybeUninit<*mut f64>>,
    size: Option<&mut MaybeUninit<usize>>,
) -> cdtree_status {
    guard(|| {
        let (labels, counts) = (cleared(labels, "labels"), cleared(counts, "counts"));
        let (labels, counts) = (labels?, counts?);
        // SAFETY: the header's rule on pointers.
        let data = unsafe { required(data, "data")?.view(TRAINING, model_of(tree)?.output_count()) }?;
        let matrix = with_explainer(tree, |explainer| explainer.confusion_matrix(&data))?;
        put(size, "size", matrix.labels.len())?;
        let copies = (Buffer::copy(&matrix.labels)?, Buffer::copy(&memory::collect(matrix.counts)?)?);
        (*labels, *counts) = (copies.0.release(), copies.1.release());
        Ok(())
    })
}

//! Explanations, rules, SHAP values and scores, each against a naive computation or a book's answer.

#![allow(dead_code, reason = "the helpers of the other tests are only partly used")]

#[path = "../model_file/blueprint.rs"]
mod blueprint;
#[path = "../exports/conditions.rs"]
mod conditions;
mod explanations;
mod pruning_table;
mod rules;
#[path = "../exports/samples.rs"]
mod samples;
mod shap;
mod split_candidates;
#[path = "../model_file/trained.rs"]
mod trained;

use cdtree::ndarray::Array2;

fn matrix(rows: &[Vec<f64>]) -> Array2<f64> {
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

/// Equal but for rounding, or both NaN.
fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * (1.0 + b.abs()) || a == b || a.is_nan() && b.is_nan()
}

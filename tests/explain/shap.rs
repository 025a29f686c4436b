//! SHAP values against their definition.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cdtree::ndarray::Array2;
use cdtree::{Dataset, Error, Model, Params};

use crate::blueprint::{Ask, Blueprint, column, every_test};
use crate::{is_near, matrix, samples, trained};

fn answer(model: &Model, node: usize) -> Vec<f64> {
    let mut answer = vec![model.node_prediction(node); model.classes().len().max(1)];
    if model.is_classifier() {
        model.node_probabilities(node, &mut answer);
    }
    answer
}

/// The mean answer below `node` when only the columns in the bit set `known` are read.
fn expectation(model: &Model, node: usize, row: &[f64], known: usize) -> Vec<f64> {
    let (tree, mut mean) = (model.tree(), answer(model, node));
    let Some(split) = tree.split(node) else { return mean };
    if known >> split.column & 1 == 1 {
        let child = split.branch(row[split.column]).map(|branch| tree.children(node).start + branch);
        return child.map_or(mean, |child| expectation(model, child, row, known));
    }
    // The weight that no child has stays with the node's own answer.
    let own = mean.clone();
    for child in tree.children(node) {
        let share = tree.summary(child).weight / tree.summary(node).weight;
        for (output, below) in expectation(model, child, row, known).into_iter().enumerate() {
            mean[output] += share * (below - own[output]);
        }
    }
    mean
}

fn assert_exact(model: &Model, rows: &[Vec<f64>]) {
    let (columns, outputs) = (rows[0].len(), model.classes().len().max(1));
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let values = model.shap_values(&matrix(rows)).unwrap();
    for (row, values) in rows.iter().zip(values.chunks(columns * outputs)) {
        let worth: Vec<_> = (0..1 << columns).map(|known| expectation(model, 0, row, known)).collect();
        assert!(model.expected_value().unwrap().iter().zip(&worth[0]).all(|(&a, &b)| is_near(a, b)));
        for (place, &value) in values.iter().enumerate() {
            let (bit, output) = (1 << (place / outputs), place % outputs);
            let term = |known: usize| {
                let size = known.count_ones() as usize;
                let gain = worth[known | bit][output] - worth[known][output];
                gain * factorial(size) * factorial(columns - size - 1) / factorial(columns)
            };
            let expected = (0..1 << columns).filter(|known| known & bit == 0).map(term).sum();
            assert!(is_near(value, expected), "{value} for {expected} at {place} of {row:?}");
        }
    }
}

#[test]
fn values_are_shapleys_for_every_kind_of_split() {
    let mut stops = 0;
    for model in samples::models() {
        let rows = samples::probes(&model, 41);
        assert_exact(&model, &rows);
        stops += rows.iter().filter(|row| !model.tree().is_leaf(model.apply_row(row).unwrap())).count();
    }
    assert!(stops > 0);
}

#[test]
fn training_rows_that_stop_at_a_split_keep_their_share() {
    let mut plan = every_test(false);
    (plan.nodes[0].rows, plan.nodes[0].weight, plan.nodes[0].mean) = (20, 20.0, 5.0);
    assert_exact(&plan.model(), &samples::probes(&plan.model(), 100));
}

#[test]
fn many_classes_and_columns_are_exact_too() {
    let mut rng = fastrand::Rng::with_seed(5);
    let rows: Vec<Vec<f64>> = (0..150).map(|_| (0..9).map(|_| rng.f64()).collect()).collect();
    let labels: Vec<i32> = rows.iter().map(|_| rng.i32(0..19)).collect();
    assert_exact(
        &cdtree::fit(&Dataset::classification(&matrix(&rows), &labels), &Params::default()).unwrap(),
        &rows[..3],
    );
}

/// The answer is 1 only where all the columns are, and half the weight leaves at each split.
fn conjunction(columns: usize) -> Model {
    let (mut plan, mut node) = (Blueprint::new(vec![column("", &[]); columns], &[]), 0);
    for column in 0..columns {
        node = plan.split(node, column, Ask::Threshold(0.5), 0) + 1;
    }
    let mut plan = plan.filled(|leaf| vec![f64::from(leaf == node)]);
    (0..).zip(&mut plan.nodes).for_each(|(index, node)| node.weight = 0.5f64.powi((index + 1) / 2));
    plan.model()
}

#[test]
fn a_long_rule_loses_no_digits() {
    for columns in [1, 2, 25, 301] {
        let values = conjunction(columns).shap_values(&Array2::<f32>::ones((1, columns))).unwrap();
        let each = (1.0 - 0.5f64.powi(columns as i32)) / columns as f64;
        assert!(values.iter().all(|value| (value / each - 1.0).abs() < 1e-10), "{values:?}");
    }
}

#[test]
fn a_very_deep_tree_needs_no_stack() {
    let model = trained::very_deep();
    trained::on_small_stack(move || {
        let x = matrix(&[vec![0.0], vec![4999.0]]);
        let values = model.shap_values(&x).unwrap();
        assert!(values.iter().zip([0.5, -0.5, -0.5, 0.5]).all(|(&a, b)| is_near(a, b)), "{values:?}");
        assert!(model.explain(&x).unwrap().iter().all(|text| text.lines().count() == 2));
        assert_eq!(model.rules().unwrap().len(), 5000);
    });
}

#[test]
fn threads_change_nothing_and_can_be_cancelled() {
    let model = &trained::models()[4];
    let x = matrix(&samples::probes(model, 30_000));
    let run = |threads, go_on: &(dyn Fn() -> bool + Sync)| {
        let mut out = vec![f64::NAN; x.len() * model.classes().len()];
        model.explainer(threads).cancellable(go_on).shap_values((&x).into(), &mut out).map(|()| out)
    };
    assert_eq!(run(1, &|| true).unwrap(), run(3, &|| true).unwrap());
    let calls = AtomicUsize::new(0);
    assert!(matches!(run(2, &|| calls.fetch_add(1, Relaxed) == 0), Err(Error::Cancelled)));
}

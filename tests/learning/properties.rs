//! Changes to a table that must keep its tree.

use cdtree::{Algorithm, ClassWeight, Model, Params};
use fastrand::Rng;

use crate::random::{Case, Feature, Weights, cases};
use crate::table::{Answers, Table};

fn tables() -> impl Iterator<Item = Case> {
    cases(0..80, 2..100).chain(cases(100..116, 100..2500))
}

fn has_many_categories(case: &Case) -> bool {
    case.features.iter().any(|feature| matches!(feature, Feature::Categories(13..)))
}

/// C4.5's corrections, the MDL rule and the charge for many categories read weights as counts of rows.
fn counts_weight(case: &Case) -> bool {
    let Params { algorithm, max_bin, .. } = case.params;
    algorithm == Algorithm::C45 || (algorithm == Algorithm::Id3 && max_bin == 0) || has_many_categories(case)
}

#[track_caller]
fn assert_same_splits(model: &Model, expected: &Model) {
    let (tree, expected) = (model.tree(), expected.tree());
    for node in 0..expected.node_count() {
        assert_eq!(tree.split(node), expected.split(node), "at node {node}, {:?}", expected.summary(node));
    }
}

/// The same splits, and the same predictions to within rounding.
#[track_caller]
fn assert_same_tree(model: &Model, expected: &Model) {
    assert_same_splits(model, expected);
    for node in 0..expected.tree().node_count() {
        let (found, wanted) = (model.node_prediction(node), expected.node_prediction(node));
        assert!((found - wanted).abs() <= 1e-12 + 1e-14 * wanted.abs(), "node {node}: {found}, not {wanted}");
    }
}

#[test]
fn shuffling_rows() {
    for case in tables() {
        let table = case.table();
        let mut order: Vec<usize> = (0..case.rows).collect();
        Rng::with_seed(case.seed).shuffle(&mut order);
        assert_same_tree(&table.select(&order).fit(&case.params), &table.fit(&case.params));
    }
}

#[test]
fn scaling_columns_by_powers_of_two() {
    // Under the MDL rule, it matters whether a column's values are whole.
    for case in tables().filter(|case| case.params.algorithm != Algorithm::Id3 || case.params.max_bin > 0) {
        let (table, mut rng) = (case.table(), Rng::with_seed(case.seed));
        let mut scaled = table.clone();
        let most = if table.single { 20 } else { 900 };
        for column in (0..table.x.ncols()).filter(|column| !table.categorical.contains(column)) {
            let factor = 2_f64.powi(rng.i32(-most..=most));
            scaled.x.column_mut(column).mapv_inplace(|cell| cell * factor);
        }
        let (model, expected) = (scaled.fit(&case.params), table.fit(&case.params));
        assert_eq!(model.apply(&scaled.x).unwrap(), expected.apply(&table.x).unwrap());
        for node in 0..expected.tree().node_count() {
            assert_eq!(model.tree().summary(node), expected.tree().summary(node));
            let column = |model: &Model| model.tree().split(node).map(|split| split.column);
            assert_eq!(column(&model), column(&expected));
        }
    }
}

#[test]
fn widening_floats_to_doubles() {
    for case in tables().filter(|case| case.single) {
        let table = case.table();
        let present = table.select(&table.present_rows()).x;
        let wide = Table { single: false, ..table.clone() }.fit(&case.params);
        assert!(wide.apply(&present).unwrap() == table.fit(&case.params).apply(&present).unwrap());
    }
}

#[test]
fn scaling_the_target() {
    for case in tables().filter(|case| case.classes == 0) {
        let table = case.table();
        let Answers::Values(values) = &table.y else { unreachable!() };
        let expected = table.fit(&case.params);
        for factor in [2_f64.powi(-900), 2_f64.powi(-100), 2_f64.powi(250)] {
            let y = Answers::Values(values.iter().map(|value| value * factor).collect());
            assert_same_splits(&Table { y, ..table.clone() }.fit(&case.params), &expected);
        }
    }
}

#[test]
fn scaling_the_weights() {
    for case in tables().filter(|case| !counts_weight(case)) {
        let table = case.table();
        let expected = table.fit(&case.params);
        let inexact = if case.weights == Weights::Spread { 0.5 } else { 0.1 };
        for factor in [2_f64.powi(-900), inexact, 2_f64.powi(250)] {
            let weights: Vec<f64> = (0..case.rows).map(|row| table.weight(row) * factor).collect();
            assert_same_tree(&table.clone().weighted(&weights).fit(&case.params), &expected);
        }
    }
}

#[test]
fn equal_shares_are_no_weights_and_shares_have_no_scale() {
    for mut case in tables().filter(|case| case.weights != Weights::Spread) {
        (case.params.confidence, case.params.shrinkage) = (Some(0.25), 3.0);
        let table = case.table();
        let fit = |weights: Vec<f64>| table.clone().weighted(&weights).fit(&case.params);
        let equal = fit(vec![1.0 / case.rows as f64; case.rows]);
        assert_same_tree(&equal, &fit(vec![1.0; case.rows]));
        let scaled = |factor: f64| fit((0..case.rows).map(|row| table.weight(row) * factor).collect());
        assert_same_tree(&scaled(0.125), &scaled(2_f64.powi(-900)));
    }
}

#[test]
fn renaming_labels_in_order() {
    for case in tables().filter(|case| case.classes > 0) {
        let table = case.table();
        let rename = |label: &i32| (label - 85) * 22_000_000;
        let renamed =
            Table { y: Answers::Labels(table.labels().iter().map(rename).collect()), ..table.clone() };
        let (model, expected) = (renamed.fit(&case.params), table.fit(&case.params));
        assert!(model.tree() == expected.tree());
        let labels = expected.predict_labels(&table.x).unwrap();
        assert_eq!(model.predict_labels(&table.x).unwrap(), labels.iter().map(rename).collect::<Vec<_>>());
    }
}

#[test]
fn whole_weights_are_repeated_rows_and_zero_is_an_absent_one() {
    for mut case in tables() {
        case.weights = Weights::Whole;
        let table = case.table();
        let rows: Vec<usize> = (0..case.rows).flat_map(|row| vec![row; table.weight(row) as usize]).collect();
        let repeated = Table { weights: None, ..table.select(&rows) };
        assert_same_tree(&table.fit(&case.params), &repeated.fit(&case.params));
    }
}

#[test]
fn class_weights_are_factors_on_row_weights() {
    for case in tables()
        .filter(|case| case.classes > 0 && case.weights != Weights::Spread && !has_many_categories(case))
    {
        let table = case.table();
        let labels = table.labels();
        let check = |class_weight, factor: &dyn Fn(i32) -> f64| {
            let weights: Vec<f64> =
                (0..case.rows).map(|row| table.weight(row) * factor(labels[row])).collect();
            let model = table.fit(&Params { class_weight, ..case.params.clone() });
            assert_same_tree(&model, &table.clone().weighted(&weights).fit(&case.params));
        };
        check(ClassWeight::ByLabel(vec![(-1, 2.5)]), &|label| if label == -1 { 2.5 } else { 1.0 });

        let mut totals = std::collections::BTreeMap::new();
        for row in table.present_rows() {
            *totals.entry(labels[row]).or_insert(0.0) += table.weight(row);
        }
        let share = totals.values().sum::<f64>() / totals.len() as f64;
        check(ClassWeight::Balanced, &|label| totals.get(&label).map_or(0.0, |total| share / total));
    }
}

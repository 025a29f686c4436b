//! The promises of `"auto"`.

use cdtree::ndarray::{Array2, array};
use cdtree::{Algorithm, Criterion, Dataset, Error, Model, Params, fit};

use crate::guided::{check_limits, limits};
use crate::naive::{Node, assert_close};
use crate::tables::Table;

fn auto() -> Params {
    Params { algorithm: Algorithm::Auto, ..Params::default() }
}

/// For classes and for numbers, and one that is large enough to score fewer folds.
fn tables() -> [Table; 3] {
    [(1, 150, 3), (2, 150, 0), (5, 5000, 4)].map(|(seed, rows, classes)| Table::random(seed, rows, classes))
}

/// Holds down the effort on a larger table.
fn quick(table: &Table) -> Params {
    if table.x.nrows() > 1000 { Params { guide_rows: 1, lookahead: 2, ..auto() } } else { auto() }
}

#[test]
fn the_reported_settings_grow_the_same_tree() {
    for table in tables() {
        let model = table.fit(&quick(&table));
        assert_ne!(model.params().algorithm, Algorithm::Auto);
        assert!(table.fit(model.params()).tree() == model.tree());
        Node::of(&model).check_summaries(&model, &table, &table.rows());
        assert!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap() == model);
    }
}

#[test]
fn it_beats_an_unpruned_tree_and_knows_its_own_score() {
    for (rows, classes) in [(1500, 4), (1500, 0)] {
        let (table, unseen) = (Table::random(0, rows, classes), Table::random(6, 10_000, classes));
        let (model, unpruned) = (table.fit(&auto()), table.fit(&Params::default()));
        assert!(unseen.score(&model) > unseen.score(&unpruned) + 0.01);
        assert!(model.tree().leaf_count() < unpruned.tree().leaf_count() / 2);
        assert!((model.tuning().unwrap().score - unseen.score(&model)).abs() < 0.03);
    }
}

#[test]
fn with_a_validation_set_the_score_is_exactly_the_final_trees() {
    for (seed, classes) in (0..12).zip([0, 2, 5].repeat(4)) {
        let (table, mut validation) =
            (Table::random(seed / 3, 120, classes), Table::random(seed + 50, 200, classes));
        validation.x[[0, 3]] = 9.0;
        let model = table.trainer(&auto()).validation(validation.dataset()).fit(&table.dataset()).unwrap();
        assert_eq!(model.tuning().unwrap().folds, 0);
        assert_close(model.tuning().unwrap().score, validation.score(&model));
    }
}

#[test]
fn it_ignores_threads_row_order_and_scale() {
    for mut table in tables() {
        let params = quick(&table);
        let on = |threads| table.trainer(&params).threads(threads).fit(&table.dataset()).unwrap();
        let model = on(1);
        assert!(model == on(3));
        assert!(Node::of(&model) == Node::of(&table.shuffled().fit(&params)));
        table.x.column_mut(0).mapv_inplace(|cell| cell / 1024.0);
        table.targets.iter_mut().for_each(|target| *target *= 2.0_f64.powi(-40));
        assert_eq!(table.fit(&params).apply(&table.x).unwrap(), {
            table.x.column_mut(0).mapv_inplace(|cell| cell * 1024.0);
            model.apply(&table.x).unwrap()
        });
    }
}

#[test]
fn it_keeps_what_the_caller_set() {
    for classes in [4, 0] {
        let table = Table::random(5, 250, classes);
        limits(&auto(), classes > 0).iter().for_each(|params| check_limits(&table.fit(params), params));
    }
    let given =
        Params { criterion: Some(Criterion::Gini), ccp_alpha: 0.02, shrinkage: 3.0, guide_rows: 3, ..auto() };
    let chosen = Table::random(0, 200, 3).fit(&given).params().clone();
    assert_eq!((chosen.criterion, chosen.shrinkage, chosen.guide_rows), (given.criterion, 3.0, 3));
    assert!(chosen.ccp_alpha >= 0.02);
}

#[test]
fn a_clean_rule_is_found_exactly_and_noise_is_not() {
    let mut random = fastrand::Rng::with_seed(3);
    let x = Array2::from_shape_fn((600, 4), |_| f64::from(random.u8(0..10)));
    let rule: Vec<_> = x.rows().into_iter().map(|row| i32::from(row[1] > 3.0 && row[2] < 7.0)).collect();
    let model = fit(&Dataset::classification(&x, &rule), &auto()).unwrap();
    assert_eq!((model.tree().leaf_count(), model.predict_labels(&x).unwrap()), (3, rule));
    let noise: Vec<_> = (0..600).map(|_| i32::from(random.u8(0..4) == 0)).collect();
    assert_eq!(fit(&Dataset::classification(&x, &noise), &auto()).unwrap().tree().leaf_count(), 1);
}

#[test]
fn tiny_and_constant_tables_fit() {
    for (rows, classes) in (1..12).flat_map(|rows| [(rows, 0), (rows, 3)]) {
        let table = Table::random(rows as u64, rows, classes);
        let model = table.fit(&auto());
        Node::of(&model).check_summaries(&model, &table, &table.rows());
        assert_eq!(model.tuning().map(|tuning| tuning.folds), (rows > 1).then_some(rows.min(5)));
    }
    let x = array![[3.0], [5.0], [8.0]];
    for data in [Dataset::classification(&x, &[4, 4, 4]), Dataset::regression(&x, &[0.1, 0.1, 0.1])] {
        let model = fit(&data, &auto()).unwrap();
        assert_eq!((model.tree().leaf_count(), model.tuning().unwrap().score), (1, 1.0));
    }
}

#[test]
fn it_can_be_cancelled() {
    let (table, params) = (Table::random(0, 9000, 3), auto());
    let mut calls = 0;
    let mut stop = |_| {
        calls += 1;
        calls < 2
    };
    assert!(matches!(
        table.trainer(&params).progress(&mut stop).fit(&table.dataset()),
        Err(Error::Cancelled)
    ));
}

#[test]
fn under_a_size_limit_it_beats_the_greedy_tree_on_unseen_rows() {
    let limits = [(Some(3), None), (None, Some(8))];
    for (classes, (max_depth, max_leaf_nodes)) in [4, 0].into_iter().zip(limits) {
        let (table, unseen) = (Table::random(0, 4000, classes), Table::random(6, 10_000, classes));
        let greedy = Params { max_depth, max_leaf_nodes, ..Params::default() };
        let model = table.fit(&Params { algorithm: Algorithm::Auto, ..greedy.clone() });
        assert!(model.params().lookahead > 1 && table.fit(model.params()).tree() == model.tree());
        assert!(unseen.score(&model) > unseen.score(&table.fit(&greedy)), "{classes} classes");
    }
}

#[test]
fn the_size_of_the_tree_hardly_depends_on_the_seed() {
    // Many weak columns make the held-out curve level over a wide range of sizes.
    let mut random = fastrand::Rng::with_seed(2);
    let x = Array2::from_shape_fn((400, 6), |_| random.f64());
    let labels: Vec<_> =
        x.rows().into_iter().map(|row| i32::from(row.sum() + 2.0 * random.f64() > 4.0)).collect();
    let leaves = |seed| {
        fit(&Dataset::classification(&x, &labels), &Params { seed, ..auto() }).unwrap().tree().leaf_count()
    };
    let sizes: Vec<_> = (0..6).map(leaves).collect();
    assert!(sizes.iter().all(|&own| own > 1 && sizes.iter().all(|&other| own <= 3 * other)), "{sizes:?}");
}

#[test]
fn with_costs_the_score_is_the_negated_mean_cost() {
    let (table, validation) = (Table::random(2, 300, 2), Table::random(5, 300, 2));
    let params = Params { cost_matrix: vec![0.0, 30.0, 100.0, 0.0], ..auto() };
    let model = table.trainer(&params).validation(validation.dataset()).fit(&table.dataset()).unwrap();
    let (rows, given) = (validation.rows(), model.predict_labels(&validation.x).unwrap());
    let cost = |&row: &usize| {
        params.cost_matrix[(2 * validation.labels[row] + given[row]) as usize] * validation.weights[row]
    };
    assert_close(
        model.tuning().unwrap().score,
        -rows.iter().map(cost).sum::<f64>() / validation.weight(&rows),
    );
}

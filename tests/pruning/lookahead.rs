//! Lookahead, against exhaustive search and the greedy tree.

use cdtree::ndarray::Array2;
use cdtree::{Algorithm, Criterion, Dataset, Error, MaxFeatures, Model, Params, SplitChoice, fit};

use crate::guided::{check_limits, limits};
use crate::naive::{Node, assert_close};
use crate::tables::Table;

fn ahead(lookahead: usize, params: &Params) -> Params {
    Params { lookahead, ..params.clone() }
}

fn to_depth(depth: usize) -> Params {
    Params { max_depth: Some(depth), ..Params::default() }
}

fn to_leaves(leaves: usize) -> Params {
    Params { max_leaf_nodes: Some(leaves), ..Params::default() }
}

/// The loss of the model's predictions, by the settings' costs or criterion.
fn training_loss(table: &Table, model: &Model, params: &Params) -> f64 {
    let ends = model.apply(&table.x).unwrap();
    let loss = |row: usize| {
        let (y, given) = (table.targets[row], model.node_prediction(ends[row] as usize));
        match params.criterion {
            _ if !params.cost_matrix.is_empty() => {
                params.cost_matrix[y as usize * model.classes().len() + given as usize]
            }
            _ if model.is_classifier() => f64::from(y != given),
            Some(Criterion::AbsoluteError) => (y - given).abs(),
            Some(Criterion::Poisson) => y * (y / given).ln() - y + given,
            _ => (y - given).powi(2),
        }
    };
    table.rows().into_iter().map(|row| table.weights[row] * loss(row)).sum()
}

fn leaf_loss(table: &Table, rows: &[usize]) -> f64 {
    let predictions = if table.labels.is_empty() { vec![table.mean(rows)] } else { vec![0.0, 1.0, 2.0] };
    predictions.into_iter().map(|given| table.loss(rows, given)).fold(f64::INFINITY, f64::min)
}

/// The least loss of any tree of thresholds with so many levels.
fn least_loss(table: &Table, rows: &[usize], levels: usize) -> f64 {
    let mut least = leaf_loss(table, rows);
    for column in table.x.columns().into_iter().filter(|_| levels > 0) {
        let mut values: Vec<f64> =
            rows.iter().map(|&row| column[row]).filter(|value| !value.is_nan()).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        for (threshold, missing_left) in values.into_iter().flat_map(|value| [(value, false), (value, true)])
        {
            let goes_left =
                |row: &&usize| column[**row] <= threshold || column[**row].is_nan() && missing_left;
            let (left, right): (Vec<usize>, Vec<usize>) = rows.iter().partition(goes_left);
            if !right.is_empty() {
                least =
                    least.min(least_loss(table, &left, levels - 1) + least_loss(table, &right, levels - 1));
            }
        }
    }
    least
}

#[test]
fn with_enough_candidates_it_finds_the_best_tree_of_up_to_three_levels() {
    let mut greedy_misses = 0;
    for seed in 0..36 {
        let (depth, classes) = (1 + seed as usize / 12, [0, 2, 3][seed as usize / 4 % 3]);
        let mut table = Table::random(seed, 30, classes);
        table.x.mapv_inplace(|cell| (cell * 4.0).floor());
        table.schema = Default::default();
        let (params, least) = (to_depth(depth), least_loss(&table, &table.rows(), depth));
        assert_close(training_loss(&table, &table.fit(&ahead(200, &params)), &params), least);
        greedy_misses += usize::from(training_loss(&table, &table.fit(&params), &params) > least + 1e-9);
    }
    assert!(greedy_misses > 12, "{greedy_misses}");
}

#[test]
fn it_keeps_every_limit_and_never_loses_to_the_greedy_tree() {
    let c45 = Params {
        algorithm: Algorithm::C45,
        criterion: Some(Criterion::Entropy),
        confidence: None,
        ..to_depth(3)
    };
    let by = |criterion| Params { criterion: Some(criterion), ..to_leaves(7) };
    let cases = [
        (3, to_depth(4)),
        (0, to_depth(4)),
        (2, by(Criterion::Entropy)),
        (0, by(Criterion::AbsoluteError)),
        (0, by(Criterion::Poisson)),
        (4, c45),
        (3, Params { cost_matrix: vec![0.0, 1.0, 4.0, 2.0, 0.0, 1.0, 9.0, 3.0, 0.0], ..to_leaves(6) }),
        (2, Params { monotonic_cst: vec![1.0, -1.0, 0.0, 0.0, 1.0], ..to_depth(4) }),
        (0, Params { monotonic_cst: vec![1.0, -1.0, 1.0, 0.0, 0.0], ..by(Criterion::AbsoluteError) }),
        (3, Params { max_features: MaxFeatures::Count(2), ..to_leaves(9) }),
        (3, Params::default()),
    ];
    for (case, (classes, base)) in (0..).zip(cases) {
        let mut gains = 0;
        for (seed, params) in (7 * case..).zip(limits(&base, classes > 0)) {
            let table = Table::random(seed, 250, classes);
            let greedy = training_loss(&table, &table.fit(&params), &params);
            for lookahead in [1, 8] {
                let model = table.fit(&ahead(lookahead, &params));
                check_limits(&model, &params);
                if (classes > 0 || params.criterion.is_none())
                    && params.monotonic_cst.is_empty()
                    && params.cost_matrix.is_empty()
                {
                    Node::of(&model).check_summaries(&model, &table, &table.rows());
                }
                let loss = training_loss(&table, &model, &params);
                assert!(loss <= greedy + 1e-9, "seed {seed}: {loss} is above {greedy}");
                gains += usize::from(loss < greedy - 1e-9);
            }
        }
        assert!(gains >= 4, "case {case} gained {gains} times");
    }
}

#[test]
fn it_sees_a_split_that_pays_only_one_level_down() {
    let mut random = fastrand::Rng::with_seed(1);
    let x = Array2::from_shape_fn((2000, 6), |_| random.f64());
    let labels: Vec<_> = x.rows().into_iter().map(|row| i32::from((row[2] > 0.5) ^ (row[4] > 0.5))).collect();
    for params in [to_depth(2), to_leaves(4)] {
        let predict =
            |params| fit(&Dataset::classification(&x, &labels), params).unwrap().predict_labels(&x).unwrap();
        let with_lookahead = ahead(16, &params);
        assert!(predict(&params) != labels && predict(&with_lookahead) == labels);
    }
}

#[test]
fn every_leaf_of_the_budget_changes_a_decision() {
    for (seed, leaves) in (0..12).zip([3, 6, 11].repeat(4)) {
        let model = Table::random(seed, 600, 2).fit(&ahead(1, &to_leaves(leaves)));
        let tree = model.tree();
        assert_eq!(tree.leaf_count(), leaves);
        for node in (0..tree.node_count()).filter(|&node| !tree.is_leaf(node)) {
            let is_alike =
                |child| tree.is_leaf(child) && model.node_prediction(child) == model.node_prediction(node);
            assert!(!tree.children(node).all(is_alike));
        }
    }
}

#[test]
fn it_ignores_threads_and_row_order() {
    for (seed, classes, params) in [(1, 3, to_depth(4)), (2, 0, to_leaves(12)), (5, 2, to_leaves(12))] {
        let (table, params) = (Table::random(seed, 7000, classes), ahead(4, &params));
        let on = |threads| table.trainer(&params).threads(threads).fit(&table.dataset()).unwrap();
        let model = on(1);
        assert!(model == on(2) && model == on(5));
        assert!(Node::of(&model) == Node::of(&table.shuffled().fit(&params)));
    }
}

#[test]
fn it_is_refused_where_it_cannot_apply() {
    let table = Table::random(0, 30, 2);
    let id3 = Params { algorithm: Algorithm::Id3, ..Params::default() };
    for params in [id3, Params { splitter: SplitChoice::Random, ..Params::default() }] {
        let error = table.trainer(&ahead(2, &params)).fit(&table.dataset()).unwrap_err();
        assert!(matches!(error, Error::Parameter(text) if text.contains("lookahead")));
    }
}

//! Poisson and quantile losses, monotonic constraints, costs and random splits, against naive sums over the rows.

use cdtree::{Algorithm, Criterion, Model, Params, SplitChoice};

use crate::random::{Case, Learner, Weights};
use crate::table::{Answers, Table, assert_near, assert_refused, cart};

const LOSSES: [Criterion; 3] = [Criterion::Poisson, Criterion::AbsoluteError, Criterion::Quantile];

/// A random table whose numbers, if it has any, are counts or amounts with many at 0.
fn table(learner: Learner, seed: u64) -> Table {
    let mut case = Case::new(learner, seed, 5..160);
    case.classes = case.classes.min(2);
    if case.weights == Weights::Spread {
        case.weights = Weights::Fractional;
    }
    let mut table = case.table();
    if let Answers::Values(values) = &mut table.y {
        let origin = values[0] - 0.5;
        values.iter_mut().for_each(|y| *y = (*y - origin).max(0.0) * 3.0);
    }
    table
}

/// The total loss of the best constant for these rows, and that constant's loss if it is `given`.
fn cost(table: &Table, params: &Params, rows: &[usize], given: Option<f64>) -> f64 {
    let Answers::Values(y) = &table.y else { unreachable!() };
    let sum =
        |term: &dyn Fn(f64) -> f64| rows.iter().map(|&row| table.weight(row) * term(y[row])).sum::<f64>();
    let (under, over) = match params.criterion {
        Some(Criterion::Poisson) => {
            let mean = given.unwrap_or(sum(&|y| y) / sum(&|_| 1.0));
            return if mean > 0.0 {
                sum(&|y| if y > 0.0 { y * (y / mean).ln() - y + mean } else { mean })
            } else {
                f64::INFINITY
            };
        }
        Some(Criterion::Quantile) => (params.quantile, 1.0 - params.quantile),
        _ => (1.0, 1.0),
    };
    let at = |value: f64| sum(&|y| if y > value { under * (y - value) } else { over * (value - y) });
    given.map_or_else(|| rows.iter().map(|&row| at(y[row])).fold(f64::INFINITY, f64::min), at)
}

/// The least cost of two sides under any threshold.
fn best_threshold(table: &Table, params: &Params, rows: &[usize]) -> f64 {
    let mut best = f64::INFINITY;
    for column in (0..table.x.ncols()).filter(|column| !table.categorical.contains(column)) {
        let cell = |row: usize| table.x[[row, column]];
        for (&last, missing_left) in rows.iter().flat_map(|row| [(row, false), (row, true)]) {
            let (left, right): (Vec<_>, Vec<_>) = rows
                .iter()
                .partition(|&&row| if cell(row).is_nan() { missing_left } else { cell(row) <= cell(last) });
            if left.len().min(right.len()) >= params.min_samples_leaf {
                best = best.min(cost(table, params, &left, None) + cost(table, params, &right, None));
            }
        }
    }
    best
}

#[test]
fn every_node_has_its_true_value_and_beats_every_threshold() {
    let mut splits = 0;
    for seed in 0..90 {
        let table = table(Learner::Regression, seed);
        let (criterion, min_samples_leaf) = (Some(LOSSES[seed as usize % 3]), 1 + seed as usize % 2 * 3);
        let params = Params { criterion, quantile: 0.8, min_samples_leaf, ..cart() };
        let model = table.fit(&params);
        let (tree, mut pending) = (model.tree(), vec![(0, table.present_rows())]);
        while let Some((node, rows)) = pending.pop() {
            let (own, summary) = (cost(&table, &params, &rows, None), tree.summary(node));
            let slack = 1e-9 * (own + summary.weight);
            assert_near(summary.impurity * summary.weight, own, slack);
            assert_near(cost(&table, &params, &rows, Some(model.node_prediction(node))), own, slack);
            let mut after = own;
            if let Some(split) = tree.split(node) {
                (after, splits) = (0.0, splits + 1);
                for (branch, child) in tree.children(node).enumerate() {
                    let goes = |row: &usize| split.branch(table.x[[*row, split.column]]) == Some(branch);
                    let side: Vec<_> = rows.iter().copied().filter(goes).collect();
                    assert!(side.len() >= min_samples_leaf);
                    after += cost(&table, &params, &side, None);
                    pending.push((child, side));
                }
            }
            assert!(after <= best_threshold(&table, &params, &rows) + slack, "seed {seed}, node {node}");
        }
    }
    assert!(splits > 500);
}

fn value(model: &Model, row: &[f64]) -> f64 {
    let (tree, mut node) = (model.tree(), 0);
    while let Some(split) = tree.split(node) {
        node = tree.children(node).start + split.branch(row[split.column]).unwrap();
    }
    let mut shares = vec![0.0; model.classes().len()];
    if model.is_classifier() {
        model.node_probabilities(node, &mut shares);
    }
    shares.last().copied().unwrap_or(model.node_prediction(node))
}

#[test]
fn monotonic_constraints_hold_under_every_way_of_growing() {
    let mut steps = 0;
    for seed in 0..240 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let table = table(if seed % 3 == 0 { Learner::Gini } else { Learner::Regression }, seed);
        let direction =
            |column| if table.categorical.contains(&column) { 0.0 } else { rng.i8(-1..=1).into() };
        let params = Params {
            monotonic_cst: (0..table.x.ncols()).map(direction).collect(),
            algorithm: if rng.u8(..8) == 0 { Algorithm::Auto } else { Algorithm::Cart },
            criterion: (seed % 3 == 1).then(|| LOSSES[rng.usize(..3)]),
            splitter: if rng.u8(..4) == 0 { SplitChoice::Random } else { SplitChoice::Best },
            shrinkage: [0.0, 20.0][rng.usize(..2)],
            guide_rows: [0, 3][rng.usize(..2)],
            ccp_alpha: [0.0, 0.002][rng.usize(..2)],
            max_leaf_nodes: rng.bool().then_some(12),
            ..cart()
        };
        let lookahead = if params.splitter == SplitChoice::Best && seed % 4 == 0 { 3 } else { 0 };
        let model = table.fit(&Params { lookahead, ..params.clone() });
        assert!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap() == model);
        for _ in 0..300 {
            let mut row: Vec<f64> =
                table.x.columns().into_iter().map(|cells| cells[rng.usize(..cells.len())]).collect();
            let (column, before) = (rng.usize(..row.len()), value(&model, &row));
            let other = table.x[[rng.usize(..table.x.nrows()), column]];
            let sign = f64::from(i8::from(other > row[column]) - i8::from(other < row[column]));
            row[column] = other;
            let rise = (value(&model, &row) - before) * sign * params.monotonic_cst[column];
            assert!(rise >= 0.0, "seed {seed}");
            steps += usize::from(rise > 0.0);
        }
    }
    assert!(steps > 1000);
}

fn leaf_cost(model: &Model) -> f64 {
    let tree = model.tree();
    let leaves = (0..tree.node_count()).filter(|&node| tree.is_leaf(node)).map(|node| tree.summary(node));
    leaves.map(|leaf| leaf.weight * leaf.impurity).sum()
}

#[test]
fn random_splits_depend_on_the_seed_alone_and_part_the_rows() {
    let mut changed = 0;
    for seed in 0..60 {
        let table = table(if seed % 2 == 0 { Learner::Gini } else { Learner::Regression }, seed);
        let params = Params { splitter: SplitChoice::Random, seed, ..cart() };
        let model = table.fit(&params);
        assert!(model == table.fit(&params));
        // Growth ends only where no column can part the rows, so no tree has purer leaves.
        assert!(leaf_cost(&model) <= leaf_cost(&table.fit(&cart())) + 1e-9, "seed {seed}");
        changed += usize::from(model.tree() != table.fit(&Params { seed: !seed, ..params }).tree());
    }
    assert!(changed > 30);
}

#[test]
fn rows_that_do_not_suit_a_setting_are_refused() {
    let poisson = Params { criterion: Some(Criterion::Poisson), ..cart() };
    assert_refused(Table::valued(&[0.0, 1.0], &[1.0, -1.0]).try_fit(&poisson), &["poisson", "row 1"]);
    assert_refused(Table::valued(&[0.0, 1.0], &[0.0, 0.0]).try_fit(&poisson), &["poisson", "every y"]);
    let rising = Params { monotonic_cst: vec![1.0], ..cart() };
    assert_refused(Table::valued(&[0.0, 1.0], &[0.0, 1.0]).categorical(&[0]).try_fit(&rising), &["no order"]);
}

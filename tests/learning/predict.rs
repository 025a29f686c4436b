//! Every way to predict, against a plain walk down the tree.

use cdtree::ndarray::{Array2, ArrayView1, s};
use cdtree::{Model, Params, Test};
use fastrand::Rng;

use crate::random::cases;
use crate::repeatable::{each_layout, instruction_sets};
use crate::table::{Table, assert_near, assert_refused, cart, matrix};

fn walk(model: &Model, row: ArrayView1<f64>) -> Vec<usize> {
    let (tree, mut path, mut node) = (model.tree(), vec![0], 0);
    while let Some(branch) = tree.split(node).and_then(|split| split.branch(row[split.column])) {
        node = tree.children(node).start + branch;
        path.push(node);
    }
    path
}

/// Training rows with some cells changed: missing, unseen, extreme, or on and beside the tree's own thresholds.
fn probes(table: &Table, model: &Model, rows: usize, single: bool, rng: &mut Rng) -> Array2<f64> {
    let mut edges = vec![vec![f64::NAN, 0.0, -0.0, 0.5, 1e-45, 3e38, -3e38, 77777.0]; table.x.ncols()];
    for split in (0..model.tree().node_count()).filter_map(|node| model.tree().split(node)) {
        match split.test {
            Test::Threshold(threshold) => edges[split.column].push(threshold),
            Test::Intervals(bounds) => edges[split.column].push(bounds[0][1]),
            Test::Categories(codes) | Test::Subsets { right: codes, .. } => {
                edges[split.column].push(codes[0])
            }
            Test::Present => {}
        }
    }
    let mut x = table.select(&(0..rows).map(|_| rng.usize(..table.x.nrows())).collect::<Vec<_>>()).x;
    for ((_, column), cell) in x.indexed_iter_mut() {
        let edge = edges[column][rng.usize(..edges[column].len())];
        let narrow = edge as f32;
        let near =
            [edge, edge.next_up(), edge.next_down(), narrow.next_up().into(), narrow.next_down().into()];
        match rng.u8(..10) {
            0 | 1 => *cell = near[rng.usize(..near.len())],
            2 => *cell = table.x[[rng.usize(..table.x.nrows()), column]],
            _ => {}
        }
    }
    if single { x.mapv(|cell| f64::from(cell as f32)) } else { x }
}

/// A node's class shares, or its mean.
fn plain_values(model: &Model, node: usize) -> Vec<f64> {
    let summary = model.tree().summary(node);
    let mut values =
        if model.is_classifier() { vec![0.0; model.classes().len()] } else { vec![summary.mean] };
    summary.classes.iter().for_each(|total| values[total.class] = total.weight / summary.weight);
    values
}

/// Checks the model's numbers, or its probabilities and labels, against `expected(path)` for each row.
fn assert_predictions(model: &Model, x: &Array2<f64>, expected: impl Fn(&[usize]) -> Vec<f64>) {
    let classify = model.is_classifier();
    let values = if classify { model.predict_probabilities(x) } else { model.predict_values(x) }.unwrap();
    let labels = if classify { model.predict_labels(x).unwrap() } else { Vec::new() };
    for (index, (row, found)) in x.outer_iter().zip(values.chunks(values.len() / x.nrows())).enumerate() {
        let expected = expected(&walk(model, row));
        assert_eq!(found.len(), expected.len());
        found.iter().zip(&expected).for_each(|(&a, &b)| assert_near(a, b, 1e-13 * b.abs().max(10.0)));
        if classify {
            let most = expected.iter().copied().fold(0.0, f64::max);
            let class = expected.iter().position(|&share| share >= most * (1.0 - 1e-11)).unwrap();
            assert_eq!(labels[index], model.classes()[class]);
        }
    }
}

#[test]
fn batches_single_rows_and_paths_agree_with_a_walk() {
    for case in cases(0..30, 2..1500) {
        let (table, mut rng) = (case.table(), Rng::with_seed(case.seed));
        let model = table.fit(&case.params);
        for (single, rows) in [(true, rng.usize(1..40)), (false, rng.usize(1..40)), (rng.bool(), 400)] {
            let x = probes(&table, &model, rows, single, &mut rng);
            let mut ends = Vec::new();
            for row in x.outer_iter() {
                let path = walk(&model, row);
                let end = path[path.len() - 1];
                assert_eq!(model.decision_path(&row.to_vec()).unwrap().collect::<Vec<_>>(), path);
                assert_eq!(model.apply_row(&row.to_vec()).unwrap(), end);
                if single {
                    assert_eq!(model.apply_row(&row.mapv(|cell| cell as f32).to_vec()).unwrap(), end);
                }
                ends.push(end as u32);
            }
            each_layout(&x, single, |x, name| assert_eq!(model.apply(x).unwrap(), ends, "{name}"));
            assert_predictions(&model, &x, |path| plain_values(&model, path[path.len() - 1]));
        }
    }
}

#[test]
fn large_batches_agree_with_a_walk_on_any_number_of_threads() {
    for case in cases(100..102, 2000..5000) {
        let (table, mut rng) = (case.table(), Rng::with_seed(case.seed));
        let model = table.fit(&case.params);
        let mut x = probes(&table, &model, 60_001, case.single, &mut rng);
        let ends: Vec<u32> = x.outer_iter().map(|row| walk(&model, row).pop().unwrap() as u32).collect();
        let narrow = x.mapv(|cell| cell as f32);
        let mut out = vec![0; x.nrows()];
        for threads in [1, 2, 7] {
            out.fill(u32::MAX);
            let cells = if case.single { (&narrow).into() } else { (&x).into() };
            model.predictor(threads).nodes(cells, &mut out).unwrap();
            assert!(out == ends, "on {threads} threads");
        }
        (x[[41_234, 0]], x[[60_000, 0]]) = (f64::NEG_INFINITY, f64::INFINITY);
        assert_refused(model.predictor(7).nodes((&x).into(), &mut out), &["infinite", "row 41234"]);
    }
}

#[test]
fn every_instruction_set_agrees_with_a_walk() {
    for mut case in cases(300..308, 500..2000) {
        // A block holds fewer long rows, and the longest are read where they lie.
        case.features = case.features.repeat([1, 9, 30][case.seed as usize % 3]);
        let (table, mut rng) = (case.table(), Rng::with_seed(case.seed));
        let model = table.fit(&Params { max_depth: Some(12), ..case.params.clone() });
        for (single, has_missing) in [(true, true), (true, false), (false, true), (false, false)] {
            let mut x = probes(&table, &model, 700, single, &mut rng);
            x.mapv_inplace(|cell| if cell.is_finite() || has_missing && cell.is_nan() { cell } else { 0.0 });
            let ends: Vec<u32> = x.outer_iter().map(|row| walk(&model, row).pop().unwrap() as u32).collect();
            let narrow = x.mapv(|cell| cell as f32);
            for level in instruction_sets().into_iter().chain([cdtree::InstructionSet::new()]) {
                let (cells, mut out) =
                    (if single { (&narrow).into() } else { (&x).into() }, vec![u32::MAX; ends.len()]);
                model.predictor(1).instruction_set(level).nodes(cells, &mut out).unwrap();
                assert!(out == ends, "with {level:?}");
            }
        }
    }
}

#[test]
fn shrinkage_divides_each_step_down_the_path() {
    for (index, case) in cases(200..215, 10..500).enumerate() {
        let (table, shrinkage) = (case.table(), [0.3, 10.0, 1000.0][index % 3]);
        let model = table.fit(&Params { shrinkage, ..case.params.clone() });
        assert!(model.tree() == table.fit(&case.params).tree());
        assert_predictions(&model, &probes(&table, &model, 100, false, &mut Rng::with_seed(1)), |path| {
            let mut values = plain_values(&model, 0);
            for step in path.windows(2) {
                let divisor = 1.0 + shrinkage / model.tree().summary(step[0]).weight;
                let ends = plain_values(&model, step[0]).into_iter().zip(plain_values(&model, step[1]));
                values.iter_mut().zip(ends).for_each(|(value, (from, to))| *value += (to - from) / divisor);
            }
            values
        });
    }
}

#[test]
fn shrinkage_on_one_split() {
    let table = Table::valued(&[1.0, 2.0, 3.0, 4.0], &[0.0, 0.0, 8.0, 8.0]);
    let model = table.fit(&Params { shrinkage: 4.0, ..cart() });
    assert_eq!(model.predict_values(&table.x).unwrap(), [2.0, 2.0, 6.0, 6.0]);
}

#[test]
fn importances_are_shares_of_the_fall_in_impurity() {
    // Of the 101 in squared error, column 1 removes 100 and column 0 the rest.
    let x = [0.0, 0.0, 5.0, 1.0, 0.0, 5.0, 0.0, 1.0, 5.0, 1.0, 1.0, 5.0];
    let shares = Table::valued(&x, &[0.0, 1.0, 10.0, 11.0]).fit(&cart()).feature_importances().unwrap();
    shares.iter().zip([1.0, 100.0, 0.0]).for_each(|(&share, part)| assert_near(share, part / 101.0, 1e-15));
}

#[test]
fn each_task_refuses_the_other_kind_of_prediction() {
    let x = matrix(&[1.0], 1);
    assert_refused(Table::labelled(&[1.0], &[0]).fit(&cart()).predict_values(&x), &["classifier"]);
    let regressor = Table::valued(&[1.0], &[0.5]).fit(&cart());
    assert_refused(regressor.predict_labels(&x), &["regressor"]);
    assert_refused(regressor.predict_probabilities(&x), &["regressor"]);
}

#[test]
fn every_width_agrees_with_a_walk_and_refuses_an_infinity() {
    let mut rng = Rng::with_seed(3);
    for columns in [1, 3, 16, 31, 32, 33, 63, 64, 65, 128, 129] {
        // Noise gives a deep tree, with nodes too rare for the fastest path.
        let x = Array2::from_shape_simple_fn((5000, columns), || f64::from(rng.f32() - 0.5));
        let y: Vec<f64> = (0..x.nrows()).map(|_| rng.f64()).collect();
        for max_depth in [Some(3), None] {
            let model =
                cdtree::fit(&cdtree::Dataset::regression(&x, &y), &Params { max_depth, ..cart() }).unwrap();
            let root_column = model.tree().split(0).unwrap().column;
            for share_missing in [0.0, 0.001, 0.3] {
                let mut probes = x
                    .slice(s![..300, ..])
                    .mapv(|cell| if rng.f64() < share_missing { f64::NAN } else { cell });
                let ends: Vec<u32> =
                    probes.outer_iter().map(|row| walk(&model, row).pop().unwrap() as u32).collect();
                let row = [0, 127, 128, 299][rng.usize(..4)];
                for single in [true, false] {
                    each_layout(&probes, single, |x, name| {
                        assert_eq!(model.apply(x).unwrap(), ends, "{name}")
                    });
                }
                let is_screened = columns <= cdtree::limits::MAX_SCREENED_COLUMNS;
                probes[[row, if is_screened { rng.usize(..columns) } else { root_column }]] =
                    f64::NEG_INFINITY;
                assert!(model.apply_row(&probes.row(row).to_vec()).is_err());
                each_layout(&probes, true, |x, name| {
                    let message = model.apply(x).unwrap_err().to_string();
                    assert!(message.contains(&format!("row {row},")), "{name}: {message}");
                });
            }
        }
    }
}

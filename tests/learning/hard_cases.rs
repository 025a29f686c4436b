//! Small inputs of the kinds that trip tree libraries up.

use std::thread;

use cdtree::ndarray::{Array2, array};
use cdtree::{ClassWeight, Dataset, Model, Params, Test, fit};

use crate::oracle::fit_and_check;
use crate::table::{
    Answers, Table, assert_refused, c45, cart, cart_by_entropy, id3, matrix, root_threshold, unpruned_c45,
};

const NAN: f64 = f64::NAN;
const FOUR: [f64; 4] = [1.0, 2.0, 3.0, 4.0];
const HALVES: [i32; 4] = [0, 0, 1, 1];

fn labels_for(model: &Model, column: &[f64]) -> Vec<i32> {
    model.predict_labels(&matrix(column, column.len())).unwrap()
}

#[test]
fn neighbouring_floats() {
    let x = [1.0000000000000002, 1.0000000000000004];
    assert_eq!(labels_for(&Table::labelled(&x, &[0, 1]).fit(&cart()), &x), [0, 1]);
    let x = array![[1.0000001_f32], [1.0000002]];
    let model = fit(&Dataset::classification(&x, &[0, 1]), &cart()).unwrap();
    assert_eq!(model.predict_labels(&x).unwrap(), [0, 1]);
}

#[test]
fn doubles_are_not_narrowed() {
    let table = Table::labelled(&FOUR.map(|x| x + 1_700_000_000.0), &HALVES);
    assert_eq!(root_threshold(&table.fit(&cart())), (0, 1_700_000_002.5));
}

#[test]
fn tiny_feature() {
    let x = [2e-12, 4e-12, 6e-12, 8e-12];
    let model = Table::labelled(&x, &HALVES).fit(&cart());
    assert_eq!((model.tree().leaf_count(), labels_for(&model, &x)), (2, HALVES.to_vec()));
}

#[test]
fn tiny_target_and_target_with_a_large_offset() {
    for (low, high) in [(1e-12, 5e-12), (1e10, 1e10 + 1.0), (1e-200, 5e-200), (0.1, 0.1_f64.next_up())] {
        let table = Table::valued(&FOUR, &[low, low, high, high]);
        let model = table.fit(&cart());
        assert_eq!((root_threshold(&model), model.tree().leaf_count()), ((0, 2.5), 2));
        assert_eq!(model.predict_values(&table.x).unwrap(), [low, low, high, high]);
    }
}

#[test]
fn tie_between_columns() {
    let table = Table::labelled(&[1.0, 10.0, 2.0, 20.0, 3.0, 30.0, 4.0, 40.0], &HALVES);
    for params in [cart(), cart_by_entropy(), id3(2), unpruned_c45()] {
        assert_eq!(table.fit(&params).tree().split(0).unwrap().column, 0);
    }
}

#[test]
fn tie_between_classes() {
    assert_eq!(labels_for(&Table::labelled(&[1.0; 4], &[9, -2, 9, -2]).fit(&cart()), &[1.0]), [-2]);
    let rounded = Table::labelled(&[1.0; 3], &[0, 1, 1]).weighted(&[0.3, 0.1, 0.2]);
    assert_eq!(labels_for(&rounded.fit(&cart()), &[1.0]), [0]);
}

#[test]
fn classifiers_learn_xor_and_regression_stops_at_no_gain() {
    let x = [0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0];
    let numeric = Table::labelled(&x, &[0, 1, 1, 0]);
    for table in [numeric.clone().categorical(&[0, 1]), numeric] {
        for params in [cart(), cart_by_entropy(), id3(2), id3(0)] {
            assert_eq!(table.fit(&params).predict_labels(&table.x).unwrap(), table.labels());
            assert_eq!(table.fit(&Params { min_info_gain: 0.01, ..params }).tree().leaf_count(), 1);
        }
    }
    assert_eq!(Table::valued(&x, &[0.1, 0.7, 0.7, 0.1]).fit(&cart()).tree().leaf_count(), 1);
}

#[test]
fn nan_first_seen_at_predict() {
    for sign in [1.0, -1.0] {
        let model =
            Table::labelled(&[1.0, 2.0, 3.0, 4.0, 9.0].map(|x| x * sign), &[0, 0, 0, 0, 1]).fit(&cart());
        let leaf = model.apply_row(&[NAN]).unwrap();
        assert_eq!((labels_for(&model, &[NAN]), model.node_prediction(leaf)), (vec![0], 0.0));
        assert_eq!(model.apply(&matrix(&[NAN], 1)).unwrap(), [leaf as u32]);
        assert_eq!(model.decision_path(&[NAN]).unwrap().collect::<Vec<_>>(), [0, leaf]);
    }
}

#[test]
fn column_all_missing() {
    let model = Table::labelled(&[NAN, 1.0, NAN, 2.0, NAN, 3.0, NAN, 4.0], &HALVES).fit(&cart());
    assert_eq!((root_threshold(&model), model.feature_importances().unwrap()), ((1, 2.5), vec![0.0, 1.0]));
}

#[test]
fn missing_against_present() {
    let numeric = Table::labelled(&[1.0, 1.0, NAN, -NAN], &HALVES);
    for table in [numeric.clone().categorical(&[0]), numeric] {
        for params in [cart(), id3(0), unpruned_c45()] {
            let model = table.fit(&params);
            assert_eq!(model.tree().split(0).unwrap().test, Test::Present);
            assert_eq!(labels_for(&model, &[1.0, 1e300, NAN]), [0, 0, 1]);
        }
    }
}

#[test]
fn missing_against_present_when_a_limit_rules_out_every_cut_in_the_order() {
    // The missing rows' share of class 1 lies between the categories' shares.
    let x: Vec<f64> = (0..34).map(|row| if row < 14 { row.into() } else { NAN }).collect();
    let labels: Vec<i32> = (0..34).map(|row| i32::from(row % 14 < 7 && row < 20)).collect();
    let params = Params { min_samples_leaf: 10, ..cart() };
    let model = fit_and_check(&Table::labelled(&x, &labels).categorical(&[0]), &params);
    assert_eq!(model.tree().split(0).unwrap().test, Test::Present);
}

#[test]
fn c45_looks_past_columns_that_cannot_pay_for_a_threshold() {
    // Each of the first columns has many thresholds, which cost more than the light row's entropy. The last has one.
    let cell = |(row, column): (usize, usize)| match (row, column) {
        (40.., _) => row as f64,
        (_, 19) => f64::from(row > 2),
        _ => ((row + 20) % 40) as f64,
    };
    let x = Array2::from_shape_fn((1000, 20), cell);
    let labels = (0..1000).map(|row| if row < 40 { i32::from(row == 0) } else { 2 }).collect();
    let weights: Vec<f64> = (0..1000).map(|row| if row == 0 { 0.3 } else { 3.0 }).collect();
    let model = fit_and_check(&Table::new(x, Answers::Labels(labels)).weighted(&weights), &unpruned_c45());
    assert_eq!(model.tree().split(1).map(|split| split.column), Some(19));
}

#[test]
fn unseen_category() {
    let table = Table::labelled(&[0.0, 0.0, 0.0, 1.0, 2.0], &[5, 5, 5, 8, 8]).categorical(&[0]);
    for params in [cart(), id3(0)] {
        assert_eq!(labels_for(&table.fit(&params), &[3.0, 0.0, 1.0, 2.0]), [5, 5, 8, 8]);
    }
    assert_eq!(table.fit(&id3(0)).apply_row(&[3.0]).unwrap(), 0);
}

#[test]
fn many_categories() {
    let x: Vec<f64> = (0..600).map(|row| f64::from(row / 2)).collect();
    for classes in [2, 3] {
        let labels: Vec<i32> = (0..600).map(|row| (row / 2 % 3).min(classes - 1)).collect();
        let model = fit_and_check(&Table::labelled(&x, &labels).categorical(&[0]), &cart());
        assert_eq!((model.tree().leaf_count(), labels_for(&model, &x)), (classes as usize, labels));
    }
}

#[test]
fn zero_weight() {
    let table = Table::labelled(&[1.0, 2.0, 3.0, 10.0], &HALVES).weighted(&[1.0, 1.0, 0.0, 1.0]);
    assert_eq!(root_threshold(&table.fit(&cart())), (0, 6.0));
}

#[test]
fn bad_weights() {
    let fit = |weights: &[f64]| Table::labelled(&FOUR, &HALVES).weighted(weights).try_fit(&cart());
    assert_refused(fit(&[0.0; 4]), &["weight", "zero"]);
    assert_refused(fit(&[1.0, -1.0, 1.0, 1.0]), &["weight", "row 1", "negative"]);
    assert_refused(fit(&[1.0, 1.0, NAN, 1.0]), &["weight", "row 2", "NaN"]);
    assert_refused(fit(&[1.0; 3]), &["4 rows", "3 weights"]);
}

#[test]
fn weights_that_add_up_to_1() {
    let x: Vec<f64> = (0..40).map(f64::from).collect();
    let labels: Vec<i32> = (0..40).map(|row| i32::from(row >= 25)).collect();
    let uneven: Vec<f64> = (0..40).map(|row| f64::from(1 + row % 3) / 79.0).collect();
    for (weights, params) in
        [vec![0.025; 40], uneven].iter().flat_map(|weights| [(weights, c45()), (weights, id3(0))])
    {
        let model = Table::labelled(&x, &labels).weighted(weights).fit(&params);
        assert_eq!(labels_for(&model, &x), labels);
        assert!((model.tree().summary(0).weight - 1.0).abs() < 1e-12);
    }
}

#[test]
fn id3_finds_a_rare_class_under_class_weights() {
    let mut rng = fastrand::Rng::with_seed(1);
    let x = Array2::from_shape_fn((6000, 3), |_| rng.f64());
    let labels = x.rows().into_iter().map(|row| i32::from(row[0].min(row[1]) > 0.88)).collect();
    let table = Table::new(x, Answers::Labels(labels));
    let training = table.select(&Vec::from_iter(0..1500));
    let rare = table.select(&Vec::from_iter((1500..6000).filter(|&row| table.labels()[row] == 1)));
    for class_weight in [ClassWeight::Balanced, ClassWeight::ByLabel(vec![(1, 70.0)])] {
        let params = Params { class_weight, ..id3(0) };
        assert!(training.cuts(&params)[2].is_empty());
        assert!(rare.score(&training.fit(&params)) > 0.75);
    }
}

#[test]
fn id3_gives_a_few_whole_values_a_branch_each() {
    let x = Array2::from_shape_fn((30, 2), |(row, column)| [row % 5 * 10, row / 5 % 3][column] as f64);
    let labels = x.rows().into_iter().map(|row| (row[0] / 10.0 + row[1]) as i32 % 2).collect();
    let table = Table::new(x, Answers::Labels(labels));
    assert_eq!(table.cuts(&id3(0)), [vec![5.0, 15.0, 25.0, 35.0], vec![0.5, 1.5]]);
    assert_eq!(table.score(&fit_and_check(&table, &id3(0))), 1.0);
    let measured: Vec<f64> = (0..10).map(f64::from).collect();
    assert_eq!(Table::labelled(&measured, &[0, 0, 0, 0, 0, 1, 1, 1, 1, 1]).cuts(&id3(0)), [[4.5]]);
}

#[test]
fn one_rare_value_does_not_veto_its_column() {
    for values in [[0.0, 1.0, 2.0], [0.0, 2.0, 1.0], [2.0, 1.0, 0.0]] {
        let x: Vec<f64> = (0..1001).map(|row| values[row / 500]).collect();
        let numeric = Table::labelled(&x, &(0..1001).map(|row| i32::from(row < 500)).collect::<Vec<_>>());
        for table in [numeric.clone().categorical(&[0]), numeric] {
            for plain in [id3(0), id3(3), c45()] {
                let by_weight = Params { min_weight_fraction_leaf: 0.01, ..plain.clone() };
                for params in [Params { min_samples_leaf: 2, ..plain }, by_weight] {
                    assert_eq!(labels_for(&fit_and_check(&table, &params), &values[..2]), [1, 0]);
                }
            }
        }
    }
}

#[test]
fn sparse_labels() {
    for labels in [[-7, 12, 2_000_000_000], [i32::MIN, 0, i32::MAX]] {
        let model = Table::labelled(&FOUR[..3], &labels).fit(&cart());
        assert_eq!((model.classes(), labels_for(&model, &FOUR[..3])), (&labels[..], labels.to_vec()));
    }
}

#[test]
fn one_class_and_one_row() {
    for table in [Table::labelled(&[3.0, 5.0, 8.0], &[4, 4, 4]), Table::labelled(&[3.0], &[4])] {
        for params in [cart(), id3(0), id3(3), unpruned_c45()] {
            let model = table.fit(&params);
            assert_eq!((model.tree().node_count(), labels_for(&model, &[9.0])), (1, vec![4]));
            assert_eq!(model.feature_importances().unwrap(), [0.0]);
        }
    }
}

#[test]
fn very_deep_tree_on_a_small_stack() {
    let job = || {
        let x: Vec<f64> = (0..5000).map(f64::from).collect();
        let table = Table::labelled(&x, &(0..5000).map(|row| row % 2).collect::<Vec<_>>());
        let model = table.train(&cart(), |trainer, data| trainer.threads(1).fit(data)).unwrap();
        assert_eq!(model.depth().unwrap(), 4999);
        assert_eq!(labels_for(&model.clone(), &x), table.labels());
        assert!(table.fit(&Params { ccp_alpha: 0.01, ..cart() }).tree().leaf_count() < 5000);
    };
    thread::Builder::new().stack_size(128 << 10).spawn(job).unwrap().join().unwrap();
}

#[test]
fn shared_model() {
    let x: Vec<f64> = (0..64).map(f64::from).collect();
    let model = &Table::valued(&x, &x).fit(&cart());
    thread::scope(|scope| {
        for &own in &x[..16] {
            scope.spawn(move || {
                (0..5000)
                    .for_each(|_| assert_eq!(model.node_prediction(model.apply_row(&[own]).unwrap()), own));
            });
        }
    });
}

#[test]
fn wrong_columns_at_predict() {
    let model = Table::labelled(&[1.0; 12], &HALVES).fit(&cart());
    for columns in [2, 4] {
        let words = [&format!("{columns} columns")[..], "on 3"];
        assert_refused(model.predict_labels(&Array2::<f32>::zeros((5, columns))), &words);
        assert_refused(model.apply_row(&vec![0.0; columns]), &words);
    }
}

#[test]
fn bad_shapes() {
    let fit_zeros =
        |shape, labels: &[i32]| fit(&Dataset::classification(&Array2::<f64>::zeros(shape), labels), &cart());
    assert_refused(fit_zeros((0, 2), &[]), &["0 rows"]);
    assert_refused(fit_zeros((2, 0), &[0, 1]), &["0 columns"]);
    assert_refused(fit_zeros((3, 1), &[0, 1]), &["3 rows", "y has 2"]);
    assert_refused(Table::valued(&FOUR, &[0.0, NAN, 0.0, 0.0]).try_fit(&cart()), &["NaN", "row 1"]);
    assert_refused(Table::labelled(&[0.0, f64::INFINITY], &[0, 1]).try_fit(&cart()), &["infinite", "row 1"]);
}

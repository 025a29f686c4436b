//! The model file: round trips, the saved files of each version, and damage.

mod blueprint;
#[cfg(unix)]
mod saving;
mod trained;
mod version_1;
mod version_2;

use std::fs;

use blueprint::{Ask, Blueprint, every_test};
use cdtree::ndarray::Array2;
use cdtree::{Dataset, Error, Model, Params, Test};
use fastrand::Rng;

const NAN: f64 = f64::NAN;

fn fault(bytes: &[u8]) -> String {
    match Model::from_bytes(bytes) {
        Err(Error::Model(message)) => message,
        other => panic!("expected a load error, not {other:?}"),
    }
}

fn prediction_bits(model: &Model, x: &cdtree::ndarray::Array2<f64>) -> Vec<u64> {
    let numbers =
        if model.is_classifier() { model.predict_probabilities(x) } else { model.predict_values(x) };
    let labels = model.predict_labels(x).unwrap_or_default();
    numbers.unwrap().into_iter().chain(labels.into_iter().map(f64::from)).map(f64::to_bits).collect()
}

#[test]
fn every_algorithm_predicts_the_same_bits_after_save_and_load() {
    let x = trained::table(2000, 7, &mut Rng::with_seed(2));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("树.cdtree");
    for model in trained::models() {
        model.save(&path).unwrap();
        let loaded = Model::load(&path).unwrap();
        assert_eq!(prediction_bits(&loaded, &x), prediction_bits(&model, &x));
        assert_eq!(loaded.to_bytes().unwrap(), fs::read(&path).unwrap());
        assert!(loaded == model, "{:?}", model.params());
    }
}

#[test]
fn several_outputs_are_saved_whole() {
    let x = trained::table(200, 5, &mut Rng::with_seed(3));
    let labels = Array2::from_shape_fn((200, 2), |(row, output)| (row % (2 + output) + output) as i32);
    let values = labels.mapv(f64::from);
    for data in
        [Dataset::multi_output_classification(&x, &labels), Dataset::multi_output_regression(&x, &values)]
    {
        for shrinkage in [0.0, 2.5] {
            let model = cdtree::fit(&data, &Params { shrinkage, ..Params::default() }).unwrap();
            assert!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap() == model);
        }
    }
}

#[test]
fn neighbouring_doubles_stay_apart() {
    let model = trained::on_one_column(&[0.3, 0.30000000000000004], &[0, 1]);
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.tree().split(0).unwrap().test, Test::Threshold(0.3));
}

#[test]
fn one_leaf_and_very_deep_trees_load_on_a_small_stack() {
    let one_leaf = [trained::on_one_column(&[3.0, 5.0, 8.0], &[4; 3]), trained::on_one_column(&[3.0], &[4])];
    for model in one_leaf.into_iter().chain([trained::very_deep()]) {
        trained::on_small_stack(move || {
            let file = tempfile::NamedTempFile::new().unwrap();
            model.save(&file).unwrap();
            assert!(Model::load(&file).unwrap() == model);
        });
    }
}

#[test]
fn the_largest_and_smallest_numbers_that_training_takes_load() {
    let x = cdtree::ndarray::array![[-f64::MAX], [5e-324], [1.0], [f64::MAX]];
    for weights in [[1e90; 4], [5e-324; 4], [1e90, 1e-300, 1.0, 1e90]] {
        for data in [
            cdtree::Dataset::regression(&x, &[1e90, -1e90, 1e-300, 1e90]),
            cdtree::Dataset::classification(&x, &[0, 1, 2, 0]),
        ] {
            let model = cdtree::fit(&data.weighted(&weights), &cdtree::Params::default()).unwrap();
            assert_eq!(Model::from_bytes(&model.to_bytes().unwrap()).unwrap(), model);
        }
    }
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let mut bytes = every_test(true).bytes();
    assert!(fault(&[]).contains("empty"));
    for len in 1..bytes.len() {
        assert!(fault(&bytes[..len]).contains("damaged"));
    }
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        fault(&bytes);
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
    bytes.push(0);
    assert!(fault(&bytes).contains("past its length"));
}

#[test]
fn a_malformed_tree_is_refused_although_its_checksum_is_right() {
    type Damage = fn(&mut Blueprint);
    let cases: [(Damage, &str); 31] = [
        (|plan| plan.nodes[1].first_child = 0, "node 1 has children 0..2"),
        (|plan| plan.nodes[1].first_child = 1, "node 1 has children 1..3"),
        (|plan| plan.nodes[3].first_child = 13, "node 3 has children 13..15"),
        (|plan| plan.nodes[3].first_child = u32::MAX as usize, "node 3 has children"),
        (|plan| plan.nodes[3].first_child = 10, "shares a child"),
        (|plan| plan.nodes[3].ask = None, "no parent"),
        (|plan| plan.nodes.clear(), "0 nodes"),
        (|plan| plan.nodes[1].column = 4, "column 4 of 4"),
        (|plan| plan.nodes[1].column = 0, "kind of column 0"),
        (|plan| plan.nodes[0].missing = 3, "branch 3 of 3"),
        (|plan| plan.nodes[3].missing = 0, "malformed test"),
        (|plan| plan.nodes[1].ask = Some(Ask::Threshold(NAN)), "malformed test"),
        (|plan| plan.nodes[5].ask = Some(Ask::Intervals(vec![[0.0, 2.0], [1.0, 3.0]])), "malformed test"),
        (|plan| plan.nodes[5].ask = Some(Ask::Intervals(vec![[0.0, 1.0], [1.0, NAN]])), "malformed test"),
        (|plan| plan.nodes[0].ask = Some(Ask::Categories(vec![0, 2, 2])), "malformed test"),
        (|plan| plan.nodes[0].ask = Some(Ask::Categories(vec![0])), "1 branches"),
        (|plan| plan.nodes[2].ask = Some(Ask::Subsets(vec![0, 1], vec![1], 0)), "malformed test"),
        (|plan| plan.nodes[2].ask = Some(Ask::Subsets(vec![0], vec![1], 2)), "a flag is 2"),
        (|plan| plan.nodes[4].rows = 0, "0 rows"),
        (|plan| plan.nodes[4].class_rows[0] = 2, "its classes have 5"),
        (|plan| plan.nodes[4].weight = 0.0, "weight 0"),
        (|plan| plan.nodes[4].impurity = NAN, "impurity NaN"),
        (|plan| plan.nodes[4].totals = vec![(3, 4.0)], "out of order or range"),
        (|plan| plan.nodes[4].totals.reverse(), "out of order or range"),
        (|plan| plan.nodes[4].totals[0].1 = 2.0, "do not make up"),
        (
            |plan| (plan.nodes[4].weight, plan.nodes[4].totals) = (9.0, vec![(0, 9.0)]),
            "less than its children",
        ),
        (|plan| (plan.labels, plan.nodes[4].mean) = (vec![], f64::INFINITY), "mean inf"),
        (|plan| plan.labels[0] = 0, "do not rise"),
        (|plan| plan.schema.columns.clear(), "0 columns"),
        (|plan| plan.params.shrinkage = -1.0, "shrinkage is -1"),
        (|plan| plan.tuning = Some((NAN, 5)), "score is NaN"),
    ];
    for (damage, expected) in cases {
        let mut plan = every_test(true);
        damage(&mut plan);
        let message = fault(&plan.bytes());
        assert!(message.contains(expected), "{message:?} lacks {expected:?}");
    }
}

#[test]
fn load_errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tree.cdtree");
    let message = || Model::load(&path).unwrap_err().to_string();
    assert!(matches!(Model::load(&path), Err(Error::Io { .. })) && message().contains("tree.cdtree"));
    assert!(matches!(Model::load(folder.path()), Err(Error::Io { .. })));
    let whole = every_test(true).model().to_bytes().unwrap();
    for (content, expected) in [
        (&b""[..], "tree.cdtree: the model is empty"),
        (b"a,b\n1,2\n", "tree.cdtree: this is not a cdtree model"),
        (&whole[..100], "cut short, at 100 of"),
        (&whole.repeat(2), "past its length"),
    ] {
        fs::write(&path, content).unwrap();
        assert!(message().contains(expected), "{}", message());
    }
}

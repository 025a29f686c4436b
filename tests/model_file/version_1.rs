//! Files that release 0.1.0 wrote give what they gave then, also once they are saved again.

use std::fs;

use cdtree::ndarray::Array2;
use cdtree::{ClassWeight, Model};
use serde_json::{Value as Json, json};

use crate::blueprint::every_test;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python/tests/version_1");

fn read_json(name: &str) -> Json {
    serde_json::from_slice(&fs::read(format!("{FOLDER}/{name}.json")).unwrap()).unwrap()
}

/// The model, once it is known to come back the same from a file of today's version.
fn load(path: &str) -> Model {
    let old = fs::read(path).unwrap();
    let model = Model::from_bytes(&old).unwrap();
    let new = model.to_bytes().unwrap();
    assert_eq!((old[8], new[8]), (1, 2));
    assert!(Model::from_bytes(&new).unwrap() == model, "{path}");
    model
}

fn saved(name: &str) -> Model {
    load(&format!("{FOLDER}/{name}.cdtree"))
}

fn matrix(rows: &Json) -> Array2<f64> {
    let rows: Vec<Vec<Option<f64>>> = serde_json::from_value(rows.clone()).unwrap();
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| rows[row][column].unwrap_or(f64::NAN))
}

fn bits(numbers: impl IntoIterator<Item = f64>) -> Vec<u64> {
    numbers.into_iter().map(f64::to_bits).collect()
}

#[test]
fn every_algorithm_and_label_type_predicts_the_same_bits() {
    let (inputs, cases) = (read_json("inputs"), read_json("expected"));
    for (name, then) in cases.as_object().unwrap() {
        let model = saved(name);
        let input = &inputs[then["input"].as_str().unwrap()];
        let x = matrix(&input["cells"]);
        for model in [&model, &Model::from_bytes(&model.to_bytes().unwrap()).unwrap()] {
            let (found, expected) = if model.is_classifier() {
                assert_eq!(json!(model.predict_labels(&x).unwrap()), then["labels"], "{name}");
                (model.predict_probabilities(&x), matrix(&then["probabilities"]))
            } else {
                (model.predict_values(&x), matrix(&json!([then["file"]["predictions"]])))
            };
            assert_eq!(bits(found.unwrap()), bits(expected), "{name}");
        }
        let params = json!(model.params());
        for (setting, value) in then["settings"].as_object().unwrap() {
            assert_eq!(&params[setting], value, "{name}");
        }
        assert_eq!(model.tuning().map(|tuning| tuning.score), then["score"].as_f64(), "{name}");
        for column in &model.schema().columns {
            assert_eq!(input["columns"][&column.name].is_array(), then["input"] == "frame", "{name}");
        }
    }
}

#[test]
fn the_spare_class_name_becomes_the_label_type() {
    for (name, label_type, class_names) in [
        ("id3-optimal-bool", "bool", &["False", "True"][..]),
        ("c45-uint64", "uint64", &["0", "5", "18446744073709551615"]),
        ("cart-large-floats", "float64", &["1.0", "2.0", "1000000000000000.0"]),
        ("cart-text-like-a-type", "", &["a", "b", "dtype=bool"]),
        ("cart-uint8", "", &[]),
    ] {
        let model = saved(name);
        assert_eq!(model.schema().label_type, label_type);
        assert_eq!(model.schema().class_names, class_names);
    }
}

#[test]
fn class_rows_are_recovered_only_where_the_weights_tell_them() {
    let (mut pure, mut unknown) = (0, 0);
    for (name, is_weighted) in
        [("c45-categorical", false), ("id3-int32", true), ("cart-str", true), ("cart-balanced-whole", true)]
    {
        let model = saved(name);
        for summary in (0..model.tree().node_count()).map(|node| model.tree().summary(node)) {
            for total in summary.classes {
                let (expected, count) = match (is_weighted, summary.classes.len()) {
                    (false, _) => (total.weight as usize, &mut 0),
                    (true, 1) => (summary.rows, &mut pure),
                    (true, _) => (0, &mut unknown),
                };
                assert_eq!(total.rows, expected, "{name}");
                *count += 1;
            }
        }
    }
    assert!(pure > 0 && unknown > 0);
}

#[test]
fn every_kind_of_split_loads() {
    let mut classifier = every_test(true);
    classifier.params.class_weight = ClassWeight::ByLabel(vec![(-7, 0.5)]);
    for node in classifier.nodes.iter_mut().filter(|node| node.totals.len() > 1) {
        node.class_rows.clear();
    }
    let mut regressor = every_test(false);
    (regressor.params.max_depth, regressor.tuning) = (Some(9), Some((0.75, 5)));
    for (name, plan) in [("classifier", classifier), ("regressor", regressor)] {
        let path = format!("{}/tests/model_file/saved/{name}-v1.cdtree", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(load(&path), plan.model());
    }
}

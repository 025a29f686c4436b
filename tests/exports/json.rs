//! The JSON export, read as `docs/exports.md` describes it.

use cdtree::{ExportFormat, Model};
use serde_json::{Value, json};

use crate::samples;

pub fn parsed(model: &Model) -> Value {
    serde_json::from_str(&model.export(ExportFormat::Json).unwrap()).unwrap()
}

fn child(split: &Value, row: &[f64]) -> Option<usize> {
    let index = |value: &Value| value.as_u64().map(|index| index as usize);
    let x = row[index(split.get("column")?)?];
    let find =
        |key: &str, test: &dyn Fn(&Value) -> bool| split[key].as_array().unwrap().iter().position(test);
    let find_code = |key| find(key, &|code| code.as_i64().unwrap() as f64 == x);
    let branch = match split["test"].as_str().unwrap() {
        _ if x.is_nan() => index(&split["missing"]),
        "threshold" => Some(usize::from(x > split["threshold"].as_f64().unwrap())),
        "present" => Some(0),
        "intervals" => find("intervals", &|bounds| {
            bounds[0].as_f64().is_none_or(|lower| lower < x)
                && bounds[1].as_f64().is_none_or(|upper| x <= upper)
        }),
        "categories" => find_code("codes"),
        "subsets" => {
            find_code("left").and(Some(0)).or(find_code("right").and(Some(1))).or(index(&split["unseen"]))
        }
        other => panic!("unknown test {other}"),
    };
    index(&split["children"][branch?])
}

#[test]
fn a_reader_of_the_json_agrees_with_predict() {
    for model in samples::models() {
        let nodes = &parsed(&model)["nodes"];
        for row in samples::probes(&model, 500) {
            let id = std::iter::successors(Some(0), |&id| child(&nodes[id]["split"], &row)).last().unwrap();
            let node = &nodes[id];
            assert_eq!(node["id"], model.apply_row(&row).unwrap());
            assert_eq!(node["prediction"].as_f64(), Some(model.node_prediction(id)));
            if model.is_classifier() {
                let mut expected = vec![0.0; model.classes().len()];
                let mut shares = expected.clone();
                model.node_probabilities(id, &mut expected);
                for pair in node["class_weights"].as_array().unwrap() {
                    let share = pair[1].as_f64().unwrap() / node["weight"].as_f64().unwrap();
                    shares[pair[0].as_u64().unwrap() as usize] = share;
                }
                assert_eq!(node.get("probabilities").unwrap_or(&json!(shares)), &json!(expected));
            }
        }
    }
}

#[test]
fn names_read_back_as_typed() {
    let model = samples::awkward_names();
    let json = parsed(&model);
    assert_eq!(json["columns"][0], json!({"name": samples::PIPE, "kind": "numeric"}));
    assert_eq!(json["columns"][1]["categories"], json!(model.schema().columns[1].categories));
    assert_eq!(json["classes"], json!([{"label": 0, "name": "two\nlines"}, {"label": 1, "name": "好瓜\\"}]));
    assert_eq!(json["target"], model.schema().target);
}

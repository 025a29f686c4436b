//! Counts of rows, and the figures that weights and shrinkage change.

use cdtree::ndarray::Array2;
use cdtree::{ClassWeight, Dataset, ExportFormat, ExportOptions, Model, Params};
use serde_json::json;

use crate::blueprint::{Blueprint, column};
use crate::json::parsed;

/// Four rows on the left, and ten on the right.
fn two_leaves() -> Array2<f64> {
    Array2::from_shape_fn((14, 1), |(row, _)| f64::from(row >= 4))
}

fn assert_shows(model: &Model, format: ExportFormat, expected: &str) {
    let text = model.export(format).unwrap();
    assert!(text.contains(expected), "{text} lacks {expected}");
}

fn label(model: &Model, node: usize) -> String {
    model.node_drawing(node, &ExportOptions { impurity: true, ..Default::default() }).unwrap().label
}

#[test]
fn a_weighted_share_stands_beside_the_real_counts() {
    let (x, y) = (two_leaves(), [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    // Either way the rare row weighs 13 times as much as another, so it is 13/16 of its leaf.
    let balanced = Params { class_weight: ClassWeight::Balanced, ..Params::default() };
    let weights = y.map(|label| [1.0, 13.0][label as usize]);
    for model in [
        cdtree::fit(&Dataset::classification(&x, &y), &balanced).unwrap(),
        cdtree::fit(&Dataset::classification(&x, &y).weighted(&weights), &Params::default()).unwrap(),
    ] {
        let line = "(4 rows, 25% correct, weighted share 81.2%) [0: 3, 1: 1]\n";
        assert_shows(&model, ExportFormat::Text, line);
        assert_shows(&model, ExportFormat::C, line);
        let rule = "4 rows, support 28.6%, confidence 25%, weighted support 61.5%, weighted share 81.2% [0: 3, 1: 1]";
        assert_shows(&model, ExportFormat::Rules, rule);
        assert_eq!(
            label(&model, 1),
            "1 (25% class 1)\nweighted share 81.2% class 1\n4 rows\n0: 3, 1: 1\nweighted gini = 0.305"
        );
        let json = parsed(&model);
        assert_eq!(
            (&json["weighted"], &json["nodes"][1]["class_rows"]),
            (&json!(true), &json!([[0, 3], [1, 1]]))
        );
    }
    let plain = cdtree::fit(&Dataset::classification(&x, &y), &Params::default()).unwrap();
    for format in [ExportFormat::Text, ExportFormat::Rules, ExportFormat::Dot, ExportFormat::C] {
        assert!(!plain.export(format).unwrap().contains("weighted"));
    }
}

#[test]
fn a_regressor_calls_its_weighted_figures_weighted() {
    let (x, y) = (two_leaves(), std::array::from_fn::<_, 14, _>(|row| if row == 0 { 4.0 } else { 0.0 }));
    let weights = y.map(|y| if y > 0.0 { 3.0 } else { 1.0 });
    let model = cdtree::fit(&Dataset::regression(&x, &y).weighted(&weights), &Params::default()).unwrap();
    assert_shows(&model, ExportFormat::Text, ": 2 (4 rows, weighted sd 2, weighted mean 2)\n");
    assert_shows(
        &model,
        ExportFormat::Rules,
        "4 rows, support 28.6%, weighted support 37.5%, weighted sd 2,",
    );
    assert_eq!(label(&model, 1), "2 (weighted sd 2)\nweighted mean 2\n4 rows\nweighted squared_error = 4");
}

#[test]
fn counts_that_an_old_file_lacks_are_not_made_up() {
    let mut plan = Blueprint::new(vec![column("", &[])], &[0, 1]).filled(|_| vec![0.0, 0.0, 0.0, 1.0]);
    (plan.nodes[0].totals, plan.nodes[0].weight) = (vec![(0, 3.0), (1, 7.0)], 10.0);
    plan.nodes[0].class_rows.clear();
    let model = plan.model();
    assert_eq!(model.export(ExportFormat::Text).unwrap(), "class: 1 (4 rows, weighted share 70%)\n");
    assert!(!model.export(ExportFormat::Rules).unwrap().contains("confidence"));
    assert!(label(&model, 0).starts_with("1\nweighted share 70% class 1\n4 rows\nweighted gini"));
    assert!(parsed(&model)["nodes"][0].get("class_rows").is_none());
}

#[test]
fn shrinkage_shows_the_answer_beside_the_training_rows() {
    // A step from the root is divided by 1 + 42/14.
    let (x, params) = (two_leaves(), Params { shrinkage: 42.0, ..Params::default() });
    let y = std::array::from_fn::<_, 14, _>(|row| i32::from(row < 4));
    let model = cdtree::fit(&Dataset::classification(&x, &y), &params).unwrap();
    assert_shows(&model, ExportFormat::Text, ": 0 (4 rows, 0% correct, probability 53.6%) [1: 4]\n");
    assert_shows(&model, ExportFormat::Text, ": 0 (10 rows, 100% correct, probability 78.6%)\n");
    let model = cdtree::fit(&Dataset::regression(&x, &y.map(f64::from)), &params).unwrap();
    assert_shows(&model, ExportFormat::Text, ": 0.4643 (4 rows, sd 0, mean 1)\n");
}

#[test]
fn many_classes_list_the_largest_and_the_predicted() {
    // Class k has k + 1 rows, and the weight of class 0 makes it the prediction.
    let y: Vec<i32> = (0..100).flat_map(|class| std::iter::repeat_n(class, class as usize + 1)).collect();
    let params = Params { class_weight: ClassWeight::ByLabel(vec![(0, 1000.0)]), ..Params::default() };
    let model =
        cdtree::fit(&Dataset::classification(&Array2::<f64>::zeros((y.len(), 1)), &y), &params).unwrap();
    let counts =
        "[0: 1, 91: 92, 92: 93, 93: 94, 94: 95, 95: 96, 96: 97, 97: 98, 98: 99, 99: 100, 90 more: 4185]\n";
    assert_shows(&model, ExportFormat::Text, counts);
    assert!(label(&model, 0).lines().all(|line| line.len() < 30));
    assert_eq!(parsed(&model)["nodes"][0]["class_rows"].as_array().unwrap().len(), 100);
}

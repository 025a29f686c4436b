//! The exports, each read back by something that knows nothing of the library's insides.

#[path = "../model_file/blueprint.rs"]
mod blueprint;
mod c;
mod dot;
mod json;
mod kinds;
mod memory;
mod rounding;
mod rules;
mod samples;
mod statistics;
#[path = "../model_file/trained.rs"]
mod trained;

use blueprint::{Ask, Blueprint, column, every_test};
use cdtree::{ExportFormat, ExportOptions};

#[test]
fn text_shows_every_kind_of_test() {
    let expected = "\
play (12 rows)
|   outlook = sunny (7 rows)
|   |   humidity <= 77.5: yes (4 rows, 75% correct) [no: 1, yes: 3]
|   |   humidity > 77.5 (or missing) (3 rows)
|   |   |   humidity <= 80 (or missing): -7 (1 row, 100% correct)
|   |   |   humidity > 90 (2 rows)
|   |   |   |   风速 <= 0.30000000000000004: yes (1 row, 100% correct)
|   |   |   |   风速 > 0.30000000000000004: -7 (1 row, 100% correct)
|   |   |   any other humidity: -7
|   outlook = overcast (3 rows)
|   |   day in {Mon, Wed} (or missing): no (1 row, 100% correct)
|   |   day not in {Mon, Wed}: yes (2 rows, 100% correct)
|   outlook = rain (2 rows)
|   |   风速 is present: -7 (1 row, 100% correct)
|   |   风速 is missing: no (1 row, 100% correct)
|   any other outlook: yes

Unless marked, a missing value takes the first branch with the most rows.
";
    assert_eq!(every_test(true).model().export(ExportFormat::Text).unwrap(), expected);
}

#[test]
fn options_limit_the_depth_rename_and_round() {
    let options = ExportOptions {
        max_depth: Some(2),
        feature_names: Some(&["a", "b", "c", "d"]),
        class_names: Some(&["p", "q", "r"]),
        decimals: Some(2),
        ..ExportOptions::default()
    };
    let model = every_test(true).model();
    let export = |format| model.export_with(format, &options).unwrap();
    let (text, rules, dot) =
        (export(ExportFormat::Text), export(ExportFormat::Rules), export(ExportFormat::Dot));
    assert!(
        text.contains("|   |   b > 77.50 (or missing): p (3 rows, 66.7% correct) [p: 2, r: 1] ...\n"),
        "{text}"
    );
    assert!(!text.contains("|   |   |"), "{text}");
    assert!(rules.contains("(node 5): 3 rows, support 25%, confidence 66.7%") && !rules.contains("(node 6)"));
    assert!(dot.contains("1 -> 5") && dot.contains("dashed") && !dot.contains("5 -> 6"), "{dot}");
}

#[test]
fn bad_options_are_named() {
    let model = every_test(true).model();
    let plain = ExportOptions::default();
    for (format, options, expected) in [
        (
            "text",
            ExportOptions { feature_names: Some(&["a"]), ..plain },
            "1 names, but the tree has 4 columns",
        ),
        ("DOT", ExportOptions { class_names: Some(&[]), ..plain }, "0 names, but the tree has 3 classes"),
        ("rules", ExportOptions { decimals: Some(usize::MAX), ..plain }, "at most 100"),
        ("json", ExportOptions { max_depth: Some(1), ..plain }, "max_depth does not apply"),
        ("c", ExportOptions { decimals: Some(1), ..plain }, "decimals does not apply"),
        ("text", ExportOptions { spacing: 0, ..plain }, "spacing is 0"),
        ("rules", ExportOptions { show_weights: true, ..plain }, "show_weights does not apply"),
        ("text", ExportOptions { rotate: true, ..plain }, "rotate does not apply to the text export"),
        ("c", ExportOptions { function_name: Some("f()"), ..plain }, "function_name is \"f()\""),
        ("c", ExportOptions { function_name: Some("1f"), ..plain }, "function_name"),
        ("c", ExportOptions { function_name: Some("inline"), ..plain }, "function_name"),
        ("c", ExportOptions { function_name: Some(""), ..plain }, "function_name"),
        ("sql", ExportOptions { max_depth: Some(1), ..plain }, "max_depth does not apply to the sql export"),
        ("dot", ExportOptions { probabilities: true, ..plain }, "probabilities does not apply"),
        ("png", plain, "\"png\"; expected one of text, rules, dot, json, c, sql"),
    ] {
        let error = format.parse().and_then(|format| model.export_with(format, &options)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let error = model.to_onnx(&ExportOptions { decimals: Some(1), ..plain }).unwrap_err();
    assert!(error.to_string().contains("decimals does not apply to the ONNX export"), "{error}");
    let error = samples::awkward_names().export(ExportFormat::Sql).unwrap_err();
    assert!(error.to_string().contains("NUL"), "{error}");
    assert!(model.node_drawing(14, &plain).unwrap_err().to_string().contains("14 nodes"));
}

#[test]
fn awkward_names_keep_to_their_line_of_text() {
    let text = samples::awkward_names().export(ExportFormat::Text).unwrap();
    for expected in
        [r#"|   pipe 3" <A&B>\ <= 1.5: "two\nlines" ("#, r#"*/ in {"a, b", \N &amp;}"#, r#""nul\u{0}""#]
    {
        assert!(text.contains(expected), "{text} lacks {expected}");
    }
}

#[test]
fn a_large_offset_does_not_hide_the_difference_between_leaves() {
    let mut plan = Blueprint::new(vec![column("", &[])], &[]);
    plan.split(0, 0, Ask::Threshold(2.5), 0);
    let mut plan = plan.filled(|leaf| vec![leaf as f64 / 4.0]);
    plan.nodes.iter_mut().for_each(|node| node.mean += 1e10);
    let text = plan.model().export(ExportFormat::Text).unwrap();
    assert!(text.contains("x[0] <= 2.5: 10000000000.25 (") && text.contains(": 10000000000.5 ("), "{text}");
}

#[test]
fn one_leaf_exports() {
    let model = trained::on_one_column(&[3.0], &[4]);
    assert_eq!(model.export(ExportFormat::Text).unwrap(), "class: 4 (1 row, 100% correct)\n");
    let rules = "Rule 1 (node 0): 1 row, support 100%, confidence 100%\n  always class = 4\n";
    assert_eq!(model.export(ExportFormat::Rules).unwrap(), rules);
    dot::rendered_texts(&model);
}

#[test]
fn a_very_deep_tree_exports_in_linear_size_on_a_small_stack() {
    let model = trained::very_deep();
    assert_eq!(model.depth().unwrap(), 4999);
    trained::on_small_stack(move || {
        for format in ExportFormat::ALL {
            let bytes_per_node = model.export(format).unwrap().len() / model.tree().node_count();
            let most = if format == ExportFormat::Dot { 600 } else { 250 };
            assert!(bytes_per_node < most, "{format:?} takes {bytes_per_node} bytes a node");
        }
    });
}

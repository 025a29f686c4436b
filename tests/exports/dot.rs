//! The DOT export, laid out by Graphviz.

use std::process::Command;

use cdtree::{ExportFormat, ExportOptions, Model, NodeLabels};
use serde_json::Value;

use crate::blueprint::{Ask, Blueprint, column, every_test};
use crate::samples;

/// The lines of text that Graphviz draws in the nodes and on the edges.
pub fn rendered_texts(model: &Model) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, model.export(ExportFormat::Dot).unwrap()).unwrap();
    let output =
        Command::new("dot").arg("-Tjson").arg(file.path()).output().expect("this test needs Graphviz");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let graph: Value = serde_json::from_slice(&output.stdout).unwrap();
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let parts = [items(&graph["objects"]), items(&graph["edges"])].concat();
    assert_eq!(parts.len(), 2 * model.tree().node_count() - 1);
    let operations = parts.iter().flat_map(|part| items(&part["_ldraw_"]));
    operations.filter_map(|operation| Some(operation["text"].as_str()?.trim().to_owned())).collect()
}

#[test]
fn graphviz_shows_names_as_typed() {
    let texts = rendered_texts(&samples::awkward_names());
    let pipe = format!("{}?", samples::PIPE);
    for expected in [
        &pipe,
        "*/?",
        "纹理?",
        "好瓜\\ (100% 好瓜\\)",
        "two",
        "lines (0% 好瓜\\)",
        r"a, b, \N &amp;",
        r"nul\u{0}",
    ] {
        assert!(texts.iter().any(|text| text == expected), "{texts:?} lacks {expected}");
    }
}

#[test]
fn graphviz_takes_long_names_and_long_lists() {
    for classes in [&[][..], &[0, 1]] {
        let mut plan = Blueprint::new(vec![column(&"名]]>".repeat(5000), &["p"])], classes);
        plan.split(0, 0, Ask::Subsets((0..5000).collect(), (5000..9000).collect(), 1), 0);
        let texts = rendered_texts(&plan.filled(|leaf| vec![(leaf % 2) as f64]).model()).concat();
        assert_eq!(texts.matches("名]]>").count(), 5000);
        assert!(texts.contains("and 3992 moreor other") && texts.contains("the remaining 5000"));
    }
}

#[test]
fn a_branch_lists_the_shorter_side() {
    for (unseen, expected) in [(0, ["any other", "r"]), (1, ["the remaining 2", "r\nor other"])] {
        let mut plan = Blueprint::new(vec![column("", &["p", "q", "r"])], &[]);
        plan.split(0, 0, Ask::Subsets(vec![0, 1], vec![2], unseen), 0);
        let model = plan.filled(|leaf| vec![leaf as f64]).model();
        assert_eq!(model.node_drawing(0, &ExportOptions::default()).unwrap().branches, expected);
    }
}

#[test]
fn a_bar_shows_the_largest_classes_and_then_the_rest() {
    let shares =
        |model: &Model, node| model.node_bar(node).unwrap().iter().map(|part| part.share).collect::<Vec<_>>();
    let model = every_test(true).model();
    assert_eq!((shares(&model, 0), shares(&model, 4)), (vec![0.25, 0.25, 0.5], vec![0.25, 0.75]));
    assert_eq!(model.node_bar(4).unwrap()[1].colour, model.node_bar(0).unwrap()[2].colour);
    assert!(
        model
            .export(ExportFormat::Dot)
            .unwrap()
            .contains(r##"<td width="60" height="8" bgcolor="#009e73">"##)
    );
    assert!(shares(&every_test(false).model(), 0).is_empty());
    let many =
        crate::trained::on_one_column(&[0.0; 16], &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 13, 13]);
    assert_eq!(shares(&many, 0), [1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 4].map(|rows| f64::from(rows) / 16.0));
}

#[test]
fn a_node_drawing_is_what_dot_shows() {
    let model = every_test(true).model();
    let drawing = |node| model.node_drawing(node, &ExportOptions::default()).unwrap();
    assert_eq!(drawing(0).label, "outlook?\n12 rows\n-7: 3, no: 3, yes: 6\nyes (50%)");
    assert_eq!(drawing(1).branches, ["<= 77.5", "> 77.5\nor missing"]);
    assert_eq!(drawing(2).branches, ["Mon, Wed\nor missing", "Tue, Thu\nor other"]);
    assert_eq!(
        (drawing(4).label.as_str(), drawing(4).branches.len()),
        ("yes (75%)\n4 rows\nno: 1, yes: 3", 0)
    );
    let (texts, dot) = (rendered_texts(&model), model.export(ExportFormat::Dot).unwrap());
    for drawing in (0..model.tree().node_count()).map(drawing) {
        let mut lines = drawing.branches.iter().chain([&drawing.label]).flat_map(|text| text.lines());
        assert!(lines.all(|line| texts.iter().any(|text| text == line)));
        assert!(dot.contains(&drawing.fill.map(|channel| format!("{channel:02x}")).concat()));
    }
}

#[test]
fn styles_change_what_a_drawing_shows() {
    let plain = ExportOptions::default();
    let styled = ExportOptions {
        label: NodeLabels::Root,
        filled: false,
        impurity: true,
        node_ids: true,
        proportion: true,
        special_characters: true,
        ..plain
    };
    let drawings = every_test(true).model().node_drawings(&[0, 1, 4], &styled).unwrap();
    assert!(drawings[0].label.starts_with("node #0\noutlook?\n100.0% of rows\n"));
    assert!(drawings[0].label.ends_with("\ngini = 0.625"));
    assert_eq!(drawings[1].branches[0], "≤ 77.5");
    assert_eq!(drawings[2].label, "#4\nyes (75%)\n33.3% of rows\nno: 25%, yes: 75%\n0.375");
    assert_eq!(drawings[2].fill, [255; 3]);
}

#[test]
fn each_class_has_its_own_colour() {
    let labels: Vec<i32> = (0..26).collect();
    let mut plan = Blueprint::new(vec![column("", &["p"])], &labels);
    plan.split(0, 0, Ask::Categories(labels), 0);
    let model = plan.filled(|leaf| vec![leaf as f64 - 1.0]).model();
    let fill = |node| model.node_drawing(node, &ExportOptions::default()).unwrap().fill;
    assert_eq!(fill(0), [255; 3], "no class leads at the root");
    assert_eq!((0..27).map(fill).collect::<std::collections::BTreeSet<_>>().len(), 27);
}

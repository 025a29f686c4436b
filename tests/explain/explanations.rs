//! Explanations, parsed and checked against their rows.

use cdtree::csv::Reader;
use cdtree::{Dataset, Frame, Params, Series, Trainer};

use crate::blueprint::every_test;
use crate::conditions::{holds, tested_column};
use crate::{matrix, samples};

#[test]
fn each_line_is_true_of_its_row_and_names_a_column_of_its_path() {
    for model in samples::models() {
        let rows = samples::probes(&model, 200);
        for (row, text) in rows.iter().zip(model.explain(&matrix(&rows)).unwrap()) {
            let node = model.apply_row(row).unwrap();
            assert!(text.lines().next().unwrap().contains(&format!(" at node {node},")), "{text}");
            assert_eq!(text.contains("no branch"), !model.tree().is_leaf(node));
            let mut columns = Vec::new();
            for split in model.decision_path(row).unwrap().filter_map(|node| model.tree().split(node)) {
                columns.extend(Some(split.column).filter(|column| !columns.contains(column)));
            }
            let lines: Vec<_> = text.lines().skip(1).filter(|line| !line.contains("no branch")).collect();
            assert_eq!(lines.len(), columns.len(), "{text}");
            for (line, column) in lines.into_iter().map(str::trim).zip(columns) {
                assert_eq!(tested_column(&model, line), column, "{text}");
                let Some((value, condition)) = line.split_once(", so ") else {
                    assert!(row[column].is_nan() && line.contains(" is missing"), "{text}");
                    continue;
                };
                let (value, names) =
                    (value.split(' ').nth(2).unwrap(), &model.schema().columns[column].categories);
                let code = names.iter().position(|name| name == value);
                assert_eq!(code.map_or_else(|| value.parse().unwrap(), |code| code as f64), row[column]);
                assert!(holds(&model, condition, row), "{row:?} in {text}");
            }
        }
    }
}

#[test]
fn a_row_that_stops_gets_its_nodes_answer() {
    let texts = every_test(true).model().explain(&matrix(&[vec![f64::NAN, 85.0, 0.0, 0.0]])).unwrap();
    let expected = "\
play = -7 (3 rows, 66.7% correct) [-7: 2, yes: 1] at node 5, because
  outlook is missing, which goes with outlook = sunny
  humidity is 85, so 80 < humidity <= 90
  and that node has no branch for this humidity";
    assert_eq!(texts, [expected]);
}

#[test]
fn an_unseen_category_keeps_its_text() {
    let mut reader = Reader::default();
    let table = reader.read_bytes(b"job,y\ncook,no\nnurse,yes\nnurse,yes\n").unwrap();
    let model =
        Trainer::new(&Params::default()).schema(&table.schema).fit(&table.dataset().unwrap()).unwrap();
    let later = reader.read_bytes(b"job\npilot\n").unwrap();
    let from_file = model.explainer(0).schema(&later.schema).explain((&later.x).into()).unwrap();
    assert!(from_file[0].ends_with("job is pilot (unseen), so job != cook"), "{from_file:?}");

    // The other column would be refused if it were read.
    let other = Series::strings(&["03/04/2024"]).named("day");
    let frame = Frame::new([other, Series::strings(&["pilot"]).named("JOB")]).unwrap();
    assert_eq!(model.explain(&frame).unwrap(), from_file);
    let unnamed = Frame::new([Series::strings(&["pilot"])]).unwrap();
    assert_eq!(model.explain(&unnamed).unwrap(), from_file);
    assert!(model.score(&Dataset::regression(&unnamed, &[1.0])).is_err());
}

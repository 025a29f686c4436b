//! The printed rules, parsed and run.

#[path = "conditions.rs"]
mod conditions;

use cdtree::ExportFormat;

use self::conditions::{complete_where_training_was, holds, tested_column};
use crate::blueprint::every_test;
use crate::samples;

#[test]
fn each_row_matches_the_rule_of_its_node_and_no_other() {
    let mut stops_at_inner_nodes = 0;
    for model in samples::models() {
        let text = model.export(ExportFormat::Rules).unwrap();
        let mut rules = Vec::new();
        for rule in text.split("\n\n") {
            let lines: Vec<&str> = rule.lines().collect();
            let node: usize =
                rule.split_once("(node ").unwrap().1.split_once(')').unwrap().0.parse().unwrap();
            let conditions: Vec<&str> = lines[1..lines.len() - 1].iter().map(|line| &line[7..]).collect();
            let mut columns: Vec<usize> = conditions.iter().map(|text| tested_column(&model, text)).collect();
            columns.sort_unstable();
            assert!(columns.is_sorted_by(|a, b| a < b), "a column is tested twice in {rule}");
            if model.is_classifier() && model.schema().class_names.is_empty() {
                assert!(rule.trim_end().ends_with(&format!("class = {}", model.node_prediction(node))));
            }
            rules.push((node, conditions));
        }
        for row in complete_where_training_was(&model, samples::probes(&model, 1000)) {
            let matching = rules.iter().filter(|(_, all)| all.iter().all(|text| holds(&model, text, &row)));
            let node = model.apply_row(&row).unwrap();
            assert_eq!(matching.map(|rule| rule.0).collect::<Vec<_>>(), [node], "{row:?} in\n{text}");
            stops_at_inner_nodes += usize::from(!model.tree().is_leaf(node));
        }
    }
    assert!(stops_at_inner_nodes > 0);
}

#[test]
fn rules_give_support_and_confidence() {
    let rules = every_test(true).model().export(ExportFormat::Rules).unwrap();
    for expected in [
        "Rule 1 (node 4): 4 rows, support 33.3%, confidence 75% [no: 1, yes: 3]
  if   outlook = sunny (or missing)
  and  humidity <= 77.5
  then play = yes
",
        "Rule 9 (node 0): for values not seen there in training
  if   outlook is unseen
  then play = yes
",
        "  and  77.5 < humidity <= 80 (or missing)\n",
    ] {
        assert!(rules.contains(expected), "{rules} lacks {expected}");
    }
    let rules = every_test(false).model().export(ExportFormat::Rules).unwrap();
    assert!(rules.contains("support 33.3%, sd 0.433\n") && rules.contains("then play = 1.75\n"), "{rules}");
}

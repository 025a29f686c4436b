//! The printed rules, parsed and run.

use cdtree::{ExportFormat, Model};

use crate::blueprint::every_test;
use crate::samples;

fn column_index(model: &Model, name: &str) -> usize {
    let named = model.schema().columns.iter().position(|column| column.name == name);
    named.unwrap_or_else(|| name.strip_prefix("x[").unwrap().strip_suffix(']').unwrap().parse().unwrap())
}

fn tested_column(model: &Model, condition: &str) -> usize {
    let words: Vec<&str> = condition.split(' ').collect();
    column_index(model, words[if words[1] == "<" { 2 } else { 0 }])
}

fn holds(model: &Model, condition: &str, row: &[f64]) -> bool {
    let column = tested_column(model, condition);
    let x = row[column];
    if x.is_nan() {
        return condition.ends_with(" (or missing)") || condition.ends_with(" is missing");
    }
    let number = |text: &str| text.parse::<f64>().unwrap();
    let is_listed = |names: &[&str]| {
        names.iter().map(|name| name.trim_matches(['{', '}', ','])).filter(|name| !name.is_empty()).any(
            |name| {
                let named = model.schema().columns[column].categories.iter().position(|known| known == name);
                x == named.map_or_else(|| number(name), |code| code as f64)
            },
        )
    };
    condition.trim_end_matches(" (or missing)").split(" or ").any(|part| {
        match &part.split(' ').collect::<Vec<_>>()[..] {
            [_, "is", state] => *state == "present",
            [_, "<=", upper] => x <= number(upper),
            [_, ">", lower] => x > number(lower),
            [lower, "<", _, "<=", upper] => number(lower) < x && x <= number(upper),
            [_, "=" | "in", names @ ..] => is_listed(names),
            [_, "!=", names @ ..] | [_, "not", "in", names @ ..] => !is_listed(names),
            _ => panic!("cannot read {condition:?}"),
        }
    })
}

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
        for row in samples::probes(&model, 1000) {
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
  if   outlook not in {sunny, overcast, rain}
  then play = yes
",
        "  and  77.5 < humidity <= 80 (or missing)\n",
    ] {
        assert!(rules.contains(expected), "{rules} lacks {expected}");
    }
    let rules = every_test(false).model().export(ExportFormat::Rules).unwrap();
    assert!(rules.contains("support 33.3%, sd 0.433\n") && rules.contains("then play = 1.75\n"), "{rules}");
}

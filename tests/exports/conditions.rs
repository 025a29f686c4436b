//! Reads a printed condition, and runs it on a row.

use cdtree::Model;

fn column_index(model: &Model, name: &str) -> usize {
    let named = model.schema().columns.iter().position(|column| column.name == name);
    named.unwrap_or_else(|| name.strip_prefix("x[").unwrap().strip_suffix(']').unwrap().parse().unwrap())
}

pub fn tested_column(model: &Model, condition: &str) -> usize {
    let words: Vec<&str> = condition.split(' ').collect();
    column_index(model, words[if words[1] == "<" { 2 } else { 0 }])
}

/// It is false of a missing value unless it says otherwise.
pub fn holds(model: &Model, condition: &str, row: &[f64]) -> bool {
    let column = tested_column(model, condition);
    let x = row[column];
    if x.is_nan() {
        return condition.ends_with(" (or missing)") || condition.ends_with(" is missing");
    }
    let condition = condition.trim_end_matches(" (or missing)");
    let is_unseen =
        x.fract() != 0.0 || !(0.0..model.schema().columns[column].categories.len() as f64).contains(&x);
    for (suffix, takes_unseen) in [(" (or unseen)", true), (" (nor unseen)", false)] {
        if let Some(rest) = condition.strip_suffix(suffix) {
            return if is_unseen { takes_unseen } else { holds(model, rest, row) };
        }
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
    condition.split(" or ").any(|part| match &part.split(' ').collect::<Vec<_>>()[..] {
        [_, "is", "unseen"] => is_unseen,
        [_, "is", "any", "seen", "category"] => !is_unseen,
        [_, "is", state] => *state == "present",
        [_, "<=", upper] => x <= number(upper),
        [_, ">", lower] => x > number(lower),
        [lower, "<", _, "<=", upper] => number(lower) < x && x <= number(upper),
        [_, "=" | "in", names @ ..] => is_listed(names),
        [_, "!=", names @ ..] | [_, "not", "in", names @ ..] => !is_listed(names),
        _ => panic!("cannot read {condition:?}"),
    })
}

/// Rules do not say where a missing value goes in a column that had none, so this fills those in.
pub fn complete_where_training_was(model: &Model, mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for (column, cell) in rows.iter_mut().flat_map(|row| row.iter_mut().enumerate()) {
        if cell.is_nan() && model.observed(column).is_some_and(|observed| !observed.has_missing) {
            *cell = 0.0;
        }
    }
    rows
}

//! Columns of levels, times and identifiers.

use cdtree::ndarray::Array2;
use cdtree::{
    Algorithm, Column, ColumnKind, Dataset, ExportFormat, ExportOptions, Model, Params, Schema, Trainer,
};
use serde_json::json;

use crate::{c, dot, json};

/// 2024-03-01 00:00, from `date -u -d 2024-03-01 +%s`.
const MARCH: f64 = 1_709_251_200.0;
const DAY: f64 = 86_400.0;
const SIZES: [&str; 5] = ["XS", "S", "M", "L", "XL"];

/// A tree on column `it`, which has an identifier beside it.
fn fitted(kind: ColumnKind, algorithm: Algorithm, x: &[f64], y: &[i32]) -> Model {
    let categories = if kind == ColumnKind::Ordered { SIZES.map(String::from).into() } else { Vec::new() };
    let id = Column { name: "id".into(), kind: ColumnKind::Identifier, ..Column::default() };
    let schema =
        Schema { columns: vec![Column { name: "it".into(), kind, categories }, id], ..Schema::default() };
    let x = Array2::from_shape_fn((x.len(), 2), |(row, column)| [x[row], 0.0][column]);
    let params = Params { algorithm, ..Params::default() };
    Trainer::new(&params).schema(&schema).fit(&Dataset::classification(&x, y)).unwrap()
}

/// With any rounding.
fn assert_shows(model: &Model, format: ExportFormat, expected: &[&str]) {
    for decimals in [None, Some(0), Some(3)] {
        let text = model.export_with(format, &ExportOptions { decimals, ..Default::default() }).unwrap();
        expected.iter().for_each(|part| assert!(text.contains(part), "{text} lacks {part}"));
    }
}

#[test]
fn a_time_shows_as_much_of_the_clock_as_its_threshold_has() {
    for (kind, [lower, upper], shown) in [
        (ColumnKind::DateTime, [MARCH + 4.0 * DAY, MARCH + 5.0 * DAY], "2024-03-05"),
        (ColumnKind::DateTime, [MARCH + 3600.0, MARCH + 7200.0], "2024-03-01 01:00:00"),
        (ColumnKind::DateTime, [MARCH + 0.001, MARCH + 0.003], "2024-03-01 00:00:00.002"),
        (ColumnKind::Instant, [MARCH + 60.0, MARCH + 120.0], "2024-03-01 00:01:00 UTC"),
        (ColumnKind::TimeOfDay, [9.0 * 3600.0, 10.0 * 3600.0], "09:00:00"),
        (ColumnKind::Duration, [2.0 * DAY, 3.0 * DAY], "2 days"),
        (ColumnKind::Duration, [2e-9, 6e-9], "0 days + 4e-9 s"),
    ] {
        let model = fitted(kind, Algorithm::Cart, &[lower, upper], &[0, 1]);
        assert_shows(
            &model,
            ExportFormat::Text,
            &[&format!("it <= {shown}: 0"), &format!("it > {shown}: 1")],
        );
        assert_shows(&model, ExportFormat::Rules, &[&format!("it > {shown}\n")]);
        assert_shows(&model, ExportFormat::Dot, &[&format!("\" <= {shown} \"")]);
        let json = json::parsed(&model);
        assert_eq!(json["columns"][0], json!({"name": "it", "kind": kind.name()}));
        assert_eq!(json["nodes"][0]["split"]["shown"], shown);
        assert!((lower..upper).contains(&json["nodes"][0]["split"]["threshold"].as_f64().unwrap()));
        assert!(
            model
                .export(ExportFormat::C)
                .unwrap()
                .lines()
                .any(|line| line.contains("\"it\" is a") && line.contains("seconds"))
        );
    }
}

#[test]
fn levels_show_by_name() {
    let sizes = |algorithm, y: [i32; 5]| {
        let (x, y): (Vec<f64>, Vec<i32>) = (0..100).map(|row| ((row % 5) as f64, y[row % 5])).unzip();
        fitted(ColumnKind::Ordered, algorithm, &x, &y)
    };
    let model = sizes(Algorithm::Cart, [0, 0, 1, 1, 2]);
    assert_shows(&model, ExportFormat::Text, &["it <= S: 0", "it > L: 2"]);
    assert_shows(&model, ExportFormat::Rules, &["if   S < it <= L"]);
    assert!(dot::rendered_texts(&model).contains(&"<= S".into()));
    let json = json::parsed(&model);
    assert_eq!(json["columns"][0], json!({"name": "it", "kind": "ordered", "levels": SIZES}));
    assert_eq!(json["nodes"][0]["split"]["threshold"], 1.5);
    assert_eq!(json["nodes"][0]["split"]["shown"], "S");
    assert!(
        model.export(ExportFormat::C).unwrap().contains("level, from 0 for the lowest\n//     0 = \"XS\"")
    );
    c::assert_agreement(&[model], "-O0");

    assert_shows(&sizes(Algorithm::Cart, [0, 0, 1, 2, 2]), ExportFormat::Rules, &["if   it = M"]);
    let multiway = sizes(Algorithm::Id3, [0, 1, 2, 3, 4]);
    assert_shows(&multiway, ExportFormat::Text, &["it = S: 1", "it = M: 2"]);
    assert_shows(&multiway, ExportFormat::Dot, &["\" = M \""]);
    assert_eq!(json::parsed(&multiway)["nodes"][0]["split"]["shown"][0], json!([null, "XS"]));

    // No row is an M, and the threshold sends it left.
    let gap = fitted(ColumnKind::Ordered, Algorithm::Cart, &[1.0, 3.0], &[0, 1]);
    assert_eq!(gap.node_prediction(gap.apply_row(&[2.0, 0.0]).unwrap()), 0.0);
    assert_shows(&gap, ExportFormat::Text, &["it <= M: 0"]);
}

#[test]
fn an_identifier_is_listed_as_unused() {
    let model = fitted(ColumnKind::Numeric, Algorithm::Cart, &[1.0, 2.0], &[0, 1]);
    for format in [ExportFormat::Text, ExportFormat::Rules] {
        assert_shows(&model, format, &["\n\nIdentifier columns, unused: id\n"]);
    }
    assert_eq!(
        json::parsed(&model)["columns"][1],
        json!({"name": "id", "kind": "identifier", "unused": true})
    );
    assert!(model.export(ExportFormat::C).unwrap().contains("x[1] \"id\" is an identifier, and unused"));
}

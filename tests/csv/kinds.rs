//! Numbers, categories, missing values and the target.

use cdtree::csv::TargetKind;
use ndarray::array;

use super::*;

fn with_target_kind(target_kind: TargetKind) -> Options {
    Options { target_kind, ..Options::default() }
}

#[test]
fn markers_are_missing_only_among_numbers() {
    let table = read("a,b,y\n1,none,0\n?,NA,0\nNA,?,1\nNaN,,1\nn/a,none,0\n");
    assert_eq!(column(&table, 0), [Some(1.0), None, None, None, None]);
    assert_eq!(table.schema.columns[1].categories, ["?", "NA", "none"]);
    assert_eq!(column(&table, 1), [Some(2.0), Some(1.0), Some(0.0), None, Some(2.0)]);
}

#[test]
fn numbers_read_back_exactly() {
    let values = [0.1 + 0.2, 1.0000000000000002, 1700000001.0, 5e-324, f64::MAX, -1e-7];
    let rows: String = values.iter().map(|value| format!("{value:?};0\n")).collect();
    for text in [rows.replace('.', ","), rows] {
        assert_eq!(column(&read(text), 0), values.map(Some));
    }
}

#[test]
fn codes_with_a_word_among_them_are_categories_wherever_it_comes() {
    for repeats in [3, 30_000] {
        let rows: String =
            ["2", "3", "4", "5more"].map(|doors| format!("{doors},0\n").repeat(repeats)).concat();
        let table = read(format!("doors,y\n{rows}"));
        assert_eq!(table.schema.columns[0].categories, ["2", "3", "4", "5more"]);
        assert!(table.x.iter().enumerate().all(|(row, &code)| code == (row / repeats) as f64));
    }
}

#[test]
fn kinds_can_be_declared() {
    let text = "zip,size,y\n10115,1,0\n75001,big,1\n10115.0,2,1\n";
    let table = read_with(
        Options { categorical: vec![named("ZIP"), ColumnRef::Index(1)], ..Options::default() },
        text,
    );
    assert_eq!(table.schema.columns[0].kind, ColumnKind::Categorical);
    assert_eq!(table.schema.columns[0].categories, ["10115", "75001"]);
    assert_eq!(table.x, array![[0.0, 0.0], [1.0, 2.0], [0.0, 1.0]]);

    let mut reader = Reader::new(Options { numeric: vec![named("a")], ..Options::default() });
    assert_refused_by(&mut reader, "a,b,y\nx,1,0\nz,2,1\n", &["line 2, column 1", "\"x\""]);
}

#[test]
fn whole_labels_keep_their_values() {
    let table = read("1,-7\n2,12.0\n3,2000000000\n");
    assert_eq!(table.y, labels(&[-7, 12, 2_000_000_000]));
    assert!(table.schema.class_names.is_empty());
}

#[test]
fn target_kinds() {
    assert_eq!(read("1,2\n3,4.5\n").y, TargetValues::Numbers(vec![2.0, 4.5]));
    assert_eq!(read("1,2\n3,3000000000\n").y, TargetValues::Numbers(vec![2.0, 3e9]));
    assert_eq!(read_with(with_target_kind(TargetKind::Numbers), "1,2\n").y, TargetValues::Numbers(vec![2.0]));
    let mut reader = Reader::new(with_target_kind(TargetKind::Labels));
    assert_refused_by(&mut reader, "1,2\n3,4.5\n", &["line 2, column 2", "whole number"]);
    let mut reader = Reader::new(with_target_kind(TargetKind::Numbers));
    assert_refused_by(&mut reader, "1,a\n3,b\n", &["line 1, column 2", "\"a\""]);
}

#[test]
fn any_column_can_be_the_target() {
    let text = "y,a,b\n5,1,2\n6,3,4\n";
    for target in [named("y"), ColumnRef::Index(0)] {
        let table = read_with(Options { target: TargetColumn::Column(target), ..Options::default() }, text);
        assert_eq!(names(&table), ["a", "b"]);
        assert_eq!(table.y, labels(&[5, 6]));
        assert_eq!(table.dataset().unwrap().x.columns(), 2);
    }
    let table = read_with(no_target(), text);
    assert_eq!(names(&table), ["y", "a", "b"]);
    assert!(table.dataset().is_err());
}

/// A file whose one feature has these cells.
fn with_cells(count: usize, cell: impl Fn(usize) -> String) -> String {
    format!("a,y\n{}", lines(count, |row| format!("{},{}", cell(row), row % 2)))
}

#[test]
fn codes_that_are_mostly_digits_are_text() {
    for (every, before, behind) in [(4, "B/7 ", ""), (4, "", "A"), (20, "C", ""), (10, "ab-", "")] {
        let code =
            |n: usize| if n % every == 1 { format!("{before}{n}{behind}") } else { (40_000 + n).to_string() };
        let table = read(with_cells(200, code));
        assert_eq!((kinds(&table), column(&table, 0)), (vec![ColumnKind::Identifier], vec![None; 200]));
        assert_eq!(read(with_cells(400, |row| code(row / 2))).schema.columns[0].categories.len(), 200);
    }
}

#[test]
fn slips_among_amounts_are_not_codes() {
    for slips in [
        &["#DIV/0!"][..],
        &["#DIV/0!", "#REF!", "#NAME?"],
        &["12 kg", "3 kg", "7 kg"],
        &["12kg", "3kg", "7kg"],
        &["<5", "<2", ">90"],
        &["unknown"; 9],
    ] {
        let cell =
            |row: usize| slips.get(row.wrapping_sub(5)).map_or((row * 7).to_string(), |&slip| slip.into());
        assert_refused(with_cells(60, cell), &["line 7, column 1", slips[0]]);
    }
}

#[test]
fn spellings_of_a_word_are_one_category_in_any_order_of_rows() {
    let mut rows = [
        "High,Yes",
        "high,yes",
        " HIGH,yes",
        "high,never",
        "ｌｏｗ,NEVER",
        "low,never",
        "Low,yes",
        "m,yes",
        "M,yes",
    ];
    for _ in 0..rows.len() {
        rows.rotate_left(1);
        let table = read(format!("level,y\n{}", rows.join("\n")));
        assert_eq!(table.schema.columns[0].categories, ["Low", "M", "high", "m"]);
        assert_eq!(table.schema.class_names, ["never", "yes"]);
        for (row, code) in rows.iter().zip(&table.x) {
            assert_eq!(*code == 2.0, row.to_lowercase().contains("high"), "{row}");
        }
    }
    let listed = Options { categorical: vec![named("a")], ..Options::default() };
    let table = read_with(listed, "a,y\nHigh,0\nhigh,1\nTRUE,0\ntrue,1\n");
    assert_eq!(table.schema.columns[0].categories, ["High", "TRUE", "high"]);
}

#[test]
fn large_whole_numbers_never_merge() {
    let large = |step: usize| ((1_u64 << 60) + step as u64).to_string();
    assert_refused(with_cells(4, large), &["line 3, column 1 (\"a\")", "digits"]);
    assert_refused(with_cells(100, |row| large(row % 4)), &["(\"a\")", "digits"]);
    assert_eq!(kinds(&read(with_cells(100, large))), [ColumnKind::Identifier]);
    assert_eq!(read(with_cells(4, |row| large(row << 20))).x[[3, 0]], ((1_u64 << 60) + (3 << 20)) as f64);
    let listed = Options { categorical: vec![named("a")], ..Options::default() };
    assert_eq!(read_with(listed, with_cells(4, large)).x, array![[0.0], [1.0], [2.0], [3.0]]);
}

//! Messages name the place and the cause.

use cdtree::limits::{MAX_CELL_BYTES, MAX_CLASSES};

use super::*;

#[test]
fn ragged_rows() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "a,b,y\n1,\"x\nx\",0\n\n3,z\n4,z,1\n".replace('\n', end);
        assert_refused(text, &["line 5, column 3", "2 cells", "3 columns"]);
    }
    assert_refused("a,b,y\n1,2,0\n3,4,5,1\n6,7,0\n", &["line 3, column 4", "4 cells"]);
    assert_refused("a,y\n1,0\n2,1\nThe end\n", &["line 4", "only \"The end\""]);
    assert_refused("a,b,y\n1,2\n", &["line 2"]);
    assert_refused("a,b\n1,2,0\n3,4,1\n", &["line 2"]);
    assert_refused("1,5;2;0\n2,5;2\n3,5;2;1\n", &["line 2"]);
    assert_refused("a,b,y\np,q,r\ns,t,u,v\np,q,r\np,q,r\n", &["line 3"]);
}

#[test]
fn stray_words() {
    for word in ["abc", "#DIV/0!", "inf", "1e999", "(3)", "3-", "12 kg", "\"1,23.5\""] {
        let text = format!("a,b,y\n1,2.5,0\n2,{word},1\n3,4,1\n");
        assert_refused(text, &["line 3, column 2 (\"b\")", word.trim_matches('"')]);
    }
    let many = "1,2,0\n".repeat(100_000);
    assert_refused(format!("{many}1,x,0\n1,x,0\n{many}"), &["line 100001, column 2", "\"x\""]);
    assert_refused("a,b,y\nkg,cm,\n1,2,0\n3,4,1\n", &["line 2, column 1", "kg"]);
}

#[test]
fn numbers_with_signs_do_not_become_categories() {
    assert_refused("a,y\n$5,0\n$7.50,1\n", &["line 2, column 1", "$5", "categorical"]);
    assert_refused("a,y\n１．５,0\n２．５,1\n", &["line 2, column 1"]);
    assert_refused("a,y\n5%,0\n7%,1\n", &["line 2, column 1", "5%"]);
}

#[test]
fn unclosed_quotes_swallow_no_rows() {
    assert_refused("a,y\nx,0\n\"z,1\nw,0\n", &["line 3", "quote"]);
    assert_refused("a,y\nx,0\n\"z,1\n\"w\",0\nx,1\n", &["line 3", "quote"]);
}

#[test]
fn nothing_to_read() {
    assert_refused("", &["empty"]);
    assert_refused("\n , \n", &["empty"]);
    assert_refused("a,b,y\n", &["no rows"]);
    assert_refused("a,y\n1,0\n2,\n", &["line 3, column 2", "target is missing"]);
    assert_refused(b"\xef\xbb\xbfa,y\n1,0\n\xff,1\n", &["line 3", "UTF-8"]);
}

#[test]
fn too_many_classes() {
    let rows: String = (0..=MAX_CLASSES).map(|row| format!("1,c{row}\n2,c{row}\n")).collect();
    assert_refused(rows, &["line 20001", "10000 classes"]);
}

#[test]
fn bad_options() {
    let default = Options::default;
    for (options, part) in [
        (Options { delimiter: Some(b'"'), ..default() }, "delimiter"),
        (Options { decimal_mark: Some(b';'), ..default() }, "decimal mark"),
        (Options { encoding: Some("morse".into()), ..default() }, "morse"),
        (Options { target: TargetColumn::Column(named("z")), ..default() }, "\"z\""),
        (Options { categorical: vec![ColumnRef::Index(2)], ..default() }, "out of range"),
        (Options { categorical: vec![named("a")], numeric: vec![named("a")], ..default() }, "both"),
    ] {
        assert_refused_by(&mut Reader::new(options), "a,y\n1,0\n", &[part]);
    }
}

#[test]
fn messages_name_the_file() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("ragged rows.csv");
    std::fs::write(&path, "1,2,0\n3,4\n").unwrap();
    let message = |path| Reader::default().read(path).unwrap_err().to_string();
    assert!(message(path.clone()).contains("ragged rows.csv: line 2"));
    assert!(message(path.with_file_name("absent.csv")).contains("absent.csv"));
}

#[test]
fn arff_is_named() {
    for top in ["@relation r\n", "% a note, with \"a quote\n\n@RELATION 'two words'\r\n"] {
        assert_refused(
            format!("{top}@attribute a numeric\n@attribute y {{p,q}}\n@data\n1,p\n2,q\n"),
            &["ARFF"],
        );
    }
}

#[test]
fn a_cell_has_a_limit() {
    let with_cell = |bytes| format!("a,b,y\n1,x,0\n2,{},1\n", "x".repeat(bytes));
    let mut reader = Reader::new(Options { ignored: vec![named("b")], ..Options::default() });
    assert_eq!(next(&mut reader, with_cell(MAX_CELL_BYTES)).x.nrows(), 2);
    let error = reader.read_bytes(with_cell(MAX_CELL_BYTES + 1).as_bytes()).unwrap_err();
    assert!(
        matches!(&error, cdtree::Error::Limit(message) if message.contains("line 3, column 2")),
        "{error}"
    );
}

#[test]
fn faults_that_the_column_rule_finds_are_csv_errors() {
    let error = Reader::default().read_bytes(b"day,y\n03/04/2024,0\n05/06/2024,1\n").unwrap_err();
    assert!(matches!(&error, cdtree::Error::Csv(message) if message.contains("line 2, column 1")), "{error}");
}

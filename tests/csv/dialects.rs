//! One table, however it was saved.

use cdtree::csv::Header;
use ndarray::array;

use super::*;

const CLEAN: &str = "weight,town,price,sold\n1.5,Zürich,1200.25,yes\n-2,Köln,,no\n0.125,Zürich,31000,no\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn clean_file() {
    let table = read(CLEAN);
    assert_eq!(names(&table), ["weight", "town", "price"]);
    assert_eq!(column(&table, 0), [Some(1.5), Some(-2.0), Some(0.125)]);
    assert_eq!(column(&table, 1), [Some(1.0), Some(0.0), Some(1.0)]);
    assert_eq!(column(&table, 2), [Some(1200.25), None, Some(31000.0)]);
    assert_eq!(table.schema.columns[1].categories, ["Köln", "Zürich"]);
    assert_eq!(table.schema.target, "sold");
    assert_eq!(table.schema.class_names, ["no", "yes"]);
    assert_eq!(table.y, labels(&[1, 0, 0]));
}

#[test]
fn every_way_of_saving_gives_the_same_table() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let quoted = format!("\"{}\"", CLEAN.trim_end().replace(',', "\",\"").replace('\n', "\"\n\""));
    let texts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\r\r\n"),
        CLEAN.trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', " ,\u{a0}"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace("no\n0", "no\n# checked\n0"),
        CLEAN.replace("no\n0", "no\nweight,town,price,sold\n0"),
        CLEAN.replace("0.125,Zü", "1.25e-1,Zu\u{308}").replace('-', "\u{2212}").replace("e\u{2212}", "e-"),
        CLEAN.replace("1200.25", "\"1,200.25\"").replace("31000", "\"31,000\""),
        european.replace("1200", "1.200").replace("31000", "31.000"),
        european.replace("1200", "1\u{a0}200"),
        european.replace(';', "\t"),
        quoted.replace("\",\"", "\" , \""),
        quoted.replace('.', ","),
        format!("\u{feff}{CLEAN}\x1a"),
        format!("# {CLEAN}"),
        format!("Sales\n\n{CLEAN}"),
        format!("Sales,,,\n,,,\n{CLEAN}"),
        format!("Sales, spring 2024\nShop:,North\n{CLEAN}"),
        format!("Sales, spring 2024\nNorth, South\n{european}"),
        format!("# made by a, b, c, d, e\n{CLEAN}"),
        format!("Size,,Money,\n{CLEAN}"),
        "# made on Monday\n".repeat(10) + CLEAN,
        "# a; b; c\n# one, two, three, four\n".repeat(600) + CLEAN,
        format!("# one, two, three, four\n# {CLEAN}"),
        CLEAN.replace(",,", ",NA,").replace(',', "   "),
        CLEAN.replace(",,", ",?,").replace(',', " \t ").replace('\t', " ").replace('\n', " \r\n  "),
        format!("sep=;\n{european}"),
        european,
        quoted,
    ];
    let marked = format!("\u{feff}{CLEAN}");
    let encoded = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
    ];
    let expected = contents(&read(CLEAN));
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        assert_eq!(contents(&read(&bytes)), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn as_excel_saves_it() {
    let table = read("\u{feff}u;v;k\r\n1,5;2;0\r\n");
    assert_eq!((names(&table), table.schema.target.as_str()), (vec!["u", "v"], "k"));
    assert_eq!(table.x, array![[1.5, 2.0]]);
}

#[test]
fn blanks_and_quotes() {
    let table = read("5,\"red, dark\",0\n,blue,1\n7,blue,1\n");
    assert_eq!(column(&table, 0), [Some(5.0), None, Some(7.0)]);
    assert_eq!(table.schema.columns[1].categories, ["blue", "red, dark"]);
    assert_eq!(table.y, labels(&[0, 1, 1]));

    let table = read("a,b,y\n1, \"x, \"\"y\"\"\",0\n2,\"two\nlines\",1\n3,3\" pipe,1\n");
    assert_eq!(table.schema.columns[1].categories, ["3\" pipe", "two\nlines", "x, \"y\""]);
}

#[test]
fn from_chinese_windows() {
    let text = "天气,温度,风力,是否出门\n晴天,28.5,微风,出门\n下雨,17,大风,在家\n多云,21,微风,出门\n";
    assert_eq!(contents(&read(encoding_rs::GBK.encode(text).0)), contents(&read(text)));
}

#[test]
fn options_settle_what_the_file_cannot() {
    let bare = utf16(CLEAN, u16::to_le_bytes);
    assert_refused(&bare, &["encoding"]);
    let options = Options { encoding: Some("utf-16le".into()), ..Options::default() };
    assert_eq!(contents(&read_with(options, bare)), contents(&read(CLEAN)));

    assert_refused("1:2:0\n3:4:1\n", &["delimiter"]);
    let options = Options { delimiter: Some(b':'), ..Options::default() };
    assert_eq!(read_with(options, "1:2:0\n3:4:1\n").x, array![[1.0, 2.0], [3.0, 4.0]]);

    let text = "a;y\n1.234;0\n5;1\n";
    assert_refused(text, &["line 2, column 1", "1.234", "decimal mark"]);
    for (mark, value) in [(b'.', 1.234), (b',', 1234.0)] {
        assert_eq!(
            read_with(Options { decimal_mark: Some(mark), ..Options::default() }, text).x[[0, 0]],
            value
        );
    }

    for text in ["1.5,b,0\n2.5,3,1\n4.5,5,1\n", "0,1,2,3\n0.5,1,2,1\n1.5,2,2,0\n"] {
        assert_refused(text, &["line 1", "header"]);
        assert_eq!(read_with(Options { header: Header::Present, ..Options::default() }, text).x.nrows(), 2);
    }
    assert_eq!(
        read_with(Options { header: Header::Absent, ..Options::default() }, "a,b\nc,d\n").x.nrows(),
        2
    );
}

#[test]
fn rows_that_equal_the_first_are_not_lost() {
    assert_refused("sun,yes\nsun,yes\nrain,no\n", &["line 1", "line 2", "header"]);
    let options = Options { header: Header::Present, ..Options::default() };
    assert_eq!(read_with(options, "0,1\n0,1\n1,0\n").x, array![[0.0], [1.0]]);
}

#[test]
fn delimiters_inside_cells_do_not_mislead() {
    assert_eq!(read("1,5;2,5\n3,5;4,5\n").x, array![[1.5], [3.5]]);
    assert_eq!(read("1.5,a;b,0\n2.5,a;b,1\n").x, array![[1.5, 0.0], [2.5, 0.0]]);
    assert_eq!(
        read("tags\ty\n1,2,3,4\ta\n5,6,7,8\tb\n").schema.columns[0].categories,
        ["1,2,3,4", "5,6,7,8"]
    );
}

#[test]
fn decimal_mark_first_shown_late() {
    let text = format!("a;b;y\n1.234;1;0\n{}1;2.5;1\n", "1;2;0\n".repeat(2000));
    let table = read(text);
    assert_eq!((table.x[[0, 0]], table.x[[2001, 1]]), (1.234, 2.5));
}

#[test]
fn headers_are_told_from_data() {
    for (text, rows) in [
        ("sky,wind,go\nsun,low,yes\nrain,low,no\nsun,high,no\n", 3),
        ("Outings\nsky,wind,go\nsun,low,yes\nrain,low,no\nsun,high,no\n", 3),
        ("sun,low,yes\nrain,low,no\nsun,high,no\n", 3),
        ("2020,2021,total\n5,7,12\n1,2,3\n", 2),
        ("0,1,2,3\n4,5,6,7\n", 2),
        ("?,,,a\n1,2,3,a\n4,5,6,b\n", 3),
        ("1,2,0\n", 1),
    ] {
        assert_eq!(read(text).x.nrows(), rows, "{text}");
    }
}

#[test]
fn the_index_that_pandas_and_r_write_is_no_feature() {
    let clean = contents(&read("a,k\n5,1\n6,0\n5,1\n"));
    for text in [",a,k\n7,5,1\n0,6,0\n3,5,1\n", "\"\",\"a\",\"k\"\n\"1\",5,1\n\"2\",6,0\n\"3\",5,1\n"] {
        let mut reader = Reader::default();
        for _ in 0..2 {
            assert_eq!(contents(&reader.read_bytes(text.as_bytes()).unwrap()), clean, "{text}");
        }
        let listed = Options { numeric: vec![ColumnRef::Index(0)], ..Options::default() };
        assert_eq!(names(&read_with(listed, text)), ["", "a"]);
    }
    assert_eq!(names(&read(",a,k\n7,5,1\n7,6,0\n3,5,1\n")), ["", "a"]);
}

#[test]
fn each_run_of_blanks_is_a_delimiter() {
    for text in [
        "1.5   20  a\n12.5   3  b\n",
        "1.5 20 a\n12.5 3 b",
        "1.5\t\t20\ta\n12.5\t3\tb\n",
        "  1.5  20  a  \r\n 12.5   3  b  \r\n",
        "1,5   20  a\n12,5   3  b\n",
        "1.5   20\t\"a, the first\"\n12.5   3\t\"b  two\"\n",
        "1.5   20  \"a 1\"\n12.5   3  \"b, 2\"\n",
        "Readings of May 3rd\nx     n  y\n1.5   20  a\n# not checked\n12.5   3  b\n",
        "# two rows\n1.5   20  a\n12.5   3  b\n",
    ] {
        let table = read(text);
        assert_eq!((table.x, table.y), (array![[1.5, 20.0], [12.5, 3.0]], labels(&[0, 1])), "{text}");
    }
    assert_eq!(read_with(no_target(), "1.5   20\n12.5   3\n").x, array![[1.5, 20.0], [12.5, 3.0]]);
    assert_refused("1.5   20  a\n12.5      b\n2.5    4  b\n", &["line 2", "2 cells"]);
}

#[test]
fn spaces_inside_cells_are_no_delimiter() {
    for text in [
        "Room 12\t5\ta\nRoom 14\t6\tb\n",
        "1 200,5;5;a\n2 300,5;6;b\n",
        "1, 5, a\n2, 6, b\n",
        "at\tn\ty\n1 2\t5\ta\n3 4\t6\tb\n",
    ] {
        assert_eq!(column(&read(text), 1), [Some(5.0), Some(6.0)], "{text}");
    }
    assert_eq!(read_with(no_target(), "home town\nNew York\nSan Jose\n").x, array![[0.0], [1.0]]);
    let single = Options { delimiter: Some(b' '), ..Options::default() };
    assert_eq!(column(&read_with(single.clone(), "a b y\n1  0\n2 3 1\n"), 1), [None, Some(3.0)]);
    assert_eq!(read_with(single, "1.5   20  a\n12.5   3  b\n").x, array![[1.5, 20.0], [12.5, 3.0]]);
}

#[test]
fn a_second_delimiter_in_every_line_does_not_win() {
    for (comma, other) in [(",", '|'), (",", ';'), (", ", '|'), (";", '|')] {
        let row =
            |row: usize, tail: usize| format!("{},F,?,yes.{other}{tail}", 20 + row % 50).replace(',', comma);
        assert_refused(lines(100, |at| row(at, at)), &["column 4", "own label"]);
        assert_eq!(read(lines(100, |at| row(at, at % 2))).x.dim(), (100, 3));
    }
}

#[test]
fn a_list_inside_a_cell_is_not_the_delimiter() {
    for rows in ["0,a;b;c;d,0\n1,a;b;c;e,1\n", "0,a|b|c,n\n1,d|e|f,y\n", "0;a,b,c;n\n1;d,e,f;y\n"] {
        let table = read_with(Options { header: Header::Absent, ..Options::default() }, rows.repeat(50));
        assert_eq!((table.x.ncols(), column(&table, 0)[1]), (2, Some(1.0)), "{rows}");
    }
}

//! Files that are coded like an earlier one.

use cdtree::csv::Header;
use cdtree::{Algorithm, Column, Params, Schema, Trainer};
use ndarray::array;

use super::*;

const FIRST: &str = "size,colour,ripe\n1,green,no\n2,red,yes\n3,red,yes\n4,green,no\n";

#[test]
fn codes_are_shared_and_columns_found_by_name() {
    for text in [
        "size,colour,ripe\n5,red,yes\n6,blue,no\n",
        "Ripe;id;COLOUR;size\nyes;a;red;5\nno;b;blue;6\n",
        "New fruit,,\nripe,size,colour\nyes,5,red\nno,6,blue\n",
        "5,red,yes\n6,blue,no\n",
    ] {
        let table = after(FIRST).read_bytes(text.as_bytes()).unwrap();
        assert_eq!(table.x, array![[5.0, 1.0], [6.0, 2.0]], "{text}");
        assert_eq!(table.y, labels(&[1, 0]));
        assert_eq!(table.schema.columns[1].categories, ["green", "red", "blue"]);
    }
}

#[test]
fn the_target_may_be_absent() {
    for text in ["colour,size\nred,5\n", "size,colour,id\n5,red,9\n", "5,red\n", "size,colour,ripe\n5,red,\n"]
    {
        let table = after(FIRST).read_bytes(text.as_bytes()).unwrap();
        assert_eq!((table.x, table.y), (array![[5.0, 1.0]], TargetValues::None), "{text}");
    }
}

#[test]
fn rows_of_text_are_not_taken_for_a_header_or_a_title() {
    let mut reader = after("sky,wind,go\nsun,low,yes\nrain,low,no\nsun,high,no\n");
    assert_eq!(reader.read_bytes(b"rain,high,no\nsun,low,yes\n").unwrap().x, array![[0.0, 0.0], [1.0, 1.0]]);
    assert_eq!(column(&reader.read_bytes(b"rain,\nsun,low\n").unwrap(), 1), [None, Some(1.0)]);
}

#[test]
fn columns_keep_their_kinds() {
    let mut reader = after("n,grade,y\n1,a,x\n2,b,x\n3,7,z\n");
    let table = reader.read_bytes(b"n,grade,y\nNA,7,1\n").unwrap();
    assert_eq!((column(&table, 0), column(&table, 1), table.y), (vec![None], vec![Some(0.0)], labels(&[2])));
    assert_refused_by(&mut reader, "n,grade,y\nfew,a,x\nmany,a,x\n", &["line 2, column 1", "few"]);
    assert_refused_by(&mut after("1,0\n2,1\n"), "1,yes\n2,no\n", &["line 1, column 2", "yes"]);
}

#[test]
fn a_value_saved_again_keeps_its_code() {
    let mut reader = after("a,b,y\ntrue,é,0\nfalse,e,1\n");
    assert_eq!(reader.read_bytes("FALSE,e\u{301}\n".as_bytes()).unwrap().x, array![[0.0, 1.0]]);
}

#[test]
fn equal_names_are_matched_in_order() {
    let mut reader = after("a,A,a,y\n1,2,3,0\n");
    assert_eq!(reader.read_bytes(b"A,a,a\n2,1,3\n").unwrap().x, array![[1.0, 2.0, 3.0]]);
}

#[test]
fn wrong_columns_are_refused_and_change_nothing() {
    let mut reader = after(FIRST);
    let before = reader.schema().cloned();
    assert_refused_by(&mut reader, "size,ripe\n1,no\n", &["no column \"colour\""]);
    assert_refused_by(&mut reader, "1,red,3,no\n", &["4 columns", "2 features"]);
    assert_refused_by(&mut reader, "1,pink,no\nx,red,no\n", &["line 2"]);
    assert_eq!(reader.schema(), before.as_ref());
}

#[test]
fn bare_codes_in_a_schema_are_read_as_numbers() {
    let schema = Schema::with_categorical(2, &[1]).unwrap();
    let table = Reader::with_schema(Options::default(), &schema).unwrap().read_bytes(b"0.5,7\n").unwrap();
    assert_eq!((table.x, table.schema), (array![[0.5, 7.0]], schema));
}

#[test]
fn a_model_predicts_a_file_coded_by_its_schema() {
    let train = read(FIRST);
    let params = Params { algorithm: Algorithm::Cart, ..Params::default() };
    let model = Trainer::new(&params).schema(&train.schema).fit(&train.dataset().unwrap()).unwrap();
    let mut reader = Reader::with_schema(Options::default(), model.schema()).unwrap();
    let new = reader.read_bytes(b"colour,size\nred,1\ngreen,2\n").unwrap();
    assert_eq!(model.predict_labels(&new.x).unwrap(), [1, 0]);
}

#[test]
fn a_first_column_target_reads_the_same_in_every_file() {
    let target = TargetColumn::Column(ColumnRef::Index(0));
    for (text, header, x, y) in [
        ("c,c\n1,5\n2,6\n", Header::Present, [Some(5.0), Some(6.0)], [1, 2]),
        ("a,\nc,2\n", Header::Absent, [None, Some(2.0)], [0, 1]),
    ] {
        let mut reader = Reader::new(Options { header, target: target.clone(), ..Options::default() });
        for _ in 0..2 {
            let table = reader.read_bytes(text.as_bytes()).unwrap();
            assert_eq!((column(&table, 0), table.y), (x.to_vec(), labels(&y)), "{text}");
        }
    }
}

fn for_columns(columns: &[(&str, ColumnKind, &[&str])]) -> Reader {
    let columns = columns.iter().map(|&(name, kind, categories)| Column {
        name: name.into(),
        kind,
        categories: categories.iter().map(|&name| name.into()).collect(),
    });
    Reader::with_schema(Options::default(), &Schema { columns: columns.collect(), ..Schema::default() })
        .unwrap()
}

#[test]
fn labels_and_categories_may_be_spelt_another_way() {
    for text in ["5,RED,yes.\n6,Green,no.\n", "5,red,YES\n6,ｇreen,No\n"] {
        let table = next(&mut after(FIRST), text);
        assert_eq!((table.x, table.y), (array![[5.0, 1.0], [6.0, 0.0]], labels(&[1, 0])), "{text}");
    }
    assert_refused_by(&mut after(FIRST), "5,red,Y\n6,red,N\n", &["line 1, column 3", "\"Y\"", "\"no\""]);
    assert_eq!(next(&mut after(FIRST), "5,red,?\n6,red,?\n").y, TargetValues::None);
}

#[test]
fn rows_to_predict_do_not_vanish() {
    for text in [
        "a,b\n1,2\n,\n3,4\n",
        "1,2\n\"\",\"\"\n\n3,4\n",
        "a,b,y\n1,2,\n,,\n3,4,\n",
        "b;a\r\n2;1\r\n;\r\n4;3\r\n",
    ] {
        assert_eq!(
            column(&next(&mut after("a,b,y\n1,2,0\n"), text), 0),
            [Some(1.0), None, Some(3.0)],
            "{text}"
        );
    }
    assert_eq!(column(&next(&mut after("a,b,y\n1,2,0\n"), ",\n1,2\n,"), 0), [None, Some(1.0), None]);
    assert_eq!(column(&next(&mut after("a,b,y\n1,2,0\n"), "a,b\n,\n"), 0), [None]);
    assert_eq!(column(&next(&mut after("a,y\n1,0\n"), "a\n1\n\"\"\n3\n\n"), 0), [Some(1.0), None, Some(3.0)]);
    assert_eq!(next(&mut after("a,b,y\n1,2,0\n"), "a,b,y\n1,2,0\n,,\n").y, labels(&[0]));
}

#[test]
fn an_index_may_start_again_or_have_been_read_once_before() {
    for text in [",a,b\n0,9,1\n1,1,1\n0,8,1\n", "Unnamed: 0,a,b\n0,9,1\n1,1,1\n2,8,1\n"] {
        assert_eq!(
            next(&mut after("1,2,0\n3,4,1\n"), text).x,
            array![[9.0, 1.0], [1.0, 1.0], [8.0, 1.0]],
            "{text}"
        );
    }
}

#[test]
fn the_index_of_pandas_is_skipped_for_a_model_without_names() {
    for text in [",a,b\n0,9,1\n1,1,1\n", ",a,b,y\n0,9,1,0\n1,1,1,1\n"] {
        assert_eq!(next(&mut after("1,2,0\n3,4,1\n"), text).x, array![[9.0, 1.0], [1.0, 1.0]], "{text}");
    }
    let mut reader =
        for_columns(&[("Unnamed: 0", ColumnKind::Numeric, &[]), ("a", ColumnKind::Numeric, &[])]);
    assert_eq!(next(&mut reader, ",a\n0,9\n1,1\n").x, array![[0.0, 9.0], [1.0, 1.0]]);
}

#[test]
fn markers_are_missing_where_a_model_has_no_such_category() {
    let mut reader = for_columns(&[("c", ColumnKind::Categorical, &["blue", "red"])]);
    let table = next(&mut reader, "c\nNA\nred\nNone\nnull\nn/a\n");
    assert_eq!(column(&table, 0), [None, Some(1.0), None, None, None]);
    assert_eq!(table.schema.columns[0].categories, ["blue", "red"]);
}

#[test]
fn an_unknown_level_is_missing() {
    let mut reader = for_columns(&[("size", ColumnKind::Ordered, &["S", "M", "L"])]);
    let table = next(&mut reader, "size\nL\nXL\nS\n");
    assert_eq!(
        (column(&table, 0), table.schema.columns[0].categories.len()),
        (vec![Some(2.0), None, Some(0.0)], 3)
    );
}

#[test]
fn an_identifier_may_be_absent() {
    let first = format!("id,age,y\n{}", lines(60, |row| format!("p{row},{row},{}", row % 2)));
    for text in ["id,age\nq1,30\n", "age\n30\n", "age,y\n30,1\n", "q1,30\n", "30,1\n", "30\n", "q1,30,1\n"] {
        let table = next(&mut after(&first), text);
        assert_eq!((column(&table, 0), column(&table, 1)), (vec![None], vec![Some(30.0)]), "{text}");
    }
}

//! Columns that the caller leaves out.

use ndarray::array;

use super::*;

const FIRST: &str = "row,a,b,y\n1,1.5,2,no\n2,2.5,3,yes\n";

fn ignoring(column: ColumnRef) -> Options {
    Options { ignored: vec![column], ..Options::default() }
}

#[test]
fn an_ignored_column_is_not_read() {
    let clean = contents(&read("a,b,y\n1.5,2,no\n2.5,3,yes\n"));
    assert_eq!(contents(&read_with(ignoring(named("Row")), FIRST)), clean);
    let last = "a,b,y,note\n1.5,2,no,$5\n2.5,3,yes,7\n";
    assert_eq!(contents(&read_with(ignoring(ColumnRef::Index(3)), last)), clean);
    assert_refused_by(&mut Reader::new(ignoring(named("id"))), FIRST, &["ignored column \"id\""]);
    let target = Options { target: TargetColumn::Column(named("y")), ..ignoring(named("y")) };
    assert_refused_by(&mut Reader::new(target), FIRST, &["target", "ignored"]);
}

#[test]
fn a_later_file_may_have_it_or_not() {
    for (first, column) in
        [(FIRST, named("row")), (FIRST, ColumnRef::Index(0)), (&FIRST[10..], ColumnRef::Index(0))]
    {
        let mut reader = Reader::new(ignoring(column));
        next(&mut reader, first);
        for (text, has_target) in [
            ("row,a,b,y\n7,4.5,6,yes\n", true),
            ("row,a,b\n7,4.5,6\n", false),
            ("a,b,y\n4.5,6,yes\n", true),
            ("7,4.5,6,yes\n", true),
            ("7,4.5,6\n", false),
            ("4.5,6,yes\n", true),
            ("4.5,6\n", false),
        ] {
            let table = next(&mut reader, text);
            assert_eq!((table.x, table.y == labels(&[1])), (array![[4.5, 6.0]], has_target), "{text}");
        }
    }
}

#[test]
fn a_file_that_may_lack_either_it_or_the_target_is_not_guessed_at() {
    let schema = read_with(ignoring(named("row")), "row,a,b,y\n1,5,2,0\n2,6,3,1\n").schema;
    let reader = |column| Reader::with_schema(ignoring(column), &schema).unwrap();
    assert_eq!(next(&mut reader(ColumnRef::Index(0)), "8,4,6\n9,2,1\n").x, array![[4.0, 6.0], [2.0, 1.0]]);
    assert_refused_by(&mut reader(ColumnRef::Index(0)), "4,6,0\n2,1,1\n", &["ignored", "header"]);
    assert_refused_by(&mut reader(named("row")), "8,4,6\n9,2,1\n", &["\"row\"", "header"]);
}

//! First rows that are easily mistaken.

use super::*;

#[test]
fn a_first_row_with_gaps_is_not_lost() {
    let text = "red,,,\nblue,4,5,0\nred,7,8,1\n";
    assert_eq!(read_with(no_target(), text).x.nrows(), 3);
    assert_refused(text, &["line 1", "target is missing"]);
    for first in ["green,,,", "green,NA,NA,?"] {
        assert_refused(format!("{first}\nblue,4,5,0\nred,7,8,1\n"), &["line 1", "header"]);
    }
    assert_eq!(read("Sales,,,\n3,4,5,0\n6,7,8,1\n").x.nrows(), 2);
}

#[test]
fn a_first_row_of_rare_words_is_not_lost() {
    let common = lines(2000, |row| ["sun,low,yes", "rain,high,no"][row % 2].into());
    assert_refused(
        format!("fog,calm,maybe\n{common}fog,low,no\n"),
        &["line 2002, column 1", "fog", "header"],
    );
    assert_refused(format!("fog,calm,yes\n{common}"), &["line 1", "header"]);
    assert_refused(format!("fog,calm,maybe\n{common}fog,calm,maybe\n"), &["line 2002", "header"]);
    assert_eq!(read(format!("sky,wind,go\n{common}")).x.nrows(), 2000);
}

#[test]
fn dates_may_be_names() {
    assert_eq!(names(&read("2024-01-31,2024-02-29,y\n1,2,a\n3,4,b\n")), ["2024-01-31", "2024-02-29"]);
}

#[test]
fn a_header_of_numbers_is_not_data() {
    let whole = lines(30, |row| format!("{},{},{}", row % 7, row % 5, row % 2));
    let words = lines(30, |row| format!("{row}.5,{row}.25,{}", ["a", "b"][row % 2]));
    for text in [
        "2019,2020,label\n1.5,2.5,a\n3.5,1.2,b\n".into(),
        "2019,2020,label\n15,25,a\n35,12,b\n".into(),
        "0,1\n1.5,0\n2.5,1\n".into(),
        "0,1\n1.5,a\n2.5,b\n".into(),
        ",0,1\n0,9,1\n1,1,0\n".into(),
        format!("0,1,2\n{whole}"),
        format!("400.5,450.5,class\n{words}"),
    ] {
        assert_refused(text, &["line 1", "header"]);
    }
    assert_refused_by(&mut after("1.5,2.5,0\n"), "0,1\n1.5,2.5\n3.5,4.5\n", &["line 1", "header"]);
    for text in [format!("0,1,0\n{whole}"), format!("1,2,a\n{words}"), format!("3.5,2.5,rare\n{words}")] {
        assert_eq!(read(text).x.nrows(), 31);
    }
}

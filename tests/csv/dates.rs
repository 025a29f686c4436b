//! Columns of dates and times.

use cdtree::DateOrder;

use super::*;

/// 2024-03-01 00:00, from `date -u -d 2024-03-01 +%s`.
const MARCH_1: f64 = 1_709_251_200.0;

fn march(day: usize) -> Option<f64> {
    Some(MARCH_1 + 86_400.0 * (day - 1) as f64)
}

#[test]
fn dates_are_seconds_in_any_form() {
    let rows = lines(8, |row| format!("2024-03-0{},{}", row + 1, usize::from(row >= 5)));
    for text in [format!("day,y\n{rows}"), rows.replace(",0", ",no").replace(",1", ",yes"), rows] {
        let mut reader = Reader::default();
        let table = next(&mut reader, &text);
        assert_eq!(
            (kinds(&table), column(&table, 0)),
            (vec![ColumnKind::DateTime], (1..=8).map(march).collect())
        );
        assert_eq!(
            column(&next(&mut reader, "2024/03/08\nNA\n2 March 2024\n"), 0),
            [march(8), None, march(2)]
        );
        assert_refused_by(&mut reader, "2024-03-08\nsoon\n", &["line 2, column 1", "soon"]);
    }
}

#[test]
fn the_first_file_s_order_of_day_and_month_is_kept() {
    for (first, order, later) in [
        ("13/03/2024", DateOrder::DayFirst, "04/03/2024"),
        ("03/13/2024", DateOrder::MonthFirst, "03/04/2024"),
    ] {
        let schema = read(format!("day,y\n{first},0\n")).schema;
        assert_eq!(schema.date_order, Some(order));
        let mut reader = Reader::with_schema(Options::default(), &schema).unwrap();
        assert_eq!(column(&next(&mut reader, format!("day\n{later}\n")), 0), [march(4)]);
    }
    let mut reader = after("a,b,y\n13/03/2024,03/13/2024,0\n");
    assert_refused_by(&mut reader, "a,b\n04/03/2024,03/04/2024\n", &["line 2, column 1", "day or the month"]);
}

#[test]
fn one_bad_cell_among_dates_is_an_error() {
    for rows in [4, 100] {
        for bad in ["2024-02-30", "pending", "45352", "#VALUE!"] {
            let cell = |row: usize| if row == 2 { bad.into() } else { format!("{}-03-01", 1900 + row) };
            assert_refused(
                format!("day,y\n{}", lines(rows, |row| cell(row) + ",0")),
                &["line 4, column 1", bad],
            );
        }
    }
    assert_eq!(kinds(&read("term,y\n1 day,0\n2 days,1\n1 week,0\n")), [ColumnKind::Categorical]);
}

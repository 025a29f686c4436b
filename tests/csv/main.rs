//! The CSV reader.

mod dates;
mod dialects;
mod encodings;
mod faults;
mod headers;
mod ignored;
mod kinds;
mod later_files;
mod robustness;
mod shared_data;

use cdtree::ColumnKind;
use cdtree::csv::{ColumnRef, Options, Reader, Table, TargetColumn, TargetValues};

fn read_with(options: Options, text: impl AsRef<[u8]>) -> Table {
    let text = text.as_ref();
    let table = Reader::new(options).read_bytes(text);
    table.unwrap_or_else(|error| panic!("{error}\n{}", text[..text.len().min(500)].escape_ascii()))
}

fn read(text: impl AsRef<[u8]>) -> Table {
    read_with(Options::default(), text)
}

/// Asserts that the reader refuses the text, with a message that has all of `parts`.
#[track_caller]
fn assert_refused_by(reader: &mut Reader, text: impl AsRef<[u8]>, parts: &[&str]) {
    let message = reader.read_bytes(text.as_ref()).map(|table| table.schema).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, parts: &[&str]) {
    assert_refused_by(&mut Reader::default(), text, parts);
}

/// A table in a form that compares equal where values are missing, and whatever its encoding.
fn contents(table: &Table) -> impl PartialEq + std::fmt::Debug + use<> {
    let schema = cdtree::Schema { encoding: String::new(), ..table.schema.clone() };
    (table.x.mapv(|value| (!value.is_nan()).then_some(value)), table.y.clone(), schema)
}

fn column(table: &Table, index: usize) -> Vec<Option<f64>> {
    table.x.column(index).iter().map(|&value| (!value.is_nan()).then_some(value)).collect()
}

fn names(table: &Table) -> Vec<&str> {
    table.schema.columns.iter().map(|column| column.name.as_str()).collect()
}

fn kinds(table: &Table) -> Vec<ColumnKind> {
    table.schema.columns.iter().map(|column| column.kind).collect()
}

/// A reader that has read this file.
fn after(first: impl AsRef<[u8]>) -> Reader {
    let mut reader = Reader::default();
    reader.read_bytes(first.as_ref()).unwrap();
    reader
}

#[track_caller]
fn next(reader: &mut Reader, text: impl AsRef<[u8]>) -> Table {
    let text = text.as_ref();
    reader.read_bytes(text).unwrap_or_else(|error| panic!("{error}\n{}", text.escape_ascii()))
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|row| line(row) + "\n").collect()
}

fn labels(values: &[i32]) -> TargetValues {
    TargetValues::Labels(values.to_vec())
}

fn named(name: &str) -> ColumnRef {
    ColumnRef::Name(name.into())
}

fn no_target() -> Options {
    Options { target: TargetColumn::None, ..Options::default() }
}

//! The tree in the file: every node's summary by index, then every node's split, depth first.

use std::ops::Range;

use super::bytes::{Reader, Writer};
use super::metadata::Answers;
use super::{unsupported, valid};
use crate::data::{ColumnKind, Schema};
use crate::error::Result;
use crate::limits::{MAX_MAGNITUDE, MAX_NODES, MAX_ROWS};
use crate::memory::{self, TryVec};
use crate::tree::{ClassTotal, OutputSummary, Split, Summary, Test, Tree};

const LEAF: u8 = 0;
const THRESHOLD: u8 = 1;
const PRESENT: u8 = 2;
const INTERVALS: u8 = 3;
const CATEGORIES: u8 = 4;
const SUBSETS: u8 = 5;

/// Room for rounding, as a factor, when a sum is compared with its total or its limit.
const SLACK: f64 = 1.0 + 1e-6;

/// Checks each node as [`read`] does, so that a faulty one is found before it replaces a good file.
pub(super) fn write(out: &mut Writer, tree: &Tree, schema: &Schema, answers: Answers) -> Result<()> {
    out.put(tree.node_count())?;
    for node in 0..tree.node_count() {
        check_summary(node, tree.summary(node), answers)?;
        write_summary(out, tree.summary(node), answers.classes > 0)?;
    }
    let mut pending = memory::filled(1, 0)?;
    while let Some(node) = pending.pop() {
        let Some(split) = tree.split(node) else {
            out.put(LEAF)?;
            continue;
        };
        check_split(node, split, schema)?;
        write_test(out, split.test)?;
        out.put(split.column)?;
        out.put(split.missing)?;
        out.put(tree.children(node).start)?;
        pending.try_extend(tree.children(node).rev())?;
    }
    Ok(())
}

pub(super) fn read(
    input: &mut Reader,
    schema: &Schema,
    answers: Answers,
    read_total: impl Fn(&mut Reader) -> Result<ClassTotal>,
) -> Result<Tree> {
    let count: usize = input.get()?;
    valid!((1..=MAX_NODES).contains(&count), "it has {count} nodes");
    let mut tree = Tree::default();
    let (mut totals, mut outputs) =
        (Vec::new(), memory::filled(answers.outputs.len(), OutputSummary::default())?);
    for node in 0..count {
        let summary = read_summary(input, answers.classes > 0, &mut totals, &read_total)?;
        for output in &mut outputs {
            *output = OutputSummary { impurity: input.get()?, mean: input.get()?, classes: input.get()? };
        }
        let summary = Summary { outputs: &outputs, ..summary };
        check_summary(node, summary, answers)?;
        tree.push(summary)?;
    }
    let mut operands = Operands::default();
    let mut has_parent = memory::filled(count, false)?;
    let mut pending = memory::filled(1, 0)?;
    while let Some(node) = pending.pop() {
        let Some(test) = read_test(input, &mut operands)? else { continue };
        let split = Split { test, column: input.get()?, missing: input.get()? };
        check_split(node, split, schema)?;
        let first: usize = input.get()?;
        let children = first..first.saturating_add(split.branches());
        valid!(
            first > node && children.end <= count,
            "node {node} has children {children:?}, which must come after it among the {count} nodes"
        );
        valid!(!has_parent[children.clone()].contains(&true), "node {node} shares a child with another node");
        has_parent[children.clone()].fill(true);
        let below: f64 = children.clone().map(|child| tree.summary(child).weight).sum();
        valid!(below <= tree.summary(node).weight * SLACK, "node {node} weighs less than its children");
        tree.set_split(node, split, first)?;
        pending.try_extend(children.rev())?;
    }
    valid!(!has_parent[1..].contains(&false), "a node has no parent");
    Ok(tree)
}

fn write_summary(out: &mut Writer, summary: Summary, classify: bool) -> Result<()> {
    out.put(summary.rows)?;
    out.put(summary.weight)?;
    out.put(summary.impurity)?;
    if classify {
        out.list(summary.classes, |out, total| {
            out.put(total.class)?;
            out.put(total.weight)?;
            out.put(total.rows)
        })?;
    } else {
        out.put(summary.mean)?;
    }
    summary.outputs.iter().try_for_each(|output| {
        out.put(output.impurity)?;
        out.put(output.mean)?;
        out.put(output.classes)
    })
}

pub(super) fn read_total(input: &mut Reader) -> Result<ClassTotal> {
    Ok(ClassTotal { class: input.get()?, weight: input.get()?, rows: input.get()? })
}

fn read_summary<'a>(
    input: &mut Reader,
    classify: bool,
    totals: &'a mut Vec<ClassTotal>,
    read_total: impl Fn(&mut Reader) -> Result<ClassTotal>,
) -> Result<Summary<'a>> {
    let mut summary =
        Summary { rows: input.get()?, weight: input.get()?, impurity: input.get()?, ..Summary::default() };
    if classify {
        summary.classes = input.list_into(totals, read_total)?;
    } else {
        summary.mean = input.get()?;
    }
    Ok(summary)
}

fn check_summary(node: usize, summary: Summary, answers: Answers) -> Result<()> {
    if !summary.outputs.is_empty() {
        let listed: u64 = summary.outputs.iter().map(|output| output.classes as u64).sum();
        let are_in_range = summary.classes.iter().all(|total| total.class < answers.classes);
        valid!(
            listed == summary.classes.len() as u64 && are_in_range,
            "node {node} has outputs that do not make up its classes"
        );
        check_output(node, summary, 0..0)?;
    }
    summary
        .each_output()
        .zip(answers.class_ranges())
        .try_for_each(|(output, own)| check_output(node, output, own))
}

/// The bounds are those that training keeps to, and they keep everything that is derived finite.
fn check_output(node: usize, summary: Summary, own_classes: Range<usize>) -> Result<()> {
    const LARGEST: f64 = MAX_MAGNITUDE * SLACK;
    let Summary { rows, weight, impurity, mean, classes, .. } = summary;
    valid!((1..=MAX_ROWS).contains(&rows), "node {node} has {rows} rows");
    valid!(weight > 0.0 && weight <= LARGEST * MAX_ROWS as f64, "node {node} has weight {weight:?}");
    valid!(impurity.abs() <= LARGEST * LARGEST, "node {node} has impurity {impurity:?}");
    valid!(mean.abs() <= LARGEST, "node {node} has mean {mean:?}");
    if !own_classes.is_empty() {
        valid!(
            classes.is_sorted_by(|a, b| a.class < b.class)
                && [classes.first(), classes.last()]
                    .iter()
                    .all(|end| end.is_some_and(|end| own_classes.contains(&end.class))),
            "node {node} has classes that are out of order or range"
        );
        let sum: f64 = classes.iter().map(|total| total.weight).sum();
        valid!(
            classes.iter().all(|total| total.weight > 0.0) && sum <= weight * SLACK && weight <= sum * SLACK,
            "node {node} has class weights that do not make up its weight"
        );
        let counted: u64 = classes.iter().map(|total| total.rows as u64).sum();
        valid!(counted <= rows as u64, "node {node} has {rows} rows, but its classes have {counted}");
    }
    Ok(())
}

fn write_test(out: &mut Writer, test: Test) -> Result<()> {
    let write_codes = |out: &mut Writer, codes| out.list(codes, |out, &code: &f64| out.put(code as i32));
    match test {
        Test::Threshold(threshold) => {
            out.put(THRESHOLD)?;
            out.put(threshold)
        }
        Test::Present => out.put(PRESENT),
        Test::Intervals(intervals) => {
            out.put(INTERVALS)?;
            out.list(intervals, |out, bounds| bounds.iter().try_for_each(|&bound| out.put(bound)))
        }
        Test::Categories(codes) => {
            out.put(CATEGORIES)?;
            write_codes(out, codes)
        }
        Test::Subsets { left, right, unseen } => {
            out.put(SUBSETS)?;
            write_codes(out, left)?;
            write_codes(out, right)?;
            out.put(unseen as u8)
        }
    }
}

/// Holds the lists of the test that was read last.
#[derive(Default)]
struct Operands {
    intervals: Vec<[f64; 2]>,
    left: Vec<f64>,
    right: Vec<f64>,
}

fn read_test<'a>(input: &mut Reader, operands: &'a mut Operands) -> Result<Option<Test<'a>>> {
    let Operands { intervals, left, right } = operands;
    let code = |input: &mut Reader| input.get::<i32>().map(f64::from);
    Ok(Some(match input.get()? {
        THRESHOLD => Test::Threshold(input.get()?),
        PRESENT => Test::Present,
        INTERVALS => Test::Intervals(input.list_into(intervals, |input| Ok([input.get()?, input.get()?]))?),
        CATEGORIES => Test::Categories(input.list_into(left, code)?),
        SUBSETS => Test::Subsets {
            left: input.list_into(left, code)?,
            right: input.list_into(right, code)?,
            unseen: input.flag()?.into(),
        },
        LEAF => return Ok(None),
        kind => return Err(unsupported(format_args!("unknown split kind {kind}"))),
    }))
}

fn check_split(node: usize, split: Split, schema: &Schema) -> Result<()> {
    let Split { column, test, missing } = split;
    let (columns, branches) = (schema.columns.len(), split.branches());
    valid!(column < columns, "node {node} reads column {column} of {columns}");
    valid!(branches >= 2, "node {node} has {branches} branches");
    valid!(missing < branches, "node {node} sends missing values to branch {missing} of {branches}");
    let kind = schema.columns[column].kind;
    let rise = |codes: &[f64]| !codes.is_empty() && codes.is_sorted_by(|a, b| a < b);
    let (suits_kind, well_formed) = match test {
        Test::Threshold(threshold) => (kind.is_ordered(), threshold.is_finite()),
        Test::Present => (kind != ColumnKind::Identifier, missing == 1),
        Test::Intervals(intervals) => (
            kind.is_ordered(),
            intervals.as_flattened().is_sorted() && intervals.iter().all(|[lower, upper]| lower < upper),
        ),
        Test::Categories(codes) => (kind == ColumnKind::Categorical, rise(codes)),
        Test::Subsets { left, right, .. } => {
            let shared = |code: &f64| right.binary_search_by(|other| other.total_cmp(code)).is_ok();
            (kind == ColumnKind::Categorical, rise(left) && rise(right) && !left.iter().any(shared))
        }
    };
    valid!(suits_kind, "node {node} has a test that does not suit the kind of column {column}");
    valid!(well_formed, "node {node} has a malformed test");
    Ok(())
}

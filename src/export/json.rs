//! JSON, with the nodes in a flat list so that no reader has to recurse.

use std::ops::{Not, Range};

use serde::{Serialize, Serializer};

use super::names::Name;
use super::output::Output;
use super::statistics::has_rows;
use super::view::View;
use crate::{ClassTotal, ColumnKind, Model, Result, Test, memory};

#[derive(Serialize)]
struct Column<'a> {
    name: Name<'a>,
    kind: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    categories: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    levels: &'a [String],
    #[serde(skip_serializing_if = "Not::not")]
    unused: bool,
}

#[derive(Serialize)]
struct Class<'a> {
    label: i32,
    name: Name<'a>,
}

#[derive(Serialize)]
struct OutputFields<'a> {
    name: Name<'a>,
    #[serde(serialize_with = "indices")]
    classes: Range<usize>,
}

#[derive(Serialize)]
struct Tuning {
    score: f64,
    folds: usize,
}

#[derive(Serialize)]
struct Node<'a> {
    id: usize,
    rows: usize,
    weight: f64,
    impurity: f64,
    prediction: Prediction<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "class_rows")]
    class_rows: &'a [ClassTotal],
    #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "class_weights")]
    class_weights: &'a [ClassTotal],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    probabilities: &'a [f64],
    #[serde(skip_serializing_if = "Option::is_none")]
    split: Option<Split<'a>>,
}

/// A label or a number, or a list of them.
struct Prediction<'a>(&'a Model, usize);

impl Serialize for Prediction<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(model, node) = *self;
        match (model.output_count(), model.is_classifier()) {
            (1, true) => serializer.serialize_i32(model.node_prediction(node) as i32),
            (1, false) => serializer.serialize_f64(model.node_prediction(node)),
            (_, true) => serializer.collect_seq(model.node_predictions(node).map(|label| label as i32)),
            (_, false) => serializer.collect_seq(model.node_predictions(node)),
        }
    }
}

#[derive(Serialize)]
struct Split<'a> {
    column: usize,
    #[serde(flatten)]
    test: TestFields<'a>,
    missing: usize,
    #[serde(serialize_with = "indices")]
    children: Range<usize>,
}

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let (model, tree) = (view.model, view.tree);
    let classify = model.is_classifier();
    write!(out, "{{\n  \"format\": \"cdtree\",\n  \"version\": 1")?;
    write_field(out, "task", if classify { "classification" } else { "regression" })?;
    write_field(out, "target", (model.output_count() == 1).then(|| view.output(0)))?;
    write_field(out, "criterion", model.params().criterion_for(classify))?;
    write_field(out, "weighted", view.is_weighted)?;
    write_field(out, "params", model.params())?;
    write_field(
        out,
        "tuning",
        model.tuning().map(|tuning| Tuning { score: tuning.score, folds: tuning.folds }),
    )?;
    write_list(out, "columns", model.schema().columns.len(), |out, index| {
        let column = &model.schema().columns[index];
        let (kind, names) = (column.kind, &column.categories[..]);
        let (levels, categories) = names.split_at(if kind == ColumnKind::Ordered { names.len() } else { 0 });
        let unused = kind == ColumnKind::Identifier;
        out.json(Column { name: view.column(index), kind: kind.name(), categories, levels, unused })
    })?;
    write_list(out, "classes", model.classes().len(), |out, class| {
        out.json(Class { label: model.classes()[class], name: view.class(class) })
    })?;
    if model.output_count() > 1 {
        write_list(out, "outputs", model.output_count(), |out, output| {
            out.json(OutputFields { name: view.output(output), classes: model.class_range(output) })
        })?;
    }
    // Otherwise the class weights give the probabilities, and take less room.
    let is_shrunk = classify && model.has_adjusted_values();
    let mut probabilities = memory::filled(if is_shrunk { model.classes().len() } else { 0 }, 0.0)?;
    write_list(out, "nodes", tree.node_count(), |out, id| {
        if is_shrunk {
            model.node_probabilities(id, &mut probabilities);
        }
        let summary = tree.summary(id);
        out.json(Node {
            id,
            rows: summary.rows,
            weight: summary.weight,
            impurity: summary.impurity,
            prediction: Prediction(model, id),
            class_rows: if has_rows(summary.classes) { summary.classes } else { &[] },
            class_weights: summary.classes,
            probabilities: &probabilities,
            split: tree.split(id).map(|crate::Split { column, test, missing }| Split {
                column,
                test: TestFields::new(view, column, test),
                missing,
                children: tree.children(id),
            }),
        })
    })?;
    writeln!(out, "\n}}")
}

fn write_field(out: &mut Output, key: &str, value: impl Serialize) -> Result<()> {
    write!(out, ",\n  \"{key}\": ")?;
    out.json(value)
}

/// One item a line.
fn write_list(
    out: &mut Output,
    key: &str,
    len: usize,
    mut write_item: impl FnMut(&mut Output, usize) -> Result<()>,
) -> Result<()> {
    write!(out, ",\n  \"{key}\": [")?;
    for index in 0..len {
        write!(out, "{}\n    ", if index == 0 { "" } else { "," })?;
        write_item(out, index)?;
    }
    write!(out, "{}]", if len == 0 { "" } else { "\n  " })
}

/// Infinite bounds become `null`.
#[derive(Serialize)]
#[serde(tag = "test", rename_all = "lowercase")]
enum TestFields<'a> {
    Threshold { threshold: f64, shown: Shown<'a> },
    Present,
    Intervals { intervals: &'a [[f64; 2]], shown: ShownIntervals<'a> },
    Categories { codes: Codes<'a> },
    Subsets { left: Codes<'a>, right: Codes<'a>, unseen: usize },
}

impl<'a> TestFields<'a> {
    fn new(view: &'a View<'a>, column: usize, test: Test<'a>) -> Self {
        match test {
            Test::Threshold(threshold) => {
                Self::Threshold { threshold, shown: Shown { view, column, threshold } }
            }
            Test::Present => Self::Present,
            Test::Intervals(intervals) => {
                Self::Intervals { intervals, shown: ShownIntervals { view, column, intervals } }
            }
            Test::Categories(codes) => Self::Categories { codes: Codes(codes) },
            Test::Subsets { left, right, unseen } => {
                Self::Subsets { left: Codes(left), right: Codes(right), unseen }
            }
        }
    }
}

/// A threshold as people read it.
struct Shown<'a> {
    view: &'a View<'a>,
    column: usize,
    threshold: f64,
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.threshold.is_infinite() {
            return serializer.serialize_none();
        }
        serializer.collect_str(&self.view.threshold(self.column, self.threshold, Name::plain))
    }
}

struct ShownIntervals<'a> {
    view: &'a View<'a>,
    column: usize,
    intervals: &'a [[f64; 2]],
}

impl Serialize for ShownIntervals<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = |threshold| Shown { view: self.view, column: self.column, threshold };
        serializer.collect_seq(self.intervals.iter().map(|bounds| bounds.map(shown)))
    }
}

struct Codes<'a>(&'a [f64]);

impl Serialize for Codes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|&code| code as i32))
    }
}

impl Serialize for Name<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.plain())
    }
}

fn class_rows<S: Serializer>(totals: &[ClassTotal], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(totals.iter().map(|total| (total.class, total.rows)))
}

fn class_weights<S: Serializer>(totals: &[ClassTotal], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(totals.iter().map(|total| (total.class, total.weight)))
}

fn indices<S: Serializer>(range: &Range<usize>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(range.clone())
}

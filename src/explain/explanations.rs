//! For each row, the conditions that it met, its own values, and the outcome.

use std::fmt::{self, Display, Formatter};

use super::explainer::Explainer;
use crate::data::{Cells, Column, ColumnKind, Frame, Matrix, Schema};
use crate::export::{
    Condition, ExportOptions, Name, PathRule, View, exact, exact_time, for_each_rule, piece, to_string,
};
use crate::memory::{self, TryVec};
use crate::model::Model;
use crate::{Result, Tree};

/// Nanoseconds for one line of one row, roughly.
const WORK_PER_LINE: usize = 200;

impl Model {
    /// [`Explainer::explain`] on the default threads.
    pub fn explain<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<String>> {
        self.explainer(0).explain(x.into())
    }
}

impl Explainer<'_> {
    /// A text for each row: the outcome, and then a line for each column that was tested on the way, with the row's
    /// value and the merged condition that it met.
    pub fn explain(&self, x: Matrix) -> Result<Vec<String>> {
        let (model, ends, options) = (self.model, self.ends(x)?, ExportOptions::default());
        let mut by_end = memory::collect(ends.iter().map(|&node| node as usize).zip(0..))?;
        by_end.sort_unstable();
        let (view, is_reached) = (View::new(model, &options)?, reached(model.tree(), &ends)?);
        let spellings = match x {
            Matrix::Frame(frame) => Some(Spellings::new(model, frame, self.threads)?),
            _ => None,
        };
        let schema = self.schema.unwrap_or(model.schema());
        self.predictor().with_cells(x, true, |cells| {
            let values = OwnValues { view: &view, cells, schema, spellings: spellings.as_ref() };
            let work = ends.len().saturating_mul(WORK_PER_LINE * (1 + model.router().mean_depth));
            self.on_workers(1, work, |workers| {
                let mut texts = memory::filled(ends.len(), String::new())?;
                let explain_rows = |rule: PathRule| {
                    let later = &by_end[by_end.partition_point(|&(node, _)| node < rule.node)..];
                    let (outcome, mut words) = (rule.outcome(&view)?, Vec::new());
                    for condition in rule.conditions {
                        words.try_push(to_string(condition.describe(&view, false))?)?;
                    }
                    for &(_, row) in later.iter().take_while(|&&(node, _)| node == rule.node) {
                        workers.check()?;
                        texts[row] = to_string(values.explanation(row, rule, &outcome, &words))?;
                    }
                    Ok(())
                };
                for_each_rule(&view, |node| is_reached[node], explain_rows)?;
                Ok(texts)
            })
        })
    }
}

/// By node, whether a row comes to it.
fn reached(tree: &Tree, ends: &[u32]) -> Result<Vec<bool>> {
    let mut is_reached = memory::filled(tree.node_count(), false)?;
    ends.iter().for_each(|&node| is_reached[node as usize] = true);
    for node in (0..tree.node_count()).rev() {
        is_reached[node] |= is_reached[tree.children(node)].contains(&true);
    }
    Ok(is_reached)
}

/// A frame's own text in the columns whose categories or levels the tree tests.
struct Spellings {
    /// By column of the model: the distinct texts, and each row's place among them. With no texts, the cells themselves.
    columns: Vec<(Vec<String>, Vec<f64>)>,
}

impl Spellings {
    fn new(model: &Model, frame: &Frame, threads: usize) -> Result<Self> {
        let known = &model.schema().columns;
        let positions = frame.positions(model.schema())?;
        let read = model.router().tested_columns().iter().filter(|&&column| known[column].has_names());
        let read = read.filter_map(|&column| Some((column, positions[column]?)));

        // Read as a first table, a column of categories keeps its spellings, and an identifier is skipped.
        let mut copy = frame.every(1)?;
        (0..frame.columns().len())
            .for_each(|position| copy.column_mut(position).declare(ColumnKind::Identifier));
        read.clone().for_each(|(_, position)| copy.column_mut(position).declare(ColumnKind::Categorical));
        let (mut schema, codes) = Matrix::Frame(&copy).learnt(&Schema::default(), threads, None)?;
        let mut columns = memory::filled(known.len(), Default::default())?;
        for (column, position) in read {
            let places = memory::collect((0..frame.rows()).map(|row| codes.cells().get(row, position)))?;
            columns[column] = (std::mem::take(&mut schema.columns[position].categories), places);
        }
        Ok(Self { columns })
    }
}

/// The rows' values as the caller gave them.
struct OwnValues<'a> {
    view: &'a View<'a>,
    cells: Cells<'a>,
    /// Names the codes of a matrix.
    schema: &'a Schema,
    spellings: Option<&'a Spellings>,
}

impl OwnValues<'_> {
    /// `words` describe the rule's conditions.
    fn explanation(&self, row: usize, rule: PathRule, outcome: &str, words: &[String]) -> impl Display {
        piece(move |f| {
            write!(f, "{outcome} at node {}", rule.node)?;
            f.write_str(if words.is_empty() { ", as for every row" } else { ", because" })?;
            for (condition, words) in rule.conditions.iter().zip(words) {
                f.write_str("\n  ")?;
                self.write_reason(f, row, condition, words)?;
            }
            match self.view.tree.split(rule.node) {
                Some(split) => {
                    write!(f, "\n  and that node has no branch for this {}", self.view.column(split.column))
                }
                None => Ok(()),
            }
        })
    }

    fn write_reason(&self, f: &mut Formatter, row: usize, condition: &Condition, words: &str) -> fmt::Result {
        let (name, value) = (self.view.column(condition.column), self.cells.get(row, condition.column));
        if condition.needs_missing() && value.is_nan() {
            return f.write_str(words);
        } else if value.is_nan() {
            return write!(f, "{name} is missing, which goes with {words}");
        }
        let column: &Column = &self.view.model.schema().columns[condition.column];
        let is_unseen = column.has_names() && !(0.0..column.categories.len() as f64).contains(&value);
        // A frame's unknown level has no place among the others, so it goes as a missing value does.
        let is_placeless = is_unseen && column.kind == ColumnKind::Ordered && self.spellings.is_some();
        write!(f, "{name} is ")?;
        self.write_value(f, row, condition)?;
        f.write_str(if is_unseen { " (unseen)" } else { "" })?;
        write!(f, ", {} {words}", if is_placeless { "which goes with" } else { "so" })
    }

    fn write_value(&self, f: &mut Formatter, row: usize, condition: &Condition) -> fmt::Result {
        let (column, kind) = (condition.column, self.view.kind(condition.column));
        let (names, value) = match self.spellings.map(|spellings| &spellings.columns[column]) {
            Some((names, places)) if !places.is_empty() => (names, places[row]),
            _ => (&self.schema.columns[column].categories, self.cells.get(row, column)),
        };
        if kind.has_codes() && f64::from(value as i32) == value {
            return Name::of_code(names, value as i32).listed().fmt(f);
        } else if kind.is_time() {
            return exact_time(kind, value).fmt(f);
        }
        // A float's shortest form can lie on the other side of a threshold that was learnt from doubles.
        let shortest =
            self.cells.is_single(column).then(|| (value as f32).to_string().parse().ok()).flatten();
        exact(shortest.filter(|&shortest| condition.holds(shortest)).unwrap_or(value)).fmt(f)
    }
}

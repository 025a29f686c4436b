//! The indented tree.

use std::fmt::Display;

use super::condition::Condition;
use super::numbers::rows;
use super::output::{Output, joined, piece, to_string};
use super::statistics;
use super::view::{MISSING_NOTE, View};
use super::walk::{Edge, Step, Visit, walk};
use crate::{Result, memory};

/// Deeper lines give their depth as a number, which keeps the size of the text linear.
const MAX_INDENT: usize = 32;

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let bars = to_string(joined(
        (0..MAX_INDENT).map(|_| piece(|f| write!(f, "|{:1$}", "", view.options.spacing))),
        "",
    ))?;
    let mut has_branches = false;
    walk(view.tree, 0, view.options.max_depth, |step| match step {
        Step::Enter(visit) => {
            has_branches |= visit.split.is_some();
            write_node(out, view, &bars, visit)
        }
        Step::Leave(Visit { node, depth, split: Some(split), .. }) => match Condition::of_no_branch(split)? {
            Some(_) => {
                let (column, prediction) = (view.column(split.column), view.prediction(node));
                writeln!(out, "{}any other {column}: {prediction}", indent(&bars, depth + 1))
            }
            None => Ok(()),
        },
        Step::Leave(_) => Ok(()),
    })?;
    if has_branches {
        writeln!(out, "\n{MISSING_NOTE}")?;
        if view.is_weighted
            && view.model.router().tested_columns().iter().any(|&column| !view.had_gaps(column))
        {
            writeln!(
                out,
                "In a column that had no gaps in training, it takes the one with the most weight."
            )?;
        }
    }
    write!(out, "{}", view.unused_note())
}

fn write_node(out: &mut Output, view: &View, bars: &str, visit: Visit) -> Result<()> {
    let node = visit.node;
    match visit.edge {
        Some(Edge { parent, split, branch }) => {
            let condition = Condition::of_branch(split, branch)?;
            let words = condition.describe(view, view.is_marked_missing(parent, split, branch));
            write!(out, "{}{words}", indent(bars, visit.depth))?;
        }
        None => write!(out, "{}", view.target())?,
    }
    if visit.split.is_some() {
        write!(out, " ({})", rows(view.tree.summary(node).rows))?;
    } else {
        let hidden = if view.tree.is_leaf(node) { "" } else { " ..." };
        write!(out, ": {} {}{hidden}", view.prediction(node), statistics::line(view, node)?)?;
    }
    if view.options.show_weights && view.model.is_classifier() {
        let mut weights = memory::filled(view.model.classes().len(), 0.0)?;
        view.tree.summary(node).classes.iter().for_each(|total| weights[total.class] = total.weight);
        write!(out, " weights: [{}]", joined(weights.iter().map(|&weight| view.trimmed(weight, 6)), ", "))?;
    }
    writeln!(out)
}

/// `bars` is the deepest indentation.
fn indent(bars: &str, depth: usize) -> impl Display {
    piece(move |f| {
        f.write_str(&bars[..bars.len() / MAX_INDENT * depth.min(MAX_INDENT)])?;
        if depth > MAX_INDENT { write!(f, "[depth {depth}] ") } else { Ok(()) }
    })
}

//! The indented tree.

use std::fmt::Display;

use super::condition::Condition;
use super::numbers::{percent, rows};
use super::output::{Output, piece};
use super::view::{MISSING_NOTE, View};
use super::walk::{Edge, Step, Visit, walk};
use crate::Result;

/// Deeper lines give their depth as a number, which keeps the size of the text linear.
const MAX_INDENT: usize = 32;

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let mut has_branches = false;
    walk(view.tree, 0, view.options.max_depth, |step| match step {
        Step::Enter(visit) => {
            has_branches |= visit.split.is_some();
            write_node(out, view, visit)
        }
        Step::Leave(Visit { node, depth, split: Some(split), .. }) => match Condition::of_no_branch(split)? {
            Some(_) => {
                let (column, prediction) = (view.column(split.column), view.prediction(node));
                writeln!(out, "{}any other {column}: {prediction}", indent(depth + 1))
            }
            None => Ok(()),
        },
        Step::Leave(_) => Ok(()),
    })?;
    if has_branches {
        writeln!(out, "\n{MISSING_NOTE}")?;
    }
    Ok(())
}

fn write_node(out: &mut Output, view: &View, visit: Visit) -> Result<()> {
    let node = visit.node;
    match visit.edge {
        Some(Edge { parent, split, branch }) => {
            let condition = Condition::of_branch(split, branch)?;
            let words = condition.describe(view, view.is_marked_missing(parent, split, branch));
            write!(out, "{}{words}", indent(visit.depth))?;
        }
        None => write!(out, "{}", view.target())?,
    }
    let rows = rows(view.tree.summary(node).rows);
    if visit.split.is_some() {
        return writeln!(out, " ({rows})");
    }
    write!(out, ": {} ({rows}, ", view.prediction(node))?;
    match view.predicted_class(node) {
        Some(class) => write!(out, "{} correct)", percent(view.share(node, class)))?,
        None => write!(out, "sd {})", view.statistic(view.deviation(node)))?,
    }
    writeln!(out, "{}", if view.tree.is_leaf(node) { "" } else { " ..." })
}

fn indent(depth: usize) -> impl Display {
    piece(move |f| {
        (0..depth.min(MAX_INDENT)).try_for_each(|_| f.write_str("|   "))?;
        if depth > MAX_INDENT { write!(f, "[depth {depth}] ") } else { Ok(()) }
    })
}

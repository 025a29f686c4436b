//! The tree as `CASE` expressions.
//!
//! Databases limit nesting, but not the number of `WHEN`s. So at each node the branch that would nest deepest goes on in
//! the same `CASE`, and only the others open a new one. The nesting is then the tree's Strahler number less one, which is
//! at most log2 of its leaves, whatever its depth.

use super::literals::{double, quoted};
use super::predicates::Predicates;
use crate::error::ensure;
use crate::export::condition::Condition;
use crate::export::interface::Labels;
use crate::export::output::{Output, to_string};
use crate::export::view::View;
use crate::{Result, memory};

/// Measured in SQLite 3.40, whose parser has a stack of 100 entries. It leaves some for the query around the expression.
const MAX_NESTING: usize = 13;

pub(in crate::export) fn write(out: &mut Output, view: &View) -> Result<()> {
    let mut cases = Cases::new(view)?;
    let nesting = usize::from(cases.nesting[0]);
    ensure!(
        nesting <= MAX_NESTING,
        Limit,
        "the tree is too deep for SQL: it needs CASE nested {nesting} deep, and SQLite leaves room for \
         {MAX_NESTING}; prune it, or fit it with a max_depth of {MAX_NESTING} or less"
    );
    // PostgreSQL would otherwise give a decimal.
    let [open, close] =
        if view.model.is_classifier() { ["", ""] } else { ["CAST(", " AS DOUBLE PRECISION)"] };
    let outputs = view.model.output_count();
    for output in 0..outputs {
        cases.output = output;
        write!(out, "{open}")?;
        cases.write_subtree(out, 0, 0)?;
        write!(out, "{close}")?;
        if outputs > 1 {
            write!(out, " AS {}", quoted(&to_string(view.output(output).plain())?, '"'))?;
        }
        writeln!(out, "{}", if output + 1 < outputs { "," } else { "" })?;
    }
    ensure!(
        !out.text.contains('\0'),
        Data,
        "the name of a column, a category or a class holds a NUL character, which SQL cannot"
    );
    Ok(())
}

struct Cases<'a> {
    view: &'a View<'a>,
    predicates: Predicates<'a>,
    labels: Labels,
    /// The one that is being written.
    output: usize,
    /// By node: how deep its subtree's `CASE`s nest.
    nesting: Vec<u8>,
}

impl<'a> Cases<'a> {
    fn new(view: &'a View<'a>) -> Result<Self> {
        let nesting = memory::zeroed(view.tree.node_count())?;
        let mut cases =
            Self { view, predicates: Predicates::new(view)?, labels: Labels::new(view)?, output: 0, nesting };
        for node in (0..view.tree.node_count()).rev().filter(|&node| !view.tree.is_leaf(node)) {
            let deepest = cases.deepest_child(node);
            let depths =
                view.tree.children(node).map(|child| cases.nesting[child] + u8::from(child != deepest));
            cases.nesting[node] = depths.max().unwrap_or(0);
        }
        Ok(cases)
    }

    fn deepest_child(&self, node: usize) -> usize {
        self.view.tree.children(node).max_by_key(|&child| self.nesting[child]).unwrap_or(node)
    }

    /// It recurses no deeper than the nesting.
    fn write_subtree(&self, out: &mut Output, mut node: usize, indent: usize) -> Result<()> {
        let tree = self.view.tree;
        if tree.is_leaf(node) {
            return self.write_prediction(out, node);
        }
        let when = |out: &mut Output, condition: &Condition| {
            write!(out, "\n{:indent$}  WHEN ", "")?;
            self.predicates.write(out, condition)?;
            write!(out, " THEN ")
        };
        write!(out, "CASE")?;
        while let Some(split) = tree.split(node) {
            let (deepest, stopping) = (self.deepest_child(node), Condition::of_no_branch(split)?);
            // Where there are only leaves, the rows that stop here are left for the `ELSE`.
            let next = Some(deepest).filter(|&child| stopping.is_none() || !tree.is_leaf(child));
            for (branch, child) in tree.children(node).enumerate().filter(|&(_, child)| Some(child) != next) {
                when(out, &Condition::of_branch(split, branch)?)?;
                self.write_subtree(out, child, indent + 2)?;
            }
            let Some(next) = next else { break };
            if let Some(stopping) = stopping {
                when(out, &stopping)?;
                self.write_prediction(out, node)?;
            }
            node = next;
        }
        write!(out, "\n{:indent$}  ELSE ", "")?;
        self.write_prediction(out, node)?;
        write!(out, "\n{:indent$}END", "")
    }

    fn write_prediction(&self, out: &mut Output, node: usize) -> Result<()> {
        match (self.view.predicted_class(node, self.output), &self.labels) {
            (None, _) => write!(out, "{}", double(self.view.value(node, self.output))),
            (Some(class), Labels::Booleans(labels)) => {
                write!(out, "{}", if labels[class] { "TRUE" } else { "FALSE" })
            }
            (Some(class), Labels::Integers(labels)) => write!(out, "{}", labels[class]),
            (Some(class), Labels::Texts(labels)) => write!(out, "{}", quoted(&labels[class], '\'')),
        }
    }
}

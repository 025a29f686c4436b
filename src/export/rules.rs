//! If/then rules. Every row matches exactly one.

use super::condition::Condition;
use super::numbers::{percent, rows};
use super::output::Output;
use super::statistics::Statistics;
use super::view::View;
use super::walk::{Step, Visit, walk};
use crate::Result;
use crate::memory::{self, TryVec};

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let mut rules = Rules { out, view, path: Path::new(view.model.schema().columns.len())?, count: 0 };
    rules.for_each_node(Rules::write_leaf)?;
    rules.for_each_node(Rules::write_unseen)?;
    write!(out, "{}", view.unused_note())
}

struct Rules<'a> {
    out: &'a mut Output,
    view: &'a View<'a>,
    path: Path,
    count: usize,
}

impl Rules<'_> {
    fn for_each_node(&mut self, write: fn(&mut Self, Visit) -> Result<()>) -> Result<()> {
        walk(self.view.tree, 0, self.view.options.max_depth, |step| match step {
            Step::Enter(visit) => {
                if let Some(edge) = visit.edge {
                    self.path.push(Condition::of_branch(edge.split, edge.branch)?)?;
                }
                write(self, visit)
            }
            Step::Leave(_) => {
                self.path.pop();
                Ok(())
            }
        })
    }

    fn write_leaf(&mut self, Visit { node, split, .. }: Visit) -> Result<()> {
        if split.is_some() {
            return Ok(());
        }
        self.write_heading(node)?;
        let (view, statistics) = (self.view, Statistics::new(self.view, node)?);
        let (own, all) = (view.tree.summary(node), view.tree.summary(0));
        write!(self.out, "{}, support {}", rows(own.rows), percent(own.rows as f64 / all.rows as f64))?;
        if let Some(share) = statistics.correct {
            write!(self.out, ", confidence {}", percent(share))?;
        }
        if view.is_weighted {
            write!(self.out, ", weighted support {}", percent(own.weight / all.weight))?;
        }
        writeln!(self.out, "{}", statistics.line_end(""))?;
        self.write_body(node)
    }

    /// The rule for the rows that stop at a multiway split.
    fn write_unseen(&mut self, Visit { node, split, .. }: Visit) -> Result<()> {
        let Some(split) = split else { return Ok(()) };
        let Some(rest) = Condition::of_no_branch(split)? else { return Ok(()) };
        if !self.path.push(rest)?.is_impossible() {
            self.write_heading(node)?;
            writeln!(self.out, "for values not seen there in training")?;
            self.write_body(node)?;
        }
        self.path.pop();
        Ok(())
    }

    fn write_heading(&mut self, node: usize) -> Result<()> {
        self.count += 1;
        write!(self.out, "{}Rule {} (node {node}): ", if self.count > 1 { "\n" } else { "" }, self.count)
    }

    fn write_body(&mut self, node: usize) -> Result<()> {
        for (index, condition) in self.path.conditions.iter().enumerate() {
            let word = if index == 0 { "if  " } else { "and " };
            writeln!(self.out, "  {word} {}", condition.describe(self.view, true))?;
        }
        let word = if self.path.conditions.is_empty() { "always" } else { "then" };
        writeln!(self.out, "  {word} {} = {}", self.view.target(), self.view.prediction(node))
    }
}

/// The conditions from the root to a node, merged by column, so a rule costs its own length and not its depth.
struct Path {
    /// One for each column that is tested, in order of first use.
    conditions: Vec<Condition>,
    /// By column: its place in `conditions`.
    places: Vec<Option<usize>>,
    /// For each push: its column, and the condition that it narrowed.
    undo: Vec<(usize, Option<Condition>)>,
}

impl Path {
    fn new(columns: usize) -> Result<Self> {
        Ok(Self { conditions: Vec::new(), places: memory::filled(columns, None)?, undo: Vec::new() })
    }

    /// Returns the column's merged condition.
    fn push(&mut self, condition: Condition) -> Result<&Condition> {
        let column = condition.column;
        let place = *self.places[column].get_or_insert(self.conditions.len());
        let narrowed = match self.conditions.get_mut(place) {
            Some(old) => Some(std::mem::replace(old, old.and(&condition)?)),
            None => {
                self.conditions.try_push(condition)?;
                None
            }
        };
        self.undo.try_push((column, narrowed))?;
        Ok(&self.conditions[place])
    }

    fn pop(&mut self) {
        let Some((column, narrowed)) = self.undo.pop() else { return };
        if let (Some(old), Some(place)) = (narrowed, self.places[column]) {
            self.conditions[place] = old;
        } else {
            self.conditions.pop();
            self.places[column] = None;
        }
    }
}

//! If/then rules. Every row matches exactly one.

use std::fmt::Display;

use super::condition::Condition;
use super::numbers::{percent, rows};
use super::output::{Output, piece, to_string};
use super::statistics::{self, Statistics};
use super::view::View;
use super::walk::{Step, walk_among};
use crate::Result;
use crate::memory::{self, TryVec};

/// What the rows that end at one node have in common.
#[derive(Clone, Copy)]
pub(crate) struct Rule<'a> {
    pub node: usize,
    /// One for each column that is tested on the way, in order of first use.
    pub conditions: &'a [Condition],
    /// Whether its rows stop at a multiway split, which has no branch for them.
    pub stops: bool,
}

impl Rule<'_> {
    fn conclusion(&self, view: &View) -> impl Display {
        piece(move |f| write!(f, "{} = {}", view.target(), view.prediction(self.node)))
    }

    /// The prediction, and what the node's training rows say of it.
    pub fn outcome(&self, view: &View) -> Result<String> {
        to_string(format_args!("{} {}", self.conclusion(view), statistics::line(view, self.node)?))
    }
}

/// Visits the leaves, and then the multiway splits where a row can stop. It leaves out the subtrees that are not
/// wanted.
pub(crate) fn for_each_rule(
    view: &View,
    is_wanted: impl Fn(usize) -> bool,
    mut on_rule: impl FnMut(Rule) -> Result<()>,
) -> Result<()> {
    let mut path = Path::new(view.model.schema().columns.len())?;
    for stops in [false, true] {
        walk_among(view.tree, 0, view.options.max_depth, &is_wanted, |step| {
            let Step::Enter(visit) = step else {
                path.pop();
                return Ok(());
            };
            if let Some(edge) = visit.edge {
                path.push(Condition::of_branch(edge.split, edge.branch)?)?;
            }
            let mut found =
                |path: &Path| on_rule(Rule { node: visit.node, conditions: &path.conditions, stops });
            match visit.split {
                None if !stops => found(&path)?,
                Some(split) if stops => {
                    let Some(rest) = Condition::of_no_branch(split)? else { return Ok(()) };
                    if !path.push(rest)?.is_impossible() {
                        found(&path)?;
                    }
                    path.pop();
                }
                _ => {}
            }
            Ok(())
        })?;
    }
    Ok(())
}

pub(super) fn write(out: &mut Output, view: &View) -> Result<()> {
    let mut count = 0;
    let write_rule = |rule: Rule| {
        count += 1;
        write!(out, "{}Rule {count} (node {}): ", if count > 1 { "\n" } else { "" }, rule.node)?;
        match rule.stops {
            true => writeln!(out, "for values not seen there in training")?,
            false => write_figures(out, view, rule.node)?,
        }
        for (index, condition) in rule.conditions.iter().enumerate() {
            let word = if index == 0 { "if  " } else { "and " };
            writeln!(out, "  {word} {}", condition.describe(view, true))?;
        }
        let word = if rule.conditions.is_empty() { "always" } else { "then" };
        writeln!(out, "  {word} {}", rule.conclusion(view))
    };
    for_each_rule(view, |_| true, write_rule)?;
    write!(out, "{}", view.unused_note())
}

fn write_figures(out: &mut Output, view: &View, node: usize) -> Result<()> {
    let only = (view.model.output_count() == 1).then(|| Statistics::new(view, node, 0)).transpose()?;
    let (own, all) = (view.tree.summary(node), view.tree.summary(0));
    write!(out, "{}, support {}", rows(own.rows), percent(own.rows as f64 / all.rows as f64))?;
    if let Some(share) = only.as_ref().and_then(|only| only.correct) {
        write!(out, ", confidence {}", percent(share))?;
    }
    if view.is_weighted {
        write!(out, ", weighted support {}", percent(own.weight / all.weight))?;
    }
    match only {
        Some(only) => writeln!(out, "{}", only.line_end("")),
        None => writeln!(out, "{}", statistics::of_outputs(view, node)?),
    }
}

/// The conditions from the root to a node, merged by column, so a rule costs its own length and not its depth.
struct Path {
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

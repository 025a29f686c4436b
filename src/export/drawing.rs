//! The texts of a picture, whatever draws it.

use std::fmt::Display;

use super::colours::fill;
use super::interface::is_boolean;
use super::names::Name;
use super::numbers::{percent, proportion, rows};
use super::options::NodeLabels;
use super::output::{Output, joined, piece, to_string};
use super::statistics::Statistics;
use super::view::View;
use crate::{ColumnKind, Result, Split, Test, memory};

/// The most categories that a branch lists, and the most outputs that a node does.
const MAX_LISTED: usize = 8;
/// A list moves to a new line once a line has this many bytes.
const LINE_LEN: usize = 16;
/// Room for this many bytes spares most labels from growing.
const USUAL_LABEL_LEN: usize = 96;

/// What a picture shows of one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeDrawing {
    /// Plain text of several lines.
    pub label: String,
    /// The text on the branch to each child.
    pub branches: Vec<String>,
    /// Red, green and blue; light enough for black text.
    pub fill: [u8; 3],
}

impl NodeDrawing {
    pub(super) fn new(view: &View, node: usize) -> Result<Self> {
        let mut branches = memory::with_capacity(view.tree.children(node).len())?;
        if let Some(split) = view.tree.split(node) {
            for branch in 0..split.branches() {
                branches.push(branch_text(view, node, split, branch)?);
            }
        }
        Ok(Self { label: label(view, node)?, branches, fill: fill(view, node) })
    }
}

pub(super) fn label(view: &View, node: usize) -> Result<String> {
    let (mut out, statistics, options) = (Output::default(), Statistics::new(view, node, 0)?, view.options);
    out.text.try_reserve(USUAL_LABEL_LEN)?;
    let is_named = options.label == NodeLabels::All || (options.label == NodeLabels::Root && node == 0);
    if options.node_ids {
        writeln!(out, "{}#{node}", if is_named { "node " } else { "" })?;
    }
    if let Some(split) = view.tree.split(node) {
        writeln!(out, "{}?", view.column(split.column).drawn())?;
        write_rows(&mut out, view, node, &statistics)?;
        write_prediction(&mut out, view, node, &statistics)?;
    } else {
        write_prediction(&mut out, view, node, &statistics)?;
        write_rows(&mut out, view, node, &statistics)?;
    }
    if options.impurity {
        if is_named {
            let criterion = view.model.params().criterion_for(view.model.is_classifier());
            write!(out, "{}{} = ", view.weighted(), criterion.name())?;
        }
        writeln!(out, "{}", view.trimmed(view.tree.summary(node).impurity, 3))?;
    }
    out.text.pop();
    Ok(out.text)
}

fn write_rows(out: &mut Output, view: &View, node: usize, statistics: &Statistics) -> Result<()> {
    let count = view.tree.summary(node).rows;
    if view.options.proportion {
        writeln!(out, "{} of rows", proportion(count as f64 / view.tree.summary(0).rows as f64))?;
    } else {
        writeln!(out, "{}", rows(count))?;
    }
    let mut counts = statistics.counts(Name::drawn).peekable();
    if counts.peek().is_some() && view.model.output_count() == 1 {
        write_list(out, counts)?;
        writeln!(out)?;
    }
    Ok(())
}

/// The prediction with its first figure, and then each other figure on a line.
fn write_prediction(out: &mut Output, view: &View, node: usize, statistics: &Statistics) -> Result<()> {
    if view.model.output_count() > 1 {
        return write_outputs(out, view, node);
    }
    match view.predicted_class(node, 0) {
        Some(class) => write!(out, "{}", view.class(class).drawn())?,
        None => write!(out, "{}", view.prediction(node))?,
    }
    if view.model.classes().len() == 2 {
        // One class's rate throughout, so that nodes can be compared at a glance.
        let (statistics, name) = (Statistics::about(view, node, 0, Some(1))?, view.class(1));
        let name = piece(|f| {
            write!(f, "{}{}", if matches!(name, Name::Code(_)) { "class " } else { "" }, name.drawn())
        });
        match statistics.correct {
            Some(share) => writeln!(out, " ({} {name})", percent(share))?,
            None => writeln!(out)?,
        }
        return statistics.figures().try_for_each(|figure| writeln!(out, "{figure} {name}"));
    }
    let mut figures = statistics.figures();
    if let Some(share) = statistics.correct {
        writeln!(out, " ({})", percent(share))?;
    } else if let Some(figure) = figures.next() {
        writeln!(out, " ({figure})")?;
    }
    figures.try_for_each(|figure| writeln!(out, "{figure}"))
}

/// A line for each of several outputs.
fn write_outputs(out: &mut Output, view: &View, node: usize) -> Result<()> {
    let count = view.model.output_count();
    for output in 0..count.min(MAX_LISTED) {
        write!(out, "{}: ", view.output(output).drawn())?;
        match view.predicted_class(node, output) {
            Some(class) => write!(out, "{}", view.class(class).drawn())?,
            None => write!(out, "{}", view.number(node, output))?,
        }
        let statistics = Statistics::new(view, node, output)?;
        match statistics.counts(Name::drawn).next() {
            Some(_) => writeln!(out, " ({})", joined(statistics.counts(Name::drawn), ", "))?,
            None => writeln!(out)?,
        }
    }
    if count > MAX_LISTED { writeln!(out, "and {} more", count - MAX_LISTED) } else { Ok(()) }
}

pub(super) fn branch_text(view: &View, node: usize, split: Split, branch: usize) -> Result<String> {
    let mut out = Output::default();
    let category = |&code: &f64| view.category(split.column, code).drawn();
    match split.test {
        Test::Present => return to_string(["present", "missing"][branch]),
        Test::Threshold(threshold) => {
            let interval = [[f64::NEG_INFINITY, threshold], [threshold, f64::INFINITY]][branch];
            write_interval(&mut out, view, split.column, interval)?;
        }
        Test::Intervals(intervals) => write_interval(&mut out, view, split.column, intervals[branch])?,
        Test::Categories(codes) => write!(out, "{}", category(&codes[branch]))?,
        Test::Subsets { left, right, unseen } => {
            let [own, others] = if branch == 0 { [left, right] } else { [right, left] };
            let has_others = branch == unseen && !is_boolean(&view.model.schema().columns[split.column]);
            if own.len() > others.len() && has_others {
                write!(out, "any other")?;
            } else if own.len() > others.len() {
                write!(out, "the remaining {}", own.len())?;
            } else {
                write_list(&mut out, own.iter().take(MAX_LISTED).map(category))?;
                if own.len() > MAX_LISTED {
                    write!(out, "\nand {} more", own.len() - MAX_LISTED)?;
                }
                write!(out, "{}", if has_others { "\nor other" } else { "" })?;
            }
        }
    }
    let is_marked = match view.model.observed(split.column) {
        Some(observed) => observed.has_missing && branch == split.missing,
        None => view.is_marked_missing(node, split, branch),
    };
    if is_marked {
        write!(out, "\nor missing")?;
    }
    Ok(out.text)
}

fn write_interval(out: &mut Output, view: &View, column: usize, [lower, upper]: [f64; 2]) -> Result<()> {
    if let Some(level) = view.only_level(column, [lower, upper]) {
        return write!(out, "= {}", level.drawn());
    }
    let at_most = if view.options.special_characters { "≤" } else { "<=" };
    let [from, to] = [lower, upper].map(|bound| view.threshold(column, bound, Name::drawn));
    match (lower.is_finite(), upper.is_finite()) {
        (false, _) => write!(out, "{at_most} {to}"),
        (true, false) => write!(out, "> {from}"),
        (true, true) if view.kind(column) == ColumnKind::Numeric => write!(out, "({from}, {to}]"),
        (true, true) => write!(out, "> {from}\n{at_most} {to}"),
    }
}

fn write_list(out: &mut Output, items: impl Iterator<Item: Display>) -> Result<()> {
    for (index, item) in items.enumerate() {
        if index > 0 {
            let line = out.text.rsplit('\n').next().unwrap_or_default();
            let separator = if line.len() < LINE_LEN { ", " } else { ",\n" };
            write!(out, "{separator}")?;
        }
        write!(out, "{item}")?;
    }
    Ok(())
}

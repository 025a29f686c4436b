//! The texts and colours of a picture, whatever draws it.

use std::fmt::Display;

use super::names::Name;
use super::numbers::{percent, proportion, rows};
use super::options::NodeLabels;
use super::output::{Output, to_string};
use super::statistics::Statistics;
use super::view::View;
use crate::{ColumnKind, Result, Split, Test, memory};

/// Okabe and Ito's colours, which readers with any kind of colour blindness can tell apart.
const PALETTE: [[u8; 3]; 7] = [
    [230, 159, 0],
    [86, 180, 233],
    [0, 158, 115],
    [204, 121, 167],
    [240, 228, 66],
    [0, 114, 178],
    [213, 94, 0],
];
/// The most colour in a fill; the rest is white.
const MAX_TINT: f64 = 0.7;
/// The most categories that a branch lists.
const MAX_LISTED: usize = 8;
/// A list moves to a new line once a line has this many bytes.
const LINE_LEN: usize = 16;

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
    let (mut out, statistics, options) = (Output::default(), Statistics::new(view, node)?, view.options);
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
    if counts.peek().is_some() {
        write_list(out, counts)?;
        writeln!(out)?;
    }
    Ok(())
}

/// The prediction with its first figure, and then each other figure on a line.
fn write_prediction(out: &mut Output, view: &View, node: usize, statistics: &Statistics) -> Result<()> {
    match view.predicted_class(node) {
        Some(class) => write!(out, "{}", view.class(class).drawn())?,
        None => write!(out, "{}", view.prediction(node))?,
    }
    let mut figures = statistics.figures();
    if let Some(share) = statistics.correct {
        writeln!(out, " ({})", percent(share))?;
    } else if let Some(figure) = figures.next() {
        writeln!(out, " ({figure})")?;
    }
    figures.try_for_each(|figure| writeln!(out, "{figure}"))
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
            if branch == unseen && own.len() > MAX_LISTED && others.len() <= MAX_LISTED {
                write!(out, "any other")?;
            } else {
                write_list(&mut out, own.iter().take(MAX_LISTED).map(category))?;
                if own.len() > MAX_LISTED {
                    write!(out, "\nand {} more", own.len() - MAX_LISTED)?;
                }
                write!(out, "{}", if branch == unseen { "\nor other" } else { "" })?;
            }
        }
    }
    if view.is_marked_missing(node, split, branch) {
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

/// A class's colour, as strong as its lead over the next; for a number, blue below the mean and orange above.
pub(super) fn fill(view: &View, node: usize) -> [u8; 3] {
    let (colour, strength) = match view.predicted_class(node) {
        _ if !view.options.filled => return [255; 3],
        Some(class) => {
            let summary = view.tree.summary(node);
            let heaviest = |is_own| {
                let totals = summary.classes.iter().filter(|total| (total.class == class) == is_own);
                totals.map(|total| total.weight).fold(0.0, f64::max)
            };
            (class_colour(class), (heaviest(true) - heaviest(false)) / summary.weight)
        }
        None => {
            let offset = view.model.node_prediction(node) - view.model.node_prediction(0);
            let strength = if offset == 0.0 { 0.0 } else { offset.abs() / (2.0 * view.deviation(0)) };
            (PALETTE[usize::from(offset < 0.0)], strength)
        }
    };
    let tint = MAX_TINT * strength.clamp(0.0, 1.0);
    colour.map(|channel| (255.0 - tint * f64::from(255 - channel)).round() as u8)
}

/// Past the palette, hues a golden angle apart.
fn class_colour(class: usize) -> [u8; 3] {
    PALETTE.get(class).copied().unwrap_or_else(|| {
        [0.0, 1.0 / 3.0, 2.0 / 3.0].map(|phase| {
            let wave = 2.0 * ((class as f64 * 0.381_966 + phase).fract() - 0.5).abs();
            (40.0 + 215.0 * wave) as u8
        })
    })
}

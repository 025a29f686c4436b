//! The texts and colours of a picture, whatever draws it.

use std::fmt::Display;

use super::numbers::{percent, rows};
use super::output::{Output, piece, to_string};
use super::view::View;
use crate::{Result, Split, Test, memory};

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
/// A list of categories moves to a new line once a line has this many bytes.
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
    let rows = rows(view.tree.summary(node).rows);
    let prediction = piece(|f| match view.predicted_class(node) {
        Some(class) => write!(f, "{} ({})", view.class(class).drawn(), percent(view.share(node, class))),
        None => write!(f, "{} (sd {})", view.prediction(node), view.statistic(view.deviation(node))),
    });
    match view.tree.split(node) {
        Some(split) => {
            to_string(format_args!("{}?\n{rows}\n{prediction}", view.column(split.column).drawn()))
        }
        None => to_string(format_args!("{prediction}\n{rows}")),
    }
}

pub(super) fn branch_text(view: &View, node: usize, split: Split, branch: usize) -> Result<String> {
    let mut out = Output::default();
    let category = |&code: &f64| view.category(split.column, code).drawn();
    match split.test {
        Test::Present => return to_string(["present", "missing"][branch]),
        Test::Threshold(threshold) => write!(out, "{} {}", ["<=", ">"][branch], view.threshold(threshold))?,
        Test::Intervals(intervals) => {
            let [lower, upper] = intervals[branch];
            let (from, to) = (view.threshold(lower), view.threshold(upper));
            match (lower.is_finite(), upper.is_finite()) {
                (false, _) => write!(out, "<= {to}")?,
                (true, false) => write!(out, "> {from}")?,
                (true, true) => write!(out, "({from}, {to}]")?,
            }
        }
        Test::Categories(codes) => write!(out, "{}", category(&codes[branch]))?,
        Test::Subsets { left, right, unseen } => {
            let [own, others] = if branch == 0 { [left, right] } else { [right, left] };
            if branch == unseen && own.len() > MAX_LISTED && others.len() <= MAX_LISTED {
                write!(out, "any other")?;
            } else {
                write_list(&mut out, own.iter().map(category))?;
                write!(out, "{}", if branch == unseen { "\nor other" } else { "" })?;
            }
        }
    }
    if view.is_marked_missing(node, split, branch) {
        write!(out, "\nor missing")?;
    }
    Ok(out.text)
}

fn write_list(out: &mut Output, names: impl ExactSizeIterator<Item: Display>) -> Result<()> {
    let hidden = names.len().saturating_sub(MAX_LISTED);
    for (index, name) in names.take(MAX_LISTED).enumerate() {
        if index > 0 {
            let line = out.text.rsplit('\n').next().unwrap_or_default();
            let separator = if line.len() < LINE_LEN { ", " } else { ",\n" };
            write!(out, "{separator}")?;
        }
        write!(out, "{name}")?;
    }
    if hidden > 0 { write!(out, "\nand {hidden} more") } else { Ok(()) }
}

/// A class's colour, as strong as its lead over the next; for a number, blue below the mean and orange above.
pub(super) fn fill(view: &View, node: usize) -> [u8; 3] {
    let (colour, strength) = match view.predicted_class(node) {
        Some(class) => {
            let summary = view.tree.summary(node);
            let others = summary.classes.iter().filter(|total| total.class != class);
            let next = others.map(|total| total.weight / summary.weight).fold(0.0, f64::max);
            (class_colour(class), view.share(node, class) - next)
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

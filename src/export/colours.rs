//! The colours of a picture: each node's fill, and its bar of classes.

use std::cmp::Reverse;

use super::statistics::{MAX_CLASSES, has_rows};
use super::view::View;
use crate::memory::{self, TryVec};
use crate::{ClassTotal, Result, Tree};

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
/// For the classes that are too small for a part of their own.
const GREY: [u8; 3] = [160; 3];

/// One class's part of a node's bar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BarPart {
    /// Its share of the node's training rows, or of their weight in a model that did not keep its counts.
    pub share: f64,
    /// Red, green and blue.
    pub colour: [u8; 3],
}

/// The largest classes in their own order, and then the rest together. It is empty in a regressor, and with several
/// outputs.
pub(super) fn bar(tree: &Tree, node: usize) -> Result<Vec<BarPart>> {
    let summary = tree.summary(node);
    if summary.output_count() > 1 {
        return Ok(Vec::new());
    }
    let by_rows = has_rows(summary.classes);
    let share = |total: &ClassTotal| {
        if by_rows { total.rows as f64 / summary.rows as f64 } else { total.weight / summary.weight }
    };
    let mut totals = memory::copied(summary.classes)?;
    totals.sort_unstable_by_key(|total| (Reverse(share(total).to_bits()), total.class));
    let (shown, rest) = totals.split_at_mut(summary.classes.len().min(MAX_CLASSES));
    shown.sort_unstable_by_key(|total| total.class);
    let part = |total| BarPart { share: share(total), colour: class_colour(total.class) };
    let mut parts = memory::collect(shown.iter().map(part))?;
    parts.try_extend(
        (!rest.is_empty()).then(|| BarPart { share: rest.iter().map(share).sum(), colour: GREY }),
    )?;
    Ok(parts)
}

/// A class's colour, as strong as its lead over the next; for a number, blue below the mean and orange above. With
/// several outputs, orange for the share of the root's impurity that is gone.
pub(super) fn fill(view: &View, node: usize) -> [u8; 3] {
    let (colour, strength) = match view.predicted_class(node, 0) {
        _ if !view.options.filled => return [255; 3],
        _ if view.model.output_count() > 1 => {
            let left =
                view.tree.summary(node).impurity / view.tree.summary(0).impurity.max(f64::MIN_POSITIVE);
            (PALETTE[0], 1.0 - left)
        }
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
            let strength =
                if offset == 0.0 { 0.0 } else { offset.abs() / (2.0 * view.deviation(view.tree.summary(0))) };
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

//! Monotonic constraints, as in scikit-learn: a threshold on a constrained column parts the range of values that its
//! node may have, midway between the two children. A value is a regressor's number, or the second class's share.

use crate::error::Result;
use crate::memory;
use crate::tree::{Split, Summary, Test, Tree};

/// The values that the nodes of a subtree may have.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub lower: f64,
    pub upper: f64,
}

impl Bounds {
    pub const NONE: Self = Self { lower: f64::NEG_INFINITY, upper: f64::INFINITY };

    /// Those of two children with these `values`, which must rise if `direction` is 1 and fall if it is -1.
    pub fn of_children(self, direction: f64, values: [f64; 2]) -> [Self; 2] {
        let middle = self.clamp(values[0]).midpoint(self.clamp(values[1]));
        let (low, high) = (Self { upper: middle, ..self }, Self { lower: middle, ..self });
        match direction {
            0.0 => [self; 2],
            1.0 => [low, high],
            _ => [high, low],
        }
    }

    fn clamp(self, value: f64) -> f64 {
        value.max(self.lower).min(self.upper)
    }
}

/// What a split must keep to.
#[derive(Clone, Copy)]
pub(crate) struct Constraint {
    pub bounds: Bounds,
    /// As in [`Bounds::of_children`].
    pub direction: f64,
}

impl Constraint {
    /// How far a value in search units may stray by rounding.
    pub const SLACK: f64 = 1e-12;

    /// For values that are measured from `origin`, in steps of `unit`. `None` for a column with no direction, whose
    /// children are only clamped.
    pub fn new(bounds: Bounds, direction: f64, origin: f64, unit: f64) -> Option<Self> {
        let slack = Self::SLACK + 2.0 * f64::EPSILON * origin.abs() / unit;
        let (lower, upper) = ((bounds.lower - origin) / unit - slack, (bounds.upper - origin) / unit + slack);
        (direction != 0.0).then_some(Self { bounds: Bounds { lower, upper }, direction })
    }

    pub fn allows(&self, left: f64, right: f64) -> bool {
        left.min(right) >= self.bounds.lower
            && left.max(right) <= self.bounds.upper
            && (right - left) * self.direction >= -Self::SLACK
    }
}

pub(crate) fn value(rows: Summary) -> f64 {
    rows.classes.last().map_or(rows.mean, |last| last.class as f64 * last.weight / rows.weight)
}

/// Moves each of a two-way tree's `values` into its bounds. Splits on free columns may leave them, and
/// shrinkage and guided growth change the values after the splits were chosen.
pub(super) fn enforce(tree: &Tree, directions: &[f64], root: Bounds, values: &mut [f64]) -> Result<()> {
    let mut bounds = memory::filled(tree.node_count(), root)?;
    for node in 0..tree.node_count() {
        values[node] = bounds[node].clamp(values[node]);
        let Some(Split { column, test, .. }) = tree.split(node) else { continue };
        let direction = if let Test::Threshold(_) = test { directions[column] } else { 0.0 };
        let first = tree.children(node).start;
        [bounds[first], bounds[first + 1]] =
            bounds[node].of_children(direction, [values[first], values[first + 1]]);
    }
    Ok(())
}

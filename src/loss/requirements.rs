//! What the caller asks of a tree's answers, beyond a low loss.

use crate::tree::Summary;

/// Expected costs that differ by less than this share tie.
const ROUNDING: f64 = 1e-11;

#[derive(Default)]
pub(crate) struct Requirements {
    /// By column: 1 if the value must not fall as the column rises, -1 if it must not rise, or 0. Empty if all are 0.
    pub directions: Vec<f64>,
    pub costs: Option<Costs>,
}

/// What each decision costs, as a share of the greatest cost.
pub(crate) struct Costs {
    /// `[true][predicted]`, row after row.
    pub matrix: Vec<f64>,
    pub classes: usize,
    /// In the caller's units.
    pub greatest: f64,
}

impl Costs {
    /// The class of least expected cost, given each class that has a probability. Of those that tie, the first.
    pub fn decide(&self, probabilities: impl Iterator<Item = (usize, f64)> + Clone) -> usize {
        let (mut best, mut least) = (0, f64::INFINITY);
        for decision in 0..self.classes {
            let cost =
                probabilities.clone().map(|(class, share)| share * self.of(class, decision)).sum::<f64>();
            if cost < least * (1.0 - ROUNDING) {
                (best, least) = (decision, cost);
            }
        }
        best
    }

    /// The mean cost of the best decision for these rows, in the caller's units.
    pub fn least(&self, rows: Summary) -> f64 {
        let decision = self.decide(rows.classes.iter().map(|total| (total.class, total.weight)));
        self.total(rows, decision, 1) / rows.weight * self.greatest
    }

    /// The score of rows of this `weight` and `total` cost: the mean cost in the caller's units, negated so that
    /// greater is better.
    pub fn score(&self, total: f64, weight: f64) -> f64 {
        0.0 - total / weight * self.greatest
    }

    /// The weighted sum of the rows' costs, each to this `power`.
    pub fn total(&self, rows: Summary, decision: usize, power: i32) -> f64 {
        rows.classes
            .iter()
            .fold(0.0, |sum, total| sum + total.weight * self.of(total.class, decision).powi(power))
    }

    /// A class that training never saw costs the most, whatever the decision.
    pub fn of(&self, class: usize, decision: usize) -> f64 {
        self.matrix.get(class * self.classes + decision).copied().unwrap_or(1.0)
    }
}

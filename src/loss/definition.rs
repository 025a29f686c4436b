//! What a loss must say.

use super::quantile::Quantile;
use super::sums::{NO_GAIN, Real, Sums, Totals};
use super::{ClassCriterion, NumberCriterion};
use crate::tree::Summary;

/// A leaf that saves this many rows' squared error is far beyond chance.
const PLAIN_ROWS: f64 = 24.0;

/// A loss on the weights of a node's classes. The node predicts the heaviest, and its error is the weight of the
/// others.
///
/// A search takes the classes of several outputs as one list, which is exact if the impurity has a term for each class.
pub(super) trait ClassLoss {
    /// Of classes with these `weights`, which add up to `total`.
    fn impurity(weights: impl Iterator<Item = f64>, total: f64) -> f64;

    /// The fall in impurity when `left` parts from the node's other rows. Swapping the sides must give the same bits.
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V;

    /// At least the gain of `left` plus any part of `block`, rounding included. Without one, every threshold is scored.
    #[inline(always)]
    fn bound<V: Real>(_node: Totals, left: Sums<V>, _block: Sums<V>) -> V {
        left.constant(f64::MAX)
    }

    /// With [`weighted_impurity`](Self::weighted_impurity), the impurity as a sum with a term for each class. Among
    /// very many classes, this picks the cuts that are worth scoring. Gini's serves a loss that has no such form.
    #[inline]
    fn class_term(weight: f64) -> f64 {
        weight * weight
    }

    /// `total` times the impurity, from the sum of the classes' terms.
    #[inline]
    fn weighted_impurity(total: f64, class_terms: f64) -> f64 {
        total - class_terms / total
    }

    /// The fall in rows times impurity from which a leaf is plainly right, where each row has this squared error.
    fn plain_saving(squared_error: f64) -> f64 {
        PLAIN_ROWS * squared_error
    }
}

/// A loss whose best prediction is the mean.
pub(super) trait NumberLoss {
    /// Of `rows`, which are pairs of y and share of the weight, with this mean and variance. Their order must not change
    /// a bit.
    fn impurity(mean: f64, variance: f64, rows: impl ExactSizeIterator<Item = (f64, f64)>) -> f64;

    /// As [`ClassLoss::gain`].
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V;

    /// As [`ClassLoss::bound`].
    #[inline(always)]
    fn bound<V: Real>(_node: Totals, left: Sums<V>, _block: Sums<V>) -> V {
        left.constant(f64::MAX)
    }

    /// The total loss of giving these rows `prediction`.
    fn error(rows: Summary, prediction: f64) -> f64;

    /// The rise in total loss when two sets of rows share one mean.
    fn pooling_error(weights: [f64; 2], means: [f64; 2]) -> f64;
}

/// Any loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    Classes(ClassCriterion),
    Numbers(NumberCriterion),
    /// It has no gain or bound from sums, but a search of its own.
    Quantile(Quantile),
}

impl Loss {
    pub fn classifies(self) -> bool {
        matches!(self, Self::Classes(_))
    }

    #[inline(always)]
    pub fn gain<V: Real>(self, node: Totals, left: Sums<V>) -> V {
        match self {
            Self::Classes(loss) => loss.gain(node.matching(left), left),
            Self::Numbers(loss) => loss.gain(node.matching(left), left),
            Self::Quantile(_) => left.constant(NO_GAIN),
        }
    }

    #[inline(always)]
    pub fn bound<V: Real>(self, node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        match self {
            Self::Classes(loss) => loss.bound(node.matching(left), left, block),
            Self::Numbers(loss) => loss.bound(node.matching(left), left, block),
            Self::Quantile(_) => left.constant(NO_GAIN),
        }
    }

    /// The loss whose sums stand in for this one's: squared error for a quantile.
    #[inline]
    pub fn additive(self) -> Self {
        if let Self::Quantile(_) = self { Self::Numbers(NumberCriterion::SquaredError) } else { self }
    }

    /// Whether a node's y must add up to more than 0.
    #[inline]
    pub fn needs_positive_mean(self) -> bool {
        self == Self::Numbers(NumberCriterion::Poisson)
    }

    /// As [`ClassLoss::plain_saving`].
    pub fn plain_saving(self, squared_error: f64) -> f64 {
        match self {
            Self::Classes(loss) => loss.plain_saving(squared_error),
            Self::Numbers(_) | Self::Quantile(_) => PLAIN_ROWS * squared_error,
        }
    }
}

/// The weight of the rows that are not of `class`.
#[inline]
pub(crate) fn misclassified(rows: Summary, class: usize) -> f64 {
    rows.classes.iter().filter(|total| total.class != class).fold(0.0, |sum, total| sum + total.weight)
}

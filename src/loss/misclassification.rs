//! The share of the weight that the heaviest class leaves. It cannot see a split that only pays lower down, so it
//! chooses none but the last splits of a tree. Many of those tie, and Gini impurity decides among them.

use super::definition::ClassLoss;
use super::gini::Gini;
use super::sums::{Real, Sums, Totals};

/// The factor on a second loss that only breaks ties.
pub(crate) const TIE_BREAKER: f64 = 1e-5;

pub(super) struct Misclassification;

impl ClassLoss for Misclassification {
    fn impurity(weights: impl Iterator<Item = f64>, total: f64) -> f64 {
        1.0 - weights.fold(0.0, f64::max) / total
    }

    #[inline(always)]
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V {
        saved(node, left, None) + Gini::gain(node, left) * TIE_BREAKER
    }

    #[inline(always)]
    fn bound<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        saved(node, left, Some(block)) + Gini::bound(node, left, block) * TIE_BREAKER
    }
}

/// The most errors that two different classes on the two sides save, with each row of `block` on its better side.
#[inline(always)]
fn saved<V: Real>(node: Totals, left: Sums<V>, block: Option<Sums<V>>) -> V {
    let zero = left.constant(0.0);
    let (mut most, mut both, mut unsplit) = ([zero; 2], zero, zero);
    for class in 0..node.classes() {
        let (own, total) = (left.class(class), left.constant(node.class(class)));
        let sides = [if let Some(block) = block { own + block.class(class) } else { own }, total - own];
        both = both.greater(most[0] + sides[1]).greater(most[1] + sides[0]);
        most = [most[0].greater(sides[0]), most[1].greater(sides[1])];
        unsplit = unsplit.greater(total);
    }
    (both - unsplit).greater(zero) * node.per_weight
}

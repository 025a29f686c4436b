//! Entropy in bits, whose fall is the information gain.

use std::sync::LazyLock;

use super::definition::ClassLoss;
use super::sums::{Real, Sums, Totals};
use crate::tree::Summary;

/// A leaf that saves this many bits is far beyond chance.
const PLAIN_BITS: f64 = 32.0;

/// Of classes with these `weights`, which add up to `total`.
#[inline]
pub(crate) fn entropy(weights: impl Iterator<Item = f64>, total: f64) -> f64 {
    let shares = weights.map(|weight| weight / total).filter(|&share| share > 0.0);
    0.0 - shares.map(|share| share * libm::log2(share)).sum::<f64>()
}

/// The entropy of a node's classes; with several outputs, the mean of theirs.
pub(crate) fn entropy_of(rows: Summary) -> f64 {
    entropy(rows.classes.iter().map(|total| total.weight), rows.weight) / rows.output_count() as f64
}

/// The parent's entropy, less the weighted mean of its children's.
pub(crate) fn information_gain<'a>(parent: Summary, children: impl Iterator<Item = Summary<'a>>) -> f64 {
    entropy_of(parent) - children.map(|child| child.weight / parent.weight * entropy_of(child)).sum::<f64>()
}

/// `total` times [`entropy`], in a form that is quick for small whole counts.
#[inline]
pub(crate) fn weighted_entropy(weights: impl IntoIterator<Item = f64>, total: f64) -> f64 {
    Entropy::weighted_impurity(total, weights.into_iter().map(x_log2_x).sum())
}

/// One class's term of [`weighted_entropy`].
pub(crate) fn x_log2_x(x: f64) -> f64 {
    fn compute(x: f64) -> f64 {
        if x > 0.0 { x * libm::log2(x) } else { 0.0 }
    }
    static SMALL: LazyLock<[f64; 512]> = LazyLock::new(|| std::array::from_fn(|count| compute(count as f64)));
    match SMALL.get(x as u32 as usize) {
        Some(&known) if f64::from(x as u32) == x => known,
        _ => compute(x),
    }
}

pub(super) struct Entropy;

impl ClassLoss for Entropy {
    #[inline]
    fn impurity(weights: impl Iterator<Item = f64>, total: f64) -> f64 {
        entropy(weights, total)
    }

    #[inline(always)]
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V {
        let (zero, per_sides) = (left.constant(0.0), per_sides(node, left, left.weight()));
        let mut terms = zero;
        for class in 0..node.classes() {
            terms = terms + both_sides(left.class(class), left.constant(node.class(class)), per_sides);
        }
        (terms * node.per_weight + node.impurity).greater(zero)
    }

    /// Each class's term is convex, so it peaks where none or all of the class, and of the others, has moved.
    #[inline(always)]
    fn bound<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        let (start, end, mut terms) = (left.weight(), left.weight() + block.weight(), left.constant(0.0));
        for class in 0..node.classes() {
            let (own, moved, total) =
                (left.class(class), block.class(class), left.constant(node.class(class)));
            let mut most = left.constant(f64::MIN);
            for (own, side) in
                [(own, start), (own + moved, end), (own + moved, start + moved), (own, end - moved)]
            {
                most = most.greater(both_sides(own, total, per_sides(node, left, side)));
            }
            terms = terms + most;
        }
        terms * node.per_weight + (node.impurity + 1e-12)
    }

    #[inline]
    fn class_term(weight: f64) -> f64 {
        x_log2_x(weight)
    }

    #[inline]
    fn weighted_impurity(total: f64, class_terms: f64) -> f64 {
        x_log2_x(total) - class_terms
    }

    fn plain_saving(_squared_error: f64) -> f64 {
        PLAIN_BITS
    }
}

/// 1 over the weight of each side, where the left has `weight`.
#[inline(always)]
fn per_sides<V: Real>(node: Totals, left: Sums<V>, weight: V) -> [V; 2] {
    [weight.reciprocal(), (left.constant(node.weight()) - weight).reciprocal()]
}

/// Weight times the logarithm of its share, on both sides, for a class that has `own` of its `total` on the left.
#[inline(always)]
fn both_sides<V: Real>(own: V, total: V, [per_left, per_right]: [V; 2]) -> V {
    let rest = total - own;
    own * (own * per_left).log2() + rest * (rest * per_right).log2()
}

//! Squared error. A node's impurity is the variance of y, and a split's gain is the variance between its two means.

use super::definition::NumberLoss;
use super::sums::{Real, Sums, Totals};
use crate::tree::Summary;

pub(super) struct SquaredError;

impl NumberLoss for SquaredError {
    #[inline]
    fn impurity(_mean: f64, variance: f64, _rows: impl ExactSizeIterator<Item = (f64, f64)>) -> f64 {
        variance
    }

    #[inline(always)]
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V {
        let contrast = contrast(node, left, left.moment(), node.moment());
        fall_in_variance(node, left, contrast * contrast)
    }

    #[inline(always)]
    fn bound<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        let contrast = block_contrast(node, left, block);
        greatest_fall_in_variance(node, left, block, contrast * contrast)
    }

    #[inline]
    fn error(rows: Summary, prediction: f64) -> f64 {
        let distance = rows.mean - prediction;
        rows.weight * (rows.impurity + distance * distance)
    }

    /// Works from the distance between the means, which a large offset in y does not blur.
    #[inline]
    fn pooling_error(weights: [f64; 2], means: [f64; 2]) -> f64 {
        let distance = means[1] - means[0];
        distance * distance * (weights[1] / (weights[0] + weights[1])) * weights[0]
    }
}

/// The difference between the two sides' means of some quantity, times both their weights. The quantity adds up to
/// `own` on the left and to `total` in the node.
#[inline(always)]
pub(super) fn contrast<V: Real>(node: Totals, left: Sums<V>, own: V, total: f64) -> V {
    own * (left.constant(node.weight()) - left.weight()) - (left.constant(total) - own) * left.weight()
}

/// At least the size of the moments' contrast, for `left` plus any part of `block`.
#[inline(always)]
pub(super) fn block_contrast<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
    let (net, sizes, half) = (block.moment(), block.moment_sizes(), 0.5 * node.weight());
    let drift = block.weight() * node.moment().abs();
    let reach = [(sizes + net) * half + drift, (sizes - net) * half + drift];
    greatest_contrast(node, left, left.moment(), node.moment(), reach)
}

/// From the sum of the squared contrasts.
#[inline(always)]
pub(super) fn fall_in_variance<V: Real>(node: Totals, left: Sums<V>, squares: V) -> V {
    let right_weight = left.constant(node.weight()) - left.weight();
    squares * (node.per_weight * node.per_weight) / (left.weight() * right_weight)
}

/// At least the size of a contrast that a block's rows can make `rise` or `fall` by so much.
#[inline(always)]
pub(super) fn greatest_contrast<V: Real>(
    node: Totals,
    left: Sums<V>,
    own: V,
    total: f64,
    [rise, fall]: [V; 2],
) -> V {
    let contrast = own * node.weight() - left.weight() * total;
    (contrast + rise).greater(fall - contrast) + 1e-14 * node.weight() * node.weight()
}

/// The product of the sides' weights is concave, so it is least at one end of the block.
#[inline(always)]
pub(super) fn greatest_fall_in_variance<V: Real>(
    node: Totals,
    left: Sums<V>,
    block: Sums<V>,
    squares: V,
) -> V {
    let (weight, start, end) = (left.constant(node.weight()), left.weight(), left.weight() + block.weight());
    let narrowest = (start * (weight - start)).lesser(end * (weight - end));
    squares * (node.per_weight * node.per_weight * (1.0 + 1e-10)) * narrowest.reciprocal()
}

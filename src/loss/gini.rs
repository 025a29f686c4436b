//! Gini impurity. It is the summed variance of the classes' indicators, so a split's gain is a fall in variance.

use super::definition::ClassLoss;
use super::squared_error::{contrast, fall_in_variance, greatest_contrast, greatest_fall_in_variance};
use super::sums::{Real, Sums, Totals};

/// The chance that two rows differ in class, where the classes have these `weights`, which add up to `total`.
#[inline]
pub(crate) fn gini(weights: impl Iterator<Item = f64>, total: f64) -> f64 {
    weights.map(|weight| weight / total).map(|share| share * (1.0 - share)).sum()
}

pub(super) struct Gini;

impl ClassLoss for Gini {
    #[inline]
    fn impurity(weights: impl Iterator<Item = f64>, total: f64) -> f64 {
        gini(weights, total)
    }

    #[inline(always)]
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V {
        let mut squares = left.constant(0.0);
        for class in 0..node.classes() {
            let contrast = contrast(node, left, left.class(class), node.class(class));
            squares = squares + contrast * contrast;
        }
        fall_in_variance(node, left, squares)
    }

    #[inline(always)]
    fn bound<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        let mut squares = left.constant(0.0);
        for class in 0..node.classes() {
            let (moved, total) = (block.class(class), node.class(class));
            let reach = [moved * (node.weight() - total), (block.weight() - moved) * total];
            let contrast = greatest_contrast(node, left, left.class(class), total, reach);
            squares = squares + contrast * contrast;
        }
        greatest_fall_in_variance(node, left, block, squares)
    }
}

//! The loss of a node whose two subtrees are given. A row's y is how much more it loses in the first than in the
//! second, and a split gains what it saves over sending every row to one of them. The rows are summed up as under
//! squared error.

use super::definition::NumberLoss;
use super::squared_error::SquaredError;
use super::sums::{Real, Sums, Totals};
use crate::tree::Summary;

pub(super) struct Regret;

impl NumberLoss for Regret {
    fn impurity(mean: f64, variance: f64, rows: impl ExactSizeIterator<Item = (f64, f64)>) -> f64 {
        SquaredError::impurity(mean, variance, rows)
    }

    #[inline(always)]
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V {
        let own = sum_of_y(node, left);
        saved(node, left, own, own)
    }

    #[inline(always)]
    fn bound<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        let middle = sum_of_y(node, left) + sum_of_y(node, block) * 0.5;
        let reach = (block.moment_sizes() + block.weight() * node.rate.mean.abs()) * 0.5;
        saved(node, left, middle - reach, middle + reach) + 1e-14 * (1.0 + node.rate.mean.abs())
    }

    fn error(rows: Summary, prediction: f64) -> f64 {
        SquaredError::error(rows, prediction)
    }

    fn pooling_error(weights: [f64; 2], means: [f64; 2]) -> f64 {
        SquaredError::pooling_error(weights, means)
    }
}

#[inline(always)]
fn sum_of_y<V: Real>(node: Totals, rows: Sums<V>) -> V {
    rows.moment() + rows.weight() * node.rate.mean
}

/// The most that is saved if the left side's y adds up to between `least` and `most`. It may take either subtree.
#[inline(always)]
fn saved<V: Real>(node: Totals, left: Sums<V>, least: V, most: V) -> V {
    let total = node.moment() + node.weight() * node.rate.mean;
    let (below, above) = (left.constant(total.min(0.0)) - least, most + -total.max(0.0));
    below.greater(above).greater(left.constant(0.0)) * node.per_weight
}

//! Half the Poisson deviance, for counts and rates. No node may predict 0, which any later count would make
//! infinitely wrong.

use std::f64::consts::LN_2;

use super::definition::NumberLoss;
use super::entropy::x_log2_x;
use super::squared_error::{block_contrast, contrast, greatest_fall_in_variance};
use super::sums::{NO_GAIN, Real, Sums, Totals};
use crate::exact::Sum;
use crate::tree::Summary;

/// Below this, the terms of a count's deviance are small enough to be added up apart.
const SMALL_COUNT: f64 = 64.0;
/// A prediction counts as at least this share of the mean, since a fold may have no count above 0.
const LEAST_SHARE: f64 = 1e-12;

pub(super) struct Poisson;

impl NumberLoss for Poisson {
    fn impurity(mean: f64, variance: f64, rows: impl ExactSizeIterator<Item = (f64, f64)>) -> f64 {
        if variance == 0.0 || mean == 0.0 {
            return 0.0;
        }
        let (log_mean, is_spread) = (libm::log(mean), variance > 1e-2);
        // No deviance is above the squared distance over the mean.
        let mut sum = Sum::new(0.0, 2.0 * variance / mean, rows.len());
        for (y, share) in rows {
            let deviance = if is_spread && y < SMALL_COUNT {
                x_log2_x(y) * LN_2 - y * log_mean - (y - mean)
            } else {
                deviance(y, mean)
            };
            sum.add(share * deviance);
        }
        sum.total().max(0.0)
    }

    #[inline(always)]
    fn gain<V: Real>(node: Totals, left: Sums<V>) -> V {
        let (zero, rate) = (left.constant(0.0), node.rate);
        let excess = contrast(node, left, left.moment(), node.moment()) * node.per_weight;
        let expected =
            [left.weight() * rate.mean, (left.constant(node.weight()) - left.weight()) * rate.mean];
        let sides = side(left, expected[0], excess) + side(left, expected[1], zero - excess);
        let least_sum = (expected[0] + left.moment())
            .lesser(expected[1] + (left.constant(node.moment()) - left.moment()));
        let gain = (sides * (node.per_weight * rate.scale)).greater(zero);
        least_sum.if_above(rate.rounding, gain, left.constant(NO_GAIN))
    }

    /// A side whose mean is off the node's by a share t has a deviance of at most t² (1 + min(|t|, 1)) / 2 times the
    /// node's mean, so the bound on the fall in variance serves.
    #[inline(always)]
    fn bound<V: Real>(node: Totals, left: Sums<V>, block: Sums<V>) -> V {
        let (contrast, rate) = (block_contrast(node, left, block), node.rate);
        let lightest = left.weight().lesser(left.constant(node.weight()) - left.weight() - block.weight());
        let share =
            (contrast * (node.per_weight / rate.mean) * lightest.reciprocal()).lesser(left.constant(1.0));
        let variance = greatest_fall_in_variance(node, left, block, contrast * contrast);
        let rounding = contrast * (node.per_weight * node.per_weight * 1e-14);
        (variance * (share + 1.0) * (0.5 / rate.mean) + rounding) * rate.scale
    }

    fn error(rows: Summary, prediction: f64) -> f64 {
        rows.weight * (rows.impurity + deviance(rows.mean, prediction.max(rows.mean * LEAST_SHARE)))
    }

    fn pooling_error(weights: [f64; 2], means: [f64; 2]) -> f64 {
        let mean = (weights[0] * means[0] + weights[1] * means[1]) / (weights[0] + weights[1]);
        if weights[0] == 0.0 || means[0] == means[1] {
            return 0.0;
        }
        weights[0] * deviance(means[0], mean) + weights[1] * deviance(means[1], mean)
    }
}

/// The deviance of a side whose y adds up to `excess` more than `expected`.
#[inline(always)]
fn side<V: Real>(sums: Sums<V>, expected: V, excess: V) -> V {
    let ratio = (excess * expected.reciprocal() + 1.0).greater(sums.constant(0.0));
    expected * (ratio * ratio.log2() * LN_2 - (ratio + -1.0))
}

fn deviance(y: f64, mean: f64) -> f64 {
    if y == 0.0 || mean == 0.0 {
        return mean;
    }
    let share = (y - mean) / mean;
    match share.abs() {
        // The terms below would all but cancel.
        ..1e-3 => mean * share * share * (0.5 - share * (1.0 / 6.0 - share * (1.0 / 12.0 - share / 20.0))),
        ..0.5 => y * libm::log1p(share) - (y - mean),
        _ => y * (libm::log(y) - libm::log(mean)) - (y - mean),
    }
}

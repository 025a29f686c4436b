//! What a tree minimises, and so a node's statistics, impurity, prediction and error. Growth, pruning and tuning all
//! ask here. Each loss is one file and one entry below.

pub(crate) mod definition;
pub(crate) mod estimates;
mod list;
pub(crate) mod monotonic;
pub(crate) mod requirements;
pub(crate) mod sums;
pub(crate) mod tally;
pub(crate) mod y;

pub(crate) mod entropy;
pub(crate) mod gini;
pub(crate) mod misclassification;
mod poisson;
pub(crate) mod quantile;
mod regret;
mod squared_error;

list::losses! {
    classes: {
        /// Gini impurity.
        Gini = "gini" in gini,
        /// Entropy in bits.
        Entropy = "entropy" in entropy,
    }
    numbers: {
        /// Variance of y.
        SquaredError = "squared_error" in squared_error,
        /// Half the Poisson deviance, for counts and rates.
        Poisson = "poisson" in poisson,
    }
    quantiles: {
        /// Mean distance from the median.
        AbsoluteError = "absolute_error" times 2.0,
        /// The pinball loss of the `quantile` setting.
        Quantile = "quantile" times 1.0,
    }
    // Lookahead searches by these two, which are no criteria.
    inner: { Misclassification in misclassification, Regret in regret, }
}

//! The settings of a fit.

use serde::{Deserialize, Serialize};

use crate::error::ensure;
use crate::named::named_enum;
use crate::{Criterion, Result};

named_enum!(
    /// The kind of tree. Regression takes `Cart` or `Auto`.
    Algorithm, "algorithm", {
        /// Information gain, numeric columns cut into intervals first, a branch for each value.
        Id3 = "ID3",
        /// Gain ratio, a branch for each category, pessimistic pruning.
        C45 = "C4.5",
        /// Two-way splits throughout.
        Cart = "CART",
        /// Settings chosen by cross-validation.
        Auto = "auto",
    }
);

named_enum!(
    /// How ID3 cuts a numeric column into intervals.
    Discretiser, "discretiser", {
        /// Repeated bisection up to `max_bin` intervals, or to the MDL stop when `max_bin` is 0.
        Bisection = "bisection",
        /// The `max_bin` intervals of least total entropy.
        Optimal = "optimal",
        /// Bisection with no limit, then the cuts merged into `max_bin - 1` by exact k-means.
        KMeans = "kmeans",
    }
);

/// How many columns each node draws to choose its split from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MaxFeatures {
    /// Every column.
    All,
    /// This many, or all if there are fewer.
    Count(usize),
    /// This share, in (0, 1], rounded down.
    Fraction(f64),
    /// The square root of their number, rounded down.
    Sqrt,
    /// The base-2 logarithm of their number, rounded down.
    Log2,
}

impl MaxFeatures {
    /// The number drawn from `columns` columns; at least 1.
    pub fn of(self, columns: usize) -> usize {
        let count = match self {
            Self::All => columns,
            Self::Count(count) => count,
            Self::Fraction(share) => (share * columns as f64) as usize,
            Self::Sqrt => columns.isqrt(),
            Self::Log2 => columns.max(1).ilog2() as usize,
        };
        count.min(columns).max(1)
    }
}

/// A factor on each row's weight that depends on its label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassWeight {
    /// 1 for every class.
    Uniform,
    /// Whatever gives all classes the same total weight.
    Balanced,
    /// Pairs of label and factor; labels that are not listed get 1.
    ByLabel(Vec<(i32, f64)>),
}

/// The settings of a fit. The default is an unpruned CART tree with no limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    /// The kind of tree.
    pub algorithm: Algorithm,
    /// `None` takes the algorithm's own: entropy for ID3 and C4.5, Gini for CART, squared error for regression.
    pub criterion: Option<Criterion>,
    /// The greatest depth of a leaf; the root has depth 0.
    pub max_depth: Option<usize>,
    /// The most leaves. The split that lowers impurity most is made first.
    pub max_leaf_nodes: Option<usize>,
    /// The fewest rows that a node needs to be split.
    pub min_samples_split: usize,
    /// The fewest rows in a leaf.
    pub min_samples_leaf: usize,
    /// The least share of the total weight in a leaf, from 0 to 0.5.
    pub min_weight_fraction_leaf: f64,
    /// The least fall in impurity for a split, times the node's share of the total weight.
    pub min_impurity_decrease: f64,
    /// The least information gain, in bits, for a classifier's split or for a bisection.
    pub min_info_gain: f64,
    /// How many columns each node draws.
    pub max_features: MaxFeatures,
    /// CART: for each training row, how many synthetic rows help to choose the splits; 0 is off. A small forest
    /// labels them. The nodes' values still come from the training rows alone.
    pub guide_rows: usize,
    /// Seeds the draws of `max_features`, of `guide_rows` and of the folds of `"auto"`.
    pub seed: u64,
    /// ID3: the most intervals of a numeric column; 0 stops by the MDL rule.
    pub max_bin: usize,
    /// ID3: how the intervals are found.
    pub discretiser: Discretiser,
    /// The cost of a leaf in cost-complexity pruning; 0 is off.
    pub ccp_alpha: f64,
    /// C4.5: the confidence of pessimistic pruning, up to 0.5. Lower prunes more, and `None` does not prune.
    pub confidence: Option<f64>,
    /// C4.5: whether pruning may replace a node by its largest branch.
    pub subtree_raising: bool,
    /// Whether to fold sibling leaves that predict the same class into their parent.
    pub fold_leaves: bool,
    /// Hierarchical shrinkage: each step from a parent's value to its child's is divided by
    /// `1 + shrinkage / parent's weight`.
    pub shrinkage: f64,
    /// Factors on the weights, by class.
    pub class_weight: ClassWeight,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Cart,
            criterion: None,
            max_depth: None,
            max_leaf_nodes: None,
            min_samples_split: 2,
            min_samples_leaf: 1,
            min_weight_fraction_leaf: 0.0,
            min_impurity_decrease: 0.0,
            min_info_gain: 0.0,
            max_features: MaxFeatures::All,
            guide_rows: 0,
            seed: 0,
            max_bin: 0,
            discretiser: Discretiser::Bisection,
            ccp_alpha: 0.0,
            confidence: Some(0.25),
            subtree_raising: true,
            fold_leaves: false,
            shrinkage: 0.0,
            class_weight: ClassWeight::Uniform,
        }
    }
}

impl Params {
    /// Checks each setting's own range.
    pub fn check(&self) -> Result<()> {
        for (name, value, least) in [
            ("min_samples_split", self.min_samples_split, 2),
            ("min_samples_leaf", self.min_samples_leaf, 1),
            ("max_leaf_nodes", self.max_leaf_nodes.unwrap_or(2), 2),
        ] {
            ensure!(value >= least, Parameter, "{name} is {value}; it must be at least {least}");
        }
        for (name, value) in [
            ("min_impurity_decrease", self.min_impurity_decrease),
            ("min_info_gain", self.min_info_gain),
            ("ccp_alpha", self.ccp_alpha),
            ("shrinkage", self.shrinkage),
        ] {
            ensure!(is_amount(value), Parameter, "{name} is {value}; it must be finite and not negative");
        }
        let share = self.min_weight_fraction_leaf;
        ensure!(
            (0.0..=0.5).contains(&share),
            Parameter,
            "min_weight_fraction_leaf is {share}; it must be in [0, 0.5]"
        );
        if let Some(level) = self.confidence {
            ensure!(level > 0.0 && level <= 0.5, Parameter, "confidence is {level}; it must be in (0, 0.5]");
        }
        ensure!(
            self.max_features != MaxFeatures::Count(0),
            Parameter,
            "max_features is 0; it must be at least 1"
        );
        if let MaxFeatures::Fraction(share) = self.max_features {
            ensure!(
                share > 0.0 && share <= 1.0,
                Parameter,
                "max_features is {share}; a fraction must be in (0, 1]"
            );
        }
        if let ClassWeight::ByLabel(factors) = &self.class_weight {
            for &(label, factor) in factors {
                ensure!(
                    is_amount(factor),
                    Parameter,
                    "class_weight of label {label} is {factor}; it must be finite and not negative"
                );
            }
        }
        Ok(())
    }

    /// Checks that the settings fit together and suit the task.
    pub(crate) fn check_for(&self, classify: bool) -> Result<()> {
        self.check()?;
        let algorithm = self.algorithm.name();
        let by_entropy = matches!(self.algorithm, Algorithm::Id3 | Algorithm::C45);
        let criterion = self.criterion_for(classify);
        let task = if classify { "classification" } else { "regression" };
        ensure!(
            classify || !by_entropy,
            Parameter,
            "algorithm {algorithm} only classifies; regression takes CART or auto"
        );
        ensure!(
            classify != (criterion == Criterion::SquaredError),
            Parameter,
            "criterion {} does not apply to {task}",
            criterion.name()
        );
        ensure!(
            !by_entropy || criterion == Criterion::Entropy,
            Parameter,
            "criterion {} does not apply to {algorithm}, which uses entropy",
            criterion.name()
        );
        for (name, is_set) in [
            ("min_info_gain", self.min_info_gain > 0.0),
            ("class_weight", self.class_weight != ClassWeight::Uniform),
            ("fold_leaves", self.fold_leaves),
        ] {
            ensure!(classify || !is_set, Parameter, "{name} does not apply to {task}");
        }
        ensure!(
            !by_entropy || self.guide_rows == 0,
            Parameter,
            "guide_rows does not apply to {algorithm}; it takes CART or auto"
        );
        if self.algorithm == Algorithm::Id3 {
            ensure!(
                self.max_bin != 1,
                Parameter,
                "max_bin is 1; it must be at least 2, or 0 for the MDL rule"
            );
            ensure!(
                self.max_bin > 0 || self.discretiser == Discretiser::Bisection,
                Parameter,
                "discretiser {} needs a max_bin of at least 2",
                self.discretiser.name()
            );
        }
        Ok(())
    }

    /// The criterion in force.
    pub(crate) fn criterion_for(&self, classify: bool) -> Criterion {
        self.criterion.unwrap_or(match self.algorithm {
            _ if !classify => Criterion::SquaredError,
            Algorithm::Id3 | Algorithm::C45 => Criterion::Entropy,
            Algorithm::Cart | Algorithm::Auto => Criterion::Gini,
        })
    }
}

fn is_amount(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

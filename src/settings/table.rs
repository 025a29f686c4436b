//! The table of settings. `docs/settings.md` says how to add one.
//!
//! A model file leaves out the settings that are at their defaults, so a default here never changes.

use super::choices::Algorithm::{self, Auto, C45, Cart, Id3};
use super::choices::{ClassWeight, Discretiser, MaxFeatures, SplitChoice};
use super::setting::Range::{
    AboveZeroTo, Any, AtLeast, BetweenZeroAndOne, CountOrFraction, NotNegative, Sign, ZeroTo,
};
use super::setting::{Scope, Setting, settings};
use super::value::Field;
use crate::loss::Criterion;

settings! {
    /// The kind of tree.
    algorithm: Algorithm = Cart, Any, Scope::ALL;

    /// The measure of impurity. By default it is the algorithm's own: entropy for ID3 and C4.5, Gini for CART, and
    /// squared error for regression.
    criterion: Option<Criterion> = None, Any, Scope::ALL;

    /// The greatest depth of a leaf; the root has depth 0.
    max_depth: Option<usize> = None, AtLeast(0), Scope::ALL;

    /// The most leaves. The split that lowers impurity most is made first.
    max_leaf_nodes: Option<usize> = None, AtLeast(2), Scope::ALL;

    /// The fewest rows that a node needs to be split.
    min_samples_split: usize = 2, AtLeast(2), Scope::ALL;

    /// The fewest rows in a leaf.
    min_samples_leaf: usize = 1, AtLeast(1), Scope::ALL;

    /// The least share of the total weight in a leaf.
    min_weight_fraction_leaf: f64 = 0.0, ZeroTo(0.5), Scope::ALL;

    /// The least fall in impurity for a split, times the node's share of the total weight.
    min_impurity_decrease: f64 = 0.0, NotNegative, Scope::ALL;

    /// The least information gain, in bits, for a split or for a bisection.
    min_info_gain: f64 = 0.0, NotNegative, Scope::CLASSIFIERS.strict();

    /// How many columns each node draws to choose its split from.
    max_features: MaxFeatures = MaxFeatures::All, CountOrFraction, Scope::ALL;

    /// For each training row, how many synthetic rows help to choose the splits; 0 is off. A small forest labels
    /// them. The nodes' values still come from the training rows alone.
    guide_rows: usize = 0, AtLeast(0), Scope::ALL.under(&[Cart, Auto]).strict();

    /// How many splits a node tries, judging each by the subtree that it leads to; 0 is greedy, and 1 only refines
    /// the greedy tree. It seeks the fewest errors, or the least cost or regression loss, within the limits.
    lookahead: usize = 0, AtLeast(0), Scope::ALL.under(&[C45, Cart, Auto]).strict();

    /// Seeds the draws of `max_features`, of `splitter`, of `guide_rows` and of the folds of `"auto"`.
    seed: u64 = 0, Any, Scope::ALL;

    /// The most intervals of a numeric column, from 2; 0 stops by the MDL rule.
    max_bin: usize = 0, AtLeast(0), Scope::CLASSIFIERS.under(&[Id3]);

    /// How the intervals are found. All but bisection need a `max_bin`.
    discretiser: Discretiser = Discretiser::Bisection, Any, Scope::CLASSIFIERS.under(&[Id3]);

    /// The cost of a leaf in cost-complexity pruning; 0 is off.
    ccp_alpha: f64 = 0.0, NotNegative, Scope::ALL;

    /// The confidence of pessimistic pruning. Lower prunes more, and none does not prune. A validation set prunes in
    /// its place.
    confidence: Option<f64> = Some(0.25), AboveZeroTo(0.5), Scope::CLASSIFIERS.under(&[C45]);

    /// Whether pessimistic pruning may replace a node by its largest branch.
    subtree_raising: bool = true, Any, Scope::CLASSIFIERS.under(&[C45]).needs("confidence");

    /// Whether to fold sibling leaves that predict the same class into their parent. `"auto"` always does.
    fold_leaves: bool = false, Any, Scope::CLASSIFIERS.strict();

    /// Hierarchical shrinkage: each step from a parent's value to its child's is divided by
    /// `1 + shrinkage / parent's weight`.
    shrinkage: f64 = 0.0, NotNegative, Scope::ALL;

    /// Factors on the weights, by class.
    class_weight: ClassWeight = ClassWeight::Uniform, NotNegative, Scope::CLASSIFIERS.strict();

    /// The quantile that the criterion "quantile" predicts.
    quantile: f64 = 0.5, BetweenZeroAndOne, Scope::REGRESSION;

    /// Whether each column offers its best split or a random one. The node takes the best that is offered.
    splitter: SplitChoice = SplitChoice::Best, Any, Scope::ALL.under(&[Cart, Auto]).strict();

    /// For each column: 1 if the prediction must never fall as the column rises, -1 if it must never rise, or 0. With
    /// two classes, it holds for the probability of the second.
    monotonic_cst: Vec<f64> = Vec::new(), Sign, Scope::ALL.under(&[Cart, Auto]).strict();

    /// The cost of each decision, row after row: a row for each true class and a column for each predicted one, in
    /// the order of the classes. Each node predicts the class of least expected cost.
    cost_matrix: Vec<f64> = Vec::new(), NotNegative, Scope::CLASSIFIERS.strict();
}

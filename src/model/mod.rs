//! A fitted tree, and everything that reads it.

mod file;
mod observed;
mod outputs;

pub use observed::Observed;
pub(crate) use outputs::Output;

use crate::data::{CategoryIndexes, Schema};
use crate::error::{Result, ensure};
use crate::loss::estimates::Estimates;
use crate::loss::y::Task;
use crate::memory;
use crate::route::Router;
use crate::settings::Params;
use crate::tree::Tree;

/// How `"auto"` scored the settings that it chose, which are the model's [`params`](Model::params).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// Held-out accuracy, or the share of a regressor's loss that it saves, such as R²; at most 1. With a cost matrix,
    /// the mean cost, negated.
    pub score: f64,
    /// The number of folds, or 0 when a validation set gave the score.
    pub folds: usize,
}

/// A fitted tree. It never changes, so any number of threads may use it at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    tree: Tree,
    schema: Schema,
    classes: Vec<i32>,
    /// Empty unless there are several.
    outputs: Vec<Output>,
    params: Params,
    tuning: Option<Tuning>,
    /// By column; empty if that is not known.
    observed: Vec<Observed>,
    estimates: Estimates,
    /// By node and then by output; empty for regression.
    labels: Vec<i32>,
    router: Router,
    category_indexes: CategoryIndexes,
}

impl Model {
    /// `tree` must be well formed, and use only the columns of `schema` and the classes of `classes`.
    pub(crate) fn new(
        tree: Tree,
        schema: Schema,
        classes: Vec<i32>,
        params: Params,
        tuning: Option<Tuning>,
    ) -> Result<Self> {
        let estimates =
            Estimates::new(&tree, Task::with_labels(&classes), params.shrinkage, &params.requirements()?)?;
        Self::with_estimates(tree, schema, classes, params, tuning, estimates)
    }

    fn with_estimates(
        tree: Tree,
        schema: Schema,
        classes: Vec<i32>,
        params: Params,
        tuning: Option<Tuning>,
        estimates: Estimates,
    ) -> Result<Self> {
        let predicted = if classes.is_empty() { &[] } else { estimates.predictions() };
        let labels = memory::collect(predicted.iter().map(|&class| classes[class as usize]))?;
        let router = Router::new(&tree, schema.columns.len())?;
        Ok(Self {
            tree,
            schema,
            classes,
            params,
            tuning,
            outputs: Vec::new(),
            observed: Vec::new(),
            estimates,
            labels,
            router,
            category_indexes: CategoryIndexes::default(),
        })
    }

    /// The nodes.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The columns that it was trained on, one entry each, and the names of its classes.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// What training saw of a column; `None` in a model from a file of format version 1.
    pub fn observed(&self, column: usize) -> Option<Observed> {
        self.observed.get(column).copied()
    }

    /// `observed` has an entry for each column, or none.
    pub(crate) fn with_observed(self, observed: Vec<Observed>) -> Self {
        Self { observed, ..self }
    }

    /// The training labels in rising order, for each output in turn; empty for regression.
    pub fn classes(&self) -> &[i32] {
        &self.classes
    }

    /// Whether it predicts labels, not numbers.
    pub fn is_classifier(&self) -> bool {
        !self.classes.is_empty()
    }

    /// Fails unless the model is a classifier (`true`) or a regressor (`false`).
    #[inline]
    pub(crate) fn require_task(&self, classify: bool) -> Result<()> {
        let (is, lacks) =
            if classify { ("regressor", "labels or probabilities") } else { ("classifier", "numbers") };
        ensure!(
            self.is_classifier() == classify,
            Parameter,
            "the tree is a {is}, which does not predict {lacks}"
        );
        Ok(())
    }

    #[inline]
    pub(crate) fn router(&self) -> &Router {
        &self.router
    }

    pub(crate) fn category_indexes(&self) -> &CategoryIndexes {
        &self.category_indexes
    }

    /// The settings that it was grown with. After `"auto"`, those that were chosen.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// Whether shrinkage or monotonic constraints may have moved the nodes' values off those of their rows.
    pub fn has_adjusted_values(&self) -> bool {
        self.params.shrinkage > 0.0 || !self.params.monotonic_cst.is_empty()
    }

    /// The held-out score, if `"auto"` chose the settings.
    pub fn tuning(&self) -> Option<Tuning> {
        self.tuning
    }

    /// The depth of the deepest leaf; the root has depth 0.
    pub fn depth(&self) -> Result<usize> {
        Ok(self.tree.depths()?.into_iter().max().unwrap_or(0) as usize)
    }

    /// What a row that ends at `node` is given: the label of a classifier, or the number of a regressor. NaN if
    /// there are several outputs, which [`node_predictions`](Self::node_predictions) gives.
    #[inline]
    pub fn node_prediction(&self, node: usize) -> f64 {
        match self.node_label(node) {
            Some(label) => label.into(),
            None if self.output_count() > 1 => f64::NAN,
            None => self.estimates.predictions()[node],
        }
    }

    /// By node and then by output; empty in a regressor.
    #[inline]
    pub(crate) fn node_labels(&self) -> &[i32] {
        &self.labels
    }

    /// By node and then by output; class indices in a classifier.
    #[inline]
    pub(crate) fn node_values(&self) -> &[f64] {
        self.estimates.predictions()
    }

    /// `None` in a regressor, or with several outputs.
    #[inline]
    pub(crate) fn node_label(&self, node: usize) -> Option<i32> {
        self.labels.get(node).copied().filter(|_| self.output_count() == 1)
    }

    /// Writes the class probabilities of a row that ends at `node`. Panics unless `out` has one place a class.
    #[inline]
    pub fn node_probabilities(&self, node: usize, out: &mut [f64]) {
        assert_eq!(out.len(), self.classes.len());
        self.estimates.probabilities(&self.tree, node, out);
    }

    /// How many splits test each column.
    pub fn split_counts(&self) -> Result<Vec<usize>> {
        let mut counts = memory::zeroed(self.schema.columns.len())?;
        (0..self.tree.node_count())
            .filter_map(|node| self.tree.split(node))
            .for_each(|split| counts[split.column] += 1);
        Ok(counts)
    }

    /// Each column's share of the total fall in impurity; all 0 when nothing lowers it.
    pub fn feature_importances(&self) -> Result<Vec<f64>> {
        let tree = &self.tree;
        let cost = |node| tree.summary(node).weight * tree.summary(node).impurity;
        let mut shares = memory::filled(self.schema.columns.len(), 0.0)?;
        for node in 0..tree.node_count() {
            if let Some(split) = tree.split(node) {
                shares[split.column] += (cost(node) - tree.children(node).map(cost).sum::<f64>()).max(0.0);
            }
        }
        let total: f64 = shares.iter().sum();
        if total > 0.0 {
            shares.iter_mut().for_each(|share| *share /= total);
        }
        Ok(shares)
    }
}

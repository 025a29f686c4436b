//! A model with the names and the rounding that an export gives it.

use std::fmt::Display;

use super::names::Name;
use super::numbers::{Distinct, exact, exact_time, fixed, rounded, significant_places};
use super::options::ExportOptions;
use super::output::{joined, piece};
use super::walk::{Step, Visit, walk};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{ColumnKind, Model, Result, Split, Test, Tree};

/// Most tables have no missing values, so text and pictures state the usual case once, not at every split.
pub(super) const MISSING_NOTE: &str =
    "Unless marked, a missing value takes the first branch with the most rows.";

pub(crate) struct View<'a> {
    pub model: &'a Model,
    pub tree: &'a Tree,
    pub options: &'a ExportOptions<'a>,
    /// Whether some node's weights are not its counts of rows.
    pub is_weighted: bool,
    /// By column, the thresholds that `decimals` must keep apart.
    thresholds: Vec<Distinct>,
    /// A regressor's predictions where the export lets a row end, which the default rounding must keep apart.
    predictions: Distinct,
}

impl<'a> View<'a> {
    pub fn new(model: &'a Model, options: &'a ExportOptions<'a>) -> Result<Self> {
        let (tree, columns) = (model.tree(), model.schema().columns.len());
        for (option, names, needed, of) in [
            ("feature_names", options.feature_names, columns, "columns"),
            ("class_names", options.class_names, model.classes().len(), "classes"),
        ] {
            let given = names.map_or(needed, <[_]>::len);
            ensure!(given == needed, Shape, "{option} has {given} names, but the tree has {needed} {of}");
        }
        let is_weighted = (0..tree.node_count()).map(|node| tree.summary(node)).any(|summary| {
            summary.weight != summary.rows as f64
                || summary.classes.iter().any(|total| total.weight != total.rows as f64)
        });
        let thresholds = options.decimals.map_or(Ok(Vec::new()), |_| shown_thresholds(model, options))?;
        let predictions = Distinct::new(match options.decimals {
            None if !model.is_classifier() => shown_predictions(model, options)?,
            _ => Vec::new(),
        });
        Ok(Self { model, tree, options, is_weighted, thresholds, predictions })
    }

    pub fn column(&self, column: usize) -> Name<'a> {
        let own = self.model.schema().columns[column].name.as_str();
        match self.options.feature_names.map_or(own, |names| names[column]) {
            "" => Name::Column(column),
            name => Name::Given(name),
        }
    }

    pub fn kind(&self, column: usize) -> ColumnKind {
        self.model.schema().columns[column].kind
    }

    /// A category, or the highest level of an ordered column that is at most `code`.
    pub fn category(&self, column: usize, code: f64) -> Name<'a> {
        Name::of_code(&self.model.schema().columns[column].categories, code.floor() as i32)
    }

    /// The level in `lower < x <= upper`, if the column is ordered and there is just one.
    pub fn only_level(&self, column: usize, [lower, upper]: [f64; 2]) -> Option<Name<'a>> {
        (self.kind(column) == ColumnKind::Ordered && upper.floor() - lower.floor() == 1.0)
            .then(|| self.category(column, upper))
    }

    pub fn class(&self, class: usize) -> Name<'a> {
        match self.options.class_names {
            Some(names) => Name::Given(names[class]),
            None => Name::of_code(&self.model.schema().class_names, self.model.classes()[class]),
        }
    }

    pub fn target(&self) -> Name<'a> {
        Name::Given(match self.model.schema().target.as_str() {
            "" if self.model.is_classifier() => "class",
            "" => "value",
            name => name,
        })
    }

    /// The index of the class that `node` predicts, which shrinkage can move off the majority; `None` in a regressor.
    pub fn predicted_class(&self, node: usize) -> Option<usize> {
        self.model.classes().binary_search(&(self.model.node_prediction(node) as i32)).ok()
    }

    /// The standard deviation of a regressor's training targets at `node`; under another loss than squared error, a
    /// spread in the same units.
    pub fn deviation(&self, node: usize) -> f64 {
        let summary = self.tree.summary(node);
        match self.model.params().criterion_for(false) {
            crate::Criterion::AbsoluteError | crate::Criterion::Quantile => summary.impurity,
            crate::Criterion::Poisson => (2.0 * summary.mean * summary.impurity).max(0.0).sqrt(),
            _ => summary.impurity.max(0.0).sqrt(),
        }
    }

    /// The class's name, or the number.
    pub fn prediction(&self, node: usize) -> impl Display {
        piece(move |f| match self.predicted_class(node) {
            Some(class) => self.class(class).fmt(f),
            None => self.target_value(self.model.node_prediction(node)).fmt(f),
        })
    }

    /// A number on the scale of a regressor's target.
    pub fn target_value(&self, value: f64) -> impl Display {
        piece(move |f| match self.options.decimals {
            Some(decimals) => write!(f, "{value:.decimals$}"),
            None => {
                let least = significant_places(value, 4, self.deviation(0));
                exact(fixed(value, self.predictions.places(value, least))).fmt(f)
            }
        })
    }

    /// A threshold in its column's own terms: a number, a time, or a level, which `level` displays.
    ///
    /// A number is exact by default. A training value may lie a single bit away, so no shorter form is safe.
    pub fn threshold<D: Display>(&self, column: usize, value: f64, level: fn(Name<'a>) -> D) -> impl Display {
        piece(move |f| match (self.kind(column), self.options.decimals) {
            (ColumnKind::Ordered, _) => level(self.category(column, value)).fmt(f),
            (kind, _) if kind.is_time() => exact_time(kind, value).fmt(f),
            (_, Some(decimals)) => match self.thresholds[column].places(value, decimals as i32) as usize {
                places if places > decimals => exact(fixed(value, places as i32)).fmt(f),
                _ => write!(f, "{:.decimals$}", value + 0.0),
            },
            (_, None) => exact(value).fmt(f),
        })
    }

    pub fn statistic(&self, value: f64) -> impl Display {
        piece(move |f| match self.options.decimals {
            Some(decimals) => write!(f, "{value:.decimals$}"),
            None => exact(rounded(value, 3)).fmt(f),
        })
    }

    /// A weight or an impurity, with no zeros at its end. By default it has `digits` significant digits.
    pub fn trimmed(&self, value: f64, digits: i32) -> impl Display {
        exact(
            self.options
                .decimals
                .map_or_else(|| rounded(value, digits), |places| fixed(value, places as i32)),
        )
    }

    /// What goes before the name of a figure that the weights enter.
    pub fn weighted(&self) -> &'static str {
        if self.is_weighted { "weighted " } else { "" }
    }

    /// Whether a training row lacked a value in the column, or may have.
    pub fn had_gaps(&self, column: usize) -> bool {
        self.model.observed(column).is_none_or(|observed| observed.has_missing)
    }

    /// Whether `branch` takes the missing values of a column that had some, although [`MISSING_NOTE`] would send them
    /// elsewhere.
    pub fn is_marked_missing(&self, node: usize, split: Split, branch: usize) -> bool {
        let children = self.tree.children(node);
        let largest = || children.clone().rev().max_by_key(|&child| self.tree.summary(child).rows);
        branch == split.missing && self.had_gaps(split.column) && largest() != Some(children.start + branch)
    }

    /// A closing paragraph that lists the identifier columns, or nothing.
    pub fn unused_note(&self) -> impl Display {
        let columns = 0..self.model.schema().columns.len();
        let unused = columns.filter(|&column| self.kind(column) == ColumnKind::Identifier);
        piece(move |f| {
            if unused.clone().next().is_none() {
                return Ok(());
            }
            let names = unused.clone().map(|column| self.column(column).listed());
            writeln!(f, "\nIdentifier columns, unused: {}", joined(names, ", "))
        })
    }
}

/// By column, with 0 among them.
fn shown_thresholds(model: &Model, options: &ExportOptions) -> Result<Vec<Distinct>> {
    let mut by_column = memory::filled(model.schema().columns.len(), Vec::new())?;
    by_column.iter_mut().try_for_each(|thresholds| thresholds.try_push(0.0))?;
    walk(model.tree(), 0, options.max_depth, |step| {
        let Step::Enter(Visit { split: Some(Split { column, test, .. }), .. }) = step else { return Ok(()) };
        match test {
            Test::Threshold(threshold) => by_column[column].try_push(threshold),
            Test::Intervals(intervals) => by_column[column].try_extend(intervals.iter().flatten().copied()),
            Test::Present | Test::Categories(_) | Test::Subsets { .. } => Ok(()),
        }
    })?;
    memory::collect(by_column.into_iter().map(Distinct::new))
}

fn shown_predictions(model: &Model, options: &ExportOptions) -> Result<Vec<f64>> {
    let mut predictions = Vec::new();
    walk(model.tree(), 0, options.max_depth, |step| match step {
        Step::Enter(Visit { node, split: None, .. }) => predictions.try_push(model.node_prediction(node)),
        _ => Ok(()),
    })?;
    Ok(predictions)
}

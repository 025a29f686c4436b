//! A model with the names and the rounding that an export gives it.

use std::fmt::{self, Display, Formatter};

use super::names::Name;
use super::numbers::{Distinct, exact, exact_time, fixed, rounded, significant_places};
use super::options::ExportOptions;
use super::output::{joined, piece};
use super::walk::{Step, Visit, walk};
use crate::error::ensure;
use crate::memory::{self, TryVec};
use crate::{ColumnKind, Model, Result, Split, Summary, Test, Tree};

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
    /// By output of a regressor: the root's deviation, and the predictions where the export lets a row end, which the
    /// default rounding must keep apart.
    predictions: Vec<(f64, Distinct)>,
}

impl<'a> View<'a> {
    pub fn new(model: &'a Model, options: &'a ExportOptions<'a>) -> Result<Self> {
        let (tree, columns) = (model.tree(), model.schema().columns.len());
        let given = options.feature_names.map_or(columns, <[_]>::len);
        ensure!(
            given == columns,
            Shape,
            "feature_names has {given} names, but the tree has {columns} columns"
        );
        check_class_names(model, options)?;
        let is_weighted = (0..tree.node_count()).map(|node| tree.summary(node)).any(|summary| {
            summary.weight != summary.rows as f64
                || summary.classes.iter().any(|total| total.weight != total.rows as f64)
        });
        let thresholds = options.decimals.map_or(Ok(Vec::new()), |_| shown_thresholds(model, options))?;
        let mut view = Self { model, tree, options, is_weighted, thresholds, predictions: Vec::new() };
        if options.decimals.is_none() && !model.is_classifier() {
            let shown = tree.summary(0).each_output().zip(shown_predictions(model, options)?);
            view.predictions =
                memory::collect(shown.map(|(root, all)| (view.deviation(root), Distinct::new(all))))?;
        }
        Ok(view)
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

    /// What one output is called.
    pub fn output(&self, output: usize) -> Name<'a> {
        match self.model.outputs().get(output).map(|own| own.name.as_str()) {
            Some("") => Name::Output(output),
            Some(name) => Name::Given(name),
            None => Name::Given(match self.model.schema().target.as_str() {
                "" if self.model.is_classifier() => "class",
                "" => "value",
                name => name,
            }),
        }
    }

    /// The output's name, or a list of theirs.
    pub fn target(&self) -> impl Display {
        self.by_output(|output, f| self.write_name(self.output(output), f))
    }

    /// The index of the class that `node` predicts, which shrinkage can move off the majority; `None` in a regressor.
    pub fn predicted_class(&self, node: usize, output: usize) -> Option<usize> {
        self.model.is_classifier().then(|| self.value(node, output) as usize)
    }

    /// The class index, or the number.
    pub fn value(&self, node: usize, output: usize) -> f64 {
        self.model.node_values()[node * self.model.output_count() + output]
    }

    /// The standard deviation of a regressor's training targets in these rows; under another loss than squared error, a
    /// spread in the same units.
    pub fn deviation(&self, rows: Summary) -> f64 {
        match self.model.params().criterion_for(false) {
            crate::Criterion::AbsoluteError | crate::Criterion::Quantile => rows.impurity,
            crate::Criterion::Poisson => (2.0 * rows.mean * rows.impurity).max(0.0).sqrt(),
            _ => rows.impurity.max(0.0).sqrt(),
        }
    }

    /// The class's name or the number, or a list of them.
    pub fn prediction(&self, node: usize) -> impl Display {
        self.by_output(move |output, f| match self.predicted_class(node, output) {
            Some(class) => self.write_name(self.class(class), f),
            None => self.number(node, output).fmt(f),
        })
    }

    /// A regressor's prediction for one output.
    pub fn number(&self, node: usize, output: usize) -> impl Display {
        self.target_value(self.value(node, output), output)
    }

    /// What `write` gives for the one output, or `[a, b]` for several.
    fn by_output(&self, write: impl Fn(usize, &mut Formatter) -> fmt::Result) -> impl Display {
        piece(move |f| match self.model.output_count() {
            1 => write(0, f),
            count => {
                let write = &write;
                write!(f, "[{}]", joined((0..count).map(|output| piece(move |f| write(output, f))), ", "))
            }
        })
    }

    fn write_name(&self, name: Name, f: &mut Formatter) -> fmt::Result {
        if self.model.output_count() > 1 { name.counted().fmt(f) } else { name.fmt(f) }
    }

    /// A number on the scale of a regressor's target.
    pub fn target_value(&self, value: f64, output: usize) -> impl Display {
        piece(move |f| match self.options.decimals {
            Some(decimals) => write!(f, "{value:.decimals$}"),
            None => {
                let (deviation, predictions) = &self.predictions[output];
                exact(fixed(value, predictions.places(value, significant_places(value, 4, *deviation))))
                    .fmt(f)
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

/// Spare names at the end are ignored, unless the list looks like one of classes that training did not all have.
fn check_class_names(model: &Model, options: &ExportOptions) -> Result<()> {
    let (Some(names), classes) = (options.class_names, model.classes()) else { return Ok(()) };
    let (given, needed) = (names.len(), classes.len());
    ensure!(given >= needed, Shape, "class_names has {given} names, but the tree has {needed} classes");
    let listed_at = |&label: &i32| match Name::of_code(&model.schema().class_names, label) {
        Name::Given(own) => names.iter().position(|&name| name == own),
        _ => usize::try_from(label).ok().filter(|&label| label < given),
    };
    let places = classes.iter().map(listed_at);
    ensure!(
        given == needed || places.clone().any(|place| place.is_none()) || places.flatten().eq(0..needed),
        Shape,
        "class_names has {given} names, but the tree has {needed} classes, and the spare names may not be the last; \
         give one for each class that training had"
    );
    Ok(())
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

/// By output.
fn shown_predictions(model: &Model, options: &ExportOptions) -> Result<Vec<Vec<f64>>> {
    let mut predictions = memory::filled(model.output_count(), Vec::new())?;
    walk(model.tree(), 0, options.max_depth, |step| match step {
        Step::Enter(Visit { node, split: None, .. }) => predictions
            .iter_mut()
            .zip(model.node_predictions(node))
            .try_for_each(|(all, own)| all.try_push(own)),
        _ => Ok(()),
    })?;
    Ok(predictions)
}

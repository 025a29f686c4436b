//! A model with the names and the rounding that an export gives it.

use std::fmt::{self, Display, Formatter};

use super::ExportOptions;
use super::numbers::{exact, rounded};
use super::output::{escaped, is_unprintable, piece};
use crate::error::ensure;
use crate::{Model, Result, Split, Tree};

const MAX_DECIMALS: usize = 100;

/// What a column, a category or a class is called. It displays on one line.
#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Given(&'a str),
    Column(usize),
    Code(i32),
}

impl<'a> Name<'a> {
    fn of_code(names: &'a [String], code: i32) -> Self {
        let name = usize::try_from(code).ok().and_then(|index| names.get(index));
        name.map_or(Self::Code(code), |name| Self::Given(name))
    }

    /// In quotes if it could be misread in a list.
    pub fn listed(self) -> impl Display {
        piece(move |f| match self {
            Self::Given(text) if text.contains([',', '{', '}']) => quote(text, f),
            _ => self.fmt(f),
        })
    }

    /// With its line breaks and no quotes, for a picture.
    pub fn drawn(self) -> impl Display {
        piece(move |f| match self {
            Self::Given(text) if !text.is_empty() => escaped(text, |c| c != '\n' && is_unprintable(c)).fmt(f),
            _ => self.fmt(f),
        })
    }
}

impl Display for Name<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_unclear = |text: &str| {
            text.is_empty() || text.trim() != text || text.starts_with('"') || text.contains(is_unprintable)
        };
        match *self {
            Self::Given(text) if is_unclear(text) => quote(text, f),
            Self::Given(text) => f.write_str(text),
            Self::Column(index) => write!(f, "x[{index}]"),
            Self::Code(code) => write!(f, "{code}"),
        }
    }
}

fn quote(text: &str, f: &mut Formatter) -> fmt::Result {
    write!(f, "\"{}\"", escaped(text, |c| matches!(c, '"' | '\\') || is_unprintable(c)))
}

pub(super) struct View<'a> {
    pub model: &'a Model,
    pub tree: &'a Tree,
    pub options: &'a ExportOptions<'a>,
}

impl<'a> View<'a> {
    pub fn new(model: &'a Model, options: &'a ExportOptions<'a>) -> Result<Self> {
        for (option, names, needed, of) in [
            ("feature_names", options.feature_names, model.schema().columns.len(), "columns"),
            ("class_names", options.class_names, model.classes().len(), "classes"),
        ] {
            let given = names.map_or(needed, <[_]>::len);
            ensure!(given == needed, Shape, "{option} has {given} names, but the tree has {needed} {of}");
        }
        let decimals = options.decimals.unwrap_or(0);
        ensure!(
            decimals <= MAX_DECIMALS,
            Parameter,
            "decimals is {decimals}; it must be at most {MAX_DECIMALS}"
        );
        Ok(Self { model, tree: model.tree(), options })
    }

    pub fn column(&self, column: usize) -> Name<'a> {
        let own = self.model.schema().columns[column].name.as_str();
        match self.options.feature_names.map_or(own, |names| names[column]) {
            "" => Name::Column(column),
            name => Name::Given(name),
        }
    }

    pub fn category(&self, column: usize, code: f64) -> Name<'a> {
        Name::of_code(&self.model.schema().columns[column].categories, code as i32)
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

    /// The share of the training weight at `node` that is of `class`.
    pub fn share(&self, node: usize, class: usize) -> f64 {
        let summary = self.tree.summary(node);
        let total = summary.classes.iter().find(|total| total.class == class);
        total.map_or(0.0, |total| (total.weight / summary.weight).min(1.0))
    }

    /// The standard deviation of a regressor's training targets at `node`.
    pub fn deviation(&self, node: usize) -> f64 {
        self.tree.summary(node).impurity.max(0.0).sqrt()
    }

    /// The class's name, or the number.
    pub fn prediction(&self, node: usize) -> impl Display {
        piece(move |f| match self.predicted_class(node) {
            Some(class) => self.class(class).fmt(f),
            None => {
                let value = self.model.node_prediction(node);
                self.number(value, rounded(value, 4, self.deviation(0))).fmt(f)
            }
        })
    }

    pub fn threshold(&self, value: f64) -> impl Display {
        self.number(value, value)
    }

    pub fn statistic(&self, value: f64) -> impl Display {
        self.number(value, rounded(value, 3, 0.0))
    }

    fn number(&self, value: f64, by_default: f64) -> impl Display {
        piece(move |f| match self.options.decimals {
            Some(decimals) => write!(f, "{value:.decimals$}"),
            None => exact(by_default).fmt(f),
        })
    }

    /// Whether `branch` takes the missing values although [`MISSING_NOTE`] would send them elsewhere.
    pub fn is_marked_missing(&self, node: usize, split: Split, branch: usize) -> bool {
        let children = self.tree.children(node);
        let largest = || children.clone().rev().max_by_key(|&child| self.tree.summary(child).rows);
        branch == split.missing && largest() != Some(children.start + branch)
    }
}

/// Most tables have no missing values, so text and pictures state the usual case once, not at every split.
pub(super) const MISSING_NOTE: &str =
    "Unless marked, a missing value takes the first branch with the most rows.";

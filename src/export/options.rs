//! The formats, and what a caller may change in each.

use std::str::FromStr;

use crate::error::ensure;
use crate::named::named_enum;
use crate::{Error, Result};

const MAX_DECIMALS: usize = 100;
const MAX_SPACING: usize = 100;

/// What [`Model::export`](crate::Model::export) writes. It parses from its name, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    /// An indented tree.
    Text,
    /// An if/then rule for each place where a row can end.
    Rules,
    /// A Graphviz graph, coloured by prediction.
    Dot,
    /// Every node, for other programs.
    Json,
    /// A stand-alone C99 function.
    C,
    /// One expression for SQLite, DuckDB and PostgreSQL.
    Sql,
}

impl ExportFormat {
    /// Every format.
    pub const ALL: [Self; 6] = [Self::Text, Self::Rules, Self::Dot, Self::Json, Self::C, Self::Sql];

    /// The name that `parse` reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Rules => "rules",
            Self::Dot => "dot",
            Self::Json => "json",
            Self::C => "c",
            Self::Sql => "sql",
        }
    }
}

impl FromStr for ExportFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::Parameter(format!("unknown export format {text:?}; expected one of {names}"))
        })
    }
}

named_enum!(
    /// The nodes of a picture that say what their id and their impurity are, as in `gini = 0.5`.
    NodeLabels, "label", {
        /// Every node.
        All = "all",
        /// The root alone.
        Root = "root",
        /// No node.
        None = "none",
    }
);

/// Changes to what an export shows. The default is the whole tree, with the model's own names.
#[derive(Clone, Copy, Debug)]
pub struct ExportOptions<'a> {
    /// Text, rules and DOT: nodes at this depth stand in for their subtrees; the root has depth 0.
    pub max_depth: Option<usize>,
    /// A name for each column.
    pub feature_names: Option<&'a [&'a str]>,
    /// A name for each of [`Model::classes`](crate::Model::classes), in that order.
    pub class_names: Option<&'a [&'a str]>,
    /// The name of the C function, in place of `predict`.
    pub function_name: Option<&'a str>,
    /// C: the function uses `float`, and no `double`.
    pub single_precision: bool,
    /// C: a classifier's function also writes the probability of each class.
    pub probabilities: bool,
    /// Text, rules and DOT: rounds numbers to this many decimal places. A threshold takes more where it would
    /// otherwise look like 0, or like another threshold of its column.
    pub decimals: Option<usize>,
    /// Text: the spaces after each bar of the indentation; 3 by default.
    pub spacing: usize,
    /// Text: lists the weight of every class at each node of a classifier.
    pub show_weights: bool,
    /// DOT: the nodes that name their id and their impurity.
    pub label: NodeLabels,
    /// DOT: colours each node by its prediction; on by default.
    pub filled: bool,
    /// DOT: shows each node's impurity.
    pub impurity: bool,
    /// DOT: shows each node's index.
    pub node_ids: bool,
    /// DOT: shows shares of rows in place of counts.
    pub proportion: bool,
    /// DOT: draws from left to right.
    pub rotate: bool,
    /// DOT: whether boxes have round corners; by default, only leaves do.
    pub rounded: Option<bool>,
    /// DOT: draws the leaves in one line.
    pub leaves_parallel: bool,
    /// DOT: writes `≤` for `<=`.
    pub special_characters: bool,
    /// DOT: the font, in place of Helvetica.
    pub fontname: Option<&'a str>,
}

impl Default for ExportOptions<'_> {
    fn default() -> Self {
        Self {
            max_depth: None,
            feature_names: None,
            class_names: None,
            function_name: None,
            single_precision: false,
            probabilities: false,
            decimals: None,
            spacing: 3,
            show_weights: false,
            label: NodeLabels::All,
            filled: true,
            impurity: false,
            node_ids: false,
            proportion: false,
            rotate: false,
            rounded: None,
            leaves_parallel: false,
            special_characters: false,
            fontname: None,
        }
    }
}

impl ExportOptions<'_> {
    /// Refuses a value that is out of range, or that `format` would ignore.
    pub(super) fn check(&self, format: ExportFormat) -> Result<()> {
        self.check_for(format.name(), Some(format))
    }

    /// With no `format`, only names may be given.
    pub(super) fn check_for(&self, export: &str, format: Option<ExportFormat>) -> Result<()> {
        use ExportFormat::{C, Dot, Rules, Text};
        let plain = Self::default();
        let changes: [(_, _, &[_]); 16] = [
            ("max_depth", self.max_depth != plain.max_depth, &[Text, Rules, Dot]),
            ("decimals", self.decimals != plain.decimals, &[Text, Rules, Dot]),
            ("single_precision", self.single_precision != plain.single_precision, &[C]),
            ("probabilities", self.probabilities != plain.probabilities, &[C]),
            ("spacing", self.spacing != plain.spacing, &[Text]),
            ("show_weights", self.show_weights != plain.show_weights, &[Text]),
            ("label", self.label != plain.label, &[Dot]),
            ("filled", self.filled != plain.filled, &[Dot]),
            ("impurity", self.impurity != plain.impurity, &[Dot]),
            ("node_ids", self.node_ids != plain.node_ids, &[Dot]),
            ("proportion", self.proportion != plain.proportion, &[Dot]),
            ("rotate", self.rotate != plain.rotate, &[Dot]),
            ("rounded", self.rounded != plain.rounded, &[Dot]),
            ("leaves_parallel", self.leaves_parallel != plain.leaves_parallel, &[Dot]),
            ("special_characters", self.special_characters != plain.special_characters, &[Dot]),
            ("fontname", self.fontname != plain.fontname, &[Dot]),
        ];
        for (name, is_changed, formats) in changes {
            ensure!(
                !is_changed || format.is_some_and(|format| formats.contains(&format)),
                Parameter,
                "{name} does not apply to the {export} export"
            );
        }
        for (name, value, least, most) in [
            ("decimals", self.decimals.unwrap_or(0), 0, MAX_DECIMALS),
            ("spacing", self.spacing, 1, MAX_SPACING),
        ] {
            ensure!(
                (least..=most).contains(&value),
                Parameter,
                "{name} is {value}; it must be at least {least} and at most {most}"
            );
        }
        Ok(())
    }
}

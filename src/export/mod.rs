//! A model as text, rules, DOT, JSON or C.

use std::str::FromStr;

use crate::{Error, Model, Result};

/// What [`Model::export`] writes. It parses from its name, in any letter case.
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
}

impl ExportFormat {
    /// Every format.
    pub const ALL: [Self; 5] = [Self::Text, Self::Rules, Self::Dot, Self::Json, Self::C];

    /// The name that `parse` reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Rules => "rules",
            Self::Dot => "dot",
            Self::Json => "json",
            Self::C => "c",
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

/// Changes to what an export shows. The default is the whole tree, with the model's own names.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExportOptions<'a> {
    /// Nodes at this depth stand in for their subtrees; the root has depth 0.
    pub max_depth: Option<usize>,
    /// A name for each column.
    pub feature_names: Option<&'a [&'a str]>,
    /// A name for each of [`Model::classes`], in that order.
    pub class_names: Option<&'a [&'a str]>,
    /// The name of the C function, in place of `predict`.
    pub function_name: Option<&'a str>,
    /// Rounds the numbers of text, rules and DOT, thresholds too, to this many decimal places.
    pub decimals: Option<usize>,
}

/// What a picture shows of one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeDrawing {
    /// Plain text of several lines.
    pub label: String,
    /// The text on the branch to each child.
    pub branches: Vec<String>,
    /// Red, green and blue; light enough for black text.
    pub fill: [u8; 3],
}

impl Model {
    /// The whole tree in `format`.
    pub fn export(&self, format: ExportFormat) -> Result<String> {
        self.export_with(format, &ExportOptions::default())
    }

    /// The tree in `format`, as `options` say.
    pub fn export_with(&self, _format: ExportFormat, _options: &ExportOptions) -> Result<String> {
        unimplemented!()
    }

    /// The texts and the colour that DOT gives `node`. The depth limit of `options` is left to the caller.
    pub fn node_drawing(&self, _node: usize, _options: &ExportOptions) -> Result<NodeDrawing> {
        unimplemented!()
    }
}

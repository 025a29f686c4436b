//! A model as text, rules, DOT, JSON or C.

mod c;
mod condition;
mod dot;
mod drawing;
mod json;
mod numbers;
mod output;
mod rules;
mod text;
mod view;
mod walk;

use std::str::FromStr;

pub use drawing::NodeDrawing;
use output::Output;
use view::View;

use crate::error::ensure;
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
    /// Text, rules and DOT: nodes at this depth stand in for their subtrees; the root has depth 0.
    pub max_depth: Option<usize>,
    /// A name for each column.
    pub feature_names: Option<&'a [&'a str]>,
    /// A name for each of [`Model::classes`], in that order.
    pub class_names: Option<&'a [&'a str]>,
    /// The name of the C function, in place of `predict`.
    pub function_name: Option<&'a str>,
    /// Text, rules and DOT: rounds thresholds and statistics to this many decimal places.
    pub decimals: Option<usize>,
}

impl Model {
    /// The whole tree in `format`.
    pub fn export(&self, format: ExportFormat) -> Result<String> {
        self.export_with(format, &ExportOptions::default())
    }

    /// The tree in `format`, as `options` say. JSON and C are always whole and exact, so they refuse a depth limit
    /// and rounding.
    pub fn export_with(&self, format: ExportFormat, options: &ExportOptions) -> Result<String> {
        let is_exact = matches!(format, ExportFormat::Json | ExportFormat::C);
        for (name, value) in [("max_depth", options.max_depth), ("decimals", options.decimals)] {
            ensure!(
                !is_exact || value.is_none(),
                Parameter,
                "{name} does not apply to the {} export, which is always whole and exact",
                format.name()
            );
        }
        let write = match format {
            ExportFormat::Text => text::write,
            ExportFormat::Rules => rules::write,
            ExportFormat::Dot => dot::write,
            ExportFormat::Json => json::write,
            ExportFormat::C => c::write,
        };
        let mut out = Output::default();
        write(&mut out, &View::new(self, options)?)?;
        Ok(out.text)
    }

    /// The texts and the colour that DOT gives `node`. The depth limit of `options` is left to the caller.
    pub fn node_drawing(&self, node: usize, options: &ExportOptions) -> Result<NodeDrawing> {
        let count = self.tree().node_count();
        ensure!(node < count, Parameter, "node is {node}, but the tree has {count} nodes");
        NodeDrawing::new(&View::new(self, options)?, node)
    }
}

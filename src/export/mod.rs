//! A model as text, rules, DOT, JSON, C, SQL or ONNX.
//!
//! Each format has a file. They share a `View`, which names and rounds; `condition`, which words a split; and
//! `statistics`, which words a node's training rows.

mod c;
mod colours;
mod condition;
mod dot;
mod drawing;
mod interface;
mod json;
mod names;
mod numbers;
mod onnx;
mod options;
mod output;
mod rules;
mod sql;
mod statistics;
mod text;
mod view;
mod walk;

pub use colours::BarPart;
pub use drawing::NodeDrawing;
pub use options::{ExportFormat, ExportOptions, NodeLabels};
use output::Output;
pub(crate) use {
    condition::Condition,
    names::Name,
    numbers::{exact, exact_time},
    output::{joined, piece, to_string},
    rules::{Rule as PathRule, for_each_rule},
    view::View,
    walk::{Step, walk},
};

use crate::error::ensure;
use crate::{Model, Result, memory};

impl Model {
    /// The whole tree in `format`.
    pub fn export(&self, format: ExportFormat) -> Result<String> {
        self.export_with(format, &ExportOptions::default())
    }

    /// The tree in `format`, as `options` say. A style that does not apply to the format is an error, and so are a
    /// depth limit and rounding in JSON, C and SQL, which are always whole and exact.
    pub fn export_with(&self, format: ExportFormat, options: &ExportOptions) -> Result<String> {
        options.check(format)?;
        let write = match format {
            ExportFormat::Text => text::write,
            ExportFormat::Rules => rules::write,
            ExportFormat::Dot => dot::write,
            ExportFormat::Json => json::write,
            ExportFormat::C => c::write,
            ExportFormat::Sql => sql::write,
        };
        let mut out = Output::default();
        write(&mut out, &View::new(self, options)?)?;
        Ok(out.text)
    }

    /// The bytes of an ONNX file. Of the `options`, only the names of columns and classes apply.
    pub fn to_onnx(&self, options: &ExportOptions) -> Result<Vec<u8>> {
        options.check_for("ONNX", None)?;
        onnx::model(&View::new(self, options)?)
    }

    /// The texts and the colour that DOT gives each of `nodes`. Layout, shapes and the font are left to the caller.
    ///
    /// A call reads the whole tree, to choose the digits that tell its numbers apart.
    pub fn node_drawings(&self, nodes: &[usize], options: &ExportOptions) -> Result<Vec<NodeDrawing>> {
        options.check(ExportFormat::Dot)?;
        let view = View::new(self, options)?;
        let mut drawings = memory::with_capacity(nodes.len())?;
        for &node in nodes {
            self.require_node(node)?;
            drawings.push(NodeDrawing::new(&view, node)?);
        }
        Ok(drawings)
    }

    /// [`node_drawings`](Self::node_drawings) for one node.
    pub fn node_drawing(&self, node: usize, options: &ExportOptions) -> Result<NodeDrawing> {
        Ok(self.node_drawings(&[node], options)?.remove(0))
    }

    /// The bar of a node's classes, from left to right: at most 10, and then the rest in grey. Empty in a regressor.
    pub fn node_bar(&self, node: usize) -> Result<Vec<BarPart>> {
        self.require_node(node)?;
        colours::bar(self.tree(), node)
    }

    fn require_node(&self, node: usize) -> Result<()> {
        let count = self.tree().node_count();
        ensure!(node < count, Parameter, "node is {node}, but the tree has {count} nodes");
        Ok(())
    }
}

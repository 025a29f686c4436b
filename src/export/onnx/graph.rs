//! The graph: inputs to a matrix of doubles, that to each row's last node, and the node to its answers.

use super::ensemble::Ensemble;
use super::proto::{Attribute, Graph, ML, STANDARD, Tensor, Type};
use crate::error::ensure;
use crate::export::interface::{Labels, Spellings, column_names, is_boolean};
use crate::export::output::to_string;
use crate::export::view::View;
use crate::memory::{self, TryVec};
use crate::{Column, ColumnKind, Result};

/// The size of the largest message that Protocol Buffers reads.
const MAX_BYTES: usize = i32::MAX as usize;

pub(in crate::export) fn model(view: &View) -> Result<Vec<u8>> {
    let columns = &view.model.schema().columns;
    check_size(view.tree.node_count().saturating_mul(size_of::<f64>() * view.model.classes().len()))?;
    let mut builder = Builder { view, graph: Graph::default(), taken: Vec::new() };
    let mut features = memory::collect(0..columns.len())?;
    let matrix = if columns.iter().any(is_text) {
        builder.add_columns(&mut features)?
    } else {
        builder.graph.input("X", Type::Double, columns.len())?;
        memory::string("X")?
    };
    let (ends, flat, shape) = (builder.name("ends")?, builder.name("flat_ends")?, builder.name("flat")?);
    let nodes = builder.name("nodes")?;
    let graph = &mut builder.graph;
    Ensemble::new(view.tree, &features)?.add_to(graph, &matrix, &ends)?;
    graph.constant(&shape, Tensor::Integers(&[-1]), None)?;
    graph.node((STANDARD, "Reshape"), &[&ends, &shape], &flat, &[])?;
    graph.node((STANDARD, "Cast"), &[&flat], &nodes, &[("to", Attribute::Integer(Type::Int64 as i64))])?;
    builder.add_outputs(&nodes)?;
    let bytes = builder.graph.into_model()?;
    check_size(bytes.len())?;
    Ok(bytes)
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, Limit, "the tree is too large for ONNX, whose files hold 2 GiB; prune it");
    Ok(())
}

fn is_text(column: &Column) -> bool {
    column.has_names() && !is_boolean(column)
}

struct Builder<'a> {
    view: &'a View<'a>,
    graph: Graph,
    /// The columns' names, sorted, if they name the inputs.
    taken: Vec<String>,
}

impl Builder<'_> {
    /// `wanted`, with as many underscores after it as keep it apart from the inputs.
    fn name(&self, wanted: &str) -> Result<String> {
        let mut name = memory::string(wanted)?;
        while self.taken.binary_search(&name).is_ok() {
            name = memory::joined(&[&name, "_"])?;
        }
        Ok(name)
    }

    /// Adds an input for each column but the identifiers, and returns the matrix in which `features` are their places.
    fn add_columns(&mut self, features: &mut [usize]) -> Result<String> {
        let columns = &self.view.model.schema().columns;
        let is_read = |index: usize| columns[index].kind != ColumnKind::Identifier;
        let names = column_names(self.view, is_read, |_| ())?;
        self.taken = memory::strings(&names)?;
        self.taken.sort_unstable();
        let mut parts = Vec::new();
        for (index, name) in names.into_iter().enumerate().filter(|&(index, _)| is_read(index)) {
            features[index] = parts.len();
            if is_text(&columns[index]) {
                let codes = self.name(&to_string(format_args!("codes_{index}"))?)?;
                self.add_text_input(&columns[index], &name, &codes)?;
                parts.try_push(codes)?;
            } else {
                self.graph.input(&name, Type::Double, 1)?;
                parts.try_push(name)?;
            }
        }
        let matrix = self.name("X")?;
        self.graph.node((STANDARD, "Concat"), &parts, &matrix, &[("axis", Attribute::Integer(1))])?;
        Ok(matrix)
    }

    fn add_text_input(&mut self, column: &Column, name: &str, output: &str) -> Result<()> {
        let Spellings { by_code, missing } = Spellings::new(column)?;
        let unseen = if column.kind == ColumnKind::Ordered { f64::NAN } else { by_code.len() as f64 };
        let (mut texts, mut codes) = (memory::strings(&missing)?, memory::filled(missing.len(), f64::NAN)?);
        for (code, spellings) in by_code.into_iter().enumerate() {
            texts.try_extend(spellings)?;
            codes.try_resize(texts.len(), code as f64)?;
        }
        let attributes = [
            ("keys_strings", Attribute::Texts(&texts)),
            ("values_tensor", Attribute::Tensor(Tensor::Doubles(&codes))),
            ("default_tensor", Attribute::Tensor(Tensor::Doubles(&[unseen]))),
        ];
        self.graph.input(name, Type::String, 1)?;
        self.graph.node((ML, "LabelEncoder"), &[name], output, &attributes)
    }

    fn add_outputs(&mut self, nodes: &str) -> Result<()> {
        let (view, all) = (self.view, 0..self.view.tree.node_count());
        let (values, outputs) =
            (view.model.node_values(), Some(view.model.output_count()).filter(|&count| count > 1));
        if !view.model.is_classifier() {
            return self.add_output("value", Tensor::Doubles(values), outputs, nodes);
        }
        let classes = memory::collect(values.iter().map(|&class| class as i64))?;
        let class = self.add_lookup("class", Tensor::Integers(&classes), outputs, nodes)?;
        let labels = Labels::new(view)?;
        let labels = match &labels {
            Labels::Booleans(labels) => Tensor::Booleans(labels),
            Labels::Integers(labels) => Tensor::Integers(labels),
            Labels::Texts(labels) => Tensor::Texts(labels),
        };
        let label = self.add_lookup("label", labels, None, &class)?;
        self.graph.output(&label, labels.type_and_len().0, outputs)?;
        let width = view.model.classes().len();
        let mut shares = memory::zeroed(all.len() * width)?;
        all.zip(shares.chunks_exact_mut(width))
            .for_each(|(node, out)| view.model.node_probabilities(node, out));
        self.add_output("probabilities", Tensor::Doubles(&shares), Some(width), nodes)
    }

    fn add_output(&mut self, wanted: &str, table: Tensor, width: Option<usize>, indices: &str) -> Result<()> {
        let name = self.add_lookup(wanted, table, width, indices)?;
        self.graph.output(&name, table.type_and_len().0, width)
    }

    /// Returns the name of the rows of `table` at `indices`.
    fn add_lookup(
        &mut self,
        wanted: &str,
        table: Tensor,
        width: Option<usize>,
        indices: &str,
    ) -> Result<String> {
        let (name, constant) = (self.name(wanted)?, self.name(&memory::joined(&[wanted, "_table"])?)?);
        self.graph.constant(&constant, table, width)?;
        self.graph.node((STANDARD, "Gather"), &[constant.as_str(), indices], &name, &[])?;
        Ok(name)
    }
}

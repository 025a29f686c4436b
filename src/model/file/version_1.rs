//! Reads the files of release 0.1, and works out what they did not store.

use super::bytes::Reader;
use super::{damaged, metadata, nodes, valid};
use crate::data::{ColumnKind, Schema};
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::loss::y::Task;
use crate::memory::{self, TryVec};
use crate::model::Model;
use crate::settings::{ClassWeight, Params};
use crate::tree::{ClassTotal, Summary, Tree};

/// The JSON parser cannot report a failed allocation, so it is only given short texts.
const MAX_PARAMS_LEN: usize = 1 << 14;

pub(super) fn read(mut input: Reader) -> Result<Model> {
    let input = &mut input;
    let columns = metadata::read_columns(input, |input| {
        Ok(if input.flag()? { ColumnKind::Categorical } else { ColumnKind::Numeric })
    })?;
    let mut schema = Schema { columns, ..Schema::default() };
    let classes = metadata::read_target(input, &mut schema)?;
    take_label_type(&mut schema, &classes);
    let params = read_params(input)?;
    let tuning = if input.flag()? { Some(metadata::read_tuning(input)?) } else { None };
    let tree = nodes::read(input, &schema, metadata::Answers::new(&classes, &[])?, |input| {
        Ok(ClassTotal { class: input.get()?, weight: input.get()?, rows: 0 })
    })?;
    valid!(input.is_empty(), "there are bytes after the last node");
    let tree = with_class_rows(&tree, &params)?;
    let estimates = Estimates::with_uneven_ties(&tree, Task::with_labels(&classes), params.shrinkage)?;
    Model::with_estimates(tree, schema, classes, params, tuning, estimates)
}

/// Python kept the type of labels that were not text in a spare class name, after those of the labels.
fn take_label_type(schema: &mut Schema, classes: &[i32]) {
    const PREFIX: &str = "dtype=";
    let spare = schema.class_names.len().saturating_sub(1);
    let is_spare = !classes.is_empty()
        && classes.iter().all(|&label| usize::try_from(label).is_ok_and(|label| label < spare));
    if let Some(mut name) = schema.class_names.pop_if(|name| is_spare && name.starts_with(PREFIX)) {
        name.drain(..PREFIX.len());
        schema.label_type = name;
    }
}

fn read_params(input: &mut Reader) -> Result<Params> {
    let json = input.text()?;
    valid!(json.len() <= MAX_PARAMS_LEN, "its parameters take {} bytes", json.len());
    let mut params: Params =
        serde_json::from_str(json).map_err(|error| damaged(format_args!("in its parameters, {error}")))?;
    if let ClassWeight::ByLabel(factors) = &mut params.class_weight {
        *factors = metadata::read_factors(input)?;
    }
    params.check().map_err(|error| damaged(format_args!("in its parameters, {error}")))?;
    Ok(params)
}

/// A copy with the rows of each class where the weights tell them: in a pure node, or if the tree had no weights.
fn with_class_rows(tree: &Tree, params: &Params) -> Result<Tree> {
    let nodes = 0..tree.node_count();
    let counts_rows = |Summary { rows, weight, classes, .. }| {
        let weights = classes.iter().map(|total: &ClassTotal| total.weight);
        weight == rows as f64
            && weights.clone().all(|weight| weight.fract() == 0.0)
            && weights.sum::<f64>() == weight
    };
    // Balanced class weights keep the total, and may well be whole.
    let is_unweighted = params.class_weight == ClassWeight::Uniform
        && nodes.clone().all(|node| counts_rows(tree.summary(node)));
    let (mut copy, mut totals) = (Tree::default(), Vec::new());
    for node in nodes {
        let summary = tree.summary(node);
        totals.clear();
        totals.try_extend(summary.classes.iter().map(|&total| match summary.classes.len() {
            1 => ClassTotal { rows: summary.rows, ..total },
            _ if is_unweighted => ClassTotal { rows: total.weight as usize, ..total },
            _ => total,
        }))?;
        copy.push(Summary { classes: &totals, ..summary })?;
    }
    // Depth first, as a file of any version is read, so that the trees compare equal.
    let mut pending = memory::filled(1, 0)?;
    while let Some(node) = pending.pop() {
        let Some(split) = tree.split(node) else { continue };
        copy.set_split(node, split, tree.children(node).start)?;
        pending.try_extend(tree.children(node).rev())?;
    }
    Ok(copy)
}

//! What each node predicts.

use super::bytes::{Reader, Writer};
use super::metadata::Answers;
use super::{unsupported, valid};
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::tree::Tree;

/// The kinds of vector that follow the predictions.
const NO_VECTOR: u8 = 0;
const PRESENT_CLASSES: u8 = 1;
const ALL_CLASSES: u8 = 2;

/// How far a node's probabilities may sum from 1. Shrinkage adds up the rounding along a path.
const SUM_TOLERANCE: f64 = 1e-3;

/// Checks the values as [`read`] does, so that a faulty one is found before it replaces a good file.
pub(super) fn write(out: &mut Writer, estimates: &Estimates, answers: Answers) -> Result<()> {
    check(estimates, answers)?;
    out.put(estimates.outputs)?;
    out.put(match answers.classes {
        0 => NO_VECTOR,
        _ if estimates.starts.is_empty() => ALL_CLASSES,
        _ => PRESENT_CLASSES,
    })?;
    out.reals(&estimates.predictions)?;
    out.reals(&estimates.probabilities)
}

pub(super) fn read(input: &mut Reader, tree: &Tree, answers: Answers) -> Result<Estimates> {
    let (outputs, kind): (usize, u8) = (input.get()?, input.get()?);
    valid!(outputs == answers.class_ranges().len(), "it has values for {outputs} outputs");
    let (nodes, classes) = (tree.node_count(), answers.classes);
    let (starts, count) = match kind {
        NO_VECTOR => (Vec::new(), 0),
        PRESENT_CLASSES => {
            let starts = Estimates::starts_of(tree)?;
            let count = starts[nodes] as usize;
            (starts, count)
        }
        ALL_CLASSES => (Vec::new(), nodes.saturating_mul(classes)),
        _ => return Err(unsupported(format_args!("unknown value kind {kind}"))),
    };
    valid!((kind == NO_VECTOR) == (classes == 0), "values of kind {kind} do not suit {classes} classes");
    let estimates = Estimates {
        outputs,
        predictions: input.reals(nodes * outputs)?,
        probabilities: input.reals(count)?,
        starts,
    };
    check(&estimates, answers)?;
    Ok(estimates)
}

fn check(estimates: &Estimates, answers: Answers) -> Result<()> {
    let classes = answers.classes;
    for (node, predictions) in estimates.predictions.chunks_exact(estimates.outputs).enumerate() {
        for (&prediction, own) in predictions.iter().zip(answers.class_ranges()) {
            let is_class = own.contains(&(prediction as usize)) && prediction as usize as f64 == prediction;
            valid!(
                if classes == 0 { prediction.is_finite() } else { is_class },
                "node {node} predicts {prediction:?}"
            );
        }
        let shares = &estimates.probabilities[estimates.range(node, classes)];
        let is_whole = (shares.iter().sum::<f64>() / estimates.outputs as f64 - 1.0).abs() < SUM_TOLERANCE;
        valid!(
            classes == 0 || is_whole && shares.iter().all(|&share| share >= 0.0),
            "node {node} has probabilities that are negative or do not make up 1"
        );
    }
    Ok(())
}

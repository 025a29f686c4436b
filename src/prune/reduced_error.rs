//! Reduced-error pruning (Quinlan, 1987), for classes and for numbers.

use super::ROUNDING;
use super::summaries::{Summaries, loss};
use crate::data::Sample;
use crate::model::Estimates;
use crate::workers::Workers;
use crate::{Result, Tree, memory};

/// Replaces, from the bottom up, each subtree that does no better on `validation` than a leaf.
pub(crate) fn reduced_error(
    tree: &Tree,
    validation: &Sample,
    shrinkage: f64,
    workers: &Workers,
) -> Result<Tree> {
    let estimates = Estimates::new(tree, validation.labels.len(), shrinkage)?;
    let held_out = Summaries::new(tree, validation, &validation.rows, workers)?;
    let mut losses = memory::zeroed::<f64>(tree.node_count())?;
    let mut is_cut = memory::filled(tree.node_count(), false)?;
    for node in (0..tree.node_count()).rev() {
        let loss_on = |rows_of| loss(held_out.of(rows_of), estimates.of(node));
        // Rows that stop at a multiway split get the node's own prediction either way, so only the rest count.
        let as_leaf: f64 = tree.children(node).map(loss_on).sum();
        let as_subtree: f64 = losses[tree.children(node)].iter().sum();
        is_cut[node] = as_leaf <= as_subtree * (1.0 + ROUNDING);
        losses[node] = loss_on(node);
        if !is_cut[node] {
            losses[node] = (losses[node] - as_leaf).max(0.0) + as_subtree;
        }
    }
    tree.pruned(|node| is_cut[node])
}

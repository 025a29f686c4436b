//! What each node predicts, with hierarchical shrinkage (Agarwal and others, 2022) applied.

use crate::tree::heaviest;
use crate::{Result, Tree, memory};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Estimates {
    /// By node: the class index, or the number.
    predictions: Vec<f64>,
    /// Nodes by classes. Empty without shrinkage, when a node's own totals give its probabilities.
    shrunk_probabilities: Vec<f64>,
}

impl Estimates {
    pub fn new(tree: &Tree, classes: usize, shrinkage: f64) -> Result<Self> {
        let nodes = 0..tree.node_count();
        let (predictions, shrunk_probabilities) = match (classes, shrinkage > 0.0) {
            (0, false) => (memory::collect(nodes.map(|node| tree.summary(node).mean))?, Vec::new()),
            (_, false) => {
                (memory::collect(nodes.map(|node| tree.summary(node).majority() as f64))?, Vec::new())
            }
            (0, true) => {
                (shrunk(tree, 1, shrinkage, |node, out| out[0] = tree.summary(node).mean)?, Vec::new())
            }
            (_, true) => {
                let mut table = shrunk(tree, classes, shrinkage, |node, out| class_shares(tree, node, out))?;
                // Rounding can leave a share a hair outside its range.
                table.iter_mut().for_each(|share| *share = share.clamp(0.0, 1.0));
                let likeliest = |shares: &[f64]| heaviest(shares.iter().copied()).unwrap_or(0) as f64;
                (memory::collect(table.chunks_exact(classes).map(likeliest))?, table)
            }
        };
        Ok(Self { predictions, shrunk_probabilities })
    }

    #[inline]
    pub fn predictions(&self) -> &[f64] {
        &self.predictions
    }

    #[inline]
    pub fn of(&self, node: usize) -> f64 {
        self.predictions[node]
    }

    #[inline]
    pub fn probabilities(&self, tree: &Tree, node: usize, out: &mut [f64]) {
        if self.shrunk_probabilities.is_empty() {
            class_shares(tree, node, out);
        } else {
            out.copy_from_slice(&self.shrunk_probabilities[node * out.len()..][..out.len()]);
        }
    }
}

#[inline]
fn class_shares(tree: &Tree, node: usize, out: &mut [f64]) {
    let summary = tree.summary(node);
    out.fill(0.0);
    for total in summary.classes {
        out[total.class] = total.weight / summary.weight;
    }
}

/// `width` shrunk values for each node, from the plain ones that `plain(node, out)` writes.
fn shrunk(tree: &Tree, width: usize, shrinkage: f64, plain: impl Fn(usize, &mut [f64])) -> Result<Vec<f64>> {
    let mut table = memory::zeroed(tree.node_count().saturating_mul(width))?;
    let mut parent_plain = memory::filled(width, 0.0)?;
    plain(0, &mut table[..width]);
    for parent in (0..tree.node_count()).filter(|&node| !tree.is_leaf(node)) {
        plain(parent, &mut parent_plain);
        let divisor = 1.0 + shrinkage / tree.summary(parent).weight;
        for child in tree.children(parent) {
            let (before, rest) = table.split_at_mut(child * width);
            let values = &mut rest[..width];
            plain(child, values);
            for ((value, from), base) in values.iter_mut().zip(&parent_plain).zip(&before[parent * width..]) {
                *value = base + (*value - from) / divisor;
            }
        }
    }
    Ok(table)
}

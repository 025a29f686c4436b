//! Takes the training rows alone down a guided tree, so that its summaries and its limits are true of them.

use super::Guide;
use crate::memory::{self, TryVec};
use crate::prune::ROUNDING;
use crate::prune::summaries::{Summaries, Tally, measured};
use crate::{Criterion, Result, Summary, Tree};

impl Guide<'_, '_> {
    /// The two-way tree `guided` summed up from `rows`, and the `alphas` of the nodes that are left. A split that
    /// the rows do not bear out gives way to its heavier branch.
    pub(super) fn refill(&self, guided: &Tree, alphas: &[f64], rows: &mut [u32]) -> Result<(Tree, Vec<f64>)> {
        let criterion = self.params.criterion_for(self.sample.is_classification());
        let (mut sides, mut tally) = (Summaries::empty(2)?, Tally::new(self.sample)?);
        let (mut tree, mut kept_alphas) = (Tree::default(), memory::filled(1, 0.0)?);
        sides.update(0, rows, 0..0, &mut tally)?;
        let root = tree.push(measured(sides.of(0), criterion))?;
        let mut pending = Vec::new();
        pending.try_push((0, root, f64::INFINITY, rows))?;
        while let Some((node, copy, alpha, rows)) = pending.pop() {
            self.workers.check()?;
            let Some(split) = guided.split(node) else { continue };
            let (first, alpha) = (guided.children(node).start, alphas[node].min(alpha));
            let mut count = 0;
            for place in 0..rows.len() {
                let goes_left =
                    split.branch(self.sample.x.get(rows[place] as usize, split.column)) == Some(0);
                rows.swap(count, place);
                count += usize::from(goes_left);
            }
            sides.update(0, &rows[..count], 0..0, &mut tally)?;
            sides.update(1, &rows[count..], 0..0, &mut tally)?;
            let [left, right] = [0, 1].map(|side| sides.of(side));
            if !self.allows(tree.summary(root).weight, tree.summary(copy), [left, right], criterion) {
                let heavier = usize::from(right.weight > left.weight * (1.0 + ROUNDING));
                pending.try_push((first + heavier, copy, alpha, rows))?;
                continue;
            }
            let first_copy = tree.push(measured(left, criterion))?;
            tree.push(measured(right, criterion))?;
            tree.set_split(copy, split, first_copy)?;
            kept_alphas.try_extend([0.0; 2])?;
            kept_alphas[copy] = alpha;
            let (left, right) = rows.split_at_mut(count);
            pending.try_push((first + 1, first_copy + 1, f64::INFINITY, right))?;
            pending.try_push((first, first_copy, f64::INFINITY, left))?;
        }
        Ok((tree, kept_alphas))
    }

    /// Whether a split keeps the caller's limits.
    fn allows(&self, total_weight: f64, parent: Summary, sides: [Summary; 2], criterion: Criterion) -> bool {
        let params = self.params;
        let is_large = |side: &Summary| {
            side.rows >= params.min_samples_leaf
                && side.weight * (1.0 + ROUNDING) >= params.min_weight_fraction_leaf * total_weight
        };
        let gains = |criterion, least: f64| {
            let cost = |summary: Summary| summary.weight * measured(summary, criterion).impurity;
            least == 0.0 || cost(parent) * (1.0 + ROUNDING) - cost(sides[0]) - cost(sides[1]) >= least
        };
        parent.rows >= params.min_samples_split
            && parent.impurity > 0.0
            && sides.iter().all(is_large)
            && gains(criterion, params.min_impurity_decrease * total_weight)
            && gains(Criterion::Entropy, params.min_info_gain * parent.weight)
    }
}

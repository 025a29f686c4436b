//! Takes the training rows alone down a guided tree, so that its summaries and its limits are true of them.

use crate::data::Sample;
use crate::draft::Draft;
use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::prune::ROUNDING;
use crate::split::rules::Rules;
use crate::workers::Workers;

/// Sums up a two-way tree from `rows`. A split that they do not bear out gives way to its heavier branch. The draft
/// keeps the `alphas` of the nodes that are left.
pub(super) fn recount(
    mut draft: Draft,
    mut alphas: Vec<f64>,
    sample: &Sample,
    rows: &mut [u32],
    rules: &Rules,
    workers: &Workers,
) -> Result<Draft> {
    let [mut left_tally, mut right_tally] = [sample.tally(rules.loss)?, sample.tally(rules.loss)?];
    draft.set_summary(0, left_tally.start(rows).summary())?;
    let mut pending = memory::collect([(0, 0, rows)])?;
    while let Some((node, depth, rows)) = pending.pop() {
        workers.check()?;
        let tree = draft.tree();
        if tree.is_leaf(node) {
            continue;
        }
        let (first, mut count) = (tree.children(node).start, 0);
        for place in 0..rows.len() {
            let goes_left =
                tree.step(node, |column| sample.x.get(rows[place] as usize, column)) == Some(first);
            rows.swap(count, place);
            count += usize::from(goes_left);
        }
        let sides = [left_tally.start(&rows[..count]).summary(), right_tally.start(&rows[count..]).summary()];
        if rules.allow(tree.summary(node), sides.into_iter(), depth, tree.summary(0).weight) {
            draft.set_summary(first, sides[0])?;
            draft.set_summary(first + 1, sides[1])?;
            let (left, right) = rows.split_at_mut(count);
            pending.try_extend([(first + 1, depth + 1, right), (first, depth + 1, left)])?;
        } else {
            let heavier = first + usize::from(sides[1].weight > sides[0].weight * (1.0 + ROUNDING));
            draft.raise(node, heavier);
            alphas[node] = alphas[node].min(alphas[heavier]);
            pending.try_push((node, depth, rows))?;
        }
    }
    draft.alphas = Some(alphas);
    draft.tidy()?;
    Ok(draft)
}

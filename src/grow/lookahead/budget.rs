//! Prunes a tree to the least loss that a number of leaves allows, by dynamic programming.

use crate::draft::Draft;
use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::prune::ROUNDING;
use crate::tree::Tree;
use crate::workers::Workers;

/// `losses` has each node's as a leaf. A split that saves nothing is cut, whatever the `budget`.
pub(super) fn prune(tree: Tree, losses: &[f64], budget: usize, workers: &Workers) -> Result<Tree> {
    let (mut least, mut draft) = (memory::copied(losses)?, Draft::new(tree));
    for node in (0..losses.len()).rev() {
        let below: f64 = least[draft.tree().children(node)].iter().sum();
        if below >= losses[node] * (1.0 - ROUNDING) {
            draft.cut(node);
        } else if !draft.tree().is_leaf(node) {
            least[node] = below;
        }
    }
    if draft.tree().leaf_count() > budget {
        for node in leaves_within(draft.tree(), losses, budget, workers)? {
            draft.cut(node);
        }
    }
    draft.tidy()?;
    Ok(draft.into_tree())
}

/// A curve has, at `n`, the least loss with at most `n` more leaves than the fewest possible.
type Curve = Vec<f64>;

fn leaves_within(tree: &Tree, losses: &[f64], budget: usize, workers: &Workers) -> Result<Vec<usize>> {
    // By node: its own curve, and that of it and its later siblings together.
    let mut own = memory::filled(losses.len(), Curve::new())?;
    let mut with_later = memory::filled(losses.len(), Curve::new())?;
    for node in (0..losses.len()).rev() {
        let children = tree.children(node);
        own[node] = memory::filled(children.len().saturating_sub(1).clamp(1, budget), losses[node])?;
        for child in children.clone().rev() {
            let later = if child + 1 < children.end { &with_later[child + 1][..] } else { &[0.0] };
            with_later[child] = shared(&own[child], later, budget, workers)?;
        }
        if !children.is_empty() {
            let room = budget - own[node].len();
            own[node].try_extend(
                with_later[children.start].iter().take(room).map(|loss| loss.min(losses[node])),
            )?;
        }
    }
    let (mut leaves, mut pending) = (Vec::new(), memory::collect([(0, own[0].len() - 1)])?);
    while let Some((node, extra)) = pending.pop() {
        let children = tree.children(node);
        if own[node][extra] >= losses[node] * (1.0 - ROUNDING) {
            leaves.try_push(node)?;
            continue;
        }
        let mut left = extra + 1 - children.len();
        for child in children.clone() {
            let later = if child + 1 < children.end { &with_later[child + 1][..] } else { &[0.0] };
            let loss = |taken: usize| own[child][taken] + later[(left - taken).min(later.len() - 1)];
            let choices = 0..=left.min(own[child].len() - 1);
            let least = choices.clone().map(loss).fold(f64::INFINITY, f64::min);
            let taken =
                choices.into_iter().find(|&taken| loss(taken) <= least * (1.0 + ROUNDING)).unwrap_or(0);
            pending.try_push((child, taken))?;
            left -= taken;
        }
    }
    Ok(leaves)
}

/// The curve of two sets of subtrees that share the leaves.
fn shared(first: &[f64], second: &[f64], budget: usize, workers: &Workers) -> Result<Curve> {
    workers.check()?;
    let (short, long) = if first.len() < second.len() { (first, second) } else { (second, first) };
    let mut both = memory::filled(budget.min(first.len() + second.len() - 1), f64::INFINITY)?;
    for (taken, own) in short.iter().enumerate() {
        for (least, other) in both[taken..].iter_mut().zip(long) {
            *least = if own + other < *least { own + other } else { *least };
        }
    }
    Ok(both)
}

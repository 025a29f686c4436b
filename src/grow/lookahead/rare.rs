//! Greedy splits scatter a rare class, until no part of it is worth a leaf. This tries a new first split for it, with
//! a leaf of the class on one side and the whole tree on the other.

use std::cmp::Reverse;

use super::objective::Subtree;
use super::rollout::{Rollouts, Site};
use crate::error::Result;
use crate::loss::sums::rank;
use crate::memory;
use crate::tree::{ClassTotal, Split, Summary, Test, Tree};

const RARE_SHARE: f64 = 0.03;
const MOST_RARE_CLASSES: usize = 4;
/// A leaf sets a class apart if it has this share of the class, and the class makes up this share of it.
const APART: f64 = 0.8;
/// In a large table, one more leaf for the common classes saves more rows than a rare class has. A leaf that sets one
/// apart may therefore raise the loss by this share.
const ALLOWANCE: f64 = 0.01;

/// The heaviest few of the classes that have a tiny weight beside the commonest.
pub(crate) fn rare_classes(rows: Summary) -> Result<Vec<ClassTotal>> {
    let most = rows.classes.iter().map(|total| total.weight).fold(0.0, f64::max);
    let is_rare = |total: &&ClassTotal| total.weight < RARE_SHARE * most && total.rows > 1;
    let mut rare = memory::collect(rows.classes.iter().filter(is_rare).copied())?;
    rare.sort_unstable_by_key(|total| (Reverse(rank(total.weight)), total.class));
    rare.truncate(MOST_RARE_CLASSES);
    Ok(rare)
}

impl Rollouts<'_> {
    /// It does not raise the loss above `most_loss`.
    pub(super) fn set_apart_rare_classes(
        &self,
        site: Site,
        mut best: Subtree,
        most_loss: f64,
    ) -> Result<Subtree> {
        for class in rare_classes(site.summary)? {
            let Some(split) = best.tree.split(0).filter(|_| best.loss > 0.0) else { break };
            let leaf =
                Summary { rows: class.rows, weight: class.weight, classes: &[class], ..Summary::default() };
            let mut top = Tree::default();
            for summary in [site.summary, leaf, site.summary] {
                top.push(summary)?;
            }
            // Any two-way split will do, since the pass replaces it.
            top.set_split(0, Split { column: split.column, test: Test::Present, missing: 1 }, 1)?;
            let source = |part, node, _| if (part, node) == (0, 2) { (1, 0) } else { (part, node) };
            let tried = self.regrown(site, &Tree::rebuilt(&[&top, &best.tree], source)?)?;
            let is_allowed = tried.loss <= most_loss.min(best.loss * (1.0 + ALLOWANCE));
            if tried.order() < best.order() || is_allowed && sets_apart(&tried.tree, class) {
                best = tried;
            }
        }
        Ok(best)
    }
}

/// Whether a child of the root does.
fn sets_apart(tree: &Tree, class: ClassTotal) -> bool {
    tree.children(0).map(|child| tree.summary(child)).any(|child| {
        child
            .classes
            .iter()
            .any(|own| own.class == class.class && own.weight >= APART * child.weight.max(class.weight))
    })
}

//! Chooses each node's split, from the root down.

use super::objective::Subtree;
use super::rollout::{First, OtherRules, Rollouts, Site};
use crate::draft::Draft;
use crate::error::Result;
use crate::grow::greedy;
use crate::grow::step::{OpenLeaf, Scratch};
use crate::loss::estimates::Estimates;
use crate::memory::TryVec;
use crate::prune::ROUNDING;
use crate::prune::held_out::HeldOut;
use crate::split::rules::Rules;
use crate::table::root::Table;
use crate::tree::Tree;
use crate::workers::Workers;

/// The most refining passes for the whole tree, and for a candidate's subtree.
const PASSES: usize = 4;
const CANDIDATE_PASSES: usize = 2;
/// The best candidate in so many is refined.
const CANDIDATES_PER_REFINED: usize = 3;
/// Three levels from the bottom, the best candidate in so many is judged by a search of its children.
const CANDIDATES_PER_SEARCHED: usize = 4;

/// The progress that it makes, in greedy trees.
pub(crate) fn planned_trees(lookahead: usize) -> usize {
    lookahead.saturating_mul(3).saturating_add(1)
}

/// Grows a tree whose loss is at most the greedy tree's, and which is that tree if `lookahead` is 0.
pub(crate) fn grow(table: Table, rules: &Rules, lookahead: usize, workers: &Workers) -> Result<Tree> {
    if lookahead == 0 {
        return greedy::grow(table, rules, workers);
    }
    let (sample, rows) = (table.columns.sample, table.rows_of_x()?);
    let (greedy, others) =
        (greedy::grow(table.subset(|_| true, workers)?, rules, workers)?, OtherRules::new(rules));
    let found = table.with_root(rules.loss, workers, |columns, rows, summary| {
        let rollouts = Rollouts::new(columns, rules, &others, &rows, workers);
        if !rollouts.stepper.splitter.may_split(&rows.statistics, 0) {
            return greedy.try_clone();
        }
        let leaf = &OpenLeaf { index: 0, path: rollouts.stepper.splitter.root_path(), rows };
        let site = Site { leaf, summary, budget: rules.limits.max_leaf_nodes.unwrap_or(usize::MAX) };
        let search = Search { rollouts, lookahead };
        let rollouts = &search.rollouts;
        let mut best = rollouts.roll_out(site, &First::Greedy)?;
        let greedy = rollouts.objective.judge(greedy.try_clone()?, leaf.path.bounds)?;
        let most_loss = greedy.loss;
        if greedy.order() < best.order() {
            best = greedy;
        }
        best = rollouts.refine(site, best, if lookahead > 1 { CANDIDATE_PASSES } else { PASSES })?;
        if lookahead > 1 {
            best = search.choose(site, best)?;
            workers.advance(summary.rows.saturating_mul(lookahead));
            best = search.below(site, best, true)?;
            best = rollouts.refine(site, best, PASSES)?;
        }
        Ok(rollouts.set_apart_rare_classes(site, best, most_loss)?.tree)
    })?;
    if rules.requirements.directions.is_empty() {
        return Ok(found);
    }
    // Under constraints, the search knew some losses only by their bounds.
    let (found, greedy) = (Draft::new(found), Draft::new(greedy));
    let loss = |draft: &Draft| -> Result<f64> {
        let estimates = Estimates::new(draft.tree(), sample.task(), 0.0, &rules.requirements)?;
        Ok(HeldOut::new(draft, sample, &rows, rules, workers)?.total_error(&estimates))
    };
    Ok(if loss(&found)? <= loss(&greedy)? * (1.0 + ROUNDING) { found } else { greedy }.into_tree())
}

struct Search<'a> {
    rollouts: Rollouts<'a>,
    lookahead: usize,
}

impl Search<'_> {
    /// The best of `known` and the subtrees that the site's candidates lead to.
    fn choose(&self, site: Site, known: Subtree) -> Result<Subtree> {
        let (rollouts, workers) = (&self.rollouts, self.rollouts.stepper.workers);
        let levels = rollouts.levels_below(site.leaf).min(site.budget - 1);
        if known.loss == 0.0 && known.leaves <= 2 {
            return Ok(known);
        }
        if levels == 1 && rollouts.has_exact_last_split() {
            return rollouts.refine(site, known, 1);
        }
        let candidates = rollouts.candidates(site, &known.tree, self.lookahead)?;
        let tried = workers.map(candidates, |first| rollouts.roll_out(site, &first))?;
        let tried = best(tried, self.lookahead.div_ceil(CANDIDATES_PER_REFINED));
        let mut tried = workers.map(tried, |subtree| rollouts.refine(site, subtree, CANDIDATE_PASSES))?;
        tried.try_reserve(1)?;
        tried.insert(0, known);
        let beam = self.lookahead / CANDIDATES_PER_SEARCHED;
        if levels == 3 && beam > 1 {
            tried = workers.map(best(tried, beam), |subtree| {
                rollouts.refine(site, self.below(site, subtree, false)?, CANDIDATE_PASSES)
            })?;
        }
        Ok(best(tried, 1).swap_remove(0))
    }

    /// Keeps the first split of `known`, and chooses all the others, a level at a time.
    fn below(&self, site: Site, known: Subtree, reports_progress: bool) -> Result<Subtree> {
        let found = self.rollouts.try_out(site, |root, tree, scratch| {
            let mut level = Vec::new();
            self.take_first_split(root, &known, site.budget, tree, scratch, &mut level)?;
            while !level.is_empty() {
                let chosen =
                    self.rollouts.stepper.workers.map(level.drain(..), |(leaf, known, budget)| {
                        let best = self
                            .choose(Site { leaf: &leaf, summary: tree.summary(leaf.index), budget }, known)?;
                        Ok((leaf, best, budget))
                    })?;
                for (leaf, best, budget) in chosen {
                    if reports_progress {
                        let rows = leaf.rows.statistics.rows.saturating_mul(self.lookahead);
                        self.rollouts.stepper.workers.advance(rows / leaf.path.depth.pow(2));
                    }
                    self.take_first_split(leaf, &best, budget, tree, scratch, &mut level)?;
                }
            }
            Ok(())
        })?;
        Ok(if found.order() <= known.order() { found } else { known })
    }

    /// Adds to `next` each child that may split, with its part of `best` and its budget.
    fn take_first_split<'n>(
        &self,
        leaf: OpenLeaf<'n>,
        best: &Subtree,
        budget: usize,
        tree: &mut Tree,
        scratch: &mut Scratch,
        next: &mut Vec<(OpenLeaf<'n>, Subtree, usize)>,
    ) -> Result<()> {
        let Some(split) = best.tree.split(0) else { return Ok(()) };
        let (first_child, mut open) = (tree.node_count(), Vec::new());
        self.rollouts.stepper.split_like(leaf, split, scratch, tree, &mut open)?;
        for child in open {
            let part = best.tree.below(1 + child.index - first_child)?;
            let part = self.rollouts.objective.judge(part, child.path.bounds)?;
            // Every child may try the spare leaves. Pruning then settles who keeps them.
            let budget = budget - (best.leaves - part.leaves);
            if budget > 1 {
                next.try_push((child, part, budget))?;
            }
        }
        Ok(())
    }
}

/// The best `count` that differ in loss or size, with the earlier ones first among equals.
fn best(mut subtrees: Vec<Subtree>, count: usize) -> Vec<Subtree> {
    subtrees.sort_by_key(Subtree::order);
    subtrees.dedup_by(|a, b| a.tree.split(0) == b.tree.split(0));
    subtrees.truncate(count);
    subtrees
}

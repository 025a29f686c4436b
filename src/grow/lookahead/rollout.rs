//! Tries subtrees on copies of a node.

use super::budget;
use super::objective::{Objective, Subtree};
use crate::error::Result;
use crate::grow::best_first;
use crate::grow::step::{self, OpenLeaf, Stepper};
use crate::loss::definition::Loss;
use crate::loss::{ClassCriterion, NumberCriterion};
use crate::memory::TryVec;
use crate::split::limits::Limits;
use crate::split::rules::{Branching, Ranking, Rules};
use crate::split::splitter::{BestSplit, Splitter};
use crate::table::columns::Columns;
use crate::table::node::{NodeBuffers, NodeRows};
use crate::tree::{Split, Summary, Tree};
use crate::workers::{Pool, Workers};

/// A node whose subtree is being chosen.
#[derive(Clone, Copy)]
pub(super) struct Site<'s, 'n> {
    pub leaf: &'s OpenLeaf<'n>,
    pub summary: Summary<'s>,
    /// The most leaves.
    pub budget: usize,
}

/// The split that a rollout starts with.
pub(super) enum First<'s> {
    Greedy,
    Found(BestSplit),
    Like(Split<'s>),
}

/// The caller's rules with other losses.
pub(super) struct OtherRules {
    /// For a split whose children stay leaves, if the caller's loss does not find the best one.
    last: Option<Rules>,
    regret: Rules,
}

impl OtherRules {
    pub fn new(rules: &Rules) -> Self {
        let Limits { min_impurity_decrease, min_info_gain, .. } = rules.limits;
        // The split of fewest errors may gain too little impurity, where another would do.
        let counts_errors = rules.loss.classifies()
            && rules.branching == Branching::TwoWay
            && rules.requirements.costs.is_none()
            && min_impurity_decrease + min_info_gain == 0.0;
        let loss = Loss::Classes(ClassCriterion::Misclassification);
        let regret = Rules {
            loss: Loss::Numbers(NumberCriterion::Regret),
            branching: Branching::TwoWay,
            ranking: Ranking::Gain,
            limits: Limits { min_impurity_decrease: 0.0, ..rules.limits },
            requirements: Default::default(),
            ..rules.clone()
        };
        Self { last: counts_errors.then(|| Rules { loss, ..rules.clone() }), regret }
    }
}

pub(super) struct Rollouts<'a> {
    pub stepper: Stepper<'a>,
    pub objective: Objective<'a>,
    last: Option<Splitter<'a>>,
    pub regret: Splitter<'a>,
    spare: Pool<(NodeBuffers, step::Scratch)>,
}

impl<'a> Rollouts<'a> {
    pub fn new(
        columns: &'a Columns<'a>,
        rules: &'a Rules,
        others: &'a OtherRules,
        root: &NodeRows,
        workers: &'a Workers,
    ) -> Self {
        let mut stepper = Stepper::new(columns, rules, root, workers);
        stepper.checks_limits = true;
        Self {
            stepper,
            objective: Objective { rules, task: columns.sample.task() },
            last: others.last.as_ref().map(|rules| Splitter::new(columns, rules, root, workers)),
            regret: Splitter::new(columns, &others.regret, root, workers),
            spare: Pool::default(),
        }
    }

    /// Whether [`last_split`](Self::last_split) is the one of least loss.
    pub fn has_exact_last_split(&self) -> bool {
        self.last.is_some() || !self.stepper.rules.loss.classifies()
    }

    /// The split for a node whose children stay leaves.
    pub fn last_split(&self, leaf: &mut OpenLeaf, scratch: &mut step::Scratch) -> Result<Option<BestSplit>> {
        let (splitter, is_shared) =
            (self.last.as_ref().unwrap_or(&self.stepper.splitter), self.stepper.is_shared(&leaf.rows));
        splitter.best_split(&mut leaf.rows, leaf.path, is_shared, &mut scratch.search)
    }

    /// The levels that may lie below `leaf`.
    pub fn levels_below(&self, leaf: &OpenLeaf) -> usize {
        self.stepper.rules.limits.max_depth.map_or(usize::MAX, |limit| limit - leaf.path.depth)
    }

    /// Gives `job` a copy of `leaf`, as the root of a new tree.
    pub fn on_copy<T>(
        &self,
        leaf: &OpenLeaf,
        job: impl FnOnce(OpenLeaf, &mut step::Scratch) -> Result<T>,
    ) -> Result<T> {
        let (mut buffers, mut scratch) = self.spare.take();
        let rows = leaf.rows.copy_in(&mut buffers)?;
        let result = job(OpenLeaf { index: 0, path: leaf.path, rows }, &mut scratch)?;
        self.spare.give((buffers, scratch));
        Ok(result)
    }

    /// Has `grow` make a tree from a copy of the site, and prunes it to the budget.
    pub fn try_out(
        &self,
        site: Site,
        grow: impl FnOnce(OpenLeaf, &mut Tree, &mut step::Scratch) -> Result<()>,
    ) -> Result<Subtree> {
        let (mut tree, bounds) = (Tree::default(), site.leaf.path.bounds);
        tree.push(site.summary)?;
        self.on_copy(site.leaf, |root, scratch| {
            scratch.forget_histogram();
            grow(root, &mut tree, scratch)?;
            self.stepper.finish(&mut tree, scratch)
        })?;
        let losses = self.objective.losses(&tree, bounds)?;
        self.objective.judge(budget::prune(tree, &losses, site.budget, self.stepper.workers)?, bounds)
    }

    /// Makes the `first` split and grows on greedily. It grows past the budget, so that pruning has a choice.
    pub fn roll_out(&self, site: Site, first: &First) -> Result<Subtree> {
        let stepper = &self.stepper;
        let limit = match first {
            // There is only one of these, and a first split that gains nothing may need many more to show its worth.
            First::Greedy => site.budget.saturating_add(8).saturating_mul(4),
            _ => site.budget.saturating_add(site.budget / 2),
        };
        self.try_out(site, |root, tree, scratch| {
            let mut open = Vec::new();
            match first {
                First::Greedy => open.try_push(root)?,
                First::Found(split) => drop(stepper.split(root, split, scratch, tree, &mut open)?),
                First::Like(split) => drop(stepper.split_like(root, *split, scratch, tree, &mut open)?),
            }
            best_first::extend(stepper, open, tree, limit, scratch, |leaf, scratch| {
                match self.levels_below(leaf) {
                    1 => self.last_split(leaf, scratch),
                    _ => stepper.best_split(leaf, scratch),
                }
            })
        })
    }
}

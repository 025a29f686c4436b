//! The scores at every step of cost-complexity pruning, as in the cp table of rpart, from one tree a fold.

use super::cross_validation::{deal, weights_in};
use crate::data::{Dataset, Rows, Sample};
use crate::draft::Draft;
use crate::loss::estimates::Estimates;
use crate::loss::y::Task;
use crate::prune::cost_complexity::{self, WeakestLinks};
use crate::prune::held_out::HeldOut;
use crate::recipe::{Data, Recipe};
use crate::split::rules::Rules;
use crate::train::{Trainer, require_cost_complexity_path};
use crate::{Result, Tree, memory};

/// One of the trees that `ccp_alpha` can give. Its scores are those of [`Tuning`](crate::Tuning), by the weights that
/// growth uses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PruningStep {
    /// The least `ccp_alpha` that gives it.
    pub alpha: f64,
    /// Its leaves, before any are folded.
    pub leaves: usize,
    /// On the rows that it was grown on.
    pub train_score: f64,
    /// On held-out rows. Each fold's tree is pruned at the geometric mean of this step's alpha and the next one's.
    pub cv_score: f64,
    /// The standard error of `cv_score`, from the spread of the folds' scores.
    pub cv_std_error: f64,
}

impl Trainer<'_, '_> {
    /// Every step of cost-complexity pruning, from the whole tree down to its root. The rows are dealt into `folds` as
    /// by [`cross_validate`](Self::cross_validate).
    pub fn pruning_table(self, dataset: &Dataset, folds: usize) -> Result<Vec<PruningStep>> {
        let params = self.params;
        require_cost_complexity_path(params)?;
        let (steps, ..) =
            Self { validation: None, ..self }.run(dataset, params, |data, table, workers| {
                let (sample, recipe) = (data.sample, Recipe::new(params, data)?.before_cost_complexity());
                let (dealt, rules) = (deal(data, folds, params.seed, workers)?, &recipe.rules);
                workers.plan((dealt.count - 1) * sample.rows.len());
                let scorer = Scorer { rules, task: sample.task(), shrinkage: params.shrinkage };

                let whole = recipe.fit(table.subset(|_| true, workers)?, &sample.rows, workers)?;
                let mut alphas = WeakestLinks::new(whole.tree(), &rules.requirements)?.path()?.alphas;
                let mut steps = memory::collect(alphas.iter().copied().zip(scorer.curve(
                    &whole,
                    &HeldOut::new(&whole, sample, &sample.rows, rules, workers)?,
                    &alphas,
                )?))?;
                steps.dedup_by_key(|(_, point)| point.leaves);
                let next_alphas = steps[1..].iter().map(|&(alpha, _)| Some(alpha)).chain([None]);
                alphas = memory::collect(steps.iter().zip(next_alphas).map(|(&(alpha, _), next)| {
                    next.map_or(f64::INFINITY, |next| alpha.sqrt() * next.sqrt())
                }))?;

                let by_fold = workers.map(0..dealt.count, |fold| {
                    let is_held_out = |row: u32| usize::from(dealt.of_row[row as usize]) == fold;
                    let rows = |held_out| {
                        memory::collect(
                            sample.rows.iter().copied().filter(|&row| is_held_out(row) == held_out),
                        )
                    };
                    let draft = if recipe.discretiser.is_some() {
                        // The table's intervals were cut with the held-out rows' answers.
                        let weights = weights_in(dataset, &dealt, |own| own != fold)?;
                        let rest = Rows { weights: Some((&weights).into()), ..Rows::new(sample.x, dataset) };
                        let rest = Sample::training(&rest, &params.class_weight)?;
                        workers.plan(rest.rows.len());
                        recipe.fit(
                            recipe.table(Data { sample: &rest, ..data }, workers)?,
                            &rest.rows,
                            workers,
                        )?
                    } else {
                        recipe.fit(table.subset(|row| !is_held_out(row), workers)?, &rows(false)?, workers)?
                    };
                    let held_out = HeldOut::new(&draft, sample, &rows(true)?, rules, workers)?;
                    Ok((held_out.tree.summary(0).weight, scorer.curve(&draft, &held_out, &alphas)?))
                })?;

                let (weight, baseline) = (whole.tree().summary(0).weight, scorer.baseline(whole.tree()));
                let score = |error: f64, weight: f64| match &rules.requirements.costs {
                    Some(costs) => costs.score(error.max(0.0), weight),
                    None if baseline > 0.0 => 1.0 - error.max(0.0) / weight / baseline,
                    None => 1.0,
                };
                memory::collect(steps.iter().enumerate().map(|(step, &(alpha, point))| {
                    let scores =
                        by_fold.iter().map(|(own, curve)| (own / weight, score(curve[step].error, *own)));
                    let cv_score = score(by_fold.iter().map(|(_, curve)| curve[step].error).sum(), weight);
                    let variance: f64 = scores.map(|(share, score)| share * (score - cv_score).powi(2)).sum();
                    PruningStep {
                        alpha,
                        leaves: point.leaves as usize,
                        train_score: score(point.error, weight),
                        cv_score,
                        cv_std_error: (variance / (dealt.count - 1) as f64).sqrt(),
                    }
                }))
            })?;
        Ok(steps)
    }
}

/// What a pruned tree comes to.
#[derive(Clone, Copy, Default)]
struct Point {
    error: f64,
    leaves: isize,
}

struct Scorer<'a> {
    rules: &'a Rules,
    task: Task,
    shrinkage: f64,
}

impl Scorer<'_> {
    /// The error for each unit of weight that scores 0: always being wrong, or always giving the root's number.
    fn baseline(&self, tree: &Tree) -> f64 {
        match self.task {
            Task::Classes(_) => 1.0,
            Task::Numbers => tree.summary(0).impurity,
        }
    }

    /// The draft at each of the rising `alphas`, on the rows that `scored` sums up in the same nodes.
    fn curve(&self, draft: &Draft, scored: &HeldOut, alphas: &[f64]) -> Result<Vec<Point>> {
        let (tree, counted) = (draft.tree(), &scored.tree);
        let estimates = Estimates::new(tree, self.task, self.shrinkage, &self.rules.requirements)?;
        let pruned_from = cost_complexity::alphas(draft, &self.rules.requirements)?;
        // By node, the first step at which an ancestor is a leaf; and by step, what changes from the one before.
        let mut gone_from = memory::filled(tree.node_count(), alphas.len())?;
        let mut curve = memory::filled(alphas.len() + 1, Point::default())?;
        for node in 0..tree.node_count() {
            // An alpha of 0 prunes nothing, not even a split that gains nothing.
            let is_split_at =
                |&alpha: &f64| !tree.is_leaf(node) && (alpha == 0.0 || alpha < pruned_from[node]);
            let (gone, children) = (gone_from[node], tree.children(node));
            let leaf_from = alphas[..gone].partition_point(is_split_at);
            gone_from[children.clone()].fill(leaf_from);
            let error = |source| scored.error(source, estimates.of(node));
            let mut add = |from: usize, to: usize, error: f64, leaves: isize| {
                if from < to {
                    curve[from] =
                        Point { error: curve[from].error + error, leaves: curve[from].leaves + leaves };
                    curve[to] = Point { error: curve[to].error - error, leaves: curve[to].leaves - leaves };
                }
            };
            add(leaf_from, gone, error(node), 1);
            if children.clone().map(|child| counted.summary(child).rows).sum::<usize>()
                < counted.summary(node).rows
            {
                // Rows that have no branch get this node's prediction while it is split, too.
                add(0, leaf_from, error(node) - children.map(error).sum::<f64>(), 0);
            }
        }
        curve.pop();
        for step in 1..curve.len() {
            let Point { error, leaves } = curve[step - 1];
            curve[step].error += error;
            curve[step].leaves += leaves;
        }
        Ok(curve)
    }
}

//! Scores one grown tree on held-out rows, at every step of pruning and every shrinkage at once.

use crate::draft::Draft;
use crate::error::Result;
use crate::loss::estimates::Estimates;
use crate::loss::requirements::Requirements;
use crate::loss::y::Task;
use crate::memory;
use crate::prune::cost_complexity;
use crate::prune::fold::fold_steps;
use crate::prune::held_out::HeldOut;
use crate::settings::Params;
use crate::tree::Summary;
use crate::workers::Workers;

/// The values of `ccp_alpha` that are tried; each is √2 times the one before.
pub(super) const STEPS: usize = 128;
/// More than a split of classes can gain for each leaf that it adds.
const MOST_BITS: f64 = 2.0;
/// Shrinkage keeps a probability for every class at every node, which is too much for more classes than this.
const MOST_SHRUNK_CLASSES: usize = 64;

/// A pruned tree's results, which add up over its leaves and over folds.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    /// The weight of the rows that it gets wrong, their cost, or a regressor's total loss.
    pub loss: f64,
    /// The squared error of its probabilities, or else `loss` again.
    pub squares: f64,
    /// The sum of the squares of the rows' costs; 0 without a cost matrix.
    pub squared_costs: f64,
    pub leaves: f64,
}

impl Point {
    #[inline]
    pub fn add(&mut self, other: Self, factor: f64) {
        self.loss += other.loss * factor;
        self.squares += other.squares * factor;
        self.squared_costs += other.squared_costs * factor;
        self.leaves += other.leaves * factor;
    }
}

pub(super) type Curve = [Point; STEPS];

/// The settings that one grown tree is scored for.
pub(super) struct Grid {
    pub alphas: [f64; STEPS],
    pub shrinkages: Vec<f64>,
    task: Task,
    pub requirements: Requirements,
    scores_probabilities: bool,
}

impl Grid {
    /// Keeps the caller's `shrinkage` if there is one, and prunes at least as hard as the caller's `ccp_alpha`.
    pub fn new(whole: Summary, task: Task, shrinkages: &[f64], given: &Params) -> Result<Self> {
        let requirements = given.requirements()?;
        let (top, scores_probabilities, shrinks) = match task {
            Task::Classes(classes) => (
                requirements.costs.as_ref().map_or(MOST_BITS, |costs| costs.greatest),
                classes <= MOST_SHRUNK_CLASSES && given.cost_matrix.is_empty(),
                classes <= MOST_SHRUNK_CLASSES,
            ),
            Task::Numbers => (2.0 * whole.impurity, false, true),
        };
        let alphas = std::array::from_fn(|step| {
            let halvings = (STEPS - 1 - step) as f64 / 2.0;
            (top * libm::exp2(-halvings)).max(given.ccp_alpha)
        });
        let row_weight = (whole.weight / whole.rows as f64).max(1.0);
        let shrinkages = if given.shrinkage > 0.0 || !shrinks {
            memory::filled(1, given.shrinkage)?
        } else {
            memory::collect(shrinkages.iter().map(|rows| rows * row_weight))?
        };
        Ok(Self { alphas, shrinkages, task, requirements, scores_probabilities })
    }

    /// A curve for each shrinkage.
    pub fn curves(&self, draft: &Draft, scored: &HeldOut, workers: &Workers) -> Result<Vec<Curve>> {
        let (tree, held_out) = (draft.tree(), &scored.tree);
        let step_of = |alpha: &f64| self.alphas.partition_point(|step| step < alpha) as u8;
        let pruned_from =
            memory::collect(cost_complexity::alphas(draft, &self.requirements)?.iter().map(step_of))?;
        let mut probabilities =
            memory::zeroed(if let Task::Classes(classes) = self.task { classes } else { 0 })?;
        let mut curves = memory::with_capacity(self.shrinkages.len())?;
        for &shrinkage in &self.shrinkages {
            workers.check()?;
            let estimates = Estimates::new(tree, self.task, shrinkage, &self.requirements)?;
            let mut leaf_from = memory::copied(&pruned_from)?;
            if scored.loss.classifies() {
                fold_steps(tree, &estimates, &mut leaf_from);
            }
            // A node is in the tree until an ancestor becomes a leaf.
            let mut gone_from = memory::filled(tree.node_count(), STEPS as u8)?;
            let mut changes = [Point::default(); STEPS + 1];
            let mut add_between = |from: u8, to: u8, point| {
                changes[usize::from(from)].add(point, 1.0);
                changes[usize::from(to)].add(point, -1.0);
            };
            for node in 0..tree.node_count() {
                let (children, rows) = (tree.children(node), held_out.summary(node));
                let (leaf_from, gone) = (leaf_from[node].min(gone_from[node]), gone_from[node]);
                gone_from[children.clone()].fill(leaf_from);
                let passed_on: usize = children.clone().map(|child| held_out.summary(child).rows).sum();
                let has_stops = leaf_from > 0 && passed_on < rows.rows;
                if leaf_from == gone && !has_stops {
                    continue;
                }
                let (mut length, outputs) = (0.0, rows.output_count() as f64);
                if self.scores_probabilities && rows.rows > 0 {
                    estimates.probabilities(tree, node, &mut probabilities);
                    length = probabilities.iter().map(|share| share * share).sum::<f64>() / outputs;
                }
                let score = |rows_of| {
                    let rows = held_out.summary(rows_of);
                    let loss = scored.error(rows_of, estimates.of(node));
                    let miss = |class| 1.0 + length - 2.0 * probabilities.get(class).unwrap_or(&0.0);
                    let squares = rows.classes.iter().map(|total| total.weight * miss(total.class));
                    Point {
                        loss,
                        squares: if self.scores_probabilities {
                            squares.sum::<f64>() / outputs
                        } else {
                            loss
                        },
                        squared_costs: scored.squared_costs(rows_of, estimates.of(node)),
                        leaves: 0.0,
                    }
                };
                let mut own = score(node);
                add_between(leaf_from, gone, Point { leaves: 1.0, ..own });
                if has_stops {
                    // Rows whose category has no branch get this node's prediction while it is split, too.
                    children.for_each(|child| own.add(score(child), -1.0));
                    add_between(0, leaf_from, own);
                }
            }
            let mut sum = Point::default();
            curves.push(std::array::from_fn(|step| {
                sum.add(changes[step], 1.0);
                sum
            }));
        }
        Ok(curves)
    }
}

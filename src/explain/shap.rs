//! Exact path-dependent SHAP values (Lundberg and others, 2020).
//!
//! A column that is left out sends a row down every branch of its splits, in the shares of the training weight. For one
//! leaf and one column, let `z` be the product of those shares on the way, and `o` be 1 if the row takes all those
//! branches and else 0. Shapley's weights are Beta integrals, so the leaf gives column `i`
//!
//! ```text
//! value * integral over t from 0 to 1 of  (o_i - z_i) / f_i(t) * product over j of f_j(t),  f(t) = z (1 - t) + o t
//! ```
//!
//! That is a polynomial, which a few points of quadrature integrate exactly. The product is built on the way down, and
//! the leaves' terms are summed on the way up. Each branch credits its column with that sum, times the change that it
//! makes to `(o - z) / f`. So a row costs the nodes times the points, which are half the columns of the longest rule.

use std::array::from_fn;
use std::ops::Range;

use super::explainer::Explainer;
use super::quadrature::{Point, gauss_legendre};
use super::scores::rows_ending_at;
use crate::data::{Cells, Matrix};
use crate::error::ensure;
use crate::export::{Step, walk};
use crate::memory::{self, TryVec};
use crate::model::Model;
use crate::workers::Workers;
use crate::{Result, Test};

/// The rows that go through the tree together.
const BLOCK: usize = 16;
/// One pass over the tree takes at most so many outputs and points, which bounds the memory for each level.
const OUTPUTS_PER_PASS: usize = 8;
const POINTS_PER_PASS: usize = 12;
/// The branch of the rows that stop at a multiway split.
const NO_BRANCH: u32 = u32::MAX;

/// One for each row of a block.
type Lanes<T = f64> = [T; BLOCK];

impl Model {
    /// Rows by columns by outputs, row-major; see [`Explainer::shap_values`].
    pub fn shap_values<'a>(&self, x: impl Into<Matrix<'a>>) -> Result<Vec<f64>> {
        let x = x.into();
        let mut out = memory::zeroed(x.rows().saturating_mul(self.schema().columns.len() * outputs(self)))?;
        self.explainer(0).shap_values(x, &mut out)?;
        Ok(out)
    }

    /// What SHAP values start from: the mean answer over the training weight, for each class or for each number.
    pub fn expected_value(&self) -> Result<Vec<f64>> {
        Ok(Plan::new(self)?.expected)
    }
}

impl Explainer<'_> {
    /// Writes what each column adds to each row's answer: rows by columns by outputs, row-major. The outputs are a
    /// classifier's probabilities, or a regressor's numbers. A row's values and the
    /// [`expected_value`](Model::expected_value) add up to its answer.
    pub fn shap_values(&self, x: Matrix, out: &mut [f64]) -> Result<()> {
        let (rows, places) = (self.ends(x)?.len(), out.len());
        let width = self.model.schema().columns.len() * outputs(self.model);
        ensure!(
            rows.checked_mul(width) == Some(places),
            Shape,
            "the output has {places} places for {rows} rows of {width}"
        );
        let plan = Plan::new(self.model)?;
        let points = gauss_legendre(plan.longest_rule.div_ceil(2))?;
        let work = rows.saturating_mul(plan.branches.len() * (2 + points.len() * plan.outputs / 2));
        self.predictor().with_cells(x, false, |x| {
            self.on_workers(self.threads, work, |workers| {
                let share = rows.div_ceil(8 * workers.threads()).next_multiple_of(BLOCK);
                workers.map((0..).step_by(share).zip(out.chunks_mut(share * width)), |(first, out)| {
                    let mut block = Block::new(&plan, &points)?;
                    let mut parts = (first..).step_by(BLOCK).zip(out.chunks_mut(BLOCK * width));
                    parts.try_for_each(|(first, out)| block.explain(x, first, out, workers))
                })
            })
        })?;
        Ok(())
    }
}

fn outputs(model: &Model) -> usize {
    model.classes().len().max(model.output_count())
}

/// Writes what a row that ends at `node` is given.
fn answer(model: &Model, node: usize, out: &mut [f64]) {
    if model.is_classifier() {
        model.node_probabilities(node, out)
    } else {
        out.iter_mut().zip(model.node_predictions(node)).for_each(|(out, number)| *out = number)
    }
}

/// A branch of a split. The rows that stop at a multiway split have one too, to a leaf with that node's answer.
#[derive(Clone, Copy)]
struct Branch {
    /// Its number in the split, or [`NO_BRANCH`].
    number: u32,
    /// The node that it leads to.
    node: usize,
    /// That node's depth.
    depth: usize,
    /// The split's column, as a place among those that the tree tests.
    place: usize,
    /// Its share of the split's training weight.
    share: f64,
    /// The depth of the nearest branch above on the same column, or 0.
    previous: usize,
    /// The product of the shares of the branches above on the same column.
    previous_share: f64,
    /// If it leads to a leaf, where that starts in [`Plan::answers`].
    answer: Option<usize>,
}

/// What does not depend on the rows.
struct Plan<'m> {
    model: &'m Model,
    outputs: usize,
    /// In depth-first order.
    branches: Vec<Branch>,
    /// The leaves' answers, less `expected`. That changes no SHAP value, and keeps a large offset from costing digits.
    answers: Vec<f64>,
    expected: Vec<f64>,
    depth: usize,
    /// The most columns that are tested on the way to one leaf.
    longest_rule: usize,
}

impl<'m> Plan<'m> {
    fn new(model: &'m Model) -> Result<Self> {
        let (tree, outputs, tested) = (model.tree(), outputs(model), model.router().tested_columns());
        let mut places = memory::zeroed(model.schema().columns.len())?;
        tested.iter().enumerate().for_each(|(place, &column)| places[column] = place);
        let weight = |node| tree.summary(node).weight;
        let stopped = |node| match rows_ending_at(model, node) {
            0 => 0.0,
            _ => (weight(node) - tree.children(node).map(weight).sum::<f64>()).max(0.0),
        };
        let (mut branches, mut answers) = (Vec::<Branch>::new(), Vec::new());
        let (mut root, mut offsets) = (memory::zeroed(outputs)?, memory::zeroed::<f64>(outputs)?);
        answer(model, 0, &mut root);
        // By column: the depth of its last branch on the way here, and the product of its shares.
        let mut last = memory::filled(tested.len(), (0, 1.0))?;
        // By depth: the branch, the share of the root's weight that takes it, and the columns tested so far.
        let (mut path, mut longest_rule) = (Vec::<(Branch, f64, usize)>::new(), 0);
        let mut add = |parent: usize, number: u32, node: usize, depth: usize, column: usize| {
            for (above, ..) in path.drain(depth - 1..).rev() {
                last[above.place] = (above.previous, above.previous_share);
            }
            let (reach, columns) = path.last().map_or((1.0, 0), |&(_, reach, columns)| (reach, columns));
            let (place, stops) = (places[column], number == NO_BRANCH);
            let share = if stops { stopped(node) } else { weight(node) } / weight(parent);
            let (previous, previous_share) = std::mem::replace(&mut last[place], (depth, 0.0));
            last[place].1 = previous_share * share;
            let start = (stops || tree.is_leaf(node)).then_some(answers.len());
            if let Some(start) = start {
                answers.try_resize(start + outputs, 0.0)?;
                answer(model, node, &mut answers[start..]);
                for ((value, root), offset) in answers[start..].iter_mut().zip(&root).zip(&mut offsets) {
                    *value -= root;
                    *offset += reach * share * *value;
                }
            }
            let branch =
                Branch { number, node, depth, place, share, previous, previous_share, answer: start };
            let columns = columns + usize::from(previous == 0);
            longest_rule = longest_rule.max(columns);
            path.try_push((branch, reach * share, columns))?;
            branches.try_push(branch)
        };
        walk(tree, 0, None, |step| match step {
            Step::Enter(visit) => visit.edge.map_or(Ok(()), |edge| {
                add(edge.parent, edge.branch as u32, visit.node, visit.depth, edge.split.column)
            }),
            Step::Leave(visit) => match visit.split {
                Some(split) if matches!(split.test, Test::Intervals(_) | Test::Categories(_)) => {
                    add(visit.node, NO_BRANCH, visit.node, visit.depth + 1, split.column)
                }
                _ => Ok(()),
            },
        })?;
        answers.iter_mut().zip(offsets.iter().cycle()).for_each(|(value, offset)| *value -= offset);
        let expected = memory::collect(root.iter().zip(&offsets).map(|(root, offset)| root + offset))?;
        let depth = branches.iter().map(|branch| branch.depth).max().unwrap_or(0);
        Ok(Self { model, outputs, branches, answers, expected, depth, longest_rule })
    }
}

/// What a block of rows has at one depth of the path that is being walked.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The branch that leads here, as a place in [`Plan::branches`].
    branch: usize,
    /// `o` of that branch's column: all bits set where it is 1.
    follows: Lanes<u64>,
    /// The number of the branch that each row takes from here.
    takes: Lanes<u32>,
}

/// The memory in which one thread works.
struct Block<'p> {
    plan: &'p Plan<'p>,
    points: &'p [Point],
    /// By tested column.
    cells: Vec<Lanes>,
    levels: Vec<Level>,
    /// By depth and point: the product of `f`.
    products: Vec<Lanes>,
    /// By depth, point and output: the sum over the leaves below of their answer times their product.
    sums: Vec<Lanes>,
    /// By tested column and output.
    values: Vec<Lanes>,
}

impl<'p> Block<'p> {
    fn new(plan: &'p Plan, points: &'p [Point]) -> Result<Self> {
        let (tested, levels) = (plan.model.router().tested_columns().len(), plan.depth + 1);
        let (products, outputs) =
            (levels * points.len().min(POINTS_PER_PASS), plan.outputs.min(OUTPUTS_PER_PASS));
        Ok(Self {
            plan,
            points,
            cells: memory::zeroed(tested)?,
            levels: memory::filled(levels, Level { follows: [!0; BLOCK], ..Level::default() })?,
            products: memory::zeroed(products)?,
            sums: memory::zeroed(products * outputs)?,
            values: memory::zeroed(tested * outputs)?,
        })
    }

    /// Fills `out` for the rows from `first` on.
    fn explain(&mut self, x: Cells, first: usize, out: &mut [f64], workers: &Workers) -> Result<()> {
        let (tested, outputs) = (self.plan.model.router().tested_columns(), self.plan.outputs);
        for (cells, &column) in self.cells.iter_mut().zip(tested) {
            *cells = from_fn(|lane| x.get((first + lane).min(x.rows() - 1), column));
        }
        out.fill(0.0);
        for start in (0..outputs).step_by(OUTPUTS_PER_PASS) {
            let part = start..outputs.min(start + OUTPUTS_PER_PASS);
            self.values.fill([0.0; BLOCK]);
            for points in self.points.chunks(POINTS_PER_PASS) {
                fearless_simd::dispatch!(workers.level(), _ => self.pass(points, part.clone(), workers))?;
            }
            for (lane, out) in out.chunks_exact_mut(x.columns() * outputs).enumerate() {
                for (values, &column) in self.values.chunks_exact(part.len()).zip(tested) {
                    let out = &mut out[column * outputs..][part.clone()];
                    out.iter_mut().zip(values).for_each(|(out, values)| *out = values[lane]);
                }
            }
        }
        Ok(())
    }

    /// Adds to `values` what these points give these outputs.
    #[inline(always)]
    fn pass(&mut self, points: &[Point], outputs: Range<usize>, workers: &Workers) -> Result<()> {
        self.products[..points.len()].fill([1.0; BLOCK]);
        let branches = &self.plan.branches;
        for (index, branch) in branches.iter().enumerate() {
            workers.check()?;
            if branch.number == 0 {
                self.route(branch);
            }
            self.descend(index, points, outputs.clone());
            let next_depth = branches.get(index + 1).map_or(1, |next| next.depth);
            for depth in (next_depth..=branch.depth).rev() {
                self.ascend(depth, points, outputs.len());
            }
        }
        Ok(())
    }

    /// Sends the rows through the split whose first branch this is.
    #[inline(always)]
    fn route(&mut self, first: &Branch) {
        let (cells, level) = (&self.cells[first.place], &mut self.levels[first.depth - 1]);
        let parent = if first.depth == 1 { 0 } else { self.plan.branches[level.branch].node };
        let Some(split) = self.plan.model.tree().split(parent) else { return };
        for (takes, &cell) in level.takes.iter_mut().zip(cells) {
            *takes = split.branch(cell).map_or(NO_BRANCH, |number| number as u32);
        }
    }

    #[inline(always)]
    fn descend(&mut self, index: usize, points: &[Point], outputs: Range<usize>) {
        let branch = &self.plan.branches[index];
        let (followed, takes) = (self.levels[branch.previous].follows, self.levels[branch.depth - 1].takes);
        let level = &mut self.levels[branch.depth];
        level.branch = index;
        for lane in 0..BLOCK {
            level.follows[lane] = if takes[lane] == branch.number { followed[lane] } else { 0 };
        }
        let (above, products) = self.products[(branch.depth - 1) * points.len()..].split_at_mut(points.len());
        let sums = self.sums[branch.depth * points.len() * outputs.len()..].chunks_exact_mut(outputs.len());
        for (((&Point { at: t, .. }, above), product), sums) in
            points.iter().zip(above).zip(products).zip(sums)
        {
            let left_out = branch.previous_share * (1.0 - t);
            let (scale, left_out) = (1.0 / (left_out + t), left_out * branch.share);
            let factor =
                by_case(&level.follows, &followed, [(left_out + t) * scale, left_out * scale, branch.share]);
            *product = lanes(|lane| above[lane] * factor[lane]);
            match branch.answer {
                Some(start) => {
                    for (sum, answer) in sums.iter_mut().zip(&self.plan.answers[start..][outputs.clone()]) {
                        *sum = lanes(|lane| answer * product[lane]);
                    }
                }
                None => sums.fill([0.0; BLOCK]),
            }
        }
    }

    #[inline(always)]
    fn ascend(&mut self, depth: usize, points: &[Point], outputs: usize) {
        let level = &self.levels[depth];
        let (branch, size) = (&self.plan.branches[level.branch], points.len() * outputs);
        let (above, sums) = self.sums[(depth - 1) * size..].split_at_mut(size);
        let values = &mut self.values[branch.place * outputs..][..outputs];
        let by_point = points.iter().zip(above.chunks_exact_mut(outputs)).zip(sums.chunks_exact(outputs));
        for ((&Point { at: t, weight }, above), sums) in by_point {
            let followed = |z: f64| (1.0 - z) / (z * (1.0 - t) + t);
            let (before, after) =
                (followed(branch.previous_share), followed(branch.previous_share * branch.share));
            let changes = [weight * (after - before), weight * (-1.0 / (1.0 - t) - before), 0.0];
            let change = by_case(&level.follows, &self.levels[branch.previous].follows, changes);
            for ((value, above), sum) in values.iter_mut().zip(above).zip(sums) {
                *value = lanes(|lane| value[lane] + change[lane] * sum[lane]);
                *above = lanes(|lane| above[lane] + sum[lane]);
            }
        }
    }
}

/// For each row: the first of `cases` if it still follows the column's branches, the second if it leaves them here, and
/// the third if it left them above.
#[inline(always)]
fn by_case(follows: &Lanes<u64>, followed: &Lanes<u64>, cases: [f64; 3]) -> Lanes {
    let pick = |mask: u64, yes: u64, no: u64| mask & yes | !mask & no;
    let [stays, leaves, left] = cases.map(f64::to_bits);
    lanes(|lane| f64::from_bits(pick(follows[lane], stays, pick(followed[lane], leaves, left))))
}

/// Unlike `from_fn`, it is sure to be compiled with its caller's vector instructions.
#[inline(always)]
fn lanes(value: impl Fn(usize) -> f64) -> Lanes {
    let mut all = [0.0; BLOCK];
    for (lane, slot) in all.iter_mut().enumerate() {
        *slot = value(lane);
    }
    all
}

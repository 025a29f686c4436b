//! How well predictions fit: accuracy for labels, and R² for numbers.

use super::explainer::Explainer;
use crate::data::{Dataset, Rows, Sample};
use crate::error::ensure;
use crate::model::Model;
use crate::{ClassWeight, Result, Summary, memory};

/// The rows of each true label that got each predicted one.
#[derive(Clone, Debug, PartialEq)]
pub struct ConfusionMatrix {
    /// The model's classes and any others that the rows have, in rising order.
    pub labels: Vec<i32>,
    /// `[true][predicted]`, in the order of `labels`. Weighted rows count by their weight.
    pub counts: ndarray::Array2<f64>,
}

impl Model {
    /// [`Explainer::score`] on the default threads.
    pub fn score(&self, data: &Dataset) -> Result<f64> {
        self.explainer(0).score(data)
    }

    /// [`Explainer::confusion_matrix`] on the default threads.
    pub fn confusion_matrix(&self, data: &Dataset) -> Result<ConfusionMatrix> {
        self.explainer(0).confusion_matrix(data)
    }
}

impl Explainer<'_> {
    /// A classifier's accuracy, or a regressor's R². Rows count by their own weights, without class weights.
    ///
    /// With several outputs, it is the share of the rows that are right in all, or the mean R².
    pub fn score(&self, data: &Dataset) -> Result<f64> {
        let (model, outputs) = (self.model, self.model.output_count());
        if outputs > 1 && model.is_classifier() {
            return self.with_answers(data, |sample, ends| {
                let is_right = |&&row: &&u32| {
                    let labels = sample.outputs().map(|y| f64::from(sample.labels[y.class(row)]));
                    labels.eq(model.node_predictions(ends[row as usize] as usize))
                };
                let (rows, weight) = (sample.rows.iter(), |&row: &u32| sample.weight(row));
                Ok(rows.clone().filter(is_right).map(weight).sum::<f64>() / rows.map(weight).sum::<f64>())
            });
        } else if outputs > 1 {
            self.check_answers(data)?;
            let scores =
                self.by_output(|own, index| own.score(&Dataset { y: data.y.output(index), ..*data }))?;
            return Ok(scores.iter().sum::<f64>() / outputs as f64);
        }
        self.with_answers(data, |sample, ends| {
            let scores = Scores::of_rows(self.model, sample, ends, |row| sample.weight(row))?;
            Ok(scores.score(scores.by_node.iter().fold(Totals::default(), |sum, &more| sum.plus(more, 1.0))))
        })
    }

    /// A classifier's predictions against the true labels.
    pub fn confusion_matrix(&self, data: &Dataset) -> Result<ConfusionMatrix> {
        self.model.require_task(true)?;
        self.model.require_one_output("a confusion matrix")?;
        self.with_answers(data, |sample, ends| {
            let mut labels = memory::collect(self.model.classes().iter().chain(&sample.labels).copied())?;
            labels.sort_unstable();
            labels.dedup();
            let (size, place) = (labels.len(), |label: i32| labels.partition_point(|&other| other < label));
            let mut counts = memory::zeroed::<f64>(size * size)?;
            for &row in &sample.rows {
                let predicted = self.model.node_prediction(ends[row as usize] as usize) as i32;
                counts[place(sample.labels[sample.y.class(row)]) * size + place(predicted)] +=
                    sample.weight(row);
            }
            let counts =
                ndarray::Array2::from_shape_vec((size, size), counts).expect("the cells are a square");
            Ok(ConfusionMatrix { labels, counts })
        })
    }

    pub(super) fn check_answers(&self, data: &Dataset) -> Result<()> {
        let (given, outputs) = (data.y.shape().1, self.model.output_count());
        ensure!(given == outputs, Shape, "y has {given} outputs, but the tree has {outputs}");
        self.model.require_task(data.y.has_labels())
    }

    /// Runs `job` on the checked answers of `data`, and the node where each row ends.
    pub(super) fn with_answers<T>(
        &self,
        data: &Dataset,
        job: impl FnOnce(&Sample, &[u32]) -> Result<T>,
    ) -> Result<T> {
        self.check_answers(data)?;
        let ends = self.ends(data.x)?;
        self.predictor().with_cells(data.x, false, |x| {
            job(&Sample::training(&Rows::new(x, data), &ClassWeight::Uniform)?, &ends)
        })
    }
}

/// Sums over some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub weight: f64,
    /// The weight that a classifier gets right, or a regressor's sum of targets.
    pub sum: f64,
    /// A regressor's sum of squared errors.
    pub squares: f64,
}

impl Totals {
    fn plus(self, other: Self, times: f64) -> Self {
        Self {
            weight: self.weight + times * other.weight,
            sum: self.sum + times * other.sum,
            squares: self.squares + times * other.squares,
        }
    }
}

/// How the rows that end at each node fare, and what they are compared with.
pub(super) struct Scores<'m> {
    model: &'m Model,
    pub by_node: Vec<Totals>,
    /// Over all the rows: the share of each of the model's classes, or else the one mean of the targets.
    base_rates: Vec<f64>,
    /// Of a regressor's targets, over all the rows.
    variance: f64,
}

impl<'m> Scores<'m> {
    /// `ends` has the node where each row of the sample's `x` ends.
    pub fn of_rows(
        model: &'m Model,
        sample: &Sample,
        ends: &[u32],
        weight: impl Fn(u32) -> f64,
    ) -> Result<Self> {
        let mut by_node = memory::filled(model.tree().node_count(), Totals::default())?;
        let mut base_rates = memory::filled(model.classes().len().max(1), 0.0)?;
        // Measured from the first target, equal targets have no variance at all.
        let (mut total, origin) =
            (0.0, if model.is_classifier() { 0.0 } else { sample.y.get(sample.rows[0]) });
        for &row in &sample.rows {
            let (node, weight, y) = (ends[row as usize] as usize, weight(row), sample.y.get(row));
            let own = if model.is_classifier() {
                let label = sample.labels[sample.y.class(row)];
                model
                    .classes()
                    .binary_search(&label)
                    .into_iter()
                    .for_each(|class| base_rates[class] += weight);
                Totals { weight: 1.0, sum: f64::from(model.node_label(node) == Some(label)), squares: 0.0 }
            } else {
                base_rates[0] += weight * (y - origin);
                Totals { weight: 1.0, sum: y, squares: (y - model.node_prediction(node)).powi(2) }
            };
            by_node[node] = by_node[node].plus(own, weight);
            total += weight;
        }
        base_rates.iter_mut().for_each(|rate| *rate = origin + *rate / total);
        let squares =
            sample.rows.iter().map(|&row| weight(row) * (sample.y.get(row) - base_rates[0]).powi(2));
        Ok(Self { model, by_node, variance: squares.sum::<f64>() / total, base_rates })
    }

    /// From what the nodes keep of their training rows. That is by weight, unless `by_rows` asks for real rows and the
    /// nodes have them by class.
    pub fn of_training(model: &'m Model, by_rows: bool) -> Result<Self> {
        let (tree, root) = (model.tree(), model.tree().summary(0));
        // Only squared error keeps a variance, and quantiles keep no mean. What is not known is NaN.
        let criterion = model.params().criterion_for(false);
        let has_variance = criterion == crate::Criterion::SquaredError;
        let has_mean = has_variance || criterion == crate::Criterion::Poisson;
        let known = |is_known: bool, figure: f64| if is_known { figure } else { f64::NAN };
        let by_rows = by_rows && root.classes.iter().any(|total| total.rows > 0);
        let amount = |rows: usize, weight: f64| if by_rows { rows as f64 } else { weight };
        let class_amount = |summary: Summary, label: i32| {
            let own = summary.classes.binary_search_by_key(&label, |total| model.classes()[total.class]);
            own.map_or(0.0, |own| amount(summary.classes[own].rows, summary.classes[own].weight))
        };
        // The rows of `source`, if they had the prediction of `node`.
        let totals = |source: usize, node: usize| {
            let summary = tree.summary(source);
            let weight = amount(summary.rows, summary.weight);
            match model.node_label(node) {
                Some(label) => Totals { weight, sum: class_amount(summary, label), squares: 0.0 },
                None => {
                    let error = summary.impurity + (summary.mean - model.node_prediction(node)).powi(2);
                    Totals {
                        weight,
                        sum: known(has_mean, weight * summary.mean),
                        squares: known(has_variance, weight * error),
                    }
                }
            }
        };
        let by_node = memory::collect((0..tree.node_count()).map(|node| {
            match rows_ending_at(model, node) {
                0 => Totals::default(),
                _ => tree
                    .children(node)
                    .fold(totals(node, node), |rest, child| rest.plus(totals(child, node), -1.0)),
            }
        }))?;
        let share = |&label: &i32| class_amount(root, label) / amount(root.rows, root.weight);
        let mean = Some(root.mean).filter(|_| !model.is_classifier());
        let base_rates = memory::collect(model.classes().iter().map(share).chain(mean))?;
        Ok(Self { model, by_node, base_rates, variance: root.impurity })
    }

    /// Accuracy, or R² against the variance of all the rows. NaN if there are no rows.
    pub fn score(&self, totals: Totals) -> f64 {
        if self.model.is_classifier() {
            totals.sum / totals.weight
        } else if self.variance > 0.0 || totals.weight == 0.0 || totals.squares.is_nan() {
            1.0 - totals.squares / totals.weight / self.variance
        } else {
            f64::from(totals.squares == 0.0)
        }
    }

    /// The predicted class's share at `node`, or the mean target there.
    pub fn mean(&self, node: usize) -> f64 {
        self.by_node[node].sum / self.by_node[node].weight
    }

    /// [`mean`](Self::mean) over the same figure for all the rows.
    pub fn lift(&self, node: usize) -> f64 {
        let class =
            self.model.node_label(node).and_then(|label| self.model.classes().binary_search(&label).ok());
        self.mean(node) / self.base_rates[class.unwrap_or(0)]
    }
}

/// The training rows of a leaf, or those of a split that took none of its branches.
pub(super) fn rows_ending_at(model: &Model, node: usize) -> usize {
    let rows = |node| model.tree().summary(node).rows;
    rows(node).saturating_sub(model.tree().children(node).map(rows).sum())
}

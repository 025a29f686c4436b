//! What predictions would cost on rows that a tree was not grown on.

use crate::data::Sample;
use crate::draft::Draft;
use crate::error::Result;
use crate::loss::definition::{Loss, misclassified};
use crate::loss::estimates::Estimates;
use crate::loss::quantile::Point;
use crate::loss::requirements::Costs;
use crate::memory;
use crate::split::rules::Rules;
use crate::tree::Tree;
use crate::workers::Workers;

pub(crate) struct HeldOut<'a> {
    /// The draft's nodes, summed up from these rows.
    pub tree: Tree,
    pub loss: Loss,
    costs: Option<&'a Costs>,
    /// For a loss that does not add up: for each output the rows, with each node's side by side from its start.
    points: Vec<Point>,
    starts: Vec<usize>,
}

impl<'a> HeldOut<'a> {
    pub fn new(
        draft: &Draft,
        sample: &Sample,
        rows: &[u32],
        rules: &'a Rules,
        workers: &Workers,
    ) -> Result<Self> {
        let tree = draft.counted_on(sample, rows, rules.loss.additive(), workers)?;
        let (mut points, mut starts) = (Vec::new(), Vec::new());
        if let Loss::Quantile(_) = rules.loss {
            let mut placed = draft.try_clone()?;
            placed.place_rows(sample.x, rows, workers)?;
            (points, starts) = (
                memory::filled(rows.len() * sample.output_count(), (0.0, 0.0))?,
                memory::zeroed(tree.node_count())?,
            );
            for node in 0..tree.node_count() {
                let mut next = starts[node];
                for &row in placed.rows(node) {
                    for (points, y) in points.chunks_exact_mut(rows.len()).zip(sample.outputs()) {
                        points[next] = (y.get(row), sample.weight(row));
                    }
                    next += 1;
                }
                for child in tree.children(node) {
                    starts[child] = next;
                    next += tree.summary(child).rows;
                }
            }
        }
        Ok(Self { tree, loss: rules.loss, costs: rules.requirements.costs.as_ref(), points, starts })
    }

    /// What it costs to give the rows that reach `node` these `predictions`, which are class indices or numbers: the
    /// mean over the outputs.
    #[inline]
    pub fn error(&self, node: usize, predictions: &[f64]) -> f64 {
        let outputs = self.tree.summary(node).each_output().zip(predictions).enumerate();
        let errors = outputs.map(|(output, (rows, &prediction))| match (self.loss, self.costs) {
            (Loss::Classes(_), None) => misclassified(rows, prediction as usize),
            (Loss::Classes(_), Some(costs)) => costs.total(rows, prediction as usize, 1),
            (Loss::Numbers(loss), _) => loss.error(rows, prediction),
            (Loss::Quantile(loss), _) => {
                let start = output * self.tree.summary(0).rows + self.starts[node];
                loss.error(&self.points[start..][..rows.rows], prediction)
            }
        });
        errors.sum::<f64>() / predictions.len() as f64
    }

    /// The error of the whole tree. Rows that have no branch get the prediction of the node where they stop.
    pub fn total_error(&self, estimates: &Estimates) -> f64 {
        let own = |node: usize| {
            let (children, error) =
                (self.tree.children(node), |rows_of| self.error(rows_of, estimates.of(node)));
            let passed_on: usize = children.clone().map(|child| self.tree.summary(child).rows).sum();
            if passed_on < self.tree.summary(node).rows {
                error(node) - children.map(error).sum::<f64>()
            } else {
                0.0
            }
        };
        (0..self.tree.node_count()).map(own).sum()
    }

    /// As [`error`](Self::error), with each row's cost squared; 0 without a cost matrix.
    #[inline]
    pub fn squared_costs(&self, node: usize, predictions: &[f64]) -> f64 {
        self.costs.map_or(0.0, |costs| costs.total(self.tree.summary(node), predictions[0] as usize, 2))
    }
}

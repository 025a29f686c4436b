//! What the settings come to: a loss and the rules of a splitter, a grower, and passes. This is the one place that
//! knows what ID3, C4.5 and CART are made of, and nothing below it reads a setting.

use std::sync::Arc;

use crate::data::{Cells, Sample, Schema};
use crate::discretise::{self, Method};
use crate::draft::Draft;
use crate::error::{Error, Result, ensure};
use crate::grow::grower::Grower;
use crate::limits::MAX_SPARSE_GUIDE_CELLS;
use crate::memory;
use crate::prune::pass::{Pass, Training};
use crate::settings::{Algorithm, Discretiser, Params, SplitChoice};
use crate::split::limits::Limits;
use crate::split::rules::{Branching, Ranking, Rules};
use crate::table::root::Table;
use crate::workers::Workers;

/// The rows of one fit.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub sample: &'a Sample<'a>,
    pub validation: Option<&'a Sample<'a>>,
    pub schema: &'a Schema,
}

impl Data<'_> {
    /// Checks the settings that must suit the rows.
    pub fn check(self, params: &Params) -> Result<()> {
        let Self { sample, validation, schema } = self;
        let (classes, columns) = (sample.labels.len(), schema.columns.len());
        if params.loss(classes > 0).needs_positive_mean() {
            require_counts(sample, "")?;
            validation.map_or(Ok(()), |rows| require_counts(rows, "validation "))?;
            let has_counts = sample.outputs().all(|y| sample.rows.iter().any(|&row| y.get(row) > 0.0));
            let part = if sample.later_y.is_empty() { "" } else { " of one output" };
            ensure!(
                has_counts,
                Data,
                "every y{part} is 0; criterion poisson needs a sum of y that is positive"
            );
        }
        let for_one_output = [
            (matches!(params.algorithm, Algorithm::Id3 | Algorithm::C45), params.algorithm.name()),
            (params.monotonic_cst.iter().any(|&direction| direction != 0.0), "monotonic_cst"),
            (!params.cost_matrix.is_empty(), "cost_matrix"),
            (params.guide_rows > 0, "guide_rows"),
            (params.lookahead > 0, "lookahead"),
        ];
        for (is_used, name) in for_one_output {
            let outputs = sample.output_count();
            ensure!(!is_used || outputs == 1, Parameter, "{name} takes one output, but y has {outputs}");
        }
        let made_up = params.guide_rows.saturating_mul(sample.rows.len()).saturating_mul(columns);
        ensure!(
            !matches!(sample.x, Cells::Sparse(_)) || made_up <= MAX_SPARSE_GUIDE_CELLS,
            Limit,
            "guide_rows is {}, which makes {made_up} dense cells from a sparse x; the limit is {MAX_SPARSE_GUIDE_CELLS}",
            params.guide_rows
        );
        let (directions, costs) = (params.monotonic_cst.len(), params.cost_matrix.len());
        ensure!(
            directions == 0 || directions == columns,
            Parameter,
            "monotonic_cst has {directions} entries, but x has {columns} columns"
        );
        ensure!(
            directions == 0 || classes <= 2,
            Parameter,
            "monotonic_cst does not apply to {classes} classes; it takes two, or regression"
        );
        for (index, (column, &direction)) in schema.columns.iter().zip(&params.monotonic_cst).enumerate() {
            ensure!(
                direction == 0.0 || column.kind.is_ordered(),
                Parameter,
                "monotonic_cst is {direction} for column {index}, which is {} and has no order",
                column.kind.name()
            );
        }
        ensure!(
            costs == 0 || costs == classes * classes,
            Parameter,
            "cost_matrix has {costs} entries, but y has {classes} classes; it must be {classes} by {classes}"
        );
        ensure!(
            costs == 0
                || params.algorithm != Algorithm::C45
                || params.confidence.is_none()
                || validation.is_some(),
            Parameter,
            "cost_matrix does not apply to pessimistic pruning, which counts errors; give C4.5 a validation set, or no confidence"
        );
        Ok(())
    }
}

fn require_counts(sample: &Sample, prefix: &str) -> Result<()> {
    for y in sample.outputs() {
        if let Some(row) = (0..sample.x.rows() as u32).find(|&row| y.get(row) < 0.0) {
            let y = y.get(row);
            return Err(Error::Data(format!(
                "{prefix}y is {y} at row {row}; criterion poisson takes no negative y"
            )));
        }
    }
    Ok(())
}

pub(crate) struct Recipe<'a> {
    pub discretiser: Option<Method>,
    pub rules: Rules,
    pub grower: Grower,
    /// In order.
    pub passes: Vec<Pass<'a>>,
    shrinkage: f64,
}

impl<'a> Recipe<'a> {
    /// `params` must have been checked. `"auto"` resolves as CART, whose table all its candidates share.
    pub fn new(params: &Params, Data { sample, validation, schema }: Data<'a>) -> Result<Self> {
        let (discretiser, branching, ranking, confidence) = match params.algorithm {
            Algorithm::Id3 => (Some(intervals(params)), Branching::Multiway, Ranking::Gain, None),
            Algorithm::C45 => (None, Branching::Multiway, Ranking::GainRatio, params.confidence),
            Algorithm::Cart | Algorithm::Auto => (None, Branching::TwoWay, Ranking::Gain, None),
        };
        let limits = Limits {
            max_depth: params.max_depth,
            max_leaf_nodes: params.max_leaf_nodes,
            min_samples_split: params.min_samples_split,
            min_samples_leaf: params.min_samples_leaf,
            min_weight_fraction_leaf: params.min_weight_fraction_leaf,
            min_impurity_decrease: params.min_impurity_decrease,
            min_info_gain: params.min_info_gain,
        };
        let loss = params.loss(sample.is_classification());
        let drawn_columns = params.max_features.of(schema.read_columns().count());
        let subtree_raising = params.subtree_raising;
        let passes = [
            confidence
                .filter(|_| validation.is_none())
                .map(|confidence| Pass::Pessimistic { confidence, subtree_raising }),
            (params.ccp_alpha > 0.0).then_some(Pass::CostComplexity { alpha: params.ccp_alpha }),
            validation.map(|validation| Pass::ReducedError { validation }),
            params.fold_leaves.then_some(Pass::FoldLeaves),
        ];
        Ok(Self {
            discretiser,
            rules: Rules {
                loss,
                branching,
                ranking,
                limits,
                drawn_columns,
                is_random: params.splitter == SplitChoice::Random,
                seed: params.seed,
                requirements: Arc::new(params.requirements()?),
            },
            grower: Grower { guide_rows: params.guide_rows, lookahead: params.lookahead },
            passes: memory::collect(passes.into_iter().flatten())?,
            shrinkage: params.shrinkage,
        })
    }

    /// The recipe for the tree that cost-complexity pruning starts from.
    pub fn before_cost_complexity(mut self) -> Self {
        self.passes.retain(|pass| matches!(pass, Pass::Pessimistic { .. }));
        self
    }

    pub fn table<'t>(&self, data: Data<'t>, workers: &Workers) -> Result<Table<'t>> {
        let table = Table::encode(data.sample, data.schema, None, workers)?;
        match self.discretiser {
            Some(method) => discretise::discretise(table, method, self.rules.limits.min_info_gain, workers),
            None => Ok(table),
        }
    }

    /// Grows a tree on `table`, which holds these `rows` of `x`, and applies the passes.
    pub fn fit(&self, table: Table, rows: &[u32], workers: &Workers) -> Result<Draft> {
        let sample = table.columns.sample;
        let mut draft = self.grower.grow(table, &self.rules, workers)?;
        let training = Training { sample, rows, rules: &self.rules, shrinkage: self.shrinkage, workers };
        self.passes.iter().try_for_each(|pass| pass.apply(&mut draft, &training))?;
        Ok(draft)
    }
}

fn intervals(params: &Params) -> Method {
    match (params.discretiser, params.max_bin) {
        (_, 0) => Method::Mdl,
        (Discretiser::Bisection, most) => Method::Bisection(most),
        (Discretiser::Optimal, most) => Method::Optimal(most),
        (Discretiser::KMeans, most) => Method::KMeans(most),
    }
}

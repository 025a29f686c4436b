//! What the settings come to: a loss and the rules of a splitter, a grower, and passes. This is the one place that
//! knows what ID3, C4.5 and CART are made of, and nothing below it reads a setting.

use crate::data::{Sample, Schema};
use crate::discretise::{self, Method};
use crate::draft::Draft;
use crate::error::Result;
use crate::grow::grower::Grower;
use crate::memory;
use crate::prune::pass::{Pass, Training};
use crate::settings::{Algorithm, Discretiser, Params};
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
        let loss = params.criterion_for(sample.is_classification()).loss();
        let drawn_columns = params.max_features.of(sample.read_columns(schema).count());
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
            rules: Rules { loss, branching, ranking, limits, drawn_columns, seed: params.seed },
            grower: if params.guide_rows > 0 { Grower::Guided(params.guide_rows) } else { Grower::Greedy },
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
        let table = Table::encode(data.sample, data.schema, workers)?;
        match self.discretiser {
            Some(method) => discretise::discretise(table, method, self.rules.limits.min_info_gain, workers),
            None => Ok(table),
        }
    }

    /// Grows a tree on `table`, which holds these `rows` of `x`, and applies the passes.
    pub fn fit(&self, table: Table, rows: &[u32], workers: &Workers) -> Result<Draft> {
        let sample = table.columns.sample;
        let mut draft = self.grower.grow(table, &self.rules, workers)?;
        let training = Training { sample, rows, loss: self.rules.loss, shrinkage: self.shrinkage, workers };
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

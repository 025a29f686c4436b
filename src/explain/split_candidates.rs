//! Each column's best split at one node, found by growing a stump on that column alone.

use ndarray::{Array2, Axis};

use crate::data::{Cells, Column, ColumnKind, Dataset, Matrix, Rows, Sample, Schema, Value};
use crate::error::ensure;
use crate::export::{Condition, ExportOptions, Name, View, joined, to_string};
use crate::grow::greedy;
use crate::loss::entropy::weighted_entropy;
use crate::loss::requirements::Requirements;
use crate::memory::{self, TryVec};
use crate::model::{Model, Observed, Output};
use crate::recipe::{Data, Recipe};
use crate::split::limits::Limits;
use crate::split::rules::{Ranking, Rules};
use crate::train::Trainer;
use crate::workers::Workers;
use crate::{Algorithm, Params, Result, Test, Tree};

/// The best that one column can do at a node.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SplitCandidate {
    /// The column's name, or `x[0]`, `x[1]` and so on.
    pub column: String,
    /// The first branch's condition, or in a multiway split each one's, with ` | ` between. Empty if there is no split.
    pub split: String,
    /// The fall in impurity; under entropy, the information gain in bits.
    pub gain: f64,
    /// `gain` over the entropy of the branches' weights.
    pub gain_ratio: f64,
    /// If the split is by a threshold.
    pub threshold: Option<f64>,
    /// The node's own impurity.
    pub impurity: f64,
    /// Whether the algorithm has a split on the column. If its own rules leave none, as those of C4.5 and ID3's intervals
    /// can, the column's best split by gain alone stands in.
    pub is_eligible: bool,
}

impl Trainer<'_, '_> {
    /// For each column in turn, its best split of the rows that reach `node` of `model`. The root, 0, needs no model.
    ///
    /// Limits on the size of a leaf apply, and those that only stop growth do not. `"auto"` stands for the settings that
    /// it chose for `model`, or else for CART.
    pub fn split_candidates(
        self,
        dataset: &Dataset,
        model: Option<&Model>,
        node: usize,
    ) -> Result<Vec<SplitCandidate>> {
        let mut params = model
            .filter(|_| self.params.algorithm == Algorithm::Auto)
            .map_or(self.params, Model::params)
            .clone();
        if params.algorithm == Algorithm::Auto {
            params.algorithm = Algorithm::Cart;
        }
        ensure!(
            node == 0 || model.is_some(),
            Parameter,
            "node is {node}, but there is no tree yet; only 0 needs none"
        );
        let reaches =
            model.filter(|_| node > 0).map(|model| self.rows_at(model, node, dataset.x)).transpose()?;
        let is_at_node = |row: u32| reaches.as_ref().is_none_or(|reaches| reaches[row as usize]);
        let (candidates, ..) =
            Self { validation: None, ..self }.run(dataset, &params, |data, table, workers| {
                drop(table);
                let rows = memory::collect(data.sample.rows.iter().copied().filter(|&row| is_at_node(row)))?;
                ensure!(!rows.is_empty(), Data, "no row of x reaches node {node}");
                let mut recipe = Recipe::new(&params, data)?;
                let mut tally = data.sample.tally(recipe.rules.loss)?;
                let total_weight = tally.start(&data.sample.rows).summary().weight;
                let summary = tally.start(&rows).summary();
                recipe.rules.drawn_columns = 1;
                recipe.rules.limits = Limits {
                    max_depth: Some(1),
                    min_samples_leaf: params.min_samples_leaf,
                    min_weight_fraction_leaf: params.min_weight_fraction_leaf * total_weight / summary.weight,
                    ..Limits::NONE
                };
                workers.plan(2 * data.sample.rows.len() * data.schema.columns.len());
                let search = Search {
                    dataset,
                    data,
                    params: &params,
                    rules: recipe.rules,
                    impurity: summary.impurity,
                };
                workers.map(0..data.schema.columns.len(), |column| match data.sample.x.is_single(column) {
                    true => search.best::<f32>(column, &is_at_node, workers),
                    false => search.best::<f64>(column, &is_at_node, workers),
                })
            })?;
        Ok(candidates)
    }

    /// By row, whether it comes to `node`.
    fn rows_at(&self, model: &Model, node: usize, x: Matrix) -> Result<Vec<bool>> {
        let (tree, count) = (model.tree(), model.tree().node_count());
        ensure!(node < count, Parameter, "node is {node}, but the tree has {count} nodes");
        if let Some(schema) =
            self.schema.filter(|schema| !matches!(x, Matrix::Frame(_)) && !schema.columns.is_empty())
        {
            model.schema().check_match(&Schema { class_names: Vec::new(), ..schema.try_clone()? })?;
        }
        let mut is_below = memory::filled(count, false)?;
        is_below[node] = true;
        for parent in node..count {
            if is_below[parent] {
                is_below[tree.children(parent)].fill(true);
            }
        }
        memory::collect(model.explainer(self.threads).ends(x)?.into_iter().map(|end| is_below[end as usize]))
    }
}

/// What the columns' searches share.
struct Search<'a> {
    dataset: &'a Dataset<'a>,
    data: Data<'a>,
    params: &'a Params,
    /// Those of a stump.
    rules: Rules,
    impurity: f64,
}

impl Search<'_> {
    /// `T` is the precision of the column, which its thresholds depend on.
    fn best<T: Value>(
        &self,
        index: usize,
        is_at_node: &impl Fn(u32) -> bool,
        workers: &Workers,
    ) -> Result<SplitCandidate> {
        let (x, column) = (self.data.sample.x, &self.data.schema.columns[index]);
        let name = if column.name.is_empty() {
            to_string(Name::Column(index))
        } else {
            memory::string(&column.name)
        }?;
        let mut candidate = SplitCandidate {
            column: memory::string(&name)?,
            split: String::new(),
            gain: 0.0,
            gain_ratio: 0.0,
            threshold: None,
            impurity: self.impurity,
            is_eligible: false,
        };
        if column.kind == ColumnKind::Identifier {
            return Ok(candidate);
        }
        let column = Column { name, kind: column.kind, categories: memory::strings(&column.categories)? };
        let schema = Schema { columns: memory::collect([column])?, ..Schema::default() };
        let cells = memory::collect((0..x.rows()).map(|row| T::nearest(x.get(row, index))))?;
        let cells: Array2<T> = ndarray::Array1::from(cells).insert_axis(Axis(1));
        let sample =
            Sample::training(&Rows::new(Cells::from(cells.view()), self.dataset), &self.params.class_weight)?;
        let data = Data { sample: &sample, validation: None, schema: &schema };

        // The intervals are cut on all the rows, as in a fit.
        let mut recipe = Recipe::new(self.params, data)?;
        let stump = |recipe: &Recipe, rules| {
            greedy::grow(recipe.table(data, workers)?.subset(is_at_node, workers)?, &rules, workers)
        };
        let directions = memory::collect(self.rules.requirements.directions.get(index).copied())?;
        let rules = Rules { requirements: Requirements { directions, costs: None }.into(), ..self.rules };
        let mut tree = stump(&recipe, rules.clone())?;
        candidate.is_eligible = !tree.is_leaf(0);
        if tree.is_leaf(0) && (recipe.discretiser.take().is_some() || self.rules.ranking != Ranking::Gain) {
            tree = stump(&recipe, Rules { ranking: Ranking::Gain, ..rules })?;
        }
        let has_missing = sample.rows.iter().any(|&row| sample.x.get(row as usize, 0).is_nan());
        described(candidate, tree, schema.try_clone()?, &sample, has_missing)
    }
}

/// The candidate with the split of `stump`, if that has one.
fn described(
    candidate: SplitCandidate,
    stump: Tree,
    schema: Schema,
    sample: &Sample,
    has_missing: bool,
) -> Result<SplitCandidate> {
    let model = Model::new(stump, schema, memory::copied(&sample.labels)?, Params::default(), None)?
        .with_observed(memory::filled(1, Observed { has_missing, ..Observed::default() })?)
        .with_outputs(Output::list(&[], &sample.label_ranges)?);
    let (tree, options) = (model.tree(), ExportOptions::default());
    let Some(split) = tree.split(0) else { return Ok(candidate) };
    let (root, children) = (tree.summary(0), tree.children(0).map(|child| tree.summary(child)));
    let remainder: f64 = children.clone().map(|child| child.weight / root.weight * child.impurity).sum();
    let gain = (root.impurity - remainder).max(0.0);
    let split_information = weighted_entropy(children.map(|child| child.weight / root.weight), 1.0);

    let (view, mut conditions) = (View::new(&model, &options)?, Vec::new());
    let is_multiway = matches!(split.test, Test::Intervals(_) | Test::Categories(_));
    for branch in 0..if is_multiway { split.branches() } else { 1 } {
        conditions.try_push(Condition::of_branch(split, branch)?)?;
    }
    Ok(SplitCandidate {
        split: to_string(joined(conditions.iter().map(|condition| condition.describe(&view, true)), " | "))?,
        gain,
        gain_ratio: if split_information > 0.0 { gain / split_information } else { 0.0 },
        threshold: match split.test {
            Test::Threshold(threshold) | Test::Intervals(&[[_, threshold], _]) => Some(threshold),
            _ => None,
        },
        ..candidate
    })
}

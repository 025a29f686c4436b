//! The rules as a table, counted on the training rows or on new ones.

use super::explainer::Explainer;
use super::scores::{Scores, rows_ending_at};
use crate::Result;
use crate::data::{Dataset, Matrix};
use crate::export::{ExportOptions, PathRule, View, for_each_rule, joined, to_string};
use crate::memory::{self, TryVec};
use crate::model::Model;

/// Nanoseconds for one condition of one rule, roughly.
const WORK_PER_CONDITION: usize = 200;

/// The rows that end at one node. A figure that needs their answers is NaN without those, or without rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// A leaf, or a multiway split where some of the rows stop.
    pub node: usize,
    /// The conditions on the way, merged by column and joined by `and`.
    pub rule: String,
    /// The output that the rest is about. A tree of several lists its rules once for each.
    pub output: usize,
    /// The label, or the number.
    pub prediction: f64,
    /// The number of rows.
    pub rows: usize,
    /// Their share of all the rows.
    pub support: f64,
    /// The share of them that the prediction gets right. For numbers, 1 less their mean squared error over the variance
    /// of all the rows. Either way its mean over the rows is the tree's [`score`](Model::score).
    pub score: f64,
    /// The share of them that has the predicted class, or their mean target.
    pub mean: f64,
    /// `mean` over the same figure for all the rows.
    pub lift: f64,
    /// Their total weight.
    pub weight: f64,
    /// `score`, with each row counted by its weight.
    pub weighted_score: f64,
}

impl Model {
    /// [`Explainer::rules`].
    pub fn rules(&self) -> Result<Vec<Rule>> {
        self.explainer(0).rules()
    }
}

impl Explainer<'_> {
    /// A rule for each leaf, and then for each multiway split where rows stop, counted on the training rows.
    ///
    /// A regressor keeps only weighted figures of those, so its `score`, `mean` and `lift` are weighted too.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        let model = self.model;
        if model.output_count() > 1 {
            return self.rules_by_output(|own, _| own.rules());
        }
        let rows = memory::collect((0..model.tree().node_count()).map(|node| rows_ending_at(model, node)))?;
        self.rule_table(&rows, Some([Scores::of_training(model, true)?, Scores::of_training(model, false)?]))
    }

    /// The rules, counted and scored on other rows. A row of weight 0 is absent.
    pub fn rules_scored_on(&self, data: &Dataset) -> Result<Vec<Rule>> {
        if self.model.output_count() > 1 {
            self.check_answers(data)?;
            return self.rules_by_output(|own, index| {
                own.rules_scored_on(&Dataset { y: data.y.output(index), ..*data })
            });
        }
        self.with_answers(data, |sample, ends| {
            let plain = Scores::of_rows(self.model, sample, ends, |_| 1.0)?;
            let weighted = Scores::of_rows(self.model, sample, ends, |row| sample.weight(row))?;
            let rows = memory::collect(plain.by_node.iter().map(|totals| totals.weight as usize))?;
            self.rule_table(&rows, Some([plain, weighted]))
        })
    }

    /// The rules, counted on rows whose answers are not known.
    pub fn rules_counted_on(&self, x: Matrix) -> Result<Vec<Rule>> {
        if self.model.output_count() > 1 {
            return self.rules_by_output(|own, _| own.rules_counted_on(x));
        }
        let mut rows = memory::zeroed(self.model.tree().node_count())?;
        self.ends(x)?.into_iter().for_each(|node| rows[node as usize] += 1);
        self.rule_table(&rows, None)
    }

    fn rules_by_output(&self, rules: impl Fn(Explainer, usize) -> Result<Vec<Rule>>) -> Result<Vec<Rule>> {
        let tables = self.by_output(rules)?.into_iter().enumerate();
        memory::collect(
            tables.flat_map(|(output, table)| table.into_iter().map(move |rule| Rule { output, ..rule })),
        )
    }

    /// `rows` end at each node, and `scores` are by rows and by weight.
    fn rule_table(&self, rows: &[usize], scores: Option<[Scores; 2]>) -> Result<Vec<Rule>> {
        let (options, total) = (ExportOptions::default(), rows.iter().sum::<usize>());
        let view = View::new(self.model, &options)?;
        let work = rows.len().saturating_mul(WORK_PER_CONDITION * self.model.router().mean_depth);
        self.on_workers(1, work, |workers| {
            let mut table = Vec::new();
            let add = |PathRule { node, conditions, stops }: PathRule| {
                workers.check()?;
                if stops && rows[node] == 0 {
                    return Ok(());
                }
                let words = joined(conditions.iter().map(|condition| condition.term(&view)), " and ");
                let figure = |kind: usize, of: &dyn Fn(&Scores) -> f64| {
                    scores.as_ref().map_or(f64::NAN, |scores| of(&scores[kind]))
                };
                let score = |scores: &Scores| scores.score(scores.by_node[node]);
                table.try_push(Rule {
                    node,
                    rule: if conditions.is_empty() { memory::string("always") } else { to_string(words) }?,
                    output: 0,
                    prediction: self.model.node_prediction(node),
                    rows: rows[node],
                    support: rows[node] as f64 / total as f64,
                    score: figure(0, &score),
                    mean: figure(0, &|scores| scores.mean(node)),
                    lift: figure(0, &|scores| scores.lift(node)),
                    weight: scores
                        .as_ref()
                        .map_or(rows[node] as f64, |scores| scores[1].by_node[node].weight),
                    weighted_score: figure(1, &score),
                })
            };
            for_each_rule(&view, |_| true, add)?;
            Ok(table)
        })
    }
}

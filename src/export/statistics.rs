//! What an export says of a node's training rows. A share is of real rows unless it is called weighted.

use std::cmp::Reverse;
use std::fmt::Display;

use super::names::Name;
use super::numbers::{percent, rows};
use super::output::{Output, joined, piece};
use super::view::View;
use crate::memory::{self, TryVec};
use crate::{ClassTotal, Criterion, Result, Summary};

/// The most classes that a node lists.
pub(super) const MAX_CLASSES: usize = 10;

pub(super) struct Statistics<'a> {
    view: &'a View<'a>,
    summary: Summary<'a>,
    output: usize,
    /// The predicted class's share of the rows, unless the model did not keep its counts.
    pub correct: Option<f64>,
    /// Its share of the weight, if there are weights and other classes.
    weighted_share: Option<f64>,
    /// What the model answers for it, if shrinkage or a constraint moves that off its share.
    probability: Option<f64>,
    /// The largest classes, in their own order. Empty if the counts are unknown, or if `correct` says it all.
    listed: Vec<ClassTotal>,
}

impl<'a> Statistics<'a> {
    pub fn new(view: &'a View<'a>, node: usize, output: usize) -> Result<Self> {
        Self::about(view, node, output, view.predicted_class(node, output))
    }

    /// With `class` in place of the predicted class.
    pub fn about(view: &'a View<'a>, node: usize, output: usize, class: Option<usize>) -> Result<Self> {
        let summary = view.tree.summary(node).output(output);
        let mut new = Self {
            view,
            summary,
            output,
            correct: None,
            weighted_share: None,
            probability: None,
            listed: Vec::new(),
        };
        let Some(class) = class else { return Ok(new) };
        if view.model.has_adjusted_values() {
            let mut probabilities = memory::filled(view.model.classes().len(), 0.0)?;
            view.model.node_probabilities(node, &mut probabilities);
            new.probability = Some(probabilities[class]);
        }
        if summary.classes.iter().all(|total| total.class == class) {
            return Ok(Self { correct: Some(1.0), ..new });
        }
        let own = summary.classes.iter().find(|total| total.class == class).copied().unwrap_or_default();
        new.weighted_share = view.is_weighted.then_some(own.weight / summary.weight);
        if has_rows(summary.classes) {
            new.correct = Some(own.rows as f64 / summary.rows as f64);
            new.listed.try_extend(summary.classes.iter().copied())?;
            new.listed.sort_unstable_by_key(|total| (total.class != class, Reverse(total.rows), total.class));
            new.listed.truncate(MAX_CLASSES);
            new.listed.sort_unstable_by_key(|total| total.class);
        }
        Ok(new)
    }

    /// The figures besides [`correct`](Self::correct), each with its name.
    pub fn figures(&self) -> impl Iterator<Item: Display> {
        let Self { view, summary, output, .. } = *self;
        let criterion = view.model.params().criterion_for(view.model.is_classifier());
        let has_mean = matches!(criterion, Criterion::SquaredError | Criterion::Poisson);
        let shows_mean = has_mean && (view.is_weighted || view.model.has_adjusted_values());
        let figures = [
            self.weighted_share.map(Figure::WeightedShare),
            self.probability.map(Figure::Probability),
            (criterion == Criterion::SquaredError).then(|| Figure::Deviation(view.deviation(summary))),
            shows_mean.then_some(Figure::Mean(summary.mean)),
        ];
        figures.into_iter().flatten().map(move |figure| {
            piece(move |f| match figure {
                Figure::WeightedShare(share) => write!(f, "weighted share {}", percent(share)),
                Figure::Probability(share) => write!(f, "probability {}", percent(share)),
                Figure::Deviation(value) => write!(f, "{}sd {}", view.weighted(), view.statistic(value)),
                Figure::Mean(value) => {
                    write!(f, "{}mean {}", view.weighted(), view.target_value(value, output))
                }
            })
        })
    }

    /// The rows of each listed class, as in `yes: 3`, and then those of the rest. `name` displays a class.
    pub fn counts<D: Display>(&self, name: fn(Name<'a>) -> D) -> impl Iterator<Item: Display> + Clone {
        let Self { view, summary, .. } = *self;
        let others = if self.listed.is_empty() { 0 } else { summary.classes.len() - self.listed.len() };
        let other_rows = summary.rows.saturating_sub(self.listed.iter().map(|total| total.rows).sum());
        let listed = self.listed.iter().map(|total| (Some(total.class), total.rows));
        listed.chain((others > 0).then_some((None, other_rows))).map(move |(class, rows)| {
            piece(move |f| {
                match class {
                    Some(class) => write!(f, "{}: ", name(view.class(class)))?,
                    None => write!(f, "{others} more: ")?,
                }
                if view.options.proportion {
                    percent(rows as f64 / summary.rows as f64).fmt(f)
                } else {
                    rows.fmt(f)
                }
            })
        })
    }

    /// The figures and the counts, to end a list on one line: `, weighted share 70%`, `close`, ` [no: 3, yes: 1]`.
    pub fn line_end(&self, close: &'static str) -> impl Display {
        piece(move |f| {
            self.figures().try_for_each(|figure| write!(f, ", {figure}"))?;
            f.write_str(close)?;
            if self.listed.is_empty() {
                return Ok(());
            }
            write!(f, " [{}]", joined(self.counts(Name::counted), ", "))
        })
    }

    /// `, 75% correct`, or nothing.
    fn correct_share(&self) -> impl Display {
        piece(move |f| self.correct.map_or(Ok(()), |share| write!(f, ", {} correct", percent(share))))
    }
}

/// Everything on one line: `(4 rows, 75% correct) [no: 1, yes: 3]`.
pub(super) fn line<'a>(view: &'a View<'a>, node: usize) -> Result<impl Display> {
    let only = (view.model.output_count() == 1).then(|| Statistics::new(view, node, 0)).transpose()?;
    let several = of_outputs(view, node)?;
    Ok(piece(move |f| {
        write!(f, "({}", rows(view.tree.summary(node).rows))?;
        match &only {
            Some(only) => write!(f, "{}{}", only.correct_share(), only.line_end(")")),
            None => write!(f, "{several})"),
        }
    }))
}

/// For each of several outputs that has figures, `; size, 75% correct [S: 1, M: 3]`.
pub(super) fn of_outputs(view: &View, node: usize) -> Result<String> {
    let mut out = Output::default();
    for output in 0..view.model.outputs().len() {
        let own = Statistics::new(view, node, output)?;
        if own.correct.is_some() || own.figures().next().is_some() {
            write!(out, "; {}{}{}", view.output(output).counted(), own.correct_share(), own.line_end(""))?;
        }
    }
    Ok(out.text)
}

#[derive(Clone, Copy)]
enum Figure {
    WeightedShare(f64),
    Probability(f64),
    Deviation(f64),
    Mean(f64),
}

/// Whether the classes' rows are known.
pub(super) fn has_rows(classes: &[ClassTotal]) -> bool {
    classes.iter().any(|total| total.rows > 0)
}

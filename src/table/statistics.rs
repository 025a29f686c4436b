//! A node's rows, counted and weighed: the summary that the tree keeps, and the terms that a search adds up.

mod outputs;

use super::columns::Columns;
use super::node::NodeRows;
use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::histogram::ClassRun;
use crate::kernels::scorer::{COMPARED_CLASSES, NodeY, Scorer};
use crate::kernels::search_units;
use crate::loss::definition::Loss;
use crate::loss::sums::{EMPTY, Rate, Totals};
use crate::loss::y::Y;
use crate::loss::{ClassCriterion, NumberCriterion};
use crate::memory::{self, TryVec};
use crate::tree::{ClassTotal, OutputSummary, Summary};
use crate::workers::Workers;

/// By row of a node, in search units.
pub(crate) struct Terms<'a> {
    /// `None` when every row weighs 1.
    pub weights: Option<&'a mut [f64]>,
    /// Room that only numbers have and use.
    pub moments: &'a mut [f64],
}

impl Terms<'_> {
    #[inline]
    pub(super) fn reborrow(&mut self) -> Terms<'_> {
        Terms { weights: self.weights.as_deref_mut(), moments: self.moments }
    }

    /// Splits off the terms of the first `rows` rows.
    #[inline]
    pub(super) fn take(&mut self, rows: usize) -> Self {
        Self {
            weights: self.weights.as_mut().and_then(|weights| weights.split_off_mut(..rows)),
            moments: self.moments.split_off_mut(..rows).unwrap_or_default(),
        }
    }
}

/// What [`Terms`] borrow.
pub(crate) struct TermBuffers {
    weights: Option<Vec<f64>>,
    moments: Vec<f64>,
}

impl TermBuffers {
    pub fn new(columns: &Columns, rows: usize) -> Result<Self> {
        let weights = columns.weights.as_ref().map(|_| memory::zeroed(rows)).transpose()?;
        Ok(Self {
            weights,
            moments: memory::zeroed(if matches!(columns.y, Y::Numbers(_)) { rows } else { 0 })?,
        })
    }

    pub fn terms(&mut self) -> Terms<'_> {
        Terms { weights: self.weights.as_deref_mut(), moments: &mut self.moments }
    }
}

/// The classes and the outputs of some nodes, side by side.
#[derive(Default)]
pub(crate) struct ClassLists {
    pub totals: Vec<ClassTotal>,
    pub runs: Vec<ClassRun>,
    /// Empty unless there are several.
    pub outputs: Vec<OutputSummary>,
    /// Room to count the classes of several outputs in; all 0 between counts.
    by_class: Vec<(f64, usize)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Statistics {
    pub rows: usize,
    pub weight: f64,
    pub impurity: f64,
    /// Under a quantile loss, the quantile.
    pub mean: f64,
    /// Whether all the rows have one class or one number.
    pub is_pure: bool,
    /// The weight that 1 stands for in search units.
    pub weight_unit: f64,
    /// The distance in y that 1 stands for in search units.
    pub value_unit: f64,
    /// The impurity that 1 stands for in search units.
    pub impurity_unit: f64,
    pub search_weight: f64,
    pub search_moment: f64,
    /// For numbers it is their variance, whatever the loss, and gains are scaled to match.
    pub search_impurity: f64,
}

/// What a [`Scorer`] borrows.
#[derive(Default)]
pub(crate) struct ScorerBuffers {
    totals: Vec<f64>,
    class_starts: Vec<Entry>,
    classes: Vec<u16>,
    rate: Rate,
    /// For several outputs.
    rates: Vec<Rate>,
    moments: Vec<f64>,
    places: Vec<u16>,
}

impl Statistics {
    /// Of `rows`. It fills in their `terms`, and appends their classes to `classes`.
    #[inline]
    pub fn of(
        columns: &Columns,
        loss: Loss,
        rows: &[u32],
        terms: &mut Terms,
        classes: &mut ClassLists,
        workers: &Workers,
    ) -> Result<Self> {
        let mut statistics = Self {
            rows: rows.len(),
            weight_unit: 1.0,
            value_unit: 1.0,
            impurity_unit: 1.0,
            ..Self::default()
        };
        if let (Some(all), Some(weights)) = (&columns.weights, &mut terms.weights) {
            gather(all, rows, weights);
        }
        match loss {
            _ if !columns.later_y.is_empty() => {
                statistics.measure_outputs(columns, loss, rows, terms, classes, workers)?
            }
            Loss::Classes(loss) => statistics.count_classes(columns, loss, rows, terms, classes, workers)?,
            _ => {
                statistics.weigh(terms, 1, workers);
                statistics.measure(&columns.y, columns, loss, rows, terms, workers)?;
            }
        }
        Ok(statistics)
    }

    /// Of the same rows, with the numbers in `terms` for y. It turns them into moments.
    pub(super) fn with_y(self, terms: &mut Terms, workers: &Workers) -> Self {
        let search_units::Moments { mean, is_constant, unit, variance, sum } = search_units::into_moments(
            workers.level(),
            terms.moments,
            terms.weights.as_deref(),
            self.search_weight,
        );
        let (impurity_unit, impurity) = (unit * unit, variance * unit * unit);
        Self {
            mean,
            impurity,
            is_pure: is_constant,
            value_unit: unit,
            impurity_unit,
            search_moment: sum,
            search_impurity: variance,
            ..self
        }
    }

    #[inline]
    pub fn summary<'a>(&self, classes: &'a [ClassTotal], outputs: &'a [OutputSummary]) -> Summary<'a> {
        let Self { rows, weight, impurity, mean, .. } = *self;
        Summary { rows, weight, impurity, mean, classes, outputs }
    }

    /// Scores the splits of these rows, which have one output, with no limits on their sides.
    #[inline]
    pub fn scorer<'a>(
        &self,
        loss: Loss,
        runs: &[ClassRun],
        terms: &'a Terms,
        buffers: &'a mut ScorerBuffers,
        workers: &'a Workers,
    ) -> Result<Scorer<'a>> {
        let (weights, mut impurity) = (terms.weights.as_deref(), self.search_impurity);
        let (sums, y);
        if let Loss::Classes(loss) = loss {
            sums = buffers.totals.scratch(runs.len())?;
            let starts = buffers.class_starts.scratch(runs.len())?;
            let (mut start, mut rest) = (0, self.search_weight);
            for (run, (sum, class_start)) in runs.iter().zip(sums.iter_mut().zip(starts.iter_mut())) {
                (*sum, *class_start) = (rest, entry::new(start, false));
                (start, rest) = (run.end, rest - run.weight);
            }
            if weights.is_some() {
                impurity = loss.impurity(runs.iter().map(|run| run.weight), self.search_weight);
            }
            let has_many = runs.len() > if weights.is_none() { COMPARED_CLASSES } else { 2 };
            if has_many {
                buffers.classes.clear();
                for (class, run) in runs.iter().enumerate() {
                    buffers.classes.try_resize(run.end as usize, class as u16)?;
                }
            }
            y = NodeY::Classes { starts, by_row: has_many.then_some(&buffers.classes) };
        } else {
            sums = buffers.totals.scratch(2)?;
            sums.copy_from_slice(&[self.search_weight, self.search_moment]);
            y = NodeY::Numbers(terms.moments);
            if loss != Loss::Numbers(NumberCriterion::SquaredError) {
                buffers.rate = self.rate(self.mean, 1);
            }
        }
        Ok(self.scorer_of(
            loss,
            (Totals { rate: &buffers.rate, ..Totals::new(sums, impurity) }, y),
            terms,
            workers,
        ))
    }

    #[inline(always)]
    fn scorer_of<'a>(
        &self,
        loss: Loss,
        (totals, y): (Totals<'a>, NodeY<'a>),
        terms: &'a Terms,
        workers: &'a Workers,
    ) -> Scorer<'a> {
        Scorer {
            loss: loss.additive(),
            totals,
            y,
            weights: terms.weights.as_deref(),
            rows: self.rows,
            min_rows: 1,
            min_weight: EMPTY,
            constraint: None,
            workers,
        }
    }

    /// For an output that has this `mean`, and is one of so many.
    fn rate(&self, mean: f64, outputs: usize) -> Rate {
        Rate {
            mean: mean / self.value_unit,
            scale: self.value_unit / self.impurity_unit / outputs as f64,
            rounding: search_units::moment_rounding(self.rows, self.search_weight),
        }
    }

    #[inline(always)]
    fn count_classes(
        &mut self,
        columns: &Columns,
        loss: ClassCriterion,
        rows: &[u32],
        terms: &mut Terms,
        classes: &mut ClassLists,
        workers: &Workers,
    ) -> Result<()> {
        let (first, mut start) = (classes.totals.len(), 0);
        while start < rows.len() {
            let class = columns.y.class(rows[start]);
            let class_end = columns.class_ends[class];
            let end = start + rows[start..].partition_point(|&row| row < class_end);
            let weight = match &mut terms.weights {
                Some(weights) => search_units::total(workers.level(), &mut weights[start..end]),
                None => (end - start) as f64,
            };
            classes.totals.try_push(ClassTotal { class, weight, rows: end - start })?;
            classes.runs.try_push(ClassRun { class: class as u32, end: end as u32, weight })?;
            self.weight += weight;
            start = end;
        }
        start = 0;
        for run in &mut classes.runs[first..] {
            if let Some(weights) = &mut terms.weights {
                run.weight = self.round_weights(&mut weights[start..run.end as usize], workers);
            }
            self.search_weight += run.weight;
            start = run.end as usize;
        }
        let totals = &classes.totals[first..];
        self.is_pure = totals.len() == 1;
        if !self.is_pure {
            self.impurity = loss.impurity(totals.iter().map(|total| total.weight), self.weight);
        }
        self.search_impurity = self.impurity;
        Ok(())
    }

    /// Turns the weights into search units, in which sums stay exact when each row is counted so many `times`.
    #[inline(always)]
    fn weigh(&mut self, terms: &mut Terms, times: usize, workers: &Workers) {
        (self.weight, self.search_weight) = (self.rows as f64, self.rows as f64);
        if let Some(weights) = &mut terms.weights {
            self.weight = search_units::total(workers.level(), weights);
            let bound = self.weight * times as f64;
            self.weight_unit = search_units::weight_unit(bound);
            self.search_weight = search_units::round_weights(workers.level(), weights, bound);
        }
    }

    /// Measures one output of numbers, once the rows are [weighed](Self::weigh).
    #[inline(always)]
    fn measure(
        &mut self,
        y: &Y,
        columns: &Columns,
        loss: Loss,
        rows: &[u32],
        terms: &mut Terms,
        workers: &Workers,
    ) -> Result<()> {
        let Y::Numbers(numbers) = y else { unreachable!("the settings were checked against y") };
        gather(numbers, rows, terms.moments);
        let moments = search_units::into_moments(
            workers.level(),
            terms.moments,
            terms.weights.as_deref(),
            self.search_weight,
        );
        (self.mean, self.is_pure, self.impurity_unit) =
            (moments.mean, moments.is_constant, moments.unit * moments.unit);
        (self.search_moment, self.search_impurity, self.value_unit) =
            (moments.sum, moments.variance, moments.unit);
        let weight = |row: u32| columns.weights.as_ref().map_or(1.0, |weights| weights[row as usize]);
        let points = rows.iter().map(|&row| (numbers[row as usize], weight(row)));
        match loss {
            Loss::Numbers(loss) => {
                let (variance, total) = (moments.variance * self.impurity_unit, self.weight);
                self.impurity = loss.impurity(self.mean, variance, points.map(|(y, own)| (y, own / total)))
            }
            Loss::Quantile(loss) => (self.mean, self.impurity) = loss.measure(&mut memory::collect(points)?),
            Loss::Classes(_) => unreachable!("the settings were checked against y"),
        }
        if loss != Loss::Numbers(NumberCriterion::SquaredError) {
            self.scale_to_variance();
        }
        Ok(())
    }

    fn scale_to_variance(&mut self) {
        self.impurity_unit = self.impurity / self.search_impurity;
        self.is_pure |= !self.impurity_unit.is_normal();
    }

    #[inline(always)]
    fn round_weights(&mut self, weights: &mut [f64], workers: &Workers) -> f64 {
        self.weight_unit = search_units::weight_unit(self.weight);
        search_units::round_weights(workers.level(), weights, self.weight)
    }
}

impl NodeRows<'_> {
    /// Scores the node's splits, with no limits on their sides.
    #[inline]
    pub fn scorer<'a>(
        &'a self,
        columns: &Columns,
        loss: Loss,
        buffers: &'a mut ScorerBuffers,
        workers: &'a Workers,
    ) -> Result<Scorer<'a>> {
        let Self { statistics, runs, terms, .. } = self;
        if self.outputs.is_empty() {
            return statistics.scorer(loss, runs, terms, buffers, workers);
        }
        Ok(statistics.scorer_of(
            loss,
            statistics.sums_of_outputs(loss, columns, self, buffers)?,
            terms,
            workers,
        ))
    }
}

#[inline(always)]
fn gather(all: &[f64], rows: &[u32], terms: &mut [f64]) {
    terms.iter_mut().zip(rows).for_each(|(term, &row)| *term = all[row as usize]);
}

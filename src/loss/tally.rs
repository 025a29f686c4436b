//! Adds up rows and summaries into a summary, at a cost that does not depend on the number of absent classes.

use std::iter::once;

use super::definition::Loss;
use super::quantile::Point;
use super::y::Y;
use crate::error::Result;
use crate::memory;
use crate::tree::{ClassTotal, OutputSummary, Summary};

pub(crate) struct Tally<'a> {
    first: OutputTally<'a>,
    later: Vec<OutputTally<'a>>,
    /// Room for a summary of several outputs.
    classes: Vec<ClassTotal>,
    outputs: Vec<OutputSummary>,
}

impl<'a> Tally<'a> {
    /// Every class index must be below `classes`.
    pub fn new(
        loss: Loss,
        y: &'a Y,
        later_y: &'a [Y],
        weights: Option<&'a [f64]>,
        classes: usize,
    ) -> Result<Self> {
        let mut later = memory::with_capacity(later_y.len())?;
        for y in later_y {
            later.push(OutputTally::new(loss, y, weights, classes)?);
        }
        let room = |len: usize| if later_y.is_empty() { 0 } else { len + later_y.len() };
        Ok(Self {
            first: OutputTally::new(loss, y, weights, classes)?,
            later,
            classes: memory::with_capacity(room(classes))?,
            outputs: memory::with_capacity(room(1))?,
        })
    }

    /// Starts afresh from `rows`.
    #[inline]
    pub fn start(&mut self, rows: &[u32]) -> &mut Self {
        self.first.start(rows);
        self.later.iter_mut().for_each(|output| output.start(rows));
        self
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: u32) {
        self.first.add_row(row);
        self.later.iter_mut().for_each(|output| output.add_row(row));
    }

    /// The loss must be [additive](Loss::additive).
    #[inline]
    pub fn add(&mut self, other: Summary) {
        let outputs = once(&mut self.first).chain(&mut self.later);
        outputs.zip(other.each_output()).for_each(|(output, other)| output.add(other));
    }

    /// The total weight, and that of the first output's heaviest class.
    pub fn weights(&self) -> (f64, f64) {
        let OutputTally { weight, present, by_class, .. } = &self.first;
        (*weight, present.iter().map(|total| by_class[total.class].0).fold(0.0, f64::max))
    }

    /// It may be of no rows.
    pub fn summary(&mut self) -> Summary<'_> {
        if self.later.is_empty() {
            return self.first.summary();
        }
        self.classes.clear();
        self.outputs.clear();
        for output in once(&mut self.first).chain(&mut self.later) {
            let Summary { impurity, mean, classes, .. } = output.summary();
            self.classes.extend_from_slice(classes);
            self.outputs.push(OutputSummary { impurity, mean, classes: classes.len() });
        }
        let Self { first: OutputTally { rows, weight, .. }, ref classes, ref outputs, .. } = *self;
        Summary { rows, weight, impurity: mean_impurity(outputs), mean: 0.0, classes, outputs }
    }
}

/// The impurity of a node that has several outputs.
pub(crate) fn mean_impurity(outputs: &[OutputSummary]) -> f64 {
    outputs.iter().map(|output| output.impurity).sum::<f64>() / outputs.len() as f64
}

struct OutputTally<'a> {
    loss: Loss,
    y: &'a Y,
    weights: Option<&'a [f64]>,
    rows: usize,
    weight: f64,
    mean: f64,
    /// The total loss of predicting the mean.
    error: f64,
    /// The weight and the rows of each class.
    by_class: Vec<(f64, usize)>,
    /// Has room for every class.
    present: Vec<ClassTotal>,
    /// The rows of a quantile loss; it has room for all.
    points: Vec<Point>,
}

impl<'a> OutputTally<'a> {
    fn new(loss: Loss, y: &'a Y, weights: Option<&'a [f64]>, classes: usize) -> Result<Self> {
        let (by_class, present) = (memory::zeroed(classes)?, memory::with_capacity(classes)?);
        let points = match (loss, y) {
            (Loss::Quantile(_), Y::Numbers(numbers)) => memory::with_capacity(numbers.len())?,
            _ => Vec::new(),
        };
        Ok(Self { loss, y, weights, rows: 0, weight: 0.0, mean: 0.0, error: 0.0, by_class, present, points })
    }

    #[inline]
    fn start(&mut self, rows: &[u32]) {
        self.present.drain(..).for_each(|total| self.by_class[total.class] = (0.0, 0));
        (self.rows, self.weight, self.mean, self.error) = (0, 0.0, 0.0, 0.0);
        self.points.clear();
        rows.iter().for_each(|&row| self.add_row(row));
    }

    #[inline(always)]
    fn add_row(&mut self, row: u32) {
        let weight = self.weights.map_or(1.0, |weights| weights[row as usize]);
        self.rows += 1;
        match self.loss {
            Loss::Classes(_) => self.add_class(self.y.class(row), weight, 1),
            Loss::Numbers(loss) => self.add_numbers(loss, weight, self.y.get(row), 0.0),
            Loss::Quantile(_) => {
                self.points.push((self.y.get(row), weight));
                self.weight += weight;
            }
        }
    }

    #[inline]
    fn add(&mut self, other: Summary) {
        self.rows += other.rows;
        match self.loss {
            Loss::Classes(_) => {
                other.classes.iter().for_each(|total| self.add_class(total.class, total.weight, total.rows))
            }
            Loss::Numbers(_) if other.rows == 0 => {}
            Loss::Numbers(loss) => self.add_numbers(loss, other.weight, other.mean, other.impurity),
            Loss::Quantile(_) => unreachable!("quantiles do not add up"),
        }
    }

    fn summary(&mut self) -> Summary<'_> {
        self.present.sort_unstable_by_key(|total| total.class);
        self.present.iter_mut().for_each(|total| (total.weight, total.rows) = self.by_class[total.class]);
        let Self { rows, weight, mut mean, .. } = *self;
        let impurity = match self.loss {
            _ if rows == 0 => 0.0,
            Loss::Classes(_) if self.present.len() == 1 => 0.0,
            Loss::Classes(loss) => loss.impurity(self.present.iter().map(|total| total.weight), weight),
            Loss::Numbers(_) => self.error / weight,
            Loss::Quantile(loss) => {
                let measured = loss.measure(&mut self.points);
                mean = measured.0;
                measured.1
            }
        };
        Summary { rows, weight, impurity, mean, classes: &self.present, outputs: &[] }
    }

    #[inline]
    fn add_class(&mut self, class: usize, weight: f64, rows: usize) {
        if self.by_class[class].0 == 0.0 {
            self.present.push(ClassTotal { class, ..ClassTotal::default() });
        }
        self.by_class[class].0 += weight;
        self.by_class[class].1 += rows;
        self.weight += weight;
    }

    #[inline]
    fn add_numbers(&mut self, loss: super::NumberCriterion, weight: f64, mean: f64, impurity: f64) {
        self.error += weight * impurity + loss.pooling_error([self.weight, weight], [self.mean, mean]);
        self.weight += weight;
        self.mean += (mean - self.mean) * (weight / self.weight);
    }
}

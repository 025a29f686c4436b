//! Adds up rows and summaries into a summary, at a cost that does not depend on the number of absent classes.

use super::definition::Loss;
use super::quantile::Point;
use super::y::Y;
use crate::error::Result;
use crate::memory;
use crate::tree::{ClassTotal, Summary};

pub(crate) struct Tally<'a> {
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

impl<'a> Tally<'a> {
    /// Every class index in `y` must be below `classes`.
    pub fn new(loss: Loss, y: &'a Y, weights: Option<&'a [f64]>, classes: usize) -> Result<Self> {
        let (by_class, present) = (memory::filled(classes, (0.0, 0))?, memory::with_capacity(classes)?);
        let points = match (loss, y) {
            (Loss::Quantile(_), Y::Numbers(numbers)) => memory::with_capacity(numbers.len())?,
            _ => Vec::new(),
        };
        Ok(Self { loss, y, weights, rows: 0, weight: 0.0, mean: 0.0, error: 0.0, by_class, present, points })
    }

    /// Starts afresh from `rows`.
    #[inline]
    pub fn start(&mut self, rows: &[u32]) -> &mut Self {
        self.present.drain(..).for_each(|total| self.by_class[total.class] = (0.0, 0));
        (self.rows, self.weight, self.mean, self.error) = (0, 0.0, 0.0, 0.0);
        self.points.clear();
        rows.iter().for_each(|&row| self.add_row(row));
        self
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: u32) {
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

    /// The loss must be [additive](Loss::additive).
    #[inline]
    pub fn add(&mut self, other: Summary) {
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

    /// The total weight, and that of the heaviest class.
    pub fn weights(&self) -> (f64, f64) {
        (self.weight, self.present.iter().map(|total| self.by_class[total.class].0).fold(0.0, f64::max))
    }

    /// It may be of no rows.
    pub fn summary(&mut self) -> Summary<'_> {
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
        Summary { rows, weight, impurity, mean, classes: &self.present }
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

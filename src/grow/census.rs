//! A node's rows, counted and weighed: the summary that the tree keeps, and the numbers that the search adds up.

use super::criterion;
use super::encode::Outcomes;
use super::exact::{Grid, Sum, power_of_two};
use crate::memory::TryVec;
use crate::{ClassTotal, Criterion, Result, Summary};

/// One class's stretch of a node's rows, which are ordered by class.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClassRun {
    pub class: u32,
    pub end: u32,
    /// In search units.
    pub weight: f64,
}

/// By row of a node, in search units: scaled to the node and rounded to a grid, so that sums are exact.
#[derive(Default)]
pub(crate) struct Terms<'a> {
    /// Empty when every row weighs 1.
    pub weights: &'a mut [f64],
    /// Weight times the target's distance from the node's mean. Empty for classes.
    pub moments: &'a mut [f64],
}

impl<'a> Terms<'a> {
    #[inline]
    pub fn reborrow(&mut self) -> Terms<'_> {
        Terms { weights: self.weights, moments: self.moments }
    }

    /// Splits off the terms of the first `rows` rows.
    #[inline]
    pub fn take(&mut self, rows: usize) -> Self {
        let take = |terms: &mut &'a mut [f64]| terms.split_off_mut(..rows).unwrap_or_default();
        Self { weights: take(&mut self.weights), moments: take(&mut self.moments) }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    pub rows: usize,
    pub weight: f64,
    pub impurity: f64,
    pub mean: f64,
    /// Whether all the rows have one class or one value.
    pub is_pure: bool,
    /// The weight that 1 stands for in search units.
    pub weight_unit: f64,
    /// The impurity that 1 stands for in search units.
    pub impurity_unit: f64,
    pub search_weight: f64,
    pub search_moment: f64,
    pub search_impurity: f64,
}

/// The classes of some nodes, side by side.
#[derive(Default)]
pub(crate) struct ClassLists {
    pub totals: Vec<ClassTotal>,
    pub runs: Vec<ClassRun>,
}

impl Census {
    /// Takes the census of `rows`, fills in their `terms`, and appends their classes to `classes`.
    #[inline]
    pub fn take(
        outcomes: &Outcomes,
        criterion: Criterion,
        rows: &[u32],
        terms: &mut Terms,
        classes: &mut ClassLists,
    ) -> Result<Self> {
        let mut census = Self { rows: rows.len(), weight_unit: 1.0, impurity_unit: 1.0, ..Self::default() };
        if !terms.weights.is_empty() {
            census.weight_unit = load_weights(&outcomes.weights, rows, terms.weights);
        }
        if criterion == Criterion::SquaredError {
            census.measure_values(&outcomes.values, rows, terms);
        } else {
            census.count_classes(outcomes, criterion, rows, terms.weights, classes)?;
        }
        Ok(census)
    }

    pub fn summary<'a>(&self, classes: &'a [ClassTotal]) -> Summary<'a> {
        Summary { rows: self.rows, weight: self.weight, impurity: self.impurity, mean: self.mean, classes }
    }

    #[inline]
    fn count_classes(
        &mut self,
        outcomes: &Outcomes,
        criterion: Criterion,
        rows: &[u32],
        weights: &mut [f64],
        classes: &mut ClassLists,
    ) -> Result<()> {
        let first = classes.totals.len();
        let mut start = 0;
        while start < rows.len() {
            let class = usize::from(outcomes.classes[rows[start] as usize]);
            let end = start + rows[start..].partition_point(|&row| row < outcomes.class_ends[class]);
            let (weight, search_weight) = match weights.get_mut(start..end) {
                Some(weights) => {
                    let own = || rows[start..end].iter().map(|&row| outcomes.weights[row as usize]);
                    (accurate_sum(own), round_weights(weights, rows.len()))
                }
                None => ((end - start) as f64, (end - start) as f64),
            };
            classes.totals.try_push(ClassTotal { class, weight })?;
            classes.runs.try_push(ClassRun {
                class: class as u32,
                end: end as u32,
                weight: search_weight,
            })?;
            self.weight += weight;
            self.search_weight += search_weight;
            start = end;
        }
        let totals = &classes.totals[first..];
        self.is_pure = totals.len() == 1;
        if !self.is_pure {
            self.impurity =
                criterion::impurity(criterion, totals.iter().map(|total| total.weight), self.weight);
        }
        self.search_impurity = self.impurity;
        Ok(())
    }

    #[inline]
    fn measure_values(&mut self, values: &[f64], rows: &[u32], terms: &mut Terms) {
        let Terms { weights, moments } = terms;
        let (mut least, mut most) = (f64::MAX, f64::MIN);
        for (slot, &row) in moments.iter_mut().zip(rows) {
            *slot = values[row as usize];
            least = if *slot < least { *slot } else { least };
            most = if *slot > most { *slot } else { most };
        }
        let weight =
            if weights.is_empty() { rows.len() as f64 } else { accurate_sum(|| weights.iter().copied()) };
        self.weight = weight * self.weight_unit;
        self.mean = least;
        self.is_pure = least == most;
        if self.is_pure {
            return;
        }
        // Distances are below 1 from here on, whatever the target's scale and offset.
        let unit = 2.0 * power_of_two(most - least);
        let scale = 1.0 / unit;
        let weight_of = |weights: &[f64], row: usize| weights.get(row).map_or(1.0, |&weight| weight);
        let mut sum = Sum::new(weight, rows.len());
        for (row, value) in moments.iter_mut().enumerate() {
            *value = (*value - least) * scale;
            sum.add(*value * weight_of(weights, row));
        }
        let centre = sum.total() / weight;
        let mut squares = Sum::new(weight, rows.len());
        let grid = Grid::new(weight);
        for (row, value) in moments.iter_mut().enumerate() {
            let moment = (*value - centre) * weight_of(weights, row);
            squares.add(moment * (*value - centre));
            *value = grid.round(moment);
            self.search_moment += *value;
        }
        self.search_weight = if weights.is_empty() { weight } else { round_weights(weights, rows.len()) };
        self.search_impurity = squares.total() / weight;
        self.impurity_unit = unit * unit;
        self.impurity = self.search_impurity * self.impurity_unit;
        self.mean = (least + centre * unit).min(most);
    }
}

/// Copies the rows' weights, scaled so that the greatest is below 2, and returns what 1 now stands for.
fn load_weights(all: &[f64], rows: &[u32], weights: &mut [f64]) -> f64 {
    let mut most = 0.0;
    for (slot, &row) in weights.iter_mut().zip(rows) {
        *slot = all[row as usize];
        most = if *slot > most { *slot } else { most };
    }
    let unit = power_of_two(most);
    let scale = 1.0 / unit;
    weights.iter_mut().for_each(|weight| *weight *= scale);
    unit
}

/// Rounds some scaled weights of a node of `rows` rows, never to 0, and returns their sum.
fn round_weights(weights: &mut [f64], rows: usize) -> f64 {
    let grid = Grid::new(2.0 * rows as f64);
    let (step, mut total) = (grid.step(), 0.0);
    for weight in weights {
        let rounded = grid.round(*weight);
        *weight = if rounded > step { rounded } else { step };
        total += *weight;
    }
    total
}

fn accurate_sum<I: ExactSizeIterator<Item = f64>>(terms: impl Fn() -> I) -> f64 {
    let most = terms().fold(0.0, |most, term| if term > most { term } else { most });
    let mut sum = Sum::new(most * terms().len() as f64, terms().len());
    terms().for_each(|term| sum.add(term));
    sum.total()
}

//! A node's rows, counted and weighed: the summary that the tree keeps, and the numbers that the search adds up.

use fearless_simd::{Level, dispatch};

use super::criterion::{self, LANES};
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

/// From this many rows, the census works on several at a time.
const VECTOR_ROWS: usize = 48;

impl Census {
    /// Takes the census of `rows`, fills in their `terms`, and appends their classes to `classes`.
    #[inline]
    pub fn take(
        level: Level,
        outcomes: &Outcomes,
        criterion: Criterion,
        rows: &[u32],
        terms: &mut Terms,
        classes: &mut ClassLists,
    ) -> Result<Self> {
        if rows.len() < VECTOR_ROWS {
            return Self::take_by::<1>(outcomes, criterion, rows, terms, classes);
        }
        dispatch!(level, _ => Self::take_by::<LANES>(outcomes, criterion, rows, terms, classes))
    }

    pub fn summary<'a>(&self, classes: &'a [ClassTotal]) -> Summary<'a> {
        Summary { rows: self.rows, weight: self.weight, impurity: self.impurity, mean: self.mean, classes }
    }

    #[inline(always)]
    fn take_by<const N: usize>(
        outcomes: &Outcomes,
        criterion: Criterion,
        rows: &[u32],
        terms: &mut Terms,
        classes: &mut ClassLists,
    ) -> Result<Self> {
        let mut census = Self { rows: rows.len(), weight_unit: 1.0, impurity_unit: 1.0, ..Self::default() };
        gather(&outcomes.weights, rows, terms.weights);
        if criterion == Criterion::SquaredError {
            census.measure_values::<N>(&outcomes.values, rows, terms);
        } else {
            census.count_classes::<N>(outcomes, criterion, rows, terms.weights, classes)?;
        }
        Ok(census)
    }

    #[inline(always)]
    fn count_classes<const N: usize>(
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
            let class_end = outcomes.class_ends[class];
            let end = start + rows[start..].partition_point(|&row| row < class_end);
            let weight = match weights.get_mut(start..end) {
                Some(weights) => total::<N>(weights),
                None => (end - start) as f64,
            };
            classes.totals.try_push(ClassTotal { class, weight, rows: end - start })?;
            classes.runs.try_push(ClassRun { class: class as u32, end: end as u32, weight })?;
            self.weight += weight;
            start = end;
        }
        let mut start = 0;
        for run in &mut classes.runs[first..] {
            if let Some(weights) = weights.get_mut(start..run.end as usize) {
                run.weight = self.round_weights::<N>(weights);
            }
            self.search_weight += run.weight;
            start = run.end as usize;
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

    /// Turns some of the node's weights into search units, never 0, and returns their sum.
    #[inline(always)]
    fn round_weights<const N: usize>(&mut self, weights: &mut [f64]) -> f64 {
        self.weight_unit = power_of_two(self.weight);
        let (scale, mut sums) = (1.0 / self.weight_unit, [0.0; N]);
        let grid = Grid::new(self.weight * scale);
        each_term::<N>(
            weights,
            &[],
            #[inline(always)]
            |lane, weight, _| {
                *weight = greater(grid.round(*weight * scale), grid.step());
                sums[lane] += *weight;
            },
        );
        sums.iter().sum()
    }

    #[inline(always)]
    fn measure_values<const N: usize>(&mut self, values: &[f64], rows: &[u32], terms: &mut Terms) {
        let Terms { weights, moments } = terms;
        gather(values, rows, moments);
        let (least, most) = extremes::<N>(moments);
        self.weight = if weights.is_empty() { rows.len() as f64 } else { total::<N>(weights) };
        self.search_weight = if weights.is_empty() { self.weight } else { self.round_weights::<N>(weights) };
        (self.mean, self.is_pure) = (least, least == most);
        if self.is_pure {
            return;
        }
        // Distances are below 1 from here on, whatever the target's scale and offset.
        let (unit, weight) = (2.0 * power_of_two(most - least), self.search_weight);
        let scale = 1.0 / unit;
        let mut sum = Sum::<N>::new(weight, rows.len());
        each_term::<N>(
            moments,
            weights,
            #[inline(always)]
            |lane, value, weight| {
                *value = (*value - least) * scale;
                sum.add(lane, *value * weight);
            },
        );
        let centre = sum.total() / weight;
        let (mut squares, grid, mut moment_sum) =
            (Sum::<N>::new(weight, rows.len()), Grid::new(weight), [0.0; N]);
        each_term::<N>(
            moments,
            weights,
            #[inline(always)]
            |lane, value, weight| {
                let moment = (*value - centre) * weight;
                squares.add(lane, moment * (*value - centre));
                *value = grid.round(moment);
                moment_sum[lane] += *value;
            },
        );
        self.search_moment = moment_sum.iter().sum();
        self.search_impurity = squares.total() / weight;
        self.impurity_unit = unit * unit;
        self.impurity = self.search_impurity * self.impurity_unit;
        self.mean = (least + centre * unit).min(most);
    }
}

/// Calls `visit` with a lane, a term and its weight, which is 1 if there are none, in a shape that vectorises.
#[inline(always)]
fn each_term<const N: usize>(
    terms: &mut [f64],
    weights: &[f64],
    mut visit: impl FnMut(usize, &mut f64, f64),
) {
    let ((vectors, tail), (weight_vectors, weight_tail)) =
        (terms.as_chunks_mut::<N>(), weights.as_chunks::<N>());
    for (index, vector) in vectors.iter_mut().enumerate() {
        let weights = weight_vectors.get(index).map_or([1.0; N], |weights| *weights);
        for lane in 0..N {
            visit(lane, &mut vector[lane], weights[lane]);
        }
    }
    for (index, term) in tail.iter_mut().enumerate() {
        visit(0, term, weight_tail.get(index).map_or(1.0, |&weight| weight));
    }
}

#[inline(always)]
fn gather(all: &[f64], rows: &[u32], terms: &mut [f64]) {
    terms.iter_mut().zip(rows).for_each(|(term, &row)| *term = all[row as usize]);
}

#[inline(always)]
fn total<const N: usize>(weights: &mut [f64]) -> f64 {
    let mut sum = Sum::<N>::new(extremes::<N>(weights).1 * weights.len() as f64, weights.len());
    each_term::<N>(
        weights,
        &[],
        #[inline(always)]
        |lane, weight, _| sum.add(lane, *weight),
    );
    sum.total()
}

#[inline(always)]
fn extremes<const N: usize>(terms: &mut [f64]) -> (f64, f64) {
    let (mut negated_least, mut most) = ([f64::MIN; N], [f64::MIN; N]);
    each_term::<N>(
        terms,
        &[],
        #[inline(always)]
        |lane, term, _| {
            (negated_least[lane], most[lane]) =
                (greater(negated_least[lane], -*term), greater(most[lane], *term));
        },
    );
    (0.0 - negated_least.into_iter().fold(f64::MIN, greater), most.into_iter().fold(f64::MIN, greater))
}

/// One instruction, where `f64::max` needs several for the sake of NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

//! A checked dataset, with labels turned into class indices and class weights folded into row weights.

use std::cmp::Ordering;
use std::iter::once;
use std::ops::Range;

use ndarray::ArrayView1;

use super::cells::Cells;
use super::compressed::{Index, span, wide, with_arrays};
use super::dataset::{Rows, Target};
use super::labels::{class_indices, distinct_labels};
use crate::error::{Error, Result, ensure};
use crate::limits::{MAX_CLASSES, MAX_COLUMNS, MAX_MAGNITUDE, MAX_OUTPUTS, MAX_ROWS};
use crate::loss::definition::Loss;
use crate::loss::tally::Tally;
use crate::loss::y::{Task, Y, row_weight, select};
use crate::memory::{self, TryVec};
use crate::settings::ClassWeight;
use crate::workers::Workers;

pub(crate) struct Sample<'a> {
    pub x: Cells<'a>,
    /// A class is an index into `labels`. A validation label that training never saw has the index past their end.
    pub y: Y,
    /// The outputs after the first, which is `y`.
    pub later_y: Vec<Y>,
    /// Each output's training labels in rising order; empty for regression.
    pub labels: Vec<i32>,
    /// By output, its place in `labels`.
    pub label_ranges: Vec<Range<usize>>,
    /// By row of `x`; `None` when every row that is present weighs 1.
    pub weights: Option<Vec<f64>>,
    /// The rows of weight above 0, ordered by class and then by row.
    pub rows: Vec<u32>,
    /// By row of `x`, its group; rows of one group share a fold.
    pub groups: Option<&'a [i64]>,
    /// See [`row_weight`].
    pub row_weight: f64,
    /// Whether each weight is a number of repeated rows, as whole weights are unless class weights made them.
    pub has_repeats: bool,
    /// How many of these rows stand for one that was observed; above 1 for synthetic rows.
    pub rows_per_source: f64,
    /// The factor that each class's weights were multiplied by; empty when there is none.
    class_factors: Vec<f64>,
}

impl<'a> Sample<'a> {
    /// Checks all but the cells of `x`, which the encoder checks as it reads them.
    pub fn training(data: &Rows<'a>, class_weight: &ClassWeight) -> Result<Self> {
        check_shapes(data, "")?;
        let (mut labels, mut ranges) = (Vec::new(), Vec::new());
        for output in 0..data.y.shape().1 {
            let start = labels.len();
            if let Target::Labels(y) = data.y.output(output) {
                labels.try_extend(distinct_labels(y)?)?;
            }
            ensure!(
                labels.len() <= MAX_CLASSES,
                Limit,
                "the outputs of y have more than {MAX_CLASSES} classes in all, the limit"
            );
            ranges.try_push(start..labels.len())?;
        }
        let mut sample = Self::read(data, labels, ranges, "")?;
        sample.class_factors = sample.factors_for(class_weight)?;
        sample.weigh_rows("")?;
        Ok(sample)
    }

    /// Checks `data`, and codes and weighs its classes as this training sample does.
    pub fn validation<'v>(&self, data: &Rows<'v>) -> Result<Sample<'v>> {
        const PREFIX: &str = "validation ";
        check_shapes(data, PREFIX)?;
        let (columns, expected) = (data.x.columns(), self.x.columns());
        ensure!(
            columns == expected,
            Shape,
            "validation x has {columns} columns, but training x has {expected}"
        );
        let (outputs, expected) = (data.y.shape().1, self.output_count());
        ensure!(
            outputs == expected,
            Shape,
            "validation y has {outputs} outputs, but training y has {expected}"
        );
        ensure!(
            data.y.has_labels() == self.is_classification(),
            Data,
            "one of training y and validation y holds labels, the other numbers"
        );
        if let Some(error) = data.x.infinite_cell() {
            return Err(Error::Data(format!("{PREFIX}{error}")));
        }
        let ranges = memory::collect(self.label_ranges.iter().cloned())?;
        let mut sample = Sample::read(data, memory::copied(&self.labels)?, ranges, PREFIX)?;
        sample.class_factors = memory::copied(&self.class_factors)?;
        sample.weigh_rows(PREFIX)?;
        Ok(sample)
    }

    /// Rows that were made up from these `sources`, `rows_per_source` from each. `y` has their class indices or
    /// numbers.
    pub fn synthetic<'s>(
        &self,
        x: Cells<'s>,
        y: Vec<f64>,
        sources: &[u32],
        rows_per_source: usize,
    ) -> Result<Sample<'s>> {
        let y = match self.y {
            Y::Classes(_) => Y::Classes(memory::collect(y.iter().map(|&class| class as u16))?),
            Y::Numbers(_) => Y::Numbers(y),
        };
        let weights = self.weights.as_ref().map(|weights| select(weights, sources)).transpose()?;
        let mut sample = Sample::of(x, y, memory::copied(&self.labels)?, weights);
        sample.weigh_rows("")?;
        let has_repeats = self.has_repeats || sample.weights.is_none();
        Ok(Sample { has_repeats, rows_per_source: rows_per_source as f64, ..sample })
    }

    pub fn task(&self) -> Task {
        match self.y {
            Y::Classes(_) => Task::Classes(self.labels.len()),
            Y::Numbers(_) => Task::Numbers,
        }
    }

    /// Adds up rows of this sample.
    pub fn tally(&self, loss: Loss) -> Result<Tally<'_>> {
        // The extra class is for validation labels that training never saw.
        Tally::new(loss, &self.y, &self.later_y, self.weights.as_deref(), self.labels.len() + 1)
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Y> + Clone {
        once(&self.y).chain(&self.later_y)
    }

    pub fn output_count(&self) -> usize {
        1 + self.later_y.len()
    }

    pub fn is_classification(&self) -> bool {
        matches!(self.y, Y::Classes(_))
    }

    #[inline]
    pub fn weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    /// A cell in a form in which equal values have equal bits: -0 is 0, and all missing values are infinite.
    #[inline]
    pub fn plain_cell(&self, row: u32, column: usize) -> f64 {
        plain(self.x.get(row as usize, column))
    }

    /// Gives `visit` each of these rising `columns` that is not all 0 in `rows`, with the places in `rows` and the
    /// [plain](Self::plain_cell) values of its other cells.
    pub fn nonzero_by_column(
        &self,
        rows: &[u32],
        columns: &[usize],
        mut visit: impl FnMut(usize, &[(usize, f64)]) -> Result<()>,
    ) -> Result<()> {
        let mut cells = Vec::new();
        let mut give = |column: usize, own: &mut dyn Iterator<Item = (usize, f64)>| {
            cells.clear();
            cells.try_extend(own.filter(|cell| cell.1 != 0.0))?;
            if cells.is_empty() { Ok(()) } else { visit(column, &cells) }
        };
        let Cells::Sparse(sparse) = self.x else {
            return columns.iter().try_for_each(|&column| {
                give(column, &mut rows.iter().map(|&row| self.plain_cell(row, column)).enumerate())
            });
        };
        let mut stored = Vec::new();
        with_arrays!(sparse, offsets, indices, values => for (place, &row) in rows.iter().enumerate() {
            stored.try_extend(span(offsets, row as usize).map(|at| (indices[at].get(), place, plain(wide(values[at])))))?;
        });
        stored.sort_unstable_by_key(|&(column, place, _)| (column, place));
        let mut read =
            stored.chunk_by(|a, b| a.0 == b.0).filter(|own| columns.binary_search(&own[0].0).is_ok());
        read.try_for_each(|own| give(own[0].0, &mut own.iter().map(|&(_, place, value)| (place, value))))
    }

    /// Orders rows by their cells in these rising `columns`.
    fn compare_cells(&self, a: u32, b: u32, columns: &[usize]) -> Ordering {
        if let Cells::Sparse(rows) = self.x {
            return rows.compare_rows([a as usize, b as usize], |column, [a, b]| {
                let order = plain(a).total_cmp(&plain(b));
                if order.is_ne() && columns.binary_search(&column).is_ok() { order } else { Ordering::Equal }
            });
        }
        let by_cell = |&column: &usize| self.plain_cell(a, column).total_cmp(&self.plain_cell(b, column));
        columns.iter().map(by_cell).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// Orders rows by y, and then by their cells in `columns`.
    pub fn compare(&self, a: u32, b: u32, columns: &[usize]) -> Ordering {
        let mut by_y = self.outputs().map(|y| (y.get(a) + 0.0).total_cmp(&(y.get(b) + 0.0)));
        by_y.find(|order| order.is_ne()).unwrap_or_else(|| self.compare_cells(a, b, columns))
    }

    /// `rows` by y, cells, weight and group: an order that does not depend on the one they came in.
    pub fn in_value_order(&self, rows: &[u32], columns: &[usize], workers: &Workers) -> Result<Vec<u32>> {
        let first_cell = |row| columns.first().map_or(0.0, |&column| self.plain_cell(row, column));
        let group = |row: u32| self.groups.map(|groups| groups[row as usize]);
        let mut keyed =
            memory::collect(rows.iter().map(|&row| (self.y.get(row) + 0.0, first_cell(row), row)))?;
        workers.sort_by(&mut keyed, &|&(a_y, a_cell, a), &(b_y, b_cell, b)| {
            a_y.total_cmp(&b_y).then(a_cell.total_cmp(&b_cell)).then_with(|| {
                self.compare(a, b, columns)
                    .then(self.weight(a).total_cmp(&self.weight(b)))
                    .then(group(a).cmp(&group(b)))
            })
        })?;
        memory::collect(keyed.iter().map(|&(.., row)| row))
    }

    fn read(
        data: &Rows<'a>,
        labels: Vec<i32>,
        label_ranges: Vec<Range<usize>>,
        prefix: &str,
    ) -> Result<Self> {
        let mut later_y = memory::with_capacity(label_ranges.len())?;
        for (index, own) in label_ranges.iter().enumerate() {
            later_y.push(match data.y.output(index) {
                Target::Labels(y) => Y::Classes(class_indices(y, &labels, own.clone())?),
                Target::Values(y) => {
                    let name = if label_ranges.len() > 1 { &format!("y's column {index}") } else { "y" };
                    Y::Numbers(checked_numbers(y, -MAX_MAGNITUDE, prefix, name)?)
                }
                _ => unreachable!("an output is one column"),
            });
        }
        let y = later_y.remove(0);
        let weights =
            data.weights.map(|weights| checked_numbers(weights, 0.0, prefix, "weight")).transpose()?;
        Ok(Self { later_y, label_ranges, ..Self::of(data.x, y, labels, weights) })
    }

    fn of(x: Cells<'a>, y: Y, labels: Vec<i32>, weights: Option<Vec<f64>>) -> Self {
        Self {
            x,
            y,
            later_y: Vec::new(),
            labels,
            label_ranges: Vec::new(),
            weights,
            rows: Vec::new(),
            groups: None,
            row_weight: 1.0,
            has_repeats: true,
            rows_per_source: 1.0,
            class_factors: Vec::new(),
        }
    }

    fn factors_for(&self, class_weight: &ClassWeight) -> Result<Vec<f64>> {
        match class_weight {
            ClassWeight::Uniform => Ok(Vec::new()),
            // `Params::check_for` refuses class weights for regression.
            _ if !self.is_classification() => Ok(Vec::new()),
            ClassWeight::Balanced => {
                let mut totals = memory::filled(self.labels.len(), 0.0)?;
                for row in 0..self.x.rows() as u32 {
                    self.outputs().for_each(|y| totals[y.class(row)] += self.weight(row));
                }
                for own in &self.label_ranges {
                    let own = &mut totals[own.clone()];
                    let share =
                        own.iter().sum::<f64>() / own.iter().filter(|&&total| total > 0.0).count() as f64;
                    own.iter_mut().filter(|total| **total > 0.0).for_each(|total| *total = share / *total);
                }
                Ok(totals)
            }
            ClassWeight::ByLabel(given) => {
                let mut factors = memory::filled(self.labels.len(), 1.0)?;
                for own in &self.label_ranges {
                    for (label, factor) in given {
                        if let Ok(place) = self.labels[own.clone()].binary_search(label) {
                            factors[own.start + place] = *factor;
                        }
                    }
                }
                Ok(factors)
            }
        }
    }

    /// Applies the class factors, and lists the rows that are left with any weight.
    fn weigh_rows(&mut self, prefix: &str) -> Result<()> {
        let all_rows = 0..self.x.rows() as u32;
        if !self.class_factors.is_empty() {
            let factor =
                |row| self.outputs().filter_map(|y| self.class_factors.get(y.class(row))).product::<f64>();
            let weights = memory::collect(all_rows.clone().map(|row| self.weight(row) * factor(row)))?;
            check_range(&weights, 0.0, prefix, "weight times class weight")?;
            self.weights = Some(weights);
        }
        let present = all_rows.filter(|&row| self.weight(row) > 0.0);
        let mut next = memory::filled(self.labels.len() + 2, 0)?;
        present.clone().for_each(|row| next[self.y.class(row) + 1] += 1);
        (1..next.len()).for_each(|class| next[class] += next[class - 1]);
        let mut rows = memory::zeroed(next[next.len() - 1])?;
        for row in present {
            let slot = &mut next[self.y.class(row)];
            rows[*slot] = row;
            *slot += 1;
        }
        ensure!(
            !rows.is_empty(),
            Data,
            "every {prefix}weight is zero; at least one row needs a weight above zero"
        );
        self.rows = rows;
        self.weights.take_if(|weights| weights.iter().all(|&weight| weight == 0.0 || weight == 1.0));
        if let Some(weights) = &self.weights {
            if row_weight(weights.iter().sum(), self.rows.len()) < 1.0 {
                self.row_weight = row_weight(total(weights), self.rows.len());
            }
            self.has_repeats = self.class_factors.iter().all(|&factor| factor == 1.0)
                && weights.iter().all(|weight| weight.fract() == 0.0);
        }
        Ok(())
    }
}

#[inline]
fn plain(value: f64) -> f64 {
    if value.is_nan() { f64::INFINITY } else { value + 0.0 }
}

/// A sum that does not depend on the order of the weights.
fn total(weights: &[f64]) -> f64 {
    const STEPS: f64 = (1u128 << 90) as f64;
    let most = weights.iter().copied().fold(0.0, f64::max);
    weights.iter().map(|weight| (weight / most * STEPS) as u128).sum::<u128>() as f64 / STEPS * most
}

fn check_shapes(data: &Rows, prefix: &str) -> Result<()> {
    let (rows, columns) = (data.x.rows(), data.x.columns());
    ensure!(rows > 0, Shape, "{prefix}x is empty: it has 0 rows");
    ensure!(columns > 0, Shape, "{prefix}x is empty: it has 0 columns");
    ensure!(rows <= MAX_ROWS, Limit, "{prefix}x has {rows} rows; the limit is {MAX_ROWS}");
    ensure!(columns <= MAX_COLUMNS, Limit, "{prefix}x has {columns} columns; the limit is {MAX_COLUMNS}");
    let (answers, outputs) = data.y.shape();
    ensure!(outputs > 0, Shape, "{prefix}y is empty: it has 0 columns");
    ensure!(outputs <= MAX_OUTPUTS, Limit, "{prefix}y has {outputs} columns; the limit is {MAX_OUTPUTS}");
    ensure!(answers == rows, Shape, "{prefix}x has {rows} rows, but {prefix}y has {answers}");
    let weights = data.weights.map_or(rows, |weights| weights.len());
    ensure!(weights == rows, Shape, "{prefix}x has {rows} rows, but there are {weights} weights");
    Ok(())
}

fn checked_numbers(numbers: ArrayView1<f64>, least: f64, prefix: &str, name: &str) -> Result<Vec<f64>> {
    // By index, since Valgrind reports a false error inside the iterator of a view.
    let numbers = memory::collect((0..numbers.len()).map(|row| numbers[row]))?;
    check_range(&numbers, least, prefix, name)?;
    Ok(numbers)
}

fn check_range(numbers: &[f64], least: f64, prefix: &str, name: &str) -> Result<()> {
    let Some(row) = numbers.iter().position(|number| !(least..=MAX_MAGNITUDE).contains(number)) else {
        return Ok(());
    };
    let number = numbers[row];
    ensure!(number.is_finite(), Data, "{prefix}{name} is {number} at row {row}; it must be finite");
    ensure!(
        number.abs() > MAX_MAGNITUDE,
        Data,
        "{prefix}{name} is {number} at row {row}; it must not be negative"
    );
    Err(Error::Limit(format!(
        "{prefix}{name} is {number:e} at row {row}; the limit is {MAX_MAGNITUDE:e} in size"
    )))
}

//! Totals over rows, and their impurity. Totals only ever add, so that no digits cancel.

use cdtree::Criterion;

use crate::table::{Answers, Table};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub rows: usize,
    pub weight: f64,
    /// Weights by class index; empty for regression.
    pub classes: Vec<f64>,
    /// The mean target, less the counter's origin.
    pub mean: f64,
    squares: f64,
    /// Equal for equal sets of rows.
    pub fingerprint: u64,
}

impl Tally {
    pub fn add(&mut self, other: &Self) {
        self.classes.iter_mut().zip(&other.classes).for_each(|(total, weight)| *total += weight);
        self.fingerprint ^= other.fingerprint;
        self.add_moments(other.rows, other.weight, other.mean, other.squares);
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add(other);
        sum
    }

    fn add_moments(&mut self, rows: usize, weight: f64, mean: f64, squares: f64) {
        if rows > 0 {
            let total = self.weight + weight;
            self.squares += squares + (mean - self.mean).powi(2) * (self.weight / total) * weight;
            self.mean = self.mean * (self.weight / total) + mean * (weight / total);
            (self.rows, self.weight) = (self.rows + rows, total);
        }
    }

    pub fn class_count(&self) -> usize {
        self.classes.iter().filter(|&&weight| weight > 0.0).count()
    }

    /// Weight times impurity.
    pub fn cost(&self, criterion: Criterion) -> f64 {
        match criterion {
            Criterion::SquaredError => self.squares,
            Criterion::Gini => sum_over_parts(&self.classes, |part, rest| part * rest / self.weight),
            Criterion::Entropy => entropy_cost(&self.classes),
            _ => unreachable!("losses.rs checks {criterion:?}, from the rows themselves"),
        }
    }
}

/// The total of `weights` times the entropy of their shares, in bits.
pub fn entropy_cost(weights: &[f64]) -> f64 {
    sum_over_parts(weights, |part, rest| part * (rest / part).ln_1p()) / 2_f64.ln()
}

/// Sums `term(a weight, the total of the others)`.
fn sum_over_parts(weights: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let whole: f64 = weights.iter().sum();
    let mut sum = 0.0;
    for (index, &part) in weights.iter().enumerate() {
        if part > whole / 2.0 {
            sum += term(part, weights[..index].iter().chain(&weights[index + 1..]).sum());
        } else if part > 0.0 {
            sum += term(part, whole - part);
        }
    }
    sum
}

/// Tallies rows of one table.
#[derive(Clone, Copy)]
pub struct Counter<'a> {
    pub table: &'a Table,
    /// The distinct labels, rising.
    pub labels: &'a [i32],
    /// Targets are measured from here.
    pub origin: f64,
}

impl Counter<'_> {
    pub fn add(&self, tally: &mut Tally, rows: &[usize]) {
        for &row in rows {
            let weight = self.table.weight(row);
            let value = match &self.table.y {
                Answers::Values(values) => values[row] - self.origin,
                Answers::Labels(labels) => {
                    tally.classes[self.labels.binary_search(&labels[row]).unwrap()] += weight;
                    0.0
                }
            };
            tally.fingerprint ^= fastrand::Rng::with_seed(row as u64).u64(..);
            tally.add_moments(1, weight, value, 0.0);
        }
    }

    pub fn tally(&self, rows: &[usize]) -> Tally {
        let mut tally = Tally { classes: vec![0.0; self.labels.len()], ..Tally::default() };
        self.add(&mut tally, rows);
        tally
    }

    /// The rows of each distinct `key` of a column's value, in rising order, and the rows where it is missing.
    pub fn groups(
        &self,
        rows: &[usize],
        column: usize,
        key: impl Fn(f64) -> f64,
    ) -> (Vec<Group>, Vec<usize>) {
        let cell = |row: usize| self.table.x[[row, column]];
        let (missing, present): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| cell(row).is_nan());
        let mut keyed: Vec<(f64, usize)> = present.iter().map(|&row| (key(cell(row)), row)).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let group =
            |run: &[(f64, usize)]| Group { key: run[0].0, rows: run.iter().map(|pair| pair.1).collect() };
        (keyed.chunk_by(|a, b| a.0 == b.0).map(group).collect(), missing)
    }
}

pub struct Group {
    pub key: f64,
    pub rows: Vec<usize>,
}

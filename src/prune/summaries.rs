//! Summaries of rows other than those that a tree was grown on.

use std::ops::Range;

use super::routes::{Routes, RowsByNode};
use crate::data::{Outcome, Sample};
use crate::grow::criterion::impurity;
use crate::memory::{self, TryVec};
use crate::workers::Workers;
use crate::{ClassTotal, Criterion, Result, Summary, Tree};

/// Adds up rows and summaries, at a cost that does not depend on the number of absent classes.
pub(crate) struct Tally<'s> {
    sample: &'s Sample<'s>,
    rows: usize,
    weight: f64,
    mean: f64,
    squares: f64,
    by_class: Vec<(f64, usize)>,
    /// Has room for every class.
    present: Vec<ClassTotal>,
}

impl<'s> Tally<'s> {
    pub fn new(sample: &'s Sample<'s>) -> Result<Self> {
        // The extra class is for validation labels that training never saw.
        let classes = sample.labels.len() + 1;
        let (by_class, present) = (memory::filled(classes, (0.0, 0))?, memory::with_capacity(classes)?);
        Ok(Self { sample, rows: 0, weight: 0.0, mean: 0.0, squares: 0.0, by_class, present })
    }

    /// The summary of `rows`, without its classes.
    pub fn total(sample: &'s Sample<'s>, rows: &[u32]) -> Result<Summary<'static>> {
        let mut tally = Self::new(sample)?;
        rows.iter().for_each(|&row| tally.add_row(row));
        let Self { rows, weight, mean, squares, .. } = tally;
        Ok(Summary { rows, weight, mean, impurity: squares / weight, classes: &[] })
    }

    pub fn clear(&mut self) {
        self.present.drain(..).for_each(|total| self.by_class[total.class] = (0.0, 0));
        (self.rows, self.weight, self.mean, self.squares) = (0, 0.0, 0.0, 0.0);
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: u32) {
        let weight = self.sample.weight(row);
        self.rows += 1;
        match &self.sample.outcome {
            Outcome::Classes(classes) => self.add_class(classes[row as usize].into(), weight, 1),
            Outcome::Values(values) => self.add_values(weight, values[row as usize], 0.0),
        }
    }

    #[inline]
    pub fn add(&mut self, summary: Summary) {
        self.rows += summary.rows;
        summary.classes.iter().for_each(|total| self.add_class(total.class, total.weight, total.rows));
        if summary.classes.is_empty() && summary.rows > 0 {
            self.add_values(summary.weight, summary.mean, summary.impurity);
        }
    }

    /// The total weight, and that of the heaviest class.
    pub fn weights(&self) -> (f64, f64) {
        (self.weight, self.present.iter().map(|total| self.by_class[total.class].0).fold(0.0, f64::max))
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

    /// Works from the distance between the means, which a large offset in the target does not blur.
    #[inline]
    fn add_values(&mut self, weight: f64, mean: f64, variance: f64) {
        let (distance, share) = (mean - self.mean, weight / (self.weight + weight));
        self.squares += weight * variance + distance * distance * share * self.weight;
        self.mean += distance * share;
        self.weight += weight;
    }
}

#[derive(Clone, Default)]
struct Entry {
    rows: usize,
    weight: f64,
    mean: f64,
    variance: f64,
    classes: Range<usize>,
}

/// A summary for each node of a tree. It may be of no rows, and its impurity is 0 in a classifier.
pub(crate) struct Summaries {
    entries: Vec<Entry>,
    class_totals: Vec<ClassTotal>,
}

impl Summaries {
    /// Of those of `rows` that reach each node.
    pub fn new(tree: &Tree, sample: &Sample, rows: &[u32], workers: &Workers) -> Result<Self> {
        let by_node = RowsByNode::new(&Routes::new(tree)?, sample.x, rows, workers)?;
        let (mut all, mut tally) = (Self::empty(tree.node_count())?, Tally::new(sample)?);
        for node in (0..tree.node_count()).rev() {
            all.update(node, by_node.at(node), tree.children(node), &mut tally)?;
        }
        Ok(all)
    }

    pub fn empty(nodes: usize) -> Result<Self> {
        Ok(Self { entries: memory::filled(nodes, Entry::default())?, class_totals: Vec::new() })
    }

    /// Sums up `node` from the rows that end there and from its children.
    pub fn update(
        &mut self,
        node: usize,
        rows: &[u32],
        children: Range<usize>,
        tally: &mut Tally,
    ) -> Result<()> {
        tally.clear();
        rows.iter().for_each(|&row| tally.add_row(row));
        children.for_each(|child| tally.add(self.of(child)));
        tally.present.sort_unstable_by_key(|total| total.class);
        let (old, count) = (&self.entries[node].classes, tally.present.len());
        let start = if count <= old.len() { old.start } else { self.class_totals.len() };
        self.class_totals.try_resize(self.class_totals.len().max(start + count), ClassTotal::default())?;
        for (total, &ClassTotal { class, .. }) in self.class_totals[start..].iter_mut().zip(&tally.present) {
            let (weight, rows) = tally.by_class[class];
            *total = ClassTotal { class, weight, rows };
        }
        let &mut Tally { rows, weight, mean, squares, .. } = tally;
        let variance = if rows > 0 { squares / weight } else { 0.0 };
        self.entries[node] = Entry { rows, weight, mean, variance, classes: start..start + count };
        Ok(())
    }

    pub fn copy(&mut self, node: usize, from: &Self) -> Result<()> {
        let start = self.class_totals.len();
        self.class_totals.try_extend(from.of(node).classes.iter().copied())?;
        self.entries[node] = Entry { classes: start..self.class_totals.len(), ..from.entries[node] };
        Ok(())
    }

    #[inline]
    pub fn of(&self, node: usize) -> Summary<'_> {
        let Entry { rows, weight, mean, variance, ref classes } = self.entries[node];
        Summary { rows, weight, mean, impurity: variance, classes: &self.class_totals[classes.clone()] }
    }

    /// The tree with these summaries, in which each node has the split and the children of its `source`, or is a
    /// leaf if it has none.
    pub fn onto(
        &self,
        tree: &Tree,
        criterion: Criterion,
        source: impl Fn(usize) -> Option<usize>,
    ) -> Result<Tree> {
        let summary = |node| measured(self.of(node), criterion);
        let mut copy = Tree::default();
        let mut pending = memory::filled(1, (0, copy.push(summary(0))?))?;
        while let Some((node, place)) = pending.pop() {
            let Some(source) = source(node) else { continue };
            let Some(split) = tree.split(source) else { continue };
            let (children, first) = (tree.children(source), copy.node_count());
            copy.set_split(place, split, first)?;
            for child in children.clone() {
                copy.push(summary(child))?;
            }
            pending.try_extend(children.zip(first..copy.node_count()).rev())?;
        }
        Ok(copy)
    }
}

/// The summary with its impurity by `criterion`.
pub(crate) fn measured(summary: Summary, criterion: Criterion) -> Summary {
    if criterion == Criterion::SquaredError {
        return summary;
    }
    let weights = summary.classes.iter().map(|total| total.weight);
    Summary { impurity: impurity(criterion, weights, summary.weight), ..summary }
}

/// The weight of the rows outside the heaviest class.
pub(crate) fn errors(summary: Summary) -> f64 {
    loss(summary, summary.majority() as f64)
}

/// The weight of the rows that a class index gets wrong, or the squared error of a number.
#[inline]
pub(crate) fn loss(summary: Summary, prediction: f64) -> f64 {
    if summary.classes.is_empty() {
        let distance = summary.mean - prediction;
        return summary.weight * (summary.impurity + distance * distance);
    }
    let wrong = summary.classes.iter().filter(|total| total.class != prediction as usize);
    wrong.fold(0.0, |sum, total| sum + total.weight)
}

//! Trees as nested nodes, and each way of pruning as the books give it.

use cdtree::{Criterion, Model, Split};

use crate::tables::Table;

#[derive(Clone, Debug)]
pub struct Node<'m> {
    /// Its index in the model that it came from.
    pub index: usize,
    pub split: Option<Split<'m>>,
    pub children: Vec<Node<'m>>,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.split == other.split && self.children == other.children
    }
}

impl<'m> Node<'m> {
    pub fn of(model: &'m Model) -> Self {
        Self::at(model, 0)
    }

    fn at(model: &'m Model, index: usize) -> Self {
        let children = model.tree().children(index).map(|child| Self::at(model, child)).collect();
        Self { index, split: model.tree().split(index), children }
    }

    fn cut(&mut self) {
        (self.split, self.children) = (None, Vec::new());
    }

    /// The rows of each branch, and those that stop here.
    fn deal(&self, table: &Table, rows: &[usize]) -> (Vec<Vec<usize>>, Vec<usize>) {
        let (mut parts, mut stopped) = (vec![Vec::new(); self.children.len()], Vec::new());
        for &row in rows {
            let branch = self.split.and_then(|split| split.branch(table.x[[row, split.column]]));
            branch.map_or(&mut stopped, |branch| &mut parts[branch]).push(row);
        }
        (parts, stopped)
    }

    /// Adds up `cost` over the nodes where rows end.
    fn total(&self, table: &Table, rows: &[usize], cost: &dyn Fn(&Self, &[usize]) -> f64) -> f64 {
        let (parts, stopped) = self.deal(table, rows);
        let own = if stopped.is_empty() { 0.0 } else { cost(self, &stopped) };
        own + self
            .children
            .iter()
            .zip(parts)
            .map(|(child, rows)| child.total(table, &rows, cost))
            .sum::<f64>()
    }

    pub fn reduce_error(&mut self, model: &Model, validation: &Table, rows: &[usize]) {
        let (parts, _) = self.deal(validation, rows);
        self.children
            .iter_mut()
            .zip(parts)
            .for_each(|(child, rows)| child.reduce_error(model, validation, &rows));
        let loss = |node: &Self, rows: &[usize]| validation.loss(rows, model.node_prediction(node.index));
        if loss(self, rows) <= self.total(validation, rows, &loss) + 1e-9 {
            self.cut();
        }
    }

    pub fn collapse(&mut self, table: &Table, rows: &[usize]) {
        if errors(table, rows) <= self.total(table, rows, &|_, rows| errors(table, rows)) + 1e-9 {
            self.cut();
        }
        let (parts, _) = self.deal(table, rows);
        self.children.iter_mut().zip(parts).for_each(|(child, rows)| child.collapse(table, &rows));
    }

    /// At confidence 0.25. Returns how often it raised a branch.
    pub fn prune_pessimistically(&mut self, table: &Table, rows: &[usize], raising: bool) -> usize {
        if self.children.is_empty() {
            return 0;
        }
        let (parts, _) = self.deal(table, rows);
        let pruned = self.children.iter_mut().zip(&parts);
        let raised: usize =
            pruned.map(|(child, rows)| child.prune_pessimistically(table, rows, raising)).sum();
        let estimate = |rows: &[usize]| upper_limit(table.weight(rows), errors(table, rows));
        let at_end =
            |node: &Self, rows: &[usize]| if node.split.is_none() { estimate(rows) } else { f64::INFINITY };
        let weight = |branch: &usize| table.weight(&parts[*branch]);
        let largest = (0..parts.len()).rev().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap();
        let as_branch =
            if raising { self.children[largest].total(table, rows, &at_end) } else { f64::INFINITY };
        let as_subtree = self.total(table, rows, &at_end);
        if estimate(rows) <= as_subtree.min(as_branch) + 0.1 {
            self.cut();
        } else if as_branch <= as_subtree + 0.1 {
            *self = self.children.swap_remove(largest);
            return raised + 1 + self.prune_pessimistically(table, rows, raising);
        }
        raised
    }

    /// The impurity of its leaves, by their shares of the weight, and their number.
    pub fn cost(&self, model: &Model) -> (f64, f64) {
        if self.children.is_empty() {
            let summary = model.tree().summary(self.index);
            return (summary.impurity * summary.weight / model.tree().summary(0).weight, 1.0);
        }
        self.children.iter().map(|child| child.cost(model)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
    }

    /// The least alpha of a split, and the branches that lead to it.
    fn weakest_link(&self, model: &Model) -> Option<(f64, Vec<usize>)> {
        self.split?;
        let (cost, leaves) = self.cost(model);
        let as_leaf = Self { index: self.index, split: None, children: Vec::new() }.cost(model).0;
        let mut weakest = ((as_leaf - cost) / (leaves - 1.0), Vec::new());
        for (branch, child) in self.children.iter().enumerate() {
            if let Some((alpha, path)) = child.weakest_link(model).filter(|link| link.0 < weakest.0 - 1e-13) {
                weakest = (alpha, [vec![branch], path].concat());
            }
        }
        Some(weakest)
    }

    /// Cuts the weakest link if its alpha is at most `limit`, and returns that alpha.
    pub fn cut_weakest_link(&mut self, model: &Model, limit: f64) -> Option<f64> {
        let (alpha, path) = self.weakest_link(model).filter(|link| link.0 <= limit + 1e-13)?;
        path.iter().fold(self, |node, &branch| &mut node.children[branch]).cut();
        Some(alpha)
    }

    pub fn fold(&mut self, model: &Model) {
        self.children.iter_mut().for_each(|child| child.fold(model));
        let label = |node: &Self| model.node_prediction(node.index);
        if self.children.iter().all(|child| child.split.is_none() && label(child) == label(&self.children[0]))
        {
            self.cut();
        }
    }

    /// Checks that every row reaches a leaf, and that each summary is that of the rows that reach its node.
    pub fn check_summaries(&self, model: &Model, table: &Table, rows: &[usize]) {
        let (summary, weight) = (model.tree().summary(self.index), table.weight(rows));
        assert!(!rows.is_empty());
        assert_eq!(summary.rows, rows.len());
        assert_close(summary.weight, weight);
        let totals = model.classes().iter().map(|&label| {
            table.weight(&rows.iter().copied().filter(|&row| table.labels[row] == label).collect::<Vec<_>>())
        });
        let totals: Vec<_> = totals.enumerate().filter(|total| total.1 > 0.0).collect();
        assert_eq!(summary.classes.len(), totals.len());
        for (found, &(class, weight)) in summary.classes.iter().zip(&totals) {
            assert_eq!(found.class, class);
            assert_close(found.weight, weight);
        }
        let shares = totals.iter().map(|total| total.1 / weight);
        let impurity = match model.params().criterion {
            _ if totals.is_empty() => {
                assert_close(summary.mean, table.mean(rows));
                table.loss(rows, table.mean(rows)) / weight
            }
            Some(Criterion::Entropy) => shares.map(|share| -share * share.log2()).sum(),
            _ => 1.0 - shares.map(|share| share * share).sum::<f64>(),
        };
        assert_close(summary.impurity, impurity);
        let (parts, stopped) = self.deal(table, rows);
        assert!(self.split.is_none() || stopped.is_empty());
        self.children.iter().zip(parts).for_each(|(child, rows)| child.check_summaries(model, table, &rows));
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

fn errors(table: &Table, rows: &[usize]) -> f64 {
    (0..8).map(|class| table.loss(rows, class.into())).fold(f64::INFINITY, f64::min)
}

fn upper_limit(rows: f64, errors: f64) -> f64 {
    if errors < 1.0 {
        let none = rows * (1.0 - 0.25_f64.powf(1.0 / rows));
        return none + errors * (upper_limit(rows, 1.0) - none);
    }
    let (z, rate) = (0.674_489_750_196_081_7_f64, (errors + 0.5) / rows);
    if rate >= 1.0 {
        return rows.max(errors);
    }
    let spread = z * (rate * (1.0 - rate) / rows + z * z / (4.0 * rows * rows)).sqrt();
    rows * (rate + z * z / (2.0 * rows) + spread) / (1.0 + z * z / rows)
}

//! The steps of guided growth.

use ndarray::s;

use super::blend::blend;
use super::forest::Forest;
use super::recount::recount;
use crate::data::Value;
use crate::draft::Draft;
use crate::error::{Result, ensure};
use crate::grow::lookahead;
use crate::limits::MAX_ROWS;
use crate::memory;
use crate::prune::cost_complexity::WeakestLinks;
use crate::split::rules::Rules;
use crate::table::root::Table;
use crate::tree::Tree;
use crate::workers::Workers;

/// Each training row is repeated once for every so many of its synthetic rows, so that it still has a say.
const SYNTHETIC_PER_COPY: usize = 6;
const LEAST_TREES: usize = 18;
const MOST_TREES: usize = 192;

/// The rows that stand for one training row: copies of it, and then synthetic ones.
pub(crate) fn passes(guide_rows: usize) -> usize {
    guide_rows.saturating_add(guide_rows.div_ceil(SYNTHETIC_PER_COPY))
}

/// The more rows the forest labels, the more its own noise shows in the tree.
pub(crate) fn forest_trees(guide_rows: usize) -> usize {
    guide_rows.saturating_mul(3).clamp(LEAST_TREES, MOST_TREES)
}

/// The progress that guided growth makes on this many rows, if growth on the synthetic ones counts as so many `trees`.
pub(crate) fn planned_rows(rows: usize, guide_rows: usize, trees: usize) -> usize {
    rows.saturating_mul(
        passes(guide_rows).saturating_mul(trees.saturating_add(1)).saturating_add(forest_trees(guide_rows)),
    )
}

pub(crate) struct Guide<'a> {
    table: &'a Table<'a>,
    rules: &'a Rules,
    guide_rows: usize,
    workers: &'a Workers,
}

impl<'a> Guide<'a> {
    pub fn new(table: &'a Table, rules: &'a Rules, guide_rows: usize, workers: &'a Workers) -> Self {
        Self { table, rules, guide_rows, workers }
    }

    pub fn grow(&self, lookahead: usize) -> Result<Draft> {
        let (&Self { table, rules, guide_rows, workers }, sample) = (self, self.table.columns.sample);
        ensure!(
            table.rows.len().saturating_mul(passes(guide_rows)) <= MAX_ROWS,
            Limit,
            "guide_rows is {guide_rows}, which makes more than {MAX_ROWS} rows, the limit"
        );
        let columns = memory::collect(table.columns.schema.read_columns())?;
        let mut rows = sample.in_value_order(&table.rows_of_x()?, &columns, workers)?;
        let forest = Forest::grow(table, &rows, forest_trees(guide_rows), rules.seed, workers)?;
        let tree = if columns.iter().all(|&column| sample.x.is_single(column)) {
            self.grow_on_blends::<f32>(&rows, &forest, lookahead)?
        } else {
            self.grow_on_blends::<f64>(&rows, &forest, lookahead)?
        };
        let alphas = WeakestLinks::new(&tree, &rules.requirements)?.alphas()?;
        recount(Draft::new(tree), alphas, sample, &mut rows, rules, workers)
    }

    fn grow_on_blends<T: Value>(&self, rows: &[u32], forest: &Forest, lookahead: usize) -> Result<Tree> {
        let (&Self { table, guide_rows, workers, .. }, sample) = (self, self.table.columns.sample);
        let (passes, mut rules) = (passes(guide_rows), self.rules.clone());
        let copies = passes - guide_rows;
        let cells = blend::<T>(&table.columns, rows, forest, copies..passes, rules.seed, workers)?;
        let sources = memory::collect(rows.iter().copied().cycle().take(cells.nrows()))?;
        let mut y = memory::collect(sources.iter().map(|&row| sample.y.get(row)))?;
        let first = copies * rows.len();
        forest.predict(cells.slice(s![first.., ..]), &mut y[first..], workers)?;
        let blended = sample.synthetic(cells.view().into(), y, &sources, passes)?;
        // The limits on rows are kept by `recount`. These only spare it most of the splits that it would drop.
        let limits = &mut rules.limits;
        limits.min_samples_leaf = (limits.min_samples_leaf.saturating_mul(passes) - passes * 3 / 4).max(1);
        limits.min_samples_split = (limits.min_samples_split - 1).saturating_mul(passes);
        let blended = Table::encode(&blended, table.columns.schema, Some(&table.columns), workers)?;
        lookahead::grow(blended, &rules, lookahead, workers)
    }
}

//! A whole table, which becomes the root of one tree.

use std::sync::Arc;

use super::columns::{Columns, Scale};
use super::intervals::{self, Cuts};
use super::node::{NodeRows, Room};
use super::statistics::{ClassLists, Statistics, TermBuffers};
use super::{encode, encode_sparse, evidence, sparse_intervals};
use crate::data::{Cells, Sample, Schema};
use crate::error::Result;
use crate::kernels::histogram::Histogram;
use crate::kernels::partition;
use crate::kernels::scorer::Scorer;
use crate::kernels::stretches::{SparseLists, Stretch};
use crate::loss::definition::Loss;
use crate::memory;
use crate::tree::Summary;
use crate::workers::Workers;

/// A sample's columns, sorted or coded for growth.
pub(crate) struct Table<'a> {
    pub columns: Arc<Columns<'a>>,
    /// Rising row numbers of `columns`.
    pub rows: Vec<u32>,
    /// The root's lists, one after another, and then at least as much spare room.
    lists: Vec<u64>,
    /// In a sparse table, what the entries of `lists` are of.
    stretches: Vec<Stretch>,
}

impl<'a> Table<'a> {
    /// Synthetic rows have the table of their `source`, on which their fine thresholds are noted.
    pub fn encode(
        sample: &'a Sample<'a>,
        schema: &'a Schema,
        source: Option<&Columns>,
        workers: &Workers,
    ) -> Result<Self> {
        let rows = memory::collect(0..sample.rows.len() as u32)?;
        let (all, lists, stretches) = if let Cells::Sparse(x) = sample.x {
            encode_sparse::encode(sample, x, schema, workers)?
        } else {
            // Eight bytes a cell hold the values at first, and later the lists and their spare room.
            let mut lists = memory::zeroed::<u64>(rows.len().saturating_mul(schema.columns.len()))?;
            (
                encode::encode(sample, schema, bytemuck::cast_slice_mut(&mut lists), workers)?,
                lists,
                Vec::new(),
            )
        };
        let mut columns = Columns::new(sample, schema, all, workers)?;
        (columns.observations_per_row, columns.fine_thresholds) = match source {
            Some(source) => {
                (memory::copied(&source.observations_per_row)?, Arc::clone(&source.fine_thresholds))
            }
            None => (evidence::observations_per_row(&columns, workers)?, Arc::default()),
        };
        workers.advance(rows.len());
        Ok(Self { columns: Arc::new(columns), rows, lists, stretches })
    }

    /// The number of entries in the root's lists.
    fn entries(&self) -> usize {
        self.columns.listed.len() * self.rows.len()
            + self.stretches.iter().map(|stretch| stretch.len()).sum::<usize>()
    }

    /// The table with each ordered column cut into intervals. `scorer` scores all its rows by entropy.
    /// The table must be fresh from [`encode`](Self::encode), with no subsets.
    pub fn into_intervals(mut self, scorer: &Scorer, cuts: impl Cuts) -> Result<Self> {
        let entries = self.entries();
        let lists = &mut bytemuck::cast_slice_mut(&mut self.lists)[..entries];
        let columns = Arc::get_mut(&mut self.columns).expect("the table has no subsets");
        if columns.is_sparse() {
            self.stretches = sparse_intervals::cut(columns, (&self.stretches, lists), scorer, &cuts)?;
        } else {
            intervals::cut(columns, lists, scorer, &cuts)?;
        }
        Ok(self)
    }

    /// A table of the rows of `x` that `keep` accepts, at least one, without sorting again.
    pub fn subset(&self, keep: impl Fn(u32) -> bool, workers: &Workers) -> Result<Self> {
        let columns = Arc::clone(&self.columns);
        let mut rows = memory::with_capacity(self.rows.len())?;
        let moves = memory::collect(self.rows.iter().map(|&row| {
            let kept = keep(columns.sample.rows[row as usize]);
            let destination = partition::destination(rows.len() as u32, !kept);
            rows.extend(kept.then_some(row));
            destination
        }))?;
        let source = &bytemuck::cast_slice(&self.lists)[..self.entries()];
        let [(stretches, entries), _] = if columns.is_sparse() {
            let lists = SparseLists { stretches: &self.stretches, entries: source, rows: self.rows.len() };
            lists.parted(workers.level(), &moves)?
        } else {
            [(Vec::new(), columns.listed.len() * rows.len()), Default::default()]
        };
        let mut lists = memory::zeroed::<u64>(entries)?;
        let kept = &mut bytemuck::cast_slice_mut(&mut lists)[..entries];
        partition::two_ways(workers.level(), source, &moves, [kept, &mut []])?;
        Ok(Self { columns, rows, lists, stretches })
    }

    /// The rows of `x` that it holds.
    pub fn rows_of_x(&self) -> Result<Vec<u32>> {
        crate::loss::y::select(&self.columns.sample.rows, &self.rows)
    }

    /// The cuts of each column that is in intervals.
    pub fn cuts(&self) -> Result<Vec<Vec<f64>>> {
        let mut all = memory::with_capacity(self.columns.all.len())?;
        for column in &self.columns.all {
            all.push(if let Scale::Intervals(cuts) = &column.scale {
                memory::copied(cuts)?
            } else {
                Vec::new()
            });
        }
        Ok(all)
    }

    /// Gives `job` all the rows as one node, with their summary. The lists are freed as soon as it returns.
    pub fn with_root<T>(
        mut self,
        loss: Loss,
        workers: &Workers,
        job: impl FnOnce(&Columns, NodeRows, Summary) -> Result<T>,
    ) -> Result<T> {
        let (columns, count) = (&*self.columns, self.rows.len());
        let (mut spare_rows, mut buffers) = (memory::zeroed(count)?, TermBuffers::new(columns, count)?);
        let (mut terms, mut classes) = (buffers.terms(), ClassLists::default());
        let statistics = Statistics::of(columns, loss, &self.rows, &mut terms, &mut classes, workers)?;
        let entries = self.entries();
        let (live, spare) = bytemuck::cast_slice_mut(&mut self.lists)[..2 * entries].split_at_mut(entries);
        let root = NodeRows {
            statistics,
            runs: classes.runs,
            outputs: memory::copied(&classes.outputs)?,
            rows: Room { live: &mut self.rows, spare: &mut spare_rows },
            lists: Room { live, spare },
            stretches: self.stretches,
            terms,
            histogram: Histogram::default(),
        };
        job(columns, root, statistics.summary(&classes.totals, &classes.outputs))
    }
}

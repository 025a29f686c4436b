//! A whole table, which becomes the root of one tree.

use std::sync::Arc;

use super::columns::{Columns, Scale};
use super::node::{NodeRows, Room};
use super::statistics::{ClassLists, Statistics, TermBuffers};
use super::{encode, intervals};
use crate::data::{Sample, Schema};
use crate::error::Result;
use crate::kernels::entry::Entry;
use crate::kernels::histogram::Histogram;
use crate::kernels::partition;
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
}

impl<'a> Table<'a> {
    pub fn encode(sample: &'a Sample<'a>, schema: &'a Schema, workers: &Workers) -> Result<Self> {
        let rows = memory::collect(0..sample.rows.len() as u32)?;
        // Eight bytes a cell hold the values at first, and later the lists and their spare room.
        let mut lists = memory::zeroed::<u64>(rows.len().saturating_mul(schema.columns.len()))?;
        let all = encode::encode(sample, schema, bytemuck::cast_slice_mut(&mut lists), workers)?;
        let columns = Arc::new(Columns::new(sample, schema, all, workers)?);
        workers.advance(rows.len());
        Ok(Self { columns, rows, lists })
    }

    /// The table, whose fine thresholds now count as those of `other`. It must have no subsets.
    pub fn noting_in(mut self, other: &Columns) -> Self {
        Arc::get_mut(&mut self.columns).expect("the table has no subsets").fine_thresholds =
            Arc::clone(&other.fine_thresholds);
        self
    }

    /// The table with each ordered column cut into intervals. `cuts` gives a column's rising cuts from the list of its
    /// values that are not missing. The table must be fresh from [`encode`](Self::encode), with no subsets.
    pub fn into_intervals(
        mut self,
        workers: &Workers,
        cuts: impl Fn(&Columns, usize, &[Entry]) -> Result<Vec<f64>> + Sync,
    ) -> Result<Self> {
        let columns = Arc::get_mut(&mut self.columns).expect("the table has no subsets");
        intervals::cut(columns, bytemuck::cast_slice_mut(&mut self.lists), workers, cuts)?;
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
        let count = columns.listed.len();
        let mut lists = memory::zeroed::<u64>(count * rows.len())?;
        let source = &bytemuck::cast_slice(&self.lists)[..count * self.rows.len()];
        let kept = &mut bytemuck::cast_slice_mut(&mut lists)[..count * rows.len()];
        partition::two_ways(workers.level(), source, &moves, [kept, &mut []])?;
        Ok(Self { columns, rows, lists })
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
        let entries = count * columns.listed.len();
        let (live, spare) = bytemuck::cast_slice_mut(&mut self.lists)[..2 * entries].split_at_mut(entries);
        let root = NodeRows {
            statistics,
            runs: classes.runs,
            outputs: memory::copied(&classes.outputs)?,
            rows: Room { live: &mut self.rows, spare: &mut spare_rows },
            lists: Room { live, spare },
            terms,
            histogram: Histogram::default(),
        };
        job(columns, root, statistics.summary(&classes.totals, &classes.outputs))
    }
}

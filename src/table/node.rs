//! One node's share of the table.

use super::columns::{Columns, Listed};
use super::statistics::{Statistics, Terms};
use crate::error::Result;
use crate::kernels::entry;
use crate::kernels::histogram::{ClassRun, Histogram};
use crate::kernels::lists::List;
use crate::kernels::stretches::{SparseLists, Stretch};
use crate::memory::{self, TryVec};
use crate::tree::OutputSummary;
use crate::workers::Workers;

/// A node owns its stretch of each buffer, so subtrees grow apart with no locks.
pub(crate) struct NodeRows<'a> {
    pub statistics: Statistics,
    pub runs: Vec<ClassRun>,
    /// Empty unless there are several.
    pub outputs: Vec<OutputSummary>,
    /// Rising row numbers of the table.
    pub rows: Room<'a>,
    /// End to end.
    pub lists: Room<'a>,
    /// In a sparse table, what the entries of `lists` are of.
    pub stretches: Vec<Stretch>,
    pub terms: Terms<'a>,
    /// Empty unless it was worked out along with its sibling's.
    pub histogram: Histogram,
}

/// What a [copy](NodeRows::copy_in) of a node borrows.
#[derive(Default)]
pub(crate) struct NodeBuffers {
    rows: Vec<u32>,
    lists: Vec<u32>,
    weights: Vec<f64>,
    moments: Vec<f64>,
}

impl NodeRows<'_> {
    /// A copy that a subtree can be tried on, since growth uses a node up.
    pub fn copy_in<'b>(&self, buffers: &'b mut NodeBuffers) -> Result<NodeRows<'b>> {
        let copy = |terms: &[f64], buffer: &'b mut Vec<f64>| {
            buffer.clear();
            buffer.try_extend(terms.iter().copied()).map(|()| &mut buffer[..])
        };
        let weights = self.terms.weights.as_deref().map(|weights| copy(weights, &mut buffers.weights));
        Ok(NodeRows {
            statistics: self.statistics,
            runs: memory::copied(&self.runs)?,
            outputs: memory::copied(&self.outputs)?,
            rows: self.rows.copy_in(&mut buffers.rows)?,
            lists: self.lists.copy_in(&mut buffers.lists)?,
            stretches: memory::copied(&self.stretches)?,
            terms: Terms {
                weights: weights.transpose()?,
                moments: copy(self.terms.moments, &mut buffers.moments)?,
            },
            histogram: Histogram::default(),
        })
    }

    /// The same rows with these `numbers` for y, to be searched but not divided. It turns them into moments.
    pub fn with_y<'b>(&'b mut self, numbers: &'b mut [f64], workers: &Workers) -> Result<NodeRows<'b>> {
        let mut terms = Terms { weights: self.terms.weights.as_deref_mut(), moments: numbers };
        Ok(NodeRows {
            statistics: self.statistics.with_y(&mut terms, workers),
            runs: Vec::new(),
            outputs: Vec::new(),
            rows: Room { live: self.rows.live, spare: &mut [] },
            lists: Room { live: self.lists.live, spare: &mut [] },
            stretches: memory::copied(&self.stretches)?,
            terms,
            histogram: Histogram::default(),
        })
    }

    #[inline]
    pub fn sparse_lists(&self) -> SparseLists<'_> {
        SparseLists { stretches: &self.stretches, entries: self.lists.live, rows: self.statistics.rows }
    }

    /// The list of a column that has one.
    #[inline]
    pub fn list_of(&self, columns: &Columns, column: usize) -> List<'_> {
        let listed = Listed::of(column, &columns.all[column]);
        listed.map_or(List { column, entries: &[], missing: 0 }, |listed| self.list(columns, listed))
    }

    #[inline(always)]
    pub fn list(&self, columns: &Columns, Listed { column, place, has_missing, .. }: Listed) -> List<'_> {
        let entries = &self.lists.live[place * self.statistics.rows..][..self.statistics.rows];
        let starts_missing =
            has_missing && columns.value(self.rows.live[entry::row(entries[0])], column).is_nan();
        List { column, entries, missing: if starts_missing { entry::first_run(entries) } else { 0 } }
    }
}

/// Items, and as much room for the children's. The two change places at each level.
pub(crate) struct Room<'a> {
    pub live: &'a mut [u32],
    pub spare: &'a mut [u32],
}

impl Room<'_> {
    fn copy_in<'b>(&self, buffer: &'b mut Vec<u32>) -> Result<Room<'b>> {
        let (live, spare) = buffer.scratch(2 * self.live.len())?.split_at_mut(self.live.len());
        live.copy_from_slice(self.live);
        Ok(Room { live, spare })
    }

    #[inline]
    pub(super) fn flipped(self) -> Self {
        Self { live: self.spare, spare: self.live }
    }

    /// Splits off the first `len` items.
    #[inline]
    pub(super) fn take(&mut self, len: usize) -> Self {
        let live = self.live.split_off_mut(..len).unwrap_or_default();
        Self { live, spare: self.spare.split_off_mut(..len).unwrap_or_default() }
    }
}

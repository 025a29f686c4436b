//! One node's share of the table.

use super::columns::{Columns, Listed};
use super::statistics::{Statistics, Terms};
use crate::kernels::entry;
use crate::kernels::histogram::{ClassRun, Histogram};
use crate::kernels::lists::List;
use crate::tree::OutputSummary;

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
    pub terms: Terms<'a>,
    /// Empty unless it was worked out along with its sibling's.
    pub histogram: Histogram,
}

impl NodeRows<'_> {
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

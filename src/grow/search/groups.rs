//! A node's rows, summed up by the values of one column. Time and memory follow the rows, however many values and
//! classes there are.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::histogram::Histogram;
use super::lists::List;
use super::targets::Targets;
use crate::Result;
use crate::grow::criterion::{LANES, set_bits};
use crate::grow::entry;
use crate::memory::TryVec;

/// Up to this many classes, it is quickest to go through them all for each value.
pub(super) const FEW_CLASSES: usize = 32;

/// The rows that have one value.
#[derive(Clone)]
pub(super) struct Group {
    pub weight: f64,
    pub rows: f64,
    parts: Range<usize>,
}

/// The weight of one of the node's classes in a group. For regression, `index` is 1 and `amount` is the moment.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub index: usize,
    pub amount: f64,
}

/// The values of one column that a node's rows have, in rising order, missing first.
#[derive(Default)]
pub(super) struct Groups {
    pub all: Vec<Group>,
    pub has_missing: bool,
    /// Each group's, by rising index. Absent classes have none.
    parts: Vec<Part>,
    sums: Vec<f64>,
}

impl Groups {
    pub fn read_list(&mut self, level: Level, targets: &Targets, list: &List) -> Result<()> {
        self.clear(targets, list.missing > 0)?;
        let mut rest = list.entries;
        dispatch!(level, simd => {
            while !rest.is_empty() {
                let run;
                (run, rest) = rest.split_at(entry::first_run(rest));
                if targets.planes() > FEW_CLASSES {
                    self.push_rows(targets, run)?;
                } else {
                    targets.tally(simd, run, &mut self.sums);
                    self.push_sums(targets, run.len() as f64)?;
                }
            }
            Ok(())
        })
    }

    /// Reads the `filled` bins of the column whose first slot is `first_slot`.
    #[inline]
    pub fn read_bins(
        &mut self,
        targets: &Targets,
        histogram: &Histogram,
        first_slot: usize,
        filled: u64,
    ) -> Result<()> {
        self.clear(targets, filled & 1 == 1)?;
        for bin in set_bits(filled) {
            let rows = histogram.read(first_slot + bin * LANES, &mut self.sums[..targets.planes()]);
            self.push_sums(targets, rows)?;
        }
        Ok(())
    }

    #[inline]
    fn clear(&mut self, targets: &Targets, has_missing: bool) -> Result<()> {
        self.all.clear();
        self.parts.clear();
        self.sums.clear();
        self.has_missing = has_missing;
        self.sums.try_resize(targets.tally_planes(), 0.0)
    }

    #[inline(always)]
    fn push_sums(&mut self, targets: &Targets, rows: f64) -> Result<()> {
        let start = self.parts.len();
        for part in targets.parts(&self.sums[..targets.planes()]) {
            self.parts.try_push(part)?;
        }
        self.all.try_push(Group { weight: self.sums[0], rows, parts: start..self.parts.len() })
    }

    fn push_rows(&mut self, targets: &Targets, run: &[entry::Entry]) -> Result<()> {
        let (start, mut weight) = (self.parts.len(), 0.0);
        for &entry in run {
            let index = usize::from(targets.classes[entry::row(entry)]);
            if self.sums[index] == 0.0 {
                self.parts.try_push(Part { index, amount: 0.0 })?;
            }
            self.sums[index] += targets.weight(entry);
            weight += targets.weight(entry);
        }
        self.parts[start..].sort_unstable_by_key(|part| part.index);
        self.parts[start..]
            .iter_mut()
            .for_each(|part| part.amount = std::mem::take(&mut self.sums[part.index]));
        self.all.try_push(Group { weight, rows: run.len() as f64, parts: start..self.parts.len() })
    }

    #[inline]
    pub fn parts(&self, group: &Group) -> &[Part] {
        &self.parts[group.parts.clone()]
    }

    /// The groups that are not missing.
    #[inline]
    pub fn present(&self) -> &[Group] {
        &self.all[usize::from(self.has_missing)..]
    }

    /// The rows of all the groups.
    pub fn rows(&self) -> f64 {
        self.all.iter().map(|group| group.rows).sum()
    }
}

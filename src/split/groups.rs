//! A node's rows, summed up by the values of one column. Time and memory follow the rows, however many values and
//! classes there are.

use std::ops::Range;

use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::histogram::Histogram;
use crate::kernels::lanes::set_bits;
use crate::kernels::lists::List;
use crate::kernels::outputs::Outputs;
use crate::kernels::scorer::{NodeY, Scorer};
use crate::kernels::stretches::SparseList;
use crate::loss::sums::{LANES, class_weights};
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

/// The weight of one of the node's classes in a group. For regression, a moment and its place among the sums.
#[derive(Clone, Copy, Default)]
pub(super) struct Part {
    pub index: usize,
    pub amount: f64,
}

/// The values of one column that a node's rows have, in rising order, missing first.
#[derive(Default)]
pub(super) struct Groups {
    pub all: Vec<Group>,
    pub has_missing: bool,
    /// Each group's, by rising index. Spare room may follow.
    parts: Vec<Part>,
    /// Whether absent classes have parts too, so that every loop over a group's parts has the same length. They do where
    /// there are two classes, or where few would be absent.
    has_all_parts: bool,
    sums: Vec<f64>,
}

impl Groups {
    pub fn read_list(&mut self, scorer: &Scorer, list: &List) -> Result<()> {
        self.read(scorer, list.missing > 0, |groups, sums| groups.push_runs(scorer, list.entries, sums))
    }

    pub fn read_sparse(&mut self, scorer: &Scorer, list: &SparseList) -> Result<()> {
        self.read(scorer, list.missing > 0, |groups, sums| {
            groups.push_runs(scorer, &list.entries[..list.gap], sums)?;
            if list.zeros > 0 {
                scorer.sum_others(list.entries, sums);
                groups.push_sums(scorer, &sums[..scorer.width()], list.zeros as f64)?;
                sums.fill(0.0);
            }
            groups.push_runs(scorer, &list.entries[list.gap..], sums)
        })
    }

    fn push_runs(&mut self, scorer: &Scorer, entries: &[Entry], sums: &mut [f64]) -> Result<()> {
        self.has_all_parts |=
            scorer.width() <= FEW_CLASSES && entry::count_runs(entries) * scorer.width() < 2 * entries.len();
        match scorer.y {
            NodeY::Classes { by_row: Some(classes), .. } if scorer.width() > FEW_CLASSES => {
                entry::runs(entries).try_for_each(|run| self.push_rows(scorer, classes, run, sums))
            }
            _ => scorer.sum_runs(
                entries,
                sums,
                #[inline(always)]
                |sums, rows| self.push_sums(scorer, sums, rows as f64),
            ),
        }
    }

    /// Reads the `filled` bins of the column whose first slot is `first_slot`.
    #[inline]
    pub fn read_bins(
        &mut self,
        scorer: &Scorer,
        histogram: &Histogram,
        first_slot: usize,
        filled: u64,
    ) -> Result<()> {
        self.read(scorer, filled & 1 == 1, |groups, sums| {
            let sums = &mut sums[..scorer.width()];
            set_bits(filled).try_for_each(|bin| {
                let rows = histogram.read(first_slot + bin * LANES, sums);
                groups.push_sums(scorer, sums, rows)
            })
        })
    }

    /// Starts afresh, and gives `push` room for one block's sums, all 0.
    #[inline(always)]
    fn read(
        &mut self,
        scorer: &Scorer,
        has_missing: bool,
        push: impl FnOnce(&mut Self, &mut [f64]) -> Result<()>,
    ) -> Result<()> {
        let mut sums = std::mem::take(&mut self.sums);
        sums.clear();
        sums.try_resize(scorer.block_width(), 0.0)?;
        self.all.clear();
        (self.has_missing, self.has_all_parts) = (has_missing, scorer.width() == 2);
        push(self, &mut sums)?;
        self.sums = sums;
        Ok(())
    }

    #[inline(always)]
    fn push_sums(&mut self, scorer: &Scorer, sums: &[f64], rows: f64) -> Result<()> {
        let start = self.part_count();
        let (parts, mut count) = (&mut self.parts.scratch(start + sums.len())?[start..], 0);
        match scorer.y {
            NodeY::Numbers(_) => (parts[0], count) = (Part { index: 1, amount: sums[1] }, 1),
            NodeY::Outputs(Outputs::Numbers { .. }) => {
                (1..sums.len()).for_each(|index| parts[index - 1] = Part { index, amount: sums[index] });
                count = sums.len() - 1;
            }
            _ if self.has_all_parts => {
                for (index, amount) in class_weights(sums).enumerate() {
                    parts[index] = Part { index, amount };
                }
                count = sums.len();
            }
            _ => {
                // No branch could guess which classes are there.
                for (index, amount) in class_weights(sums).enumerate() {
                    parts[count] = Part { index, amount };
                    count += usize::from(amount > 0.0);
                }
            }
        }
        self.all.try_push(Group { weight: sums[0], rows, parts: start..start + count })
    }

    #[inline(always)]
    fn part_count(&self) -> usize {
        self.all.last().map_or(0, |group| group.parts.end)
    }

    /// `by_class` is all 0, before and after.
    fn push_rows(
        &mut self,
        scorer: &Scorer,
        classes: &[u16],
        run: &[Entry],
        by_class: &mut [f64],
    ) -> Result<()> {
        let (start, mut weight) = (self.part_count(), 0.0);
        self.parts.truncate(start);
        for &entry in run {
            let index = usize::from(classes[entry::row(entry)]);
            if by_class[index] == 0.0 {
                self.parts.try_push(Part { index, amount: 0.0 })?;
            }
            by_class[index] += scorer.weight(entry);
            weight += scorer.weight(entry);
        }
        self.parts[start..].sort_unstable_by_key(|part| part.index);
        self.parts[start..]
            .iter_mut()
            .for_each(|part| part.amount = std::mem::take(&mut by_class[part.index]));
        self.all.try_push(Group { weight, rows: run.len() as f64, parts: start..self.parts.len() })
    }

    #[inline]
    pub fn amounts(&self, group: &Group) -> impl Iterator<Item = f64> {
        self.parts(group).iter().map(|part| part.amount)
    }

    #[inline]
    pub fn parts(&self, group: &Group) -> &[Part] {
        &self.parts[group.parts.clone()]
    }

    /// Sum 1 of a group, where there are two sums.
    #[inline]
    pub fn second_sum(&self, group: &Group) -> f64 {
        self.parts[group.parts.end - 1].amount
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

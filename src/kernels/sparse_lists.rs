//! Finds the best thresholds in the lists of sparse columns. Places are those that the whole list would have.

use fearless_simd::{dispatch, prelude::*, u32x16};

use super::candidates::Candidates;
use super::entry::{self, Entry};
use super::lists::Side;
use super::scorer::Scorer;
use super::stretches::{SparseList, SparseLists};
use super::walker::{Blocks, Walker};
use crate::error::Result;
use crate::memory::TryVec;

/// Most stretches are short, so there is a walker for blocks of each power of two up to this.
const BLOCK: usize = 32;
const WALKERS: usize = BLOCK.ilog2() as usize + 1;

#[derive(Default)]
pub(crate) struct SparseSearch {
    /// On the heap, as all large scratch is, since a caller's stack may be small.
    walkers: Vec<Walker>,
    sums: Vec<f64>,
}

impl SparseSearch {
    /// Adds the best thresholds of the `lists` whose columns are `wanted`.
    pub fn run(
        &mut self,
        scorer: &Scorer,
        lists: SparseLists,
        wanted: &dyn Fn(usize) -> bool,
        candidates: &mut Candidates,
    ) -> Result<()> {
        self.walkers.try_extend((self.walkers.len()..WALKERS).map(|_| Walker::default()))?;
        for (power, walker) in self.walkers.iter_mut().enumerate() {
            walker.prepare(scorer.width(), 1 << power)?;
        }
        let (all, mut padded) = (lists.entries, [0; 2 * BLOCK]);
        let last = &all[all.len().saturating_sub(BLOCK)..];
        padded[BLOCK - last.len()..BLOCK].copy_from_slice(last);
        let (left, sums) = self.sums.scratch(3 * scorer.block_width())?.split_at_mut(scorer.block_width());
        let (block, missing) = sums.split_at_mut(scorer.block_width());
        let blocks = std::array::from_fn(|_| Blocks::new());
        let mut search = Search {
            scorer,
            candidates,
            walkers: &mut self.walkers,
            blocks,
            all,
            padded: &padded,
            left,
            block,
        };
        let perfect = scorer.perfect_gain();
        dispatch!(scorer.workers.level(), simd => {
            let mut first = 0;
            for list in lists {
                if search.candidates.is_led(list.column, perfect) {
                    break;
                }
                if wanted(list.column) {
                    search.column(simd, &list, first, missing)?;
                }
                first += list.entries.len();
            }
            (0..WALKERS).try_for_each(|power| search.walk(simd, power))
        })
    }
}

struct Search<'a, 's> {
    scorer: &'s Scorer<'s>,
    candidates: &'s mut Candidates,
    walkers: &'s mut [Walker],
    blocks: [Blocks<'a>; WALKERS],
    /// The entries of all the lists.
    all: &'a [Entry],
    /// The last [`BLOCK`] of them and then padding, since a walk may read past the end of its block.
    padded: &'a [Entry; 2 * BLOCK],
    /// The sums on the left of the next block.
    left: &'s mut [f64],
    /// Room for a block's sums.
    block: &'s mut [f64],
}

impl<'a> Search<'a, '_> {
    /// The list starts at `first` of all the entries. `missing` is room for a block's sums.
    #[inline(always)]
    fn column<S: Simd>(
        &mut self,
        simd: S,
        list: &SparseList,
        first: usize,
        missing: &mut [f64],
    ) -> Result<()> {
        let (scorer, &SparseList { column, entries, gap, zeros, .. }) = (self.scorer, list);
        if list.missing > 0 {
            scorer.sum(&entries[..list.missing], missing);
        }
        let (with_missing, without) = Side::both(0, scorer.rows, list.missing, scorer.min_rows, missing[0]);
        for (side, missing_left) in [(Some(with_missing), true), (without, false)] {
            let Some(side) = side else { break };
            // The sums run in from each end of the list, towards the zeros.
            if gap > 0 {
                if missing_left && list.missing > 0 {
                    self.left.copy_from_slice(missing)
                } else {
                    self.left.fill(0.0)
                }
                let mut start = list.missing;
                loop {
                    let len = (gap - start).min(BLOCK);
                    let is_zeros = len == 0;
                    // The first entry of any list stands in for the first zero, which also starts a run.
                    let (at, len) = if is_zeros { (first, zeros.min(1)) } else { (first + start, len) };
                    self.push(simd, column, &side, at, start, len)?;
                    if is_zeros {
                        break;
                    }
                    scorer.sum(&entries[start..start + len], self.block);
                    self.left.iter_mut().zip(&*self.block).for_each(|(left, block)| *left += block);
                    start += len;
                }
            }
            for ((left, total), missing) in self.left.iter_mut().zip(scorer.totals.sums).zip(&*missing) {
                *left = if missing_left { *total } else { total - missing };
            }
            let mut start = entries.len();
            for block in entries[gap..].rchunks(BLOCK) {
                start -= block.len();
                scorer.sum_block(simd, block, self.block);
                self.left.iter_mut().zip(&*self.block).for_each(|(left, block)| *left -= block);
                self.push(simd, column, &side, first + start, start + zeros, block.len())?;
            }
        }
        Ok(())
    }

    /// Has a walker score the `len` entries from `at` of all, which start at `place` of their whole list.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        simd: S,
        column: usize,
        side: &Side,
        at: usize,
        place: usize,
        len: usize,
    ) -> Result<()> {
        let entries = match self.all.get(at..at + BLOCK) {
            Some(entries) => entries,
            None => &self.padded[BLOCK - (self.all.len() - at)..][..BLOCK],
        };
        let mut starts = 0;
        for (index, vector) in entries.as_chunks().0.iter().enumerate() {
            let marks = u32x16::load_array_ref(simd, vector) & entry::new(0, true);
            starts |= marks.simd_ne(0).to_bitmask() << (16 * index);
        }
        let Some(last) = (starts & ((1 << len) - 1)).checked_ilog2() else { return Ok(()) };
        let side = side.up_to(place + last as usize);
        if side.first.max(place) > side.last {
            return Ok(());
        }
        let power = (last + 1).next_power_of_two().ilog2() as usize;
        self.walkers[power]
            .push_entries(&mut self.blocks[power], column, entries, &side, place, |kind| self.left[kind]);
        if self.blocks[power].is_full() { self.walk(simd, power) } else { Ok(()) }
    }

    #[inline(never)]
    fn walk<S: Simd>(&mut self, simd: S, power: usize) -> Result<()> {
        self.walkers[power].walk(simd, &mut self.blocks[power], self.scorer, self.candidates)
    }
}

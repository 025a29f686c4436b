//! The lists of sparse columns, which have entries only for the cells that are not 0.
//!
//! A node keeps them end to end by rising column, each as up to three **stretches**: its missing values, those below 0
//! and those above. The zeros are whatever those leave of the node's rows, so their sums come by subtraction.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::entry::{self, ByRow, Entry};
use super::lists::List;
use crate::error::Result;
use crate::memory::{self, TryVec};

/// Entries whose sides are looked up together.
const CHUNK: usize = 1024;

/// Which of a column's cells a stretch has.
#[derive(Clone, Copy)]
pub(crate) enum Sign {
    Missing,
    Below,
    Above,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Stretch {
    /// The column, above the sign.
    key: u32,
    /// Its number of entries; above 0.
    len: u32,
}

impl Stretch {
    #[inline]
    pub fn new(column: usize, sign: Sign, len: usize) -> Self {
        Self { key: (column as u32) << 2 | sign as u32, len: len as u32 }
    }

    #[inline(always)]
    pub fn column(self) -> usize {
        (self.key >> 2) as usize
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Notes one of its entries at the end of `stretches`.
    #[inline]
    pub fn count_in(self, stretches: &mut Vec<Self>) -> Result<()> {
        match stretches.last_mut() {
            Some(last) if last.key == self.key => last.len += 1,
            _ => stretches.try_push(Self { len: 1, ..self })?,
        }
        Ok(())
    }
}

/// One sparse column's entries in a node.
#[derive(Clone, Copy)]
pub(crate) struct SparseList<'a> {
    pub column: usize,
    pub entries: &'a [Entry],
    /// How many of them, at the start, are missing values.
    pub missing: usize,
    /// How many of them come before the zeros.
    pub gap: usize,
    pub zeros: usize,
}

impl<'a> From<List<'a>> for SparseList<'a> {
    fn from(List { column, entries, missing }: List<'a>) -> Self {
        Self { column, entries, missing, gap: entries.len(), zeros: 0 }
    }
}

impl SparseList<'_> {
    #[inline]
    pub fn rows(&self) -> usize {
        self.entries.len() + self.zeros
    }

    /// The rising places of the whole list at which runs start.
    #[inline]
    pub fn run_starts(&self) -> impl Iterator<Item = usize> + Clone {
        let starts = |places: Range<usize>| places.filter(|&place| entry::starts_run(self.entries[place]));
        let above = starts(self.gap..self.entries.len()).map(|place| place + self.zeros);
        starts(0..self.gap).chain((self.zeros > 0).then_some(self.gap)).chain(above)
    }

    /// The entry at a place of the whole list, or `None` among the zeros.
    #[inline]
    pub fn at(&self, place: usize) -> Option<Entry> {
        match place.checked_sub(self.gap) {
            None => Some(self.entries[place]),
            Some(past) => past.checked_sub(self.zeros).map(|above| self.entries[self.gap + above]),
        }
    }
}

/// Some whole columns of a node.
#[derive(Clone, Copy, Default)]
pub(crate) struct SparseLists<'a> {
    pub stretches: &'a [Stretch],
    pub entries: &'a [Entry],
    /// Those of the node.
    pub rows: usize,
}

impl<'a> Iterator for SparseLists<'a> {
    type Item = SparseList<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<SparseList<'a>> {
        let (column, mut lens) = (self.stretches.first()?.column(), [0; 4]);
        while let [stretch, later @ ..] = self.stretches
            && stretch.column() == column
        {
            (lens[stretch.key as usize % 4], self.stretches) = (stretch.len(), later);
        }
        let [missing, below, above, _] = lens;
        let entries = self.entries.split_off(..missing + below + above)?;
        Some(SparseList { column, entries, missing, gap: missing + below, zeros: self.rows - entries.len() })
    }
}

impl<'a> SparseLists<'a> {
    /// The list of any column.
    pub fn of(self, column: usize) -> SparseList<'a> {
        let (earlier, stretches) =
            self.stretches.split_at(self.stretches.partition_point(|stretch| stretch.column() < column));
        let entries = &self.entries[earlier.iter().map(|stretch| stretch.len()).sum::<usize>()..];
        let list = Self { stretches, entries, ..self }.next().filter(|list| list.column == column);
        list.unwrap_or(SparseList { column, entries: &[], missing: 0, gap: 0, zeros: self.rows })
    }

    /// Parts the columns into at most `count` shares of about equal work.
    pub fn shares(mut self, count: usize) -> impl Iterator<Item = Self> {
        /// A stretch costs about as much as this many entries.
        const OVERHEAD: usize = 8;
        let work = (self.entries.len() + OVERHEAD * self.stretches.len()).div_ceil(count);
        std::iter::from_fn(move || {
            self.stretches.first()?;
            if count == 1 {
                return Some(std::mem::take(&mut self));
            }
            let (mut taken, mut len) = (0, 0);
            while let Some(stretch) = self.stretches.get(taken)
                && (len + OVERHEAD * taken < work || stretch.column() == self.stretches[taken - 1].column())
            {
                (taken, len) = (taken + 1, len + stretch.len());
            }
            let (stretches, entries) = (self.stretches.split_off(..taken)?, self.entries.split_off(..len)?);
            Some(Self { stretches, entries, rows: self.rows })
        })
    }

    /// The stretches of both sides of a split, and their numbers of entries. Each row has a
    /// [`destination`](super::partition::destination).
    pub fn parted(self, level: Level, destinations: &[u32]) -> Result<[(Vec<Stretch>, usize); 2]> {
        let mut sides = [memory::copied(self.stretches)?, memory::copied(self.stretches)?];
        let (mut counts, mut chunks, destinations) =
            ([0; 2], self.entries.chunks(CHUNK), ByRow::new(destinations));
        // For the last chunk that was read, the entries that go right before each of its places, counted from the first.
        let (mut before, mut read) = ([0u32; CHUNK + 1], 0..0);
        let (mut end, mut earlier, mut rights) = (0, 0u32, 0);
        dispatch!(level, _ => for &Stretch { key, len } in self.stretches {
            end += len as usize;
            while end > read.end
                && let Some(chunk) = chunks.next()
            {
                let mut count = before[read.len()];
                for (before, &entry) in before[1..].iter_mut().zip(chunk) {
                    count = count.wrapping_add(destinations.get(entry >> 1) >> 1 & 1);
                    *before = count;
                }
                read = read.end..read.end + chunk.len();
            }
            let right = before[end - read.start].wrapping_sub(earlier);
            (earlier, rights) = (earlier.wrapping_add(right), rights + right as usize);
            for (side, len) in [len - right, right].into_iter().enumerate() {
                sides[side][counts[side]] = Stretch { key, len };
                counts[side] += usize::from(len > 0);
            }
        });
        let [mut left, mut right] = sides;
        left.truncate(counts[0]);
        right.truncate(counts[1]);
        Ok([(left, self.entries.len() - rights), (right, rights)])
    }
}

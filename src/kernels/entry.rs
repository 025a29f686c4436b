//! An entry of a list: a row's number within its node, above one bit that says whether the row's value
//! differs from the entry before. A list needs no values, so a cell costs 4 bytes whatever its type.

use fearless_simd::{Level, dispatch};

pub(crate) type Entry = u32;

#[inline(always)]
pub(crate) fn new(row: u32, starts_run: bool) -> Entry {
    row << 1 | u32::from(starts_run)
}

#[inline(always)]
pub(crate) fn row(entry: Entry) -> usize {
    (entry >> 1) as usize
}

#[inline(always)]
pub(crate) fn starts_run(entry: Entry) -> bool {
    entry & 1 == 1
}

/// The runs of equal values.
pub(crate) fn runs(list: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    list.chunk_by(|_, &next| !starts_run(next))
}

/// Has runs start at these places of the list, and nowhere else.
pub(crate) fn mark_runs(list: &mut [Entry], starts: &[usize]) {
    list.iter_mut().for_each(|entry| *entry &= !1);
    starts.iter().for_each(|&start| list[start..].iter_mut().take(1).for_each(|entry| *entry |= 1));
}

/// The length of the first run.
#[inline]
pub(crate) fn first_run(list: &[Entry]) -> usize {
    let (blocks, _) = list[1..].as_chunks::<16>();
    let tied = 1 + 16 * blocks.iter().take_while(|block| count_runs(*block) == 0).count();
    tied + list[tied..].iter().take_while(|&&entry| !starts_run(entry)).count()
}

/// How many of the entries start a run.
#[inline(always)]
pub(crate) fn count_runs(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| entry & 1).sum::<u32>() as usize
}

/// [`count_runs`] for a long list.
pub(crate) fn count_many_runs(level: Level, entries: &[Entry]) -> usize {
    dispatch!(level, _ => count_runs(entries))
}

/// Something for each of a node's rows, read with no branch, so that a loop of reads vectorises.
#[derive(Clone, Copy)]
pub(super) struct ByRow<'a, T> {
    items: &'a [T],
    last: u32,
}

impl<'a, T: Copy> ByRow<'a, T> {
    #[inline(always)]
    pub fn new(items: &'a [T]) -> Self {
        assert!(!items.is_empty());
        Self { items, last: (items.len() - 1) as u32 }
    }

    /// A row past the end, which no list has, reads the last.
    #[inline(always)]
    pub fn get(self, row: u32) -> T {
        debug_assert!(row <= self.last);
        // SAFETY: `last` is an index of `items`.
        unsafe { *self.items.get_unchecked(row.min(self.last) as usize) }
    }
}

//! An entry of a list: a row's number within its node, above one bit that says whether the row's value
//! differs from the entry before. A list needs no values, so a cell costs 4 bytes whatever its type.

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

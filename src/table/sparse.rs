//! A node's share of a sparse table: dealing it, and writing out one column's whole list.

use super::divide::Context;
use crate::error::Result;
use crate::kernels::entry::{self, Entry};
use crate::kernels::lists::List;
use crate::kernels::partition;
use crate::kernels::stretches::{SparseList, SparseLists, Stretch};
use crate::memory::{self, TryVec};

/// The stretches of a child, and their number of entries.
pub(super) type Share = (Vec<Stretch>, usize);

/// Deals `lists` to two children, whose entries fill `room` in turn. Each row has a destination. A child
/// that is not open gets only its number of entries.
pub(super) fn two_ways(
    lists: SparseLists,
    destinations: &[u32],
    is_open: [bool; 2],
    room: &mut [Entry],
    Context { workers, is_shared, .. }: Context,
) -> Result<Vec<Share>> {
    let (level, threads) = (workers.level(), if is_shared { workers.threads() } else { 1 });
    let parts =
        workers.map(lists.shares(threads), |lists| Ok((lists, lists.parted(level, destinations)?)))?;
    let mut children = memory::with_capacity(2)?;
    for (side, is_open) in is_open.into_iter().enumerate() {
        let own = parts.iter().map(|(_, sides)| &sides[side]);
        let kept = own.clone().filter(|_| is_open);
        let mut stretches = memory::with_capacity(kept.clone().map(|share| share.0.len()).sum())?;
        kept.for_each(|share| stretches.extend_from_slice(&share.0));
        children.push((stretches, own.map(|share| share.1).sum()));
    }
    let mut rooms: [_; 2] = room.split_at_mut(children[0].1).into();
    let tasks = parts.iter().map(|(lists, sides)| {
        let take = |side: usize| rooms[side].split_off_mut(..sides[side].1).filter(|_| is_open[side]);
        (lists.entries, [0, 1].map(take).map(Option::unwrap_or_default))
    });
    workers.map(tasks, |(entries, sides)| partition::two_ways(level, entries, destinations, sides))?;
    Ok(children)
}

/// The same for `count` children. Each row has a branch and a number in its child.
pub(super) fn many_ways(
    lists: SparseLists,
    [branches, numbers]: [&[u32]; 2],
    count: usize,
    room: &mut [Entry],
) -> Result<Vec<Share>> {
    let (mut children, mut entries) = (memory::filled(count, Share::default())?, lists.entries);
    for &stretch in lists.stretches {
        for &entry in entries.split_off(..stretch.len()).unwrap_or_default() {
            let (stretches, len) = &mut children[branches[entry::row(entry)] as usize];
            stretch.count_in(stretches)?;
            *len += 1;
        }
    }
    partition::many_ways(lists.entries, branches, numbers, children.iter().map(|child| child.1), room)?;
    Ok(children)
}

/// The list with its zeros, in `room`.
pub(crate) fn whole_list<'r>(list: &SparseList<'r>, room: &'r mut Vec<Entry>) -> Result<List<'r>> {
    let &SparseList { column, entries: stored, missing, gap, zeros } = list;
    if zeros == 0 {
        return Ok(List { column, entries: stored, missing });
    }
    let rows = list.rows();
    let (entries, is_zero) = room.scratch(2 * rows + 1)?.split_at_mut(rows + 1);
    is_zero.fill(1);
    stored.iter().for_each(|&entry| is_zero[entry::row(entry)] = 0);
    is_zero.iter().zip(0..).fold(gap, |next, (&is_zero, row)| {
        entries[next] = entry::new(row, next == gap);
        next + is_zero as usize
    });
    entries[..gap].copy_from_slice(&stored[..gap]);
    entries[gap + zeros..rows].copy_from_slice(&stored[gap..]);
    Ok(List { column, entries: &entries[..rows], missing })
}

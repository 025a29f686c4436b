//! Deals a node's lists out to its children, keeping their order, so that nothing is ever sorted again.

use std::mem::MaybeUninit;

use fearless_simd::{Level, dispatch, mask32x16, prelude::*, u8x64, u32x16};

use super::entry::{self, ByRow, Entry};
use super::prefetch::prefetch;
use crate::error::Result;
use crate::memory;

const WIDTH: usize = 16;
/// Entries that are staged together in the first-level cache.
const CHUNK: usize = 1024;
/// Destinations are looked up so many vectors early, so that the wait for them overlaps the dealing.
const AHEAD: usize = 8;

/// From this many rows, their destinations no longer fit the cache, and are worked out from [`ranks`].
const RANKED_ROWS: usize = 1 << 20;

/// Where a row goes in a two-way split: its number in the child, above its side, above a free bit.
#[inline(always)]
pub(crate) fn destination(row: u32, goes_right: bool) -> u32 {
    row << 2 | u32::from(goes_right) << 1
}

/// Deals `rows` by their `branches`, 0 or 1, into `dealt`, of which the left takes `left_size`, and writes each row's
/// [`destination`].
pub(crate) fn rows_two_ways(
    level: Level,
    rows: &[u32],
    branches: &[u32],
    left_size: usize,
    dealt: &mut [u32],
    destinations: &mut [u32],
) {
    let (mut done, mut rights) = (0, 0);
    if rows.len() >= 4 * WIDTH {
        dispatch!(level, simd => {
            let (left, right) = dealt.split_at_mut(left_size);
            let steps = u32x16::from_fn(simd, |lane| destination(lane as u32, false));
            let vectors = rows.as_chunks().0.iter().zip(branches.as_chunks().0).zip(destinations.as_chunks_mut().0);
            for ((rows, branches), destinations) in vectors {
                // Whole vectors are stored, so the last rows of a side are left to the loop below.
                let (Some(left), Some(right)) = (left[done - rights..].first_chunk_mut(), right[rights..].first_chunk_mut()) else { break };
                let (rows, goes_right) = (u32x16::load_array_ref(simd, rows), u32x16::load_array_ref(simd, branches).simd_ne(0));
                rows.compress(!goes_right).store_array(left);
                rows.compress(goes_right).store_array(right);
                let to_left = (steps + destination((done - rights) as u32, false)).expand(!goes_right);
                (to_left | (steps + destination(rights as u32, true)).expand(goes_right)).store_array(destinations);
                rights += goes_right.to_bitmask().count_ones() as usize;
                done += WIDTH;
            }
        });
    }
    for (place, ((&row, &branch), slot)) in
        (done..).zip(rows[done..].iter().zip(&branches[done..]).zip(&mut destinations[done..]))
    {
        let number = std::hint::select_unpredictable(branch == 0, place - rights, rights);
        dealt[number + branch as usize * left_size] = row;
        *slot = destination(number as u32, branch != 0);
        rights += branch as usize;
    }
}

/// Deals a node's `lists` by the [`destination`] of each of its rows. A side whose room is empty is dropped.
///
/// Every list holds the same rows, so dealing them end to end yields the children's lists end to end.
pub(crate) fn two_ways(
    level: Level,
    lists: &[Entry],
    destinations: &[u32],
    sides: [&mut [Entry]; 2],
) -> Result<()> {
    let ranks = if destinations.len() < RANKED_ROWS { Vec::new() } else { ranks(destinations)? };
    dispatch!(level, simd => deal(simd, lists, destinations, &ranks, sides));
    Ok(())
}

/// The same destinations in a sixteenth of the room: for each 32 rows, how many before them go right, above a bit for
/// each of them that does.
fn ranks(destinations: &[u32]) -> Result<Vec<u64>> {
    let mut rights = 0u64;
    memory::collect(destinations.chunks(32).map(|destinations| {
        let bits = (0..).zip(destinations).fold(0, |bits, (bit, to)| bits | (to >> 1 & 1) << bit);
        let rank = rights << 32 | u64::from(bits);
        rights += u64::from(bits.count_ones());
        rank
    }))
}

#[inline(always)]
fn ranked_destination(rank: u64, row: u32) -> u32 {
    let (bits, bit) = (rank as u32, 1 << (row % 32));
    let (rights, goes_right) = ((rank >> 32) as u32 + (bits & (bit - 1)).count_ones(), bits & bit != 0);
    destination(std::hint::select_unpredictable(goes_right, rights, row - rights), goes_right)
}

/// Writes each entry's destination, from `ranks` if there are any.
#[inline(always)]
fn look_up(destinations: &[u32], ranks: &[u64], entries: &[Entry; WIDTH], moves: &mut [u32; WIDTH]) {
    if ranks.is_empty() {
        // Plain reads beat gathering them into a vector.
        for lane in 0..WIDTH {
            moves[lane] = destinations[entry::row(entries[lane])];
        }
    } else {
        let ranks = ByRow::new(ranks);
        for lane in 0..WIDTH {
            moves[lane] = ranked_destination(ranks.get(entries[lane] / 64), entries[lane] >> 1);
        }
    }
}

#[inline(always)]
fn deal<S: Simd>(
    simd: S,
    lists: &[Entry],
    destinations: &[u32],
    ranks: &[u64],
    mut sides: [&mut [Entry]; 2],
) {
    let mut moves = [[0; WIDTH]; AHEAD];
    let mut staged = [[MaybeUninit::<Entry>::uninit(); CHUNK + WIDTH]; 2];
    let mut carries = [0; 2];
    // The destinations of up to 64 rows fit a byte each, and so one register.
    let is_small = destinations.len() <= 64;
    let mut table = [0; 64];
    table
        .iter_mut()
        .zip(destinations.iter().take(if is_small { 64 } else { 0 }))
        .for_each(|(byte, &to)| *byte = to as u8);
    let table = u8x64::load_array(simd, table);
    let (vectors, tail) = lists.as_chunks::<WIDTH>();
    // The last entries, turned so that the tail comes first. Zeros pad it.
    let last = match lists.last_chunk() {
        Some(last) => {
            let late = mask32x16::from_bitmask(simd, 0xffff << (WIDTH - tail.len()));
            u32x16::load_array_ref(simd, last).compress(late).to_array()
        }
        None => std::array::from_fn(|lane| tail.get(lane).map_or(0, |&entry| entry)),
    };
    let (count, vector) = (lists.len().div_ceil(WIDTH), |index| vectors.get(index).unwrap_or(&last));
    for (index, moves) in moves.iter_mut().enumerate().take(if is_small { 0 } else { count }) {
        look_up(destinations, ranks, vector(index), moves);
    }
    for start in (0..count).step_by(CHUNK / WIDTH) {
        let mut counts = [0; 2];
        for index in start..count.min(start + CHUNK / WIDTH) {
            let entries = u32x16::load_array_ref(simd, vector(index));
            prefetch(lists.as_ptr().wrapping_add(index * WIDTH + CHUNK), WIDTH);
            for side in 0..2 {
                prefetch(sides[side].as_ptr().wrapping_add(counts[side] + 4 * WIDTH), WIDTH);
            }
            let moved = if is_small {
                table.swizzle_dyn((entries >> 1).to_bytes()).bitcast::<u32x16<S>>() & 0xff
            } else {
                let moved = u32x16::load_array_ref(simd, &moves[index % AHEAD]);
                if index + AHEAD < count {
                    look_up(destinations, ranks, vector(index + AHEAD), &mut moves[index % AHEAD]);
                }
                moved
            };
            let goes_right = (moved & 2).simd_ne(0);
            let (right, starts) = (goes_right.to_bitmask(), (entries & 1).simd_ne(0).to_bitmask());
            let left = right ^ 0xffff;
            let starts = carry_starts(starts, left, right, &mut carries[0])
                | carry_starts(starts, right, left, &mut carries[1]);
            let entries = (moved >> 1) & !1;
            let entries = mask32x16::from_bitmask(simd, starts).select(entries | 1, entries);
            // Each of the processor's own vectors is compressed alone, which spares joining them up.
            let (entries, moved, lanes) = (entries.to_array(), moved.to_array(), S::u32s::LEN);
            for first in (0..WIDTH).step_by(lanes) {
                let entries = S::u32s::from_slice(simd, &entries[first..first + lanes]);
                let goes_right = (S::u32s::from_slice(simd, &moved[first..first + lanes]) & 2).simd_ne(0);
                let rights = goes_right.to_bitmask().count_ones() as usize;
                for (side, (mask, count)) in
                    [(!goes_right, lanes - rights), (goes_right, rights)].into_iter().enumerate()
                {
                    let packed = entries.compress(mask);
                    // SAFETY: fewer than `CHUNK` entries are staged so far, and there is a vector's room past that.
                    unsafe {
                        let room = staged[side].as_mut_ptr().add(counts[side]).cast::<Entry>();
                        room.copy_from_nonoverlapping(packed.as_slice().as_ptr(), lanes);
                    }
                    counts[side] += count;
                }
            }
        }
        for side in 0..2 {
            // Only the very last vector has padding, and that is what no longer fits.
            let room = sides[side].split_off_mut(..counts[side].min(sides[side].len())).unwrap_or_default();
            // SAFETY: the loop above wrote the first `counts[side]` staged entries.
            room.copy_from_slice(unsafe {
                std::slice::from_raw_parts(staged[side].as_ptr().cast(), room.len())
            });
        }
    }
}

/// Which of the `kept` entries start a run once the `others` are gone. A start among the others passes to the next
/// kept entry, which is how a carry ripples through an addition.
#[inline(always)]
fn carry_starts(starts: u64, kept: u64, others: u64, carry: &mut u64) -> u64 {
    let rippled = others + (starts & others) + *carry;
    *carry = rippled >> WIDTH;
    (rippled | starts) & kept
}

/// Deals `lists` among children with these numbers of entries, which fill `room` in turn. Each row has a branch and a
/// number in its child.
pub(crate) fn many_ways(
    lists: &[Entry],
    branches: &[u32],
    numbers: &[u32],
    lens: impl Iterator<Item = usize>,
    room: &mut [Entry],
) -> Result<()> {
    let starts = lens.scan(0, |next, len| Some(std::mem::replace(next, *next + len)));
    // For each child: its next free place, and the run that its last entry came from.
    let mut children = memory::collect(starts.map(|start| (start, 0)))?;
    let mut run = 0usize;
    for &entry in lists {
        run += usize::from(entry::starts_run(entry));
        let row = entry::row(entry);
        let (next, last_run) = &mut children[branches[row] as usize];
        room[*next] = entry::new(numbers[row], *last_run != run);
        (*next, *last_run) = (*next + 1, run);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The list of the rows that `keep` accepts, numbered afresh.
    fn list(values: &[u32], keep: impl Fn(usize) -> bool) -> Vec<Entry> {
        let mut order: Vec<_> =
            (0..values.len()).filter(|&row| keep(row)).map(|row| values[row]).zip(0..).collect();
        order.sort_unstable();
        (0..order.len())
            .map(|at| entry::new(order[at].1, at == 0 || order[at - 1].0 != order[at].0))
            .collect()
    }

    #[test]
    fn dealing_gives_the_lists_that_sorting_each_side_would() {
        let mut random = fastrand::Rng::with_seed(1);
        for rows in (2..140).chain([1000, RANKED_ROWS + 77]) {
            let columns =
                [7, rows as u32].map(|values| (0..rows).map(|_| random.u32(..values)).collect::<Vec<_>>());
            let share = random.f64();
            let branches: Vec<u32> = (0..rows).map(|_| (random.f64() < share).into()).collect();
            let lists = |keep: &dyn Fn(usize) -> bool| {
                columns.iter().flat_map(|values| list(values, keep)).collect::<Vec<_>>()
            };
            let expected = [0, 1].map(|side| lists(&|row| branches[row] == side));
            let (numbers, mut dealt, mut destinations): (Vec<u32>, _, _) =
                ((0..rows as u32).collect(), vec![0; rows], vec![0; rows]);
            rows_two_ways(
                Level::new(),
                &numbers,
                &branches,
                expected[0].len() / 2,
                &mut dealt,
                &mut destinations,
            );
            assert!(dealt.is_sorted_by_key(|&row| (branches[row as usize], row)));
            let [mut left, mut right] = expected.each_ref().map(|side| vec![0; side.len()]);
            two_ways(Level::new(), &lists(&|_| true), &destinations, [&mut left, &mut right]).unwrap();
            assert!([left, right] == expected, "{rows} rows");
        }
    }
}

//! Deals a node's lists out to its children, keeping their order, so that nothing is ever sorted again.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use fearless_simd::{Level, dispatch, mask32x16, prelude::*, u32x16};

use super::entry::{self, Entry};
use crate::{Result, memory};

const WIDTH: usize = 16;
/// Entries that are staged together in the first-level cache.
const CHUNK: usize = 1024;

/// Where a row goes in a two-way split: its number in the child, above its side, above a free bit.
#[inline(always)]
pub(super) fn destination(row: u32, goes_right: bool) -> u32 {
    row << 2 | u32::from(goes_right) << 1
}

/// Deals `lists` by the [`destination`] of each row. A side whose room is empty is dropped.
///
/// Every list holds the same rows, so dealing them end to end yields the children's lists end to end.
pub(super) fn two_ways(level: Level, lists: &[Entry], destinations: &[u32], sides: [&mut [Entry]; 2]) {
    assert!(!destinations.is_empty());
    dispatch!(level, simd => deal(simd, lists, destinations, sides));
}

#[inline(always)]
fn deal<S: Simd>(simd: S, lists: &[Entry], destinations: &[u32], mut sides: [&mut [Entry]; 2]) {
    let mut moved = [MaybeUninit::<u32>::uninit(); CHUNK + WIDTH];
    let mut staged = [[MaybeUninit::<Entry>::uninit(); CHUNK + WIDTH]; 2];
    let mut carries = [0; 2];
    let last_row = destinations.len() - 1;
    for chunk in lists.chunks(CHUNK) {
        for (slot, &entry) in moved.iter_mut().zip(chunk) {
            slot.write(destinations[entry::row(entry).min(last_row)] | entry & 1);
        }
        moved[chunk.len()..][..WIDTH].fill(MaybeUninit::new(0));
        let mut counts = [0; 2];
        for start in (0..chunk.len()).step_by(WIDTH) {
            // SAFETY: `moved` was just written up to a whole vector past the chunk's end.
            let moved =
                u32x16::load_array(simd, unsafe { moved.as_ptr().add(start).cast::<[u32; WIDTH]>().read() });
            let goes_right = (moved & 2).simd_ne(0);
            let (right, starts) = (goes_right.to_bitmask(), (moved & 1).simd_ne(0).to_bitmask());
            let left = right ^ 0xffff;
            let starts = carry_starts(starts, left, right, &mut carries[0])
                | carry_starts(starts, right, left, &mut carries[1]);
            let entries = (moved >> 1) & !1;
            let entries = mask32x16::from_bitmask(simd, starts).select(entries | 1, entries);
            for (side, (mask, bits)) in [(!goes_right, left), (goes_right, right)].into_iter().enumerate() {
                let packed = entries.compress(mask).to_array();
                // SAFETY: `counts[side] <= start < CHUNK`, and `staged` has a vector's room past `CHUNK`.
                unsafe { staged[side].as_mut_ptr().add(counts[side]).cast::<[Entry; WIDTH]>().write(packed) };
                counts[side] += bits.count_ones() as usize;
            }
        }
        // The padding of a short last vector went left.
        counts[0] -= chunk.len().next_multiple_of(WIDTH) - chunk.len();
        for side in 0..2 {
            if let Some(room) = sides[side].split_off_mut(..counts[side]) {
                // SAFETY: the loop above wrote the first `counts[side]` staged entries.
                room.copy_from_slice(unsafe {
                    std::slice::from_raw_parts(staged[side].as_ptr().cast(), counts[side])
                });
            }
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

/// Deals `lists` among children of these `sizes`, whose lists fill `room` in turn. Each row has a branch and a
/// number in its child.
pub(super) fn many_ways(
    lists: &[Entry],
    branches: &[u32],
    numbers: &[u32],
    sizes: &[usize],
    room: &mut [Entry],
) -> Result<()> {
    let count = lists.len() / branches.len();
    let starts = sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size * count)));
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

//! Adds up each run of equal values in a list. Short runs have no loop of their own, whose end the processor could not
//! guess: their sums are differences of running sums.

use fearless_simd::{dispatch, i32x16, prelude::*};

use super::entry::{self, Entry};
use super::lanes::set_bits;
use super::scorer::{COMPARED_CLASSES, NodeY, Scorer};
use crate::error::Result;

/// Entries that are read together, one for each bit of a word.
const BLOCK: usize = 64;
/// Runs of this mean length are long enough for a vector loop each.
const LONG_RUN: usize = 48;

type Block = [Entry; BLOCK];

impl Scorer<'_> {
    /// Calls `visit` with the sums and the number of rows of each run. `sums` is room for a block's.
    #[inline(always)]
    pub fn sum_runs(
        &self,
        mut list: &[Entry],
        sums: &mut [f64],
        mut visit: impl FnMut(&[f64], usize) -> Result<()>,
    ) -> Result<()> {
        dispatch!(self.workers.level(), simd => match (self.y, self.weights) {
            (NodeY::Classes { starts: &[first, second], by_row: None }, None) => {
                each_run::<_, 2>(simd, list, &mut Counts::<2>::new(&[first, second]), visit)
            }
            (NodeY::Classes { starts, by_row: None }, None) => {
                each_run::<_, COMPARED_CLASSES>(simd, list, &mut Counts::<COMPARED_CLASSES>::new(starts), visit)
            }
            (NodeY::Classes { .. } | NodeY::Numbers(_), _)
                if self.width() == 2 && entry::count_runs(list) * LONG_RUN > list.len() =>
            {
                each_run::<_, 2>(simd, list, &mut Terms { scorer: self, before: [[0.0; 2]; BLOCK + 1], len: 0 }, visit)
            }
            _ => {
                while !list.is_empty() {
                    let run;
                    (run, list) = list.split_at(entry::first_run(list));
                    self.sum_block(simd, run, sums);
                    visit(&sums[..self.width()], run.len())?;
                }
                Ok(())
            }
        })
    }
}

/// The sums of a list's entries up to any place of the block that was last read.
trait RunningSums {
    fn width(&self) -> usize;
    /// Reads the next block, of which the first `len` entries count and the others are 0.
    fn read<S: Simd>(&mut self, simd: S, block: &Block, len: usize);
    /// `place` is below [`BLOCK`].
    fn before(&self, kind: usize, place: usize) -> f64;
}

/// `N` is at least the width of the sums.
#[inline(always)]
fn each_run<S: Simd, const N: usize>(
    simd: S,
    list: &[Entry],
    running: &mut impl RunningSums,
    mut visit: impl FnMut(&[f64], usize) -> Result<()>,
) -> Result<()> {
    let (blocks, tail) = list.as_chunks::<BLOCK>();
    let mut padded = [0; BLOCK];
    padded[..tail.len()].copy_from_slice(tail);
    let (mut earlier, mut sums, mut start) = ([0.0; N], [0.0; N], 0);
    for index in 0..blocks.len() + 1 {
        // The last run ends where one more would start.
        let (block, len, end) = match blocks.get(index) {
            Some(block) => (block, BLOCK, 0),
            None => (&padded, tail.len(), 1 << tail.len()),
        };
        running.read(simd, block, len);
        let starts = bits(
            simd,
            block,
            #[inline(always)]
            |entries| (entries & 1).simd_ne(0).to_bitmask(),
        );
        for place in set_bits((starts | end) & !u64::from(index == 0)) {
            let width = running.width();
            for (kind, (sum, earlier)) in sums[..width].iter_mut().zip(&mut earlier).enumerate() {
                let before = running.before(kind, place);
                *sum = before - std::mem::replace(earlier, before);
            }
            let place = index * BLOCK + place;
            visit(&sums[..width], place - std::mem::replace(&mut start, place))?;
        }
    }
    Ok(())
}

/// A bit for each entry, from those that `test` gives for a vector.
#[inline(always)]
fn bits<S: Simd>(simd: S, block: &Block, test: impl Fn(i32x16<S>) -> u64) -> u64 {
    let mut bits = 0;
    for (index, vector) in bytemuck::cast_slice::<_, i32>(block).as_chunks().0.iter().enumerate() {
        bits |= test(i32x16::load_array_ref(simd, vector)) << (16 * index);
    }
    bits
}

/// Of rows that weigh 1, in at most `N` classes.
struct Counts<'a, const N: usize> {
    starts: &'a [Entry],
    /// By kind of sum: the entries that count in it before the block, and a bit for each that does in the block.
    kinds: [(u32, u64); N],
}

impl<'a, const N: usize> Counts<'a, N> {
    #[inline(always)]
    fn new(starts: &'a [Entry]) -> Self {
        Self { starts, kinds: [(0, 0); N] }
    }
}

impl<const N: usize> RunningSums for Counts<'_, N> {
    #[inline(always)]
    fn width(&self) -> usize {
        self.starts.len()
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, simd: S, block: &Block, _len: usize) {
        for (kind, ((earlier, own), &start)) in self.kinds.iter_mut().zip(self.starts).enumerate() {
            *earlier += own.count_ones();
            *own = match kind {
                0 => u64::MAX,
                _ => bits(
                    simd,
                    block,
                    #[inline(always)]
                    |entries| entries.simd_ge(start as i32).to_bitmask(),
                ),
            };
        }
    }

    #[inline(always)]
    fn before(&self, kind: usize, place: usize) -> f64 {
        let (earlier, own) = self.kinds[kind];
        (earlier + (own & ((1 << place) - 1)).count_ones()).into()
    }
}

/// Of numbers, or of two weighted classes.
struct Terms<'a> {
    scorer: &'a Scorer<'a>,
    /// By place of the block.
    before: [[f64; 2]; BLOCK + 1],
    len: usize,
}

impl RunningSums for Terms<'_> {
    #[inline(always)]
    fn width(&self) -> usize {
        2
    }

    #[inline(always)]
    fn read<S: Simd>(&mut self, _simd: S, block: &Block, len: usize) {
        let (scorer, mut sums) = (*self.scorer, self.before[std::mem::replace(&mut self.len, len)]);
        self.before[0] = sums;
        for (before, &entry) in self.before[1..].iter_mut().zip(&block[..len]) {
            let [weight, second] = scorer.two_terms(entry);
            sums = [sums[0] + weight, sums[1] + second];
            *before = sums;
        }
    }

    #[inline(always)]
    fn before(&self, kind: usize, place: usize) -> f64 {
        self.before[place][kind]
    }
}

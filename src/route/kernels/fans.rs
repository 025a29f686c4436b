//! Takes a row of floats several levels down at a time, where one vector holds 16 of them.
//!
//! A fan is up to 15 connected splits. One shuffle fetches their cells from the row and one comparison answers them
//! all; the answers then match exactly one of the fan's exits. Fans hold the splits that most rows pass, so a long
//! chain of lopsided splits costs no more than a few even ones.

use fearless_simd::{Level, dispatch, f32x16, i32x16, mask32x16, prelude::*, u8x64, u16x16, u16x32};

use super::walkers::{BLOCK, GOES_ON, Walkers};
use crate::data::float_at_most;
use crate::error::Result;
use crate::memory::TryVec;
use crate::tree::{Test, Tree};

const EXITS: usize = 16;
/// The cells that one shuffle reaches; two shuffles reach twice as many.
const NEAR: usize = 32;
/// A node starts a fan only if it has one in this many of the rows, which keeps the fans few and in cache.
const RAREST: usize = 2048;
/// Marks an exit that leads to a node that is no leaf. One marked [`GOES_ON`] leads to a fan.
pub(in crate::route) const UNFINISHED: u32 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
struct Fan {
    /// For each split, the bytes of its cell among [`NEAR`] cells.
    cell_bytes: [u8; 4 * EXITS],
    thresholds: [f32; EXITS],
    /// For each exit, a bit for each split on the way to it.
    asked: [u16; EXITS],
    /// For each exit, the splits on its way at which it goes right.
    answers: [u16; EXITS],
    exits: [u32; EXITS],
    /// The splits that send a missing value right.
    missing_right: u16,
    /// The splits whose cell is past the first [`NEAR`].
    far: u16,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::route) struct Fans {
    fans: Vec<Fan>,
}

impl Fans {
    /// There are none where they would not help.
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let mut all = Self::default();
        let fits = columns <= 2 * NEAR && tree.node_count() < UNFINISHED as usize;
        let has_wide_vectors = dispatch!(Level::new(), simd => is_wide(simd));
        let mut roots = Vec::new();
        roots.try_extend(threshold(tree, 0).filter(|_| has_wide_vectors && fits).map(|_| 0))?;
        while let Some(&root) = roots.get(all.fans.len()) {
            let (mut fan, exits) = Fan::grow(tree, root);
            for exit in &mut fan.exits[..exits] {
                let node = *exit as usize;
                if threshold(tree, node).is_some() && tree.summary(node).rows * RAREST >= tree.summary(0).rows
                {
                    *exit = GOES_ON | roots.len() as u32;
                    roots.try_push(node)?;
                } else if !tree.is_leaf(node) {
                    *exit |= UNFINISHED;
                }
            }
            all.fans.try_push(fan)?;
        }
        Ok(all)
    }

    pub fn is_empty(&self) -> bool {
        self.fans.is_empty()
    }

    /// The cells that are read from a row's start, which may run on into later rows.
    pub fn reach(columns: usize) -> usize {
        columns.next_multiple_of(NEAR)
    }

    /// Takes the first rows of `cells` as far as the fans go. Returns whether the cells read hold a NaN, or `None` if
    /// one is infinite.
    pub fn route(&self, level: Level, cells: &[f32], columns: usize, ends: &mut [u32]) -> Option<bool> {
        assert!(!self.is_empty() && (1..=BLOCK).contains(&ends.len()) && (1..=2 * NEAR).contains(&columns));
        let own = &cells[..ends.len() * columns];
        let cells = &cells[..own.len() - columns + Self::reach(columns)];
        dispatch!(level, simd => {
            // Most tables have no NaN, so the first try only looks out for one.
            // SAFETY: `cells` was cut to the reach of the last row.
            let is_finite = unsafe { match columns {
                ..=NEAR => self.route_rows::<_, 2, false>(simd, cells, columns, ends),
                _ => self.route_rows::<_, 4, false>(simd, cells, columns, ends),
            } };
            if !is_finite {
                if own.iter().fold(0, |any, cell| any | u32::from(cell.is_infinite())) != 0 {
                    return None;
                }
                // SAFETY: as above.
                unsafe { match columns {
                    ..=NEAR => self.route_rows::<_, 2, true>(simd, cells, columns, ends),
                    _ => self.route_rows::<_, 4, true>(simd, cells, columns, ends),
                } };
            }
            Some(!is_finite)
        })
    }

    /// Without `HAS_MISSING`, it gives up and returns false if a cell is not finite.
    ///
    /// # Safety
    /// `cells` must have `VECTORS` whole vectors from the start of each row.
    #[inline(always)]
    unsafe fn route_rows<S: Simd, const VECTORS: usize, const HAS_MISSING: bool>(
        &self,
        simd: S,
        cells: &[f32],
        columns: usize,
        ends: &mut [u32],
    ) -> bool {
        // Asking and leaving are separate loops, since the processor overlaps short chains of work far better.
        let (root, mut greatest, mut answers) = (self.fans[0], i32x16::splat(simd, 0), [0; BLOCK]);
        for (row, answers) in answers[..ends.len()].iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            let vectors = unsafe { load_row::<S, VECTORS>(simd, cells, row * columns) };
            for vector in vectors {
                greatest = greatest.max(vector.abs().bitcast::<i32x16<S>>());
            }
            *answers = root.ask::<S, HAS_MISSING>(simd, &vectors);
        }
        if !HAS_MISSING && greatest.reduce_max() >= f32::INFINITY.to_bits() as i32 {
            return false;
        }
        // Every row is in the same fan, so here a lane can be a row.
        for (ends, answers) in ends.chunks_mut(2 * EXITS).zip(answers.as_chunks().0) {
            let (answers, mut taken) = (u16x32::load_array_ref(simd, answers), u16x32::splat(simd, 0));
            for exit in (0..EXITS).rev() {
                taken = (answers & root.asked[exit])
                    .simd_eq(root.answers[exit])
                    .select(u16x32::splat(simd, exit as u16), taken);
            }
            ends.iter_mut()
                .zip(taken.as_array())
                .for_each(|(end, &exit)| *end = root.exits[usize::from(exit) % EXITS]);
        }
        // SAFETY: `new` made a fan for each exit that it marked.
        let fan = |index: u32| unsafe { self.fans.get_unchecked(index as usize) };
        let mut walkers = Walkers::new(ends);
        while walkers.keep_marked(simd) {
            walkers.step(
                #[inline(always)]
                |index, row| {
                    // SAFETY: as for the root.
                    let vectors = unsafe { load_row::<S, VECTORS>(simd, cells, row * columns) };
                    answers[row % BLOCK] = fan(index).ask::<S, HAS_MISSING>(simd, &vectors);
                    index
                },
            );
            walkers.step(
                #[inline(always)]
                |index, row| {
                    ends[row] = fan(index).exit(simd, answers[row % BLOCK]);
                    ends[row]
                },
            );
        }
        true
    }
}

impl Fan {
    /// The fan from `root`, whose exits are all nodes, and the number of its exits.
    fn grow(tree: &Tree, root: usize) -> (Self, usize) {
        // An unused exit asks nothing, and so always matches, but comes after the one that is meant.
        let mut fan = Self {
            cell_bytes: [0; 4 * EXITS],
            thresholds: [0.0; EXITS],
            asked: [0; EXITS],
            answers: [0; EXITS],
            exits: [root as u32; EXITS],
            missing_right: 0,
            far: 0,
        };
        let mut traffic = [0; EXITS];
        traffic[0] = 1;
        for split in 0..EXITS - 1 {
            let busiest = (0..=split).max_by_key(|&exit| traffic[exit]).unwrap_or(0);
            let node = fan.exits[busiest] as usize;
            let Some((column, threshold, missing)) = threshold(tree, node) else { return (fan, split + 1) };
            fan.cell_bytes[4 * split..][..4]
                .copy_from_slice(&[0, 1, 2, 3].map(|byte| (column % NEAR * 4 + byte) as u8));
            fan.thresholds[split] = threshold;
            fan.missing_right |= u16::from(missing > 0) << split;
            fan.far |= u16::from(column >= NEAR) << split;
            let (asked, answers) = (fan.asked[busiest] | 1 << split, fan.answers[busiest]);
            for ((side, exit), child) in [(0, busiest), (1, split + 1)].into_iter().zip(tree.children(node)) {
                (fan.asked[exit], fan.answers[exit], fan.exits[exit]) =
                    (asked, answers | side << split, child as u32);
                traffic[exit] = self::threshold(tree, child).map_or(0, |_| tree.summary(child).rows + 1);
            }
        }
        (fan, EXITS)
    }

    /// A bit for each split at which the row goes right.
    #[inline(always)]
    fn ask<S: Simd, const HAS_MISSING: bool>(&self, simd: S, row: &[f32x16<S>]) -> u16 {
        let bytes = u8x64::load_array_ref(simd, &self.cell_bytes);
        let mut cells = row[0].concat_swizzle_dyn(row[1], bytes);
        if let [_, _, third, fourth] = *row {
            cells = mask32x16::from_bitmask(simd, self.far.into())
                .select(third.concat_swizzle_dyn(fourth, bytes), cells);
        }
        let mut right = cells.simd_gt(f32x16::load_array_ref(simd, &self.thresholds)).to_bitmask();
        if HAS_MISSING {
            right |= cells.is_nan().to_bitmask() & u64::from(self.missing_right);
        }
        right as u16
    }

    #[inline(always)]
    fn exit<S: Simd>(&self, simd: S, answers: u16) -> u32 {
        let matches = (u16x16::load_array_ref(simd, &self.asked) & answers)
            .simd_eq(u16x16::load_array_ref(simd, &self.answers));
        self.exits[matches.to_bitmask().trailing_zeros() as usize % EXITS]
    }
}

/// The column of a two-way numeric split, the greatest float that goes left, and the missing values' branch.
fn threshold(tree: &Tree, node: usize) -> Option<(usize, f32, usize)> {
    let split = tree.split(node)?;
    let threshold = match split.test {
        Test::Threshold(threshold) => float_at_most(threshold),
        Test::Present => f32::INFINITY,
        _ => return None,
    };
    Some((split.column, threshold, split.missing))
}

/// With narrower vectors a shuffle takes longer than the steps that it saves.
fn is_wide<S: Simd>(_: S) -> bool {
    S::f32s::LEN >= EXITS
}

/// # Safety
/// `cells` must have `VECTORS` whole vectors from `start` on.
#[inline(always)]
unsafe fn load_row<S: Simd, const VECTORS: usize>(
    simd: S,
    cells: &[f32],
    start: usize,
) -> [f32x16<S>; VECTORS] {
    // SAFETY: the caller's promise.
    let row = unsafe { cells.get_unchecked(start..start + VECTORS * EXITS) };
    let mut vectors = [f32x16::splat(simd, 0.0); VECTORS];
    for (vector, cells) in vectors.iter_mut().zip(row.as_chunks().0) {
        *vector = f32x16::load_array_ref(simd, cells);
    }
    vectors
}

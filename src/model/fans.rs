//! Takes a row of floats several levels down at a time, where one vector holds 16 of them.
//!
//! A fan is up to 15 connected splits. One shuffle fetches their cells from the row and one comparison answers them
//! all; the answers then match exactly one of the fan's exits. Fans hold the splits that most rows pass, so a long
//! chain of lopsided splits costs no more than a few even ones.
#![allow(unsafe_code)]

use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*, u8x64, u16x16};

use super::router::BLOCK;
use super::{Test, Tree};
use crate::Result;
use crate::memory::TryVec;

const EXITS: usize = 16;
/// The cells that one shuffle reaches; two shuffles reach twice as many.
const NEAR: usize = 32;
/// A node starts a fan only if it has one in this many of the rows, which keeps the fans few and in cache.
const RAREST: usize = 2048;
/// Marks an exit that leads to a fan, not a node.
const TO_FAN: u32 = 1 << 31;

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
pub(super) struct Fans {
    fans: Vec<Fan>,
    /// Whether every way through them ends at a leaf.
    pub reach_leaves: bool,
}

impl Fans {
    /// There are none where they would not help.
    pub fn new(tree: &Tree, columns: usize) -> Result<Self> {
        let mut all = Self { fans: Vec::new(), reach_leaves: true };
        let has_wide_vectors = dispatch!(Level::new(), simd => is_wide(simd));
        let mut roots = Vec::new();
        roots
            .try_extend(threshold(tree, 0).filter(|_| has_wide_vectors && columns <= 2 * NEAR).map(|_| 0))?;
        while let Some(&root) = roots.get(all.fans.len()) {
            let (mut fan, exits) = Fan::grow(tree, root);
            for exit in &mut fan.exits[..exits] {
                let node = *exit as usize;
                if threshold(tree, node).is_some() && tree.summary(node).rows * RAREST >= tree.summary(0).rows
                {
                    *exit = TO_FAN | roots.len() as u32;
                    roots.try_push(node)?;
                } else {
                    all.reach_leaves &= tree.is_leaf(node);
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

    /// Takes the first rows of `cells` as far as the fans go, and returns whether none of the cells read is infinite.
    pub fn route(&self, level: Level, cells: &[f32], columns: usize, ends: &mut [u32]) -> bool {
        assert!(!self.is_empty() && (1..=BLOCK).contains(&ends.len()) && (1..=2 * NEAR).contains(&columns));
        assert!((ends.len() - 1) * columns + Self::reach(columns) <= cells.len());
        dispatch!(level, simd => match columns {
            ..=NEAR => self.route_rows::<_, 2>(simd, cells, columns, ends),
            _ => self.route_rows::<_, 4>(simd, cells, columns, ends),
        })
    }

    #[inline(always)]
    fn route_rows<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        cells: &[f32],
        columns: usize,
        ends: &mut [u32],
    ) -> bool {
        let (mut moving, mut count) = ([0u8; BLOCK], 0);
        let (root, mut is_infinite) = (self.fans[0], mask32x16::splat(simd, false));
        for (row, end) in ends.iter_mut().enumerate() {
            // SAFETY: `route` checked that the last row's reach is inside `cells`.
            let vectors = unsafe { load_row::<S, VECTORS>(simd, cells, row * columns) };
            for vector in vectors {
                is_infinite |= vector.abs().simd_eq(f32::INFINITY);
            }
            *end = root.exit(simd, &vectors);
            moving[count % BLOCK] = row as u8;
            count += usize::from(*end & TO_FAN != 0);
        }
        while count > 0 {
            let mut kept = 0;
            for place in 0..count {
                let row = moving[place % BLOCK];
                let end = &mut ends[usize::from(row)];
                // SAFETY: as above, and `new` made a fan for each exit that it marked.
                let (fan, vectors) = unsafe {
                    (
                        self.fans.get_unchecked((*end & !TO_FAN) as usize),
                        load_row::<S, VECTORS>(simd, cells, usize::from(row) * columns),
                    )
                };
                *end = fan.exit(simd, &vectors);
                moving[kept % BLOCK] = row;
                kept += usize::from(*end & TO_FAN != 0);
            }
            count = kept;
        }
        !is_infinite.any_true()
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

    #[inline(always)]
    fn exit<S: Simd>(&self, simd: S, row: &[f32x16<S>]) -> u32 {
        let bytes = u8x64::load_array_ref(simd, &self.cell_bytes);
        let mut cells = row[0].concat_swizzle_dyn(row[1], bytes);
        if let [_, _, third, fourth] = *row {
            cells = mask32x16::from_bitmask(simd, self.far.into())
                .select(third.concat_swizzle_dyn(fourth, bytes), cells);
        }
        let is_above = cells.simd_gt(f32x16::load_array_ref(simd, &self.thresholds));
        let right = (is_above | cells.is_nan() & mask32x16::from_bitmask(simd, self.missing_right.into()))
            .to_bitmask();
        let matches = (u16x16::load_array_ref(simd, &self.asked) & right as u16)
            .simd_eq(u16x16::load_array_ref(simd, &self.answers));
        self.exits[matches.to_bitmask().trailing_zeros() as usize % EXITS]
    }
}

/// The column of a two-way numeric split, the greatest float that goes left, and the missing values' branch.
fn threshold(tree: &Tree, node: usize) -> Option<(usize, f32, usize)> {
    let split = tree.split(node)?;
    let threshold = match split.test {
        Test::Threshold(threshold) if f64::from(threshold as f32) > threshold => {
            (threshold as f32).next_down()
        }
        Test::Threshold(threshold) => threshold as f32,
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

//! The rows of a block that are still on their way down.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};

/// The most rows that are walked together.
pub(crate) const BLOCK: usize = 128;
/// Marks a place from which a row goes on.
pub(super) const GOES_ON: u32 = 1 << 31;
const WIDTH: usize = 16;
/// Rows whose nodes are held in registers, enough to hide the wait for each load.
pub(in crate::route) const GROUP: usize = 16;
/// Steps between looks at which rows have arrived.
pub(super) const STRIDE: usize = 4;

pub(super) struct Walkers {
    rows: [u32; BLOCK + WIDTH],
    places: [u32; BLOCK + WIDTH],
    count: usize,
}

impl Walkers {
    /// Takes rows 0, 1, 2 and so on from the root by `step(node, row)`, until each stays where it is. The `steps` are the
    /// mean and the most that a row needs.
    #[inline(always)]
    pub fn walk(level: Level, nodes: &mut [u32], [mean, most]: [usize; 2], step: impl Fn(u32, usize) -> u32) {
        let rows = nodes.len();
        if rows < GROUP {
            nodes.fill(GOES_ON);
        } else {
            // The last group overlaps the one before.
            for first in (0..rows).step_by(GROUP).map(|first| first.min(rows - GROUP)) {
                let mut group = [0; GROUP];
                for _ in 0..mean {
                    for (lane, node) in group.iter_mut().enumerate() {
                        *node = step(*node, first + lane);
                    }
                }
                nodes[first..first + GROUP].copy_from_slice(&group);
            }
            if most <= mean {
                return;
            }
            nodes.iter_mut().enumerate().for_each(|(row, node)| *node = marked(*node, step(*node, row)));
        }
        Self::finish(level, nodes, STRIDE, step);
    }

    /// Takes each row whose node is marked [`GOES_ON`] by `step(node, row)` until it stays where it is, and looks at
    /// which rows have arrived every `stride` steps.
    #[inline(always)]
    pub fn finish(level: Level, nodes: &mut [u32], stride: usize, step: impl Fn(u32, usize) -> u32) {
        let mut walkers = Self::new(nodes);
        while dispatch!(level, simd => walkers.keep_marked(simd)) {
            for _ in 1..stride {
                #[expect(clippy::redundant_closure, reason = "a call through `&step` is not inlined")]
                walkers.step(
                    #[inline(always)]
                    |node, row| step(node, row),
                );
            }
            walkers.step(
                #[inline(always)]
                |node, row| {
                    nodes[row] = step(node, row);
                    marked(node, nodes[row])
                },
            );
        }
    }

    /// Rows 0, 1, 2 and so on, at these places.
    #[inline(always)]
    pub fn new(places: &[u32]) -> Self {
        let mut walkers = Self {
            rows: std::array::from_fn(|row| row as u32),
            places: [0; BLOCK + WIDTH],
            count: places.len(),
        };
        walkers.places[..places.len()].copy_from_slice(places);
        walkers
    }

    /// Moves each row to `step(place, row)`.
    #[inline(always)]
    pub fn step(&mut self, mut step: impl FnMut(u32, usize) -> u32) {
        for (place, &row) in self.places[..self.count].iter_mut().zip(&self.rows) {
            *place = step(*place, row as usize);
        }
    }

    /// Keeps the rows whose places are marked [`GOES_ON`], without the mark, and returns whether there are any.
    ///
    /// This is a pass of its own because later loads wait for a store whose address hangs on a step.
    #[inline(always)]
    pub fn keep_marked<S: Simd>(&mut self, simd: S) -> bool {
        let mut kept = 0;
        self.places[self.count..][..WIDTH].fill(0);
        for start in (0..self.count).step_by(WIDTH) {
            let rows = u32x16::from_slice(simd, &self.rows[start..start + WIDTH]);
            let places = u32x16::from_slice(simd, &self.places[start..start + WIDTH]);
            let goes_on = (places & GOES_ON).simd_ne(0);
            rows.compress(goes_on).store_slice(&mut self.rows[kept..kept + WIDTH]);
            (places ^ GOES_ON).compress(goes_on).store_slice(&mut self.places[kept..kept + WIDTH]);
            kept += goes_on.to_bitmask().count_ones() as usize;
        }
        self.count = kept;
        kept > 0
    }
}

/// `next`, marked [`GOES_ON`] unless the row stayed at `node`.
#[inline(always)]
fn marked(node: u32, next: u32) -> u32 {
    next | if next == node { 0 } else { GOES_ON }
}

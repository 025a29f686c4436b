//! The rows of a block that are still on their way down.

use fearless_simd::{Level, dispatch, prelude::*, u32x8};

/// The most rows that are walked together.
pub(crate) const BLOCK: usize = 1 << ROW_BITS;
const ROW_BITS: u32 = 8;
/// Marks a node from which a row goes on.
const GOES_ON: u32 = 1 << 31;
const WIDTH: usize = 8;
/// Rows that step together, enough to hide the wait for each load.
pub(in crate::route) const GROUP: usize = 16;
/// Steps between looks at which rows have arrived.
const STRIDE: usize = 3;

/// How far a walk took its rows.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::route) enum Reached {
    /// Nowhere, and it wrote no nodes.
    Root,
    /// Some may have stopped at a split that it cannot take.
    PartWay,
    Ends,
    /// It found an infinite cell.
    Infinity,
}

pub(super) struct Walkers {
    /// Where a row's cells are, above the row's number.
    rows: [u32; BLOCK + WIDTH],
    nodes: [u32; BLOCK + WIDTH],
    count: usize,
}

impl Walkers {
    /// Takes rows 0, 1, 2 and so on from the root by `step(node, row)`, until each stays where it is. The `steps` are the
    /// mean and the most that a row needs.
    #[inline(always)]
    pub fn walk(level: Level, nodes: &mut [u32], steps: [usize; 2], step: impl Fn(u32, usize) -> u32) {
        Self::walk_rows(
            level,
            nodes,
            steps,
            |_| (),
            #[inline(always)]
            |node, row| step(node as u32, row) as usize,
        );
    }

    /// The same, where `before(group)` is called as each group of rows starts.
    #[inline(always)]
    pub fn walk_rows(
        level: Level,
        nodes: &mut [u32],
        steps: [usize; 2],
        before: impl Fn(usize),
        step: impl Fn(usize, usize) -> usize,
    ) {
        let Some(last_start) = nodes.len().checked_sub(GROUP) else {
            nodes.fill(0);
            return Self::resume::<STRIDE>(level, nodes, step);
        };
        // The last group overlaps the one before.
        let place = |group: usize, lane| [(group * GROUP).min(last_start) + lane; 2];
        Self::walk_groups(level, nodes.len().div_ceil(GROUP), nodes, steps, place, before, step);
    }

    /// The same for so many `groups`, where `place(group, lane)` gives a row and the number by which `step` finds its
    /// cells, which is below 2²⁴.
    #[inline(always)]
    pub fn walk_groups(
        level: Level,
        groups: usize,
        nodes: &mut [u32],
        [mean, most]: [usize; 2],
        place: impl Fn(usize, usize) -> [usize; 2],
        before: impl Fn(usize),
        step: impl Fn(usize, usize) -> usize,
    ) {
        let mut walkers = Self { rows: [0; _], nodes: [0; _], count: groups * GROUP };
        let all =
            walkers.nodes.as_chunks_mut::<GROUP>().0.iter_mut().zip(walkers.rows.as_chunks_mut::<GROUP>().0);
        for (group, (own_nodes, own_rows)) in all.enumerate().take(groups) {
            before(group);
            let mut reached = [0; GROUP];
            for _ in 0..mean {
                for (lane, node) in reached.iter_mut().enumerate() {
                    *node = step(*node, place(group, lane)[1]);
                }
            }
            if most <= mean {
                (0..GROUP).for_each(|lane| nodes[place(group, lane)[0]] = reached[lane] as u32);
            } else {
                *own_nodes = reached.map(|node| node as u32);
                (0..GROUP).for_each(|lane| own_rows[lane] = packed(place(group, lane)));
            }
        }
        if most > mean {
            walkers.advance::<1>(nodes, &step);
            while dispatch!(level, simd => walkers.keep_marked(simd)) {
                walkers.advance::<STRIDE>(nodes, &step);
            }
        }
    }

    /// Takes each row on from its node by `step(node, row)` until it stays where it is, and looks at which rows have
    /// arrived every `STEPS` steps.
    #[inline(always)]
    pub fn resume<const STEPS: usize>(level: Level, nodes: &mut [u32], step: impl Fn(usize, usize) -> usize) {
        let rows = std::array::from_fn(|row| packed([row % BLOCK; 2]));
        let mut walkers = Self { rows, nodes: [0; _], count: nodes.len() };
        walkers.nodes[..BLOCK][..nodes.len()].copy_from_slice(nodes);
        loop {
            walkers.advance::<STEPS>(nodes, &step);
            if !dispatch!(level, simd => walkers.keep_marked(simd)) {
                return;
            }
        }
    }

    /// Moves each row on, writes where it is in `ends`, and marks it [`GOES_ON`] unless its last step led nowhere.
    #[inline(always)]
    fn advance<const STEPS: usize>(&mut self, ends: &mut [u32], step: &impl Fn(usize, usize) -> usize) {
        for (node, &row) in self.nodes[..self.count].iter_mut().zip(&self.rows) {
            let (mut before, mut after) = (*node as usize, *node as usize);
            for _ in 0..STEPS {
                (before, after) = (after, step(after, (row >> ROW_BITS) as usize));
            }
            ends[row as usize % BLOCK] = after as u32;
            // A child comes after its parent.
            *node = after as u32 | before.wrapping_sub(after) as u32 & GOES_ON;
        }
    }

    /// Keeps the rows whose nodes are marked [`GOES_ON`], without the mark, and returns whether there are any.
    ///
    /// This is a pass of its own because later loads wait for a store whose address hangs on a step.
    #[inline(always)]
    fn keep_marked<S: Simd>(&mut self, simd: S) -> bool {
        let mut kept = 0;
        self.nodes[self.count..][..WIDTH].fill(0);
        for start in (0..self.count).step_by(WIDTH) {
            let rows = u32x8::from_slice(simd, &self.rows[start..start + WIDTH]);
            let nodes = u32x8::from_slice(simd, &self.nodes[start..start + WIDTH]);
            let goes_on = (nodes & GOES_ON).simd_eq(GOES_ON);
            rows.compress(goes_on).store_slice(&mut self.rows[kept..kept + WIDTH]);
            (nodes ^ GOES_ON).compress(goes_on).store_slice(&mut self.nodes[kept..kept + WIDTH]);
            kept += goes_on.to_bitmask().count_ones() as usize;
        }
        self.count = kept;
        kept > 0
    }
}

#[inline(always)]
fn packed([row, cells]: [usize; 2]) -> u32 {
    (cells << ROW_BITS | row) as u32
}

//! Counts a node's rows by the codes of its coded columns.

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};

use super::codes::{Bank, Slots};
use super::lanes::{add_to, load, splat};
use crate::error::Result;
use crate::loss::sums::{LANES, Lanes};
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// One class's stretch of a node's rows, which are ordered by class.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClassRun {
    pub class: u32,
    pub end: u32,
    /// In search units.
    pub weight: f64,
}

/// A node's rows, as counting needs them.
#[derive(Clone, Copy)]
pub(crate) struct Counted<'a> {
    pub rows: &'a [u32],
    pub y: CountedY<'a>,
    pub weights: Option<&'a [f64]>,
    /// Whether weighted rows must be counted as well as weighed.
    pub needs_rows: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum CountedY<'a> {
    Classes(&'a [ClassRun]),
    /// `totals` are the node's weight and moment.
    Numbers {
        moments: &'a [f64],
        totals: &'a [f64],
    },
}

/// What each slot's rows add up to: a layer for each class's own weight, or one for weight and one for moment, and
/// then one for rows if they are needed.
#[derive(Default)]
pub(crate) struct Histogram {
    cells: Vec<Lanes>,
    layer_len: usize,
    /// The layers, less that for rows.
    layers: usize,
    is_classes: bool,
}

impl Histogram {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn clear(&mut self) {
        self.cells.clear();
    }

    /// Whether keeping a histogram, to spare counting `rows` rows later, saves time.
    pub fn is_worth_keeping(&self, slots: &Slots, rows: usize) -> bool {
        !self.is_empty() && rows * slots.width() > 2 * self.cells.len() * LANES
    }

    /// Counts `node`, sharing its rows among threads if it `is_shared`.
    pub fn count(&mut self, slots: &Slots, node: &Counted, workers: &Workers, is_shared: bool) -> Result<()> {
        self.layer_len = slots.layer_len();
        (self.is_classes, self.layers) = match node.y {
            CountedY::Classes(runs) => (true, runs.len()),
            CountedY::Numbers { .. } => (false, 2),
        };
        let len = (self.layers + usize::from(node.needs_rows)) * self.layer_len;
        self.cells.clear();
        self.cells.try_resize(len, [0.0; LANES])?;
        let (rows, threads) = (node.rows.len(), workers.threads());
        if is_shared && rows * slots.width() > 4 * threads * len * LANES {
            let share = rows.div_ceil(threads);
            let parts = workers.map((0..rows).step_by(share), |start| {
                let mut cells = memory::filled(len, [0.0; LANES])?;
                add_rows(slots, node, start..rows.min(start + share), &mut cells);
                Ok(cells)
            })?;
            for part in parts {
                self.cells
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(part.as_flattened())
                    .for_each(|(cell, part)| *cell += part);
            }
        } else {
            add_rows(slots, node, 0..rows, &mut self.cells);
        }
        dispatch!(workers.level(), simd => self.complete(simd, slots, node));
        Ok(())
    }

    /// Turns an unweighted classifier's histogram, of classes `runs`, into that of the child with classes `kept`,
    /// by taking its sibling's away.
    pub fn subtract(
        &mut self,
        runs: &[ClassRun],
        kept: &[ClassRun],
        sibling: &Self,
        sibling_runs: &[ClassRun],
    ) {
        let len = self.layer_len;
        let layer_of = |runs: &[ClassRun], class| runs.binary_search_by_key(&class, |run| run.class).ok();
        for (to, run) in kept.iter().enumerate() {
            let from = layer_of(runs, run.class).unwrap_or(to);
            self.cells.copy_within(from * len..(from + 1) * len, to * len);
            if let Some(layer) = layer_of(sibling_runs, run.class) {
                let taken = sibling.cells[layer * len..][..len].as_flattened();
                self.cells[to * len..][..len]
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(taken)
                    .for_each(|(cell, taken)| *cell -= taken);
            }
        }
        self.layers = kept.len();
        self.cells.truncate(kept.len() * len);
    }

    /// Sets each implied bin to what the column's other bins leave of the node's totals.
    #[inline(always)]
    fn complete<S: Simd>(&mut self, simd: S, slots: &Slots, node: &Counted) {
        let total_of = |layer: usize| match node.y {
            _ if layer == self.layers => node.rows.len() as f64,
            CountedY::Classes(runs) => runs[layer].weight,
            CountedY::Numbers { totals, .. } => totals[layer],
        };
        for (cells, total) in self.cells.chunks_exact_mut(self.layer_len).zip((0..).map(total_of)) {
            for bank in slots.banks().iter().filter(|bank| bank.has_implied_bins) {
                let (bins, implied) = (&mut cells[bank.bins.clone()], load(simd, &bank.implied_bins));
                let mut rest = splat(simd, total);
                for bin in bins.iter() {
                    rest -= load(simd, bin);
                }
                for (index, bin) in (0..).zip(bins) {
                    implied.simd_eq(f64::from(index)).select(rest, load(simd, bin)).store_array(bin);
                }
            }
        }
    }

    /// For each of a bank's columns, a bit for each bin that has rows.
    pub fn filled_bins(&self, level: Level, bank: &Bank) -> [u64; LANES] {
        dispatch!(level, simd => {
            let mut filled = u64x8::splat(simd, 0);
            for (bit, bin) in bank.bins.clone().enumerate() {
                filled = self.bin_weight(simd, bin, self.layers).simd_gt(0.0).select(filled | 1u64 << bit, filled);
            }
            filled.to_array()
        })
    }

    /// Writes the sums of a slot that has rows, and returns how many; if they were not needed, any number from 1 up.
    #[inline]
    pub fn read(&self, slot: usize, sums: &mut [f64]) -> f64 {
        let cell = |layer: usize| self.cells[layer * self.layer_len + slot / LANES][slot % LANES];
        let mut later = 0.0;
        for (layer, sum) in sums.iter_mut().enumerate().rev() {
            *sum = cell(layer) + later;
            later = if self.is_classes { *sum } else { 0.0 };
        }
        if self.has_rows() { cell(self.layers) } else { sums[0].max(1.0) }
    }

    #[inline(always)]
    fn has_rows(&self) -> bool {
        self.cells.len() > self.layers * self.layer_len
    }

    /// Adds one bin of a bank to `sums`, and returns its rows, or its weight if they were not needed.
    #[inline(always)]
    pub(super) fn add_bin<S: Simd>(&self, simd: S, bin: usize, sums: &mut [Lanes]) -> f64x8<S> {
        let mut own = splat(simd, 0.0);
        for (layer, sum) in sums.iter_mut().enumerate().rev() {
            let cell = load(simd, &self.cells[layer * self.layer_len + bin]);
            own = if self.is_classes { own + cell } else { cell };
            add_to(simd, sum, own);
        }
        if self.has_rows() { load(simd, &self.cells[self.layers * self.layer_len + bin]) } else { own }
    }

    /// A bin's weight in each lane.
    #[inline(always)]
    pub(super) fn bin_weight<S: Simd>(&self, simd: S, bin: usize, layers: usize) -> f64x8<S> {
        let mut weight = splat(simd, 0.0);
        for layer in 0..if self.is_classes { layers } else { 1 } {
            weight += load(simd, &self.cells[layer * self.layer_len + bin]);
        }
        weight
    }
}

fn add_rows(slots: &Slots, node: &Counted, range: std::ops::Range<usize>, cells: &mut [Lanes]) {
    let mut layers = cells.chunks_exact_mut(slots.layer_len()).map(<[Lanes]>::as_flattened_mut);
    let mut add = |range: std::ops::Range<usize>, amounts: Option<&[f64]>| {
        let (Some(layer), Some(rows)) = (layers.next(), node.rows.get(range.clone())) else { return };
        match amounts {
            Some(amounts) => slots.add_amounts(rows, amounts[range].iter().copied(), layer),
            None => slots.add_amounts(rows, std::iter::repeat(1.0), layer),
        }
    };
    match node.y {
        CountedY::Classes(runs) => {
            let mut start = 0;
            for run in runs {
                add(range.start.max(start)..range.end.min(run.end as usize), node.weights);
                start = run.end as usize;
            }
        }
        CountedY::Numbers { moments, .. } => {
            add(range.clone(), node.weights);
            add(range.clone(), Some(moments));
        }
    }
    add(range, None);
}

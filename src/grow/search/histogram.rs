//! Counts a node's rows by code, and finds the best thresholds of coded columns from the counts.
#![allow(unsafe_code)]

use fearless_simd::{Level, dispatch, f64x8, prelude::*, u64x8};

use super::contest::{Contest, Pass, Step};
use super::draw::Drawn;
use super::targets::Targets;
use crate::Result;
use crate::grow::census::{Census, ClassRun};
use crate::grow::criterion::{LANES, Lanes, NO_GAIN, add_to, load, splat};
use crate::grow::encode::{Bank, MAX_BINS, Slots};
use crate::memory::{self, TryVec};
use crate::workers::Workers;

/// A node's rows, as counting needs them.
#[derive(Clone, Copy)]
pub(crate) struct Counted<'a> {
    pub census: &'a Census,
    pub rows: &'a [u32],
    pub runs: &'a [ClassRun],
    pub weights: &'a [f64],
    pub moments: &'a [f64],
    /// Whether weighted rows must be counted as well as weighed.
    pub needs_rows: bool,
}

/// What each slot's rows add up to: a layer for each class's own weight, or one for weight and one for moment, and
/// then one for rows if they are needed.
#[derive(Default)]
pub(crate) struct Histogram {
    cells: Vec<Lanes>,
    layer_len: usize,
    /// The layers, less that for rows.
    planes: usize,
    is_classes: bool,
}

impl Histogram {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether keeping a histogram, to spare counting `rows` rows later, saves time.
    pub fn is_worth_keeping(&self, slots: &Slots, rows: usize) -> bool {
        !self.is_empty() && rows * slots.width > 2 * self.cells.len() * LANES
    }

    /// Counts `node`, sharing its rows among threads if it `is_shared`.
    pub fn count(&mut self, slots: &Slots, node: &Counted, workers: &Workers, is_shared: bool) -> Result<()> {
        (self.layer_len, self.is_classes) = (slots.plane_len, node.moments.is_empty());
        self.planes = if self.is_classes { node.runs.len() } else { 2 };
        let len = (self.planes + usize::from(node.needs_rows)) * self.layer_len;
        self.cells.clear();
        self.cells.try_resize(len, [0.0; LANES])?;
        let (rows, threads) = (node.rows.len(), workers.threads());
        if is_shared && rows * slots.width > 4 * threads * len * LANES {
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
        self.planes = kept.len();
        self.cells.truncate(kept.len() * len);
    }

    /// Sets each implied bin to what the column's other bins leave of the node's totals.
    #[inline(always)]
    fn complete<S: Simd>(&mut self, simd: S, slots: &Slots, node: &Counted) {
        let Census { rows, search_weight, search_moment, .. } = *node.census;
        let regression = [search_weight, search_moment].into_iter().filter(|_| node.runs.is_empty());
        let totals = node.runs.iter().map(|run| run.weight).chain(regression).chain([rows as f64]);
        for (cells, total) in self.cells.chunks_exact_mut(self.layer_len).zip(totals) {
            for bank in slots.banks.iter().filter(|bank| bank.has_implied_bins) {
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
                filled = self.bin_weight(simd, bin, self.planes).simd_gt(0.0).select(filled | 1u64 << bit, filled);
            }
            filled.to_array()
        })
    }

    /// Writes the planes of a slot that has rows, and returns how many; if they were not needed, any number from 1 up.
    #[inline]
    pub fn read(&self, slot: usize, planes: &mut [f64]) -> f64 {
        let cell = |layer: usize| self.cells[layer * self.layer_len + slot / LANES][slot % LANES];
        let mut later = 0.0;
        for (layer, plane) in planes.iter_mut().enumerate().rev() {
            *plane = cell(layer) + later;
            later = if self.is_classes { *plane } else { 0.0 };
        }
        if self.has_rows() { cell(self.planes) } else { planes[0].max(1.0) }
    }

    #[inline(always)]
    fn has_rows(&self) -> bool {
        self.cells.len() > self.planes * self.layer_len
    }

    /// Adds one bin of a bank to `planes`, and returns its rows, or its weight if they were not needed.
    #[inline(always)]
    fn add_bin<S: Simd>(&self, simd: S, bin: usize, planes: &mut [Lanes]) -> f64x8<S> {
        let mut own = splat(simd, 0.0);
        for (layer, plane) in planes.iter_mut().enumerate().rev() {
            let cell = load(simd, &self.cells[layer * self.layer_len + bin]);
            own = if self.is_classes { own + cell } else { cell };
            add_to(simd, plane, own);
        }
        if self.has_rows() { load(simd, &self.cells[self.planes * self.layer_len + bin]) } else { own }
    }

    /// A bin's weight in each lane.
    #[inline(always)]
    fn bin_weight<S: Simd>(&self, simd: S, bin: usize, planes: usize) -> f64x8<S> {
        let mut weight = splat(simd, 0.0);
        for layer in 0..if self.is_classes { planes } else { 1 } {
            weight += load(simd, &self.cells[layer * self.layer_len + bin]);
        }
        weight
    }
}

fn add_rows(slots: &Slots, node: &Counted, range: std::ops::Range<usize>, cells: &mut [Lanes]) {
    let mut layers = cells.chunks_exact_mut(slots.plane_len).map(<[Lanes]>::as_flattened_mut);
    let mut add = |range: std::ops::Range<usize>, amounts: &[f64]| {
        let (Some(layer), rows) = (layers.next(), node.rows.get(range.clone()).unwrap_or_default()) else {
            return;
        };
        match amounts.get(range) {
            Some(amounts) => add_amounts(slots, rows, amounts.iter().copied(), layer),
            None => add_amounts(slots, rows, std::iter::repeat(1.0), layer),
        }
    };
    if node.moments.is_empty() {
        node.runs.iter().fold(0, |start, run| {
            add(range.start.max(start)..range.end.min(run.end as usize), node.weights);
            run.end as usize
        });
    } else {
        add(range.clone(), node.weights);
        add(range.clone(), node.moments);
    }
    add(range, &[]);
}

#[inline(always)]
fn add_amounts(slots: &Slots, rows: &[u32], amounts: impl Iterator<Item = f64>, layer: &mut [f64]) {
    assert_eq!(layer.len(), slots.plane_len * LANES);
    for (&row, amount) in rows.iter().zip(amounts) {
        let mut add = |slot: &u16| {
            debug_assert!(usize::from(*slot) < layer.len());
            // SAFETY: `Slots` keeps every slot inside a layer of the length asserted above.
            unsafe { *layer.get_unchecked_mut(usize::from(*slot)) += amount };
        };
        let (fours, rest) = slots.by_row[row as usize * slots.width..][..slots.width].as_chunks::<4>();
        fours.iter().for_each(|four| four.iter().for_each(&mut add));
        rest.iter().for_each(add);
    }
}

pub(crate) struct BinSearch {
    left: Vec<Lanes>,
    steps: [Step; MAX_BINS],
}

impl Default for BinSearch {
    fn default() -> Self {
        Self { left: Vec::new(), steps: [Step::default(); MAX_BINS] }
    }
}

impl BinSearch {
    /// Offers the best thresholds of the ordered coded columns that are `drawn`.
    pub fn run(
        &mut self,
        level: Level,
        slots: &Slots,
        histogram: &Histogram,
        targets: &Targets,
        drawn: &Drawn,
        contest: &mut Contest,
    ) -> Result<()> {
        let left = self.left.scratch(targets.planes())?;
        // A weight stands in for a count of rows only where one row is enough.
        let limits = if targets.min_rows > 1 {
            (targets.min_rows as f64, targets.rows as f64 - targets.min_rows as f64)
        } else {
            (0.0, f64::MAX)
        };
        dispatch!(level, simd => {
            for bank in slots.banks.iter().filter(|bank| bank.is_ordered) {
                let mut passes = [Pass::default(); LANES];
                let mut lanes = 0;
                for (lane, &column) in bank.columns.iter().enumerate() {
                    passes[lane] = Pass { column, start: 1, missing_weight: 0.0 };
                    lanes |= u64::from(drawn.has(column)) << lane;
                }
                let missing = histogram.bin_weight(simd, bank.bins.start, left.len());
                for missing_left in [false, true] {
                    if missing_left {
                        lanes &= missing.simd_gt(0.0).to_bitmask();
                        passes.iter_mut().zip(missing.to_array()).for_each(|(pass, weight)| pass.missing_weight = weight);
                    }
                    if lanes == 0 {
                        break;
                    }
                    let sweep = Sweep { histogram, targets, bank, lanes, missing_left, limits };
                    let steps = &mut self.steps[..bank.bins.len() - 1];
                    let most = match left.len() {
                        2 => sweep.score_steps(simd, &mut [[0.0; LANES]; 2], steps),
                        _ => sweep.score_steps(simd, left, steps),
                    };
                    contest.harvest(&passes, steps, most)?;
                }
            }
            Ok(())
        })
    }
}

/// A pass along the bins of one bank.
struct Sweep<'a> {
    histogram: &'a Histogram,
    targets: &'a Targets<'a>,
    bank: &'a Bank,
    /// A bit for each lane that takes part.
    lanes: u64,
    missing_left: bool,
    /// The fewest and the most rows on the left.
    limits: (f64, f64),
}

impl Sweep<'_> {
    /// Fills a step for each bin after the first, and returns each lane's greatest gain.
    #[inline(always)]
    fn score_steps<S: Simd>(&self, simd: S, left: &mut [Lanes], steps: &mut [Step]) -> f64x8<S> {
        let (none, lanes) = (splat(simd, NO_GAIN), fearless_simd::mask64x8::from_bitmask(simd, self.lanes));
        left.fill([0.0; LANES]);
        let first = self.bank.bins.start;
        let mut rows =
            if self.missing_left { self.histogram.add_bin(simd, first, left) } else { splat(simd, 0.0) };
        let mut most = none;
        for (bin, step) in (first + 1..).zip(steps) {
            let is_filled = self.histogram.bin_weight(simd, bin, left.len()).simd_gt(0.0) & lanes;
            if !is_filled.any_true() {
                step.gains = none.to_array();
                continue;
            }
            let may_cut = is_filled & rows.simd_ge(self.limits.0) & rows.simd_le(self.limits.1);
            let gains = may_cut.select(self.targets.scorer.gain(simd, left), none);
            *step = Step { gains: gains.to_array(), left_weights: left[0] };
            most = most.max(gains);
            rows += self.histogram.add_bin(simd, bin, left);
        }
        most
    }
}

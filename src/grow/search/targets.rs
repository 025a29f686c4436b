//! Adds up the planes of a node's rows, given as entries.
#![allow(unsafe_code)]

use fearless_simd::{f64x8, i32x16, i64x8, prelude::*};

use super::groups::Part;
use crate::grow::census::{Census, ClassRun};
use crate::grow::criterion::{self, LANES, Lanes, Scorer, add_to, splat};
use crate::grow::entry::{self, Entry};
use crate::memory::TryVec;
use crate::workers::Workers;
use crate::{Criterion, Result};

/// Up to this many classes, a vector comparison for each beats an addition for each row.
const COMPARED_CLASSES: usize = 24;

/// What the search knows of a node's rows.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub scorer: Scorer<'a>,
    /// The least entry of each class. Rows are numbered by class, so a comparison tells an entry's class.
    pub class_starts: &'a [Entry],
    /// By row. Empty when the classes are few enough to tell apart by comparisons.
    pub classes: &'a [u16],
    /// As in [`Terms`](crate::grow::census::Terms).
    pub weights: &'a [f64],
    pub moments: &'a [f64],
    pub rows: usize,
    /// The fewest rows on a side.
    pub min_rows: usize,
    pub workers: &'a Workers,
}

/// What [`Targets`] borrows.
#[derive(Default)]
pub(crate) struct TargetTables {
    totals: Vec<f64>,
    class_starts: Vec<Entry>,
    classes: Vec<u16>,
}

impl TargetTables {
    /// The targets of a node, with no limits on its sides.
    #[inline]
    pub fn targets<'a>(
        &'a mut self,
        criterion: Criterion,
        census: &Census,
        runs: &[ClassRun],
        weights: &'a [f64],
        moments: &'a [f64],
        workers: &'a Workers,
    ) -> Result<Targets<'a>> {
        let totals = self.totals.scratch(if runs.is_empty() { 2 } else { runs.len() })?;
        let class_starts = self.class_starts.scratch(runs.len())?;
        let mut impurity = census.search_impurity;
        if runs.is_empty() {
            totals.copy_from_slice(&[census.search_weight, census.search_moment]);
        }
        let (mut start, mut rest) = (0, census.search_weight);
        for (run, (total, class_start)) in runs.iter().zip(totals.iter_mut().zip(class_starts.iter_mut())) {
            (*total, *class_start) = (rest, entry::new(start, false));
            (start, rest) = (run.end, rest - run.weight);
        }
        if !runs.is_empty() && !weights.is_empty() {
            impurity =
                criterion::impurity(criterion, runs.iter().map(|run| run.weight), census.search_weight);
        }
        self.classes.clear();
        if runs.len() > if weights.is_empty() { COMPARED_CLASSES } else { 2 } {
            for (class, run) in runs.iter().enumerate() {
                self.classes.try_resize(run.end as usize, class as u16)?;
            }
        }
        let scorer = Scorer::new(criterion, totals, impurity, 0.0);
        Ok(Targets {
            scorer,
            class_starts,
            classes: &self.classes,
            weights,
            moments,
            rows: census.rows,
            min_rows: 1,
            workers,
        })
    }
}

impl Targets<'_> {
    #[inline(always)]
    pub fn planes(&self) -> usize {
        self.scorer.totals.len()
    }

    /// The planes that [`tally`](Self::tally) writes: for regression, the sum of the moments' sizes as well.
    #[inline(always)]
    pub fn tally_planes(&self) -> usize {
        self.planes() + usize::from(!self.moments.is_empty())
    }

    #[inline(always)]
    pub fn weight(&self, entry: Entry) -> f64 {
        self.weights.get(entry::row(entry)).map_or(1.0, |&weight| weight)
    }

    /// The weight of each class that is in `planes`, or their moment.
    #[inline(always)]
    pub fn parts(&self, planes: &[f64]) -> impl Iterator<Item = Part> {
        let is_regression = !self.moments.is_empty();
        let parts =
            criterion::class_weights(planes).enumerate().map(|(index, amount)| Part { index, amount });
        parts.filter(move |part| if is_regression { part.index == 1 } else { part.amount > 0.0 })
    }

    /// Writes the planes of `entries`.
    #[inline(always)]
    pub fn tally<S: Simd>(&self, simd: S, entries: &[Entry], planes: &mut [f64]) {
        self.tally_blocks(simd, entries, entries.len().max(1), planes, 1);
    }

    /// Writes the planes of each `block` entries, a plane's sums side by side and planes `stride` apart in `out`.
    #[inline(always)]
    pub fn tally_blocks<S: Simd>(
        &self,
        simd: S,
        entries: &[Entry],
        block: usize,
        out: &mut [f64],
        stride: usize,
    ) {
        let blocks = entries.chunks_exact(block);
        let count = blocks.len();
        if !self.classes.is_empty() {
            out.chunks_mut(stride).for_each(|plane| plane[..count].fill(0.0));
            for (index, entries) in blocks.enumerate() {
                for &entry in entries {
                    out[usize::from(self.classes[entry::row(entry)]) * stride + index] += self.weight(entry);
                }
            }
            for plane in (1..self.planes()).rev() {
                let (earlier, later) = out.split_at_mut(plane * stride);
                earlier[(plane - 1) * stride..]
                    .iter_mut()
                    .zip(&later[..count])
                    .for_each(|(sum, later)| *sum += later);
            }
        } else if self.weights.is_empty() && self.moments.is_empty() {
            out[..count].fill(block as f64);
            for (plane, &start) in out.chunks_mut(stride).zip(self.class_starts).skip(1) {
                for (sum, entries) in plane.iter_mut().zip(blocks.clone()) {
                    let (vectors, tail) = bytemuck::cast_slice::<_, i32>(entries).as_chunks::<16>();
                    let mut later = 0;
                    for vector in vectors {
                        later += i32x16::load_array_ref(simd, vector)
                            .simd_ge(start as i32)
                            .to_bitmask()
                            .count_ones();
                    }
                    if !tail.is_empty() {
                        later += tail.iter().filter(|&&entry| entry >= start as i32).count() as u32;
                    }
                    *sum = later.into();
                }
            }
        } else {
            // Each kind gets a loop of its own, free of the others' tests.
            match (self.weights.is_empty(), self.moments.is_empty()) {
                (true, _) => Self { weights: &[], ..*self }.add_up_blocks(simd, blocks, out, stride),
                (_, true) => Self { moments: &[], ..*self }.add_up_blocks(simd, blocks, out, stride),
                _ => self.add_up_blocks(simd, blocks, out, stride),
            }
        }
    }

    /// For regression, or for two weighted classes.
    #[inline(always)]
    fn add_up_blocks<S: Simd>(
        &self,
        simd: S,
        blocks: std::slice::ChunksExact<Entry>,
        out: &mut [f64],
        stride: usize,
    ) {
        for (index, entries) in blocks.enumerate() {
            let mut sums = [[0.0; LANES]; 3];
            let (vectors, tail) = entries.as_chunks::<LANES>();
            for vector in vectors {
                let moments = self.add(simd, vector, &mut sums[..2]);
                add_to(simd, &mut sums[2], moments.abs());
            }
            let mut totals = [(vectors.len() * LANES) as f64, 0.0, 0.0];
            for plane in usize::from(self.weights.is_empty())..if self.moments.is_empty() { 2 } else { 3 } {
                totals[plane] = f64x8::load_array(simd, sums[plane]).reduce_sum();
            }
            for &entry in tail {
                let weight = self.weight(entry);
                let second = match self.moments.get(entry::row(entry)) {
                    Some(&moment) => moment,
                    None => weight * f64::from(self.class_starts.get(1).is_some_and(|&start| entry >= start)),
                };
                totals = [totals[0] + weight, totals[1] + second, totals[2] + second.abs()];
            }
            for (plane, total) in totals.into_iter().enumerate().take(self.tally_planes()) {
                out[plane * stride + index] = total;
            }
        }
    }

    /// Adds one entry to each lane of `planes`, and returns their moments, if any.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, entries: &[Entry; LANES], planes: &mut [Lanes]) -> f64x8<S> {
        let zero = splat(simd, 0.0);
        let weights =
            if self.weights.is_empty() { splat(simd, 1.0) } else { gather(simd, self.weights, entries) };
        add_to(simd, &mut planes[0], weights);
        if !self.moments.is_empty() {
            let moments = gather(simd, self.moments, entries);
            add_to(simd, &mut planes[1], moments);
            return moments;
        }
        let entries = widen(simd, entries);
        for (plane, &start) in planes.iter_mut().zip(self.class_starts).skip(1) {
            add_to(simd, plane, entries.simd_ge(i64::from(start)).select(weights, zero));
        }
        zero
    }
}

#[inline(always)]
pub(super) fn widen<S: Simd>(simd: S, entries: &[Entry; LANES]) -> i64x8<S> {
    let mut wide = [0; LANES];
    for lane in 0..LANES {
        wide[lane] = entries[lane].into();
    }
    i64x8::load_array(simd, wide)
}

#[inline(always)]
fn gather<S: Simd>(simd: S, terms: &[f64], entries: &[Entry; LANES]) -> f64x8<S> {
    let mut gathered = [0.0; LANES];
    for lane in 0..LANES {
        debug_assert!(entry::row(entries[lane]) < terms.len());
        // SAFETY: a node's lists hold only its own row numbers, and its terms have a place for each.
        gathered[lane] = unsafe { *terms.get_unchecked(entry::row(entries[lane])) };
    }
    f64x8::load_array(simd, gathered)
}

//! Adds up the planes of a node's rows, given as entries.
#![allow(unsafe_code)]

use fearless_simd::{f64x8, i32x16, i64x8, prelude::*};

use crate::grow::criterion::{LANES, Lanes, Scorer, add_to, splat};
use crate::grow::entry::{self, Entry};

/// Up to this many classes, a vector comparison for each beats an addition for each row.
const COMPARED_CLASSES: usize = 24;

/// What the search knows of a node's rows.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub scorer: Scorer<'a>,
    /// The least entry of each class. Rows are numbered by class, so a comparison tells an entry's class.
    pub class_starts: &'a [Entry],
    /// By row. Empty unless [`needs_classes`] says otherwise.
    pub classes: &'a [u16],
    /// As in [`Terms`](crate::grow::census::Terms).
    pub weights: &'a [f64],
    pub moments: &'a [f64],
    /// The fewest rows on a side.
    pub min_rows: usize,
}

/// Whether [`Targets::classes`] is read for a node with this many classes.
pub(crate) fn needs_classes(classes: usize, is_weighted: bool) -> bool {
    classes > if is_weighted { 2 } else { COMPARED_CLASSES }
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

    /// Writes the planes of `entries` in one lane of `out`.
    #[inline(always)]
    pub fn tally<S: Simd>(&self, simd: S, entries: &[Entry], out: &mut [Lanes], lane: usize) {
        let lane = lane % LANES;
        if !self.classes.is_empty() {
            out.iter_mut().for_each(|plane| plane[lane] = 0.0);
            for &entry in entries {
                out[usize::from(self.classes[entry::row(entry)])][lane] += self.weight(entry);
            }
            out.iter_mut().rfold(0.0, |later, plane| {
                plane[lane] += later;
                plane[lane]
            });
        } else if self.weights.is_empty() && self.moments.is_empty() {
            out[0][lane] = entries.len() as f64;
            let (vectors, tail) = bytemuck::cast_slice::<_, i32>(entries).as_chunks::<16>();
            for (plane, &start) in out.iter_mut().zip(self.class_starts).skip(1) {
                let mut count = tail.iter().filter(|&&entry| entry >= start as i32).count() as u32;
                for vector in vectors {
                    count +=
                        i32x16::load_array_ref(simd, vector).simd_ge(start as i32).to_bitmask().count_ones();
                }
                plane[lane] = count.into();
            }
        } else {
            let mut sums = [[0.0; LANES]; 3];
            let (vectors, tail) = entries.as_chunks::<LANES>();
            for vector in vectors {
                let moments = self.add(simd, vector, &mut sums[..2]);
                add_to(simd, &mut sums[2], moments.abs());
            }
            let mut totals = [0.0; 3];
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total = f64x8::load_array(simd, sum).reduce_sum();
            }
            for &entry in tail {
                let weight = self.weight(entry);
                let second = match self.moments.get(entry::row(entry)) {
                    Some(&moment) => moment,
                    None => weight * f64::from(self.class_starts.get(1).is_some_and(|&start| entry >= start)),
                };
                totals = [totals[0] + weight, totals[1] + second, totals[2] + second.abs()];
            }
            out.iter_mut().zip(totals).for_each(|(plane, total)| plane[lane] = total);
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

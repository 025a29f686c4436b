//! A [`Scorer`]'s sums and gains where a node has several outputs. They are calls of their own, which keeps the loops
//! for one output small.

use fearless_simd::{f64x8, prelude::*};

use super::entry::{self, Entry};
use super::lanes::{add_to, load, splat};
use super::scorer::Scorer;
use crate::loss::sums::{LANES, Lanes, NO_GAIN, Rate, Sums, Totals};

/// The y of a node's rows, by row and then by output.
#[derive(Clone, Copy)]
pub(crate) enum Outputs<'a> {
    /// Places in the one list of all the outputs' classes.
    Classes { count: usize, classes: &'a [u16] },
    /// The sums are the weight, each output's moment, and in a block each one's sum of sizes. A vector's room follows
    /// the moments.
    Numbers { moments: &'a [f64], rates: &'a [Rate] },
}

impl Outputs<'_> {
    /// As [`Scorer::sum_blocks`].
    #[inline(never)]
    pub(super) fn sum_blocks<S: Simd>(
        self,
        simd: S,
        scorer: &Scorer,
        (entries, block): (&[Entry], usize),
        out: &mut [f64],
        stride: usize,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                for (index, entries) in entries.chunks_exact(block).enumerate() {
                    let out = &mut out[index..];
                    match self {
                        Self::Classes { count, classes } => {
                            (0..scorer.width()).for_each(|class| out[class * stride] = 0.0);
                            for &entry in entries {
                                let (weight, own) =
                                    (scorer.weight(entry), &classes[entry::row(entry) * count..]);
                                own[..count]
                                    .iter()
                                    .for_each(|&class| out[usize::from(class) * stride] += weight);
                            }
                            (1..scorer.width())
                                .rev()
                                .for_each(|class| out[(class - 1) * stride] += out[class * stride]);
                        }
                        Self::Numbers { moments, rates } => {
                            out[0] = match scorer.weights {
                                Some(weights) => {
                                    entries.iter().map(|&entry| weights[entry::row(entry)]).sum()
                                }
                                None => block as f64,
                            };
                            for first in (0..rates.len()).step_by(LANES) {
                                let (mut sums, mut sizes) = (splat(simd, 0.0), splat(simd, 0.0));
                                for &entry in entries {
                                    let own = &moments[entry::row(entry) * rates.len() + first..][..LANES];
                                    let own = f64x8::from_slice(simd, own);
                                    (sums, sizes) = (sums + own, sizes + own.abs());
                                }
                                let lanes = sums.to_array().into_iter().zip(sizes.to_array());
                                for (output, (sum, size)) in (first..rates.len()).zip(lanes) {
                                    out[(1 + output) * stride] = sum;
                                    out[(1 + rates.len() + output) * stride] = size;
                                }
                            }
                        }
                    }
                }
            },
        )
    }

    /// As [`Scorer::add`].
    #[inline(never)]
    pub(super) fn add<S: Simd>(self, simd: S, scorer: &Scorer, entries: &[Entry; LANES], sums: &mut [Lanes]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut weights = [1.0; LANES];
                if let Some(all) = scorer.weights {
                    (0..LANES).for_each(|lane| weights[lane] = all[entry::row(entries[lane])]);
                }
                let weights = load(simd, &weights);
                match self {
                    Self::Classes { count, classes } => {
                        // A class's sum holds all later classes: those of its own output, and each later output once.
                        let (mut kind, zero) = (0, splat(simd, 0.0));
                        for output in 0..count {
                            let mut own = [0.0; LANES];
                            for lane in 0..LANES {
                                own[lane] = classes[entry::row(entries[lane]) * count + output].into();
                            }
                            let (own, later) = (load(simd, &own), weights * (count - 1 - output) as f64);
                            while own.simd_ge(kind as f64).any_true() {
                                add_to(
                                    simd,
                                    &mut sums[kind],
                                    later + own.simd_ge(kind as f64).select(weights, zero),
                                );
                                kind += 1;
                            }
                        }
                    }
                    Self::Numbers { moments, rates } => {
                        let starts = entries.map(|entry| entry::row(entry) * rates.len());
                        assert!(
                            starts.iter().fold(0, |last, &start| start.max(last)) + sums.len()
                                <= moments.len()
                        );
                        add_to(simd, &mut sums[0], weights);
                        for (output, sum) in sums[1..].iter_mut().enumerate() {
                            let mut own = [0.0; LANES];
                            for lane in 0..LANES {
                                // SAFETY: the assertion checked that each start has a moment after it for each sum.
                                own[lane] = unsafe { *moments.get_unchecked(starts[lane] + output) };
                            }
                            add_to(simd, sum, load(simd, &own));
                        }
                    }
                }
            },
        )
    }
}

/// The sum of the outputs' gains, or [`NO_GAIN`] if any has none. With a `block`, the sum of their bounds.
#[inline(never)]
pub(super) fn gain_of_numbers<S: Simd>(
    simd: S,
    Scorer { loss, totals, .. }: &Scorer,
    rates: &[Rate],
    left: &[Lanes],
    block: Option<&[Lanes]>,
) -> f64x8<S> {
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut sum, mut least) = (splat(simd, 0.0), splat(simd, 0.0));
            for (kind, rate) in (1..).zip(rates) {
                let node = Totals { sums: &[totals.sums[0], totals.sums[kind]], rate, ..*totals };
                let left = Sums { token: simd, lanes: &[left[0], left[kind]] };
                let own: f64x8<S> = match block {
                    Some(block) => {
                        let lanes = &[block[0], block[kind], block[kind + rates.len()]];
                        loss.bound(node, left, Sums { token: simd, lanes })
                    }
                    None => loss.gain(node, left),
                };
                (sum, least) = (sum + own, least.min(own));
            }
            least.simd_lt(0.0).select(splat(simd, NO_GAIN), sum)
        },
    )
}

//! Exact k-means in one dimension: clusters are stretches of the sorted values, so dynamic programming finds them.

use std::ops::Range;

use crate::error::Result;
use crate::memory;
use crate::workers::Workers;

/// Values are scaled to about 2 to this power, which leaves their squares the most room before underflow.
const TOP_EXPONENT: i32 = 480;

/// The rising centres of the `count` clusters of rising `cuts` that have the least squared error; the cuts themselves
/// if there are no more than that.
pub(super) fn merge_cuts(cuts: &[f64], count: usize, workers: &Workers) -> Result<Vec<f64>> {
    if cuts.len() <= count || count == 0 {
        return memory::copied(&cuts[..count.min(cuts.len())]);
    }
    let largest = cuts[0].abs().max(cuts[cuts.len() - 1].abs());
    let shift = TOP_EXPONENT - libm::frexp(largest).1;
    let stretches = Stretches::new(cuts.iter().map(|&cut| libm::scalbn(cut, shift)))?;

    // Every cluster needs a cut, so cluster k ends at cut `k + slack` for a slack below `width`.
    let width = cuts.len() - count + 1;
    let mut errors = memory::collect((0..width).map(|slack| stretches.of(0..slack + 1).error))?;
    let mut earlier_errors = memory::zeroed(width)?;
    let mut earlier_slacks: Vec<u32> = memory::zeroed(width.saturating_mul(count))?;
    for (cluster, slacks) in earlier_slacks.chunks_exact_mut(width).enumerate().skip(1) {
        workers.check()?;
        std::mem::swap(&mut errors, &mut earlier_errors);
        let mut step =
            Step { stretches: &stretches, cluster, earlier: &earlier_errors, errors: &mut errors, slacks };
        step.solve(0..width, 0, width - 1);
    }

    let mut centres = memory::zeroed(count)?;
    let mut slack = width - 1;
    for cluster in (0..count).rev() {
        let last = cluster + slack;
        slack = earlier_slacks[cluster * width + slack] as usize;
        let first = cluster + slack;
        let moments = stretches.of(first..last + 1);
        centres[cluster] =
            libm::scalbn(moments.first + moments.offset, -shift).clamp(cuts[first], cuts[last]);
    }
    Ok(centres)
}

/// Adds one cluster to the best clusterings so far. The slices are indexed by slack.
struct Step<'a> {
    stretches: &'a Stretches,
    cluster: usize,
    /// The least error without this cluster.
    earlier: &'a [f64],
    /// The least error with it.
    errors: &'a mut [f64],
    /// The slack of the cluster before that gives that error.
    slacks: &'a mut [u32],
}

impl Step<'_> {
    /// Fills in `wanted`, whose answers lie from `lowest` to `highest`. A cluster that ends later never starts earlier,
    /// so the middle answer divides the search, and the recursion is logarithmic in depth.
    fn solve(&mut self, wanted: Range<usize>, lowest: usize, highest: usize) {
        if wanted.is_empty() {
            return;
        }
        let middle = wanted.start.midpoint(wanted.end);
        let top = highest.min(middle);
        let mut moments = self.stretches.of(self.cluster + top..self.cluster + middle + 1);
        let (mut least, mut best) = (self.earlier[top] + moments.error, top);
        for slack in (lowest..top).rev() {
            moments = self.stretches.single(self.cluster + slack).then(moments);
            let error = self.earlier[slack] + moments.error;
            if error <= least {
                (least, best) = (error, slack);
            }
        }
        (self.errors[middle], self.slacks[middle]) = (least, best as u32);
        self.solve(wanted.start..middle, lowest, best);
        self.solve(middle + 1..wanted.end, best, highest);
    }
}

/// A stretch of values, measured from its first so that no offset or distant value costs precision.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    first: f64,
    /// The mean, less `first`.
    offset: f64,
    /// The sum of squared distances from the mean.
    error: f64,
}

impl Moments {
    fn then(self, next: Self) -> Self {
        if self.count == 0.0 || next.count == 0.0 {
            return if self.count == 0.0 { next } else { self };
        }
        let count = self.count + next.count;
        let gap = (next.first - self.first) + (next.offset - self.offset);
        let step = gap * (next.count / count);
        let error = self.error + next.error + gap * step * self.count;
        Self { count, first: self.first, offset: self.offset + step, error }
    }
}

/// A segment tree of moments. Differences of running sums would cancel when clusters are tight and far apart.
struct Stretches(Vec<Moments>);

impl Stretches {
    fn new(values: impl ExactSizeIterator<Item = f64>) -> Result<Self> {
        let len = values.len();
        let mut nodes = memory::filled(2 * len, Moments::default())?;
        for (leaf, first) in nodes[len..].iter_mut().zip(values) {
            *leaf = Moments { count: 1.0, first, ..Moments::default() };
        }
        for node in (1..len).rev() {
            nodes[node] = nodes[2 * node].then(nodes[2 * node + 1]);
        }
        Ok(Self(nodes))
    }

    fn single(&self, index: usize) -> Moments {
        self.0[self.0.len() / 2 + index]
    }

    fn of(&self, range: Range<usize>) -> Moments {
        let (mut start, mut end) = (self.0.len() / 2 + range.start, self.0.len() / 2 + range.end);
        let (mut front, mut back) = (Moments::default(), Moments::default());
        while start < end {
            if start % 2 == 1 {
                front = front.then(self.0[start]);
            }
            if end % 2 == 1 {
                back = self.0[end - 1].then(back);
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
        front.then(back)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn merge_cuts(cuts: &[f64], count: usize) -> Result<Vec<f64>> {
        super::merge_cuts(cuts, count, &Workers::alone())
    }

    /// The least error and its centres, from trying every clustering.
    fn brute_force(cuts: &[f64], count: usize) -> (f64, Vec<f64>) {
        let first_sizes = if count == 1 { cuts.len()..=cuts.len() } else { 1..=cuts.len() + 1 - count };
        let clusterings = first_sizes.map(|size| {
            let mean = cuts[..size].iter().sum::<f64>() / size as f64;
            let error: f64 = cuts[..size].iter().map(|cut| (cut - mean).powi(2)).sum();
            let rest = if count == 1 { (0.0, Vec::new()) } else { brute_force(&cuts[size..], count - 1) };
            (error + rest.0, [vec![mean], rest.1].concat())
        });
        clusterings.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    }

    #[test]
    fn finds_the_best_of_all_clusterings_at_any_scale_and_offset() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..300 {
            let mut cuts: Vec<f64> = (0..rng.usize(1..24)).map(|_| rng.u32(..1 << 20).into()).collect();
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            let count = rng.usize(1..=cuts.len().min(5));
            let expected = brute_force(&cuts, count).1;
            for (offset, scale) in
                [(0.0, 1.0), (1e15, 1.0), (-524288.0, 3e302), (0.0, 1e-310), (-2e6, 1e-200)]
            {
                let moved: Vec<f64> = cuts.iter().map(|cut| (cut + offset) * scale).collect();
                let centres = merge_cuts(&moved, count).unwrap();
                assert_eq!(centres.len(), count);
                for (centre, expected) in centres.iter().zip(&expected) {
                    assert!((centre / scale - offset - expected).abs() < 0.13, "{moved:?} into {count}");
                }
            }
        }
    }

    #[test]
    fn a_distant_cut_does_not_blur_the_others() {
        let cuts = [-1e100, 1.0, 2.0, 3.0, 10.0, 11.0, 12.0, 1e100];
        assert_eq!(merge_cuts(&cuts, 4).unwrap(), [-1e100, 2.0, 11.0, 1e100]);
    }

    #[test]
    fn keeps_cuts_that_are_few_enough() {
        assert_eq!(merge_cuts(&[1.0, 2.0], 5).unwrap(), [1.0, 2.0]);
        assert!(merge_cuts(&[], 3).unwrap().is_empty());
    }

    #[test]
    fn shares_out_many_even_cuts_equally() {
        let cuts: Vec<f64> = (0..100_000).map(f64::from).collect();
        assert_eq!(merge_cuts(&cuts, 4).unwrap(), [12499.5, 37499.5, 62499.5, 87499.5]);
    }
}

//! The cut into intervals of least total entropy, by dynamic programming (Elomaa and Rousu, 1999).
//!
//! A *segment* is a stretch of values whose classes come in the same proportions. No best cut lies inside one.
//! *Borders* lie between segments and at both ends. A *cost* is weight times entropy.

use crate::error::Result;
use crate::memory::{self, TryVec};
use crate::tree::ClassTotal;
use crate::workers::Workers;

/// Costs that differ by less than this share of the uncut column's cost tie.
const TIE: f64 = 1e-12;

/// The rising indices `i`, each a cut between `runs[i - 1]` and `runs[i]`, that make at most `max_bin` intervals of
/// least total entropy. Ties go to the fewest cuts, then the lowest.
///
/// `runs` has the class totals of each distinct value, in rising order of value and of class.
pub(super) fn optimal_cuts(
    runs: &[&[ClassTotal]],
    classes: usize,
    max_bin: usize,
    workers: &Workers,
) -> Result<Vec<usize>> {
    if max_bin < 2 {
        return Ok(Vec::new());
    }
    let inner = (1..runs.len()).filter(|&run| !same_proportions(runs[run - 1], runs[run]));
    let borders = memory::collect([0].into_iter().chain(inner).chain([runs.len()]))?;
    let last = borders.len() - 1;
    if last <= max_bin {
        return memory::copied(&borders[1..last]);
    }
    let costs = Costs::new(runs, &borders, classes)?;

    // tails[k][border] is the least cost from that border to the last, with at most k cuts.
    let mut tails = Vec::new();
    tails.try_push(memory::collect((0..=last).map(|border| costs.between(border, last)))?)?;
    let tie = TIE * tails[0][0];
    while tails.len() + 1 < max_bin {
        let margin = if tails.len() + 2 == max_bin { 2.0 * tie } else { f64::INFINITY };
        let search = Search::new(&costs, &tails[tails.len() - 1], workers)?;
        tails.try_push(search.with_another_cut(margin, workers)?)?;
    }

    let costs = &costs;
    let total = |start: usize, cut: usize, tail: &[f64]| costs.between(start, cut) + tail[cut];
    let least =
        |start, tail: &[f64]| (start + 1..=last).map(|cut| total(start, cut, tail)).fold(f64::MAX, f64::min);
    let best = least(0, &tails[tails.len() - 1]);
    let needed = tails.iter().position(|tail| tail[0] <= best + tie).unwrap_or(tails.len());
    let (mut cuts, mut start) = (Vec::new(), 0);
    for tail in tails[..needed].iter().rev() {
        workers.check()?;
        let level = least(start, tail) + tie;
        let Some(cut) = (start + 1..last).find(|&cut| total(start, cut, tail) <= level) else { break };
        cuts.try_push(borders[cut])?;
        start = cut;
    }
    Ok(cuts)
}

fn same_proportions(one: &[ClassTotal], other: &[ClassTotal]) -> bool {
    let weight = |run: &[ClassTotal]| run.iter().map(|total| total.weight).sum::<f64>();
    let (one_weight, other_weight) = (weight(one), weight(other));
    one.len() == other.len()
        && one.iter().zip(other).all(|(a, b)| {
            let (share, other_share) = (a.weight / one_weight, b.weight / other_weight);
            a.class == b.class && (share - other_share).abs() <= TIE * share
        })
}

/// The cost of any interval, from the class totals before each border.
struct Costs {
    /// Borders by classes.
    before: Vec<f64>,
    classes: usize,
}

impl Costs {
    fn new(runs: &[&[ClassTotal]], borders: &[usize], classes: usize) -> Result<Self> {
        let mut before: Vec<f64> = memory::zeroed(borders.len().saturating_mul(classes))?;
        for (segment, ends) in borders.windows(2).enumerate() {
            let row = (segment + 1) * classes;
            before.copy_within(row - classes..row, row);
            for total in runs[ends[0]..ends[1]].iter().copied().flatten() {
                before[row + total.class] += total.weight;
            }
        }
        Ok(Self { before, classes })
    }

    fn between(&self, start: usize, end: usize) -> f64 {
        let row = |border: usize| &self.before[border * self.classes..][..self.classes];
        let weights = row(end).iter().zip(row(start)).map(|(to, from)| to - from);
        let whole: f64 = weights.clone().sum();
        let (mut cost, mut major, mut others) = (0.0, 0.0, 0.0);
        for weight in weights.filter(|&weight| weight > 0.0) {
            if weight > 0.75 * whole {
                major = weight;
            } else {
                others += weight;
                cost -= weight * libm::log((weight / whole).max(f64::MIN_POSITIVE));
            }
        }
        // A share near 1 would round away the classes that it lacks.
        if major > 0.0 { cost + major * libm::log1p(others / major) } else { cost }
    }
}

/// Finds the cut with the least `cost(start, cut) + tail[cut]`, by branch and bound on blocks of cuts.
///
/// Cutting an interval never raises its cost. So for every cut in a block that begins at `first`, that sum is at least
/// `cost(start, first) + cost(first, cut) + tail[cut]`, and the least of the last two terms is known for each block.
struct Search<'a> {
    costs: &'a Costs,
    /// `floors[level][i]` is that least value for the `2^level` cuts from `i << level`. Level 0 is the tail itself.
    floors: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
struct Best {
    cost: f64,
    cut: usize,
}

impl<'a> Search<'a> {
    fn new(costs: &'a Costs, tail: &[f64], workers: &Workers) -> Result<Self> {
        let mut search = Self { costs, floors: vec![memory::copied(tail)?] };
        for level in 0..tail.len().ilog2() as usize {
            let mut floors = memory::with_capacity(tail.len().div_ceil(2 << level))?;
            for first in (0..tail.len()).step_by(2 << level) {
                workers.check()?;
                let mut best = Best { cost: search.floors[level][first >> level], cut: first };
                search.improve(&mut best, first, first + (1 << level), level);
                floors.push(best.cost);
            }
            search.floors.push(floors);
        }
        Ok(search)
    }

    /// The tail when one more cut is allowed. It is exact only at borders where it and one interval before it come
    /// within `margin` of the best such sum; the others are not worth a search once the first cut is all that is left.
    fn with_another_cut(&self, margin: f64, workers: &Workers) -> Result<Vec<f64>> {
        let tail = &self.floors[0];
        let mut longer = memory::zeroed(tail.len())?;
        let (mut cut, mut ceiling) = (tail.len() - 1, f64::INFINITY);
        for start in (0..tail.len() - 1).rev() {
            workers.check()?;
            // The next border's best cut is nearly always close to the best, so most blocks fail at once.
            let (before, guess) = (self.costs.between(0, start), self.costs.between(start, cut) + tail[cut]);
            let mut best = Best { cost: guess.min(ceiling - before), cut };
            let mut first = start + 1;
            while first < tail.len() {
                let level = first.trailing_zeros() as usize;
                self.improve(&mut best, start, first, level);
                first += 1 << level;
            }
            (longer[start], cut) = (best.cost, best.cut);
            ceiling = ceiling.min(before + best.cost + margin);
        }
        Ok(longer)
    }

    /// Tries the `2^level` cuts from `first`. It recurses at most `level` deep.
    fn improve(&self, best: &mut Best, start: usize, first: usize, level: usize) {
        if first >= self.floors[0].len() {
            return;
        }
        let head = self.costs.between(start, first);
        for level in (0..=level).rev() {
            let cost = head + self.floors[level][first >> level];
            match level.checked_sub(1) {
                _ if cost >= best.cost => return,
                Some(half) => self.improve(best, start, first + (1 << half), half),
                None => *best = Best { cost, cut: first },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::InstructionSet;

    /// Weights by run and class.
    type Column = Vec<Vec<f64>>;

    fn cuts_of(column: &Column, max_bin: usize) -> Vec<usize> {
        let totals = |run: &Vec<f64>| {
            let all = run.iter().enumerate().map(|(class, &weight)| ClassTotal { class, weight, rows: 1 });
            all.filter(|total| total.weight > 0.0).collect()
        };
        let runs: Vec<Vec<ClassTotal>> = column.iter().map(totals).collect();
        let runs: Vec<&[ClassTotal]> = runs.iter().map(Vec::as_slice).collect();
        let job = |workers: &Workers| optimal_cuts(&runs, column[0].len(), max_bin, workers);
        Workers::run(1, InstructionSet::new(), 0, None, job).unwrap()
    }

    fn random_column(rng: &mut Rng, runs: usize) -> Column {
        let (classes, most_rows, drift) = (rng.usize(2..5), rng.usize(1..4), rng.f64());
        let mut column = vec![vec![0.0; classes]; runs];
        for (index, run) in column.iter_mut().enumerate() {
            for _ in 0..rng.usize(1..=most_rows) {
                run[if rng.f64() < drift { index * 7 / runs % classes } else { rng.usize(..classes) }] += 1.0;
            }
        }
        column
    }

    fn cost(runs: &[Vec<f64>]) -> f64 {
        let totals: Vec<f64> =
            (0..runs[0].len()).map(|class| runs.iter().map(|run| run[class]).sum()).collect();
        let whole: f64 = totals.iter().sum();
        totals.iter().filter(|&&weight| weight > 0.0).map(|weight| weight * (whole / weight).ln()).sum()
    }

    fn total_cost(column: &Column, cuts: &[usize]) -> f64 {
        [&[0], cuts, &[column.len()]].concat().windows(2).map(|ends| cost(&column[ends[0]..ends[1]])).sum()
    }

    #[test]
    fn picks_the_fewest_and_lowest_of_all_best_cuts_at_any_scale() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..600 {
            let (runs, max_bin) = (rng.usize(1..11), rng.usize(1..7));
            let column = random_column(&mut rng, runs);
            let mut all: Vec<Vec<usize>> = (0..1 << (runs - 1))
                .map(|mask| (1..runs).filter(|cut| mask >> (cut - 1) & 1 == 1).collect())
                .collect();
            all.retain(|cuts| cuts.len() < max_bin);
            all.sort_by_key(|cuts| (cuts.len(), cuts.clone()));
            let least = all.iter().map(|cuts| total_cost(&column, cuts)).fold(f64::MAX, f64::min);
            let expected = all.iter().find(|cuts| total_cost(&column, cuts) < least + 1e-10).unwrap();
            for scale in [1.0, 0.1, 1e-200, 1e80] {
                let scaled = column.iter().map(|run| run.iter().map(|w| w * scale).collect()).collect();
                assert_eq!(&cuts_of(&scaled, max_bin), expected, "{column:?} into {max_bin} at {scale}");
            }
        }
    }

    #[test]
    fn bounds_lose_nothing_against_the_plain_recurrence() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..20 {
            let runs = rng.usize(60..260);
            let column = random_column(&mut rng, runs);
            let costs: Vec<Vec<f64>> =
                (1..=runs).map(|end| (0..end).map(|start| cost(&column[start..end])).collect()).collect();
            let mut least: Vec<f64> = costs.iter().map(|to_end| to_end[0]).collect();
            for max_bin in 2..12 {
                for end in (0..runs).rev() {
                    least[end] = (0..end).map(|i| least[i] + costs[end][i + 1]).fold(least[end], f64::min);
                }
                let cuts = cuts_of(&column, max_bin);
                assert!(cuts.len() < max_bin);
                assert!((total_cost(&column, &cuts) - least[runs - 1]).abs() < 1e-9);
            }
        }
    }
}

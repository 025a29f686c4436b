//! ID3's cuts, against a naive bisection and a search of every choice.

use std::ops::Range;

use cdtree::Criterion::Entropy;
use cdtree::{Discretiser, Params};

use crate::oracle::tally::{Counter, Group, Tally};
use crate::oracle::{assert_midpoint, fit_and_check};
use crate::random::{Case, Learner, Weights};
use crate::table::{Table, assert_near, id3};

/// A numeric column's distinct values and their rows. A cut `i` lies below the `i`th value.
struct Column {
    values: Vec<f64>,
    tallies: Vec<Tally>,
    single: bool,
    row_weight: f64,
    /// By value, the sum of its rows' squared weights; `None` if all weights are whole.
    squares: Option<Vec<f64>>,
}

impl Column {
    fn total(&self, range: Range<usize>) -> Tally {
        self.tallies[range.start + 1..range.end]
            .iter()
            .fold(self.tallies[range.start].clone(), |a, b| a.plus(b))
    }

    fn cost(&self, cuts: &[usize]) -> f64 {
        let ends = [&[0], cuts, &[self.values.len()]].concat();
        ends.windows(2).map(|ends| self.total(ends[0]..ends[1]).cost(Entropy)).sum()
    }

    /// The lowest of the best cuts of an impure interval, and the fall in weight times entropy.
    fn best_cut(&self, range: Range<usize>) -> Option<(usize, f64)> {
        let running_costs = |indices: Vec<usize>| {
            let mut sum = self.tallies[indices[0]].clone();
            let mut costs = vec![sum.cost(Entropy)];
            for &index in &indices[1..] {
                sum.add(&self.tallies[index]);
                costs.push(sum.cost(Entropy));
            }
            costs
        };
        let (lefts, rights) =
            (running_costs(range.clone().collect()), running_costs(range.clone().rev().collect()));
        let whole = lefts[lefts.len() - 1];
        let gain = |cut: usize| whole - lefts[cut - range.start - 1] - rights[range.end - cut - 1];
        let cuts = range.start + 1..range.end;
        let best = cuts.clone().map(gain).fold(0.0, f64::max);
        cuts.map(|cut| (cut, gain(cut))).find(|&(_, gain)| whole > 0.0 && gain >= best - 1e-12 * whole)
    }

    /// Fayyad and Irani's test.
    fn is_worth_its_length(&self, range: Range<usize>, cut: usize, gain: f64) -> bool {
        let [whole, left, right] =
            [range.clone(), range.start..cut, cut..range.end].map(|part| self.total(part));
        let code = |part: &Tally| part.class_count() as f64 * part.cost(Entropy) / part.weight;
        let classes = (3_f64.powi(whole.class_count() as i32) - 2.0).log2();
        let squares = self.squares.as_ref().map_or(0.0, |squares| squares[range].iter().sum());
        let typical = squares / whole.weight;
        gain / if typical > 4.1 * self.row_weight { typical } else { self.row_weight }
            > (whole.weight / self.row_weight - 1.0).max(1.0).log2() + classes
                - (code(&whole) - code(&left) - code(&right))
    }

    /// `max_bin` 0 stops by the MDL rule.
    fn bisect(&self, max_bin: usize, least_bits: f64) -> Vec<usize> {
        let column = self.total(0..self.values.len());
        let (count, rows) = (self.values.len(), (column.weight / self.row_weight).round() as usize);
        let is_few = count <= (rows / 2).clamp(4, 12);
        if max_bin == 0 && is_few && self.values.iter().all(|value| value.fract() == 0.0) {
            return (1..count).collect();
        }
        let offer = |range: Range<usize>| {
            let (cut, gain) = self.best_cut(range.clone())?;
            let enough = least_bits == 0.0 || gain / self.total(range.clone()).weight >= least_bits;
            (enough && (max_bin > 0 || self.is_worth_its_length(range.clone(), cut, gain)))
                .then_some((range, cut, gain))
        };
        let (mut open, mut cuts) = (Vec::from_iter(offer(0..self.values.len())), Vec::new());
        while !open.is_empty() && cuts.len() + 1 != max_bin {
            let level = open.iter().map(|offer| offer.2).fold(0.0, f64::max) - 1e-12 * column.cost(Entropy);
            let index = open.iter().position(|offer| offer.2 >= level).unwrap();
            let (range, cut, _) = open.remove(index);
            open.splice(index..index, [range.start..cut, cut..range.end].into_iter().filter_map(offer));
            cuts.push(cut);
        }
        cuts.sort_unstable();
        cuts
    }

    /// Where the library's cuts lie among the values. Each must be a midpoint.
    fn locate(&self, cuts: &[f64]) -> Vec<usize> {
        let locate = |&cut: &f64| {
            let above = self.values.partition_point(|&value| value <= cut);
            assert_midpoint(cut, self.values[above - 1], self.values[above], self.single);
            above
        };
        cuts.iter().map(locate).collect()
    }
}

/// Calls `check` with the index, the contents and the library's cuts of each numeric column that has values.
fn each_column(table: &Table, params: &Params, check: impl Fn(usize, &Column, &[f64])) {
    let mut labels = table.labels().to_vec();
    labels.sort_unstable();
    labels.dedup();
    let counter = Counter { table, labels: &labels, origin: 0.0 };
    let all_cuts = table.cuts(params);
    assert_eq!(all_cuts.len(), table.x.ncols());
    for (index, cuts) in all_cuts.iter().enumerate() {
        let (groups, _) = counter.groups(&table.present_rows(), index, |value| value);
        if groups.is_empty() || table.categorical.contains(&index) {
            assert!(cuts.is_empty());
            continue;
        }
        let (values, tallies) = groups.iter().map(|Group { key, rows }| (key, counter.tally(rows))).unzip();
        let square = |group: &Group| group.rows.iter().map(|&row| table.weight(row).powi(2)).sum();
        let has_fractions = table.weights.iter().flatten().any(|weight| weight.fract() != 0.0);
        let squares = has_fractions.then(|| groups.iter().map(square).collect());
        let (single, row_weight) = (table.single, table.row_weight());
        check(index, &Column { values, tallies, single, row_weight, squares }, cuts);
    }
}

/// Weights of very different sizes are left out: they make gains that only rounding tells apart.
fn tables(seeds: Range<u64>, rows: Range<usize>) -> impl Iterator<Item = Case> {
    seeds
        .map(move |seed| Case::new(Learner::Id3, seed, rows.clone()))
        .filter(|case| case.weights != Weights::Spread)
}

#[test]
fn bisection_cuts_where_total_entropy_falls_most() {
    for case in
        tables(0..300, 2..200).chain(tables(300..320, 200..3000)).chain(tables(320..322, 13_000..15_000))
    {
        let table = case.table();
        for (max_bin, min_info_gain) in [(2, 0.0), (7, 0.0), (300, 0.0), (12, 0.0123), (0, 0.0), (0, 0.0456)]
        {
            each_column(&table, &Params { min_info_gain, ..id3(max_bin) }, |index, column, cuts| {
                let expected = column.bisect(max_bin, min_info_gain);
                assert_eq!(
                    column.locate(cuts),
                    expected,
                    "column {index}, {max_bin} bins, {min_info_gain} bits"
                );
            });
        }
    }
}

#[test]
fn optimal_cuts_have_the_least_entropy_of_all() {
    for case in tables(0..120, 2..40) {
        let (table, params) = (case.table(), Params { discretiser: Discretiser::Optimal, ..id3(3) });
        each_column(&table, &params, |_, column, cuts| {
            let count = column.values.len();
            let pairs = (1..count).flat_map(|upper| (1..upper).map(move |lower| vec![lower, upper]));
            let choices = pairs.chain((1..count).map(|cut| vec![cut]));
            let least = choices.map(|cuts| column.cost(&cuts)).fold(column.cost(&[]), f64::min);
            assert!(cuts.len() <= 2);
            assert_near(column.cost(&column.locate(cuts)), least, 1e-9);
        });
        fit_and_check(&table, &params);
    }
}

#[test]
fn kmeans_merges_the_cuts_of_unlimited_bisection() {
    let mean = |cuts: &[f64]| cuts.iter().sum::<f64>() / cuts.len() as f64;
    let error = |cuts: &[f64], centres: &[f64]| -> f64 {
        cuts.iter()
            .map(|cut| centres.iter().map(|centre| (cut - centre).powi(2)).fold(f64::MAX, f64::min))
            .sum()
    };
    for case in tables(0..120, 2..100) {
        let (table, params) = (case.table(), Params { discretiser: Discretiser::KMeans, ..id3(3) });
        let unlimited = table.cuts(&id3(1000));
        each_column(&table, &params, |index, _, centres| {
            let cuts = &unlimited[index];
            if cuts.len() <= 2 {
                return assert_eq!(centres, cuts);
            }
            let choices = (1..cuts.len()).map(|at| [mean(&cuts[..at]), mean(&cuts[at..])]);
            let least = choices.map(|centres| error(cuts, &centres)).fold(f64::MAX, f64::min);
            let rounding = if table.single { f32::EPSILON.into() } else { 4.0 * f64::EPSILON };
            let size = cuts.iter().map(|cut| cut * cut).sum::<f64>().sqrt();
            assert!(centres.len() <= 2 && centres.is_sorted());
            assert_near(error(cuts, centres).sqrt(), least.sqrt(), 2.0 * rounding * size);
        });
        fit_and_check(&table, &params);
    }
}

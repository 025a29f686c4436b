//! The rules for copies in `docs/auto.md`, applied row by row.

use std::collections::{BTreeMap, BTreeSet};

use crate::table::{Answers, Table};

fn bits(cell: f64) -> u64 {
    if cell.is_nan() { u64::MAX } else { (cell + 0.0).to_bits() }
}

/// By column, each with so many `categories`, the share of the rows that are observations: first as it is taken to be,
/// and then where nothing else can split.
pub fn observations_per_row(table: &Table, has_repeats: bool, categories: &[usize]) -> [Vec<f64>; 2] {
    let (counts, rows) = observations(table, has_repeats, categories.iter().copied().max().unwrap());
    counts.map(|count| {
        categories.iter().map(|&own| if count.round() == own as f64 { 0.0 } else { count / rows }).collect()
    })
}

fn observations(table: &Table, has_repeats: bool, categories: usize) -> ([f64; 2], f64) {
    let mut cases = BTreeMap::<Vec<u64>, BTreeMap<u64, f64>>::new();
    let mut counts = vec![BTreeMap::<u64, f64>::new(); table.x.ncols()];
    for row in table.present_rows() {
        let (cells, size) =
            (Vec::from_iter(table.x.row(row).mapv(bits)), if has_repeats { table.weight(row) } else { 1.0 });
        let y = match &table.y {
            Answers::Labels(labels) => labels[row].into(),
            Answers::Values(values) => values[row],
        };
        counts.iter_mut().zip(&cells).for_each(|(counts, &cell)| *counts.entry(cell).or_default() += size);
        *cases.entry(cells).or_default().entry(bits(y)).or_default() += size;
    }
    let sizes: Vec<f64> = cases.values().flat_map(BTreeMap::values).copied().collect();
    let rows: f64 = sizes.iter().sum();
    let (runs, k) = (sizes.len() as f64, categories as f64);
    if categories <= 12 || runs > 0.75 * rows || cases.len() >= 16 * categories {
        return ([if runs == k { k } else { rows }; 2], rows);
    }
    let chance =
        |cells: &[u64]| cells.iter().zip(&counts).map(|(cell, own)| own[cell] / rows).product::<f64>();
    let lists_cases =
        cases.len() == sizes.len() && cases.keys().map(|cells| chance(cells)).sum::<f64>() >= 0.9;
    let divides = |unit: &u32| sizes.iter().all(|size| size % f64::from(*unit) == 0.0);
    let unit = if lists_cases { 1 } else { (1..=sizes[0] as u32).rev().find(divides).unwrap() };
    let is_measured = |column: &usize| {
        !table.categorical.contains(column) && counts[*column].keys().filter(|&&cell| cell != 0).count() > 32
    };
    let measured: BTreeSet<usize> = (0..counts.len()).filter(is_measured).collect();
    let (mut observations, mut copied) = ([0.0; 2], 0.0);
    for (cells, by_y) in &cases {
        for &size in by_y.values() {
            let is_alone = measured.iter().any(|&at| cells[at] != 0 && counts[at][&cells[at]] == size);
            let count = |is_copied| match () {
                _ if !is_alone && size >= (rows / 48.0).floor().max(16.0) => size,
                _ if by_y.len() == 1 && is_copied => 1.0,
                _ => size / f64::from(unit),
            };
            let is_unlikely = size - 1.0 > 4.0 * chance(cells) * rows;
            copied += if count(is_alone || is_unlikely) < count(is_alone) { size } else { 0.0 };
            observations[0] += if runs == k { 1.0 } else { count(is_alone || is_unlikely) };
            observations[1] += count(is_alone);
        }
    }
    if copied >= 0.75 * rows && runs >= 2.0 * k {
        let effective = rows * rows / sizes.iter().map(|size| size * size).sum::<f64>();
        observations[0] = k + (runs - k) * effective / runs;
    }
    (observations, rows)
}

//! The fuzz targets' checks on a fixed run of random inputs, for the ordinary tests.

mod checks {
    pub mod calls;
    pub mod csv;
    pub mod model;
}

use std::path::Path;
use std::{fs, iter, panic};

use cdtree::ndarray::array;
use cdtree::{Dataset, Params};
use fastrand::Rng;

fn seeds(folder: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut seeds: Vec<_> = entries.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
    seeds.sort_unstable();
    seeds
}

fn mutated(seeds: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = rng.choice(seeds).unwrap().clone();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..bytes.len()), rng.usize(..bytes.len()));
        match rng.u8(..6) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes[at] ^= 1 << rng.u8(..8),
            2 => bytes[at] = bytes[other],
            3 => bytes.insert(at, bytes[other]),
            4 => bytes.copy_within(other..other.midpoint(at.max(other)).min(other + 8), at.min(other)),
            _ => _ = bytes.remove(at),
        }
    }
    bytes
}

/// `check` says whether its input got past the first hurdle, which enough must for the run to mean anything.
fn run(check: fn(&[u8]) -> bool, runs: usize, mut input: impl FnMut(&mut Rng) -> Vec<u8>) {
    let mut rng = Rng::with_seed(1);
    let passes = |data: &Vec<u8>| {
        panic::catch_unwind(|| check(data)).unwrap_or_else(|_| panic!("on b\"{}\"", data.escape_ascii()))
    };
    let accepted = iter::repeat_with(|| input(&mut rng)).take(runs).filter(passes).count();
    assert!(accepted > runs / 20, "only {accepted} of {runs} inputs were accepted");
}

#[test]
fn model_loader() {
    let seeds = seeds("tests/model_file/saved");
    run(checks::model::check, 20_000, |rng| mutated(&seeds, rng));
}

#[test]
fn model_loader_with_several_outputs() {
    let (x, params) = (array![[0.0], [1.0], [2.0]], Params::default());
    let labels = array![[0, 5], [1, 5], [1, 7]];
    let values = labels.mapv(f64::from);
    let seeds =
        [Dataset::multi_output_classification(&x, &labels), Dataset::multi_output_regression(&x, &values)]
            .map(|data| cdtree::fit(&data, &params).unwrap().to_bytes().unwrap());
    run(checks::model::check, 10_000, |rng| mutated(&seeds, rng));
}

#[test]
fn csv_reader() {
    let seeds = seeds("fuzz/seeds/csv");
    run(checks::csv::check, 5000, |rng| mutated(&seeds, rng));
}

#[test]
fn c_calls() {
    run(checks::calls::check, 1000, |rng| iter::repeat_with(|| rng.u8(..)).take(2000).collect());
}

//! Seeded tables and settings, varied enough to reach every way in which a column is stored and scanned.

use std::ops::Range;

use cdtree::Params;
use cdtree::ndarray::Array2;
use fastrand::Rng;

use crate::table::{Answers, Table, cart, cart_by_entropy, id3, unpruned_c45};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feature {
    /// Evenly spaced values.
    Levels(u32),
    Distinct,
    /// Zeros of both signs, and a few other values.
    MostlyZero,
    Sorted,
    /// Doubles of which many round to the same float; in a table of floats, neighbouring floats.
    Crowded,
    /// Both signs, and 60 orders of size.
    Spread,
    /// The column before, negated, so that their splits tie.
    Mirror,
    Categories(u32),
}

use Feature::{Categories, Crowded, Distinct, Levels, Mirror, MostlyZero, Sorted, Spread};

#[rustfmt::skip]
const FEATURES: [Feature; 22] = [
    Levels(1), Levels(2), Levels(3), Levels(16), Levels(40), Levels(250), Levels(700), Distinct, Distinct, Distinct,
    MostlyZero, Sorted, Crowded, Spread, Mirror,
    Categories(2), Categories(3), Categories(6), Categories(12), Categories(40), Categories(300), Categories(3000),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weights {
    None,
    /// From 0 to 4.
    Whole,
    Fractional,
    /// Twelve orders of size.
    Spread,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Learner {
    Gini,
    Entropy,
    Id3,
    C45,
    Regression,
}

pub const LEARNERS: [Learner; 5] =
    [Learner::Gini, Learner::Entropy, Learner::Id3, Learner::C45, Learner::Regression];

/// A recipe for a table, with the settings to fit it by.
#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    pub rows: usize,
    pub features: Vec<Feature>,
    /// 0 for regression.
    pub classes: usize,
    /// The share of missing cells in about half of the columns.
    pub missing: f64,
    pub noise: f64,
    pub weights: Weights,
    pub single: bool,
    pub params: Params,
}

/// A failed test names the case that it had reached.
impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("failed on {self:?}");
        }
    }
}

/// A case for each learner and each seed, with no limits on the tree.
pub fn cases(seeds: Range<u64>, rows: Range<usize>) -> impl Iterator<Item = Case> {
    let pairs = seeds.flat_map(|seed| LEARNERS.map(|learner| (learner, seed)));
    pairs.map(move |(learner, seed)| Case::new(learner, seed, rows.clone()))
}

fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Case {
    pub fn new(learner: Learner, seed: u64, rows: Range<usize>) -> Self {
        let rng = &mut Rng::with_seed(seed * 8 + learner as u64);
        let (params, classify) = match learner {
            Learner::Gini => (cart(), true),
            Learner::Entropy => (cart_by_entropy(), true),
            Learner::Id3 => (id3(one_of(rng, &[0, 2, 3, 8, 40, 300])), true),
            Learner::C45 => (unpruned_c45(), true),
            Learner::Regression => (cart(), false),
        };
        let pool = if rng.bool() { &FEATURES[..] } else { &FEATURES[..15] };
        let columns = if rows.start >= 10_000 { rng.usize(8..11) } else { rng.usize(1..8) };
        Self {
            seed: rng.u64(..),
            rows: rng.usize(rows),
            features: (0..columns).map(|_| one_of(rng, pool)).collect(),
            classes: if classify { one_of(rng, &[2, 2, 2, 2, 3, 3, 4, 7, 10, 20, 60]) } else { 0 },
            missing: one_of(rng, &[0.0, 0.0, 0.0, 0.02, 0.2, 0.8]),
            noise: one_of(rng, &[0.0, 0.05, 0.3, 1.0]),
            weights: one_of(
                rng,
                &[Weights::None, Weights::None, Weights::Whole, Weights::Fractional, Weights::Spread],
            ),
            single: rng.bool(),
            params,
        }
    }

    /// Sets each limit on growth, but the number of leaves, with a chance of one in three.
    pub fn with_limits(mut self) -> Self {
        let rng = &mut Rng::with_seed(!self.seed);
        let mut draw = |most: f64| if rng.u8(..3) == 0 { most * rng.f64() * rng.f64() } else { 0.0 };
        let params = &mut self.params;
        params.max_depth = Some(draw(14.0).ceil() as usize).filter(|&depth| depth > 0);
        params.min_samples_split = 2 + draw(60.0) as usize;
        params.min_samples_leaf = 1 + draw(30.0) as usize;
        params.min_weight_fraction_leaf = draw(0.15);
        params.min_impurity_decrease = draw(0.01);
        params.min_info_gain = if self.classes > 0 { draw(0.1) } else { 0.0 };
        self
    }

    pub fn table(&self) -> Table {
        let rng = &mut Rng::with_seed(self.seed);
        let mut x = Array2::zeros((self.rows, self.features.len()));
        let mut signal = vec![0.0; self.rows];
        for (column, &feature) in self.features.iter().enumerate() {
            let missing = if rng.bool() { self.missing } else { 0.0 };
            let (strength, waves, missing_effect) = (rng.f64(), 1.0 + 8.0 * rng.f64(), rng.f64());
            for row in 0..self.rows {
                let place = if feature == Sorted { row as f64 / self.rows as f64 } else { rng.f64() };
                let before = if column > 0 { x[[row, column - 1]] } else { place };
                let cell = if rng.f64() < missing { f64::NAN } else { self.cell(feature, place, before) };
                x[[row, column]] = if self.single { f64::from(cell as f32) } else { cell };
                signal[row] += strength * if cell.is_nan() { missing_effect } else { (place * waves).sin() };
            }
        }
        let mut weights: Vec<f64> = (0..self.rows).map(|_| self.weight(rng)).collect();
        weights[0] = weights[0].max(1.0);
        let is_categorical = |column: &usize| matches!(self.features[*column], Categories(_));
        Table {
            x,
            y: self.answers(&signal, rng),
            weights: (self.weights != Weights::None).then_some(weights),
            categorical: (0..self.features.len()).filter(is_categorical).collect(),
            single: self.single,
        }
    }

    /// The value at `place`, from 0 to 1, in the feature's range.
    fn cell(&self, feature: Feature, place: f64, before: f64) -> f64 {
        let level = |count: u32| (place * f64::from(count)).floor();
        match feature {
            Levels(count) => level(count) - 5.0,
            Distinct | Sorted => place * 20.0 - 7.0,
            MostlyZero if place < 0.93 => 0.0_f64.copysign(place - 0.3),
            MostlyZero => (place - 0.95) * 100.0,
            Crowded if self.single => 1.0 + level(500) * f64::from(f32::EPSILON),
            Crowded => 1.7e9 + level(5000) * 0.25,
            Spread => 10_f64.powf((place - 0.5).abs() * 120.0 - 30.0).copysign(place - 0.5),
            Mirror => -before,
            // Codes are sparse, signed, and in no order of the target.
            Categories(count) => {
                level(count) * 7919.0 % 10007.0 + if self.single || count % 3 > 0 { -900.0 } else { 2e9 }
            }
        }
    }

    fn weight(&self, rng: &mut Rng) -> f64 {
        match self.weights {
            Weights::None => 1.0,
            Weights::Whole => rng.u8(..5).into(),
            Weights::Fractional => 0.05 + 3.0 * rng.f64(),
            Weights::Spread => 10_f64.powf(12.0 * rng.f64() - 6.0),
        }
    }

    fn answers(&self, signal: &[f64], rng: &mut Rng) -> Answers {
        if self.classes == 0 {
            let (offset, step) =
                (one_of(rng, &[0.0, 0.0, -3.0, 1e9]), one_of(rng, &[1e-12, 1e-12, 0.1, 1.0]));
            let value =
                |signal: &f64| ((signal + 3.0 * self.noise * rng.f64()) / step).round() * step + offset;
            return Answers::Values(signal.iter().map(value).collect());
        }
        let label = |signal: &f64| {
            let place = if rng.f64() < self.noise { rng.f64() } else { (signal * 0.6).rem_euclid(1.0) };
            (place * self.classes as f64) as i32 % self.classes as i32 * 3 - 4
        };
        Answers::Labels(signal.iter().map(label).collect())
    }
}

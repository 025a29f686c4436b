//! Seeded tables, and the trees that every algorithm grows on them.

use cdtree::ndarray::Array2;
use cdtree::{Algorithm, ClassWeight, Dataset, Model, Params, Schema, Trainer};
use fastrand::Rng;

/// Columns 0 and 1 are numeric, and 2 and 3 categorical. One cell in twelve is missing.
pub fn table(rows: usize, categories: i32, rng: &mut Rng) -> Array2<f64> {
    Array2::from_shape_fn((rows, 4), |(_, column)| match column {
        _ if rng.u8(..12) == 0 => f64::NAN,
        0 => rng.f64() * 10.0,
        1 => f64::from(rng.i32(-20..20)) / 10.0,
        _ => rng.i32(-1..categories).into(),
    })
}

pub fn models() -> Vec<Model> {
    let mut rng = Rng::with_seed(1);
    let x = table(300, 5, &mut rng);
    let score = |row: &[f64]| row.iter().map(|&x| if x.is_nan() { 3.0 } else { x.abs() % 3.0 }).sum::<f64>();
    let values: Vec<f64> = x.as_slice().unwrap().chunks(4).map(|row| score(row) + rng.f64()).collect();
    let labels: Vec<i32> = values.iter().map(|&y| [i32::MIN, 12, i32::MAX][y as usize / 3 % 3]).collect();
    let weights: Vec<f64> = values.iter().map(|_| 10f64.powi(rng.i32(-12..12))).collect();
    let schema = Schema::with_categorical(4, &[2, 3]).unwrap();
    let mut models = Vec::new();
    for algorithm in [Algorithm::Id3, Algorithm::C45, Algorithm::Cart, Algorithm::Auto] {
        let mut fit = |data, class_weight| {
            let plain = Params { algorithm, max_bin: 4, ..Params::default() };
            let other = Params { shrinkage: 2.5, class_weight, ..plain.clone() };
            models.push(Trainer::new(&plain).schema(&schema).fit(&data).unwrap());
            models
                .push(Trainer::new(&other).schema(&schema).fit(&Dataset::weighted(data, &weights)).unwrap());
        };
        fit(Dataset::classification(&x, &labels), ClassWeight::ByLabel(vec![(12, 0.3)]));
        if matches!(algorithm, Algorithm::Cart | Algorithm::Auto) {
            fit(Dataset::regression(&x, &values), ClassWeight::Uniform);
        }
    }
    models
}

pub fn on_one_column(x: &[f64], y: &[i32]) -> Model {
    let x = Array2::from_shape_vec((x.len(), 1), x.to_vec()).unwrap();
    cdtree::fit(&Dataset::classification(&x, y), &Params::default()).unwrap()
}

/// A chain of 5,000 levels.
pub fn very_deep() -> Model {
    let (x, y): (Vec<f64>, Vec<i32>) = (0..5000).map(|i| (f64::from(i), i % 2)).unzip();
    on_one_column(&x, &y)
}

pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

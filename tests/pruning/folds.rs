//! `"auto"` on repeated rows, groups and rare classes.

use cdtree::ndarray::{Array2, Axis};
use cdtree::{Algorithm, Dataset, Model, Params, Trainer, fit};
use fastrand::Rng;

fn auto() -> Params {
    Params { algorithm: Algorithm::Auto, ..Params::default() }
}

fn repeated(x: &Array2<f64>, times: usize) -> Array2<f64> {
    Array2::from_shape_fn((x.nrows() * times, x.ncols()), |(row, column)| x[[row % x.nrows(), column]])
}

#[track_caller]
fn assert_finds_nothing(model: &Model, chance: f64) {
    let (score, leaves) = (model.tuning().unwrap().score, model.tree().leaf_count());
    assert!(score < chance + 0.08 && leaves <= 10, "{score} with {leaves} leaves");
}

#[test]
fn copies_of_noise_are_not_learnt() {
    for (columns, values, times) in
        [(5, u32::MAX, 3), (1, u32::MAX, 3), (3, u32::MAX, 16), (24, 2, 3), (8, 4, 16), (12, 2, 2), (8, 2, 2)]
    {
        let mut rng = Rng::with_seed(1);
        let x = repeated(&Array2::from_shape_fn((500, columns), |_| rng.u32(..values).into()), times);
        let labels = Vec::from_iter((0..500).map(|_| rng.i32(0..2))).repeat(times);
        assert_finds_nothing(&fit(&Dataset::classification(&x, &labels), &auto()).unwrap(), 0.5);
        let numbers = Vec::from_iter((0..500).map(|_| rng.f64())).repeat(times);
        assert_finds_nothing(&fit(&Dataset::regression(&x, &numbers), &auto()).unwrap(), 0.0);
    }
}

#[test]
fn rows_that_repeat_because_there_are_few_to_choose_from_are_learnt() {
    for (bits, times) in [(2, 100), (2, 5), (5, 10)] {
        let x =
            repeated(&Array2::from_shape_fn((1 << bits, bits), |(row, bit)| (row >> bit & 1) as f64), times);
        let parity: Vec<i32> = x.rows().into_iter().map(|row| row.sum() as i32 % 2).collect();
        let model = fit(&Dataset::classification(&x, &parity), &auto()).unwrap();
        assert_eq!(model.predict_labels(&x).unwrap(), parity);
    }
}

#[test]
fn uneven_copies_of_discrete_noise_are_not_learnt() {
    let mut rng = Rng::with_seed(4);
    let distinct = Array2::from_shape_fn((300, 10), |_| f64::from(rng.u8(..3)));
    let rows: Vec<usize> = (0..300).flat_map(|row| vec![row; rng.usize(16..30)]).collect();
    let labels = Vec::from_iter((0..300).map(|_| rng.i32(0..2)));
    let (x, labels) = (distinct.select(Axis(0), &rows), Vec::from_iter(rows.iter().map(|&row| labels[row])));
    assert_finds_nothing(&fit(&Dataset::classification(&x, &labels), &auto()).unwrap(), 0.5);
}

#[test]
fn a_table_of_every_pair_of_one_hot_levels_is_learnt() {
    let mut rng = Rng::with_seed(5);
    let is_hot = |row: usize, column: usize| column == row % 8 || column == 8 + row / 8;
    let x = repeated(&Array2::from_shape_fn((64, 16), |(row, column)| f64::from(is_hot(row, column))), 10);
    let labels = Vec::from_iter((0..64).map(|_| rng.i32(0..2))).repeat(10);
    let model = fit(&Dataset::classification(&x, &labels), &auto()).unwrap();
    assert_eq!(model.predict_labels(&x).unwrap(), labels);
}

#[test]
fn the_rows_of_a_group_share_a_fold() {
    for visits in [3, 15] {
        let mut rng = Rng::with_seed(2);
        let patients = Array2::from_shape_fn((1000, 3), |_| rng.f64());
        let x = repeated(&patients, visits).mapv(|cell| cell + 1e-4 * rng.f64());
        let labels = Vec::from_iter((0..1000).map(|_| rng.i32(0..2))).repeat(visits);
        let groups: Vec<i64> = (0..x.nrows() as i64).map(|row| row % 1000 * -7).collect();
        let data = Dataset::classification(&x, &labels);
        assert!(fit(&data, &auto()).unwrap().tuning().unwrap().score > 0.85);
        assert_finds_nothing(&Trainer::new(&auto()).groups(&groups).fit(&data).unwrap(), 0.5);
        let cart = Params::default();
        assert!(Trainer::new(&cart).groups(&groups).fit(&data).unwrap() == fit(&data, &cart).unwrap());
    }
}

#[test]
fn few_groups_make_few_folds_and_one_is_refused() {
    let x = Array2::from_shape_fn((60, 1), |(row, _)| row as f64);
    let labels: Vec<i32> = (0..60).map(|row| row / 30).collect();
    let fit = |count: i64| {
        let groups: Vec<i64> = (0..60).map(|row| row % count).collect();
        Trainer::new(&auto()).groups(&groups).fit(&Dataset::classification(&x, &labels))
    };
    assert_eq!([2, 3, 9].map(|count| fit(count).unwrap().tuning().unwrap().folds), [2, 3, 5]);
    assert!(fit(1).unwrap_err().to_string().contains("one group"));
}

#[test]
fn a_rare_class_that_is_plainly_apart_is_kept_at_any_size() {
    for (rows, rare) in [(2000, 30), (10_000, 30), (100_000, 12)] {
        let mut rng = Rng::with_seed(rows as u64);
        let x = Array2::from_shape_fn((rows + rare, 3), |(row, column)| {
            rng.f64() + f64::from(row >= rows && column == 2) * 1.5
        });
        let label = |row| if row < rows { i32::from((x[[row, 0]] > 0.5) ^ (rng.u8(..4) == 0)) } else { 2 };
        let labels: Vec<i32> = (0..rows + rare).map(label).collect();
        let model = fit(&Dataset::classification(&x, &labels), &auto()).unwrap();
        assert_eq!(model.predict_labels(&x).unwrap()[rows..], labels[rows..], "{rows} rows");
        assert!(model.tree().leaf_count() <= 8);
    }
}

#[test]
fn a_rare_class_is_kept_among_many_splits_that_gain_more() {
    for seed in 0..2 {
        let (mut rng, rows, rare) = (Rng::with_seed(seed), 25_000, 15);
        let x = Array2::from_shape_fn((rows + rare, 5), |(row, column)| {
            rng.f64() + f64::from(row >= rows && column == 4) * 1.5
        });
        let is_high = |row: usize| (0..4).map(|column| x[[row, column]]).sum::<f64>() > 2.0;
        let label = |row| if row < rows { i32::from(is_high(row) ^ (rng.u8(..10) == 0)) } else { 2 };
        let labels: Vec<i32> = (0..rows + rare).map(label).collect();
        let model = fit(
            &Dataset::classification(&x, &labels),
            &Params { seed, lookahead: 1 + seed as usize, ..auto() },
        )
        .unwrap();
        assert_eq!(model.predict_labels(&x).unwrap()[rows..], labels[rows..], "seed {seed}");
    }
}

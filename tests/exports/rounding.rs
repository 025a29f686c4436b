//! Numbers that differ look different.

use cdtree::ndarray::Array2;
use cdtree::{Dataset, ExportOptions, Model, Params, Test};
use fastrand::Rng;

use crate::trained;

/// Rising, in clusters of every size and spread.
fn values(rng: &mut Rng) -> Vec<f64> {
    let mut values = Vec::new();
    for _ in 0..4 {
        let centre = f64::from(rng.i32(-3..4)) * 10f64.powi(rng.i32(-8..12));
        let spread = 10f64.powi(rng.i32(-14..3));
        values.extend((0..5).map(|_| centre + spread * (rng.f64() - 0.5)));
    }
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}

/// Each threshold, and the number that its picture shows.
fn thresholds(model: &Model, decimals: Option<usize>) -> Vec<[f64; 2]> {
    let nodes: Vec<usize> = (0..model.tree().node_count()).collect();
    let drawings = model.node_drawings(&nodes, &ExportOptions { decimals, ..Default::default() }).unwrap();
    let pair = |node: usize| {
        let Test::Threshold(threshold) = model.tree().split(node)?.test else { panic!("not a threshold") };
        Some([threshold, drawings[node].branches[0].split_whitespace().nth(1).unwrap().parse().unwrap()])
    };
    nodes.into_iter().filter_map(pair).collect()
}

#[test]
fn thresholds_are_exact_by_default_and_keep_their_order_and_sign_when_rounded() {
    for seed in 0..100 {
        let x = values(&mut Rng::with_seed(seed));
        let model = trained::on_one_column(&x, &(0..x.len() as i32).collect::<Vec<_>>());
        assert!(thresholds(&model, None).iter().all(|[real, shown]| real == shown));
        for decimals in [0, 3, 9] {
            let mut pairs = thresholds(&model, Some(decimals));
            pairs.push([0.0; 2]);
            let most = 10f64.powi(-(decimals as i32));
            for [real, shown] in &pairs {
                assert!((real - shown).abs() <= most, "{real} as {shown}");
                assert!(pairs.iter().all(|other| (*real < other[0]) == (*shown < other[1])), "{pairs:?}");
            }
        }
    }
}

#[test]
fn only_the_thresholds_that_need_more_places_get_them() {
    let model = trained::on_one_column(&[2e-6, 4e-6, 6e-6, 2.469], &[0, 1, 2, 3]);
    let mut shown: Vec<f64> = thresholds(&model, Some(2)).iter().map(|pair| pair[1]).collect();
    shown.sort_by(f64::total_cmp);
    assert_eq!(shown, [3e-6, 5e-6, 1.23]);
}

#[test]
fn leaf_values_keep_their_order_by_default() {
    for seed in 0..100 {
        let y = values(&mut Rng::with_seed(seed));
        let x = Array2::from_shape_fn((y.len(), 1), |(row, _)| row as f64);
        let model = cdtree::fit(&Dataset::regression(&x, &y), &Params::default()).unwrap();
        let leaves = (0..model.tree().node_count()).filter(|&node| model.tree().is_leaf(node));
        let pairs: Vec<[f64; 2]> = leaves
            .map(|leaf| {
                let label = model.node_drawing(leaf, &ExportOptions::default()).unwrap().label;
                [model.node_prediction(leaf), label.split(' ').next().unwrap().parse().unwrap()]
            })
            .collect();
        for [real, shown] in &pairs {
            assert!((real - shown).abs() <= 1e-3 * real.abs(), "{real} as {shown}");
            assert!(pairs.iter().all(|other| (*real < other[0]) == (*shown < other[1])), "{pairs:?}");
        }
    }
}

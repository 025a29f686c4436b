//! Each column's best split, against the textbooks and against the splits that trees make.

use std::path::Path;

use cdtree::csv::Reader;
use cdtree::{Algorithm, Criterion, Dataset, Params, Schema, SplitCandidate, Test, Trainer};
use fastrand::Rng;

use crate::{is_near, trained};

fn at_the_root(name: &str, params: &Params) -> Vec<SplitCandidate> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/textbook").join(name);
    let table = Reader::default().read(path).unwrap();
    Trainer::new(params).schema(&table.schema).split_candidates(&table.dataset().unwrap(), None, 0).unwrap()
}

fn assert_rounds_to(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().map(|figure| (figure * 1e5).round() / 1e5).collect();
    assert_eq!(found, expected);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "../shared is absent")]
fn the_textbooks_worked_examples() {
    for algorithm in [Algorithm::Id3, Algorithm::C45, Algorithm::Cart] {
        let params = Params { algorithm, criterion: Some(Criterion::Entropy), ..Params::default() };
        let melons = at_the_root("watermelon-3.csv", &params);
        let measured = &melons[melons.len() - 2..];
        assert_rounds_to(
            measured.iter().flat_map(|best| [best.threshold.unwrap(), best.gain]),
            &[0.3815, 0.26244, 0.126, 0.34929],
        );
        if algorithm == Algorithm::Cart {
            continue;
        }
        let weather = at_the_root("weather-nominal.csv", &params);
        assert_rounds_to(weather.iter().map(|best| best.gain), &[0.24675, 0.02922, 0.15184, 0.04813]);
        assert_rounds_to([weather[0].gain_ratio], &[0.15643]);
        assert_eq!(weather[0].split, "outlook = overcast | outlook = rainy | outlook = sunny");
        let melons = at_the_root("watermelon-2.csv", &params);
        let gains = melons.iter().map(|best| best.gain);
        assert_rounds_to(gains, &[0.10813, 0.14267, 0.14078, 0.38059, 0.28916, 0.00605]);
        assert_rounds_to([melons[0].impurity], &[0.9975]);
    }
}

#[test]
fn each_split_of_a_tree_is_its_columns_candidate() {
    let mut rng = Rng::with_seed(8);
    let x = trained::table(300, 4, &mut rng).mapv(|cell| cell as f32);
    let values: Vec<f64> =
        x.rows().into_iter().map(|row| f64::from(row.sum().max(3.0)) / 4.0 + rng.f64()).collect();
    let labels: Vec<i32> = values.iter().map(|&value| value as i32).collect();
    let weights: Vec<f64> = values.iter().map(|_| rng.u8(..3).into()).collect();
    let (schema, classes) =
        (Schema::with_categorical(4, &[2, 3]).unwrap(), Dataset::classification(&x, &labels));
    for (algorithm, data) in [
        (Algorithm::Id3, classes),
        (Algorithm::C45, classes),
        (Algorithm::Cart, classes.weighted(&weights)),
        (Algorithm::Cart, Dataset::regression(&x, &values).weighted(&weights)),
    ] {
        let limited = Params { max_depth: Some(4), min_weight_fraction_leaf: 0.02, ..Params::default() };
        let params = Params { algorithm, max_bin: 3, confidence: None, ..limited };
        let trainer = || Trainer::new(&params).schema(&schema);
        let model = trainer().fit(&data).unwrap();
        let tree = model.tree();
        assert!(tree.leaf_count() > 5);
        for (node, split) in (0..tree.node_count()).filter_map(|node| Some((node, tree.split(node)?))) {
            let candidates = trainer().split_candidates(&data, Some(&model), node).unwrap();
            let cost = |node| tree.summary(node).weight * tree.summary(node).impurity;
            let gain = (cost(node) - tree.children(node).map(cost).sum::<f64>()) / tree.summary(node).weight;
            let own = &candidates[split.column];
            assert!(
                own.is_eligible && is_near(own.gain, gain),
                "{algorithm:?}, node {node}: {own:?} for {gain}"
            );
            assert!(is_near(own.impurity, tree.summary(node).impurity));
            if let Test::Threshold(threshold) = split.test {
                assert_eq!(own.threshold, Some(threshold));
            }
            if algorithm != Algorithm::C45 {
                assert!(candidates.iter().all(|other| !other.is_eligible || other.gain <= gain + 1e-9));
            }
        }
    }
}

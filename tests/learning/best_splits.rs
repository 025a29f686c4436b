//! Every node of trees grown on random tables, against the oracle.

use std::collections::BTreeSet;
use std::ops::Range;

use cdtree::{MaxFeatures, Params, Tree};

use crate::oracle::fit_and_check;
use crate::random::{Case, Feature, Learner, cases};
use crate::table::cart;

fn check(learner: Learner, seeds: Range<u64>, rows: Range<usize>) {
    let mut splits = 0;
    for seed in seeds.clone() {
        let case = Case::new(learner, seed, rows.clone());
        let case = if seed % 2 == 1 { case.with_limits() } else { case };
        splits += fit_and_check(&case.table(), &case.params).tree().leaf_count() - 1;
    }
    assert!(splits > seeds.count() / 2, "the tables are too easy to test anything");
}

macro_rules! at_every_size {
    ($($name:ident: $learner:ident,)+) => {$(
        mod $name {
            use super::*;

            #[test]
            fn tiny() {
                check(Learner::$learner, 0..600, 2..24);
            }

            #[test]
            fn small() {
                check(Learner::$learner, 1000..1150, 24..300);
            }

            #[test]
            fn medium() {
                check(Learner::$learner, 2000..2024, 300..3000);
            }

            #[test]
            fn large_enough_for_threads() {
                check(Learner::$learner, 3000..3003, 13_000..30_000);
            }
        }
    )+};
}

at_every_size! {
    gini: Gini,
    entropy: Entropy,
    id3: Id3,
    c45: C45,
    regression: Regression,
}

/// The top of the tree, where counts pass 16 bits.
#[test]
fn very_large_nodes() {
    for mut case in cases(4000..4001, 70_000..90_000) {
        case.features =
            vec![Feature::Distinct, Feature::Levels(2), Feature::Levels(700), Feature::Categories(6)];
        case.params.max_depth = Some(2);
        fit_and_check(&case.table(), &case.params);
    }
}

#[test]
fn wide_tables() {
    for mut case in cases(5000..5004, 20..120) {
        case.features = case.features.repeat(150 / case.features.len());
        fit_and_check(&case.table(), &case.params);
    }
}

#[test]
fn max_features_takes_the_best_of_its_draw_and_draws_more_when_it_must() {
    let draws = [MaxFeatures::Count(1), MaxFeatures::Count(3), MaxFeatures::Fraction(0.7), MaxFeatures::Sqrt];
    for (index, mut case) in cases(6000..6040, 10..500).enumerate() {
        (case.params.max_features, case.params.seed) = (draws[index % draws.len()], case.seed);
        fit_and_check(&case.table(), &case.params);
    }
}

#[test]
fn max_features_draws_by_seed_and_by_node() {
    let mut case = Case::new(Learner::Gini, 0, 300..301);
    (case.features, case.noise) = (vec![Feature::Distinct; 6], 0.5);
    let table = case.table();
    let mut roots = [0; 6];
    for seed in 0..120 {
        let params = Params { max_features: MaxFeatures::Count(1), seed, ..cart() };
        let model = table.fit(&params);
        assert!(model == table.fit(&params));
        let splits = (0..model.tree().node_count()).filter_map(|node| model.tree().split(node));
        assert!(splits.map(|split| split.column).collect::<BTreeSet<_>>().len() >= 4);
        roots[model.tree().split(0).unwrap().column] += 1;
    }
    assert!(roots.iter().all(|count| (6..40).contains(count)), "uneven draws: {roots:?}");
}

fn cost(tree: &Tree, node: usize) -> f64 {
    tree.summary(node).weight * tree.summary(node).impurity
}

/// Checks that `tree` is what is left of `full` when its best splits that fit are made first.
fn assert_best_first(tree: &Tree, full: &Tree, most_leaves: usize) {
    let gain = |node| cost(full, node) - full.children(node).map(|child| cost(full, child)).sum::<f64>();
    let mut leaves = vec![(0, 0)];
    loop {
        let fits = |node| !full.is_leaf(node) && leaves.len() + full.children(node).len() - 1 <= most_leaves;
        let open = (0..leaves.len()).filter(|&index| fits(leaves[index].1));
        let by_gain = |a: &usize, b: &usize| gain(leaves[*a].1).total_cmp(&gain(leaves[*b].1));
        let Some(best) = open.clone().max_by(by_gain) else { break };
        let made = open.filter(|&index| !tree.is_leaf(leaves[index].0)).max_by(by_gain);
        let (node, original) = leaves[made.expect("growth stopped with room for a split")];
        assert!(
            gain(original) >= gain(leaves[best].1) - 1e-9 * cost(full, 0),
            "a better split was passed over"
        );
        assert_eq!(tree.split(node), full.split(original));
        leaves.retain(|leaf| leaf.0 != node);
        leaves.extend(tree.children(node).zip(full.children(original)));
    }
    assert_eq!(leaves.len(), tree.leaf_count());
}

#[test]
fn max_leaf_nodes_makes_the_best_splits_first() {
    for (index, case) in cases(7000..7040, 10..1500).chain(cases(7100..7101, 15_000..20_000)).enumerate() {
        let case = if index % 3 == 0 { case.with_limits() } else { case };
        let table = case.table();
        let full = table.fit(&case.params);
        for most in [2, 3, 9, 60] {
            let model = table.fit(&Params { max_leaf_nodes: Some(most), ..case.params.clone() });
            assert_best_first(model.tree(), full.tree(), most);
        }
    }
}

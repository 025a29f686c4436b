//! Growth that synthetic rows guide.

use cdtree::{Algorithm, Criterion, Error, Model, Params};

use crate::naive::Node;
use crate::tables::Table;

fn guided() -> Params {
    Params { guide_rows: 12, ..Params::default() }
}

/// Checks each limit of `params` on the training rows.
pub fn check_limits(model: &Model, params: &Params) {
    let tree = model.tree();
    let total = tree.summary(0).weight;
    assert!(params.max_depth.is_none_or(|limit| model.depth().unwrap() <= limit));
    assert!(params.max_leaf_nodes.is_none_or(|limit| tree.leaf_count() <= limit));
    let cost = |node| tree.summary(node).weight * tree.summary(node).impurity;
    let bits = |node| {
        let summary = tree.summary(node);
        summary
            .classes
            .iter()
            .map(|total| -total.weight * (total.weight / summary.weight).log2())
            .sum::<f64>()
    };
    for node in 0..tree.node_count() {
        let summary = tree.summary(node);
        assert!(summary.rows >= params.min_samples_leaf);
        assert!(summary.weight >= params.min_weight_fraction_leaf * total - 1e-9);
        if !tree.is_leaf(node) {
            let gain = |of: &dyn Fn(usize) -> f64| of(node) - tree.children(node).map(of).sum::<f64>() + 1e-9;
            assert!(summary.rows >= params.min_samples_split);
            assert!(gain(&cost) >= params.min_impurity_decrease * total);
            assert!(gain(&bits) >= params.min_info_gain * summary.weight);
        }
    }
}

/// One limit at a time on `base`.
pub fn limits(base: &Params, classify: bool) -> [Params; 7] {
    [
        Params { max_depth: Some(3), ..base.clone() },
        Params { max_leaf_nodes: Some(5), ..base.clone() },
        Params { min_samples_leaf: 20, ..base.clone() },
        Params { min_samples_split: 60, ..base.clone() },
        Params { min_weight_fraction_leaf: 0.08, ..base.clone() },
        Params { min_impurity_decrease: 0.01, ..base.clone() },
        Params { min_info_gain: if classify { 0.04 } else { 0.0 }, ..base.clone() },
    ]
}

#[test]
fn summaries_and_limits_are_true_of_the_training_rows() {
    for (seed, classes) in (0..6).zip([4, 0, 3, 4, 0, 0]) {
        let table = Table::random(seed, 250, classes);
        let criterion = (seed == 2).then_some(Criterion::Entropy);
        for params in limits(&Params { criterion, ..guided() }, classes > 0) {
            let model = table.fit(&params);
            assert!(model.tree().leaf_count() > 1);
            Node::of(&model).check_summaries(&model, &table, &table.rows());
            check_limits(&model, &params);
        }
    }
}

#[test]
fn it_predicts_better_than_plain_growth() {
    let gain = |seed: u64| {
        let (table, unseen) = (Table::random(6 * seed, 200, 5), Table::random(600, 3000, 5));
        unseen.score(&table.fit(&guided())) - unseen.score(&table.fit(&Params::default()))
    };
    let mean = (0..12).map(gain).sum::<f64>() / 12.0;
    assert!(mean > 0.01, "the gain is {mean}");
}

#[test]
fn it_is_refused_where_it_cannot_apply() {
    let table = Table::random(0, 30, 2);
    let fit = |params| table.trainer(&params).fit(&table.dataset()).unwrap_err();
    assert!(matches!(fit(Params { algorithm: Algorithm::C45, ..guided() }), Error::Parameter(_)));
    assert!(matches!(fit(Params { guide_rows: usize::MAX, ..guided() }), Error::Limit(_)));
    assert!(matches!(
        table.trainer(&guided()).cost_complexity_path(&table.dataset()),
        Err(Error::Parameter(_))
    ));
}

//! Each way of pruning against its naive version.

use cdtree::ndarray::Array2;
use cdtree::{Algorithm, Criterion, Dataset, Params, Trainer};

use crate::naive::{Node, assert_close};
use crate::tables::Table;

fn c45() -> Params {
    Params { algorithm: Algorithm::C45, criterion: Some(Criterion::Entropy), ..Params::default() }
}

/// Every kind of unpruned tree, with the number of classes to grow it on.
fn kinds() -> [(Params, usize); 4] {
    let id3 = Params { algorithm: Algorithm::Id3, max_bin: 3, ..Params::default() };
    [(id3, 3), (Params { confidence: None, ..c45() }, 4), (Params::default(), 2), (Params::default(), 0)]
}

#[test]
fn pessimistic_pruning_matches_the_naive_one() {
    let mut raised = 0;
    for seed in 0..120 {
        let table = Table::random(seed, 40 + 7 * seed as usize, 2 + seed as usize % 4);
        let grown = table.fit(&Params { confidence: None, ..c45() });
        for subtree_raising in [false, true] {
            let mut expected = Node::of(&grown);
            expected.collapse(&table, &table.rows());
            raised += expected.prune_pessimistically(&table, &table.rows(), subtree_raising);
            let model = table.fit(&Params { subtree_raising, ..c45() });
            assert!(Node::of(&model) == expected, "seed {seed}, raising {subtree_raising}");
            Node::of(&model).check_summaries(&model, &table, &table.rows());
        }
    }
    assert!(raised > 100, "only {raised} branches were raised");
}

#[test]
fn pessimistic_pruning_ignores_threads_and_row_order() {
    let (table, params) = (Table::random(5, 30_000, 3), c45());
    let on = |threads| table.trainer(&params).threads(threads).fit(&table.dataset()).unwrap();
    let model = on(1);
    assert!(model == on(2) && model == on(7));
    assert!(Node::of(&model) == Node::of(&table.shuffled().fit(&params)));
    let grown = table.fit(&Params { confidence: None, ..c45() });
    let mut node = Node::of(&grown);
    node.collapse(&table, &table.rows());
    node.prune_pessimistically(&table, &table.rows(), true);
    assert!(Node::of(&model) == node);
    let harder = table.fit(&Params { confidence: Some(0.01), ..c45() });
    assert!(harder.tree().leaf_count() < model.tree().leaf_count());
}

#[test]
fn reduced_error_pruning_matches_the_naive_one() {
    for (seed, (params, classes)) in (0..80).zip(kinds().iter().cycle()) {
        let params = Params { shrinkage: if seed % 5 == 0 { 8.0 } else { 0.0 }, ..params.clone() };
        let table = Table::random(seed / 4, 200, *classes);
        // Some of the validation sets have a class that training never saw.
        let validation = Table::random(seed / 4 + 100, 150, if seed % 8 == 2 { 3 } else { *classes });
        let grown = table.fit(&params);
        let mut expected = Node::of(&grown);
        expected.reduce_error(&grown, &validation, &validation.rows());
        let params = Params { confidence: Some(0.25), ..params };
        let model = table.trainer(&params).validation(validation.dataset()).fit(&table.dataset()).unwrap();
        assert!(Node::of(&model) == expected, "seed {seed}");
    }
}

#[test]
fn the_alpha_path_and_its_trees_match_weakest_link_pruning() {
    for (seed, (params, classes)) in (0..48).zip(kinds().iter().cycle()) {
        let table = Table::random(seed / 4, 120, *classes);
        let grown = table.fit(params);
        let path = table.trainer(params).cost_complexity_path(&table.dataset()).unwrap();
        let mut node = Node::of(&grown);
        let mut steps = vec![(0.0, node.cost(&grown).0)];
        while let Some(alpha) = node.cut_weakest_link(&grown, f64::INFINITY) {
            steps.push((alpha, node.cost(&grown).0));
        }
        assert_eq!((path.alphas.len(), path.impurities.len()), (steps.len(), steps.len()), "seed {seed}");
        for (index, &(alpha, impurity)) in steps.iter().enumerate() {
            assert_close(path.alphas[index], alpha);
            // Links of one alpha may go in any order.
            if steps.get(index + 1).is_none_or(|next| next.0 > alpha + 1e-12) {
                assert_close(path.impurities[index], impurity);
            }
        }
        let mut expected = Node::of(&grown);
        for &ccp_alpha in path.alphas.iter().filter(|&&alpha| alpha > 0.0).step_by(3) {
            while expected.cut_weakest_link(&grown, ccp_alpha).is_some() {}
            assert!(Node::of(&table.fit(&Params { ccp_alpha, ..params.clone() })) == expected, "seed {seed}");
        }
    }
}

#[test]
fn folding_matches_the_naive_one_and_keeps_every_label() {
    let mut folded = 0;
    for (seed, (params, classes)) in (0..36).zip(kinds()[..3].iter().cycle()) {
        let params = Params { max_depth: Some(4), shrinkage: (seed % 2 * 20) as f64, ..params.clone() };
        let (table, other) = (Table::random(seed / 3, 300, *classes), Table::random(99, 300, *classes));
        let (grown, model) = (table.fit(&params), table.fit(&Params { fold_leaves: true, ..params }));
        let mut expected = Node::of(&grown);
        expected.fold(&grown);
        assert!(Node::of(&model) == expected, "seed {seed}");
        assert_eq!(model.predict_labels(&other.x).unwrap(), grown.predict_labels(&other.x).unwrap());
        folded += grown.tree().leaf_count() - model.tree().leaf_count();
    }
    assert!(folded > 36);
}

#[test]
fn a_very_deep_tree_is_pruned_on_a_small_stack() {
    let prune = || {
        let x = Array2::from_shape_fn((5000, 1), |(row, _)| row as f64);
        let labels: Vec<_> = (0..5000).map(|row| row % 2).collect();
        let data = Dataset::classification(&x, &labels);
        let params = Params { ccp_alpha: 1e-9, fold_leaves: true, ..Params::default() };
        let model = Trainer::new(&params).threads(1).validation(data).fit(&data).unwrap();
        assert_eq!((model.depth().unwrap(), model.predict_labels(&x).unwrap()), (4999, labels.clone()));
        let path = Trainer::new(&params).threads(1).cost_complexity_path(&data).unwrap();
        assert_close(*path.impurities.last().unwrap(), 0.5);

        let runs: Vec<_> = (0..5000).map(|row| row / 25 % 2).collect();
        let data = Dataset::classification(&x, &runs);
        let model = Trainer::new(&c45()).threads(1).fit(&data).unwrap();
        assert_eq!((model.depth().unwrap(), model.predict_labels(&x).unwrap()), (199, runs));
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(prune).unwrap().join().unwrap();
}

#[test]
fn with_costs_a_leaf_must_save_ccp_alpha_of_mean_cost() {
    let (table, costs) = (Table::random(2, 200, 2), [0.0, 30.0, 100.0, 0.0]);
    let params = Params { cost_matrix: costs.to_vec(), ..Params::default() };
    fn least(tree: &cdtree::Tree, node: usize, costs: [f64; 4], alpha: f64) -> f64 {
        let classes = tree.summary(node).classes;
        let of = |given: usize| {
            classes.iter().map(|total| total.weight * costs[2 * total.class + given]).sum::<f64>()
        };
        let as_leaf = of(0).min(of(1)) / tree.summary(0).weight + alpha;
        let below = tree.children(node).map(|child| least(tree, child, costs, alpha)).sum();
        if tree.is_leaf(node) { as_leaf } else { as_leaf.min(below) }
    }
    let whole = table.fit(&params);
    for ccp_alpha in [0.1, 0.3, 1.0] {
        let pruned = table.fit(&Params { ccp_alpha, ..params.clone() });
        let own = least(pruned.tree(), 0, costs, 0.0) + ccp_alpha * pruned.tree().leaf_count() as f64;
        assert_close(own, least(whole.tree(), 0, costs, ccp_alpha));
    }
}

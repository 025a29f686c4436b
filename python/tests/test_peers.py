"""The same trees as scikit-learn, and as the reference regressor."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from numpy.testing import assert_allclose, assert_array_equal

import cdtree

REFERENCE = Path(__file__).parents[3] / "shared" / "seeds" / "RegressionTree.py"

TASKS = {
    "gini": ("DecisionTreeClassifier", {}),
    "entropy": ("DecisionTreeClassifier", {"criterion": "entropy"}),
    "regression": ("DecisionTreeRegressor", {}),
}
LIMITS = [
    {"max_depth": 5},
    {"min_samples_leaf": 50},
    {"min_samples_leaf": 0.02},
    {"min_samples_split": 0.1},
    {"max_leaf_nodes": 17},
    {"max_leaf_nodes": 12, "max_depth": 4},
    {"min_impurity_decrease": 0.004},
    {"min_weight_fraction_leaf": 0.03},
    {"ccp_alpha": 0.005, "min_samples_leaf": 5},
]


def table(seed, task, weighted, rows=1500):
    """Columns of distinct values that are exact in float32, which scikit-learn converts to."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.permutation(rows) / 512 for _ in range(5)])
    signal = np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2] / 4 + rng.normal(0, 0.4, rows)
    y = signal if task == "regression" else np.digitize(signal, [0.2, 1.0])
    return X, y, rng.uniform(0.2, 3, rows) if weighted else None


def both(task, **params):
    name, fixed = TASKS[task]
    return [getattr(module, name)(random_state=0, **fixed, **params) for module in (cdtree, sklearn.tree)]


def compare(ours, theirs):
    """Walks both trees. Returns how many splits are the same, and how many differ but gain as much."""

    def cost_below(tree, node):
        children = [tree.children_left[node], tree.children_right[node]]
        return tree.impurity[children] @ tree.weighted_n_node_samples[children]

    same, tied, pending = 0, 0, [(0, 0)]
    while pending:
        a, b = pending.pop()
        assert ours.n_node_samples[a] == theirs.n_node_samples[b]
        assert_allclose(ours.weighted_n_node_samples[a], theirs.weighted_n_node_samples[b])
        assert_allclose(ours.impurity[a], theirs.impurity[b], atol=1e-9)
        assert_allclose(ours.value[a], theirs.value[b], atol=1e-9)
        if ours.feature[a] < 0 or theirs.feature[b] < 0:
            # With weights, rounding makes scikit-learn split some nodes that are already pure.
            assert ours.feature[a] == theirs.feature[b] or theirs.impurity[b] < 1e-12
        elif (ours.feature[a], ours.threshold[a]) == (theirs.feature[b], theirs.threshold[b]):
            same += 1
            pending.append((ours.children_left[a], theirs.children_left[b]))
            pending.append((ours.children_right[a], theirs.children_right[b]))
        else:
            assert_allclose(cost_below(ours, a), cost_below(theirs, b), atol=1e-9)
            tied += 1
    return same, tied


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("limits", [{}, *LIMITS], ids=str)
@pytest.mark.parametrize("task", TASKS)
def test_trees_and_importances_equal_scikit_learns(task, limits, weighted):
    untied = 0
    for seed in range(6):
        X, y, weights = table(seed, task, weighted)
        ours, theirs = (tree.fit(X, y, sample_weight=weights) for tree in both(task, **limits))
        same, tied = compare(ours.tree_, theirs.tree_)
        assert same > tied
        if not tied:
            untied += 1
            unseen = table(seed + 100, task, False)[0] + 1 / 2048
            assert_allclose(ours.predict(unseen), theirs.predict(unseen))
            assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-9)
    assert untied or not limits


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.7, 2: 0.45}])
def test_class_weights_equal_scikit_learns(class_weight):
    X, y, _ = table(0, "gini", False)
    ours, theirs = (tree.fit(X, y) for tree in both("gini", class_weight=class_weight, max_depth=3))
    assert compare(ours.tree_, theirs.tree_) == (7, 0)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("task", TASKS)
def test_alpha_path_equals_scikit_learns(task, weighted):
    def steps(path):
        """scikit-learn lists branches of equal alpha one by one; keep the last of each run."""
        last = np.append(np.diff(path.ccp_alphas) > 1e-12, True)
        return path.ccp_alphas[last], path.impurities[last]

    untied = 0
    for seed in range(6):
        X, y, weights = table(seed, task, weighted)
        trees = both(task, min_samples_leaf=40)
        if compare(*(tree.fit(X, y, sample_weight=weights).tree_ for tree in trees))[1] == 0:
            untied += 1
            ours, theirs = (steps(tree.cost_complexity_pruning_path(X, y, weights)) for tree in trees)
            assert len(ours[0]) > 10
            assert_allclose(ours, theirs, atol=1e-10)
    assert untied


def test_paths_have_scikit_learns_form():
    X, y, _ = table(2, "gini", False)
    ours, theirs = (tree.fit(X, y) for tree in both("gini", max_depth=4))
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    converted = ours.to_sklearn()
    assert_array_equal(ours.apply(X), converted.apply(X))
    assert_array_equal(ours.decision_path(X).toarray(), converted.decision_path(X).toarray())
    assert_array_equal(ours.decision_path(X).indices, converted.decision_path(X).indices)


@pytest.mark.skipif(not REFERENCE.exists(), reason="../shared/seeds/RegressionTree.py is absent")
@pytest.mark.parametrize("seed", range(60))
def test_regression_equals_the_reference_regressor(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(2, 90), rng.integers(1, 5)
    X = rng.normal(size=(rows, columns)).round(rng.choice([0, 1, 9]))
    y = X[:, 0] ** 2 + rng.normal(size=rows)
    params = {
        "max_depth": int(rng.choice([1, 2, 4, 7, 100])),
        "min_samples_split": int(rng.integers(2, 12)),
        "min_samples_leaf": int(rng.integers(1, 6)),
        # The two draw columns differently, so only values that keep every column can agree.
        "max_features": [None, 1.0, int(columns), 99][rng.integers(4)],
    }
    reference = runpy.run_path(str(REFERENCE))["MyDecisionTreeRegressor"](**params)
    reference.fit(X, y)
    ours = cdtree.DecisionTreeRegressor(**params).fit(X, y)
    assert_allclose(ours.predict(X), reference.predict(X), atol=1e-12)


@pytest.mark.parametrize("name", ["DecisionTreeClassifier", "DecisionTreeRegressor"])
def test_the_lower_level_calls_agree_with_scikit_learn(name):
    rng = np.random.default_rng(5)
    X = rng.normal(size=(600, 10)).astype(np.float32)
    y = (X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=600) > 0).astype(int)
    ours = getattr(cdtree, name)(max_depth=4).fit(X, y, check_input=False)
    theirs = ours.to_sklearn()
    assert_array_equal(ours.tree_.apply(X), theirs.tree_.apply(X))
    assert_array_equal(ours.tree_.predict(X), theirs.tree_.predict(X))
    assert_array_equal(ours.tree_.compute_node_depths(), theirs.tree_.compute_node_depths())
    assert_array_equal(ours.predict(X, check_input=False), theirs.predict(X))
    for max_features in [None, "sqrt", "log2", 4, 0.55]:
        counts = [type(tree)(max_features=max_features).fit(X, y).max_features_ for tree in (ours, theirs)]
        assert counts[0] == counts[1]
    with pytest.warns(UserWarning, match="fitted without feature names"):
        ours.predict(pd.DataFrame(X).add_prefix("x"))

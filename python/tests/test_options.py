"""Each setting reaches the library, and one that cannot be honoured is refused."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor, _settings


def leaves(data, *algorithm, **params):
    return DecisionTreeClassifier(*algorithm, **params).fit(*data).get_n_leaves()


@pytest.mark.parametrize(
    "params",
    [
        {"algorithm": "c5"},
        {"algorithm": None},
        {"criterion": "squared_error"},
        {"splitter": "worst"},
        {"monotonic_cst": [1, 0, 0, 0]},
        {"cost_matrix": [[0, 1], [1, 0]]},
        {"cost_matrix": [1] * 9},
        {"cost_matrix": [[-1] * 3] * 3},
        {"cost_matrix": [[1] * 3] * 3, "algorithm": "c4.5"},
        {"splitter": "random", "algorithm": "id3"},
        {"max_depth": -1},
        {"max_depth": 0},
        {"max_depth": 2.5},
        {"max_depth": "3"},
        {"max_leaf_nodes": 0},
        {"max_leaf_nodes": 1},
        {"min_samples_split": 1},
        {"min_samples_split": 1.5},
        {"min_samples_leaf": 0},
        {"min_samples_leaf": -1},
        {"min_samples_leaf": 1.0},
        {"min_weight_fraction_leaf": 0.6},
        {"min_impurity_decrease": None},
        {"max_features": "auto"},
        {"max_features": 0},
        {"max_features": 1.5},
        {"random_state": "seed"},
        {"random_state": -1},
        {"ccp_alpha": -0.1},
        {"ccp_alpha": float("nan")},
        {"class_weight": "even"},
        {"class_weight": {0: -1}},
        {"class_weight": {"setosa": 2}},
        {"categorical_features": [4]},
        {"categorical_features": 1},
        {"categorical_features": [True]},
        {"n_jobs": 0},
        {"fold_leaves": "no"},
        {"max_bin": 1, "algorithm": "id3"},
        {"discretiser": "equal", "algorithm": "id3"},
        {"confidence": 0, "algorithm": "c4.5"},
    ],
    ids=str,
)
def test_unsupported_values_raise(iris, params):
    with pytest.raises(ValueError, match=next(iter(params))):
        DecisionTreeClassifier(**params).fit(*iris)


@pytest.mark.parametrize(
    "params",
    [
        {"quantile": 1.0},
        {"monotonic_cst": [1]},
        {"monotonic_cst": [2, 0, 0, 0]},
        {"monotonic_cst": {"age": 1}},
        {"criterion": "gini"},
        {"algorithm": "id3"},
        {"max_bin": 3},
        {"min_info_gain": 0.1},
    ],
    ids=str,
)
def test_unsupported_regression_values_raise(iris, params):
    with pytest.raises(ValueError, match=next(iter(params))):
        DecisionTreeRegressor(**params).fit(*iris)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "auto"])
@pytest.mark.parametrize(
    ("params", "owner"),
    [({"max_bin": 3}, "id3"), ({"confidence": None}, "c4.5"), ({"subtree_raising": False}, "c4.5")],
)
def test_a_setting_of_another_algorithm_warns(iris, algorithm, params, owner, recwarn):
    DecisionTreeClassifier(algorithm, **params).fit(*iris)
    expected = [f"{name} has no effect under {algorithm}; it applies to {owner}" for name in params]
    assert [str(warning.message) for warning in recwarn] == ([] if algorithm == owner else expected)


@pytest.mark.parametrize("params", [{"confidence": 0.1}, {"subtree_raising": False}])
def test_pessimistic_settings_warn_with_a_validation_set(iris, params):
    with pytest.warns(
        UserWarning, match=f"{next(iter(params))} has no effect with a validation set"
    ) as caught:
        DecisionTreeClassifier("c4.5", **params).fit(*iris, X_val=iris[0], y_val=iris[1])
    assert caught[0].filename == __file__


def test_a_tree_with_costs_has_no_scikit_learn_copy():
    tree = DecisionTreeClassifier(cost_matrix=[[0, 1], [9, 0]]).fit([[0]] * 4, [0, 0, 0, 1])
    assert tree.predict([[0]]) == 1
    with pytest.raises(ValueError, match="cost_matrix"):
        tree.to_sklearn()


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_the_signature_has_each_setting_with_its_default(kind):
    params, classify = kind().get_params(), kind is DecisionTreeClassifier
    settings = {
        name
        for name, setting in _settings.SETTINGS.items()
        if (setting.for_classification if classify else setting.for_regression)
    }
    others = {"random_state", "categorical_features", "n_jobs", "verbose"}
    refused = set() if classify else {"max_bin", "min_info_gain"}
    assert set(params) == (settings - {"seed"}) | others | refused
    # Only changed parameters are passed on, so the defaults must be the library's.
    for algorithm in ["id3", "c4.5", "cart"] if classify else ["cart"]:
        model = kind(algorithm).fit([[0], [1]], [0, 1])._fitted()
        assert model.params().items() <= (params | {"algorithm": algorithm}).items()
        assert _settings.criterion(model.handle) == (
            params["criterion"] if algorithm == "cart" else "entropy"
        )


def test_numpy_scalars_and_huge_limits(noisy):
    assert leaves(noisy, max_depth=np.int8(2), ccp_alpha=np.float32(0), max_leaf_nodes=10**30) == 4


def test_log_loss_is_entropy(noisy):
    assert leaves(noisy, criterion="log_loss") == leaves(noisy, criterion="entropy") != leaves(noisy)


def test_random_state(noisy):
    def columns(state):
        return tuple(DecisionTreeClassifier(max_features=2, random_state=state).fit(*noisy).tree_.feature)

    assert columns(1) == columns(1) != columns(2)
    assert columns(np.random.RandomState(1)) == columns(np.random.RandomState(1))
    assert columns(None) != columns(None)


def test_pruning_options(noisy):
    unpruned = leaves(noisy, "C4.5", confidence=None)
    assert leaves(noisy, "c4.5", confidence=0.01) < leaves(noisy, "c4.5") < unpruned
    tables = [make_classification(1000, 8, flip_y=0.2, random_state=seed) for seed in range(10)]
    tables = [(X.round(), y) for X, y in tables]
    assert any(leaves(data, "c4.5", subtree_raising=False) != leaves(data, "c4.5") for data in tables)
    assert leaves(noisy, max_depth=5, fold_leaves=True) < leaves(noisy, max_depth=5)
    assert leaves(noisy, min_info_gain=0.05) < leaves(noisy)


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_a_validation_set_prunes(noisy, kind):
    X, y = noisy
    full, pruned = kind().fit(X[:800], y[:800]), kind().fit(X[:800], y[:800], X_val=X[800:], y_val=y[800:])
    assert pruned.get_n_leaves() < full.get_n_leaves() / 2
    assert pruned.score(X[800:], y[800:]) > full.score(X[800:], y[800:])
    with pytest.raises(ValueError, match="y_val"):
        kind().fit(X, y, X_val=X)


def test_validation_labels_and_weights():
    def fit(y_val, weights=None):
        tree = DecisionTreeClassifier()
        X_val = [[1], [1], [1]]
        tree.fit([[0], [0], [1]], list("bbc"), X_val=X_val, y_val=list(y_val), sample_weight_val=weights)
        return tree.get_n_leaves()

    assert (fit("aac"), fit("bbc"), fit("bbc", [1, 1, 3])) == (2, 1, 2)


def test_shrinkage():
    tree = DecisionTreeRegressor(shrinkage=4).fit([[0], [0], [1], [1]], [0, 0, 8, 8])
    assert_allclose(tree.predict([[0], [1]]), [2, 6])
    assert_allclose(tree.to_sklearn().predict([[0], [1]]), [2, 6])


def test_class_weight_by_text_label():
    tree = DecisionTreeClassifier(class_weight={"b": 6}).fit([[0]] * 3, list("aab"))
    assert_allclose(tree.predict_proba([[0]]), [[0.25, 0.75]])


def test_cuts(iris):
    weka = [(5.55, 6.15), (2.95, 3.35), (2.45, 4.75), (0.8, 1.75)]
    assert_allclose(DecisionTreeClassifier("id3").cuts(*iris), weka)
    found = {
        name: DecisionTreeClassifier("id3", max_bin=4, discretiser=name).cuts(*iris)[0]
        for name in ("bisection", "optimal", "kmeans")
    }
    assert [len(cuts) for cuts in found.values()] == [3, 3, 3]
    assert not np.array_equal(found["bisection"], found["kmeans"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_auto_reports_its_choice(noisy, kind):
    X, y = noisy
    tree = kind("auto").fit(X[:800], y[:800])
    held_out = tree.score(X[800:], y[800:])
    assert held_out > kind().fit(X[:800], y[:800]).score(X[800:], y[800:]) + 0.03
    assert abs(tree.best_score_ - held_out) < 0.15
    assert_array_equal(kind(**tree.best_params_).fit(X[:800], y[:800]).predict(X), tree.predict(X))
    assert not hasattr(tree.set_params(algorithm="cart").fit(X, y), "best_score_")


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_auto_on_one_row_has_settings_but_no_score(kind):
    tree = kind("auto").fit([[1], [2]], [3, 4], sample_weight=[0, 1])
    assert np.isnan(tree.best_score_)
    assert kind(**tree.best_params_).fit([[2]], [4]).predict([[1]]) == tree.predict([[1]]) == 4


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        (DecisionTreeClassifier, {}),
        (DecisionTreeClassifier, {"categorical_features": None, "random_state": 0}),
        (DecisionTreeClassifier, {"class_weight": {"yes": 3}, "criterion": "log_loss"}),
        (DecisionTreeClassifier, {"class_weight": "balanced", "min_samples_leaf": 0.02, "max_depth": 4}),
        (DecisionTreeClassifier, {"max_features": 0.5, "min_samples_split": 0.1}),
        (DecisionTreeClassifier, {"max_features": 1.0, "random_state": np.random.RandomState(1)}),
        (DecisionTreeRegressor, {"categorical_features": [False, True, False], "random_state": 3}),
        (DecisionTreeRegressor, {"max_features": "sqrt", "min_samples_leaf": 0.001, "guide_rows": 2}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_best_params_give_the_same_tree(kind, params):
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=300), rng.integers(0, 9, 300), rng.normal(size=300)]
    y = X[:, 0] + 2 * (X[:, 1] % 2) + rng.normal(size=300) / 2
    y = np.where(y > 1, "yes", "no") if kind is DecisionTreeClassifier else y
    tree = kind("auto", **{"categorical_features": [1]} | params).fit(X, y)
    nodes = json.loads(tree.export("json"))["nodes"]
    assert len(nodes) > 1
    for again in (kind(**tree.best_params_), clone(tree).set_params(**tree.best_params_)):
        assert json.loads(again.fit(X, y).export("json"))["nodes"] == nodes


def test_an_unfitted_tree_says_so(tmp_path):
    tree = DecisionTreeClassifier()
    for call in (
        tree.get_depth,
        tree.to_sklearn,
        lambda: tree.export("c"),
        lambda: tree.save(tmp_path / "t"),
    ):
        with pytest.raises(NotFittedError):
            call()
    assert not hasattr(tree, "tree_")

"""Regression losses and monotonic constraints against scikit-learn, and costs against their definition."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree as peer
from sklearn.datasets import make_classification

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor


def amounts(rows, seed=0):
    rng = np.random.default_rng(seed)
    # Evenly spaced, since scikit-learn does not part values that are closer than 1e-7.
    X = (rng.random((rows, 6)).argsort(0) / rows).astype(np.float32)
    return X, rng.gamma(2, np.exp(2 * X[:, 0] - X[:, 1] + np.sin(9 * X[:, 2]))), rng.random(rows) + 0.5


@pytest.mark.parametrize("constraints", [None, [1, -1, 1, 0, 0, 0]])
@pytest.mark.parametrize("criterion", ["squared_error", "poisson", "absolute_error"])
@pytest.mark.usefixtures("exact_peer")
def test_regressors_equal_scikit_learns(criterion, constraints):
    X, y, weights = amounts(20_000)
    params = {"criterion": criterion, "monotonic_cst": constraints, "max_depth": 5, "min_samples_leaf": 20}
    ours = DecisionTreeRegressor(**params).fit(X, y, weights)
    theirs = peer.DecisionTreeRegressor(**params).fit(X, y, weights)
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(np.sort(ours.tree_.impurity), np.sort(theirs.tree_.impurity))


def test_a_monotonic_classifier_equals_scikit_learns():
    X, y, weights = amounts(5000)
    frame, params = pd.DataFrame(X, columns=list("abcdef")), {"max_depth": 4, "min_samples_leaf": 20}
    ours = DecisionTreeClassifier(monotonic_cst={"a": 1, "c": -1}, **params).fit(frame, y > 3, weights)
    theirs = peer.DecisionTreeClassifier(monotonic_cst=[1, 0, -1, 0, 0, 0], **params).fit(X, y > 3, weights)
    assert_allclose(ours.predict_proba(frame), theirs.predict_proba(X))


@pytest.mark.parametrize("rows", [600, 12_000])
def test_auto_and_validation_keep_to_the_quantile(rows):
    (X, y, _), (later, truth, _) = amounts(rows), amounts(5000, 1)
    params = {"criterion": "quantile", "quantile": 0.9}
    auto = DecisionTreeRegressor("auto", **params).fit(X, y)
    pruned = DecisionTreeRegressor(min_samples_leaf=30, **params).fit(X, y, X_val=later, y_val=truth)
    for model in auto, pruned:
        assert 0.83 < np.mean(truth <= model.predict(later)) < 0.95
        assert model.get_n_leaves() > 2
    assert_array_equal(
        DecisionTreeRegressor(**auto.best_params_).fit(X, y).predict(later), auto.predict(later)
    )


@pytest.mark.parametrize(
    "params", [{}, {"guide_rows": 4}, {"algorithm": "auto"}, {"splitter": "random"}], ids=str
)
def test_poisson_never_predicts_zero(params):
    X, y, _ = amounts(800)
    assert DecisionTreeRegressor(criterion="poisson", **params).fit(X, y // 10).predict(X).min() > 0


def test_costs_steer_decisions_and_leave_probabilities():
    X, y = make_classification(3000, n_informative=6, n_classes=3, flip_y=0.3, random_state=0)
    costs = np.array([[0, 1, 1], [9, 0, 7], [1, 2, 0]])
    plain = DecisionTreeClassifier(max_depth=4).fit(X, y)
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier(max_depth=4, cost_matrix=costs).fit(X, y)))
    assert_array_equal(model.predict_proba(X), plain.predict_proba(X))
    expected = model.predict_proba(X) @ costs
    assert_allclose(expected[np.arange(len(y)), model.predict(X)], expected.min(1))


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_costs_steer_auto_and_pruning(algorithm):
    X, y = make_classification(6000, weights=[0.9], flip_y=0.1, class_sep=0.7, random_state=0)
    costs = np.array([[0, 1], [8, 0]])

    def cost(**params):
        model = DecisionTreeClassifier(algorithm, min_samples_leaf=10, **params)
        model.fit(X[:2000], y[:2000], X_val=X[2000:4000], y_val=y[2000:4000])
        return costs[y[4000:], model.predict(X[4000:])].mean()

    assert cost(cost_matrix=costs) < cost()

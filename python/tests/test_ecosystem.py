"""The estimators inside scikit-learn's tools and Dask."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import sklearn.tree
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_friedman1
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier, BaggingRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(), DecisionTreeRegressor()], ids=repr)
def test_every_scikit_learn_parameter_has_the_same_default(estimator):
    theirs = getattr(sklearn.tree, type(estimator).__name__)().get_params()
    assert {name: estimator.get_params()[name] for name in theirs} == theirs


def test_grid_search_over_a_pipeline_in_other_processes(noisy):
    grid = {"decisiontreeclassifier__max_depth": [1, 4, None]}
    pipeline = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    search = GridSearchCV(pipeline, grid, n_jobs=2, error_score="raise").fit(*noisy)
    assert search.best_params_ == {"decisiontreeclassifier__max_depth": 4}
    assert_allclose(search.best_score_, cross_val_score(search.best_estimator_, *noisy).mean())


def test_cross_validation_on_a_mixed_frame(shop):
    assert cross_val_score(DecisionTreeClassifier(), *shop).min() == 1


def test_adaboost_equals_that_over_scikit_learns_stumps(noisy):
    X, y = noisy[0].astype("float32"), np.array(["no", "yes"])[noisy[1]]
    ours, theirs = (
        AdaBoostClassifier(kind(max_depth=1), n_estimators=30, random_state=0).fit(X, y)
        for kind in (DecisionTreeClassifier, sklearn.tree.DecisionTreeClassifier)
    )
    assert_allclose(ours.estimator_weights_, theirs.estimator_weights_)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_bagging_keeps_a_class_that_a_bootstrap_leaves_out(noisy):
    X, y = noisy
    y[0] = 2
    bagging = BaggingClassifier(DecisionTreeClassifier(), 25, random_state=0).fit(X[:800], y[:800])
    assert any(tree.tree_.value[0, 0, 2] == 0 for tree in bagging.estimators_)
    assert_allclose(bagging.predict_proba(X).sum(axis=1), 1)
    single = DecisionTreeClassifier().fit(X[:800], y[:800])
    assert bagging.score(X[800:], y[800:]) > single.score(X[800:], y[800:]) + 0.03


@pytest.mark.parametrize("ensemble", [BaggingRegressor, AdaBoostRegressor])
def test_regression_ensembles_beat_one_tree(ensemble):
    X, y = make_friedman1(600, noise=1, random_state=0)
    tree = DecisionTreeRegressor(max_depth=6)
    together = cross_val_score(ensemble(tree, n_estimators=20, random_state=0), X, y, cv=3).mean()
    assert together > cross_val_score(tree, X, y, cv=3).mean() + 0.05


def test_dask_example():
    example = Path(__file__).parents[1] / "examples" / "dask_cluster.py"
    run = subprocess.run([sys.executable, example], capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    assert float(re.search(r"on 4 partitions: (\S+)", run.stdout)[1]) > 0.85
    assert "same as one process: True" in run.stdout

"""Several outputs, against a search of every split and against scikit-learn."""

import ctypes
import json
import pickle
import sqlite3
import subprocess
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import xlogy
from sklearn import tree as peer
from sklearn.base import clone, is_classifier

import cdtree
from cdtree import DecisionTreeClassifier, DecisionTreeRegressor

CLASS_CRITERIA = ["gini", "entropy"]
CRITERIA = [*CLASS_CRITERIA, "squared_error", "poisson", "absolute_error"]


def problem(criterion, rows, outputs=3, seed=0):
    rng = np.random.default_rng(seed)
    X = (rng.random((rows, 5)).argsort(0) / rows).astype(np.float32)
    y = rng.gamma(4, np.exp(np.sin(3 * X @ np.random.default_rng(0).normal(size=(5, outputs)))))
    if criterion in CLASS_CRITERIA:
        return X, np.minimum(y // 3, 1 + np.arange(outputs) % 4).astype(int) * 2 + np.arange(outputs)
    return X, y * (1 + np.arange(outputs))


def estimator(criterion, module=cdtree, **params):
    kind = module.DecisionTreeClassifier if criterion in CLASS_CRITERIA else module.DecisionTreeRegressor
    return kind(criterion=criterion, **params)


def total_loss(criterion, y, weights):
    """Weight times impurity, as the mean over the outputs."""

    def of_output(y):
        shares, mean = (
            np.bincount(np.unique(y, return_inverse=True)[1], weights) / weights.sum(),
            y @ weights / weights.sum(),
        )
        if criterion in CLASS_CRITERIA:
            return weights.sum() * (shares @ (1 - shares if criterion == "gini" else -np.log2(shares)))
        if criterion == "absolute_error":
            return (abs(y[:, None] - y) @ weights).min()
        return weights @ ((y - mean) ** 2 if criterion == "squared_error" else xlogy(y, y / mean))

    return np.mean([of_output(column) for column in y.T])


def sides(column, is_categorical):
    """Every set of rows that a split could send left."""
    values, missing = np.unique(column[~np.isnan(column)]), np.isnan(column)
    sets = (
        [values[list(mask)] for mask in product([False, True], repeat=len(values))]
        if is_categorical
        else [values[:end] for end in range(1, len(values) + 1)]
    )
    return [np.isin(column, chosen) | extra for chosen in sets for extra in (False, missing)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("criterion", CRITERIA)
def test_each_node_has_the_best_split(criterion, seed):
    rng = np.random.default_rng(seed)
    X, y = problem(criterion, 150, [2, 3, 9, 4][seed], seed)
    X = np.floor(X * [150, 20, 3, 2, 5])
    X[rng.random(X.shape) < 0.1 * (seed % 2)] = np.nan
    y[X[:, 3] == 0, 0] = y[0, 0]  # An output that becomes pure.
    weights, least = rng.random(150) + 0.5 if seed > 1 else np.ones(150), 1 + 2 * (seed == 1)
    # The search among subsets is not exhaustive for quantiles.
    categorical = [] if criterion == "absolute_error" else [4]
    model = estimator(criterion, categorical_features=categorical, min_samples_leaf=least, max_depth=4)
    tree, paths = model.fit(X, y, weights).tree_, model.decision_path(X).toarray().T.astype(bool)

    def loss(rows):
        return total_loss(criterion, y[rows], weights[rows])

    assert tree.node_count > 10
    for node, rows in enumerate(paths):
        assert_allclose(tree.impurity[node] * weights[rows].sum(), loss(rows), atol=1e-9)
        if tree.children(node):
            places = np.flatnonzero(rows)
            lefts = [left for column in range(5) for left in sides(X[rows, column], column in categorical)]
            allowed = [left for left in lefts if least <= left.sum() <= len(places) - least]
            best = min(loss(places[left]) + loss(places[~left]) for left in allowed)
            assert_allclose(sum(loss(paths[child]) for child in tree.children(node)), best, atol=1e-9)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.usefixtures("exact_peer")
def test_trees_equal_scikit_learns(criterion):
    X, y = problem(criterion, 8000)
    weights = np.random.default_rng(1).random(len(X)) + 0.5
    params = {
        "max_depth": 5,
        "min_weight_fraction_leaf": 0.01,
        "min_impurity_decrease": 5e-4,
        "ccp_alpha": 1e-3,
    }
    ours, theirs = (estimator(criterion, module, **params).fit(X, y, weights) for module in (cdtree, peer))
    assert_allclose(ours.predict(X), theirs.predict(X))
    assert_allclose(ours.tree_.predict(X), theirs.tree_.predict(X))
    assert_allclose(ours.to_sklearn().predict(X), theirs.predict(X))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    is_right = (theirs.predict(X) == y).all(1)
    score = np.average(is_right, weights=weights) if is_classifier(ours) else theirs.score(X, y, weights)
    assert ours.score(X, y, weights) == pytest.approx(score)
    if is_classifier(ours):
        assert_array_equal(ours.n_classes_, theirs.n_classes_)
        for pair in [
            *zip(ours.classes_, theirs.classes_, strict=True),
            *zip(ours.predict_proba(X), theirs.predict_proba(X), strict=True),
        ]:
            assert_allclose(*pair)


@pytest.mark.parametrize("class_weight", ["balanced", [{0: 3, 2: 1}, {1: 1, 3: 2, 5: 5}]], ids=str)
def test_class_weights_equal_scikit_learns(class_weight):
    X, y = problem("gini", 3000, 2)
    ours, theirs = (
        estimator("gini", module, max_depth=3, class_weight=class_weight).fit(X, y)
        for module in (cdtree, peer)
    )
    assert_allclose(ours.predict_proba(X)[1], theirs.predict_proba(X)[1])


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_order_of_rows_and_the_threads_change_no_bit(criterion):
    X, y = problem(criterion, 4000)
    weights, order = X[:, 0] + 0.1, np.random.default_rng(0).permutation(len(X))
    first = estimator(criterion, n_jobs=1).fit(X, y, weights)
    assert first.export("json") == estimator(criterion, n_jobs=3).fit(
        X[order], y[order], weights[order]
    ).export("json")


@pytest.mark.parametrize("criterion", CRITERIA)
def test_pruning_and_auto_beat_the_whole_tree(criterion):
    (X, y), held_out, later = (problem(criterion, 1500, seed=seed) for seed in range(3))
    whole = estimator(criterion).fit(X, y)
    auto, table = estimator(criterion, algorithm="auto").fit(X, y), whole.pruning_table(X, y)
    by_table = estimator(criterion, ccp_alpha=table["alpha"][table["cv_score"].argmax()]).fit(X, y)
    for model in auto, by_table, estimator(criterion).fit(X, y, None, *held_out):
        assert model.score(*later) > whole.score(*later) + 0.01
        assert 2 < model.get_n_leaves() < whole.get_n_leaves() / 2
    assert_array_equal(type(auto)(**auto.best_params_).fit(X, y).predict(X), auto.predict(X))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_many_categories_are_used_only_if_they_tell(criterion):
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(0, 1500, 3000), rng.integers(0, 60, 3000), rng.random(3000)]
    y = np.c_[X[:, 2] > rng.random(3000), (X[:, 1] % 2 == 0) ^ (rng.random(3000) < 0.1)] + 1
    model = estimator(criterion, categorical_features=[0, 1], max_depth=2).fit(X, y)
    assert [feature for feature in model.tree_.feature if feature >= 0] == [1, 2, 2]


@pytest.fixture(params=["text", "whole", "numbers"])
def fitted(request):
    X, y = problem("squared_error" if request.param == "numbers" else "gini", 400)
    X, y = (
        pd.DataFrame(X.astype(float), columns=list("abcde")),
        pd.DataFrame(y, columns=["size", 'it"s', "n, m"]),
    )
    kind = DecisionTreeRegressor if request.param == "numbers" else DecisionTreeClassifier
    y = y.map("no. {}".format) if request.param == "text" else y
    return kind(max_depth=4, shrinkage=20.0 * (request.param != "text")).fit(X, y), X, y


def test_it_is_saved_whole(fitted, tmp_path):
    model, X, _ = fitted
    model.save(tmp_path / "tree")
    for copy in cdtree.load(tmp_path / "tree"), pickle.loads(pickle.dumps(model)):
        assert_array_equal(copy.predict(X), model.predict(X))
        assert copy.export("json") == model.export("json")


def test_each_output_has_its_own_tree_rules_and_shap_values(fitted):
    model, X, y = fitted
    rules, values = pd.DataFrame(model.rules(X, y)), model.shap_values(X)
    for index, name in enumerate(y):
        own = model.output(index)
        assert_array_equal(own.predict(X), model.predict(X)[:, index])
        table = rules[rules.output == index]
        assert table.score @ table.support == pytest.approx(own.score(X, y[name]))
        if is_classifier(model):
            assert_allclose(
                values[index].sum(1) + model.expected_value_[index], own.predict_proba(X), atol=1e-12
            )
        else:
            assert_allclose(values[..., index].sum(1) + model.expected_value_[index], own.predict(X))
    assert model.split_candidates(X, y)["gain"].argmax() == model.tree_.feature[0]


def test_sql_c_onnx_and_json_agree_with_predict(fitted, tmp_path):
    import onnxruntime

    model, X, y = fitted
    expected, database = model.predict(X), sqlite3.connect(":memory:")
    X.to_sql("t", database)
    found = pd.read_sql(f"SELECT {model.export('sql')} FROM t", database)
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected, columns=y.columns), check_dtype=False)
    session = onnxruntime.InferenceSession(model.to_onnx().SerializeToString())
    assert_array_equal(session.run(None, {"X": X.to_numpy()})[0], expected)

    (tmp_path / "tree.c").write_text(model.export("c"))
    subprocess.run(
        ["cc", "-std=c99", "-Wall", "-Werror", "-shared", "-fPIC", "tree.c", "-o", "tree.so"],
        cwd=tmp_path,
        check=True,
    )
    predict = ctypes.CDLL(str(tmp_path / "tree.so")).predict
    predict.restype = ctypes.POINTER(ctypes.c_int32 if is_classifier(model) else ctypes.c_double)
    from_c = [predict(row.ctypes)[:3] for row in np.ascontiguousarray(X)]
    tree = json.loads(model.export("json"))
    assert from_c == [tree["nodes"][node]["prediction"] for node in model.apply(X)]
    names = {item["label"]: item["name"] for item in tree["classes"]}
    assert [[names.get(own, str(own)) for own in row] for row in from_c] == expected.astype(str).tolist()


def test_texts_name_each_output():
    y = pd.DataFrame({"size": ["S", "S", "M", "L", "L"], "sold": ["no", "no", "no", "yes", "yes"]})
    model = DecisionTreeClassifier(max_depth=1).fit(pd.DataFrame({"price": [1, 2, 3, 4, 5]}), y)
    assert model.export().splitlines()[:2] == [
        "[size, sold] (5 rows)",
        "|   price <= 3.5: [S, no] (3 rows; size, 66.7% correct [M: 1, S: 2]; sold, 100% correct)",
    ]
    assert "then [size, sold] = [L, yes]" in model.export("rules")
    assert "size: S (M: 1, S: 2)\\nsold: no" in model.export("dot")
    assert model.explain(pd.DataFrame({"price": [9]}))[0].startswith("[size, sold] = [L, yes] (2 rows;")


@pytest.mark.parametrize(
    "params",
    [
        {"algorithm": "ID3"},
        {"algorithm": "C4.5"},
        {"monotonic_cst": [1, 0, 0, 0, 0]},
        {"cost_matrix": [[0, 1], [1, 0]]},
        {"guide_rows": 2},
    ],
    ids=str,
)
def test_what_takes_one_output_says_so(params):
    [(name, value)] = params.items()
    with pytest.raises(
        ValueError, match=f"{value if name == 'algorithm' else name} takes one output, but y has 3"
    ):
        DecisionTreeClassifier(**params).fit(*problem("gini", 20))


def test_faults_name_their_place(fitted):
    model, X, y = fitted
    with pytest.raises(ValueError, match="y_val has 2 outputs, but the tree has 3"):
        clone(model).fit(X, y, X_val=X, y_val=y.iloc[:, :2])
    with pytest.raises(ValueError, match="x has 400 rows, but y has 399"):
        clone(model).fit(X, y[1:])
    with pytest.raises(ValueError, match="at row 7"):
        clone(model).fit(X, y.mask((y.index == 7)[:, None] & [False, True, False]))

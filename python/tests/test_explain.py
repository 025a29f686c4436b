"""Explanations, rules and SHAP values, against pandas, scikit-learn and the shap package."""

import numpy as np
import pandas as pd
import pytest
from sklearn import tree as peers
from sklearn.datasets import load_diabetes, load_digits
from sklearn.exceptions import NotFittedError

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor, plot_pruning_table

SIZES = pd.CategoricalDtype(["S", "M", "L", "XL"], ordered=True)


def loans(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(10, 90, rows) * 1000.0),
            "job": rng.choice(["clerk", "cook", "nurse", "smith", "tailor"], rows),
            "size": pd.Series(rng.choice(SIZES.categories, rows)).astype(SIZES),
            "applied": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 90, rows), "D"),
        }
    )
    risk = (X.income < 40_000) * 1.0 + X.job.isin(["cook"]) + (X["size"] > "M") + (X.applied > "2024-03-01")
    return X, risk + rng.normal(0, 0.4, rows)


def stump(column, y):
    return DecisionTreeClassifier().fit(pd.DataFrame({"x": column}), y)


def reasons(tree, column):
    return [text.splitlines()[1].strip() for text in tree.explain(pd.DataFrame({"x": column}))]


def test_an_explanation_has_the_outcome_the_values_and_merged_conditions():
    X = pd.DataFrame({"age": [20, 30, 40, 50, 60, 70], "unused": 1})
    tree = DecisionTreeClassifier().fit(X, pd.Series(["no", "no", "yes", "yes", "no", "no"], name="repaid"))
    node = tree.apply(X)[2]
    expected = f"repaid = yes (2 rows, 100% correct) at node {node}, because\n  age is 40, so 35 < age <= 55"
    assert tree.explain(X)[2] == expected
    assert tree.explain(X[["unused", "age"]]) == tree.explain(X)


@pytest.mark.filterwarnings("ignore:most rows")
def test_values_are_shown_as_they_were_given():
    y = [0, 0, 0, 1]
    assert reasons(stump(["High", "High", "High", "Low"], y), ["low", "pilot, retired", None]) == [
        "x is low, so x = Low",
        'x is "pilot, retired" (unseen), so x != Low',
        "x is missing, which goes with x != Low",
    ]
    assert reasons(stump(pd.Series(["S", "S", "M", "L"], dtype=SIZES), y), ["XL", "XXL"]) == [
        "x is XL, so x > M",
        "x is XXL (unseen), which goes with x <= M",
    ]
    days = pd.to_datetime(["2024-03-01", "2024-03-02", "2024-03-04", "2024-03-06"])
    assert reasons(stump(days, y), pd.to_datetime(["2024-04-01 09:30"])) == [
        "x is 2024-04-01 09:30:00, so x > 2024-03-05"
    ]
    assert reasons(stump([True, True, True, False], y), [False]) == ["x is False, so x = False"]
    halves = stump([0.0, 0.0, 0.0, 0.2], y)
    assert reasons(halves, np.float32([0.3, 0.1])) == [
        "x is 0.3, so x > 0.1",
        "x is 0.10000000149011612, so x > 0.1",
    ]


@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_frames_explain_alike(library):
    module = pytest.importorskip(library)
    X, risk = loans(300)
    tree = DecisionTreeClassifier(max_depth=5).fit(X, risk > 1.5)
    X.loc[:20, "job"] = "pilot"
    other = module.from_pandas(X) if library == "polars" else module.table(X)
    assert tree.explain(other) == tree.explain(X)
    assert any("job is pilot (unseen)" in text for text in tree.explain(other))
    np.testing.assert_array_equal(tree.shap_values(other), tree.shap_values(X))


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c4.5"])
def test_a_classifiers_rules_count_as_pandas_does(algorithm):
    (X, risk), (new, new_risk) = loans(500), loans(400, 1)
    y, truth = np.where(risk > 1.5, "bad", "good"), np.where(new_risk > 1.5, "bad", "good")
    new.loc[:30, "job"], truth[:3] = "pilot", "lost"
    tree = DecisionTreeClassifier(algorithm, max_depth=4, class_weight="balanced").fit(X, y)
    for table, rows, labels in [(tree.rules(), X, y), (tree.rules(new, truth), new, truth)]:
        rules = pd.DataFrame(table).set_index("node")
        ends = pd.DataFrame({"node": tree.apply(rows), "predicted": tree.predict(rows)})
        groups = ends.assign(right=ends.predicted == labels).groupby("node")
        met = rules[rules.rows > 0].sort_index()
        assert met.rows.to_dict() == groups.size().to_dict()
        assert met.prediction.to_dict() == groups.predicted.first().to_dict()
        np.testing.assert_allclose(met.score, groups.right.mean())
        np.testing.assert_allclose(met.lift, met.score / [np.mean(labels == own) for own in met.prediction])
        assert rules.score[rules.rows == 0].isna().all()
    counted = tree.rules(new)
    assert list(counted["rows"]) == list(rules.rows) and np.isnan(counted["score"]).all()


def test_a_regressors_rules_average_to_its_score():
    (X, y), (new, truth) = loans(500), loans(400, 1)
    tree = DecisionTreeRegressor(max_depth=3, shrinkage=20).fit(X, y)
    weights = np.arange(400) % 3
    for table, rows, values, weight in [
        (tree.rules(), X, y, None),
        (tree.rules(new, truth, weights), new, truth, weights),
    ]:
        rules = pd.DataFrame(table).set_index("node").sort_index()
        average = np.average(rules.weighted_score, weights=rules.weight)
        assert average == pytest.approx(tree.score(rows, values, sample_weight=weight))
        present = values if weight is None else values[weight > 0]
        means = present.groupby(tree.apply(rows)[present.index]).mean()
        np.testing.assert_allclose(rules["mean"], means)
        np.testing.assert_allclose(rules.lift, means / present.mean())
        np.testing.assert_array_equal(rules.prediction[tree.apply(rows)], tree.predict(rows))


@pytest.mark.parametrize(
    ("estimator", "load"), [(DecisionTreeClassifier, load_digits), (DecisionTreeRegressor, load_diabetes)]
)
@pytest.mark.parametrize("settings", [{}, {"max_depth": 5, "shrinkage": 10.0}])
def test_shap_values_are_the_shap_packages(estimator, load, settings):
    shap = pytest.importorskip("shap")
    X, y = load(return_X_y=True)
    X = X.astype(np.float32)
    tree = estimator(**settings).fit(X, y, sample_weight=1 + np.arange(len(y)) % 3)
    peer = shap.TreeExplainer(tree.to_sklearn())
    values, expected = tree.shap_values(X[:100]), peer.shap_values(X[:100])
    assert values.shape == expected.shape and tree.expected_value_.shape == np.shape(peer.expected_value)
    np.testing.assert_allclose(values, expected, atol=1e-9)
    np.testing.assert_allclose(tree.expected_value_, peer.expected_value)


@pytest.mark.parametrize("algorithm", ["cart", "id3", "c4.5", "auto"])
def test_shap_values_of_a_frame_add_up_on_any_threads(algorithm):
    (X, risk), (new, _) = loans(1000), loans(20_000, 1)
    new.loc[:30, "job"] = "pilot"
    tree = DecisionTreeClassifier(algorithm, n_jobs=1).fit(X, np.digitize(risk, [1, 2]))
    values = tree.shap_values(new)
    np.testing.assert_allclose(values.sum(1) + tree.expected_value_, tree.predict_proba(new), atol=1e-12)
    np.testing.assert_array_equal(tree.set_params(n_jobs=3).shap_values(new), values)


def test_a_pruning_table_has_the_trees_that_its_alphas_give():
    X, y = loans(300)
    table = pd.DataFrame(DecisionTreeRegressor(max_depth=4).pruning_table(X, y))
    assert list(table) == ["alpha", "leaves", "train_score", "cv_score", "cv_std_error"]
    for step in table.itertuples():
        tree = DecisionTreeRegressor(max_depth=4, ccp_alpha=step.alpha).fit(X, y)
        assert (tree.get_n_leaves(), tree.score(X, y)) == (step.leaves, pytest.approx(step.train_score))
    with pytest.raises(ValueError, match="folds is -1"):
        DecisionTreeRegressor().pruning_table(X, y, folds=-1)


def test_the_plot_marks_the_smallest_tree_within_a_standard_error():
    figure = pytest.importorskip("matplotlib.figure").Figure()
    table = {"alpha": [0, 0.1, 0.2, 0.3], "leaves": [9, 5, 3, 1], "train_score": [1, 0.9, 0.85, 0.5]}
    table |= {"cv_score": [0.7, 0.8, 0.78, 0.5], "cv_std_error": [0.03] * 4}
    ax = plot_pruning_table(table, figure.subplots())
    assert ax.lines[-1].get_xydata().tolist() == [[3, 0.78]]
    for least, limit, shown in [(0.2, 0.3, "0.2"), (0.20004, 0.3, "0.201"), (0.20004, 0.2002, "0.2001")]:
        ax = plot_pruning_table(table | {"alpha": [0, 0.1, least, limit]}, figure.subplots())
        assert ax.lines[-1].get_label() == f"3 leaves, at alpha {shown}"


def test_an_identifier_may_be_left_out_of_later_frames():
    X, risk = loans(300)
    named = X.assign(id=[f"L-{row}" for row in range(300)])[["id", *X]]
    tree = DecisionTreeRegressor(max_depth=4).fit(named, risk)
    assert tree.explain(X) == tree.explain(named)
    np.testing.assert_array_equal(tree.predict(X), tree.predict(named))
    np.testing.assert_array_equal(tree.shap_values(X), tree.shap_values(named))
    with pytest.raises(ValueError, match=r"X\.iloc\[\[i\]\]"):
        tree.explain(X.iloc[0])


def test_split_candidates_are_scikit_learns_stumps_at_any_node():
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    tree = DecisionTreeRegressor(max_depth=2).fit(X, y)
    for node in range(tree.tree_.node_count):
        rows = tree.decision_path(X)[:, node].toarray().ravel() > 0
        table = tree.split_candidates(X, y, node)
        assert list(table["column"]) == list(X)
        for name, gain in zip(X, table["gain"], strict=True):
            peer = peers.DecisionTreeRegressor(max_depth=1).fit(X.loc[rows, [name]], y[rows])
            assert gain == pytest.approx(peer.score(X.loc[rows, [name]], y[rows]) * y[rows].var(ddof=0))
    with pytest.raises(ValueError, match="7 nodes"):
        tree.split_candidates(X, y, 7)


def test_bad_calls_are_named():
    X, y = np.arange(8.0).reshape(4, 2), [0, 0, 1, 1]
    tree = DecisionTreeClassifier()
    assert not hasattr(tree, "expected_value_")
    for call in (tree.explain, tree.rules, tree.shap_values):
        with pytest.raises(NotFittedError):
            call(X)
    tree.fit(X, y)
    for call in (tree.explain, tree.rules, tree.shap_values):
        with pytest.raises(ValueError, match="infinite"):
            call(np.full((2, 2), np.inf))
        with pytest.raises(ValueError, match="1 features"):
            call(X[:, :1])
    with pytest.raises(ValueError, match="y has 3"):
        tree.rules(X, y[:3])
    with pytest.raises(ValueError, match="y only with X"):
        tree.rules(y=y)

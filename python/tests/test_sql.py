"""The SQL export, run in three databases."""

import itertools
import json

import databases
import numpy as np
import pandas as pd
import pytest
import random_trees

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor

MAX_NESTING = 13


@pytest.fixture(
    scope="module", params=["sqlite", "duck", pytest.param("postgres", marks=pytest.mark.postgres)]
)
def database(request):
    with getattr(databases, request.param)() as opened:
        yield opened


def assert_agrees(database, tree, X, **options):
    assert database.answers(tree.export("sql"), X, **options) == tree.predict(X).tolist()


@pytest.mark.filterwarnings("ignore:.*never saw")
@pytest.mark.parametrize("seed", random_trees.SEEDS)
def test_random_trees(database, seed):
    assert_agrees(database, *random_trees.fitted(seed))


@pytest.mark.filterwarnings("ignore:.*never saw")
def test_the_random_trees_have_every_kind_of_split():
    found, stopped = set(), 0
    for tree, X in map(random_trees.fitted, random_trees.SEEDS):
        model = json.loads(tree.export("json"))
        splits = [node["split"] for node in model["nodes"] if "split" in node]
        found |= {(model["columns"][split["column"]]["kind"], split["test"]) for split in splits}
        stopped += sum("split" in model["nodes"][node] for node in tree.apply(X))
    kinds = ["numeric", "ordered", "datetime", "instant", "time_of_day", "duration"]
    assert found >= set(itertools.product(kinds, ["threshold", "present"]))
    assert found >= {("categorical", test) for test in ("categories", "subsets", "present")}
    assert found >= {(kind, "intervals") for kind in kinds[:3]}
    assert stopped > 100


def test_doubles_of_every_size(database):
    assert_agrees(database, *random_trees.doubles())


def test_answers_keep_every_bit(database):
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame({"x": np.arange(3000)}), rng.random(3000) * 10.0 ** rng.integers(-3, 5, 3000)
    assert_agrees(database, DecisionTreeRegressor().fit(X, y), X)


def test_a_deep_chain(database):
    assert_agrees(database, *random_trees.chain(3000))


@pytest.mark.parametrize(("categories", "rows"), [(60, 3000), (3000, 6000)])
def test_long_lists(database, categories, rows):
    assert_agrees(database, *random_trees.long_lists(categories, rows))


def test_one_leaf(database):
    X = pd.DataFrame({"x": [1.0, 1.0]})
    assert_agrees(database, DecisionTreeClassifier().fit(X, ["it's", "it's"]), X)
    assert_agrees(database, DecisionTreeRegressor().fit(X, [0.1, 0.2]), X)


def test_a_frame_of_floats_and_booleans(database):
    X = pd.DataFrame({"x": [0.5, 0.5, 1.5, 1.5], "flag": [True, False] * 2})
    for columns in (X, X[["flag"]]):
        assert_agrees(database, DecisionTreeClassifier().fit(columns, [0, 1, 2, 3]), columns)


def test_columns_of_other_types(database):
    days = pd.date_range("2024-03-01", periods=8)
    for values, stored, kind in [
        (days, days.date, "DATE"),
        (days + pd.Timedelta(hours=23), (days + pd.Timedelta(hours=23)).strftime("%Y-%m-%dT%H:%M"), "TEXT"),
        (np.arange(8) / 10, np.arange(8) / 10, "DECIMAL(4, 2)"),
        (pd.Categorical(range(8), ordered=True), np.arange(8.0), "DOUBLE PRECISION"),
    ]:
        X = pd.DataFrame({"x": values})
        tree = DecisionTreeClassifier().fit(X.iloc[[0, 2, 3, 5, 6]], range(5))
        answers = database.answers(tree.export("sql"), pd.DataFrame({"x": stored}), {"x": kind})
        assert answers == tree.predict(X).tolist(), kind


def full_tree(depth):
    """Each level tests a date, whose condition is the one that nests deepest."""
    bits = np.array(list(itertools.product([0, 1], repeat=depth)))
    X = pd.DataFrame({f"d{level}": pd.to_datetime(bits[:, level], unit="D") for level in range(depth)})
    return DecisionTreeRegressor().fit(X, np.arange(len(X))), X


def test_the_deepest_nesting_runs_inside_a_query(database):
    tree, X = full_tree(MAX_NESTING)
    assert_agrees(
        database, tree, X[::41], query="SELECT y FROM (SELECT position, {} AS y FROM t) u ORDER BY position"
    )


def test_deeper_nesting_is_refused():
    with pytest.raises(ValueError, match=f"too deep for SQL.* {MAX_NESTING + 1} deep.*SQLite"):
        full_tree(MAX_NESTING + 1)[0].export("sql")


def test_names_that_a_database_would_confuse_are_refused():
    tree = DecisionTreeClassifier().fit(pd.DataFrame({"Age": [1, 1], "age": [1, 2]}), [0, 1])
    with pytest.raises(ValueError, match='"Age" and "age"'):
        tree.export("sql")
    assert '"b"' in tree.export("sql", feature_names=["a", "b"])

"""`to_onnx`, run in onnxruntime."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import random_trees
from numpy.testing import assert_array_equal

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor


def as_doubles(column):
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    elif column.name == "clock":
        column = pd.to_timedelta(column.map(str, na_action="ignore"))
    if column.dtype.kind == "m":
        return (column.dt.floor("s").dt.total_seconds() + column.dt.microseconds / 1e6).to_numpy()
    return np.zeros(len(column)) if column.name == "value" else column.to_numpy(float, na_value=np.nan)


def assert_agrees(tree, X):
    model = tree.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    feed = {}
    for given in session.get_inputs():
        if given.name == "X":
            feed["X"] = np.column_stack([as_doubles(X[name]) for name in X])
        elif given.type == "tensor(string)":
            feed[given.name] = np.array([[str(cell)] for cell in X[given.name].astype(object)], object)
        else:
            feed[given.name] = as_doubles(X[given.name])[:, None]
    answers = session.run(None, feed)
    assert answers[0].tolist() == tree.predict(X).tolist()
    if hasattr(tree, "classes_"):
        assert_array_equal(answers[1], tree.predict_proba(X), strict=True)


@pytest.mark.filterwarnings("ignore:.*never saw")
@pytest.mark.parametrize("seed", random_trees.SEEDS)
def test_random_trees(seed):
    assert_agrees(*random_trees.fitted(seed))


def test_doubles_of_every_size():
    assert_agrees(*random_trees.doubles())


def test_a_deep_chain():
    assert_agrees(*random_trees.chain(3000))


@pytest.mark.parametrize(("categories", "rows"), [(20, 1000), (60, 3000), (3000, 6000)])
def test_long_lists(categories, rows):
    assert_agrees(*random_trees.long_lists(categories, rows))


@pytest.mark.filterwarnings("ignore:.*never saw")
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_a_number_near_a_code_is_not_that_code(algorithm):
    X = pd.DataFrame({"x": np.arange(1.0, 9)})
    tree = DecisionTreeClassifier(algorithm, categorical_features=["x"]).fit(X, X.x % 3 == 1)
    assert_agrees(tree, pd.DataFrame({"x": [*np.arange(-40, 80, 0.5), np.nan, 1e300, -0.0, 2.0**32 + 1]}))


def test_one_leaf():
    X = pd.DataFrame({"x": [1.0, 1.0]})
    assert_agrees(DecisionTreeClassifier().fit(X, ["a", "a"]), X)
    assert_agrees(DecisionTreeRegressor().fit(X, [0.1, 0.2]), X)


def test_the_names_of_inputs_and_outputs(shop, iris):
    def names(model):
        return [[value.name for value in values] for values in (model.graph.input, model.graph.output)]

    assert names(DecisionTreeRegressor().fit(*iris).to_onnx()) == [["X"], ["value"]]
    tree, given = DecisionTreeClassifier().fit(*shop), ["X", "label", "label_", "nodes", "codes_1"]
    assert names(tree.to_onnx()) == [list(shop[0]), ["label", "probabilities"]]
    assert names(tree.to_onnx(feature_names=given)) == [given, ["label__", "probabilities"]]
    onnx.checker.check_model(tree.to_onnx(feature_names=given), full_check=True)
    with pytest.raises(ValueError, match="columns 0 and 1"):
        tree.to_onnx(feature_names=list("aabcd"))

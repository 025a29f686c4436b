"""Tables and labels in the forms that people have them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor


def packed(X):
    """The same cells, one byte out of alignment."""
    records = np.zeros(len(X), [("flag", "u1"), ("cells", X.dtype, X.shape[1])])
    records["cells"] = X
    return records["cells"]


VIEWS = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda X: X.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "frame": pd.DataFrame,
}
COPIES = {
    "unaligned": packed,
    "swapped": lambda X: X.astype(X.dtype.newbyteorder()),
    "list": np.ndarray.tolist,
    "objects": lambda X: X.astype(object),
    "int64": lambda X: X.astype("int64"),
    "int8": lambda X: X.astype("int8"),
    "float16": lambda X: X.astype("float16"),
    "nullable": lambda X: pd.DataFrame(X).astype("Int32"),
    "csr": scipy.sparse.csr_array,
    "coo": scipy.sparse.coo_matrix,
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("form", VIEWS | COPIES)
def test_every_form_gives_the_same_tree(noisy, form, dtype):
    X, y = (noisy[0] * 10).round().astype(dtype), noisy[1]
    other = (VIEWS | COPIES)[form](X)
    plain, tree = DecisionTreeClassifier().fit(X, y), DecisionTreeClassifier().fit(other, y)
    assert_array_equal(tree.tree_.threshold, plain.tree_.threshold)
    assert_array_equal(tree.predict_proba(other), plain.predict_proba(X))
    assert_array_equal(tree.apply(other), plain.apply(X))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("form", VIEWS)
def test_floats_are_read_in_place(form, dtype):
    X = np.random.default_rng(0).random((4000, 100)).astype(dtype)
    y, view = X[:, 0] > 0.5, VIEWS[form](X)
    tracemalloc.start()
    predicted = DecisionTreeClassifier().fit(view, y).predict(view)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert_array_equal(predicted, y)


def test_a_broadcast_row_is_predicted(iris):
    X, y = iris
    assert_array_equal(DecisionTreeClassifier().fit(X, y).predict(np.broadcast_to(X[-1], (5, 4))), [2] * 5)


@pytest.mark.parametrize("dtype", ["float64", "int64", "int32"])
def test_large_values_are_not_narrowed(dtype):
    X = np.arange(1700000001, 1700000005, dtype=dtype)[:, None]
    assert DecisionTreeClassifier().fit(X, [0, 0, 1, 1]).tree_.threshold[0] == 1700000002.5


@pytest.mark.parametrize(
    "X",
    [
        [[1], [2], [None], [np.nan]],
        pd.DataFrame({"x": pd.array([1, 2, None, None], "Int64")}),
        pd.DataFrame({"x": [1, 2, pd.NA, None]}, dtype=object),
        pd.DataFrame({"x": ["a", "b", None, np.nan]}),
        pd.DataFrame({"x": pd.array([True, False, None, None], "boolean")}),
        np.ma.array([[1], [2], [1], [2]], mask=[0, 0, 1, 1]),
    ],
)
def test_missing_values(X):
    tree = DecisionTreeRegressor().fit(X, [0, 0, 7, 7])
    assert (tree.predict(X).tolist(), tree.get_n_leaves()) == ([0, 0, 7, 7], 2)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "auto"])
def test_columns_and_categories_are_matched_by_name(shop, algorithm):
    X, y = shop
    tree = DecisionTreeClassifier(algorithm).fit(X, y)
    assert tree.score(X, y) > 0.98
    assert list(tree.feature_names_in_) == list(X.columns)
    recoded = X.assign(colour=X.colour.cat.reorder_categories(["灰", "red", "blue", "green"]))
    for other in [X[X.columns[::-1]], recoded, X.astype(object), X.astype({"colour": "string"})]:
        assert_array_equal(tree.apply(other), tree.apply(X))
    blue = (X.colour == "blue").to_numpy()
    assert_array_equal(tree.apply(X[blue].astype({"colour": str})), tree.apply(X)[blue])
    with pytest.warns(UserWarning, match="feature names"):
        assert_array_equal(tree.apply(X.to_numpy()), tree.apply(X))


def test_an_unseen_category_takes_the_larger_side():
    tree = DecisionTreeRegressor().fit(pd.DataFrame({"c": list("bbbac")}), [5, 5, 5, 8, 8])
    assert tree.predict(pd.DataFrame({"c": ["new", "a"]})).tolist() == [5, 8]


def test_whole_categories_match_as_floats():
    tree = DecisionTreeClassifier().fit(pd.DataFrame({"c": pd.Categorical([10, 10, 20, 30])}), [0, 0, 1, 0])
    assert tree.predict(pd.DataFrame({"c": [20.0, 30.0, np.nan]})).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("texts", "values"),
    [(["TRUE", "FALSE"], [True, False]), (["1.50", "02"], [1.5, 2]), ([True, False], [1, 0])],
)
def test_categories_match_the_values_that_they_spell(texts, values):
    tree = DecisionTreeClassifier().fit(pd.DataFrame({"c": texts}), ["first", "second"])
    assert tree.predict(pd.DataFrame({"c": values})).tolist() == ["first", "second"]


@pytest.mark.parametrize("listed", [[1], np.array([1]), ["code"], [False, True]], ids=str)
def test_categorical_features(listed):
    X = pd.DataFrame({"flat": 0.0, "code": np.arange(300).repeat(2)})
    tree = DecisionTreeClassifier(categorical_features=listed).fit(X, X.code % 3 == 0)
    assert (tree.get_n_leaves(), tree.score(X, X.code % 3 == 0)) == (2, 1)


def test_lists_with_text():
    rows = [["sun", 30], ["rain", 12], ["fog", 31], [np.nan, 13]]
    tree = DecisionTreeClassifier(categorical_features=[0]).fit(rows, ["out", "in", "in", "out"])
    assert tree.predict(rows).tolist() == ["out", "in", "in", "out"]
    assert DecisionTreeClassifier().fit(rows, ["out", "in", "in", "out"]).export() == tree.export()


def test_wrong_columns_are_refused(shop):
    X, y = shop
    tree = DecisionTreeClassifier().fit(X, y)
    for other, message in [
        (X.drop(columns="city"), r"4 columns .* expects 5.*missing: \['city'\]"),
        (X.assign(more=1), r"6 columns .* expects 5; unseen: \['more'\]"),
        (X.assign(colour=X.colour.cat.codes), 'column "colour" holds numbers'),
        (X.assign(price="dear"), 'column "price", row 0: "dear"'),
        (X.assign(price=np.inf), "infinite"),
    ]:
        with pytest.raises(ValueError, match=message):
            tree.predict(other)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [2], [3]], [0, 1], "3 rows.* 2"),
        ([[1], [np.inf]], [0, 1], "infinite.* row 1"),
        ([[1], [2]], [0, np.nan], "NaN.* row 1"),
        ([[1], [2]], ["a", np.nan], "NaN.* row 1"),
        ([[1], [2]], pd.Series(["a", None]), "NaN.* row 1"),
        ([[1], [2]], pd.Series([1, None], dtype="Int64"), "NaN.* row 1"),
        ([[1], [2]], [0.5, 1], "continuous"),
        ([[1], [2]], np.array(["a", 1], object), "Unknown label type"),
        ([[1], [2]], [[[0, 1]], [[1, 0]]], "2d array of outputs"),
    ],
)
def test_bad_input_names_its_cause(X, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        DecisionTreeClassifier().fit(X, y)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([0, 0], "zero"), ([1, -1], "row 1"), ([np.nan, 1], "row 0"), ([1], "2 rows"), ([1, 1, 1], "2 rows")],
)
def test_bad_weights(weights, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeClassifier().fit([[1], [2]], [0, 1], sample_weight=weights)

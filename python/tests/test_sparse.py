"""SciPy's sparse matrices give what their dense forms do."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal, assert_equal

from cdtree import DecisionTreeClassifier, DecisionTreeRegressor


def untidy(kind, dtype, index=np.int32, rows=120, columns=9):
    """Unsorted, with repeated cells, stored zeros, and where the type has them, negative values and NaN."""
    rng = np.random.default_rng(0)
    lines, width = (rows, columns) if "csr" in kind.__name__ else (columns, rows)
    offsets = np.sort(np.r_[0, rng.integers(400, size=lines - 1), 400])
    values = rng.choice([-100, -3, 0, 1, 2, 100], 400).astype(dtype)
    if values.dtype.kind == "f":
        values[::40] = np.nan
    X = kind((values, rng.integers(width, size=400), offsets), (rows, columns))
    X.indices, X.indptr = X.indices.astype(index), X.indptr.astype(index)
    return X, rng.integers(3, size=rows)


@pytest.mark.parametrize("kind", [sp.csr_matrix, sp.csr_array, sp.csc_matrix, sp.csc_array])
@pytest.mark.parametrize("index", [np.int32, np.int64])
@pytest.mark.parametrize("dtype", ["f4", "f8", "g", "bool", "i1", "u1", "i2", "i4", "u4", "i8"])
def test_every_type_gives_the_dense_tree(kind, index, dtype):
    X, y = untidy(kind, dtype, index)
    before, dense = pickle.dumps((X.data, X.indices, X.indptr)), X.toarray()
    tree, expected = DecisionTreeClassifier().fit(X, y), DecisionTreeClassifier().fit(dense, y)
    assert tree.export("json") == expected.export("json")
    assert_array_equal(tree.predict_proba(X), expected.predict_proba(dense))
    assert pickle.dumps((X.data, X.indices, X.indptr)) == before


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_every_call_takes_every_format(form):
    X, y = untidy(sp.csr_array, float)
    dense, X = X.toarray(), sp.csr_array(X.toarray()).asformat(form)

    def calls(X):
        tree = DecisionTreeRegressor(max_depth=5, categorical_features=[2]).fit(X, y)
        pruned = DecisionTreeClassifier("c4.5").fit(X, y, X_val=X, y_val=y[::-1])
        answers = [
            call(X) for call in (tree.predict, tree.apply, tree.explain, tree.shap_values, pruned.apply)
        ]
        tables = [call(X, y) for call in (tree.rules, tree.pruning_table, tree.split_candidates, tree.score)]
        return answers, tables, tree.decision_path(X).toarray(), tree.tree_.apply(X)

    assert_equal(calls(X), calls(dense))


def test_a_tree_from_a_frame_reads_sparse_rows():
    frame = pd.get_dummies(pd.Series(list("abcabca")))
    tree = DecisionTreeClassifier().fit(frame, list("abcabca"))
    with pytest.warns(UserWarning, match="feature names"):
        assert tree.predict(sp.csr_array(frame.to_numpy())).tolist() == list("abcabca")


@pytest.mark.parametrize("form", ["csr", "csc"])
def test_a_table_too_large_to_be_dense(form):
    rows, rng = np.arange(50_000), np.random.default_rng(0)
    y = rng.integers(4, size=len(rows))
    columns = np.r_[y, rng.integers(4, 10**6, size=len(rows))]
    X = sp.coo_array((np.ones(len(columns)), (np.r_[rows, rows], columns)), (len(rows), 10**6)).asformat(form)
    tree = DecisionTreeClassifier().fit(X, y)
    assert tree.get_n_leaves() == 4
    assert_array_equal(tree.predict(X), y)


def changed(name, values):
    X = sp.csr_array([[1.0, 0], [0, 2]])
    setattr(X, name, np.array(values))
    return X


@pytest.mark.parametrize(
    ("X", "settings", "message"),
    [
        (changed("indices", [0, 2]), {}, "row 1 .* column 2"),
        (changed("indices", [0]), {}, "1 indices and 2 values"),
        (changed("indptr", [0, 9, 2]), {}, "offset 1 .* is 9"),
        (changed("indptr", [0, 2]), {}, "needs 3 offsets"),
        (changed("data", [1, np.inf]), {}, "infinite.* row 1, column 1"),
        (changed("data", [1, 1j]), {}, "Complex"),
        (sp.csr_array([[2**60], [2**60 + 1]]), {}, "cannot tell apart"),
        (sp.csr_array([[1], [2]]), {"categorical_features": {0: [2, 1]}}, "levels.* sparse"),
        (sp.csr_array((2, 10**6)), {"guide_rows": 6}, "guide_rows.* sparse"),
        (sp.csr_array((2, 10**9)), {}, "limit"),
        (sp.csr_array((2, 0)), {}, "0 feature"),
    ],
)
def test_bad_input_names_its_cause(X, settings, message):
    with pytest.raises(ValueError, match=message):
        DecisionTreeClassifier(**settings).fit(X, [0, 1])


def test_auto_keeps_copies_of_sparse_rows_in_one_fold():
    rng = np.random.default_rng(0)
    X, y = (
        np.tile(rng.random((150, 8)) * (rng.random((150, 8)) < 0.5), (3, 1)),
        np.tile(rng.integers(2, size=150), 3),
    )
    sparse, dense = (
        DecisionTreeClassifier("auto", guide_rows=1, lookahead=1).fit(rows, y)
        for rows in (sp.csr_array(X), X)
    )
    assert sparse.best_score_ < 0.7
    assert sparse.export("json") == dense.export("json")

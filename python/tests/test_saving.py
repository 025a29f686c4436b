"""Labels, names and settings through fit, the model file and pickle."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import cdtree
from cdtree import DecisionTreeClassifier, DecisionTreeRegressor


@pytest.fixture(params=["file", "pickle", "deepcopy"])
def restore(request, tmp_path):
    def through_file(tree):
        tree.save(tmp_path / "树.json")
        return cdtree.load(tmp_path / "树.json")

    ways = {"file": through_file, "pickle": lambda tree: pickle.loads(pickle.dumps(tree))}
    return ways.get(request.param, copy.deepcopy)


@pytest.mark.parametrize(
    "y",
    [
        [12, -7, 2000000000],
        [2**62 + 1, -1, 2**62],
        np.array([2**64 - 1, 0, 5], "uint64"),
        np.array([3, 1, 2], "uint8"),
        [3.0, 1.0, -2.0],
        [1e15, 1.0, 2.0],
        [True, False, True],
        ["True", "False", "True"],
        ["10", "9", "1"],
        ["好", "", 'two\n"lines"'],
        ["a", "dtype=bool", "b"],
        pd.Series(["b", "c", "a"]),
        pd.Series(pd.Categorical(["b", "c", "a"], ["z", "c", "b", "a"])),
        pd.Series([30, 10, 20], dtype="category"),
        pd.Series([30, 10, 20], dtype="Int64"),
        pd.Series([True, False, True], dtype="boolean"),
        [b"b", b"a", "好".encode()],
        np.array([b"b", b"\xff", b"a"]),
        pd.cut(pd.Series([25, 3, 14]), [0, 5, 20, 30]),
        pd.cut([2.5, 0.3, 1.4], 3, right=False),
        pd.cut(pd.Series(pd.date_range("2024", periods=3)), 3),
    ],
    ids=lambda y: repr(list(y)),
)
def test_labels_come_back(y, restore):
    X, labels = [[0], [1], [2]], np.asarray(y).tolist()
    tree = DecisionTreeClassifier().fit(X, y)
    for each in (tree, restore(tree)):
        predicted = each.predict(X).tolist()
        assert predicted == labels
        assert type(predicted[0]) is type(labels[0])
        assert each.score(X, y) == 1
        assert each.classes_.tolist() == sorted(set(labels))
        assert each.classes_[each.predict_proba(X).argmax(axis=1)].tolist() == labels


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "cart", "auto"])
def test_a_classifier_keeps_its_names_and_predictions(shop, algorithm, restore):
    X, y = shop
    tree = DecisionTreeClassifier(algorithm).fit(X, y)
    restored = restore(tree)
    other = X[X.columns[::-1]].assign(colour=["pink", "red", None] * 200)
    assert_array_equal(restored.predict_proba(other), tree.predict_proba(other))
    assert_array_equal(restored.feature_names_in_, tree.feature_names_in_)
    assert restored.export("json") == tree.export("json")
    assert getattr(restored, "best_params_", None) == getattr(tree, "best_params_", None)


def test_a_regressor_keeps_its_predictions(noisy, restore):
    X, y = noisy[0][:, 1:], noisy[0][:, 0]
    tree = DecisionTreeRegressor(shrinkage=5).fit(X, y)
    restored = restore(tree)
    assert type(restored) is DecisionTreeRegressor
    assert not hasattr(restored, "feature_names_in_")
    assert_array_equal(restored.predict(X + 0.01), tree.predict(X + 0.01))


@pytest.mark.parametrize(
    "params",
    [
        {"criterion": "entropy", "max_depth": 4, "min_samples_leaf": 3, "class_weight": {"no": 2.0}},
        {"max_features": "sqrt", "random_state": 7, "max_leaf_nodes": 9, "ccp_alpha": 0.001},
        {"max_features": 0.5, "random_state": 7, "class_weight": "balanced", "fold_leaves": True},
        {"max_features": 2, "random_state": 1, "categorical_features": [3], "shrinkage": 2.0},
        {"algorithm": "id3", "max_bin": 3, "discretiser": "optimal", "min_info_gain": 0.01},
        {"algorithm": "c4.5", "confidence": None},
        {"algorithm": "c4.5", "subtree_raising": False},
    ],
    ids=str,
)
def test_a_restored_tree_refits_to_itself(noisy, params, restore):
    X, y = noisy[0].round(), np.array(["no", "yes"])[noisy[1]]
    tree = DecisionTreeClassifier(**params).fit(X, y)
    restored = restore(tree)
    assert restored.get_params() == tree.get_params()
    assert restored.fit(X, y).export("json") == tree.export("json")


def test_a_very_deep_tree(restore):
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    tree = restore(DecisionTreeClassifier().fit(X, y))
    assert (tree.get_depth(), tree.score(X, y), tree.to_sklearn().score(X, y)) == (2999, 1, 1)
    assert tree.decision_path(X[-1:]).nnz == 3000


def test_bad_files(iris, tmp_path):
    tree = DecisionTreeClassifier().fit(*iris)
    with pytest.raises(OSError, match="absent"):
        cdtree.load(tmp_path / "absent")
    with pytest.raises(OSError, match="absent"):
        tree.save(tmp_path / "absent" / "tree")
    with pytest.raises(ValueError, match="NUL"):
        tree.save(f"{tmp_path}/tree\0.json")
    path = tmp_path / "tree"
    assert not path.exists()
    tree.save(str(path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="model"):
        cdtree.load(path)

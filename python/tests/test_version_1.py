"""Model files and pickles that release 0.1.0 wrote give what they gave then."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cdtree

FOLDER = Path(__file__).parent / "version_1"
INPUTS, EXPECTED = (json.loads((FOLDER / name).read_bytes()) for name in ("inputs.json", "expected.json"))


def rows(name):
    if name != "frame":
        return np.array(INPUTS[name]["cells"], float)
    types = {"price": float, "colour": "category", "city": object, "visits": "Int64"}
    return pd.DataFrame(INPUTS[name]["columns"]).astype(types)


def load(path):
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else cdtree.load(path)


def save(tree, path):
    if path.suffix == ".pickle":
        path.write_bytes(pickle.dumps(tree))
    else:
        tree.save(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("saved_again", [False, True], ids=["as saved", "saved again"])
@pytest.mark.parametrize(("form", "suffix"), [("file", ".cdtree"), ("pickle", ".pickle")])
@pytest.mark.parametrize("name", EXPECTED)
def test_it_answers_as_it_did(name, form, suffix, saved_again, tmp_path):
    tree = load(FOLDER / (name + suffix))
    if saved_again:
        save(tree, tmp_path / (name + suffix))
        tree = load(tmp_path / (name + suffix))
    case, then = EXPECTED[name], EXPECTED[name][form]
    X = rows(case["input"])

    predictions = tree.predict(X)
    assert (predictions.dtype.str, predictions.tolist()) == (then["dtype"], then["predictions"])
    assert tree.apply(X).tolist() == case["nodes"]
    if "classes" in then:
        assert (tree.classes_.dtype.str, tree.classes_.tolist()) == (then["dtype"], then["classes"])
        assert tree.predict_proba(X).tobytes() == np.array(case["probabilities"]).tobytes()

    params = type(tree)().get_params() | then["params"]
    if isinstance(params.get("class_weight"), list):
        params["class_weight"] = dict(params["class_weight"])
    assert tree.get_params() == params
    assert getattr(tree, "best_score_", None) == case["score"]
    assert list(getattr(tree, "feature_names_in_", [])) == list(getattr(X, "columns", []))
    assert json.loads(tree.export("json"))["target"] == case["target"]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_pickle_saves_a_file_with_its_labels(name, tmp_path):
    load(FOLDER / f"{name}.pickle").save(tmp_path / "tree")
    predictions = cdtree.load(tmp_path / "tree").predict(rows(EXPECTED[name]["input"]))
    assert predictions.tolist() == EXPECTED[name]["file"]["predictions"]

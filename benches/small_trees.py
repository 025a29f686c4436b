"""Measure small trees on the sets in ../shared/data, as docs/small-trees.md reports them.

pip install . scikit-learn pandas matplotlib pycontree

python benches/small_trees.py plot [FILE]   score against leaves, beside CART and the peers
python benches/small_trees.py optimal       training accuracy and time at depth 3, beside ConTree
python benches/small_trees.py seeds         the leaves that "auto" gives with ten seeds
python benches/small_trees.py example       the tree in the README
"""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn.tree
from sklearn.metrics import accuracy_score, r2_score

import cdtree

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PLOTTED = ["tic-tac-toe", "vehicle", "phoneme", "autompg"]
LEAVES = [4, 8, 16, 32, 64]
PEERS = {"weka": "s", "rpart": "^", "ydf": "D"}
CONTREE_SECONDS = 8


def records(name: str) -> Any:
    return pd.read_csv(DATA / name, sep="\t", index_col="name", keep_default_na=False)


def read(name: str) -> tuple[Any, Any, Any, str]:
    """X, y, each row's fold as in `make accuracy`, and the name of the estimators' class."""
    record = records("index.tsv").loc[name]
    frame = pd.read_csv(DATA / f"{name}.csv", keep_default_na=False, na_values=[""], low_memory=False)
    categorical = [frame.columns[int(index)] for index in record.categorical.split(",") if index]
    x = frame.iloc[:, :-1].astype(dict.fromkeys(categorical, "category"))
    folds = (np.arange(len(x)) * 2654435761 % 2**32) * 5 >> 32
    kind = "DecisionTreeRegressor" if record.task == "regression" else "DecisionTreeClassifier"
    return x, frame.iloc[:, -1].to_numpy(), folds, kind


def one_hot(x: Any) -> Any:
    x = pd.get_dummies(x).astype(float)
    return x.fillna(x.median()).fillna(0).to_numpy()


def cross_validate(tree: Any, x: Any, y: Any, folds: Any) -> tuple[float, float]:
    """The mean number of leaves, and the score of all the held-out predictions in percent."""
    predicted, leaves = y.copy() if hasattr(tree, "predict_proba") else np.zeros(len(y)), []
    for fold in range(5):
        predicted[folds == fold] = tree.fit(x[folds != fold], y[folds != fold]).predict(x[folds == fold])
        leaves.append(tree.get_n_leaves())
    score = accuracy_score if hasattr(tree, "predict_proba") else r2_score
    return float(np.mean(leaves)), 100 * score(y, predicted)


def plot(path: str = "docs/small-trees.png") -> None:
    figure, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
    for name, panel in zip(PLOTTED, panels.flat, strict=True):
        x, y, folds, kind = read(name)
        learners = [
            ('cdtree, "auto"', getattr(cdtree, kind)(algorithm="auto"), x, "o-"),
            ("cdtree, CART", getattr(cdtree, kind)(), x, ".-"),
            ("scikit-learn", getattr(sklearn.tree, kind)(random_state=0), one_hot(x), ":"),
        ]
        for label, tree, cells, style in learners:
            points = [cross_validate(tree.set_params(max_leaf_nodes=n), cells, y, folds) for n in LEAVES]
            panel.plot(*zip(*points, strict=True), style, label=label)
            print(name, label, *(f"{score:.2f} ({leaves:.0f})" for leaves, score in points), flush=True)
        published = records("accuracy.tsv").loc[name]
        for peer, marker in PEERS.items():
            panel.plot(published[f"{peer}_leaves"], published[peer], marker, label=f"{peer}, own size")
        score = "R², %" if kind == "DecisionTreeRegressor" else "accuracy, %"
        panel.set(title=name, xscale="log", xlabel="leaves", ylabel=score)
        panel.set_xticks([4, 16, 64, 256], ["4", "16", "64", "256"])
        panel.minorticks_off()
    figure.legend(*panel.get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    figure.savefig(path, dpi=90)


def optimal() -> None:
    from pycontree import ConTree

    trees = {
        "CART": cdtree.DecisionTreeClassifier(max_depth=3, n_jobs=1),
        **{
            f"lookahead={count}": cdtree.DecisionTreeClassifier(max_depth=3, lookahead=count, n_jobs=1)
            for count in (1, 8, 16)
        },
    }
    results = []
    for name in records("index.tsv").query("task == 'classification' and rows >= 500").index:
        frame, labels, folds, _ = read(name)
        x, y, is_training = one_hot(frame), pd.factorize(labels)[0], folds != 0
        for label, tree in {"ConTree": ConTree(max_depth=3, time_limit=CONTREE_SECONDS), **trees}.items():
            with warnings.catch_warnings(record=True) as timed_out:
                start = time.process_time()
                tree.fit(x[is_training], y[is_training])
                seconds = time.process_time() - start
            if timed_out:
                break
            is_right = 100 * (tree.predict(x) == y)
            results.append((label, is_right[is_training].mean(), is_right[~is_training].mean(), seconds))
    table = pd.DataFrame(results, columns=["tree", "training", "held out", "seconds"]).groupby("tree")
    print(table.mean().round(3), f"\nConTree finished {table.size().min()} sets")


def seeds(*names: str) -> None:
    steady = []
    for name in names or records("index.tsv").index:
        x, y, _, kind = read(name)
        trees = (getattr(cdtree, kind)(algorithm="auto", random_state=seed) for seed in range(10))
        leaves = sorted(tree.fit(x, y).get_n_leaves() for tree in trees)
        steady.append(leaves[-1] <= 3 * leaves[0])
        print(name, *leaves, flush=True)
    print(f"within a factor of 3 on {sum(steady)} of {len(steady)} sets")


def example() -> None:
    x, y, folds, _ = read("adult")
    for algorithm, leaves in [("cart", None), ("cart", 12), ("auto", 12)]:
        tree = cdtree.DecisionTreeClassifier(algorithm, max_leaf_nodes=leaves)
        tree.fit(x[folds != 0], y[folds != 0])
        print(algorithm, tree.get_n_leaves(), f"leaves: {tree.score(x[folds == 0], y[folds == 0]):.2%}")
    print(tree.export("text"))


if __name__ == "__main__":
    commands: list[Callable[..., None]] = [plot, optimal, seeds, example]
    if DATA.exists():
        {command.__name__: command for command in commands}[sys.argv[1]](*sys.argv[2:])
    else:
        print(f"skipped: {DATA} does not exist")

"""Times SHAP values beside the shap package's, and a pruning table beside a plain fit, on one thread."""

import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import shap
from sklearn.datasets import make_classification, make_friedman1

import cdtree

ROWS = 50_000
# By the depth limit.
EXPLAINED_ROWS = {3: 20_000, 8: 2000, None: 100}


def seconds(job: Callable[[], Any]) -> float:
    return min(timeit.repeat(job, number=1, repeat=3))


def classes(count: int) -> Any:
    return make_classification(ROWS, 20, n_informative=10, n_classes=count, flip_y=0.05, random_state=0)


def main() -> None:
    print("| table | depth | leaves | SHAP, µs a row | `shap` package | speed-up | pruning table, in fits |")
    print("|---|---|---|---|---|---|---|")
    for name, estimator, (X, y) in [
        ("2 classes", cdtree.DecisionTreeClassifier, classes(2)),
        ("10 classes", cdtree.DecisionTreeClassifier, classes(10)),
        ("regression", cdtree.DecisionTreeRegressor, make_friedman1(ROWS, 20, noise=1, random_state=0)),
    ]:
        for depth, count in EXPLAINED_ROWS.items():
            tree = estimator(max_depth=depth, n_jobs=1).fit(X, y)
            rows, peer = X[:count].astype(np.float32), shap.TreeExplainer(tree.to_sklearn())
            theirs = partial(peer.shap_values, rows, check_additivity=False)
            np.testing.assert_allclose(tree.shap_values(rows), theirs(), atol=1e-8)
            own, other = (1e6 * seconds(job) / count for job in (partial(tree.shap_values, rows), theirs))
            fits = seconds(partial(tree.pruning_table, X, y)) / seconds(partial(tree.fit, X, y))
            shape = f"{tree.get_depth()} | {tree.get_n_leaves():,}"
            print(
                f"| {name} | {shape} | {own:,.2f} | {other:,.2f} | {other / own:.1f}x | {fits:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

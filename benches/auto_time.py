"""Time the whole "auto" search beside one untuned scikit-learn fit, on continuous tables.

pip install . scikit-learn && python benches/auto_time.py [ROWS...]
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn.tree
from sklearn.datasets import make_classification, make_friedman1

import cdtree

ROWS, COLUMNS = ["4000", "14000", "20000", "50000"], 20
LIMITS = [{}, {"max_depth": 4}, {"max_leaf_nodes": 16}, {"max_leaf_nodes": 64}]


def tables() -> Iterator[tuple[str, Any, Any]]:
    for rows in map(int, sys.argv[1:] or ROWS):
        for classes in (2, 10):
            x, y = make_classification(
                rows, COLUMNS, n_informative=10, n_redundant=0, n_classes=classes, random_state=0
            )
            yield f"{classes} classes", x, y
        x, y = make_friedman1(rows, COLUMNS, noise=1.0, random_state=0)
        yield "regression", x, y


def milliseconds(estimator: Any, x: Any, y: Any) -> float:
    """The least of as many runs as fit in half a second."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.perf_counter()
        estimator.fit(x, y)
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def main() -> None:
    print("| table | rows | no limit | depth 4 | 16 leaves | 64 leaves | scikit-learn |")
    print("|---|" + "--:|" * 6)
    for name, x, y in tables():
        kind = "DecisionTreeRegressor" if name == "regression" else "DecisionTreeClassifier"
        estimators = [getattr(cdtree, kind)(algorithm="auto", **limit) for limit in LIMITS]
        estimators.append(getattr(sklearn.tree, kind)())
        times = (milliseconds(estimator, x.astype(np.float32), y) for estimator in estimators)
        print(f"| {name} | {len(x):,} |", *(f"{own:.0f} |" for own in times), flush=True)


if __name__ == "__main__":
    main()

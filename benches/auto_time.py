"""Time the whole "auto" search beside one untuned scikit-learn fit, on continuous tables.

pip install . scikit-learn && python benches/auto_time.py
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import sklearn.tree
from sklearn.datasets import make_classification, make_friedman1

import cdtree


def tables() -> Iterator[tuple[str, Any, Any]]:
    for rows, columns in [(1_000, 20), (9_000, 20), (10_000, 5), (10_000, 20), (100_000, 20)]:
        for classes in (2, 10):
            informative = min(columns, 10)
            x, y = make_classification(
                rows, columns, n_informative=informative, n_redundant=0, n_classes=classes, random_state=0
            )
            yield f"{classes} classes", x, y
        x, y = make_friedman1(rows, columns, noise=1.0, random_state=0)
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
    print("| table | rows | columns | auto (ms) | scikit-learn (ms) |\n|---|--:|--:|--:|--:|")
    for name, x, y in tables():
        kind = "DecisionTreeRegressor" if name == "regression" else "DecisionTreeClassifier"
        x = x.astype(np.float32)
        ours = milliseconds(getattr(cdtree, kind)(algorithm="auto"), x, y)
        theirs = milliseconds(getattr(sklearn.tree, kind)(), x, y)
        print(f"| {name} | {x.shape[0]:,} | {x.shape[1]} | {ours:.0f} | {theirs:.0f} |")


if __name__ == "__main__":
    main()

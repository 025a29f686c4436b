"""What Python adds to the C calls, and one-row prediction beside scikit-learn's. Each time is the least."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import sklearn.tree
from sklearn.datasets import make_classification

from cdtree import DecisionTreeClassifier, _c
from cdtree._model import new_handle
from cdtree._native import ffi, lib

SECONDS = 1.5


def compare(title: str, ours: Callable[[], Any], other: Callable[[], Any], other_name: str) -> None:
    """Alternates the two calls, so that both see the same machine."""
    least, end = [np.inf, np.inf], time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        for index, call in enumerate((ours, other)):
            start = time.perf_counter()
            call()
            least[index] = min(least[index], (time.perf_counter() - start) * 1e6)
    print(
        f"{title:42}{least[0]:9.1f} us   {other_name:13}{least[1]:9.1f} us   ratio {least[0] / least[1]:.3f}"
    )


def main() -> None:
    many, labels = make_classification(
        200_000, 20, n_informative=10, n_clusters_per_class=4, flip_y=0.05, random_state=0
    )
    many = many.astype(np.float32)
    X, y = many[:10_000], labels[:10_000]
    texts = pd.Series(np.array(["no", "yes"])[y])

    def fit(title: str, features: Any, target: Any, depth: int | None) -> None:
        data = _c.Dataset(np.asarray(features), y.astype(np.int32), None)
        view = data.view()
        compare(
            f"fit 10,000 x 20, {title}",
            lambda: DecisionTreeClassifier(max_depth=depth).fit(features, target),
            lambda: _c.check(lib.cdtree_fit(new_handle(lib.cdtree_new, depth or -1, 0, 0), view, ffi.NULL)),
            "C",
        )

    fit("depth 8", X, y, 8)
    fit("no depth limit", X, y, None)
    fit("depth 8, frame", pd.DataFrame(X).add_prefix("x"), pd.Series(y), 8)
    fit("depth 8, text labels", X, texts, 8)

    def predict(title: str, target: Any) -> None:
        tree = DecisionTreeClassifier(max_depth=8).fit(X, target)
        arguments = (tree._fitted().handle, _c.matrix(many), ffi.new("int32_t[]", len(many)), len(many))
        compare(
            f"predict 200,000 rows, {title}",
            lambda: tree.predict(many),
            lambda: _c.check(lib.cdtree_predict_labels(*arguments)),
            "C",
        )

    predict("int64 labels", y)
    predict("text labels", texts)

    ours, theirs = DecisionTreeClassifier().fit(X, y), sklearn.tree.DecisionTreeClassifier().fit(X, y)
    row = X[:1]
    compare("predict one row", lambda: ours.predict(row), lambda: theirs.predict(row), "scikit-learn")


if __name__ == "__main__":
    main()

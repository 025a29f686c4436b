"""The tables that `speed.py` times. The three public ones are read from beside the checkout."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import make_classification, make_friedman1

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

Cells = NDArray[np.floating]


class Table(NamedTuple):
    x: Cells
    y: NDArray[np.number]
    categorical: tuple[int, ...] = ()

    @property
    def is_regression(self) -> bool:
        return self.y.dtype.kind == "f"


def blobs(seed: int, rows: int, columns: int = 20, classes: int = 2) -> Table:
    """Gaussian clusters in 10 of the columns, with one label in 20 drawn at random."""
    x, y = make_classification(
        rows + rows // 4,
        columns,
        n_informative=10,
        n_classes=classes,
        n_clusters_per_class=4,
        flip_y=0.05,
        random_state=seed,
    )
    return Table(x, y)


def reshaped(change: Callable[[Cells], Cells], seed: int) -> Table:
    x, y, _ = blobs(seed, 200_000)
    return Table(change(x), y)


def friedman(seed: int) -> Table:
    return Table(*make_friedman1(250_000, 20, noise=1.0, random_state=seed))


def categories(seed: int, count: int, classes: int) -> Table:
    """Half of the columns become their quantile's number, shuffled."""
    x, y, _ = blobs(seed, 200_000, classes=classes)
    quantiles = x[:, :10].argsort(axis=0).argsort(axis=0) * count // len(x)
    x[:, :10] = np.random.default_rng(seed).permutation(count)[quantiles]
    return Table(x, y, tuple(range(10)))


def ordered(seed: int) -> Table:
    """The rows rise in the first column, and half of the others are sorted on their own."""
    x, y, _ = blobs(seed, 200_000)
    order = x[:, 0].argsort()
    return Table(np.hstack([x[order, :10], np.sort(x[:, 10:], axis=0)]), y[order])


def public(name: str, seed: int, is_regression: bool = False) -> Table:
    frame = pd.read_csv(PUBLIC_DATA / f"{name}.csv")
    frame = frame.iloc[np.random.default_rng(seed).permutation(len(frame))]
    target = frame.pop(frame.columns[-1])
    y = target.to_numpy(float) if is_regression else np.unique(target, return_inverse=True)[1]
    return Table(frame.to_numpy(float), y)


Maker = Callable[[int], Table]

COMMON: dict[str, Maker] = {
    "binary-1k": partial(blobs, rows=1_000),
    "binary-10k": partial(blobs, rows=10_000),
    "binary-200k": partial(blobs, rows=200_000),
    "binary-1m": partial(blobs, rows=1_000_000),
    "ten-class-200k": partial(blobs, rows=200_000, classes=10),
    "few-values-200k": partial(reshaped, lambda x: x.round().clip(-7, 8)),
    "wide-5k": partial(blobs, rows=5_000, columns=1_000),
    "regression-200k": friedman,
    "covertype": partial(public, "covertype"),
    "letter": partial(public, "letter"),
    "cal-housing": partial(public, "cal-housing", is_regression=True),
}

AWKWARD: dict[str, Maker] = {
    "100 rows": partial(blobs, rows=100),
    "95% zeros": partial(reshaped, lambda x: np.where(x > np.quantile(x, 0.95, axis=0), x, 0)),
    "skewed": partial(reshaped, lambda x: np.exp(3 * x)),
    "sorted": ordered,
    "100 classes": partial(blobs, rows=200_000, classes=100),
    "1,000 categories": partial(categories, count=1_000, classes=2),
    "1,000 categories, 10 classes": partial(categories, count=1_000, classes=10),
}

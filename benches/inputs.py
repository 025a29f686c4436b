"""Times one tree on frames and on sparse matrices, beside the peers that take the same object."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse
import sklearn.tree
import xgboost
from numpy.typing import NDArray
from speed import fastest
from tables import PUBLIC_DATA

import cdtree

DEPTHS = (8, 24)
# LightGBM grows leaf by leaf, which takes minutes for a deeper tree.
LIGHTGBM_DEPTH = 12
Labels = NDArray[np.integer]
Table = tuple[Any, Labels]
Learner = Callable[[Any, Labels, int], Callable[[Any], Any]]


def halves(signal: NDArray[np.floating]) -> Labels:
    return (signal > np.median(signal)).astype(int)


def adult() -> Table:
    frame = pd.read_csv(PUBLIC_DATA / "adult.csv").sample(frac=1, random_state=2)
    y = pd.factorize(frame.pop(frame.columns[-1]))[0]
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category")), y


def converted(convert: Callable[[Any], Any]) -> Table:
    x, y = adult()
    return convert(x), y


def categories(rows: int, columns: int, levels: int) -> Table:
    """Each level of each column has an effect of its own."""
    rng = np.random.default_rng(2)
    codes, effects = rng.integers(levels, size=(columns, rows)), rng.normal(size=(columns, levels))
    signal = np.take_along_axis(effects, codes, axis=1).sum(axis=0) + rng.normal(size=rows)
    return pd.DataFrame(codes.T).add_prefix("c").astype("category"), halves(signal)


def booleans(rows: int, columns: int) -> Table:
    rng = np.random.default_rng(2)
    cells = rng.random((rows, columns)) < rng.random(columns) / 2
    return pd.DataFrame(cells).add_prefix("b"), halves(cells @ rng.normal(size=columns))


def text(rows: int, columns: int, words: int) -> Table:
    """Weights of words whose frequencies follow Zipf's law."""
    rng = np.random.default_rng(2)
    places = np.repeat(np.arange(rows), words), np.exp(rng.uniform(0, np.log(columns), rows * words)) - 1
    weights = rng.exponential(size=rows * words).astype(np.float32)
    x = scipy.sparse.csr_matrix((weights, np.array(places, np.int32)), (rows, columns))
    return x, halves(x @ rng.normal(size=columns))


def estimator(module: Any, x: Any, y: Labels, depth: int) -> Any:
    return module.DecisionTreeClassifier(max_depth=depth).fit(x, y).predict


def xgboost_round(x: Any, y: Labels, depth: int) -> Any:
    settings = {"max_depth": depth, "eta": 1, "lambda": 0, "max_cat_threshold": len(y)}
    booster = xgboost.train(settings, xgboost.QuantileDMatrix(x, y, enable_categorical=True), 1)
    return lambda rows: booster.inplace_predict(rows) > 0.5


def lightgbm_round(x: Any, y: Labels, depth: int) -> Any:
    settings = {"max_depth": depth, "num_leaves": 2**depth, "learning_rate": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y), 1)
    return lambda rows: np.greater(booster.predict(rows), 0.5)


def peers(x: Any, depth: int) -> Iterator[Learner]:
    # XGBoost's histograms of so many sparse columns do not fit in memory.
    yield partial(estimator, sklearn.tree) if scipy.sparse.issparse(x) else xgboost_round
    if depth <= LIGHTGBM_DEPTH and not isinstance(x, pl.DataFrame):
        yield lightgbm_round


TABLES: dict[str, Callable[[], Table]] = {
    "adult, pandas": adult,
    "adult, polars": partial(converted, pl.from_pandas),
    "adult, one-hot": partial(converted, pd.get_dummies),
    "300 booleans": partial(booleans, 25_000, 300),
    "12 columns of 8 categories": partial(categories, 125_000, 12, 8),
    "8 columns of 1,000 categories": partial(categories, 250_000, 8, 1_000),
    "sparse, 50,000 columns": partial(text, 25_000, 50_000, 80),
    "sparse, 1,000,000 columns": partial(text, 12_500, 1_000_000, 80),
}


def timed(learn: Learner, x: Any, y: Labels, depth: int) -> tuple[float, float, float]:
    """The seconds of a fit on four fifths of the rows and of a row's prediction, and the others' accuracy."""
    held = len(y) * 4 // 5
    fit, predict = fastest(partial(learn, x[:held], y[:held], depth), 1)
    batch, predicted = fastest(partial(predict, x), 0.3)
    return fit, batch / len(y), np.mean(predicted[held:] == y[held:])


def added_memory(call: Callable[[], object]) -> int:
    """The peak bytes that `call` adds to the process."""

    def status(field: str) -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split(field)[1].split()[0])

    # This resets the recorded peak.
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS:")
    call()
    return status("VmHWM:") - before


def report_memory() -> None:
    x, y = text(250_000, 1_000_000, 80)
    for form in (x, x.tocsc()):
        stored = form.data.nbytes + form.indices.nbytes + form.indptr.nbytes
        added = added_memory(partial(estimator, cdtree, form, y, DEPTHS[-1]))
        print(
            f"A fit on {stored / 1e6:.0f} MB of {form.format.upper()} adds {added / stored:.1f} times that."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=[*TABLES, "memory"], help="; ".join([*TABLES, "memory"]))
    chosen = parser.parse_args().tables
    print("| Table | Depth | Fit, ms | vs fastest | Predict, ns a row | vs fastest | Score | best peer's |")
    print("|---|" + "--:|" * 7)
    for name in filter(TABLES.__contains__, chosen):
        try:
            x, y = TABLES[name]()
        except FileNotFoundError as error:
            print(f"| {name} | skipped: no {error.filename} |")
            continue
        for depth in DEPTHS:
            fit, row, score = timed(partial(estimator, cdtree), x, y, depth)
            fits, rows, scores = zip(*(timed(peer, x, y, depth) for peer in peers(x, depth)), strict=True)
            print(
                f"| {name} | {depth} | {fit * 1e3:.1f} | {min(fits) / fit:.1f}x | {row * 1e9:.1f} "
                f"| {min(rows) / row:.1f}x | {score:.3f} | {max(scores):.3f} |",
                flush=True,
            )
    if "memory" in chosen and sys.platform == "linux":
        report_memory()


if __name__ == "__main__":
    main()

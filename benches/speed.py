"""Times one tree's fit and batch predict beside scikit-learn, oneDAL and XGBoost."""

import argparse
import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

import daal4py
import matplotlib.pyplot as plt
import numpy as np
import sklearn.metrics
import sklearn.tree
import xgboost
from tables import AWKWARD, COMMON, Cells, Maker, Table

import cdtree

DEPTHS = (8, 64)
T = TypeVar("T")
Predict = Callable[[Cells], Any]
Learner = Callable[[Table, int], Predict]


def ours(table: Table, depth: int) -> Predict:
    kind = cdtree.DecisionTreeRegressor if table.is_regression else cdtree.DecisionTreeClassifier
    return (
        kind(max_depth=depth, categorical_features=list(table.categorical) or None)
        .fit(table.x, table.y)
        .predict
    )


def scikit_learn(table: Table, depth: int) -> Predict:
    kind = sklearn.tree.DecisionTreeRegressor if table.is_regression else sklearn.tree.DecisionTreeClassifier
    return kind(max_depth=depth).fit(table.x, table.y).predict


def onedal(method: str, table: Table, depth: int) -> Predict:
    """A forest of one tree, on every row and every column."""
    task = "regression" if table.is_regression else "classification"
    classes = () if table.is_regression else (int(table.y.max()) + 1,)
    trainer = getattr(daal4py, f"decision_forest_{task}_training")(
        *classes,
        fptype="float",
        method=method,
        nTrees=1,
        bootstrap=False,
        featuresPerNode=table.x.shape[1],
        maxTreeDepth=depth,
        minObservationsInLeafNode=1,
    )
    forest = trainer.compute(table.x, table.y.astype(np.float32).reshape(-1, 1)).model
    predictor = getattr(daal4py, f"decision_forest_{task}_prediction")(*classes, fptype="float")
    return lambda x: predictor.compute(x, forest).prediction[:, 0]


def boosted(method: str, table: Table, depth: int) -> Predict:
    """One unshrunk round on squared error, which for two classes is the Gini tree."""
    rows = (xgboost.DMatrix if method == "exact" else xgboost.QuantileDMatrix)(table.x, table.y)
    booster = xgboost.train({"tree_method": method, "max_depth": depth, "eta": 1, "lambda": 0}, rows, 1)
    return booster.inplace_predict if table.is_regression else lambda x: booster.inplace_predict(x) > 0.5


class Timing(NamedTuple):
    fit: float
    row: float
    score: float


def fastest(call: Callable[[], T], seconds: float) -> tuple[float, T]:
    """The least time of up to 30 calls, made for about `seconds`, and the last result."""
    least, deadline = math.inf, perf_counter() + seconds
    for _ in range(30):
        start = perf_counter()
        result = call()
        end = perf_counter()
        least = min(least, end - start)
        if end > deadline:
            break
    return least, result


def time_learner(learner: Learner, table: Table, depth: int) -> Timing:
    """Trains on the first four fifths of the rows, predicts them all, and scores the last fifth."""
    held = len(table.y) * 4 // 5
    fit, predict = fastest(
        partial(learner, Table(table.x[:held], table.y[:held], table.categorical), depth), 1
    )
    batch, predicted = fastest(partial(predict, table.x), 0.3)
    score = sklearn.metrics.r2_score if table.is_regression else sklearn.metrics.accuracy_score
    return Timing(fit, batch / len(table.y), score(table.y[held:], predicted[held:]))


@dataclass
class Result:
    name: str
    depth: int
    own: Timing
    exact: list[Timing]
    binned: list[Timing]

    def leads(self) -> tuple[float, float, float]:
        return (
            min(peer.fit for peer in self.exact) / self.own.fit,
            min(peer.fit for peer in self.binned) / self.own.fit,
            min(peer.row for peer in self.exact + self.binned) / self.own.row,
        )


def race(makers: dict[str, Maker], seed: int) -> Iterator[Result]:
    for name, make in makers.items():
        try:
            table = make(seed)
        except FileNotFoundError as error:
            print(f"| {name} | skipped: no {error.filename} |")
            continue
        table = table._replace(x=np.ascontiguousarray(table.x, np.float32))
        exact: list[Learner] = [scikit_learn, partial(onedal, "defaultDense")]
        binned: list[Learner] = [partial(onedal, "hist")]
        if table.is_regression or table.y.max() == 1:
            exact.append(partial(boosted, "exact"))
            binned.append(partial(boosted, "hist"))
        for depth in DEPTHS:
            own = time_learner(ours, table, depth)
            exact_times, binned_times = (
                [time_learner(peer, table, depth) for peer in peers] for peers in (exact, binned)
            )
            yield Result(name, depth, own, exact_times, binned_times)


def report(makers: dict[str, Maker], seed: int) -> list[Result]:
    print(
        "| Table | Depth | Fit, ms | vs exact | vs binned | vs scikit-learn "
        "| Predict, ns a row | vs fastest | Score | scikit-learn's |"
    )
    print("|---|" + "--:|" * 9)
    results = []
    for result in race(makers, seed):
        own, reference, (exact, binned, predict) = result.own, result.exact[0], result.leads()
        print(
            f"| {result.name} | {result.depth} | {own.fit * 1e3:.2f} | {exact:.1f}x | {binned:.1f}x "
            f"| {reference.fit / own.fit:.0f}x | {own.row * 1e9:.1f} | {predict:.1f}x "
            f"| {own.score:.3f} | {reference.score:.3f} |",
            flush=True,
        )
        results.append(result)
    exact, binned, predict = map(
        statistics.geometric_mean, zip(*(result.leads() for result in results), strict=True)
    )
    reference_lead = statistics.geometric_mean(result.exact[0].fit / result.own.fit for result in results)
    print(
        f"| **geometric mean** | | | **{exact:.1f}x** | **{binned:.1f}x** "
        f"| **{reference_lead:.0f}x** | | **{predict:.1f}x** | | |\n"
    )
    return results


def draw(results: list[Result], path: str) -> None:
    titles = (
        "Fit, against the fastest exact peer",
        "Fit, against the fastest binned peer",
        "Predict, against the fastest peer",
    )
    figure, panels = plt.subplots(1, 3, figsize=(12, 4.6), sharey=True, layout="constrained")
    for measure, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        for depth, shift in zip(DEPTHS, (-0.2, 0.2), strict=True):
            rows = [result for result in results if result.depth == depth]
            bars = panel.barh(
                np.arange(len(rows)) + shift,
                [row.leads()[measure] for row in rows],
                0.4,
                label=f"depth {depth}",
            )
            panel.bar_label(bars, fmt="%.1f", fontsize=7, padding=2)
            panel.set_yticks(range(len(rows)), [row.name for row in rows])
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set(title=title, xlabel="times as fast")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    panels[0].legend(frameon=False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"some of: {'; '.join(COMMON | AWKWARD)}")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--chart", help="where to draw the common tables' ratios")
    options = parser.parse_args()
    for makers in (COMMON, AWKWARD):
        if chosen := {name: make for name, make in makers.items() if name in (options.tables or makers)}:
            results = report(chosen, options.seed)
            if options.chart and makers is COMMON:
                draw(results, options.chart)


if __name__ == "__main__":
    main()

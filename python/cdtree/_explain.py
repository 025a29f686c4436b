"""The methods that explain a fitted tree."""

from collections.abc import Callable
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c, _progress
from ._labels import Labels, as_target
from ._model import Model
from ._native import ffi, lib
from ._table import Features, as_vector
from ._training import Training, as_weights, require_outputs

Columns = dict[str, NDArray[Any]]


class ExplainingMixin:
    """Part of every estimator."""

    n_jobs: int | None
    _model: Model | None
    _fitted: Callable[[], Model]
    _read: Callable[[Any], tuple[Model, Features]]
    _training: Callable[..., Training]

    def explain(self, X: Any) -> list[str]:
        """A text for each row: the outcome, and each column's value with the merged condition that it met."""
        model, x = self._read(X)
        made = _made(lib.cdtree_explain, model._handle_for(self.n_jobs), _c.matrix(x), ffi.NULL)
        return _columns(made)["explanation"].tolist()

    def rules(self, X: Any = None, y: Any = None, sample_weight: Any = None) -> Columns:
        """A rule for each leaf, as columns for `pandas.DataFrame`.

        They are `node`, `rule`, `prediction`, `rows`, `support`, `score`, `mean`, `lift`, `weight` and
        `weighted_score`, counted on the training rows, or on `X` and `y`. `X` alone only counts rows.
        `score` is the rule's accuracy, or its R² against the variance of all the rows. With several outputs
        the rules come once for each, and a column `output` says which.
        """
        if (X is None and y is not None) or (y is None and sample_weight is not None):
            raise ValueError("rules takes y only with X, and sample_weight only with y")
        model, x = (self._fitted(), None) if X is None else self._read(X)
        data = None if x is None else answered(model, x, y, sample_weight)
        made = _made(
            lib.cdtree_rules, model._handle_for(self.n_jobs), ffi.NULL if data is None else data.view()
        )
        return _columns(made, model.labels)

    def shap_values(self, X: Any) -> Any:
        """Exact path-dependent SHAP values: rows by columns, and by classes for a classifier.

        A row's values and `expected_value_` add up to its probabilities, or to its prediction. Several
        outputs add an axis for a regressor, and make a list for a classifier.
        """
        model, x = self._read(X)
        out = np.empty((len(x), model.columns.count, len(model.class_codes) or model.outputs))
        model._answers(lib.cdtree_shap_values, x, self.n_jobs, out)
        if model.labels is None:
            return out[..., 0] if model.outputs == 1 else out
        return model.by_output(out)

    @property
    def expected_value_(self) -> Any:
        """What SHAP values start from: the mean training answer, for each class or for each number."""
        model = self._fitted()
        values = np.empty(len(model.class_codes) or model.outputs)
        _c.filled(values, lib.cdtree_get_expected_value, model.handle)
        return values if model.labels is None else model.by_output(values)

    def pruning_table(
        self, X: Any, y: Any, sample_weight: Any = None, *, folds: int = 5, groups: Any = None
    ) -> Columns:
        """Every step of cost-complexity pruning with these settings, from the whole tree down to its root.

        The columns are `alpha` (the least `ccp_alpha` that takes the step), `leaves`, `train_score`,
        `cv_score` and `cv_std_error`. It grows one tree for each fold, and needs no `fit`.
        """
        return _columns(self._training(X, y, sample_weight).pruning_table(folds, groups))

    def split_candidates(self, X: Any, y: Any, node: int = 0, sample_weight: Any = None) -> Columns:
        """Each column's best split of the rows that reach `node`. The root needs no `fit`.

        The columns are `column`, `split`, `gain`, `gain_ratio`, `threshold`, `impurity` (the node's) and
        `eligible`, which is 0 where the algorithm's own rules leave the column no split.
        """
        return _columns(self._training(X, y, sample_weight).split_candidates(self._model, node))


def plot_pruning_table(table: Any, ax: Any = None) -> Any:
    """Draws the scores of a `pruning_table` against its leaves, and returns the matplotlib axes.

    A dotted line lies one standard error below the best held-out score; the smallest tree that reaches it is
    marked.
    """
    import matplotlib.pyplot as plt
    from matplotlib.ticker import LogFormatter

    ax = plt.gca() if ax is None else ax
    names = ("alpha", "leaves", "train_score", "cv_score", "cv_std_error")
    alpha, leaves, train, held_out, error = (np.asarray(table[name]) for name in names)
    level = (held_out - error)[held_out.argmax()]
    chosen = min(np.flatnonzero(held_out >= level), key=lambda step: leaves[step])
    ax.plot(leaves, train, color="C0", label="training")
    ax.plot(leaves, held_out, color="C1", label="cross-validated, ± 1 standard error")
    ax.fill_between(leaves, held_out - error, held_out + error, color="C1", alpha=0.2, linewidth=0)
    ax.axhline(level, color="grey", linestyle=":")
    shown = _short_within(alpha[chosen], alpha[alpha > alpha[chosen]].min(initial=np.inf))
    label = f"{leaves[chosen]} {'leaf' if leaves[chosen] == 1 else 'leaves'}, at alpha {shown}"
    ax.plot(leaves[chosen], held_out[chosen], "o", color="C3", label=label)
    ax.set(xscale="log", xlabel="leaves", ylabel="score")
    ax.xaxis.set_major_formatter(LogFormatter())
    ax.xaxis.set_minor_formatter(LogFormatter())
    ax.legend()
    return ax


def _short_within(least: float, limit: float) -> float:
    """A short number from `least` up to `limit`. The nearest one may be below, and give another tree."""
    rounded_up = (Context(digits, ROUND_CEILING).create_decimal(str(least)) for digits in range(3, 18))
    return next(number for number in map(float, rounded_up) if number < limit)


def answered(model: Model, x: Features, y: Any, weights: Any) -> _c.Dataset:
    """Rows for a built tree, with their answers coded as its own are."""
    return _c.Dataset(x, _answers(model, y), as_weights(weights, "sample_weight", len(x)))


def _answers(model: Model, y: Any) -> _c.Codes | _c.Doubles:
    if y is None:
        return np.empty(0)
    y = as_target(y)
    if not len(y):
        raise ValueError("y is empty")
    require_outputs(y, model.outputs, "y")
    return as_vector(y, "y", True) if model.labels is None else model.labels.encode(y, model.class_codes)


def _made(function: Any, *arguments: Any) -> Any:
    out = ffi.new("cdtree_columns **")
    _progress.check(function(*arguments, out))
    return out[0]


def _columns(handle: Any, labels: Labels | None = None) -> Columns:
    """A copy of the library's columns, which are then freed."""
    with ffi.gc(handle, lib.cdtree_columns_free):
        rows, name, columns = ffi.new("size_t *"), ffi.new("cdtree_text *"), {}
        for index in range(_c.result("size_t", lib.cdtree_columns_get_shape, handle, rows)):
            kind = _c.text(_c.result("cdtree_text", lib.cdtree_columns_get_name, handle, index, name))
            key = _c.text(name)
            if kind == "text":
                texts = ffi.new("cdtree_text[]", rows[0])
                _c.check(lib.cdtree_columns_get_texts(handle, key.encode(), texts, rows[0]))
                columns[key] = np.array(list(map(_c.text, texts)), dtype=object)
                continue
            numbers = _c.filled(np.empty(rows[0]), lib.cdtree_columns_get_numbers, handle, key.encode())
            if kind == "label" and labels is not None:
                columns[key] = labels.decode(numbers.astype(np.int32))
            else:
                columns[key] = numbers.astype(np.intp) if kind == "integer" else numbers
        return columns

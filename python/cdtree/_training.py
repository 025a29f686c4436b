"""The calls that learn from data."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from . import _c, _schema, _settings
from ._labels import Labels, as_target
from ._model import Model, new_handle
from ._native import ffi, lib
from ._progress import watched
from ._table import Columns, as_vector


class Training:
    """Converted rows, and a new handle with their names and the parameters that are not at their defaults."""

    def __init__(self, params: Mapping[str, Any], classify: bool, X: Any, y: Any, weights: Any) -> None:
        self.columns, x = Columns.learn(X, params.get("categorical_features"))
        y = as_target(y)
        self.labels: Labels | None
        self.labels, answers = Labels.learn(y) if classify else (None, as_vector(y, "y"))
        self.data = _c.Dataset(x, answers, _weights(weights, "sample_weight", len(x)))
        self.handle = new_handle(lib.cdtree_new, -1, 0, 0.0)
        self.n_jobs, self.verbose = params.get("n_jobs"), bool(params.get("verbose"))
        _settings.write(self.handle, params, self.data, self.labels)
        name = getattr(y, "name", None)
        _schema.write(self.handle, self.columns, self.labels, name if isinstance(name, str) else "")

    def validation(self, X: Any, y: Any, weights: Any, owner: str) -> _c.Dataset | None:
        """Further rows, coded as the training rows are."""
        if X is None and y is None and weights is None:
            return None
        if X is None or y is None:
            raise ValueError("a validation set needs both X_val and y_val")
        x, y = self.columns.read(X, owner), as_target(y)
        answers = as_vector(y, "y_val") if self.labels is None else self.labels.encode(y, self.data.labels())
        return _c.Dataset(x, answers, _weights(weights, "sample_weight_val", len(x)))

    def fit(self, validation: _c.Dataset | None) -> Model:
        self._run(lib.cdtree_fit, ffi.NULL if validation is None else validation.view())
        return Model(self.handle, self.columns, self.labels, self.n_jobs)

    def cuts(self) -> list[_c.Doubles]:
        offsets, cuts = np.empty(self.columns.count + 1, np.uintp), ffi.new("double **")
        self._run(lib.cdtree_find_cuts, _c.pointer(offsets), len(offsets), cuts)
        return np.split(_c.taken(cuts[0], offsets[-1], float), offsets[1:-1].tolist())

    def cost_complexity_path(self) -> tuple[_c.Doubles, _c.Doubles]:
        alphas, impurities, steps = ffi.new("double **"), ffi.new("double **"), ffi.new("size_t *")
        self._run(lib.cdtree_cost_complexity_path, alphas, impurities, steps)
        return _c.taken(alphas[0], steps[0], float), _c.taken(impurities[0], steps[0], float)

    def _run(self, function: Any, *arguments: Any) -> None:
        watched(function, self.handle, self.data.view(), *arguments, verbose=self.verbose)


def _weights(weights: Any, name: str, rows: int) -> _c.Doubles | None:
    if weights is None:
        return None
    return as_vector(np.full(rows, weights) if isinstance(weights, Real) else weights, name)

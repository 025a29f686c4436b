"""The calls that learn from data."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c, _schema, _settings
from ._frame import Frame
from ._labels import Labels, as_target
from ._model import Model, new_handle
from ._native import ffi, lib
from ._objects import factorise
from ._progress import watched
from ._table import Source, as_vector, check_like, declared_columns


class Training:
    """Converted rows, and a new handle with their names and the parameters that are not at their defaults."""

    def __init__(
        self, params: Mapping[str, Any], classify: bool, X: Any, y: Any, weights: Any, has_validation: bool
    ) -> None:
        self.source = Source(X)
        count, names = self.source.shape[1], self.source.names
        declared = declared_columns(params.get("categorical_features"), count, names)
        # In a matrix, a declared category must be a code. A frame can name any value.
        has_levels = any(levels is not None for levels in declared.values())
        x = self.source.features(as_frame=has_levels or bool(declared and names))
        y = as_target(y)
        self.labels: Labels | None
        self.labels, answers = Labels.learn(y) if classify else (None, as_vector(y, "y"))
        self.data = _c.Dataset(x, answers, as_weights(weights, "sample_weight", len(x)))
        self.handle = new_handle(lib.cdtree_new, -1, 0, 0.0)
        self.verbose = bool(params.get("verbose"))
        _settings.write(self.handle, params, self.data, self.labels, count, names)
        if params:
            _settings.warn_of_unused(self.handle, classify, has_validation)

        target = name if isinstance(name := getattr(y, "name", None), str) else ""
        class_names, label_type = ([], "") if self.labels is None else self.labels.describe()
        names = None if isinstance(x, Frame) else names  # A frame brings its own.
        self._is_plain = not (names or declared or isinstance(x, Frame))
        if names or declared or target or class_names or label_type:
            with _schema.new(count, target, class_names, label_type) as schema:
                _schema.set_columns(schema, names, declared)
                _c.check(lib.cdtree_set_schema(self.handle, schema))

    def validation(self, X: Any, y: Any, weights: Any, owner: str) -> _c.Dataset | None:
        """Further rows, which the library matches to the training rows."""
        if X is None and y is None and weights is None:
            return None
        if X is None or y is None:
            raise ValueError("a validation set needs both X_val and y_val")
        source, y = Source(X), as_target(y)
        check_like(source.shape, source.names, self.source.shape[1], self.source.names, owner)
        x = source.features(as_frame=isinstance(self.data.x, Frame) or source.names != self.source.names)
        answers = as_vector(y, "y_val") if self.labels is None else self.labels.encode(y, self.data.labels())
        return _c.Dataset(x, answers, as_weights(weights, "sample_weight_val", len(x)))

    def fit(self, validation: _c.Dataset | None, groups: Any) -> Model:
        held_out = ffi.NULL if validation is None else validation.view()
        if groups is None:
            self._run(lib.cdtree_fit, held_out)
        else:
            numbers = _group_numbers(groups)
            self._run(lib.cdtree_fit_with_groups, held_out, _c.pointer(numbers), len(numbers))
        return Model(self.handle, self.labels, self._is_plain)

    def cuts(self) -> list[_c.Doubles]:
        offsets, cuts = np.empty(self.source.shape[1] + 1, np.uintp), ffi.new("double **")
        self._run(lib.cdtree_find_cuts, _c.pointer(offsets), len(offsets), cuts)
        return np.split(_c.taken(cuts[0], offsets[-1], float), offsets[1:-1].tolist())

    def cost_complexity_path(self) -> tuple[_c.Doubles, _c.Doubles]:
        alphas, impurities, steps = ffi.new("double **"), ffi.new("double **"), ffi.new("size_t *")
        self._run(lib.cdtree_cost_complexity_path, alphas, impurities, steps)
        return _c.taken(alphas[0], steps[0], float), _c.taken(impurities[0], steps[0], float)

    def pruning_table(self, folds: int, groups: Any) -> Any:
        """The library's columns, for the caller to free."""
        numbers = None if groups is None else _group_numbers(groups)
        listed = (ffi.NULL, 0) if numbers is None else (_c.pointer(numbers), len(numbers))
        return self._columns(lib.cdtree_pruning_table, _count(folds, "folds"), *listed)

    def split_candidates(self, model: Model | None, node: int) -> Any:
        """The library's columns, for the caller to free."""
        built = ffi.NULL if model is None else model.handle
        return self._columns(lib.cdtree_split_candidates, built, _count(node, "node"))

    def _columns(self, function: Any, *arguments: Any) -> Any:
        out = ffi.new("cdtree_columns **")
        self._run(function, *arguments, out)
        return out[0]

    def _run(self, function: Any, *arguments: Any) -> None:
        watched(function, self.handle, self.data.view(), *arguments, verbose=self.verbose)


def _count(value: Any, name: str) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) < 2**63:
        raise ValueError(f"{name} is {value!r}; it must be a whole number, and not negative")
    return int(value)


def as_weights(weights: Any, name: str, rows: int) -> _c.Doubles | None:
    if weights is None:
        return None
    return as_vector(np.full(rows, weights) if isinstance(weights, Real) else weights, name)


def _group_numbers(groups: Any) -> NDArray[np.int64]:
    """Numbers that do not depend on the order of the rows."""
    array = np.asarray(groups)
    if array.ndim != 1:
        raise ValueError(f"groups should be a 1d array, got an array of shape {array.shape} instead.")
    if array.dtype.kind in "biu":
        return array.astype(np.int64)
    indices, distinct = factorise(array)
    if (indices < 0).any():
        raise ValueError(f"groups is missing at row {indices.argmin()}")
    return np.argsort(np.argsort([str(group) for group in distinct])).astype(np.int64)[indices]

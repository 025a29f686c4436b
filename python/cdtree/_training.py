"""The calls that learn from data."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.class_weight import compute_class_weight

from . import _c, _schema, _settings
from ._frame import Frame
from ._labels import Labels, as_target, output_names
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
        if has_levels and issparse(X):
            raise ValueError("categorical_features gives levels, but a sparse X holds only numbers and codes")
        x = self.source.features(as_frame=has_levels or bool(declared and names))
        if not takes_outputs(params.get("algorithm")) and np.asarray(y).shape[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected. Use y.ravel()."
            warnings.warn(message, DataConversionWarning, stacklevel=4)
        y, outputs = as_target(y), output_names(y)
        self.labels: Labels | None
        self.labels, answers = Labels.learn(y) if classify else (None, as_vector(y, "y", True))
        self.handle = new_handle(lib.cdtree_new, -1, 0, 0.0)
        self._class_weights: list[dict[int, float]] = []
        if y.ndim == 2:
            listed = _c.Strings(outputs)
            _c.check(lib.cdtree_set_output_count(self.handle, y.shape[1]))
            _c.check(lib.cdtree_set_output_names(self.handle, listed.array, listed.count))
            if self.labels is not None and not isinstance(params.get("class_weight", ""), str):
                params = dict(params)
                self._class_weights = _weights_by_code(params.pop("class_weight"), self.labels, answers)
        self.data = self._dataset(x, answers, as_weights(weights, "sample_weight", len(x)))
        self.verbose = bool(params.get("verbose"))
        _settings.write(self.handle, params, self.data, self.labels, count, names)
        if params:
            _settings.warn_of_unused(self.handle, classify, has_validation)

        target = name if isinstance(name := getattr(y, "name", None), str) else ""
        target = outputs[0] if len(outputs) == 1 else target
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
        require_outputs(y, self.data.y[:1].size, "y_val")
        labels = self.labels
        answers = as_vector(y, "y_val", True) if labels is None else labels.encode(y, self.data.labels())
        return self._dataset(x, answers, as_weights(weights, "sample_weight_val", len(x)))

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

    def _dataset(self, x: Any, y: Any, weights: _c.Doubles | None) -> _c.Dataset:
        """The rows, with each output's class weights in their own."""
        if len(y) == len(x) and (weights is None or len(weights) == len(x)):
            for by_code, codes in zip(self._class_weights, y.T, strict=False):
                distinct, places = np.unique(codes, return_inverse=True)
                factors = np.array([by_code.get(code, 1.0) for code in distinct.tolist()])[places]
                weights = factors if weights is None else weights * factors
        return _c.Dataset(x, y, weights)

    def _columns(self, function: Any, *arguments: Any) -> Any:
        out = ffi.new("cdtree_columns **")
        self._run(function, *arguments, out)
        return out[0]

    def _run(self, function: Any, *arguments: Any) -> None:
        watched(function, self.handle, self.data.view(), *arguments, verbose=self.verbose)


def takes_outputs(algorithm: Any) -> bool:
    """What scikit-learn is told of several outputs."""
    return str(algorithm).lower() not in ("id3", "c4.5")


def require_outputs(y: Any, count: int, name: str) -> None:
    given = y.shape[1] if y.ndim == 2 else 1
    if given != count and count:
        raise ValueError(f"{name} has {given} outputs, but the tree has {count}")


def _weights_by_code(class_weight: Any, labels: Labels, y: Any) -> list[dict[int, float]]:
    if not isinstance(class_weight, Sequence) or len(class_weight) != y.shape[1]:
        raise ValueError(f"y has {y.shape[1]} outputs, so class_weight must be a list with a dict for each")
    by_output = []
    for by_label, codes in zip(class_weight, map(np.unique, y.T), strict=True):
        classes = labels.decode(codes)
        factors = compute_class_weight(by_label, classes=classes, y=classes)
        by_output.append(dict(zip(codes.tolist(), factors.tolist(), strict=True)))
    return by_output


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

"""A built tree: the library's handle, with the codings of its columns and labels."""

import os
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c, _progress, _schema, _settings
from ._labels import Labels
from ._native import ffi, lib
from ._table import Columns, Features
from ._tree import Tree


def new_handle(function: Any, *arguments: Any) -> Any:
    """The handle that `function` makes, freed when it is no longer used."""
    return ffi.gc(_c.result("cdtree_tree *", function, *arguments), lib.cdtree_free)


class Model:
    """No call changes the handle, so any number of threads may share a model."""

    def __init__(self, handle: Any, labels: Labels | None, is_plain: bool = False) -> None:
        """`is_plain` says that all its columns are unnamed numbers, which spares asking."""
        _progress.watch_predictions(handle)
        self.handle, self.labels, self.class_codes = handle, labels, _class_codes(handle)
        self.outputs = self.count(lib.cdtree_get_output_count)
        self.columns = Columns(handle, is_plain)
        self._by_n_jobs: dict[Any, Any] = {}

    @classmethod
    def load(cls, path: _c.Path) -> "Model":
        handle = new_handle(lib.cdtree_load, _c.string(os.fsencode(path)))
        codes = _class_codes(handle)
        return cls(handle, Labels.restore(*_schema.labels(handle), codes) if len(codes) else None)

    def save(self, path: _c.Path) -> None:
        _c.check(lib.cdtree_save(self.handle, _c.string(os.fsencode(path))))

    def __reduce__(self) -> tuple[Any, ...]:
        buffer = ffi.new("uint8_t **")
        size = _c.result("size_t", lib.cdtree_to_bytes, self.handle, buffer)
        return _from_bytes, (_c.taken(buffer[0], size, np.uint8).tobytes(), self.labels)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.handle, self.columns)

    def output(self, index: int) -> "Model":
        return Model(new_handle(lib.cdtree_get_output, self.handle, index), self.labels)

    def by_output(self, by_class: NDArray[Any]) -> Any:
        """An array whose last axis is the classes, or for several outputs a list of its parts."""
        if self.outputs == 1:
            return by_class
        counts = _c.filled(np.empty(self.outputs, np.uintp), lib.cdtree_get_class_counts, self.handle)
        return np.split(by_class, counts.cumsum()[:-1].tolist(), axis=-1)

    def params(self) -> dict[str, Any]:
        """The parameters that it was grown with; after "auto", those that were chosen."""
        return _settings.read(new_handle(lib.cdtree_fitted_settings, self.handle), self.labels)

    def criterion(self) -> str:
        """What the nodes' impurity measures."""
        return _settings.criterion(self.handle)

    def held_out_score(self) -> float | None:
        tuning = _c.result("cdtree_tuning", lib.cdtree_get_tuning, self.handle)
        return tuning.score if tuning.tuned else None

    def count(self, function: Any) -> int:
        return _c.result("size_t", function, self.handle)

    def importances(self) -> _c.Doubles:
        return _c.filled(np.empty(self.columns.count), lib.cdtree_get_importances, self.handle)

    def predict(self, x: Features, n_jobs: int | None) -> NDArray[Any]:
        if self.labels is None:
            return self._answers(lib.cdtree_predict_values, x, n_jobs, np.empty(self._shape_for(x)))
        return self.labels.decode(self.labels_of(x, n_jobs))

    def labels_of(self, x: Features, n_jobs: int | None) -> _c.Codes:
        return self._answers(lib.cdtree_predict_labels, x, n_jobs, np.empty(self._shape_for(x), np.int32))

    def probabilities(self, x: Features, n_jobs: int | None) -> _c.Doubles:
        return self._answers(
            lib.cdtree_predict_probabilities, x, n_jobs, np.empty((len(x), len(self.class_codes)))
        )

    def apply(self, x: Features, n_jobs: int | None) -> NDArray[np.intp]:
        return self._answers(lib.cdtree_apply, x, n_jobs, np.empty(len(x), np.uint32)).astype(np.intp)

    def _shape_for(self, x: Features) -> int | tuple[int, int]:
        return len(x) if self.outputs == 1 else (len(x), self.outputs)

    def _answers(self, function: Any, x: Features, n_jobs: int | None, out: NDArray[Any]) -> NDArray[Any]:
        return _progress.predicted(out, function, self._handle_for(n_jobs), x)

    def _handle_for(self, n_jobs: int | None) -> Any:
        """A handle of the same tree that predicts on so many threads."""
        handle = self._by_n_jobs.get(n_jobs)
        if handle is None:
            handle = new_handle(lib.cdtree_clone, self.handle)
            _settings.put(handle, "threads", _settings.threads(n_jobs))
            self._by_n_jobs[n_jobs] = handle
        return handle


def _class_codes(handle: Any) -> _c.Codes:
    count = _c.result("cdtree_shape", lib.cdtree_get_shape, handle).classes
    return _c.filled(np.empty(count, np.int32), lib.cdtree_get_classes, handle)


def _from_bytes(data: bytes, labels: Labels | None) -> Model:
    return Model(new_handle(lib.cdtree_from_bytes, ffi.from_buffer("uint8_t[]", data), len(data)), labels)


def _unpickle(data: bytes, _columns: Any, labels: Labels | None) -> Model:
    """Pickles of version 0.1.0 call this. The model file has all that their `_columns` do."""
    return _from_bytes(data, labels)

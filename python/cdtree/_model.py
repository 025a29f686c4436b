"""A built tree: the library's handle, with the codings of its columns and labels."""

import os
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _c, _schema, _settings
from ._labels import Labels
from ._native import ffi, lib
from ._table import Columns
from ._tree import Tree


def new_handle(function: Any, *arguments: Any) -> Any:
    """The handle that `function` makes, freed when it is no longer used."""
    return ffi.gc(_c.result("cdtree_tree *", function, *arguments), lib.cdtree_free)


class Drawing(NamedTuple):
    """What a picture shows of one node."""

    label: str
    branches: list[str]
    fill: str


class ExportOptions:
    """Changes to what an export shows; None keeps the tree's own."""

    def __init__(
        self,
        max_depth: int | None = None,
        decimals: int | None = None,
        feature_names: Any = None,
        class_names: Any = None,
        function_name: str | None = None,
    ) -> None:
        self.view = ffi.new("cdtree_export_options *")
        self._kept: list[Any] = []
        for field, count in [("max_depth", max_depth), ("decimals", decimals)]:
            if count is not None:
                self._point(field, ffi.new("size_t *", checked_count(field, count)))
        for field, names in [("feature_name", feature_names), ("class_name", class_names)]:
            if isinstance(names, str):
                raise ValueError(f"{field}s is {names!r}; it must be a list of names")
            # To scikit-learn True asks for some name, and here classes always have one.
            if names is not None and not isinstance(names, bool):
                strings = _c.Strings(map(str, names))
                self._kept.append(strings)
                self._point(f"{field}s", strings.array)
                setattr(self.view, f"{field}_count", strings.count)
        if function_name is not None:
            self._point("function_name", ffi.new("char[]", _c.string(function_name)))

    def _point(self, field: str, memory: Any) -> None:
        self._kept.append(memory)  # A struct does not keep alive what it points to.
        setattr(self.view, field, memory)


def checked_count(name: str, value: Any, least: int = 0) -> int:
    if not isinstance(value, int | np.integer) or not least <= value < 2**63 - 1:
        raise ValueError(f"{name} is {value!r}; it must be an integer of at least {least}")
    return int(value)


class Model:
    """No call changes the handle, so any number of threads may share a model."""

    def __init__(
        self, handle: Any, columns: Columns, labels: Labels | None, n_jobs: int | None = None
    ) -> None:
        self.handle, self.columns, self.labels, self.n_jobs = handle, columns, labels, n_jobs
        self.class_codes = _class_codes(handle)

    @classmethod
    def load(cls, path: _c.Path) -> "Model":
        handle = new_handle(lib.cdtree_load, _c.string(os.fsencode(path)))
        return cls(handle, *_schema.read(handle, _class_codes(handle)))

    def save(self, path: _c.Path) -> None:
        _c.check(lib.cdtree_save(self.handle, _c.string(os.fsencode(path))))

    def __reduce__(self) -> tuple[Any, ...]:
        buffer = ffi.new("uint8_t **")
        size = _c.result("size_t", lib.cdtree_to_bytes, self.handle, buffer)
        return _unpickle, (_c.taken(buffer[0], size, np.uint8).tobytes(), self.columns, self.labels)

    def with_n_jobs(self, n_jobs: int | None) -> "Model":
        handle = new_handle(lib.cdtree_clone, self.handle)
        _settings.put(handle, "threads", _settings.threads(n_jobs))
        return Model(handle, self.columns, self.labels, n_jobs)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.handle, self.columns.booleans())

    def params(self) -> dict[str, Any]:
        """The parameters that it was grown with; after "auto", those that were chosen."""
        return _settings.read(new_handle(lib.cdtree_fitted_settings, self.handle), self.labels)

    def criterion(self) -> str:
        """What the nodes' impurity measures."""
        params = self.params()
        own = (
            "squared_error" if self.labels is None else "gini" if params["algorithm"] == "cart" else "entropy"
        )
        return params.get("criterion", own)

    def held_out_score(self) -> float | None:
        tuning = _c.result("cdtree_tuning", lib.cdtree_get_tuning, self.handle)
        return tuning.score if tuning.tuned else None

    def count(self, function: Any) -> int:
        return _c.result("size_t", function, self.handle)

    def importances(self) -> _c.Doubles:
        return _c.filled(np.empty(self.columns.count), lib.cdtree_get_importances, self.handle)

    def predict(self, x: _c.Matrix) -> NDArray[Any]:
        if self.labels is None:
            return self._answers(lib.cdtree_predict_values, x, np.empty(len(x)))
        return self.labels.decode(self._answers(lib.cdtree_predict_labels, x, np.empty(len(x), np.int32)))

    def probabilities(self, x: _c.Matrix) -> _c.Doubles:
        return self._answers(lib.cdtree_predict_probabilities, x, np.empty((len(x), len(self.class_codes))))

    def apply(self, x: _c.Matrix) -> NDArray[np.intp]:
        return self._answers(lib.cdtree_apply, x, np.empty(len(x), np.uint32)).astype(np.intp)

    def paths(self, x: _c.Matrix) -> tuple[NDArray[np.uint32], NDArray[np.uintp]]:
        """The nodes that the rows visit, end to end, and where each row's start."""
        offsets = np.empty(len(x) + 1, np.uintp)
        arguments = (self.handle, _c.matrix(x), _c.pointer(offsets), len(offsets))
        nodes = _c.result("uint32_t *", lib.cdtree_decision_paths, *arguments)
        return _c.taken(nodes, offsets[-1], np.uint32), offsets

    def export(self, format: str, options: ExportOptions) -> str:
        out = ffi.new("char **")
        size = _c.result("size_t", lib.cdtree_export, self.handle, _c.string(format), options.view, out)
        return _c.taken(out[0], size, np.uint8).tobytes().decode()

    def drawing(self, node: int, options: ExportOptions) -> Drawing:
        out, size, fill = ffi.new("char **"), ffi.new("size_t *"), ffi.new("uint8_t[3]")
        _c.check(lib.cdtree_draw_node(self.handle, node, options.view, out, size, fill))
        label, *branches, _ = _c.taken(out[0], size[0], np.uint8).tobytes().decode().split("\0")
        return Drawing(label, branches, "#" + bytes(fill).hex())

    def _answers(self, function: Any, x: _c.Matrix, out: NDArray[Any]) -> NDArray[Any]:
        return _c.filled(out, function, self.handle, _c.matrix(x))


def _class_codes(handle: Any) -> _c.Codes:
    count = _c.result("cdtree_shape", lib.cdtree_get_shape, handle).classes
    return _c.filled(np.empty(count, np.int32), lib.cdtree_get_classes, handle)


def _unpickle(data: bytes, columns: Columns, labels: Labels | None) -> Model:
    return Model(
        new_handle(lib.cdtree_from_bytes, ffi.from_buffer("uint8_t[]", data), len(data)), columns, labels
    )

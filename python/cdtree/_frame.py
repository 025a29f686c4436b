"""Hands columns to the library where they lie. The library decides what each one is."""

import ctypes
import datetime
import sys
from collections.abc import Iterable, Sequence
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _c
from ._native import ffi, lib
from ._objects import factorise, text_of

# The fields of a cdtree_array.
Fields = dict[str, Any]

_LONG_ROWS = 10_000
_ROWS_PER_NAME = 100
_SIZE = ffi.sizeof("cdtree_array")
_CELL_TYPES = {
    np.dtype(name): getattr(lib, f"CDTREE_{name.upper()}")
    for name in ("double", "bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))
} | {np.dtype(np.float32): lib.CDTREE_FLOAT}
_WORDS = {
    word: ffi.new("char[]", word.encode())
    for word in ("categorical", "ordered", "datetime", "instant", "duration", "D", "s", "ms", "us", "ns")
}
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Frame:
    """The library's frame, and the memory that it reads."""

    def __init__(self) -> None:
        self.handle = ffi.gc(_c.result("cdtree_frame *", lib.cdtree_frame_new), lib.cdtree_frame_free)
        self.view = ffi.new("cdtree_matrix *")
        self._kept: list[Any] = []

    @classmethod
    def of_arrow(cls, table: Any) -> "Frame":
        """Any table with Arrow's stream interface."""
        frame, polars = cls(), sys.modules.get("polars")
        if polars is not None and isinstance(table, polars.DataFrame):
            # polars gives a column of nothing but None a buffer that Arrow's rules do not allow.
            if polars.Null in table.dtypes:
                table = table.cast({polars.Null: polars.Float64})
            if len(table) >= _LONG_ROWS and polars.Categorical in table.dtypes:
                return cls.of_columns(table.get_columns(), len(table), table.columns)
        return frame._changed(lib.cdtree_frame_add_arrow(frame.handle, frame._stream(table)))

    @classmethod
    def of_columns(
        cls, columns: Iterable[Any], rows: int, names: Sequence[str] | None = None, only_text: bool = False
    ) -> "Frame":
        """NumPy's, pandas' or polars' columns. None stands for a column that is not needed."""
        frame, described = cls(), []
        unread = {"size": _SIZE, "cell_type": lib.CDTREE_MISSING, "rows": rows}
        for index, cells in enumerate(columns):
            try:
                fields = unread if cells is None else frame._describe(cells)
                if names:
                    fields = {**fields, "name": frame._keep(ffi.new("char[]", _c.string(names[index])))}
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"column {names[index] if names else index!r} of X: {error}") from None
            described.append({**fields, "only_text": 1} if only_text else fields)
        arrays = ffi.new("cdtree_array[]", described)
        return frame._changed(lib.cdtree_frame_add(frame.handle, arrays, len(described)))

    def __len__(self) -> int:
        return self.view.rows

    @property
    def shape(self) -> tuple[int, int]:
        return self.view.rows, self.view.cols

    def names(self) -> tuple[str, ...]:
        texts = (
            _c.result("cdtree_text", lib.cdtree_frame_get_name, self.handle, i) for i in range(self.view.cols)
        )
        return tuple(map(_c.text, texts))

    def _changed(self, status: int) -> "Frame":
        _c.check(status)
        _c.check(lib.cdtree_frame_get_matrix(self.handle, self.view))
        return self

    def _keep(self, memory: Any) -> Any:
        self._kept.append(memory)
        return memory

    def _stream(self, source: Any) -> Any:
        capsule = self._keep(source.__arrow_c_stream__())
        return ffi.cast("void *", _capsule_pointer(capsule, b"arrow_array_stream"))

    def _describe(self, cells: Any) -> Fields:
        if not isinstance(cells, np.ndarray):
            return (
                self._describe_polars(cells)
                if hasattr(cells, "to_physical")
                else self._describe_pandas(cells)
            )
        kind = cells.dtype.kind
        if kind in "biuf":
            return self._numbers(cells)
        if kind in "mM":
            return self._times(cells, "duration" if kind == "m" else "datetime")
        if kind == "c":
            raise ValueError("Complex data not supported")
        return self._objects(cells)

    def _describe_polars(self, cells: Any) -> Fields:
        # Exporting a Categorical renumbers every row, which takes longer than a prediction. Its own codes
        # serve, unless the list that they share with other columns is long.
        shared = getattr(getattr(cells.dtype, "categories", None), "to_series", None)
        if shared is None or _ROWS_PER_NAME * len(names := shared()) > len(cells):
            return self._arrow(cells)
        dictionary = self._keep(ffi.new("cdtree_array *", self._arrow(names)))
        return self._arrow(cells.to_physical()) | {"dictionary": dictionary, "kind": _WORDS["categorical"]}

    def _arrow(self, cells: Any) -> Fields:
        return {"size": _SIZE, "cell_type": lib.CDTREE_ARROW, "data": self._stream(cells)}

    def _describe_pandas(self, cells: Any) -> Fields:
        dtype = cells.dtype
        if dtype.name == "category":
            kind = _WORDS["ordered" if dtype.ordered else "categorical"]
            # A period, such as 2024Q1, keeps its own name.
            values = dtype.categories.array
            values = np.array(values.astype(str), object) if hasattr(values, "to_timestamp") else values
            return self._keys(cells.codes, self._describe(values)) | {"kind": kind}
        if hasattr(dtype, "pyarrow_dtype") or getattr(dtype, "storage", "").startswith("pyarrow"):
            return self._arrow(cells.__arrow_array__())
        if hasattr(cells, "to_timestamp"):
            return self._describe(cells.to_timestamp())
        if getattr(dtype, "tz", None) is not None:
            return self._times(cells.asi8.view(f"M8[{dtype.unit}]"), "instant")
        if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
            return self._numbers(
                cells.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0)), cells.isna()
            )
        return self._objects(cells) if dtype.kind == "O" else self._describe(np.asarray(cells))

    def _numbers(self, cells: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Fields:
        if cells.dtype not in _CELL_TYPES:
            native = cells.dtype.newbyteorder("=")
            cells = cells.astype(native if native in _CELL_TYPES else "f4" if cells.itemsize < 4 else "f8")
        elif not (cells.flags.aligned and cells.strides[0]):
            cells = cells.copy()
        fields = {
            "size": _SIZE,
            "cell_type": _CELL_TYPES[cells.dtype],
            "data": _c.address(self._keep(cells)),
            "rows": len(cells),
            "stride": cells.strides[0] // cells.itemsize,
        }
        if missing is not None and missing.any():
            fields["missing"] = ffi.cast("uint8_t *", _c.address(self._keep(_c.contiguous(missing))))
        return fields

    def _times(self, cells: NDArray[Any], kind: str) -> Fields:
        unit, step = np.datetime_data(cells.dtype)
        if unit not in _WORDS or step != 1 or not cells.dtype.isnative:
            unit = unit if unit in _WORDS else "s" if unit in ("Y", "M", "W", "h", "m", "generic") else "ns"
            cells = cells.astype(f"{cells.dtype.kind}8[{unit}]")
        return self._numbers(cells.view(np.int64)) | {"kind": _WORDS[kind], "unit": _WORDS[unit]}

    def _objects(self, cells: Any) -> Fields:
        indices, distinct = factorise(cells)
        types = set(map(type, distinct))
        if all(issubclass(kind, datetime.timedelta | np.timedelta64) for kind in types) and types:
            return self._times(np.array([*distinct, "NaT"], "m8[us]")[indices], "duration")
        if all(issubclass(kind, Number | np.bool_) for kind in types):
            values = np.array(distinct or [np.nan])
            if values.dtype.kind == "c":
                return self._describe(values)
            # Whole numbers past 64 bits go on as text, and decimals and fractions as doubles.
            if values.dtype.kind != "O" or types != {int}:
                return self._numbers(
                    (values.astype(float) if values.dtype.kind == "O" else values)[indices], indices < 0
                )
        return self._keys(
            indices, self._strings(distinct if types == {str} else list(map(text_of, distinct)))
        )

    def _keys(self, keys: NDArray[Any], dictionary: Fields) -> Fields:
        return self._numbers(keys) | {"dictionary": self._keep(ffi.new("cdtree_array *", dictionary))}

    def _strings(self, texts: list[str]) -> Fields:
        strings = self._keep(_c.Strings(texts))
        return {"size": _SIZE, "cell_type": lib.CDTREE_STRING, "data": strings.array, "rows": strings.count}

"""Class labels of any type, to and from the library's 32-bit labels."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from . import _c, _schema
from ._c import Codes, contiguous
from ._frame import Frame
from ._native import lib
from ._objects import factorise, is_pandas

_CLOSED = {"(]": "right", "[)": "left", "[]": "both", "()": "neither"}


def as_target(y: Any) -> Any:
    """`y` as a Series or an array, which has two dimensions only for several outputs."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if is_pandas(y, "Series"):
        return y
    if issparse(y):
        raise TypeError("y is sparse, but dense data is required; use y.toarray()")
    array = np.asarray(y)
    if array.dtype.kind == "U" and isinstance(y, list | tuple) and "nan" in array:
        array = np.asarray(y, dtype=object)  # NumPy has turned any NaN into text.
    if np.ma.is_masked(y):
        raise ValueError("y has masked values; drop those rows")
    if array.ndim not in (1, 2):
        raise ValueError(f"y should be a 1d array, or a 2d array of outputs, got shape {array.shape}")
    return array[:, 0] if array.shape[1:] == (1,) else array


def output_names(y: Any) -> list[str]:
    """The names of a frame's columns, if all are text."""
    names = list(getattr(y, "columns", ()))
    return names if all(map(_is_text, names)) else []


@dataclass
class Labels:
    """Whole numbers that fit 32 bits are passed as they are; other labels by their place in `named`."""

    dtype: np.dtype[Any]
    named: NDArray[Any] | None = None

    @classmethod
    def learn(cls, y: Any) -> tuple["Labels", Codes]:
        """The coding that suits `y`, and each row's code."""
        if y.dtype.kind in "iuf":
            y = np.asarray(y)
            codes = _as_int32(y)
            if codes is not None:
                return cls(y.dtype), codes
        indices, distinct = _distinct_labels(y)
        if any(all(map(is_kind, distinct)) for is_kind in (_is_text, _is_bytes, _is_interval)):
            values = np.array(
                distinct, dtype=y.dtype if isinstance(y.dtype, np.dtype) and y.dtype.kind in "SU" else object
            )
        elif all(isinstance(label, int | float | np.number | np.bool_) for label in distinct):
            values = np.array(distinct, dtype=y.dtype if y.dtype.kind in "iuf" else None)
            if values.dtype.kind not in "biuf" or not np.all(
                np.isfinite(values) & (values == values.round())
            ):
                raise ValueError("Unknown label type: continuous. To predict a quantity, use the regressor.")
            codes = _as_int32(values)
            if codes is not None:
                return cls(values.dtype), codes[indices]
        else:
            kinds = sorted({type(label).__name__ for label in distinct})
            raise ValueError(f"Unknown label type: y holds {kinds}; use all text, whole numbers or booleans")
        named, places = np.unique(values, return_inverse=True)
        return cls(named.dtype, named), places.astype(np.int32)[indices]

    @classmethod
    def restore(cls, names: Sequence[str], label_type: str, codes: Codes) -> "Labels":
        """The coding of a loaded tree that has these class names and labels, from what `describe` gave."""
        dtype = np.dtype(label_type) if re.fullmatch(r"bool|(u?int|float)(8|16|32|64)", label_type) else None
        if not names or codes.min() < 0 or codes.max() >= len(names):
            return cls(np.dtype(np.int64) if dtype is None else dtype)
        if dtype is not None:
            return cls(
                dtype, np.array(names) == "True" if dtype.kind == "b" else np.array(names).astype(dtype)
            )
        read: dict[str, Callable[[str], Any]] = {
            "bytes": str.encode,
            "latin-1 bytes": lambda name: name.encode("latin-1"),
            "interval": _interval,
        }
        return cls(np.dtype(object), np.array(list(map(read.get(label_type, str), names)), dtype=object))

    def describe(self) -> tuple[list[str], str]:
        """The class names and the label type that a model keeps."""
        if self.named is None:
            return [], "" if self.dtype == np.int64 else self.dtype.name
        names, label_type = _names(self.named.tolist())
        return names, self.dtype.name if self.dtype.kind in "biuf" else label_type

    def encode(self, y: Any, known: Codes) -> Codes:
        """The codes of validation labels. One that is not among the `known` gets a code of no class."""
        known = np.unique(known)  # Outputs may share labels.
        indices, distinct = _distinct_labels(y)
        places = np.empty(len(distinct), np.int32)
        frame = Frame.of_columns([np.array(_names(distinct)[0], object)], len(distinct))
        _c.check(lib.cdtree_frame_set_target(frame.handle, 0))
        with _schema.new(class_names=_names(self.decode(known).tolist())[0]) as schema:
            _c.filled(places, lib.cdtree_frame_get_labels, frame.handle, schema)
        if len(places) and places.min() >= len(known):
            raise ValueError(f"no label of y_val, such as {distinct[0]!r}, occurs in y")
        spare = np.setdiff1d(np.arange(len(known) + 1, dtype=np.int32), known)[0]
        return np.append(known, spare).take(places, mode="clip")[indices]

    def decode(self, codes: Codes) -> NDArray[Any]:
        return codes.astype(self.dtype, copy=False) if self.named is None else self.named.take(codes)


def _is_text(label: Any) -> bool:
    return isinstance(label, str)


def _is_bytes(label: Any) -> bool:
    return isinstance(label, bytes)


def _is_interval(label: Any) -> bool:
    return is_pandas(label, "Interval")


def _names(labels: list[Any]) -> tuple[list[str], str]:
    """The labels as text, and their type if they are bytes or intervals."""
    if labels and all(map(_is_bytes, labels)):
        with suppress(UnicodeDecodeError):
            return [label.decode() for label in labels], "bytes"
        return [label.decode("latin-1") for label in labels], "latin-1 bytes"
    return list(map(str, labels)), "interval" if labels and _is_interval(labels[0]) else ""


def _interval(name: str) -> Any:
    import pandas

    def bound(text: str) -> Any:
        for kind in (int, float, pandas.Timestamp):
            with suppress(ValueError):
                return kind(text)
        return pandas.Timedelta(text)

    return pandas.Interval(*map(bound, name[1:-1].split(", ")), _CLOSED[name[0] + name[-1]])


def _distinct_labels(y: Any) -> tuple[NDArray[np.intp], list[Any]]:
    if y.dtype.kind in "mM":
        raise ValueError("Unknown label type: dates and durations; convert them to text")
    indices, distinct = factorise(y.ravel() if isinstance(y, np.ndarray) else y.array)
    indices = indices.reshape(y.shape)
    if indices.size and indices.min() < 0:
        raise ValueError(f"y is missing (NaN) at row {np.argwhere(indices < 0)[0, 0]}")
    return indices, distinct


def _as_int32(y: NDArray[Any]) -> Codes | None:
    """`y` as 32-bit integers, if it holds numbers and that changes none."""
    if y.dtype == np.int32:
        return contiguous(y)
    if y.dtype.kind not in "iuf":
        return None
    # The usual labels, small and not negative, take one quick pass.
    if y.dtype.kind != "f" and 0 <= int(np.bitwise_or.reduce(y, axis=None)) < 2**31:
        return y.astype(np.int32, order="C")
    with np.errstate(invalid="ignore"):
        codes = y.astype(np.int32, order="C")
    return codes if (codes == y).all() else None

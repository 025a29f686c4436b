"""Class labels of any type, to and from the library's 32-bit labels."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from ._c import Codes, contiguous
from ._names import factorise, is_number, is_pandas

# A model file names labels with text. Where they are not text, a spare name after the last gives their type.
_TYPE_NOTE = "dtype="


def as_target(y: Any) -> Any:
    """`y` as a Series or an array of one dimension."""
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    if is_pandas(y, "Series"):
        return y
    array = np.asarray(y)
    if array.dtype.kind == "U" and isinstance(y, list | tuple) and "nan" in array:
        array = np.asarray(y, dtype=object)  # NumPy has turned any NaN into text.
    if np.ma.is_masked(y):
        raise ValueError("y has masked values; drop those rows")
    if array.ndim == 2 and array.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected. Use y.ravel()."
        warnings.warn(message, DataConversionWarning, stacklevel=4)
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"y should be a 1d array, got shape {array.shape}; a tree has a single output")
    return array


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
        if all(isinstance(label, str) for label in distinct):
            values = np.array(distinct, dtype=y.dtype if y.dtype.kind == "U" else object)
        elif all(map(is_number, distinct)):
            values = np.array(distinct, dtype=np.asarray(y[:1]).dtype if y.dtype.kind != "O" else None)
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
    def from_names(cls, names: Sequence[str], codes: Codes) -> "Labels":
        """The coding of a loaded tree that has these class names and labels."""
        if not names or codes[0] < 0 or codes[-1] >= len(names):
            return cls(np.dtype(np.int64))
        if codes[-1] < len(names) - 1 and names[-1].startswith(_TYPE_NOTE):
            dtype, texts = np.dtype(names[-1].removeprefix(_TYPE_NOTE)), np.array(names[:-1])
            return cls(dtype, texts == "True" if dtype.kind == "b" else texts.astype(dtype))
        return cls(np.dtype(object), np.array(names, dtype=object))

    def names(self) -> list[str]:
        """What `from_names` reads."""
        if self.named is None:
            return []
        names = [str(label) for label in self.named]
        return names if self.dtype.kind in "OU" else [*names, _TYPE_NOTE + self.dtype.name]

    def encode(self, y: Any, known: Codes) -> Codes:
        """The codes of validation labels. One that is not among the `known` gets a code of no class."""
        code_of = dict(zip(self.decode(known).tolist(), known.tolist(), strict=True))
        spare = min(set(range(len(known) + 1)) - set(code_of.values()))
        indices, distinct = _distinct_labels(y)
        if distinct and code_of.keys().isdisjoint(distinct):
            raise ValueError(f"no label of y_val, such as {distinct[0]!r}, occurs in y")
        return np.array([code_of.get(label, spare) for label in distinct], np.int32)[indices]

    def decode(self, codes: Codes) -> NDArray[Any]:
        return codes.astype(self.dtype, copy=False) if self.named is None else self.named.take(codes)


def _distinct_labels(y: Any) -> tuple[NDArray[np.intp], list[Any]]:
    if y.dtype.kind in "mM":
        raise ValueError("Unknown label type: dates and durations; convert them to text")
    indices, distinct = factorise(y)
    if len(indices) and indices.min() < 0:
        raise ValueError(f"y is missing (NaN) at row {indices.argmin()}")
    return indices, distinct


def _as_int32(y: NDArray[Any]) -> Codes | None:
    """`y` as 32-bit integers, if it holds numbers and that changes none."""
    if y.dtype == np.int32:
        return contiguous(y)
    if y.dtype.kind not in "iuf":
        return None
    # The usual labels, small and not negative, take one quick pass.
    if y.dtype.kind != "f" and 0 <= int(np.bitwise_or.reduce(y)) < 2**31:
        return y.astype(np.int32)
    with np.errstate(invalid="ignore"):
        codes = y.astype(np.int32)
    return codes if (codes == y).all() else None

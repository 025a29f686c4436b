"""Arrays, lists, frames and sparse matrices as the matrix of floats that the library reads."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from ._c import Matrix, contiguous
from ._names import BOOLEANS, Categories, is_missing, is_pandas

MAX_DENSIFIED_BYTES = 2**31
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


@dataclass
class Columns:
    """What a tree knows of its columns."""

    count: int
    names: tuple[str, ...] | None
    # By index of each categorical column; None where its cells are already codes.
    categorical: dict[int, Categories | None]

    @classmethod
    def learn(cls, X: Any, categorical_features: Any) -> tuple["Columns", Matrix]:
        """Describes a training table, and converts it."""
        names = _names_of(X)
        table = _as_table(X, keep_frame=False)
        count = table.shape[1]
        listed = _listed_columns(categorical_features, count, names)
        columns = cls(count, names, dict.fromkeys(listed))
        codes = {}
        for index in _named_columns(table, listed):
            with columns._blame(index):
                columns.categorical[index], codes[index] = Categories.learn(_column(table, index))
        return columns, columns._assemble(table, codes)

    def read(self, X: Any, owner: str) -> Matrix:
        """Converts a table that should have these columns. `owner` names the estimator in messages."""
        if self.names is not None:
            X = self._in_training_order(X, self.names, owner)
        table = _as_table(X, keep_frame=any(self.categorical.values()))
        if table.shape[1] != self.count:
            raise ValueError(
                f"X has {table.shape[1]} features, but {owner} is expecting {self.count} features as input."
            )
        codes = {}
        for index, categories in self.categorical.items():
            if categories is not None:
                with self._blame(index):
                    codes[index] = categories.encode(_column(table, index))
        return self._assemble(table, codes)

    def booleans(self) -> set[int]:
        """The columns whose codes 0 and 1 are False and True."""
        return {index for index, known in self.categorical.items() if known and known.names == BOOLEANS}

    def _in_training_order(self, X: Any, expected: tuple[str, ...], owner: str) -> Any:
        names = _names_of(X)
        if names is None:
            message = f"X does not have valid feature names, but {owner} was fitted with feature names"
            warnings.warn(message, stacklevel=5)
        if names is None or names == expected:
            return X
        new, lost = sorted(set(names) - set(expected)), sorted(set(expected) - set(names))
        if new or lost or len(names) != len(expected) or len(set(names)) != len(names):
            raise ValueError(
                f"The feature names should match those that were passed during fit. X has {len(names)} "
                f"columns and {owner} expects {len(expected)}; unseen: {new[:5]}; missing: {lost[:5]}."
            )
        return X[list(expected)]

    def _assemble(self, table: Any, codes: dict[int, NDArray[np.float64]]) -> Matrix:
        if not codes and isinstance(table, np.ndarray) and table.dtype.kind in "biuf":
            return _as_floats(table)
        matrix = np.empty(table.shape, order="F")
        advice = "; if it holds categories, list it in categorical_features"
        for index in range(self.count):
            with self._blame(index):
                matrix[:, index] = codes[index] if index in codes else _numbers(_column(table, index), advice)
        return matrix

    @contextmanager
    def _blame(self, index: int) -> Iterator[None]:
        try:
            yield
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"column {self.names[index] if self.names else index!r} of X: {error}") from None


def as_vector(values: Any, name: str) -> NDArray[np.float64]:
    """Targets or weights as contiguous doubles."""
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{name} should be a 1d array, got an array of shape {array.shape} instead.")
    return contiguous(_numbers(array, f"; {name} must hold numbers"))


def _names_of(X: Any) -> tuple[str, ...] | None:
    if not hasattr(X, "columns"):
        return None
    names = tuple(X.columns.tolist() if is_pandas(X, "DataFrame") else X.columns)
    texts = sum(isinstance(name, str) for name in names)
    if 0 < texts < len(names):
        raise TypeError("some column names of X are strings and some are not; use X.columns.astype(str)")
    return names if texts else None


def _as_table(X: Any, keep_frame: bool) -> Any:
    """An array of two dimensions and at least one cell, or such a frame if its columns need telling apart."""
    if type(X) is np.ndarray:
        pass
    elif not is_pandas(X, "DataFrame"):
        X = _as_array(X)
    elif not keep_frame and all(
        isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in X.dtypes.values
    ):
        X = X.to_numpy()
    if X.ndim != 2:
        raise ValueError(
            f"Expected a 2D array, but X has shape {X.shape}. Reshape your data with X.reshape(-1, 1) if it "
            "has a single feature, or X.reshape(1, -1) if it is a single sample."
        )
    if 0 in X.shape:
        what = "feature" if X.shape[0] else "sample"
        raise ValueError(f"Found array with 0 {what}(s) (shape={X.shape}) while a minimum of 1 is required.")
    return X


def _as_array(X: Any) -> NDArray[Any]:
    if issparse(X):
        dtype = _float_type(X.dtype)
        size = X.shape[0] * X.shape[-1] * dtype.itemsize
        if size > MAX_DENSIFIED_BYTES:
            raise ValueError(
                f"cdtree reads a sparse X as a dense copy, which here would take {size / 2**30:.1f} GiB; "
                "pass X.toarray() if that fits in memory"
            )
        return (X.astype(dtype) if X.dtype.kind in "biu" else X).toarray()
    if isinstance(X, np.ma.MaskedArray):
        return np.where(X.mask, np.nan if X.dtype.kind in "biuf" else np.array(None), X.data)
    array = np.asarray(X)
    # NumPy turns every cell of a list into text if one is text, NaN included.
    return np.asarray(X, dtype=object) if array.dtype.kind == "U" else array


def _float_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The narrower float that holds every value."""
    return _FLOAT32 if dtype.itemsize <= (4 if dtype.kind == "f" else 2) else _FLOAT64


def _as_floats(array: NDArray[Any]) -> Matrix:
    """The array itself, whatever its strides, if its cells are aligned native floats."""
    dtype = _float_type(array.dtype)
    return array if array.dtype == dtype and array.flags.aligned else array.astype(dtype)


def _column(table: Any, index: int) -> Any:
    return table[:, index] if isinstance(table, np.ndarray) else table.iloc[:, index]


def _numbers(values: Any, advice: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if values.dtype.kind in "mM":
        raise TypeError("dates and durations are not supported; convert them to numbers")
    try:
        return array.astype(np.float64, copy=False)
    except ValueError as error:
        raise ValueError(f"{error}{advice}") from None
    except TypeError:
        return np.array([np.nan if is_missing(cell) else float(cell) for cell in array])


def _listed_columns(listed: Any, count: int, names: tuple[str, ...] | None) -> list[int]:
    if listed is None or (isinstance(listed, str) and listed == "from_dtype"):
        return []
    if np.ndim(listed) != 1:
        raise ValueError(f"categorical_features is {listed!r}; it must list indices or names, or be a mask")
    items = list(listed)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != count:
            raise ValueError(f"categorical_features is a mask of {len(items)}, but X has {count} columns")
        return [index for index, chosen in enumerate(items) if chosen]
    index_of: dict[Any, int] = {index: index for index in range(count)}
    index_of |= {name: index for index, name in enumerate(names or ())}
    for item in items:
        if item not in index_of:
            raise ValueError(f"categorical_features lists {item!r}, which is none of X's {count} columns")
    return sorted({index_of[item] for item in items})


def _named_columns(table: Any, listed: list[int]) -> list[int]:
    """The categorical columns whose cells are values to be named, not codes."""
    if isinstance(table, np.ndarray):
        return [] if table.dtype.kind in "biuf" else listed
    from pandas.api.types import infer_dtype

    named = ("string", "boolean", "categorical")
    return [
        index
        for index, dtype in enumerate(table.dtypes)
        if dtype.kind not in "iuf" and (index in listed or infer_dtype(_column(table, index)) in named)
    ]

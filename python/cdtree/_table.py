"""Any X as a dense or sparse matrix or a frame, and scikit-learn's checks on its shape and its names."""

import warnings
from collections.abc import Callable, Container, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from . import _c, _schema
from ._frame import Frame
from ._native import lib
from ._objects import is_missing, is_pandas
from ._sparse import Sparse

Features = _c.Matrix | Frame | Sparse
Names = tuple[str, ...] | None

# Up to this size, a double holds every whole number.
_EXACT = 2**53
# The rows that are looked at for categories that the tree never saw.
_SAMPLED_ROWS = 200
_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


class Source:
    """A caller's X, with its shape and its names."""

    def __init__(self, X: Any) -> None:
        self._only_text = False
        self._table = X if type(X) is np.ndarray and X.dtype.kind == "f" else self._open(X)
        self.shape = _checked_shape(self._table.shape)
        self.names = self._table.names() if isinstance(self._table, Frame) else _names_of(X)

    def features(
        self, as_frame: bool = False, named: bool = True, needed: Container[int] | None = None
    ) -> Features:
        """A matrix where that loses nothing. A frame has only the `needed` columns read."""
        table = self._table
        if isinstance(table, Frame):
            return table
        if not as_frame and (matrix := _as_matrix(table)) is not None:
            return matrix
        column = _columns(table)
        columns = (
            column(index) if needed is None or index in needed else None for index in range(self.shape[1])
        )
        return Frame.of_columns(columns, self.shape[0], self.names if named else None, self._only_text)

    def _open(self, X: Any) -> Any:
        if is_pandas(X, "DataFrame"):
            return X
        if hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", (0, 0))) == 2:
            return Frame.of_arrow(X)
        if issparse(X):
            return X
        if isinstance(X, np.ma.MaskedArray):
            is_float = X.dtype.kind in "biuf" and not _is_rounded(X.data)
            return np.where(X.mask, np.nan if is_float else np.array(None), X.data)
        array = np.asarray(X)
        self._only_text = array.dtype.kind in "SUT"
        # In a list, one text makes NumPy turn every cell into text, and one float every number into a float.
        if isinstance(X, list | tuple) and (
            self._only_text or (array.dtype == _FLOAT64 and _is_large(array))
        ):
            array = np.asarray(X, dtype=object)
            self._only_text = all(isinstance(cell, str) for cell in array.flat)
        return array


class Columns:
    """What a built tree knows of its columns. Pickles of version 0.1.0 name this class too."""

    def __init__(self, handle: Any, is_plain: bool) -> None:
        self._handle, self.count = handle, _c.result("cdtree_shape", lib.cdtree_get_shape, handle).cols
        described = [] if is_plain else _schema.columns(handle)
        names = tuple(column.name for column in described)
        self.names: Names = names if any(names) else None
        self.kinds = [column.kind for column in described] or ["numeric"] * self.count
        # A matrix of floats holds only numbers and bare codes.
        plain = ("numeric", "categorical", "identifier")
        self._needs_frame = any(column.categories or column.kind not in plain for column in described)
        self._has_categories = any(column.kind in ("categorical", "ordered") for column in described)

    def declared(self) -> list[int] | dict[int, list[str] | None] | None:
        """The `categorical_features` that give these kinds."""
        if not self._has_categories:
            return None
        listed = [index for index, kind in enumerate(self.kinds) if kind == "categorical"]
        ordered = [index for index, kind in enumerate(self.kinds) if kind == "ordered"]
        return {**dict.fromkeys(listed), **_schema.categories(self._handle, ordered)} if ordered else listed

    def read(self, X: Any, owner: str) -> Features:
        """A table to predict for. `owner` names the estimator in messages."""
        if type(X) is np.ndarray and X.dtype.kind == "f" and not (self.names or self._needs_frame):
            x: Features = _as_floats(X)
            check_like(_checked_shape(X.shape), None, self.count, None, owner)
        else:
            source = Source(X)
            if not (source.names and len(source.names) < self.count and self._is_enough(source.names)):
                check_like(source.shape, source.names, self.count, self.names, owner)
            in_order = not (source.names and self.names) or source.names == self.names
            needed = self._tested if in_order else None
            x = source.features(
                self._needs_frame or not in_order, named=not in_order or self.count < 100, needed=needed
            )
        if self._has_categories:
            self._warn_of_strangers(x)
        return x

    def _is_enough(self, names: tuple[str, ...]) -> bool:
        """Whether these are the training columns but for some identifiers."""
        known = dict(zip(self.names or (), self.kinds, strict=False))
        return known.keys() >= set(names) and all(
            known[name] == "identifier" for name in known.keys() - names
        )

    @cached_property
    def _tested(self) -> set[int]:
        counts = _c.filled(np.empty(self.count, np.uintp), lib.cdtree_get_split_counts, self._handle)
        return set(np.flatnonzero(counts).tolist())

    def _warn_of_strangers(self, x: Features) -> None:
        step = 1 + len(x) // _SAMPLED_ROWS
        counts = _c.filled(
            np.empty(self.count, np.uintp), lib.cdtree_count_unseen, self._handle, _c.matrix(x), step
        )
        for index in np.flatnonzero(counts > len(range(0, len(x), step)) / 2).tolist():
            name = self.names[index] if self.names else index
            warnings.warn(
                f"most rows of column {name!r} hold categories that the tree never saw", stacklevel=5
            )


def check_like(shape: tuple[int, int], names: Names, count: int, expected: Names, owner: str) -> None:
    """Fails unless a table has `count` columns. The library matches their names."""
    if expected and not names:
        message = f"X does not have valid feature names, but {owner} was fitted with feature names"
        warnings.warn(message, stacklevel=5)
    elif names and not expected:
        warnings.warn(f"X has feature names, but {owner} was fitted without feature names", stacklevel=5)
    if shape[1] == count:
        return
    if not (names and expected):
        raise ValueError(f"X has {shape[1]} features, but {owner} is expecting {count} features as input.")
    new, lost = sorted(set(names) - set(expected)), sorted(set(expected) - set(names))
    raise ValueError(
        f"The feature names should match those that were passed during fit. X has {len(names)} "
        f"columns and {owner} expects {count}; unseen: {new[:5]}; missing: {lost[:5]}."
    )


def declared_columns(listed: Any, count: int, names: Names) -> dict[int, Any]:
    """By index of each column that `categorical_features` lists: its levels, or None if it has no order."""
    if listed is None or (isinstance(listed, str) and listed == "from_dtype"):
        return {}
    if not isinstance(listed, Mapping) and np.ndim(listed) != 1:
        raise ValueError(f"categorical_features is {listed!r}; it must list indices or names, or be a mask")
    items = list(listed)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != count:
            raise ValueError(f"categorical_features is a mask of {len(items)}, but X has {count} columns")
        return {index: None for index, chosen in enumerate(items) if chosen}
    by_column = listed if isinstance(listed, Mapping) else dict.fromkeys(items)
    return by_index("categorical_features", by_column, count, names)


def by_index(parameter: str, by_column: Mapping[Any, Any], count: int, names: Names) -> dict[int, Any]:
    """The same values by index, where the keys are indices or names of columns."""
    index_of: dict[Any, int] = {index: index for index in range(count)}
    index_of |= {name: index for index, name in enumerate(names or ())}
    for column in by_column:
        if column not in index_of:
            raise ValueError(f"{parameter} lists {column!r}, which is none of X's {count} columns")
    return {index_of[column]: value for column, value in by_column.items()}


def as_vector(values: Any, name: str, is_target: bool = False) -> _c.Doubles:
    """Targets or weights as contiguous doubles. A target may have a column for each output."""
    array = np.asarray(values)
    if array.ndim != 1 and not is_target:
        raise ValueError(f"{name} should be a 1d array, got an array of shape {array.shape} instead.")
    if array.dtype.kind in "cmM":
        raise ValueError(f"{'Complex' if array.dtype.kind == 'c' else 'Time'} data not supported in {name}")
    try:
        return _c.contiguous(array.astype(np.float64, copy=False))
    except ValueError as error:
        raise ValueError(f"{error}; {name} must hold numbers") from None
    except TypeError:
        return np.reshape([np.nan if is_missing(cell) else float(cell) for cell in array.flat], array.shape)


def _names_of(X: Any) -> Names:
    if not hasattr(X, "columns"):
        return None
    names = tuple(X.columns.tolist() if is_pandas(X, "DataFrame") else X.columns)
    texts = sum(isinstance(name, str) for name in names)
    if 0 < texts < len(names):
        raise TypeError("some column names of X are strings and some are not; use X.columns.astype(str)")
    return names if texts else None


def _checked_shape(shape: Any) -> tuple[int, int]:
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D array, but X has shape {shape}. Reshape your data with X.reshape(-1, 1) if it "
            "has a single feature, or X.reshape(1, -1) if it is a single sample. One row of a frame is "
            "X.iloc[[i]]."
        )
    if 0 in shape:
        what = "feature" if shape[0] else "sample"
        raise ValueError(f"Found array with 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
    return shape


def _pandas_columns(X: Any) -> Callable[[int], Any]:
    # The public way makes a Series of each column, which costs more than predicting a few thousand rows.
    return getattr(X, "_get_column_array", None) or (lambda index: X.iloc[:, index].array)


def _as_matrix(table: Any) -> _c.Matrix | Sparse | None:
    if issparse(table):
        return _as_sparse(table)
    if isinstance(table, np.ndarray):
        return _as_floats(table) if table.dtype.kind in "biuf" and not _is_rounded(table) else None
    # A frame over one array of floats gives it back without a copy.
    first, last = map(_pandas_columns(table), (0, table.shape[1] - 1))
    is_one_array = getattr(first, "base", None) is not None and first.base is getattr(last, "base", None)
    if (
        is_one_array
        and first.dtype.kind == "f"
        and all(dtype == first.dtype for dtype in table.dtypes.values)
    ):
        return _as_floats(table.to_numpy())
    return None


def _is_large(array: NDArray[Any]) -> bool:
    return array.size > 0 and bool(
        np.fmax.reduce(array, None) >= _EXACT or np.fmin.reduce(array, None) <= -_EXACT
    )


def _is_rounded(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "iu" and array.itemsize == 8 and _is_large(array)


def _as_sparse(X: Any) -> Sparse:
    X = X if X.format in ("csr", "csc") else X.tocsr()
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    sparse = Sparse(X, _as_floats(X.data))
    # Cells that repeat add up in their own type, in which True and True make True.
    if X.dtype.kind != "f" and not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
        sparse = Sparse(X, _as_floats(X.data))
    if _is_rounded(X.data) and len(np.unique(X.data)) > len(np.unique(_as_floats(X.data))):
        raise ValueError("sparse X has different whole numbers that a double cannot tell apart")
    return sparse


def _columns(table: Any) -> Callable[[int], Any]:
    if issparse(table):
        by_columns = table.tocsc()
        return lambda index: by_columns[:, [index]].toarray()[:, 0]
    return (lambda index: table[:, index]) if isinstance(table, np.ndarray) else _pandas_columns(table)


def _float_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The narrower float that holds every value."""
    return _FLOAT32 if dtype.itemsize <= (4 if dtype.kind == "f" else 2) else _FLOAT64


def _as_floats(array: NDArray[Any]) -> _c.Matrix:
    """The array itself, whatever its strides, if its cells are aligned native floats."""
    dtype = _float_type(array.dtype)
    return array if array.dtype == dtype and array.flags.aligned else array.astype(dtype)

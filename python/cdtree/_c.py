"""Python values to and from C's. Every status is checked here."""

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._native import ffi, lib

Matrix = NDArray[np.floating[Any]]
Codes = NDArray[np.int32]
Doubles = NDArray[np.float64]
Path = str | bytes | os.PathLike[str]

VERSION: str = ffi.string(lib.cdtree_version()).decode()

_ERRORS = {lib.CDTREE_ERROR_OUT_OF_MEMORY: MemoryError, lib.CDTREE_ERROR_INTERNAL: RuntimeError}
CELL_TYPES = {4: lib.CDTREE_FLOAT, 8: lib.CDTREE_DOUBLE}
_ARRAY_TYPES = {
    np.dtype(dtype): ffi.typeof(f"{name}[]")
    for dtype, name in [
        (np.int32, "int32_t"),
        (np.int64, "int64_t"),
        (np.uint32, "uint32_t"),
        (np.uintp, "size_t"),
        (float, "double"),
    ]
}


def check(status: int) -> None:
    if status:
        message = ffi.string(lib.cdtree_last_error()).decode(errors="replace")
        if status == lib.CDTREE_ERROR_IO:
            raise OSError(lib.cdtree_last_errno(), message)
        raise _ERRORS.get(status, ValueError)(message)


def result(kind: str, function: Any, *arguments: Any) -> Any:
    """What `function` writes to its last argument, a pointer to `kind`."""
    out = ffi.new(f"{kind} *")
    check(function(*arguments, out))
    return out[0]


def filled(array: NDArray[Any], function: Any, *arguments: Any) -> NDArray[Any]:
    """`array`, once `function` has written to it through its last two arguments."""
    check(function(*arguments, pointer(array), array.size))
    return array


def contiguous(array: NDArray[Any]) -> NDArray[Any]:
    """`array`, or a copy if C could not index it."""
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()


def pointer(array: NDArray[Any]) -> Any:
    """The cells of a contiguous array. It keeps the array alive."""
    return ffi.from_buffer(_ARRAY_TYPES[array.dtype], array)


def taken(buffer: Any, count: int, dtype: Any) -> NDArray[Any]:
    """A copy of a buffer that the library allocated, which is then freed."""
    try:
        return np.frombuffer(ffi.buffer(buffer, int(count) * np.dtype(dtype).itemsize), dtype).copy()
    finally:
        lib.cdtree_free_buffer(buffer)


def string(value: str | bytes) -> bytes:
    data = value.encode() if isinstance(value, str) else value
    if b"\0" in data:
        raise ValueError(f"{value!r} holds a NUL character, which no name or path may")
    return data


class Strings:
    """An array of C strings, valid for as long as this object lives."""

    def __init__(self, values: Iterable[str]) -> None:
        texts = list(values)
        self.count, self._bytes = len(texts), np.frombuffer("\0".join(["", *texts, ""]).encode(), np.uint8)
        ends = np.flatnonzero(self._bytes == 0)
        if len(ends) > self.count + 1:
            string(next(text for text in texts if "\0" in text))
        self.array = ffi.from_buffer(
            "char *[]", ends.astype(np.uintp) + np.uintp(self._bytes.ctypes.data + 1)
        )


def text(borrowed: Any) -> str:
    return ffi.unpack(borrowed.data, borrowed.size).decode()


def address(array: NDArray[Any]) -> Any:
    """The first cell of `array`, which the caller keeps alive."""
    # from_buffer is the quicker, but it refuses any other strides.
    return ffi.from_buffer(array) if array.flags.c_contiguous else ffi.cast("void *", array.ctypes.data)


def matrix(x: Any) -> Any:
    """A view of a matrix, a sparse one or a frame, which the caller keeps alive."""
    if not isinstance(x, np.ndarray):
        return x.view
    size, (row_step, column_step) = x.itemsize, x.strides
    return ffi.new(
        "cdtree_matrix *", (address(x), CELL_TYPES[size], *x.shape, row_step // size, column_step // size)
    )


class Dataset(NamedTuple):
    """Rows with their labels or values."""

    x: Any  # As for `matrix`.
    y: Codes | Doubles
    weights: Doubles | None

    def labels(self) -> Codes:
        """The distinct labels, rising."""
        return np.unique(self.y).astype(np.int32)

    def view(self) -> Any:
        """Valid for as long as this object lives."""
        view = ffi.new("cdtree_dataset *")
        view.x = matrix(self.x)[0]
        if self.y.dtype == np.int32:
            view.labels = pointer(self.y)
        else:
            view.values = pointer(self.y)
        view.y_count = self.y.size
        if self.weights is not None:
            view.weights, view.weight_count = pointer(self.weights), len(self.weights)
        return view

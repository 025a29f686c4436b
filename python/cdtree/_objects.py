"""Python objects as their distinct values, and those as text."""

import datetime
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_pandas(value: Any, kind: str) -> bool:
    """Whether `value` is of pandas' class `kind`; it never imports pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)


def factorise(values: Any) -> tuple[NDArray[np.intp], list[Any]]:
    """Each row's index into the distinct values, and those. Index -1 is a missing value."""
    if not isinstance(values, np.ndarray):
        indices, distinct = values.factorize()
        return indices, distinct.tolist()
    cells = values.tolist()
    try:
        index_of = dict.fromkeys(cells, -1)
    except TypeError as error:
        raise TypeError(f"a cell's argument must be a string, a number or a date ({error})") from None
    distinct = [value for value in index_of if not is_missing(value)]
    index_of.update(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(index_of.__getitem__, cells), np.intp, len(cells)), distinct


def text_of(value: Any) -> str:
    """The value as a file would have it."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)

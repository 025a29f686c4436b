"""Values to and from the names that a model keeps for its categories."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

BOOLEANS = ("False", "True")


def is_pandas(value: Any, kind: str) -> bool:
    """Whether `value` is of pandas' class `kind`; it never imports pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (pandas is not None and value is pandas.NA) or bool(value != value)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.bool_)


def factorise(values: Any) -> tuple[NDArray[np.intp], list[Any]]:
    """The distinct values, and each row's index into them. Index -1 is a missing value."""
    if is_pandas(values, "Series"):
        indices, distinct = values.factorize()
        return indices, distinct.tolist()
    cells = values.tolist()
    index_of = dict.fromkeys(cells, -1)
    distinct = [value for value in index_of if not is_missing(value)]
    index_of.update({value: index for index, value in enumerate(distinct)})
    return np.fromiter(map(index_of.__getitem__, cells), np.intp, len(cells)), distinct


def name_of(value: Any) -> str:
    # One missing value turns a column of integers into floats, so 3.0 must go by the name of 3.
    whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if whole else value)


class Categories:
    """The names of one column's codes 0, 1, 2 and so on."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._by_name = {name: code for code, name in enumerate(names)}
        # A tree built from a CSV file has names such as "TRUE" and "1.50", which pandas reads as values.
        self._by_number = {_number_in(name): code for code, name in enumerate(names)}
        self._by_number.pop(None, None)

    @classmethod
    def learn(cls, values: Any) -> tuple["Categories", NDArray[np.float64]]:
        """The categories in `values`, and each row's code."""
        indices, distinct = factorise(values)
        if all(isinstance(value, bool | np.bool_) for value in distinct):
            categories = cls(BOOLEANS)
        else:
            ordered = sorted(distinct, key=lambda value: (0, value) if is_number(value) else (1, str(value)))
            categories = cls(list(dict.fromkeys(map(name_of, ordered))))
        return categories, categories._codes(indices, distinct)

    def encode(self, values: Any) -> NDArray[np.float64]:
        """Each row's code: NaN where it is missing, and one past the last where it is new."""
        indices, distinct = factorise(values)
        if distinct and not self._by_number and all(map(is_number, distinct)):
            raise ValueError(f"it holds numbers, but was fitted on categories such as {self.names[0]!r}")
        return self._codes(indices, distinct)

    def _codes(self, indices: NDArray[np.intp], distinct: list[Any]) -> NDArray[np.float64]:
        new = len(self.names)
        codes = [self._by_name.get(name_of(value), self._by_number.get(value, new)) for value in distinct]
        return np.array([*codes, np.nan])[indices]


def _number_in(name: str) -> float | None:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(name)
    return {"false": 0, "true": 1}.get(name.lower())

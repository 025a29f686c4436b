"""Values to and from the names that a model keeps for its categories."""

import sys
from collections.abc import Sequence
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
        self._code_of = {name: code for code, name in enumerate(names)}
        if self.names == BOOLEANS:
            self._code_of |= {"0": 0, "1": 1}

    @classmethod
    def learn(cls, values: Any) -> tuple["Categories", NDArray[np.float64]]:
        """The categories in `values`, and each row's code."""
        indices, distinct = factorise(values)
        if all(isinstance(value, bool | np.bool_) for value in distinct):
            categories = cls(BOOLEANS)
        else:
            ordered = sorted(
                distinct, key=lambda value: (1, str(value)) if _is_text(value) else (0, float(value))
            )
            categories = cls(list(dict.fromkeys(map(name_of, ordered))))
        return categories, categories._codes(indices, distinct)

    def encode(self, values: Any) -> NDArray[np.float64]:
        """Each row's code: NaN where it is missing, and one past the last where it is new."""
        indices, distinct = factorise(values)
        if distinct and not any(map(_is_text, distinct)) and not any(map(_is_number, self._code_of)):
            raise ValueError(f"it holds numbers, but was fitted on categories such as {self.names[0]!r}")
        return self._codes(indices, distinct)

    def _codes(self, indices: NDArray[np.intp], distinct: list[Any]) -> NDArray[np.float64]:
        codes = [self._code_of.get(name_of(value), len(self.names)) for value in distinct]
        return np.array([*codes, np.nan])[indices]


def _is_text(value: Any) -> bool:
    return isinstance(value, bool) or not isinstance(value, int | float | np.number)


def _is_number(name: str) -> bool:
    try:
        float(name)
    except ValueError:
        return False
    return True

"""An estimator's parameters to and from the library's settings, whose types and ranges the library gives."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from joblib import cpu_count
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight

from . import _c
from ._labels import Labels
from ._native import ffi, lib
from ._table import Names, by_index

Setting = int | float | str


class Description(NamedTuple):
    """What the library says of one setting."""

    types: tuple[type, ...]
    # The value that stands for None, if it takes None.
    unset: Setting | None
    for_regression: bool
    for_classification: bool


def _describe(index: int) -> tuple[str, Description]:
    found = _c.result("cdtree_setting", lib.cdtree_describe_setting, index)
    takes = {
        str: found.takes_string,
        bool if found.is_flag else int: found.takes_int,
        float: found.takes_double,
        list: found.takes_list,
    }
    types = tuple(kind for kind, is_taken in takes.items() if is_taken)
    unset = (-1 if found.takes_int else 0.0) if found.is_optional else None
    return _c.text(found.name), Description(
        types, unset, bool(found.for_regression), bool(found.for_classification)
    )


SETTINGS = dict(map(_describe, range(lib.cdtree_setting_count())))
_ACCEPTED: dict[type, tuple[tuple[type, ...], str]] = {
    str: ((str,), "a string"),
    int: ((int, Integral), "an integer"),
    float: ((float, Real), "a number"),
    bool: ((bool, np.bool_), "True or False"),
}
_SYNONYMS = {"log_loss": "entropy", "friedman_mse": "squared_error"}


def write(
    tree: Any, params: Mapping[str, Any], data: _c.Dataset, labels: Labels | None, columns: int, names: Names
) -> None:
    """Gives `tree` the parameters that differ from their defaults."""
    for name, value in params.items():
        if name == "n_jobs":
            put(tree, "threads", threads(value))
        elif name in SETTINGS and labels is None and not SETTINGS[name].for_regression:
            raise ValueError(f"{name} does not apply to regression")
        elif name == "class_weight" and labels is not None and isinstance(value, Mapping):
            _write_class_weights(tree, value, data.labels(), labels)
        elif name == "monotonic_cst":
            _put_list(tree, name, _by_column(name, value, columns, names), 1)
        elif name == "cost_matrix":
            _put_list(tree, name, value, 2)
        elif name == "criterion":
            put(tree, name, _SYNONYMS.get(_typed(name, value, str), value))
        elif name in SETTINGS:
            put(tree, name, _setting(name, _row_count(name, value, len(data.x))))
    # As in scikit-learn, no random_state means fresh draws of columns at each fit.
    if "random_state" in params or "max_features" in params or "splitter" in params:
        put(tree, "seed", _seed(params.get("random_state")))


def read(tree: Any, labels: Labels | None) -> dict[str, Any]:
    """The parameters that give the settings of `tree`, of those that apply to its algorithm and task."""
    classify = labels is not None
    params = {
        name: _get(tree, name)
        for name in SETTINGS
        if _c.result("int32_t", lib.cdtree_setting_applies, tree, name.encode(), classify)
    }
    # An estimator's default criterion stands for the algorithm's own.
    with _handle(lib.cdtree_clone, tree) as plain:
        put(plain, "criterion", "default")
        if params["criterion"] in ("default", _criterion(plain, classify)):
            del params["criterion"]
    if params["max_features"] == "all":
        params["max_features"] = None
    seed = params.pop("seed")
    params["random_state"] = (
        seed if seed or params["max_features"] or params.get("splitter") == "random" else None
    )
    if costs := params.get("cost_matrix"):
        width = math.isqrt(len(costs))
        params["cost_matrix"] = [costs[start : start + width] for start in range(0, len(costs), width)]
    if directions := params.get("monotonic_cst"):
        params["monotonic_cst"] = list(map(int, directions))
    if labels is not None and params["class_weight"] != "balanced":
        is_uniform = params["class_weight"] == "uniform"
        params["class_weight"] = None if is_uniform else _read_class_weights(tree, labels)
    return params


def criterion(tree: Any) -> str:
    """What the impurity of a built `tree` measures."""
    with _handle(lib.cdtree_fitted_settings, tree) as fitted:
        return _criterion(fitted, _c.result("cdtree_shape", lib.cdtree_get_shape, tree).classes > 0)


def chosen(params: Mapping[str, Any], defaults: Mapping[str, Any], categorical: Any) -> dict[str, Any]:
    """`best_params_`: all that an estimator with these `defaults` needs to grow a tree again.

    `params` is what `read` gives for the tree's fitted settings, and `categorical` lists its columns.
    """
    params = {**params, "categorical_features": categorical}
    return {
        name: value
        for name, value in params.items()
        if name == "algorithm" or value != defaults.get(name, value)
    }


def put(tree: Any, name: str, value: Setting) -> None:
    if isinstance(value, str):
        _c.check(lib.cdtree_set_string(tree, name.encode(), _c.string(value)))
    elif isinstance(value, float):
        _c.check(lib.cdtree_set_double(tree, name.encode(), value))
    else:
        _c.check(lib.cdtree_set_int(tree, name.encode(), max(-(2**63), min(value, 2**63 - 1))))


def threads(n_jobs: Any) -> int:
    """The setting for `n_jobs`, where -1 is every core and -2 all but one."""
    count = -1 if n_jobs is None else _typed("n_jobs", n_jobs, int)
    if count == 0:
        raise ValueError("n_jobs is 0; it must be a count of threads, None or -1")
    return 0 if count == -1 else count if count > 0 else max(1, cpu_count() + 1 + count)


def _handle(function: Any, tree: Any) -> Any:
    return ffi.gc(_c.result("cdtree_tree *", function, tree), lib.cdtree_free)


def _criterion(tree: Any, classify: bool) -> str:
    return _c.text(_c.result("cdtree_text", lib.cdtree_get_criterion, tree, classify))


def _get(tree: Any, name: str) -> Any:
    *others, last = SETTINGS[name].types
    for kind in others:
        with suppress(ValueError):  # It answers to the one type that it holds.
            return _get_as(tree, name, kind)
    value = _get_as(tree, name, last)
    return None if value == SETTINGS[name].unset else value


def _get_as(tree: Any, name: str, kind: type) -> Any:
    if kind is list:
        values = np.empty(_c.result("size_t", lib.cdtree_get_list, tree, name.encode(), ffi.NULL, 0))
        _c.result("size_t", lib.cdtree_get_list, tree, name.encode(), _c.pointer(values), len(values))
        return values.tolist() or None
    if kind is str:
        return _c.text(_c.result("cdtree_text", lib.cdtree_get_string, tree, name.encode())).lower()
    c_type, function = ("double", lib.cdtree_get_double) if kind is float else ("int64_t", lib.cdtree_get_int)
    return kind(_c.result(c_type, function, tree, name.encode()))


def _typed(name: str, value: Any, *kinds: type) -> Any:
    """`value` as the first of `kinds` that it suits."""
    for kind in kinds:
        if isinstance(value, _ACCEPTED[kind][0]):
            return kind(value)
    raise ValueError(f"{name} is {value!r}; it must be {' or '.join(_ACCEPTED[kind][1] for kind in kinds)}")


def _setting(name: str, value: Any) -> Setting:
    types, unset, *_ = SETTINGS[name]
    if value is None and unset is not None:
        return unset
    setting = _typed(name, value, *types)
    if unset is not None and setting <= 0:
        raise ValueError(f"{name} is {value!r}; it must be above 0, or None")
    return setting


def _by_column(name: str, value: Any, count: int, names: Names) -> Any:
    """`value`, or if it maps names or indices of columns, a list with 0 for the others."""
    if not isinstance(value, Mapping):
        return value
    listed = by_index(name, value, count, names)
    return [listed.get(index, 0) for index in range(count)]


def _put_list(tree: Any, name: str, value: Any, dimensions: int) -> None:
    """Takes a list, or with 2 `dimensions` a square matrix."""
    array = np.empty(0)
    with suppress(TypeError, ValueError):
        array = np.array(value, np.float64)
    if not array.size or array.shape[:1] * dimensions != array.shape or not array.ndim:
        raise ValueError(
            f"{name} is {value!r}; it must be a {'list' if dimensions == 1 else 'square matrix'} of numbers"
        )
    _c.check(lib.cdtree_set_list(tree, name.encode(), _c.pointer(array.ravel()), array.size))


def _row_count(name: str, value: Any, rows: int) -> Any:
    """`value`, or the rows that it stands for if it is a fraction of them."""
    least = {"min_samples_leaf": 1, "min_samples_split": 2}.get(name)
    if least is None or not isinstance(value, float | np.floating):
        return value
    if not (0 < value < 1 or (value == 1 and least == 2)):
        raise ValueError(f"{name} is {value!r}; a fraction must be between 0 and 1")
    return max(least, math.ceil(value * rows))


def warn_of_unused(tree: Any, classify: bool, has_validation: bool) -> None:
    """Only warns, so that one grid may cross algorithms with their settings."""
    with ffi.gc(
        _c.result("char *", lib.cdtree_unused_settings, tree, classify, has_validation),
        lib.cdtree_free_buffer,
    ) as lines:
        for line in ffi.string(lines).decode().splitlines():
            warnings.warn(line.lower(), stacklevel=5)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer) and 0 <= random_state < 2**63:
        return int(random_state)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise ValueError(f"random_state is {random_state!r}; it must be an integer from 0, a RandomState or None")


def _write_class_weights(tree: Any, value: Mapping[Any, float], codes: _c.Codes, labels: Labels) -> None:
    classes = labels.decode(codes)
    factors = compute_class_weight(dict(value), classes=classes, y=classes)
    _c.check(lib.cdtree_set_class_weights(tree, _c.pointer(codes), _c.pointer(factors), len(codes)))


def _read_class_weights(tree: Any, labels: Labels) -> dict[Any, float]:
    count = _c.result("size_t", lib.cdtree_get_class_weights, tree, ffi.NULL, ffi.NULL, 0)
    codes, factors = np.empty(count, np.int32), np.empty(count)
    _c.result("size_t", lib.cdtree_get_class_weights, tree, _c.pointer(codes), _c.pointer(factors), count)
    kept = factors != 1
    if labels.named is not None:
        kept &= (codes >= 0) & (codes < len(labels.named))
    return dict(zip(labels.decode(codes[kept]).tolist(), factors[kept].tolist(), strict=True))

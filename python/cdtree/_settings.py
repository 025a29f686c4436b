"""An estimator's parameters to and from the library's settings, which check their own ranges."""

import math
import warnings
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import cpu_count
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight

from . import _c
from ._labels import Labels
from ._native import ffi, lib

Setting = int | float | str

# Parameters that are settings of the same name: their type, and the setting that stands for None.
_PLAIN: dict[str, tuple[type, Setting | None]] = {
    "algorithm": (str, None),
    "max_depth": (int, -1),
    "max_leaf_nodes": (int, -1),
    "min_samples_split": (int, None),
    "min_samples_leaf": (int, None),
    "min_weight_fraction_leaf": (float, None),
    "min_impurity_decrease": (float, None),
    "min_info_gain": (float, None),
    "ccp_alpha": (float, None),
    "max_bin": (int, None),
    "discretiser": (str, None),
    "confidence": (float, 0.0),
    "subtree_raising": (bool, None),
    "fold_leaves": (bool, None),
    "shrinkage": (float, None),
    "guide_rows": (int, None),
}
_ACCEPTED: dict[type, tuple[tuple[type, ...], str]] = {
    str: ((str,), "a string"),
    int: ((int, Integral), "an integer"),
    float: ((float, Real), "a number"),
    bool: ((bool, np.bool_), "True or False"),
}
_ALGORITHM_OF = {"max_bin": "id3", "discretiser": "id3", "confidence": "c4.5", "subtree_raising": "c4.5"}
_ONLY_VALUE = {"splitter": "best", "monotonic_cst": None}
_SYNONYMS = {"log_loss": "entropy", "friedman_mse": "squared_error"}


def write(tree: Any, params: Mapping[str, Any], data: _c.Dataset, labels: Labels | None) -> None:
    """Gives `tree` the parameters that differ from their defaults."""
    for name, value in params.items():
        if name in _ONLY_VALUE:
            raise ValueError(f"{name} is {value!r}; cdtree supports only {_ONLY_VALUE[name]!r}")
        if name in _PLAIN:
            put(tree, name, _plain(name, _row_count(name, value, len(data.x))))
        elif name == "n_jobs":
            put(tree, "threads", threads(value))
        elif name == "criterion":
            put(tree, name, _SYNONYMS.get(_typed(name, value, str), value))
        elif name == "max_features":
            kind = str if isinstance(value, str) else int if isinstance(value, Integral) else float
            put(tree, name, _typed(name, value, kind))
        elif name == "class_weight" and labels is not None:
            _write_class_weight(tree, value, data.labels(), labels)
        if name in _ALGORITHM_OF:
            _check_use(name, str(params.get("algorithm")).lower(), labels is not None)
    # As in scikit-learn, no random_state means fresh draws of columns at each fit.
    if "random_state" in params or "max_features" in params:
        put(tree, "seed", _seed(params.get("random_state")))


def read(tree: Any, labels: Labels | None) -> dict[str, Any]:
    """The parameters that give the settings of `tree`, some of which only a classifier has."""
    params = {}
    for name, (kind, unset) in _PLAIN.items():
        value = _get(tree, name, kind)
        params[name] = None if value == unset else value
    for name, algorithm in _ALGORITHM_OF.items():
        if params["algorithm"] != algorithm:
            del params[name]
    criterion = _get(tree, "criterion", str)
    if criterion != "default" and params["algorithm"] == "cart":
        params["criterion"] = criterion
    for kind in (str, int, float):  # It answers to the one type that it holds.
        with suppress(ValueError):
            value = _get(tree, "max_features", kind)
            params["max_features"] = None if value == "all" else value
    seed = _get(tree, "seed", int)
    params["random_state"] = seed if seed or params["max_features"] else None
    if labels is not None:
        params["class_weight"] = _read_class_weight(tree, labels)
    return params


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


def _get(tree: Any, name: str, kind: type) -> Any:
    if kind is str:
        return _c.text(_c.result("cdtree_text", lib.cdtree_get_string, tree, name.encode())).lower()
    c_type, function = ("double", lib.cdtree_get_double) if kind is float else ("int64_t", lib.cdtree_get_int)
    return kind(_c.result(c_type, function, tree, name.encode()))


def _typed(name: str, value: Any, kind: type) -> Any:
    accepted, description = _ACCEPTED[kind]
    if not isinstance(value, accepted):
        raise ValueError(f"{name} is {value!r}; it must be {description}")
    return kind(value)


def _plain(name: str, value: Any) -> Setting:
    kind, unset = _PLAIN[name]
    if unset is None:
        return _typed(name, value, kind)
    if value is not None and _typed(name, value, kind) <= 0:
        raise ValueError(f"{name} is {value!r}; it must be above 0, or None")
    return unset if value is None else kind(value)


def _row_count(name: str, value: Any, rows: int) -> Any:
    """`value`, or the rows that it stands for if it is a fraction of them."""
    least = {"min_samples_leaf": 1, "min_samples_split": 2}.get(name)
    if least is None or not isinstance(value, float | np.floating):
        return value
    if not (0 < value < 1 or (value == 1 and least == 2)):
        raise ValueError(f"{name} is {value!r}; a fraction must be between 0 and 1")
    return max(least, math.ceil(value * rows))


def _check_use(name: str, algorithm: str, classify: bool) -> None:
    if not classify:
        raise ValueError(f"{name} does not apply to regression")
    # Only a warning, so that one grid may cross algorithms with their settings.
    if algorithm not in (_ALGORITHM_OF[name], "auto"):
        warnings.warn(f"{name} has no effect unless algorithm is {_ALGORITHM_OF[name]!r}", stacklevel=5)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, int | np.integer) and 0 <= random_state < 2**63:
        return int(random_state)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise ValueError(f"random_state is {random_state!r}; it must be an integer from 0, a RandomState or None")


def _write_class_weight(tree: Any, value: Any, codes: _c.Codes, labels: Labels) -> None:
    if not isinstance(value, Mapping):
        put(tree, "class_weight", _typed("class_weight", value, str))
        return
    classes = labels.decode(codes)
    factors = compute_class_weight(dict(value), classes=classes, y=classes)
    _c.check(lib.cdtree_set_class_weights(tree, _c.pointer(codes), _c.pointer(factors), len(codes)))


def _read_class_weight(tree: Any, labels: Labels) -> Any:
    word = _get(tree, "class_weight", str)
    if word != "by_label":
        return None if word == "uniform" else word
    count = _c.result("size_t", lib.cdtree_get_class_weights, tree, ffi.NULL, ffi.NULL, 0)
    codes, factors = np.empty(count, np.int32), np.empty(count)
    _c.result("size_t", lib.cdtree_get_class_weights, tree, _c.pointer(codes), _c.pointer(factors), count)
    chosen = factors != 1
    if labels.named is not None:
        chosen &= (codes >= 0) & (codes < len(labels.named))
    return dict(zip(labels.decode(codes[chosen]).tolist(), factors[chosen].tolist(), strict=True))

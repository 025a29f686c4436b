"""Thresholds on doubles for scikit-learn's trees, which round each value to float32 first."""

import numpy as np
from numpy.typing import NDArray

from . import _c

_LIMITS = np.finfo(np.float32)
_LAST_WHOLE_NUMBER = 2.0**24
# The share of a column's thresholds that may round to the same float32. In a large tree some do by chance.
_MAX_MERGED = 0.1


def moved(thresholds: _c.Doubles) -> _c.Doubles:
    """Thresholds that send each rounded value where these send the double, as far as that can be done.

    Only the float32 nearest to a threshold stands for doubles on both its sides. It goes where the one that
    rows most likely hold goes.
    """
    nearest = thresholds.astype(np.float32)
    shortest = _shortest(nearest)
    # A threshold on a float32, or halfway between two, comes from values that are float32 themselves.
    opposite = 2 * thresholds - nearest
    is_single = opposite.astype(np.float32) == opposite
    # Decimal data holds 0.3, not 0.30000001. Other evenly spaced data holds the threshold itself.
    is_decimal = (_rounded(shortest, 6) == shortest) | (_rounded(thresholds, 9) == _rounded(thresholds, 12))
    goes_left = np.select([is_single, is_decimal], [nearest, shortest], thresholds) <= thresholds
    below = np.nextafter(nearest, np.float32(-np.inf))
    return np.where(
        goes_left, np.maximum(thresholds, nearest), np.where(nearest < thresholds, below, thresholds)
    )


def too_fine(thresholds: _c.Doubles) -> _c.Doubles:
    """Those of one column's `thresholds` that show its values to be closer than float32 can tell apart.

    A tree does not keep the values on each side of a threshold, so the thresholds are the only evidence.
    """
    sizes = np.abs(thresholds)
    out_of_range = (sizes > _LIMITS.max) | ((sizes < _LIMITS.smallest_normal) & (sizes > 0))
    if out_of_range.any():
        return thresholds[out_of_range]

    distinct = np.unique(_rounded(thresholds, 15))  # Midpoints of decimals are often a bit off.
    merged = distinct[1:][np.diff(distinct.astype(np.float32)) == 0]
    if len(merged) > _MAX_MERGED * len(distinct):
        return merged

    # Float32's precision is relative, so it serves a column unless an offset takes up its digits.
    sizes = np.abs(distinct)
    if np.ptp(distinct) >= sizes.max() / 2:
        return distinct[:0]
    loses_whole_numbers = (sizes >= _LAST_WHOLE_NUMBER) & (_rounded(distinct, _LIMITS.precision) != distinct)
    # A round number and a small step, such as 1.0000000015.
    loses_step = (_rounded(distinct, 3) == _rounded(distinct, 7)) & (_rounded(distinct, 9) != distinct)
    return distinct[loses_whole_numbers | loses_step]


def _shortest(values: NDArray[np.float32]) -> _c.Doubles:
    """The shortest decimal that rounds to each."""
    return np.array([float(np.format_float_scientific(value)) for value in values])


def _rounded(values: _c.Doubles, digits: int) -> _c.Doubles:
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])

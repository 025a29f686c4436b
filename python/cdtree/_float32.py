"""Thresholds on doubles for scikit-learn's trees, which round each value to float32 first."""

import numpy as np
from numpy.typing import NDArray

from . import _c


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


def _shortest(values: NDArray[np.float32]) -> _c.Doubles:
    """The shortest decimal that rounds to each."""
    return np.array([float(np.format_float_scientific(value)) for value in values])


def _rounded(values: _c.Doubles, digits: int) -> _c.Doubles:
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])

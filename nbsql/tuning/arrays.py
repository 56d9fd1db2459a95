"""Names for the arrays that tuning passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def totals(keys: Integers, weights: Floats, *shape: int) -> Floats:
    """The weights summed into a table, in which `keys` are flat positions."""
    sums = np.bincount(keys, weights, int(np.prod(shape)))
    return sums.astype(np.float64, copy=False).reshape(shape)


def ranks(values: NDArray[np.generic]) -> Integers:
    """Each value's position among the distinct values. NaN comes last."""
    return np.unique(values, return_inverse=True)[1].astype(np.int64, copy=False)


def short(number: float, digits: int = 3) -> float:
    """Rounded to so many significant digits."""
    return float(f"{number:.{digits}g}")

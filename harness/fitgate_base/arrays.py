"""Names for the array types that cross module boundaries, and for their columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Column = NDArray[Any]
"""Float64 with NaN for missing, or NumPy text (kind "U") with "" for missing."""


def predictor_names(count: int) -> tuple[str, ...]:
    """Names for columns that came without any: x, or x1…xp."""
    return ("x",) if count == 1 else tuple(f"x{j + 1}" for j in range(count))

"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
Column = NDArray[Any]
"""Float64 with NaN for missing, or NumPy text (kind "U") with "" for missing."""

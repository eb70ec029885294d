"""Numbers as strict JSON, which has no NaN or infinity, without losing a bit."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def numbers_to_json(value: Any) -> Any:
    """Arrays become lists; NaN and infinities become the text that `float` reads back."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind != "f" or np.isfinite(np.asarray(value)).all():
            return value.tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: numbers_to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [numbers_to_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


def from_json(value: Any) -> Any:
    """One value as it was before `numbers_to_json`, which may have made text of it."""
    return float(value) if value in ("NaN", "Infinity", "-Infinity") else value

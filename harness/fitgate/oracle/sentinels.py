"""Recognise a subject that takes a number such as −999 for a missing value."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN
from fitgate.oracle import causes
from fitgate.oracle.causes import Cause
from fitgate.oracle.inquiry import Inquiry
from fitgate.oracle.judging import judge

SENTINELS = (99, 999, 999.25, 999.9, 9_999, 32_767, 32_768, 99_999)
"""With either sign, data files use these for a missing value."""

_ROLES = ("X", "y", "predicted")
_NUDGE = 1 - 1e-4


def sentinel_value(inquiry: Inquiry) -> Cause | None:
    """The fault goes when only the sentinels move a little, and comes back with one of them."""
    design = inquiry.design
    held = [value for size in SENTINELS for value in (-size, size) if _rows(design, [value]).any()]
    if not held or inquiry.case.input_format != PLAIN or not _is_right_without(inquiry, held):
        return None
    special = [v for v in held if not _is_right_without(inquiry, [w for w in held if w != v])]
    listed = ", ".join(f"{value:g}" for value in special)
    rest = replace(inquiry.case, design=design.rows(~_rows(design, special)))
    values = {inquiry.fault: inquiry.evaluation.values[inquiry.fault]}
    if rest.design.n and rest.is_valid and not judge(rest.referee, values).mismatches:
        return causes.DROPPED_ROWS.advising(
            f"Rows that hold {listed} are left out: it is a number."
        )
    return Cause(None, f"It is wrong only where the data holds exactly {listed}.")


def _rows(design: Design, values: Sequence[float]) -> Any:
    found = (np.isin(a[0], values) for role, a in design.arrays.items() if role in _ROLES)
    return np.any([flags.any(axis=tuple(range(1, flags.ndim))) for flags in found], axis=0)


def _is_right_without(inquiry: Inquiry, values: Sequence[float]) -> bool:
    arrays = ((role, a) for role, a in inquiry.design.arrays.items() if role in _ROLES)
    return inquiry.mended_by(**{r: np.where(np.isin(a, values), a * _NUDGE, a) for r, a in arrays})

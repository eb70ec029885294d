"""The probes, laws and causes that a kind of your own can reuse, and the types to add more."""

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Family, Group, Level
from fitgate.conformance.probes import select
from fitgate.core.call import Ability, Returns
from fitgate.core.design import Design
from fitgate.core.kind import Domain
from fitgate.core.quantities import Extent
from fitgate.oracle.causes import Cause
from fitgate.oracle.laws import (
    COLUMN_ORDER,
    REPEATED_ROWS,
    ROW_ORDER,
    SCALE_X,
    SCALE_Y,
    SHIFT_X,
    SHIFT_Y,
    Law,
    Trial,
)
from fitgate.oracle.mistakes import Clue, Mistake

__all__ = [
    "COLUMN_ORDER",
    "REPEATED_ROWS",
    "ROW_ORDER",
    "SCALE_X",
    "SCALE_Y",
    "SHIFT_X",
    "SHIFT_Y",
    "Ability",
    "CaseFactory",
    "Cause",
    "Clue",
    "Design",
    "Domain",
    "Extent",
    "Family",
    "Group",
    "Law",
    "Level",
    "Mistake",
    "Returns",
    "Trial",
    "select",
]

"""The tally of `agrees`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from fitgate_reports.results.records import Comparison

_MOST_WARNINGS = 5


@dataclass(frozen=True)
class Agreement:
    digits: Mapping[str, float] = field(default_factory=dict)
    """The fewest right digits of each quantity that was judged."""
    returned: frozenset[str] = frozenset()
    vague: frozenset[str] = frozenset()
    """Quantities that were off on data too ill-conditioned to judge them."""
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)
    """By quantity: the first data set's, or the first on which somebody was wrong."""
    obstacles: Mapping[str, str] = field(default_factory=dict)
    """Why a quantity that was returned could not be compared."""
    remarks: tuple[str, ...] = ()
    passed_over: int = 0
    """Data sets that have no right answer."""
    refusal: str = ""
    """What the subject said of the first of those."""
    obstacle: str = ""
    """Why the subject could not be asked at all."""
    warnings: tuple[str, ...] = ()

    def merge(self, later: Self) -> Agreement:
        digits = {**self.digits}
        for name, found in later.digits.items():
            digits[name] = min(found, digits.get(name, found))
        comparisons = {**(self.comparisons or later.comparisons)}
        if not any(comparison.wrong for comparison in comparisons.values()):
            comparisons |= {name: each for name, each in later.comparisons.items() if each.wrong}
        return Agreement(
            digits,
            self.returned | later.returned,
            self.vague | later.vague,
            comparisons,
            self.obstacles or later.obstacles,
            self.remarks or later.remarks,
            self.passed_over + later.passed_over,
            self.refusal or later.refusal,
            self.obstacle or later.obstacle,
            tuple(dict.fromkeys(self.warnings + later.warnings))[:_MOST_WARNINGS],
        )

"""The limit on the size of an exact fit.

Cost climbs with the columns and with the spread of exponents inside them. It is estimated from
sizes alone, never timed, so every machine refuses the same designs. The estimate is for
the exact route, since whether the float route can prove its answer is not known in advance.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact.columns import LIMB_BITS, WIDEST_FOR_LIMBS
from fitgate.exact.system import KEPT_BITS, MOST_BITS_HELD, System

MOST_SECONDS = 10
"""For one quantity of one data set, on one core of an ordinary machine."""

_WORKING_BITS = 208
_KARATSUBA_BITS = 2100


def beyond_limit(design: Design, name: str = "coef") -> str | None:
    """Why `name` would cost too much on this design, or None if it can be had."""
    systems = [System(design.replicate(index)) for index in range(design.size)]
    return Workload(design, systems).refusal(name)


class Workload:
    """The cost of a block's hardest replicate. Private figures are in nanoseconds."""

    def __init__(self, design: Design, systems: Sequence[System]) -> None:
        self._design = design
        self._n, self._k = design.n, len(design.terms)
        finite = [system for system in systems if system.finite]
        widths = max((system.columns.widths for system in finite), key=sum, default=[1])
        self._columns, self._widest, self._width = (
            len(widths),
            max(widths),
            sum(widths) / len(widths),
        )
        self._weight_width = max((s.weights.widths[0] for s in finite if s.weights), default=0)
        self._entry_bits = 2 * self._width + self._weight_width + self._n.bit_length()
        self._answer_bits = self._k * self._entry_bits

    def refusal(self, name: str, new_rows: int | None = None) -> str | None:
        seconds = self.seconds(name, new_rows)
        if seconds <= MOST_SECONDS:
            return None
        orders = round((max(self._widest, self._weight_width) - 53) * 0.301)
        wide = max(self._widest, self._weight_width) > WIDEST_FOR_LIMBS
        spread = f", with values {orders} orders of magnitude apart in one column," if wide else ""
        return (
            f"exact {name} for {self._n:,} rows and {self._k:,} terms{spread} would take about "
            f"{seconds:,.0f} s for one data set; the limit is {MOST_SECONDS} s"
        )

    def seconds(self, name: str, new_rows: int | None = None) -> float:
        return (self._solving + self._after_solving(name, new_rows)) / 1e9

    def _after_solving(self, name: str, new_rows: int | None) -> float:
        quantity = QUANTITIES[name]
        if quantity.needs_test:
            if new_rows is None:
                new_rows = 0 if self._design.X_test is None else self._design.X_test.shape[1]
            squares = 0 if name == "predictions" else _product(self._answer_bits, self._answer_bits)
            return new_rows * (self._per_residual + squares)
        if quantity.inferential and self._design.cov != Cov.CLASSICAL:
            return self._sandwich()
        if quantity.per_term and name != "coef":
            return self._inverting(self._k)
        match name:
            case "mae":
                return self._n * self._per_residual
            case "durbin_watson" | "jarque_bera_p":
                return self._powers_of_residuals(25 if self._weight_width else 2)
            case "breusch_pagan_p":
                return self._auxiliary(self._columns - 1)
            case "white_p":
                return self._auxiliary(self._columns * (self._columns - 1) // 2)
        return 0

    @cached_property
    def _solving(self) -> float:
        """FLINT finds a solution's digits by Dixon's lifting, and then its fractions."""
        lifting = self._k**2 * self._answer_bits * (2 + self._entry_bits / 360)
        fractions = (self._k + 8) * self._answer_bits**2 / 90
        gram = self._gram(self._columns, self._width, self._weight_width)
        return gram + self._ranking(self._k) + lifting + fractions

    def _gram(self, columns: int, width: float, weight_width: float) -> float:
        if max(self._widest, weight_width) > WIDEST_FOR_LIMBS:
            return self._n * columns**2 * _product(width + weight_width, width)
        left, right = (width + weight_width) / LIMB_BITS + 1, width / LIMB_BITS + 1
        cutting = (left + right) * 2 if weight_width else right
        return self._n * columns * (2 * cutting + 0.04 * columns * left * right)

    def _ranking(self, columns: int) -> float:
        return 60.0 * columns**3

    def _inverting(self, columns: int) -> float:
        precision = max(_WORKING_BITS, self._widest)
        return 0.75 * columns**3 * _product(precision, precision)

    @property
    def _per_residual(self) -> float:
        return 300 + self._columns * (50 + _product(self._answer_bits, self._width))

    def _powers_of_residuals(self, times: int) -> float:
        trimmed = self._n * self._answer_bits > MOST_BITS_HELD
        bits = (KEPT_BITS if trimmed else self._answer_bits) + self._widest + self._weight_width
        return self._n * (self._per_residual + 300 + times * _product(bits, bits))

    def _auxiliary(self, columns: int) -> float:
        gram = self._gram(columns + 2, 2 * self._width, 0)
        return (
            self._powers_of_residuals(2) + gram + self._ranking(columns) + self._inverting(columns)
        )

    def _sandwich(self) -> float:
        k, bits = self._k, self._answer_bits
        common = 2 * self._inverting(k) + self._ranking(k)
        if self._design.cov == Cov.CLUSTER:
            assert self._design.groups is not None
            clusters = min(self._n, int(np.max(self._design.groups, initial=0)) + 1)
            meat = clusters * self._columns**2 * _product(bits, bits) / 2
            variances = k**3 * _product(2 * bits, _WORKING_BITS) + k * bits**2 / 15
            return common + 2 * self._n * self._per_residual + meat + variances
        if self._design.cov == Cov.HAC:
            windows = self._n + min(self._design.lags or 0, self._n)
            score = 100 + 2 * self._widest + self._weight_width
            meat = windows * self._columns * (self._columns / 2 + 6) * _product(score, score)
            return (
                common + self._powers_of_residuals(2) + meat + k**3 * _product(_WORKING_BITS, 300)
            )
        meat = self._gram(self._columns, self._width, 2 * self._width)
        if self._design.cov in (Cov.HC2, Cov.HC3):
            meat += self._n * (k + 3) ** 2 * _product(_WORKING_BITS, self._width)
        return common + self._powers_of_residuals(2) + meat + k**3 * _product(_WORKING_BITS, 300)


def _product(a_bits: float, b_bits: float) -> float:
    """Nanoseconds for Python to multiply two integers and add the result to a third."""
    saving = max(1.0, min(a_bits, b_bits) / _KARATSUBA_BITS) ** 0.415
    return float(45 + (a_bits + b_bits) / 40 + a_bits * b_bits / 900 / saving)

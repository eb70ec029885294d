"""Laws that every right implementation keeps. They need no referee to compare with.

These are the ones that several kinds share. Each kind lists those that hold of it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Unit
from fitgate.oracle.tolerance import SQUARES
from fitgate.subjects.subject import Subject
from fitgate_base.arrays import Floats

Values = Mapping[str, Floats]
"""One replicate's quantities, without the replicate axis."""

SHIFTS = (1, 10, -10, 100)
SCALES = (2, 10, 0.1, 100, 0.01)

_BESIDES_MAIN = (
    "coef",
    "se",
    "t",
    "f",
    "adj_r2",
    "sigma",
    "predictions",
    "r2",
    "rmse",
    "sse",
    "mae",
)
_CHANGED_BY_REPEATS = ("se", "t", "f", "adj_r2", "sigma")


@dataclass(frozen=True)
class Trial:
    """What a law demands of the answers to `after`, given those to the data it started from."""

    after: Design
    expect: Callable[[Values, Values], Values]
    """From the answers before and after. NaN expects nothing of that entry."""
    before: Design | None = None
    """Set where the starting data is changed too."""


@dataclass(frozen=True)
class Law:
    name: str
    statement: str
    trial: Callable[[Kind, Design, float], Trial]
    amounts: tuple[float, ...] = (1,)
    """How large a change to try, simplest first."""
    needs: str | None = None
    """An ability or a parameter that the subject must have."""
    derived: tuple[str, ...] = ()
    """If set, the law is about these quantities alone, and they may be derived from others."""

    def applies_to(self, subject: Subject) -> bool:
        return self.needs is None or self.needs in subject.free


def names_in_laws(kind: Kind, design: Design) -> tuple[str, ...]:
    """The quantities that laws speak of."""
    return tuple(n for n in kind.probed_on(design) if n == kind.main or n in _BESIDES_MAIN)


def unchanged(before: Values, after: Values) -> Values:
    return before


def terms_mapped(kind: Kind, values: Values, change: Callable[[str, Floats], Any]) -> Values:
    """`values`, with a change to those that have a number for each term."""
    return {n: change(n, v) if kind.by_name[n].per_term else v for n, v in values.items()}


def _row_order(kind: Kind, design: Design, amount: float) -> Trial:
    return Trial(design.rows(np.roll(np.arange(design.n)[::-1], int(amount))), unchanged)


def _column_order(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return terms_mapped(kind, before, lambda _, value: np.append(value[0], value[:0:-1]))

    return Trial(design.with_columns(lambda X: X[:, :, ::-1]), expect)


def _shift_x(kind: Kind, design: Design, amount: float) -> Trial:
    shift = np.round(amount * design.X[0].std(axis=0))

    def moved(name: str, value: Floats) -> Floats:
        return np.append(value[0] - value[1:] @ shift if name == "coef" else np.nan, value[1:])

    after = design.with_columns(lambda X: X + shift)
    return Trial(after, lambda before, _: terms_mapped(kind, before, moved))


def _shift_y(kind: Kind, design: Design, amount: float) -> Trial:
    shift = np.round(amount * design.y.std())

    def moved(name: str, value: Floats) -> Floats:
        return np.append(value[0] + {"coef": shift, "se": 0}.get(name, np.nan), value[1:])

    def expect(before: Values, after: Values) -> Values:
        return {
            name: value + shift if kind.by_name[name].unit is Unit.RESPONSE else value
            for name, value in terms_mapped(kind, before, moved).items()
        }

    return Trial(design.with_outcome(lambda y: y + shift), expect)


def _scale_x(kind: Kind, design: Design, amount: float) -> Trial:
    factors = np.ones(len(design.predictors))
    factors[0] = amount

    def scaled(name: str, value: Floats) -> Floats:
        return value if name == "t" else value / np.append(1, factors)

    after = design.with_columns(lambda X: X * factors)
    return Trial(after, lambda before, _: terms_mapped(kind, before, scaled))


def _scale_y(kind: Kind, design: Design, amount: float) -> Trial:
    powers = {Unit.RATIO: 0, **dict.fromkeys(SQUARES, 2)}

    def expect(before: Values, after: Values) -> Values:
        return {n: v * amount ** powers.get(kind.by_name[n].unit, 1) for n, v in before.items()}

    return Trial(design.with_outcome(lambda y: y * amount), expect)


def _repeated_rows(kind: Kind, design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return {
            name: value * amount if kind.by_name[name].unit is Unit.SUM_OF_SQUARES else value
            for name, value in before.items()
            if name not in _CHANGED_BY_REPEATS
        }

    return Trial(design.rows(np.tile(np.arange(design.n), int(amount))), expect)


ROW_ORDER = Law("row-order", "the order of rows changes nothing", _row_order, (0, 1, 2))
COLUMN_ORDER = Law("column-order", "slopes follow their columns", _column_order)
SHIFT_X = Law("shift-x", "shifting x moves only the intercept", _shift_x, SHIFTS)
SHIFT_Y = Law("shift-y", "shifting y moves the fit with it", _shift_y, SHIFTS)
SCALE_X = Law("scale-x", "scaling x divides its slope", _scale_x, SCALES)
SCALE_Y = Law("scale-y", "scaling y scales the fit with it", _scale_y, SCALES)
REPEATED_ROWS = Law("repeated-rows", "repeating every row keeps the fit", _repeated_rows, (2, 3))

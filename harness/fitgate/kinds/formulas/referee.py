"""Right answers from a formula, and a tolerance from the formula's own sensitivity."""

import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Extent
from fitgate.kinds.formulas import variations
from fitgate.kinds.formulas.domains import Ranges
from fitgate.kinds.formulas.evaluation import Evaluator
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import ROUNDING, SENSITIVITY_FACTOR, Tolerance
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
lazy from fitgate.exact.balls import Answer

_SHARE_OF_TOLERANCE = 0.25
"""The referee's own error bound may take up this much."""


@dataclass(frozen=True)
class Textbook:
    """A formula, and what is known of it. Called as a referee's class is."""

    evaluator: Evaluator
    domain: Ranges
    referee: type[FormulaReferee]

    def __call__(self, kind: Kind, design: Design, tolerance: Tolerance) -> FormulaReferee:
        return self.referee(kind, design, tolerance, self)


class FormulaReferee(Referee):
    def __init__(
        self, kind: Kind, design: Design, tolerance: Tolerance, textbook: Textbook
    ) -> None:
        super().__init__(kind, design, tolerance)
        self.textbook = textbook
        self._evaluate = textbook.evaluator.answers

    def on(self, design: Design) -> Self:
        return type(self)(self.kind, design, self.tolerance, self.textbook)

    def solve(self, name: str) -> Floats:
        right = self.stacked(self.answers, name)
        # No float is right for a value that is too large to be one.
        right[np.isinf(right)] = np.nan
        errors = self.stacked(self.answers, name, "errors")
        unsure = (errors > ROUNDING * np.abs(right)).reshape(len(right), -1)
        for index in np.flatnonzero(unsure.any(axis=1)).tolist():
            one = self.on(self.design.replicate(index))
            one.answers, one._right = [self.answers[index]], {name: right[index : index + 1].copy()}
            right[index] = one._certain(name, errors[index : index + 1])[0]
        return right

    @cached_property
    def answers(self) -> list[Answer]:
        return self.textbook.evaluator.of_block(self.design)

    @property
    def errors(self) -> Mapping[int, str]:
        return {i: each.raised.message for i, each in enumerate(self.answers) if each.raised}

    def stacked(self, answers: list[Answer], name: str, part: str = "values") -> Floats:
        """One quantity of each answer, a row for each. NaN fills what an answer lacks."""
        key = name if self.kind.call.keys else ""
        rows = [np.ravel(getattr(answer, part).get(key, np.nan)) for answer in answers]
        table = np.full((len(rows), max(map(len, rows))), np.nan)
        for row, values in zip(table, rows, strict=True):
            row[: len(values)] = values
        if self.kind.by_name[name].extent is Extent.ANY:
            return table
        if table.shape[1] != 1:
            raise InputError(f"the definition gives one number for {name} on some data only")
        return table[:, 0]

    def too_costly(self, name: str) -> str | None:
        most = self.textbook.domain.most_rows
        return f"the definition is too slow above {most:,} rows" if self.design.n > most else None

    def may_refuse(self, names: Collection[str]) -> bool:
        return self.is_partly_undefined

    def peculiarities(self, names: Collection[str]) -> Hashable:
        return self.is_constant, self.is_partly_undefined

    @property
    def is_partly_undefined(self) -> bool:
        return any(np.isnan(self.right(name)).any() for name in self.kind.by_name)

    def nudged(self) -> Iterator[Design]:
        settings = (value for value in self.design.params.values() if type(value) in (int, float))
        return self.nudged_except((*self.textbook.evaluator.signature.constants, *settings))

    def nudged_except(self, thresholds: Collection[float]) -> Iterator[Design]:
        domain, epsilon = self.textbook.domain, self.tolerance.epsilon
        return variations.nudged(self.design, domain, epsilon, thresholds)

    def sensitivity(self, name: str) -> Floats:
        return np.asarray(
            SENSITIVITY_FACTOR * self.moves(self._when_nudged, name).max(axis=0)[None]
        )

    def moves(self, answers: list[Answer], name: str) -> Floats:
        """For one replicate: how far each answer is from the right one. NaN if none can tell."""
        right = self.right(name)[0]
        found = (self.stacked([answer], name)[0] for answer in answers)
        return np.array(
            [np.abs(v - right) if v.shape == right.shape else right * np.nan for v in found]
        )

    @cached_property
    def _when_nudged(self) -> list[Answer]:
        return self._evaluate(list(self.nudged()))

    def _certain(self, name: str, errors: Floats) -> Floats:
        """For one replicate: the values, or NaN for those whose error bound is too wide."""
        right, place = self.right(name), self.answers[0].rounded_at
        self.adopt({})
        allowed = self.allowance(name, right)
        if (errors > _SHARE_OF_TOLERANCE * allowed).any():
            allowed = np.fmax(allowed, self.sensitivity(name))
        wide = errors > _SHARE_OF_TOLERANCE * allowed
        if wide.any() and place:
            raise InputError(
                "a constant on this line was worked out in floats, and its rounding spoils the "
                "definition's answer on hard data; write np.sqrt(n) for n ** 0.5 or math.sqrt(n), "
                "and np.log(n) for math.log(n)",
                *place,
            )
        return np.where(wide, np.nan, right)


class DefinitionReferee(FormulaReferee):
    """For a formula of which nothing else is known, so that its natural scale must be measured."""

    _looking_closer = False
    """Measuring costs several answers, so it waits until a value is off by its own size."""

    def adopt(self, values: Values) -> Collection[str]:
        self._looking_closer = True
        return ()

    def allowance(self, name: str, right: Floats) -> Floats:
        scale = self.scale(name) if self._looking_closer else np.zeros(1)
        return self.tolerance.allowance(self.kind.by_name[name].unit, right, scale)

    def size(self, name: str) -> Floats:
        return super().size(name) if self._looking_closer else np.abs(self.right(name))

    def scale(self, name: str) -> Floats:
        """The typical move when the rows are resampled. A block goes by its first replicate."""
        if self.design.size > 1:
            return self.replicate(0).scale(name)
        right = self.right(name)
        scale = self._typical_move(variations.resampled, name)
        for stronger in (variations.unpaired, variations.scattered):
            if (stuck := (right == 0) & (scale == 0)).any():
                scale = np.where(stuck, self._typical_move(stronger, name), scale)
        # A stable solver's error is relative to the whole array, however small one entry is.
        rounding = SENSITIVITY_FACTOR * self.tolerance.epsilon * np.fmax.reduce(np.abs(right), None)
        return np.asarray(np.fmax(scale, rounding / self.tolerance.floor))

    def _typical_move(
        self, vary: Callable[[Design, Ranges], Iterable[Design]], name: str
    ) -> Floats:
        if vary not in self._varied:
            self._varied[vary] = self._evaluate(list(vary(self.design, self.textbook.domain)))
        moves = self.moves(self._varied[vary], name)
        with warnings.catch_warnings(action="ignore"):
            typical = np.nanmedian(np.where(np.isfinite(moves) & (moves > 0), moves, np.nan), 0)
        return np.asarray(np.nan_to_num(typical))[None]

    @cached_property
    def _varied(self) -> dict[Any, list[Answer]]:
        return {}

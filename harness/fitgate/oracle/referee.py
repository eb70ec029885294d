"""Judge answers by exact arithmetic, with a tolerance that follows the problem."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import ExactLeastSquares, metrics, neighbours
from fitgate.oracle.conventions import other_conventions, wrong_where_undefined
from fitgate.oracle.mismatch import FITTED, MOST_DIGITS, Judgement, Mismatch
from fitgate.oracle.scales import Scales
from fitgate.oracle.tolerance import SENSITIVITY_FACTOR, Tolerance, own_size
from fitgate.subjects.builtin import scores_on_test
from fitgate_base.arrays import Flags, Floats

Values = Mapping[str, Floats]


class Referee:
    """The right answers to one design. Several subjects can be judged for the price of one."""

    def __init__(self, design: Design, tolerance: Tolerance) -> None:
        self.design = design
        self.tolerance = tolerance
        self.scales = Scales(design)
        self._right: dict[str, Floats] = {}
        self._replicates: dict[int, Referee] = {}

    def right(self, name: str) -> Floats:
        design = self.design
        if name in self._right:
            return self._right[name]
        if design.predicted is not None:
            value = metrics.score(name, design.y, design.predicted)
        elif design.k is None or design.X_test is None:
            value = self._solution.value(name)
        elif name == "predictions":
            value = neighbours.predict(design.X, design.y, design.X_test, design.k)
        else:
            value = scores_on_test(design, self.right("predictions"), [name], metrics.score)[name]
        return self._right.setdefault(name, value)

    def size(self, name: str) -> Floats:
        """What the errors of `name` are relative to."""
        return np.fmax(np.abs(self.right(name)), self.scales.of(name))

    def judge(self, values: Values) -> Judgement:
        """Stops at the first replicate that has a wrong value."""
        with np.errstate(all="ignore"):
            close = {name: self._close(name, got, self.right(name)) for name, got in values.items()}
            digits = {name: self._digits(name, values[name], close[name]) for name in values}
            undecided: set[str] = set()
            for index in range(self.design.size):
                doubtful = [name for name in values if not close[name][index].all()]
                if not doubtful and index not in self.unanswerable:
                    continue
                own = {name: value[index : index + 1] for name, value in values.items()}
                closer = self.replicate(index).look_closer(own, doubtful)
                if closer.mismatches:
                    return Judgement(closer.mismatches, index)
                undecided |= closer.undecided
                for name, found in closer.digits.items():
                    digits[name] = np.fmin(digits[name], found)
        judged = {name: float(found) for name, found in digits.items() if not np.isnan(found)}
        return Judgement(digits=judged, undecided=frozenset(undecided))

    def replicate(self, index: int) -> "Referee":
        if self.design.size == 1:
            return self
        if index not in self._replicates:
            self._replicates[index] = Referee(self.design.replicate(index), self.tolerance)
        return self._replicates[index]

    @property
    def unanswerable(self) -> Mapping[int, str]:
        """The replicates that have no single right answer, and why."""
        return self._solution.errors if self.design.is_least_squares else {}

    def is_ill_posed(self, name: str) -> bool:
        """For one replicate: rounding the inputs could change `name` beyond recognition."""
        with np.errstate(all="ignore"):
            reach, size = self.sensitivity(name), self.size(name)
            return not (np.isfinite(reach) & (reach <= self.tolerance.ceiling * size)).all()

    def look_closer(self, values: Values, doubtful: list[str]) -> Judgement:
        """Judge those values of one replicate that are not plainly right."""
        if self.unanswerable:
            return self._judge_dependent(values)
        if self.design.k is not None and "predictions" in values:
            self._adopt_neighbours(values["predictions"])
        mismatches, digits, undecided = [], {}, set()
        for name in doubtful:
            got = values[name]
            wrong, unsure, right = self._sort_out(name, got)
            if wrong.any():
                mismatches.append(self._worst(name, got, right, wrong))
            elif unsure.any():
                undecided.add(name)
            else:
                digits[name] = self._digits(name, got, np.isfinite(right), right)
        return Judgement(tuple(mismatches), 0, digits, frozenset(undecided))

    @cached_property
    def _solution(self) -> ExactLeastSquares:
        return ExactLeastSquares(self.design)

    def _close(self, name: str, got: Floats, right: Floats) -> Flags:
        allowance = self.tolerance.allowance(name, right, self.scales.of(name))
        near = np.isfinite(right) & np.isfinite(got) & (np.abs(got - right) <= allowance)
        return np.asarray(near | (got == right) | (np.isnan(got) & np.isnan(right)))

    def _digits(self, name: str, got: Floats, where: Flags, right: Floats | None = None) -> float:
        """The fewest right digits among the defined values; NaN if there are none."""
        right = self.right(name) if right is None else right
        error = np.where(got == right, 0.0, np.abs(got - right) / self.size(name))
        errors = error[where & ~np.isnan(right)]
        return float(np.clip(-np.log10(errors.max()), 0, MOST_DIGITS)) if errors.size else np.nan

    def _sort_out(self, name: str, got: Floats) -> tuple[Flags, Flags, Floats]:
        """Which values are wrong, which cannot be told, and the right ones that come nearest."""
        verdicts = []
        for right in self._accepted(name):
            if self._close(name, got, right).all():
                return np.zeros(got.shape, bool), np.zeros(got.shape, bool), right
            verdicts.append(right)
        sorted_out = [(*self._against(name, got, right), right) for right in verdicts]
        return min(sorted_out, key=lambda found: (found[0].any(), found[1].any()))

    def _accepted(self, name: str) -> Iterator[Floats]:
        yield self.right(name)
        if self.design.is_least_squares:
            for conventions in other_conventions(self.design):
                yield self._solution.with_conventions(conventions).value(name)

    def _against(self, name: str, got: Floats, right: Floats) -> tuple[Flags, Flags]:
        undefined = np.isnan(right)
        nonsense = undefined & wrong_where_undefined(name, got, self.design, self.tolerance.floor)
        off = ~self._close(name, got, right) & ~undefined
        if not off.any():
            return nonsense, off
        reach, size = self.sensitivity(name), self.size(name)
        vague = ~(reach <= self.tolerance.ceiling * size) | np.isinf(size)
        # Once rounding could do as much as the value's own size, no answer is provably wrong.
        hopeless = vague & (~(reach < size) | ~np.isfinite(got))
        if np.isinf(right).any() and np.isfinite(reach).all():
            hopeless[...] = False
        within = np.abs(got - right) <= reach
        return nonsense | (off & ~within & ~hopeless), off & vague

    def sensitivity(self, name: str) -> Floats:
        """What moving each input by a few units in the last place could do, with a margin."""
        if self.design.k is not None:
            # The neighbours stay who they are, so only the rounding of their mean is left.
            scale = self.tolerance.epsilon * np.abs(self.design.y).max()
            return np.full(self.right(name).shape, SENSITIVITY_FACTOR * scale)
        right = self.right(name)
        moves = [
            np.where((v := n.right(name)) == right, 0, np.abs(v - right)) for n in self._nudged
        ]
        return np.asarray(SENSITIVITY_FACTOR * np.max(moves, axis=0))

    @cached_property
    def _nudged(self) -> list["Referee"]:
        y_scale = float(self.scales.of("predictions")[0, 0])
        copies = self.tolerance.nudged(self.design, y_scale)
        return [Referee(copy, self.tolerance) for copy in copies]

    def _worst(self, name: str, got: Floats, right: Floats, wrong: Flags) -> Mismatch:
        size = own_size(name, right, self.size(name))
        error = np.nan_to_num(np.abs(got - right) / size, nan=np.finfo(float).max)
        # The intercept is wrong whenever a slope is, and tells the reader less.
        if QUANTITIES[name].per_term and self.design.intercept and wrong[0, 1:].any():
            error[0, 0] = -1
        at = int(np.where(wrong, error, -np.inf).argmax())
        position = at if got.ndim == 2 else None
        return Mismatch(name, position, *(float(array.flat[at]) for array in (got, right, size)))

    def _adopt_neighbours(self, predictions: Floats) -> None:
        """Where rows tie, take the subject's choice among them for the right one."""
        design, right = self.design, self.right("predictions")
        assert design.X_test is not None and design.k is not None
        slack = self.tolerance.allowance("predictions", right, self.scales.of("predictions"))
        valid = neighbours.admissible(
            design.X, design.y, design.X_test, design.k, predictions, slack
        )
        self._right = {"predictions": np.where(valid, predictions, right)}

    def _judge_dependent(self, values: Values) -> Judgement:
        """With dependent columns, any coefficients that give the right fitted values will do."""
        coef, right = values.get("coef"), self._solution.fitted
        if coef is None or not np.isfinite(coef).all() or not np.isfinite(right).all():
            return Judgement()
        design = self.design
        columns = np.insert(design.X[0], 0, 1.0, axis=1) if design.intercept else design.X[0]
        fitted, size = columns @ coef[0], float(self.scales.of("predictions")[0, 0])
        rounding = SENSITIVITY_FACTOR * self.tolerance.epsilon * (np.abs(columns) @ np.abs(coef[0]))
        allowed = np.clip(rounding, self.tolerance.floor * size, self.tolerance.ceiling * size)
        excess = np.abs(fitted - right[0]) - allowed
        if design.weights is not None:
            excess[design.weights[0] == 0] = 0
        if (excess <= 0).all():
            return Judgement(digits={"coef": MOST_DIGITS})
        at = int(excess.argmax())
        return Judgement((Mismatch(FITTED, at, float(fitted[at]), float(right[0, at]), size),))

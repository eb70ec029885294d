"""Run a formula at rising precision until its answer is certain."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from traceback import walk_tb
from typing import Any

import numpy as np
from flint import arb

from fitgate.exact.balls import advice, run
from fitgate.exact.balls.array import Balls, unwrapped
from fitgate.exact.balls.constants import each, exactly, lifted
from fitgate.exact.balls.namespace import with_ball_numpy
from fitgate.exact.balls.run import Place, Run
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
from fitgate_base.mappings import named_parts

_BITS = (128, 512, 4096)
"""At the last, a true zero's ball is below the smallest float, even for squares of 1e300."""
_MOST_WORK_AT_HIGHEST = 200_000
_CERTAIN = 2.0**-58
_CERTAIN_DESPITE_ROUNDING = 2.0**-42
_NO_ANSWER = (ArithmeticError, ValueError, LookupError, AssertionError)
"""What a formula raises on data that it is not meant for, such as too few rows."""


@dataclass(frozen=True)
class Answer:
    values: Mapping[str, Floats] = field(default_factory=dict)
    """By the keys of a mapping, or else under "". NaN where undefined; empty if all is."""
    errors: Mapping[str, Floats] = field(default_factory=dict)
    """Bounds on how far each value was from the truth before it was rounded to a float."""
    work: int = 0
    rounded_at: Place | None = None
    """The first line that brought in a rounded float, such as `n ** 0.5`."""
    raised: InputError | None = None
    """What the formula raised, if that is why there are no values."""


class Formula:
    """A NumPy function of arrays, evaluated without rounding error.

    >>> variance = Formula(lambda x: np.mean(x**2) - np.mean(x) ** 2)
    >>> float(variance(1e9 + np.array([0.0, 1, 2, 3])).values[""])
    1.25
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._plain, self._function = function, with_ball_numpy(function)
        code = getattr(inspect.unwrap(function), "__code__", None)
        self._start = Place(code.co_filename, code.co_firstlineno) if code else None

    def __call__(self, *args: Any, **options: Any) -> Answer:
        """Arrays among the arguments become balls.

        Raises InputError for code that cannot run on balls.
        """
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            answer, state = self._certified(args, options, reverse_ties=False)
            if state.failure and _is_finite(self.in_floats(*args, **options)):
                raise state.failure
            if state.sorted_ties:
                other, _ = self._certified(args, options, reverse_ties=True)
                return _where_agreed(answer, other)
        return answer

    def in_floats(self, *args: Any, **options: Any) -> Answer:
        """The function as it is written, on copies of the data. It has no error bounds."""
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            try:
                result = self._plain(*deepcopy(args), **deepcopy(options))
                return Answer({name: np.array(part, float) for name, part in named_parts(result)})
            except Exception:
                return Answer()

    def _certified(self, args: Any, options: Any, reverse_ties: bool) -> tuple[Answer, Run]:
        for bits in _BITS:
            state = Run(self._start.file if self._start else "", reverse_ties)
            with run.started(state, bits):
                answer = self._attempt(args, options, state)
            if not state.in_doubt and _is_certain(answer):
                break
            if bits > _BITS[0] and state.work > _MOST_WORK_AT_HIGHEST:
                break
        return answer, state

    def _attempt(self, args: Any, options: Any, state: Run) -> Answer:
        raised: BaseException | None = None
        try:
            data = {name: _as_data(value) for name, value in options.items()}
            result = self._function(*map(_as_data, args), **data)
            parts = {name: self._rounded(part) for name, part in named_parts(result)}
        except (run.Stop, Exception) as error:
            raised = error
        if state.refusal:
            raise self._error(*state.refusal)
        if state.work > run.MOST_WORK or isinstance(raised, MemoryError):
            state.in_doubt = False
            return Answer(raised=self._error("the definition is too slow on so many rows", None))
        if raised is not None:
            return Answer(raised=self._explained(raised, state))
        values = {n: v * np.nan if state.undefined else v for n, (v, _) in parts.items()}
        errors = {name: error for name, (_, error) in parts.items()}
        return Answer(values, errors, state.work, state.rounded_at)

    def _rounded(self, part: Any) -> tuple[Floats, Floats]:
        try:
            balls = lifted(unwrapped(part), arb)
        except TypeError, ValueError:
            got = "parts of different shapes" if isinstance(part, list | tuple) else repr(part)[:40]
            message = f"a definition returns a number, an array or a mapping of those, not {got}"
            run.current().refusal = message, None
            raise
        values = np.asarray(each(_value, balls), float)
        return values, np.asarray(each(arb.rad, balls)).astype(float)

    def _explained(self, error: BaseException, state: Run) -> InputError:
        frames = list(walk_tb(error.__traceback__))[::-1]
        place = run.own_place(frames, state.file)
        raised = self._error(f"the definition raised {type(error).__name__}: {error}", place)
        if isinstance(error, NameError | ImportError):
            raise raised
        failure = self._error(advice.failed(error, place), place)
        if not isinstance(error, _NO_ANSWER):
            raise failure
        if not isinstance(error, ArithmeticError) and not run.own_place(frames[:1], state.file):
            state.failure = failure
        return raised

    def _error(self, message: str, place: Place | None) -> InputError:
        source = advice.source_of(place)
        return InputError(
            f"{message}\n    {source}" if source else message, *(place or self._start or ())
        )


def _as_data(value: Any) -> Any:
    return Balls(exactly(value)) if isinstance(value, np.ndarray) else value


def _value(ball: arb) -> float:
    """Infinite only if too large for a float. A division by zero has no right answer."""
    if not ball.is_finite():
        return np.nan
    return float(ball) if ball != 0 else 0.0


def _is_finite(answer: Answer) -> bool:
    return bool(answer.values) and all(np.isfinite(v).all() for v in answer.values.values())


def _is_certain(answer: Answer) -> bool:
    share = _CERTAIN_DESPITE_ROUNDING if answer.rounded_at else _CERTAIN
    return all(
        (answer.errors[name] <= share * np.abs(value)).all()
        for name, value in answer.values.items()
    )


def _where_agreed(answer: Answer, other: Answer) -> Answer:
    """A value that hangs on the order of ties in an unstable sort is undefined."""
    values = {}
    for name, value in answer.values.items():
        second = other.values.get(name)
        if second is None or second.shape != value.shape:
            return Answer()
        slack = answer.errors[name] + other.errors[name] + 1e-14 * np.abs(value)
        values[name] = np.where(np.abs(value - second) <= slack, value, np.nan)
    return replace(answer, values=values)

"""Where values fall along an axis, and how the axis is labelled."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from numbers import Real
from typing import Any

from fitgate_reports.text import number, setting, shorten

_MARGIN = 0.06
_LONGEST_TICK = 7
_CHARACTERS_ACROSS = 40


@dataclass(frozen=True)
class Scale:
    """Maps the values it was made for into 0…1, with a margin."""

    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> Scale:
        finite = [float(value) for value in values if math.isfinite(value)] or [0.0]
        return cls(min(finite), max(finite))

    def __call__(self, value: float) -> float:
        if self.low == self.high:
            return 0.5 if value == self.low else math.copysign(math.inf, float(value) - self.low)
        # Halving keeps the width of a range such as ±1e308 finite.
        shrink = 0.5 if math.isinf(self.high - self.low) else 1.0
        low, high = self.low * shrink, self.high * shrink
        return _within_margins((float(value) * shrink - low) / (high - low))


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Scale
    ticks: list[tuple[float, str]]
    """A place in 0…1, and the text there."""


def linear(label: str, values: Iterable[float]) -> Axis:
    scale = Scale.around(values)
    if scale.low == scale.high:
        return Axis(label, scale, [(0.5, number(scale.low, 3))])
    # Decimal neither overflows near 1e308 nor runs out of digits between neighbouring floats.
    with localcontext(Context(prec=40)):
        low, high = Decimal(scale.low), Decimal(scale.high)
        ticks = _round_values(low, high)
        places = [_within_margins(float((tick - low) / (high - low))) for tick in ticks]
        origin = Decimal(0)
        crowded = max(map(len, _spell(ticks))) > _LONGEST_TICK
        if crowded and abs(ticks[0]) > 100 * (ticks[-1] - ticks[0]):
            # Timestamps differ only in their last digits, so count from a round one.
            origin = min(ticks, key=lambda tick: len(tick.normalize().as_tuple().digits))
            label = f"{shorten(label, 16)} {'−' if origin > 0 else '+'} {_spell([abs(origin)])[0]}"
        texts = _spell([tick - origin for tick in ticks])
        return Axis(label, scale, list(zip(places, texts, strict=True)))


def swept(label: str, values: Sequence[Any]) -> tuple[Axis, list[float]]:
    """An axis for swept values, and where each lies on it.

    Names, and numbers that would bunch up or double back, are spaced evenly as written.
    """
    numbers = [float(value) for value in values if is_number(value)]
    if len(numbers) == len(values) and _spread_well(numbers):
        return linear(label, numbers), numbers
    places = [float(index) for index in range(len(values))]
    scale = Scale(-0.25, len(values) - 0.75)
    if len(numbers) == len(values):
        texts = _spell([Decimal(number(value)) for value in numbers])
    else:
        texts = [setting(value) for value in values]
    room = max(_CHARACTERS_ACROSS // max(len(texts), 1), _LONGEST_TICK + 1)
    longest = min(max(map(len, texts), default=1), room)
    every = math.ceil(len(texts) * longest / _CHARACTERS_ACROSS) or 1
    ticks = [(scale(at), shorten(text, longest)) for at, text in zip(places, texts, strict=True)]
    return Axis(label, scale, ticks[::every]), places


def is_number(value: Any) -> bool:
    real = isinstance(value, Real) and not isinstance(value, bool)
    return real and -math.inf < value < math.inf


def _within_margins(share: float) -> float:
    return _MARGIN + (1 - 2 * _MARGIN) * share


def _spread_well(numbers: list[float]) -> bool:
    gaps = [after - before for before, after in itertools.pairwise(numbers)]
    return len(gaps) > 1 and min(gaps) > 0 and max(gaps) <= 10 * min(gaps)


def _round_values(low: Decimal, high: Decimal) -> list[Decimal]:
    rough = (high - low) / 6
    steps = (Decimal(size).scaleb(rough.adjusted()) for size in (1, 2, 5, 10))
    step = next(step for step in steps if step >= rough)
    slack = (high - low) / 25
    first, last = math.ceil((low - slack) / step), math.floor((high + slack) / step)
    return [step * count for count in range(first, last + 1)]


def _spell(ticks: list[Decimal]) -> list[str]:
    """All in plain decimals, or all with exponents."""
    ticks = [tick.normalize() for tick in ticks]
    plain = [f"{tick:f}" for tick in ticks]
    scientific = [f"{tick:e}".replace("e+", "e") if tick else "0" for tick in ticks]
    longest_plain = max([6, *map(len, scientific)])
    return plain if all(len(text) <= longest_plain for text in plain) else scientific

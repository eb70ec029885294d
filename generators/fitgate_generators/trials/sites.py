"""The places in a simulation where something rare can happen."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
lazy from scipy import special

from fitgate_base.arrays import Flags, Floats
from fitgate_base.expressions.functions import CONDITIONS, STEPS
from fitgate_base.expressions.syntax import Call, Constant, Node, walk

RARE = 0.25
"""A draw's outcome is pushed if its chance is below this. Any other comes up by itself."""

_RARELY_TRUE = 0.05
"""The same for a condition. It is lower, since a forced one may contradict its own inputs."""
_UNSEEN = 10
"""How many times a branch could be expected, and yet by chance not have been taken."""
_NEGLIGIBLE = 1e-12
_NEAREST = 20
"""How many values measure the density at zero."""
_FEWEST_FOR_A_ROW = 50
_TAIL_MATTERS = STEPS - CONDITIONS - {"where"} | {"exp", "expm1", "cosh", "sinh"}
"""Functions that may do something in their argument's far tail that they do nowhere else."""

Quantile = Callable[..., Any]
"""(chance, upper, *parameters) → the value with that chance beyond it, in that tail."""


@dataclass(frozen=True)
class Tails:
    """A value that can be pushed to either extreme."""

    quantile: Quantile
    parameters: tuple[Any, ...] = ()
    """Numbers, or arrays that broadcast to the values."""


@dataclass(frozen=True)
class Branch:
    """A value that seldom differs from its usual one, and is forced to."""

    rare_value: Any
    chance: Any
    joins: bool = True
    """Whether other sites' trials may take it too. A common one comes up in them by itself."""


Site = Tails | Branch


def normal_quantile(chance: Floats, upper: Flags, mean: Any = 0.0, sd: Any = 1.0) -> Any:
    return mean + sd * signed(-special.ndtri(chance), upper)


def signed(size: Any, upper: Flags) -> Any:
    return np.where(upper, size, -size)


def both_signs(values: Any) -> bool:
    return bool(np.any(values < 0) and np.any(values > 0))


def condition(values: Floats) -> Site | None:
    """Its chance is only known from these values, so it is taken at the most that they allow."""
    true, false = np.sum(values == 1), np.sum(values == 0)
    if min(true, false) >= _RARELY_TRUE * values.size:
        return None
    return Branch(float(true < false), (min(true, false) + _UNSEEN) / values.size)


def rare_extreme(values: Floats, possible: float) -> Site | None:
    """For a part that nearly always has one value, though `possible` is an end of its range.

    That end may never be reached, so it is used only if these values show too few others.
    """
    finite = values[np.isfinite(values)]
    if not finite.size:
        return None
    usual = float(np.median(finite[:: finite.size // _FEWEST_FOR_A_ROW | 1]))
    distances = (finite - usual) / (possible - usual)
    others = np.count_nonzero(np.abs(distances) > _NEGLIGIBLE)
    if possible == usual or others >= _RARELY_TRUE * values.size:
        return None
    value = possible if others < _UNSEEN else finite[distances.argmax()]
    return Branch(value, (others + _UNSEEN) / values.size) if value != usual else None


def forced_true(values: Floats) -> Site | None:
    """Conditions that are each common may seldom hold together, so each is also forced both ways.

    An outcome that only forcing shows is no likelier than one that these values could have missed.
    """
    return Branch(1.0, _UNSEEN / values.size, joins=False)


def forced_false(values: Floats) -> Site | None:
    return Branch(0.0, _UNSEEN / values.size, joins=False)


def without_lone_forcing(sites: Mapping[Hashable, Site]) -> Mapping[Hashable, Site]:
    """Forcing is for coincidences, and one condition alone has nothing to coincide with."""
    forced = [key for key, site in sites.items() if isinstance(site, Branch) and not site.joins]
    if len(forced) > len((forced_true, forced_false)):
        return sites
    return {key: site for key, site in sites.items() if key not in forced}


def zero_crossing(values: Floats) -> Site | None:
    """A part of a denominator that passes through zero. Its extremes lie either side of zero."""
    nearest = np.sort(np.abs(values[np.isfinite(values)]))[:_NEAREST]
    continuous = len(np.unique(nearest)) == _NEAREST and nearest[0] < nearest[-1] / 2
    if not (continuous and both_signs(values)):
        return None
    return _near_zero(_NEAREST / values.size / (2 * nearest[-1]), nearest[-1])


def distant_zero(values: Floats) -> Site | None:
    """The same, where it is known to pass through zero even if these values have not."""
    if site := zero_crossing(values):
        return site
    mean, sd = values.mean(), values.std()
    density = np.exp(-0.5 * (mean / sd) ** 2) / sd / np.sqrt(2 * np.pi)
    return _near_zero(density, np.abs(values).min()) if density > 0 else None


def _near_zero(density: float, farthest: float) -> Site:
    """`density` holds only out to `farthest`. A push that is milder than that gives no value."""

    def quantile(chance: Floats, upper: Flags) -> Any:
        return signed(np.where(chance < density * farthest, chance / density, np.nan), upper)

    return Tails(quantile)


def bell_shaped(values: Floats) -> Site | None:
    """An exponent, say, may be a sum of many draws, whose tail no single draw reaches.

    If it spreads as far both ways as a normal variable does, it is given a normal's tails.
    """
    axis = 0 if len(values) >= _FEWEST_FOR_A_ROW else None
    mean, sd = values.mean(axis=axis), values.std(axis=axis)
    scores = (values - mean) / sd
    scores = scores[np.isfinite(scores)]
    if not scores.size or min(scores.max(), -scores.min()) < -0.7 * special.ndtri(1 / scores.size):
        return None
    # The far tail is very sensitive to the SD, so that is raised by three of its own errors.
    return Tails(normal_quantile, (mean, sd * (1 + 3 / np.sqrt(2 * values.size / np.size(sd)))))


Finder = Callable[[Floats], Site | None]


def candidates(root: Node) -> Iterator[tuple[Node, Finder]]:
    """The parts of an expression that may be sites, each with the test of whether it is."""
    yield from product(_outermost_conditions(root), (forced_true, forced_false))
    for call in (node for node in walk(root) if isinstance(node, Call)):
        if call.function in CONDITIONS:
            yield call, condition
        elif call.function == "/":
            yield from ((node, zero_crossing) for node in walk(call.arguments[1]))
        elif call.function == "**" and not _is_positive(call.arguments[1]):
            yield from ((node, zero_crossing) for node in walk(call.arguments[0]))
            yield call.arguments[1], bell_shaped
        elif call.function in _TAIL_MATTERS:
            yield from ((node, bell_shaped) for node in call.arguments)


def _outermost_conditions(node: Node) -> list[Call]:
    conditions = [n for n in walk(node) if isinstance(n, Call) and n.function in CONDITIONS]
    inner = {id(n) for call in conditions for part in call.arguments for n in walk(part)}
    return [call for call in conditions if id(call) not in inner]


def _is_positive(node: Node) -> bool:
    return isinstance(node, Constant) and isinstance(node.value, float) and node.value >= 0

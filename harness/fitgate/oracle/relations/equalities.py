"""Relations in which the wrong value simply is something else."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
lazy from scipy import special

from fitgate.oracle.relations.sample import Part, Relation, Sample
from fitgate_base.arrays import Floats

_REARRANGEMENTS: Mapping[str, Callable[[Floats], Any]] = {
    "the absolute value of the right one": np.abs,
    "minus the absolute value of the right one": lambda v: -np.abs(v),
    "the right value, or 0 where that is negative": lambda v: np.maximum(v, 0),
    "the right value, held between 0 and 1": lambda v: np.clip(v, 0, 1),
    "the right value, held between −1 and 1": lambda v: np.clip(v, -1, 1),
    "the right value, rounded down to a whole number": np.floor,
    "the right value, rounded up to a whole number": np.ceil,
    "the right value without its fraction": np.trunc,
    "the right value times the number of terms, at most 1": lambda v: np.minimum(v * len(v), 1),
    "the logarithm of the right value": np.log,
    "the base-10 logarithm of the right value": np.log10,
    "the logarithm of 1 plus the right value": np.log1p,
    "the exponential of the right value": np.exp,
    "the arctangent of the right value": np.arctan,
    "the arctangent of the right value, in degrees": lambda v: np.degrees(np.arctan(v)),
    "the right numbers in reverse order": lambda v: v[::-1],
    "the right numbers, with all but the first in reverse order": lambda v: np.r_[v[0], v[:0:-1]],
    "the right numbers, each one place late": lambda v: np.roll(v, 1),
    "the right numbers, each one place early": lambda v: np.roll(v, -1),
    "the right numbers, sorted": np.sort,
    "the right numbers, sorted from the largest": lambda v: np.sort(v)[::-1],
    "the first of the right numbers": lambda v: v[0],
    "the last of the right numbers": lambda v: v[-1],
    "the mean of the right numbers": np.mean,
    "the running total of the right numbers": np.cumsum,
}


def constant(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    for value in samples[0].got[part.of(samples[0])][:1]:
        yield Relation(part, f"is {value:.6g}", partial(_always, value))


def confidence_level(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    first = samples[0]
    if first.name not in ("ci_low", "ci_high") or "se" not in first.referee.kind.by_name:
        return

    def interval_end(level: float, sample: Sample) -> Any:
        coef, se = (sample.referee.right(name)[0] for name in ("coef", "se"))
        reach = special.stdtrit(degrees_of_freedom(sample), (1 + level) / 2) * se
        return coef + np.sign(sample.right - coef) * reach

    coef, se = (first.referee.right(name)[0, -1] for name in ("coef", "se"))
    level = 2 * special.stdtr(degrees_of_freedom(first), abs(first.got[-1] - coef) / se) - 1
    words = f"is that of the {100 * level:.4g}% interval, not the 95% one"
    yield Relation(part, words, partial(interval_end, level))


def degrees_of_freedom(sample: Sample) -> float:
    """Of the t distribution on which the right intervals rest. Infinite for the normal."""
    high, coef, se = (sample.referee.right(name)[0, -1] for name in ("ci_high", "coef", "se"))
    df = np.round(special.stdtridf(0.975, (high - coef) / se))
    return float(df) if 0 < df < 1e7 else np.inf


def rearranged(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    for words, change in _REARRANGEMENTS.items():
        yield Relation(part, f"is {words}", partial(_of_right, change), uses_right_value=True)
    yield Relation(
        part,
        "has the right numbers in another order",
        _in_the_subjects_order,
        uses_right_value=True,
    )
    for extreme, words in ((np.minimum, "capped at"), (np.maximum, "raised to at least")):
        for limit in samples[0].got[samples[0].is_wrong][:1]:
            limited = partial(_of_right, partial(extreme, limit))
            yield Relation(
                part, f"is the right value, {words} {limit:.6g}", limited, uses_right_value=True
            )


def another_statistic(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    first, chosen = samples[0], part.of(samples[0])
    for words, values in first.statistics.items():
        # A rough test first: there are hundreds, and nearly all are far off.
        if not (np.abs(values - first.got) > 1e-3 * np.abs(values) + 1e-9)[chosen].any():
            yield Relation(part, f"is {words}", partial(statistic, words))


def shifted_statistic(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    got = part.gather(samples, lambda sample: sample.got)
    for words in samples[0].statistics if got.size > 2 else ():
        shifts = got - part.gather(samples, partial(statistic, words))
        if np.ptp(shifts) < 1e-4 * abs(shift := shifts[0]):
            sign = "plus" if shift > 0 else "minus"
            yield Relation(
                part, f"is {words}, {sign} {abs(shift):.6g}", partial(_shifted, words, shift)
            )


def straight_line(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    got, right = part.gather(samples, lambda s: s.got), part.gather(samples, lambda s: s.right)
    if len(np.unique(right)) > 3 and np.isfinite(np.stack([got, right])).all():
        slope = (right - right.mean()) @ got / (right.var() * len(right))
        shift = got.mean() - slope * right.mean()
        words = f"is {slope:.6g} times the right value, plus {shift:.6g}"
        yield Relation(
            part, words, lambda sample: slope * sample.right + shift, uses_right_value=True
        )


def statistic(words: str, sample: Sample) -> Any:
    return sample.statistics.get(words, np.nan)


def _shifted(words: str, shift: float, sample: Sample) -> Any:
    return statistic(words, sample) + shift


def _always(value: float, sample: Sample) -> float:
    return value


def _of_right(change: Callable[[Floats], Any], sample: Sample) -> Any:
    return change(sample.right)


def _in_the_subjects_order(sample: Sample) -> Floats:
    return np.sort(sample.right)[np.argsort(np.argsort(sample.got))]

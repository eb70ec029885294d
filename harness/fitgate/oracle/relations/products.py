"""Relations of the form: a constant, times powers of statistics, times a ratio of counts.

In logarithms a product is a sum, and taking off the mean over the data sets removes the
constant. So each factor becomes one number, and a million products can be compared at once.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import special

from fitgate.core.call import Returns
from fitgate.core.quantities import Unit
from fitgate.oracle.relations.equalities import degrees_of_freedom, statistic
from fitgate.oracle.relations.sample import Part, Relation, Sample
from fitgate_base.arrays import Floats

_Value = Callable[[Sample], Any]

_POWERS = {1: "{}", 2: "the square of {}", 0.5: "the square root of {}", 3: "the cube of {}"}
_COUNT_POWERS = {1: "{}", 0.5: "√{}", 2: "{}²"}
_TWO_SIGNS = {
    "minus minus ": "plus ",
    "minus -": "plus ",
    "plus minus ": "minus ",
    "plus -": "minus ",
}
_MOST_TRIED = 40


class Factor(NamedTuple):
    words: str
    value: _Value
    cost: float
    """How hard it is to take in. The cheapest true product is the one that is told."""
    power: float = 1
    """The words already tell its size, but not its sign."""


class View(NamedTuple):
    """The wrong value in a form that may be a product, such as 1 − R²."""

    words: str
    """With a place for the product."""
    of: Callable[[Sample, Any], Any]
    back: Callable[[Sample, Any], Any]
    right_words: str | None
    cost: float


def of_the_right_value(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    return _search(samples, part, [])


def of_any_statistics(samples: Sequence[Sample], part: Part) -> Iterator[Relation]:
    shared = (
        words for words in samples[0].statistics if all(words in s.statistics for s in samples)
    )
    # Earlier statistics are the more familiar, so they win a tie.
    named = [
        Factor(words, partial(statistic, words), 2 + at / 1000) for at, words in enumerate(shared)
    ]
    return _search(samples, part, named)


def _search(samples: Sequence[Sample], part: Part, statistics: list[Factor]) -> Iterator[Relation]:
    code = _Code(samples, part)
    others, counts = code.powers(statistics), code.distinct(list(_count_ratios(samples[0])))
    found: list[tuple[float, Relation]] = []
    for view in _views(samples[0]):
        target = code.of(partial(_wrong_value, view))
        right = Factor(view.right_words or "", partial(_right_value, view), 0)
        own = code.powers([right] if view.right_words else [])
        groups = [(own, others, counts), (others, counts), (others, others), (own, others, others)]
        for group in groups if np.isfinite(target) else []:
            for factors in code.products(target, group):
                found.extend(_relation(samples, part, view, factors))
    return (relation for _, relation in sorted(found, key=lambda item: item[0]))


class _Table(NamedTuple):
    factors: list[Factor]
    codes: Floats


class _Code:
    """Turns a factor's values into one number, such that a product's is the sum of its parts'."""

    def __init__(self, samples: Sequence[Sample], part: Part) -> None:
        self._gather = partial(part.gather, samples)
        self._slack = samples[0].accuracy
        weights = np.random.default_rng(0).standard_normal(len(self._gather(lambda s: s.got)))
        self._weights = (
            (weights - weights.mean()) / np.sqrt(len(weights))
            if len(weights) > 2
            else weights * np.nan
        )

    def of(self, value: _Value) -> float:
        logs = np.log(np.abs(self._gather(value)))
        return float(self._weights @ logs) if logs.size else np.nan

    def distinct(self, factors: list[Factor]) -> _Table:
        return _table(factors, [self.of(lambda s, f=f: f.value(s) ** f.power) for f in factors])  # type: ignore[misc]

    def powers(self, bases: list[Factor]) -> _Table:
        factors, codes = [], []
        for base in bases:
            code = self.of(base.value)
            for power, form in _POWERS.items():
                for sign in (1, -1):
                    cost = base.cost + (power != 1) + 0.4 * (sign < 0)
                    factors.append(Factor(form.format(base.words), base.value, cost, sign * power))
                    codes.append(sign * power * code)
        return _table(factors, codes)

    def products(self, target: float, tables: Sequence[_Table]) -> Iterator[list[Factor]]:
        """The cheapest choices of at most one factor from each table that add up to `target`."""
        *leading, last = tables
        grids = np.indices([len(table.codes) for table in leading]).reshape(len(leading), -1)
        wanted = target - sum(table.codes[at] for table, at in zip(leading, grids, strict=True))
        starts, stops = (
            np.searchsorted(last.codes, wanted + s) for s in (-self._slack, self._slack)
        )
        choices = [
            [*(t.factors[at] for t, at in zip(leading, grids[:, hit], strict=True)), closing]
            for hit in np.flatnonzero(stops > starts)
            for closing in last.factors[starts[hit] : stops[hit]]
        ]
        choices.sort(key=lambda factors: sum(factor.cost for factor in factors))
        return ([f for f in factors if f is not _ONE] for factors in choices[:_MOST_TRIED])


_ONE = Factor("", lambda sample: 1.0, 0)


def _table(factors: list[Factor], codes: list[float]) -> _Table:
    """Sorted by code, with the factor 1, and without those that are constant or undefined."""
    kept = [
        (0.0, _ONE),
        *(pair for pair in zip(codes, factors, strict=True) if 1e-9 < abs(pair[0]) < np.inf),
    ]
    kept.sort(key=lambda pair: pair[0])
    return _Table([factor for _, factor in kept], np.array([code for code, _ in kept]))


def _relation(
    samples: Sequence[Sample], part: Part, view: View, factors: list[Factor]
) -> Iterator[tuple[float, Relation]]:
    def product(sample: Sample) -> Any:
        value = 1.0
        for factor in factors:
            value = value * np.asarray(factor.value(sample), float) ** factor.power
        return value

    ratios = part.gather(samples, lambda sample: _wrong_value(view, sample) / product(sample))
    constant = float(np.median(ratios))
    if not np.ptp(ratios) <= 100 * samples[0].accuracy * abs(constant):
        return
    words, cost = _product_words(constant, factors)
    if re.search(r"\bp\b", words.replace("right p", "")):
        words += ", with n rows and p predictors"
    words = view.words.format(words)
    for signs, sign in _TWO_SIGNS.items():
        words = words.replace(signs, sign)
    uses_right = view.right_words is None or any(view.right_words in f.words for f in factors)
    relation = Relation(
        part, words, lambda s: view.back(s, constant * product(s)), uses_right_value=uses_right
    )
    yield view.cost + cost + (len(factors) > 2) + sum(factor.cost for factor in factors), relation


def _product_words(constant: float, factors: list[Factor]) -> tuple[str, float]:
    """Also the cost of the constant."""
    number = f"{constant:.5g}"
    above = [factor.words for factor in factors if factor.power > 0]
    below = [factor.words for factor in factors if factor.power < 0]
    if number == "-1" and above:
        above[0] = f"minus {above[0]}"
    elif number != "1" or not above:
        above.insert(0, number)
    words = " divided by ".join([" times ".join(above), *below])
    return words, {"1": 0, "-1": 0.3}.get(number, 0.8)


def _views(first: Sample) -> Iterator[View]:
    yield View("is {}", lambda s, v: v, lambda s, v: v, "the right value", 0)
    yield View(
        "is the right value plus {}", lambda s, v: v - s.right, lambda s, v: v + s.right, None, 0.7
    )
    if first.quantity.unit in (Unit.RATIO, Unit.PROBABILITY):
        yield View(
            "is 1 minus {}", lambda s, v: 1 - v, lambda s, v: 1 - v, "(1 − the right value)", 0.2
        )
        yield View("is 1 minus {}", lambda s, v: 1 - v, lambda s, v: 1 - v, "the right value", 0.2)
        yield View("is {}", lambda s, v: v, lambda s, v: v, "(1 − the right value)", 0.3)
    if not {"coef", "se", "ci_high"} <= first.referee.kind.by_name.keys():
        return
    if first.name in ("ci_low", "ci_high"):
        side, words = (1, "plus") if first.name == "ci_high" else (-1, "minus")
        yield View(
            f"is coef {words} {{}}",
            lambda s, v: side * (v - s.referee.right("coef")[0]),
            lambda s, v: s.referee.right("coef")[0] + side * v,
            "the right half-width",
            0,
        )
    if first.name == "p":
        yield View(
            "is the p-value of a statistic whose size is {}",
            lambda s, v: -special.stdtrit(degrees_of_freedom(s), v / 2),
            lambda s, v: 2 * special.stdtr(degrees_of_freedom(s), -np.abs(v)),
            "that of the right one",
            0.5,
        )


def _wrong_value(view: View, sample: Sample) -> Any:
    return view.of(sample, sample.got)


def _right_value(view: View, sample: Sample) -> Any:
    """As `right_words` has it."""
    if view.right_words == "the right value":
        return sample.right
    return (
        1 - sample.right
        if view.right_words == "(1 − the right value)"
        else view.of(sample, sample.right)
    )


def _count_ratios(first: Sample) -> Iterator[Factor]:
    counts = [
        Factor(words, value, 1 + at / 100) for at, (words, value) in enumerate(_counts(first))
    ]
    for count in counts:
        for power, form in _COUNT_POWERS.items():
            for sign in (1, -1):
                yield Factor(
                    form.format(count.words),
                    count.value,
                    count.cost + 0.1 * (power != 1),
                    sign * power,
                )
    for above, below in permutations(counts, 2):
        ratio, cost = partial(_ratio, above.value, below.value), above.cost + below.cost - 0.5
        yield Factor(f"{above.words} / {below.words}", ratio, cost)
        yield Factor(f"({above.words} / {below.words})²", ratio, cost + 0.2, 2)
        yield Factor(f"√({above.words} / {below.words})", ratio, cost + 0.1, 0.5)


def _ratio(above: _Value, below: _Value, sample: Sample) -> Any:
    return np.divide(above(sample), below(sample))


def _counts(first: Sample) -> Iterator[tuple[str, _Value]]:
    """n counts the rows and p the predictors."""

    def count(rows: int, predictors: int, more: int, sample: Sample) -> Any:
        return np.float64(
            rows * sample.design.n + predictors * len(sample.design.predictors) + more
        )

    design = first.design
    forms = {"n": (1, 0, 0), "(n − 1)": (1, 0, -1), "(n + 1)": (1, 0, 1), "(n − 2)": (1, 0, -2)}
    if design.predictors:
        forms |= {"p": (0, 1, 0), "(p + 1)": (0, 1, 1)}
    if first.referee.kind.call.returns is not Returns.VALUE:
        forms |= {"(n − p − 1)": (1, -1, -1), "(n − p)": (1, -1, 0), "(n − p − 2)": (1, -1, -2)}
    yield from ((words, partial(count, *form)) for words, form in forms.items())
    if design.weights is not None:
        yield "(the sum of the weights)", lambda s: s.design.arrays["weights"].sum()
    if design.groups is not None:
        yield "(clusters)", lambda s: np.float64(len(np.unique(s.design.arrays["groups"])))
        yield "(clusters − 1)", lambda s: np.float64(len(np.unique(s.design.arrays["groups"])) - 1)
    for name in design.params:
        yield name, partial(_param, name, 0)
        yield f"(n − {name})", partial(_rows_less, name)
        yield f"({name} − 1)", partial(_param, name, -1)
        yield f"({name} + 1)", partial(_param, name, 1)


def _rows_less(name: str, sample: Sample) -> Any:
    return np.float64(sample.design.n - sample.design.params[name])


def _param(name: str, more: int, sample: Sample) -> Any:
    return np.float64(sample.design.params[name] + more)

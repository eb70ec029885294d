"""`estimator`: any function of a data set. It has no right answer, so only studies use it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NoReturn

import numpy as np
lazy from scipy import special

from fitgate.core.call import Call, Returns
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Quantity, Unit
from fitgate.subjects.estimators.data_sets import DataSets
from fitgate.subjects.estimators.results import VALUE
from fitgate.subjects.subject import Answers, FailureMode, Subject
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError

NO_RIGHT_ANSWER = (
    "an estimator has no right answer to compare with; study it with expect, trend, always or show"
)


def _no_referee(*_: object) -> NoReturn:
    raise InputError(NO_RIGHT_ANSWER)


def _answer(subject: Subject, data: DataSets) -> Answers:
    """A vectorised call's error does not say which replicate caused it, so ask each half again."""
    whole = subject.answer(data, ())
    failure = whole.failure
    if not (data.vectorised and failure and failure.mode is FailureMode.RAISED):
        return whole
    if data.size == 1:
        return Answers(failed={0: failure.message}) if data.counts(failure) else whole
    half = data.size // 2
    first = _answer(subject, data.take(0, half))
    if first.failure:
        return _joined(first, Answers(), half, data.size)
    rest = replace(data.take(half, data.size), names=tuple(first.values) or data.names)
    return _joined(first, _answer(subject, rest), half, data.size)


def _joined(first: Answers, second: Answers, half: int, size: int) -> Answers:
    values = {name: np.full(size, np.nan) for name in {**first.values, **second.values}}
    for name, column in values.items():
        column[:half], column[half:] = (part.values.get(name, np.nan) for part in (first, second))
    later = second.failure and replace(second.failure, replicate=half + second.failure.replicate)
    failed = {**(first.failed or {}), **{half + i: why for i, why in (second.failed or {}).items()}}
    return Answers(values, first.failure or later, failed=failed, drew=first.drew or second.drew)


def _with_inference(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """Tests and intervals follow from a term's `coef` and `se`, unless it gives its own."""
    assert isinstance(design, DataSets)
    answers = _answer(subject, design)
    values = answers.values
    terms = [name.removeprefix("se.") for name in values if name.startswith("se.")]
    derived = {
        f"{quantity}.{term}": value
        for term in terms
        if f"coef.{term}" in values
        for quantity, value in _inference(values, term, wanted)
    }
    return answers.with_derived(derived)


def _inference(
    values: Mapping[str, Floats], term: str, wanted: Collection[str]
) -> Iterator[tuple[str, Floats]]:
    def lacks(*names: str) -> bool:
        keys = [f"{name}.{term}" for name in names]
        return any(key in wanted for key in keys) and not any(key in values for key in keys)

    coef, se = values[f"coef.{term}"], values[f"se.{term}"]
    se = np.where(se >= 0, se, np.nan)
    df = values.get(f"df_resid.{term}", values.get("df_resid", np.array([np.inf])))
    with np.errstate(all="ignore"):
        t = coef / se
        # The quantile is slow to find, and most estimators have one df throughout.
        levels, which = np.unique(df, return_inverse=True)
        reach = se * special.stdtrit(levels, 0.975)[which] if lacks("ci_low", "ci_high") else None
        ends = {} if reach is None else {"ci_low": coef - reach, "ci_high": coef + reach}
    yield from ends.items()
    if lacks("t"):
        yield "t", t
    if lacks("p"):
        yield "p", 2 * special.stdtr(df, -np.abs(t))


ESTIMATOR = Kind(
    "estimator",
    Call(("data",), Returns.NAMED),
    [Quantity(VALUE, Unit.RATIO, "the number that it returns")],
    _no_referee,
    derive=_with_inference,
)
KINDS = (ESTIMATOR,)

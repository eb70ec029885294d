"""`estimator`: any function of a data set. It has no right answer, so only studies use it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NoReturn

import numpy as np

from fitgate.core.call import Call, Returns
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Quantity, Unit
from fitgate.subjects.estimators.results import VALUE
from fitgate.subjects.subject import Answers, Subject
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError

NO_RIGHT_ANSWER = (
    "an estimator has no right answer to compare with; study it with expect, trend, always or show"
)


def _no_referee(*_: object) -> NoReturn:
    raise InputError(NO_RIGHT_ANSWER)


def _with_inference(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """Tests and intervals follow from a term's `coef` and `se`, unless it gives its own."""
    answers = subject.answer(design, wanted)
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
    from scipy import special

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

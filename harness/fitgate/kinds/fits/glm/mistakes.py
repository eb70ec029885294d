"""Wrong formulas for a GLM's quantities, each with the values that it would give."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
lazy from scipy import special

from fitgate.kinds.fits.glm.referee import GlmReferee, LogisticReferee
from fitgate.kinds.fits.referee import FitReferee, terms_of, weights_of
from fitgate.oracle import causes
from fitgate.oracle.causes import Cause
from fitgate_base.arrays import Floats

SWAPPED_CLASSES = Cause("swapped-classes", "Model the chance that y is 1, not that it is 0.")
OFFSET = Cause("offset", "Add the offset, as it is, to the linear predictor in every step.")
DISPERSION = Cause("dispersion", "Take the dispersion as 1: do not scale the errors by the fit.")
LIKELIHOOD = Cause("likelihood", "The deviance is twice the shortfall from a perfect fit's loglik.")
NOT_MEANS = Cause("not-means", "Predict the mean of y: a chance, or an expected count.")
CLIPPED = causes.CLIPPING.advising(
    "Do not clip the means or the linear predictor. Work with logarithms, as logaddexp does."
)
_NORMAL = causes.WRONG_DISTRIBUTION.advising("Wald tests use the normal distribution, not t.")
_INFORMATION = causes.WEIGHTS.advising("Invert XᵀWX, with each row's variance and weight in W.")

FLOORS = (*(10.0**-k for k in range(2, 21)), 2.0**-52, *np.exp(-np.arange(10.0, 40, 5)))
"""The least means that code tends to allow."""

_Found = Iterator[tuple[Cause, Any]]


def wrong_formulas(referee: FitReferee, name: str) -> _Found:
    assert isinstance(referee, GlmReferee)
    if name == "coef":
        yield from _coefficients(referee)
    elif name == "predictions":
        yield from _predictions(referee)
    elif name in ("deviance", "loglik"):
        yield from _likelihoods(referee, name)
    elif referee.kind.by_name[name].inferential:
        yield from _inference(referee, name)


def clipped(referee: GlmReferee, means: Floats, floor: float) -> Floats:
    return np.clip(means, floor, 1 - floor if isinstance(referee, LogisticReferee) else np.inf)


def _right_means(referee: GlmReferee) -> Floats:
    return referee.mean(referee.linear_predictor(referee.right("coef")[0]))


def _coefficients(referee: GlmReferee) -> _Found:
    design = referee.design
    if isinstance(referee, LogisticReferee):
        yield SWAPPED_CLASSES, -referee.right("coef")[0]
    if (offset := design.offset) is not None:
        for other in (None, -offset, np.log(offset), np.exp(offset), 2 * offset):
            yield OFFSET, referee.on(replace(design, offset=other)).right("coef")[0]


def _predictions(referee: GlmReferee) -> _Found:
    design, means = referee.design, referee.right("predictions")[0]
    assert design.X_test is not None
    yield NOT_MEANS, terms_of(replace(design, X=design.X_test)) @ referee.right("coef")[0]
    yield NOT_MEANS, np.round(means)
    if isinstance(referee, LogisticReferee):
        yield SWAPPED_CLASSES, 1 - means
    yield from ((CLIPPED, clipped(referee, means, floor)) for floor in FLOORS)
    yield from ((CLIPPED, np.minimum(means, np.exp(top))) for top in (10, 20, 30, 50, 100, 500))


def _likelihoods(referee: GlmReferee, name: str) -> _Found:
    y, weights = referee.design.y[0], weights_of(referee.design)
    right, loglik, means = referee.right(name)[0], referee.right("loglik")[0], _right_means(referee)
    # What a change of the log-likelihood does to this quantity.
    rate = 1 if name == "loglik" else -2
    if name == "loglik":
        factorials = weights @ special.gammaln(y + 1)
        yield LIKELIHOOD.advising("Include the −log y! of each row."), right + factorials
        yield LIKELIHOOD.advising("Sum the rows' log-likelihoods, with their sign."), -right
        yield LIKELIHOOD.advising("Sum the rows' log-likelihoods."), right / weights.sum()
    else:
        zeros_left_out = right - 2 * weights @ (means * (y == 0))
        for value in (right / 2, -2 * loglik, right / weights.sum(), zeros_left_out):
            yield LIKELIHOOD, value
    chances = means if not isinstance(referee, LogisticReferee) else _chances(referee)
    events = y if not isinstance(referee, LogisticReferee) else np.ones(len(y))
    for floor in FLOORS:
        for raised in (np.maximum(chances, floor), chances + floor):
            gain = weights @ np.where(events > 0, events * np.log(raised / chances), 0.0)
            yield CLIPPED, right + rate * gain


def _chances(referee: GlmReferee) -> Floats:
    """Of each row's own class."""
    linear = referee.linear_predictor(referee.right("coef")[0])
    return referee.mean((2 * referee.design.y[0] - 1) * linear)


def _inference(referee: GlmReferee, name: str) -> _Found:
    design, se, right = referee.design, referee.right("se")[0], referee.right(name)[0]
    means, weights, df = _right_means(referee), weights_of(design), design.n - len(design.terms)
    pearson = weights @ ((design.y[0] - means) ** 2 / referee.variance(means))
    for dispersion in (pearson / df, referee.right("deviance")[0] / df):
        yield DISPERSION, _wald(referee, name, se * np.sqrt(dispersion))
    for ratio in (design.n / df, design.n / (design.n - 1)):
        yield causes.DEGREES_OF_FREEDOM, _wald(referee, name, se * np.sqrt(ratio))
    for other in (np.ones(design.n), weights, referee.variance(means)):
        inverse = np.linalg.pinv(terms_of(design).T * other @ terms_of(design))
        yield _INFORMATION, _wald(referee, name, np.sqrt(inverse.diagonal()))
    size = np.abs(referee.right("t")[0])
    for count in (df, design.n - 1):
        if name == "p":
            yield _NORMAL, 2 * special.stdtr(count, -size)
        elif name.startswith("ci_"):
            yield _NORMAL, _wald(referee, name, se, float(special.stdtrit(count, 0.975)))
    if name == "p":
        yield causes.ONE_SIDED, right / 2
        yield causes.TAIL_UNDERFLOW, 2 * (1 - special.ndtr(size))
    elif name.startswith("ci_"):
        yield causes.ONE_SIDED, _wald(referee, name, se, float(special.ndtri(0.95)))


def _wald(referee: GlmReferee, name: str, se: Floats, critical: float = 1.959963984540054) -> Any:
    coef = referee.right("coef")[0]
    tests = {"se": se, "t": coef / se, "p": 2 * special.ndtr(-np.abs(coef / se))}
    return (tests | {"ci_low": coef - critical * se, "ci_high": coef + critical * se})[name]

"""Name the penalty that a subject applies in place of the right one, and how to adapt to it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fitgate.kinds.fits.convergence import linear_error, on_orthogonal_columns
from fitgate.kinds.fits.diagnosis import steps
from fitgate.kinds.fits.experiments import factory_for, referee_of, standardised
from fitgate.kinds.fits.penalty_evidence import Measured, applied_penalty
from fitgate.kinds.fits.referee import terms_of
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry

PENALTY_SCALE = Cause("penalty-scale", "Its penalty is not the one that alpha stands for.")
PENALISED_INTERCEPT = Cause(
    "penalised-intercept", "Leave the intercept out of the penalty: centre X and y first."
)
_STANDARDISED = (
    "It penalises the slopes of standardised columns, so each column's factor is a power of its "
    "SD. Turn its standardisation off."
)
_SLIGHT = 0.01
_SAME = 0.003
"""Factors within this share of each other are taken as equal."""


class _Scale(NamedTuple):
    """A way in which the strength that a subject applies may follow from alpha."""

    applied: Callable[[float, int], float]
    """From alpha and n."""
    written: str
    inverse: str
    """What to pass it, in terms of the alpha that is meant."""


_SCALES = (
    _Scale(lambda alpha, n: alpha, "alpha", "alpha"),
    _Scale(lambda alpha, n: n * alpha, "n × alpha", "alpha / n"),
    _Scale(lambda alpha, n: alpha / n, "alpha / n", "n × alpha"),
    _Scale(lambda alpha, n: (n - 1) * alpha, "(n − 1) × alpha", "alpha / (n − 1)"),
    _Scale(lambda alpha, n: alpha * (n - 1) / n, "alpha × (n − 1)/n", "alpha × n/(n − 1)"),
    _Scale(lambda alpha, n: alpha * n / (n - 1), "alpha × n/(n − 1)", "alpha × (n − 1)/n"),
    _Scale(lambda alpha, n: 1 / alpha, "1/alpha", "1/alpha"),
    _Scale(lambda alpha, n: n / alpha, "n/alpha", "n/alpha"),
    _Scale(lambda alpha, n: 1 / (n * alpha), "1/(n × alpha)", "1/(n × alpha)"),
    _Scale(lambda alpha, n: alpha**2, "alpha²", "√alpha"),
    _Scale(lambda alpha, n: alpha**0.5, "√alpha", "alpha²"),
)


class _Factor(NamedTuple):
    constant: float
    scale: _Scale

    @property
    def is_right(self) -> bool:
        return self.constant == 1 and self.scale is _SCALES[0]

    def __str__(self) -> str:
        written = self.scale.written
        return written if self.constant == 1 else f"{self.constant:g} × {written}"

    @property
    def inverse(self) -> str:
        meant = "alpha" if self.constant == 1 else f"(alpha / {self.constant:g})"
        text = self.scale.inverse.replace("alpha", meant)
        return text[1:-1] if text == meant != "alpha" else text


def _wrong_penalty(inquiry: Inquiry) -> Cause | None:
    if (found := applied_penalty(inquiry)) is None:
        return None
    if found.form.on_intercept:
        return PENALISED_INTERCEPT.advising(
            f"{PENALISED_INTERCEPT.advice} {_strength_advice(found.controls)}".strip()
        )
    advice = _strength_advice(found.controls)
    if found.form.on_standardised:
        advice = f"{_STANDARDISED} {advice}".strip()
    return PENALTY_SCALE.advising(advice) if advice else None


def _strength_advice(controls: Sequence[Measured]) -> str:
    """Empty if the strengths are the right ones."""
    applied = np.array([(each.l1, each.l2) for each in controls])
    right = np.array([referee_of(each.evaluation).penalty() for each in controls])
    if np.allclose(applied, right, rtol=_SAME, atol=_SAME * right.max(axis=1, keepdims=True)):
        return ""
    if right.all() and np.allclose(applied[:, ::-1], right, rtol=10 * _SAME):
        return "It gives l1_ratio to the L2 part, not to the L1 part. Pass it 1 − l1_ratio."
    parts = {
        name: _factor(controls, applied[:, j] / right[:, j])
        for j, name in enumerate(("L1", "L2"))
        if right[:, j].all()
    }
    factors = set(parts.values())
    if not factors or None in factors:
        n, (l1, l2), (right_l1, right_l2) = (
            controls[0].evaluation.case.design.n,
            applied[0],
            right[0],
        )
        return (
            f"On {n} rows it adds {l1:.3g}·Σ|b| + {l2:.3g}·Σb²/2 to Σe²/2, where "
            f"{right_l1:.3g}·Σ|b| + {right_l2:.3g}·Σb²/2 is right."
        )
    if len(factors) == 1 and (factor := factors.pop()):
        if factor.is_right:
            return "It applies both an L1 and an L2 penalty, where only one belongs."
        return (
            f"It penalises as if alpha were {factor}. If that is intended, check a wrapper that "
            f"passes it {factor.inverse}."
        )
    return (
        f"Its L1 part is as if alpha were {parts['L1']}, and its L2 part as if alpha were "
        f"{parts['L2']}. If that is intended, check a wrapper that rescales each part."
    )


def _factor(controls: Sequence[Measured], ratios: Sequence[float]) -> _Factor | None:
    """The scale that makes the applied strength the same multiple of it on every control."""
    designs = [each.evaluation.case.design for each in controls]
    alphas = np.array([design.params["alpha"] for design in designs])
    fits = []
    for scale in _SCALES:
        multiples = alphas * ratios / [scale.applied(d.params["alpha"], d.n) for d in designs]
        constant = float(f"{multiples.mean():.3g}")
        spread = np.ptp(multiples) / multiples.mean()
        if spread < 10 * _SAME:
            # A fixed alpha suits several scales equally, and a round constant tells them apart.
            fits.append((max(spread, 1e-4), constant != 1, _Factor(constant, scale)))
    return min(fits, key=lambda fit: fit[:2])[2] if fits else None


def _stopped_early(caller: Caller, evaluation: Evaluation) -> bool:
    """Uncorrelated columns take a solver a step or two, and leave a wrong formula as wrong."""
    design = evaluation.case.design
    p, error = len(design.predictors), linear_error(evaluation)
    if p < 2:
        return False
    if np.linalg.matrix_rank(terms_of(standardised(design))) < len(design.terms):
        # These columns cannot be made uncorrelated. Others stand in, but only for a slight error.
        if not (referee_of(evaluation).iterative and error < _SLIGHT):
            return False
        design = factory_for(caller).tidy(2 * p + 9, p)
    return on_orthogonal_columns(caller, design) < error / 30


STEPS = steps(_wrong_penalty, (), _stopped_early)

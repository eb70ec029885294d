"""Scores that follow from a model's predictions, on its test rows or its own."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import METRICS
from fitgate.regression import metrics
from fitgate.subjects.subject import Answers, Subject
from fitgate_base.arrays import Flags, Floats

Score = Callable[[str, Floats, Floats, Floats | None], Floats]

TEST_SCORES = ("test_r2", "test_rmse", "test_mae")


def scores_on_test(
    design: Design, predictions: Floats, wanted: Collection[str], score: Score = metrics.score
) -> dict[str, Floats]:
    """Those of TEST_SCORES that are wanted."""
    if design.y_test is None:
        return {}
    truth, counted = np.broadcast_to(design.y_test, predictions.shape), as_weights(design.test_kept)
    names = (name for name in wanted if name in TEST_SCORES)
    return {name: score(name.removeprefix("test_"), truth, predictions, counted) for name in names}


def from_predictions(
    subject: Subject, design: Design, answers: Answers, missing: Collection[str]
) -> Answers:
    """`answers`, with those of the `missing` quantities that predictions alone give."""
    derived: dict[str, Floats] = {}
    if "predictions" in answers.values:
        derived = scores_on_test(design, answers.values["predictions"], missing)
    if "nobs" in missing:
        rows = design.n if design.kept is None else design.kept.sum(axis=1)
        derived["nobs"] = np.zeros(design.size) + rows
    in_sample = [name for name in missing if name in METRICS]
    if in_sample and design.weights is None and design.intercept:
        own_rows = subject.answer(on_own_rows(design), ["predictions"])
        failures = [failure for failure in (answers.failure, own_rows.failure) if failure]
        answers = replace(answers, failure=min(failures, key=lambda f: f.replicate, default=None))
        if (fitted := own_rows.values.get("predictions")) is not None:
            counted = as_weights(design.kept)
            derived |= {name: metrics.score(name, design.y, fitted, counted) for name in in_sample}
    return answers.with_derived(derived)


def on_own_rows(design: Design) -> Design:
    """The design whose predictions are the fitted values."""
    return replace(design, X_test=design.X, y_test=None, test_kept=None)


def as_weights(kept: Flags | None) -> Floats | None:
    return None if kept is None else kept.astype(float)

"""Work out r2, rmse and the like for a subject that returned only its coefficients."""

from collections.abc import Collection
from dataclasses import replace

from fitgate.core.design import Design
from fitgate.core.quantities import METRICS, QUANTITIES
from fitgate.regression import LeastSquares, metrics
from fitgate.subjects.builtin import home_grown, scores_on_test
from fitgate.subjects.subject import Answers, Kind, Subject
from fitgate_base.arrays import Floats

_ROWS_PREDICTED = 10
_FROM_STANDARD_ERRORS = ("t", "p", "ci_low", "ci_high")
KNN_NAMES = (*METRICS, "nobs", "test_r2", "test_rmse", "test_mae", "predictions")


def design_for(subject: Subject, design: Design) -> Design:
    """What the subject is asked about: a metric scores the home-grown fit's predictions."""
    if not subject.kind.is_metric or design.predicted is not None:
        return design
    if design.k is None:
        fitted = LeastSquares(design).fitted
    else:
        on_itself = replace(design, X_test=design.X)
        fitted = home_grown(Kind.KNN).answer(on_itself, ["predictions"]).values["predictions"]
    return Design(design.X[:1, :, :0], design.y, (), design.response, predicted=fitted)


def question_for(subject: Subject, design: Design) -> Design:
    """`design_for`, with some training rows to predict if there are no test rows."""
    design = design_for(subject, design)
    if design.predicted is not None or design.X_test is not None:
        return design
    return replace(design, X_test=design.X[:, :_ROWS_PREDICTED])


def answer_fully(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """The subject's answers, and what follows from them. Never a standard error that it lacks."""
    if subject.kind.is_metric:
        return _with_metric(subject, design, wanted)
    if design.k is not None:
        return _from_neighbours(subject, design, wanted)
    needs_test = any(QUANTITIES[name].needs_test for name in wanted)
    from_se = [name for name in wanted if name in _FROM_STANDARD_ERRORS]
    basis = ["coef", *["predictions"] * needs_test, *["se"] * bool(from_se)]
    answers = subject.answer(
        design, dict.fromkeys(wanted if subject.vectorised else (*basis, *wanted))
    )
    derivable = [name for name in wanted if not QUANTITIES[name].inferential]
    if "se" in answers.values:
        derivable += from_se
    missing = [name for name in derivable if name not in answers.values]
    if not missing or (answers.failure and not answers.failure.replicate):
        return answers
    if "coef" not in answers.values:
        return _from_predictions(subject, design, answers, missing)
    fit = LeastSquares(design, imposed=answers.values)
    derived = {name: fit.value(name) for name in missing}
    if "predictions" in answers.values:
        derived |= scores_on_test(design, answers.values["predictions"], missing, metrics.score)
    return _extended(answers, derived)


def _with_metric(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    others = [name for name in wanted if name != subject.kind and not QUANTITIES[name].inferential]
    rest = answer_fully(home_grown(Kind.OLS if design.k is None else Kind.KNN), design, others)
    if rest.failure or subject.kind not in wanted:
        return _extended(Answers(failure=rest.failure), dict(rest.values))
    own = subject.answer(design_for(subject, design), [subject.kind])
    return _extended(own, {name: rest.values[name] for name in others})


def _from_neighbours(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    on_test = [name for name in wanted if QUANTITIES[name].needs_test]
    answers = subject.answer(design, {"predictions", *on_test}) if on_test else Answers()
    missing = [name for name in wanted if name not in answers.values]
    return _from_predictions(subject, design, answers, missing)


def _from_predictions(
    subject: Subject, design: Design, answers: Answers, missing: Collection[str]
) -> Answers:
    derived: dict[str, Floats] = {}
    if "predictions" in answers.values:
        derived = scores_on_test(design, answers.values["predictions"], missing, metrics.score)
    if "nobs" in missing:
        derived["nobs"] = design.y[:, 0] * 0 + design.n
    in_sample = [name for name in missing if name in METRICS]
    if in_sample and design.weights is None and design.intercept:
        own_rows = subject.answer(replace(design, X_test=design.X, y_test=None), ["predictions"])
        failures = [failure for failure in (answers.failure, own_rows.failure) if failure]
        answers = replace(answers, failure=min(failures, key=lambda f: f.replicate, default=None))
        if (fitted := own_rows.values.get("predictions")) is not None:
            derived |= {name: metrics.score(name, design.y, fitted) for name in in_sample}
    return _extended(answers, derived)


def _extended(answers: Answers, derived: dict[str, Floats]) -> Answers:
    return replace(answers, values={**answers.values, **derived}, derived=frozenset(derived))

"""Work out r2, rmse and the like for a subject that returned only its coefficients."""

from collections.abc import Callable, Collection, Mapping

from fitgate.core.design import Design
from fitgate.kinds.scores import TEST_SCORES, from_predictions, scores_on_test
from fitgate.regression import LeastSquares
from fitgate.subjects.builtin import Solution
from fitgate.subjects.subject import Answers, Subject
from fitgate_base.arrays import Floats

_FROM_STANDARD_ERRORS = ("t", "p", "ci_low", "ci_high")


def derive(
    subject: Subject,
    design: Design,
    wanted: Collection[str],
    describe: Callable[[Design, Mapping[str, Floats]], Solution] = LeastSquares,
) -> Answers:
    """The subject's answers, and what follows from them. Never a standard error that it lacks.

    `describe` gives the quantities of a fit that has the subject's coefficients.
    """
    if subject.vectorised:
        return subject.answer(design, wanted)
    from_se = [name for name in wanted if name in _FROM_STANDARD_ERRORS]
    basis = ["coef"]
    if any(name in TEST_SCORES for name in wanted):
        basis.append("predictions")
    if from_se:
        # A test such as Welch's has degrees of freedom of its own.
        basis += ["se", "df_resid"]
    answers = subject.answer(design, dict.fromkeys((*basis, *wanted)))
    derivable = [name for name in wanted if not subject.kind.by_name[name].inferential]
    if "se" in answers.values:
        derivable += from_se
    missing = [name for name in derivable if name not in answers.values]
    if not missing or (answers.failure and not answers.failure.replicate):
        return answers
    if "coef" not in answers.values:
        return from_predictions(subject, design, answers, missing)
    fit = describe(design, answers.values)
    derived = {name: fit.value(name) for name in missing}
    if "predictions" in answers.values:
        derived |= scores_on_test(design, answers.values["predictions"], missing)
    return answers.with_derived(derived)

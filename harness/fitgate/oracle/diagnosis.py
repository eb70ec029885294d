"""Name a cause only on evidence that holds on fresh data too. Otherwise, describe what is seen."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from fitgate.core.quantities import Unit
from fitgate.oracle import causes, convergence, perturbations, row_evidence, stream_evidence
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import CONVENTIONS, INPUTS, Evaluation
from fitgate.oracle.causes import UNKNOWN, Cause
from fitgate.oracle.inquiry import Inquiry as Inquiry
from fitgate.oracle.mistakes import matching_mistake
from fitgate.oracle.observations import observations
from fitgate.oracle.onset import is_erratic
from fitgate.oracle.sentinels import sentinel_value

_BY_CONTAINER = {
    "labelled": causes.INDEX_ALIGNMENT,
    "column y": causes.BROADCASTING,
    "column predicted": causes.BROADCASTING,
    "columns": causes.BROADCASTING,
    "short": causes.DROPPED_ROWS,
}
_GROSS_DIGITS = 2.5
_HUGE_RATIO = 1e3
_TOWARDS_TIDY = (
    perturbations.offset,
    perturbations.scale,
    perturbations.collinearity,
    perturbations.noise,
)


Step = Callable[[Inquiry], Cause | None]
"""One experiment. None leaves the question to the next."""


def diagnose(caller: Caller, evaluation: Evaluation) -> Cause:
    """The cause of the evaluation's first fault."""
    return cause_of(Inquiry(caller, evaluation))


def cause_of(inquiry: Inquiry) -> Cause:
    evaluation = inquiry.evaluation
    if evaluation.faults == (INPUTS,):
        return causes.MUTATES_INPUT
    if evaluation.faults == (CONVENTIONS,):
        return causes.MIXED_CONVENTIONS
    if evaluation.crash:
        return _crash(inquiry)
    if inquiry.fault not in evaluation.answers.values:
        return Cause(None, "Return it for all valid data.")
    steps = (sentinel_value, *(evaluation.case.kind.diagnosis or USUAL_STEPS))
    with np.errstate(all="ignore"):
        cause = next(filter(None, (step(inquiry) for step in steps)), UNKNOWN)
        # A kind that is made from another, such as its windows, is described as that one.
        if cause.tag or evaluation.case.kind.base:
            return cause
        if inquiry.relation:
            return inquiry.described(cause if cause.advice else inquiry.relation.cause)
        return cause if cause.advice else Cause(None, observations(inquiry))


def _crash(inquiry: Inquiry) -> Cause:
    crash, input_format = inquiry.evaluation.crash, inquiry.case.input_format
    assert crash is not None
    cause = causes.of_failure(crash)
    fine_when_plain = not crash.fatal and inquiry.mended_in_plain_format()
    if fine_when_plain and input_format.earlier:
        return causes.KEEPS_STATE
    if fine_when_plain and input_format.has_column_vector:
        return causes.BROADCASTING
    if fine_when_plain and input_format.is_integer:
        return cause.advising(f"It works on floats. {causes.INTEGER_ARITHMETIC.advice}")
    if fine_when_plain and (
        step := stream_evidence.in_compute_or_merge(inquiry.caller, inquiry.evaluation)
    ):
        return causes.CRASH.advising(step.advice)
    return cause


def missing_values(inquiry: Inquiry) -> Cause | None:
    if inquiry.case.complete is None:
        return None
    evaluation = inquiry.ask(inquiry.case.complete)
    if evaluation.is_right_about(inquiry.fault):
        return causes.MISSING_VALUES
    return diagnose(inquiry.caller, evaluation) if evaluation.faults else UNKNOWN


def wrong_length(inquiry: Inquiry) -> Cause | None:
    if inquiry.case.input_format.container != "array":
        return None
    got, right = inquiry.evaluation.values[inquiry.fault], inquiry.case.referee.right(inquiry.fault)
    return (
        Cause(None, "Return as many numbers as the exact answer has.")
        if got.size != right.size
        else None
    )


def constant_outcome(inquiry: Inquiry) -> Cause | None:
    """The right value is undefined because y, or a column, is constant."""
    design = inquiry.design
    undefined = np.isnan(inquiry.wrong.right) and inquiry.case.input_format.container == "array"
    flat_columns, flat_y = np.ptp(design.X, axis=1) == 0, inquiry.case.referee.is_constant
    if not undefined or not (flat_y or flat_columns.any()):
        return None
    # The mean of zeros is exact, so no rounding noise is left.
    zeros = design.with_columns(lambda X: np.where(flat_columns, 0.0, X))
    at_zero = inquiry.ask(zeros.with_outcome(lambda y: y - design.y[:, :1]) if flat_y else zeros)
    constant = "The outcome is constant" if flat_y else "A column is constant"
    if inquiry.fault not in at_zero.faults:
        advice = f"{constant}, and its rounded mean leaves noise: test max == min."
        return causes.CANCELLATION.advising(advice)
    if abs(at_zero.mismatches[0].got) > _HUGE_RATIO:
        return causes.REGULARISATION
    return Cause(None, f"{constant}, so this is undefined: test max == min, and return NaN.")


def input_format(inquiry: Inquiry) -> Cause | None:
    given = inquiry.case.input_format
    if not inquiry.mended_in_plain_format():
        return UNKNOWN if given.container == "short" else None
    if given.earlier:
        return causes.KEEPS_STATE
    if given.is_integer and (not given.is_split or inquiry.mended_by()):
        return causes.INTEGER_ARITHMETIC
    if given.is_split or given.compute != "once":
        return _in_a_stream(inquiry)
    layout = Cause(None, "It is right on C-ordered arrays of the same values.")
    return _BY_CONTAINER.get(given.container) or changed_inputs(inquiry) or layout


def _in_a_stream(inquiry: Inquiry) -> Cause:
    caller, evaluation = inquiry.caller, inquiry.evaluation
    return (
        hard_numbers(inquiry)
        or stream_evidence.in_compute_or_merge(caller, evaluation)
        or stream_evidence.in_batches(caller, evaluation)
    )


def mistake_in_a_tail(inquiry: Inquiry) -> Cause | None:
    """A tiny p-value is wrong only on hard data, which would otherwise take the blame."""
    is_tail = inquiry.case.kind.by_name[inquiry.fault].unit is Unit.PROBABILITY
    return known_mistake(inquiry) if is_tail else None


def hard_numbers(
    inquiry: Inquiry, ways_to_ease: Sequence[perturbations.Maker] = _TOWARDS_TIDY
) -> Cause | None:
    found = inquiry.first_to_help(perturbations.in_turn(inquiry.design, ways_to_ease))
    if found and found.tag in (causes.CANCELLATION.tag, causes.CONDITIONING.tag):
        # These lose digits in any units. A fixed decimal place does not.
        return _fixed_decimals(inquiry) or found
    return found


def _fixed_decimals(inquiry: Inquiry) -> Cause | None:
    found = inquiry.first_to_help(perturbations.enlarging(inquiry.design))
    return found if found == causes.ROUNDING else None


def small_numbers(inquiry: Inquiry) -> Cause | None:
    found = inquiry.first_to_help(perturbations.enlarging(inquiry.design))
    if found is None or inquiry.wrong.digits > _GROSS_DIGITS:
        return found
    if found != causes.REGULARISATION:
        return None if inquiry.relation else found
    # Large numbers drown any constant. One that shows so plainly is no epsilon, though it may be
    # a penalty, which shrinks the slopes.
    wrong = [each.mismatches[0] for each in inquiry.fresh.failures or [inquiry.evaluation]]
    is_slope = inquiry.fault == "coef" and (inquiry.wrong.position or not inquiry.design.intercept)
    shrinks = is_slope and all(abs(each.got) < abs(each.right) for each in wrong)
    return inquiry.described(found) if shrinks else None


def weights(inquiry: Inquiry) -> Cause | None:
    if inquiry.design.weights is None or not inquiry.mended_by(weights=None):
        return None
    return inquiry.described(causes.WEIGHTS)


def known_mistake(inquiry: Inquiry) -> Cause | None:
    """On one data set, above all a small or round one, two formulas can agree by chance."""
    if not matching_mistake(inquiry.evaluation) or not inquiry.fresh.failures:
        return None
    failures = [inquiry.evaluation, *inquiry.fresh.failures]
    cause = matching_mistake(*failures)
    is_constant = len({each.mismatches[0].got for each in failures}) == 1
    # Any constant is the right value rounded, if the right values happen to lie near it.
    if cause is None or (cause == causes.ROUNDING and is_constant):
        return None
    return inquiry.described(cause)


def changed_inputs(inquiry: Inquiry) -> Cause | None:
    return causes.MUTATES_INPUT if inquiry.evaluation.answers.changed_inputs else None


def single_precision(inquiry: Inquiry) -> Cause | None:
    """Noise of float32's size, which doubling the data, being exact, leaves as it is."""
    if inquiry.wrong.digits < 4 or inquiry.case.tolerance.precision == "float32":
        return None
    scaled = partial(np.multiply, 2.0**10)
    again = inquiry.ask(inquiry.design.with_columns(scaled).with_outcome(scaled)).mismatches
    if not again or abs(again[0].digits - inquiry.wrong.digits) > 0.01:
        return None
    return causes.PRECISION if is_erratic(inquiry.ask, inquiry.evaluation) else None


def intercept(inquiry: Inquiry) -> Cause | None:
    design = inquiry.design
    if not design.intercept:
        return inquiry.described(causes.INTERCEPT) if inquiry.mended_by(intercept=True) else None
    # A slight error that centring hides is a ridge or a rounding of the intercept.
    if inquiry.wrong.digits > _GROSS_DIGITS:
        return None
    # Centring also moves any zeros, so the fault must show on all data that is off centre.
    if not inquiry.fresh.always or not inquiry.holds_on_fresh_data(_right_if_centred):
        return None
    if inquiry.fault == "coef" and inquiry.wrong.position == 0:
        advice = "The slopes are right. The intercept is the mean of y − slopes × x."
        return inquiry.described(causes.INTERCEPT.advising(advice))
    if inquiry.fault == "coef":
        return Cause(None, "It is right on centred data: check the terms that take off the means.")
    advice = f"It is right on centred data. {causes.INTERCEPT.advice}"
    return inquiry.described(causes.INTERCEPT.advising(advice))


def _right_if_centred(inquiry: Inquiry) -> bool:
    design = inquiry.design
    x_mean, y_mean = design.X.mean(axis=1, keepdims=True), design.y.mean()
    centred = design.with_columns(lambda X: X - x_mean).with_outcome(lambda y: y - y_mean)
    return inquiry.ask(centred).is_right_about(inquiry.fault)


def rows(inquiry: Inquiry) -> Cause | None:
    if inquiry.relation and not inquiry.relation.uses_right_value:
        return None
    if inquiry.holds_on_fresh_data(lambda each: row_evidence.drops_rows(each.ask, each.evaluation)):
        return inquiry.described(causes.DROPPED_ROWS)
    averages = row_evidence.averages_batches(inquiry.ask, inquiry.evaluation)
    return causes.BATCH_AVERAGE if averages else None


def small_error(inquiry: Inquiry) -> Cause | None:
    if inquiry.wrong.digits <= 3 or inquiry.case.tolerance.rtol or inquiry.relation:
        return None
    advice = "The error is small. If the solver is iterative, state its accuracy with --rtol."
    return Cause(None, advice)


def usual_steps(*, first: Iterable[Step] = (), last: Iterable[Step] = ()) -> tuple[Step, ...]:
    """With a kind's own. Where several would explain a fault, the more particular comes first."""
    return (
        missing_values,
        wrong_length,
        *first,
        input_format,
        convergence.unrepeatable,
        mistake_in_a_tail,
        hard_numbers,
        weights,
        known_mistake,
        changed_inputs,
        single_precision,
        convergence.stopped_early,
        intercept,
        rows,
        convergence.too_few_passes,
        small_numbers,
        *last,
        small_error,
    )


USUAL_STEPS = usual_steps()

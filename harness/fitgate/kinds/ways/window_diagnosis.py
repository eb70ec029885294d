"""Find out which rows a wrong window's answer was really made from."""

from collections.abc import Iterator

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.core.design import Design
from fitgate.core.windows import WINDOW, cut, filled, window_of
from fitgate.kinds.ways.lifting import base_factory, diagnose_as_base
from fitgate.kinds.ways.window_referee import WindowReferee
from fitgate.oracle import causes, diagnosis, perturbations
from fitgate.oracle.case import Evaluation
from fitgate.oracle.causes import Cause
from fitgate.oracle.diagnosis import Inquiry
from fitgate.oracle.judging import judge
from fitgate.oracle.row_evidence import value_like
from fitgate_base.arrays import Flags

STALE_WINDOW = Cause(
    "stale-window",
    "Rows that have left the window still change its answer. "
    "Sum each window afresh: even exact bookkeeping leaves rounding errors in a running sum.",
)
OFF_BY_ONE = Cause("window-off-by-one", "A window is `window` rows, the current one included.")
LOOKS_AHEAD = Cause(
    "looks-ahead", "Rows that come after the window change its answer. Use trailing rows only."
)
SPREADING_GAP = Cause(
    "spreading-gap",
    "A gap spoils windows that do not hold it. Keep NaN out of sums that outlive the window.",
)
_NEVER_LEAVES = STALE_WINDOW.advising(
    "Old rows still count: in the windows compared, it is the answer for all rows so far."
)
_COUNT = "Return n − window + 1 answers, or n with the first window − 1 as padding."
_DIGITS_GAINED = 2
"""Less could be luck, since rounding errors change with any change to the data."""
_GROSS_DIGITS = 4
_WINDOWS_COMPARED = 3


def _referee(evaluation: Evaluation) -> WindowReferee:
    referee = evaluation.case.referee
    assert isinstance(referee, WindowReferee)
    return referee


def _start(inquiry: Inquiry) -> int:
    return _referee(inquiry.evaluation).start_of(inquiry.wrong)


def _is_mended(inquiry: Inquiry, series: Design, start: int) -> bool:
    """Whether the window at `start` is right in `series`, and clearly better than it was."""
    evaluation = inquiry.ask(series)
    values = {n: v for n, v in evaluation.answers.values.items() if n == inquiry.fault}
    if not values or evaluation.answers.failure or _referee(evaluation).wrong_lengths(values):
        return False
    digits = _referee(evaluation).judge_window(values, start).digits
    return digits.get(inquiry.fault, 0) >= inquiry.wrong.digits + _DIGITS_GAINED


def _gaps(inquiry: Inquiry) -> Cause | None:
    has_gap = _referee(inquiry.evaluation).has_gap
    if not has_gap.any():
        return None
    series, start = filled(inquiry.design), _start(inquiry)
    if _is_mended(inquiry, series, start):
        in_window = has_gap[start] and inquiry.wrong.position is not None
        return causes.MISSING_VALUES if in_window else SPREADING_GAP
    evaluation = inquiry.ask(series)
    return diagnosis.diagnose(inquiry.caller, evaluation) if evaluation.faults else causes.UNKNOWN


def _count(inquiry: Inquiry) -> Cause | None:
    wrong, referee = inquiry.wrong, _referee(inquiry.evaluation)
    if wrong.position is not None:
        return None
    returned = wrong.got * referee.count / wrong.right
    # On a short series, one number for the whole of it is also one too few.
    longer = inquiry.ask(inquiry.design.rows(np.arange(inquiry.design.n + 2) % inquiry.design.n))
    grows = longer.mismatches and longer.mismatches[0].got > wrong.got
    near = 1 in (abs(returned - referee.count), abs(returned - inquiry.design.n))
    return OFF_BY_ONE.advising(_COUNT) if near and grows else Cause(None, _COUNT)


def _other_rows(inquiry: Inquiry) -> Cause | None:
    """On tidy data, the answers are the right ones for other rows than the window's."""
    subject, case = inquiry.caller.subject, inquiry.case
    factory = base_factory(CaseFactory(subject, case.tolerance, np.random.default_rng(0)))
    window, p = window_of(inquiry.design), len(inquiry.design.predictors)
    if WINDOW.name in subject.free:
        window = max(window, p + 4)
    series = factory.tidy(3 * window + 8, p).with_params(**inquiry.design.params)
    evaluation = inquiry.ask(series := series.with_params(window=window))
    if not evaluation.mismatches or evaluation.mismatches[0].position is None:
        return None
    referee, starts = _referee(evaluation), [window + 2 + i for i in range(_WINDOWS_COMPARED)]
    values = referee.of_windows({inquiry.fault: evaluation.values[inquiry.fault]}, starts)

    def is_answer_for(first: int, stop: int, at: int) -> bool:
        rows = cut(series, np.array([first]), stop - first)
        own = {name: value[[at]] for name, value in values.items()}
        return bool(judge(referee.base.referee(referee.base, rows, case.tolerance), own).digits)

    if all(is_answer_for(start, start + window, at) for at, start in enumerate(starts)):
        return None
    for cause, early, late in _misplacements(window):
        if all(is_answer_for(s + early, s + window + late, at) for at, s in enumerate(starts)):
            return cause
    expands = all(is_answer_for(0, start + window, at) for at, start in enumerate(starts))
    return _NEVER_LEAVES if expands else None


def _misplacements(window: int) -> Iterator[tuple[Cause, int, int]]:
    """Each with how far the first and the last row are from where they should be."""
    for seen, early, late in (
        ("one row too many", -1, 0),
        ("one row too few", 1, 0),
        ("the window that ends one row earlier", -1, -1),
        ("the window without its last row", 0, -1),
    ):
        if window + late > early:
            yield OFF_BY_ONE.advising(f"That is for {seen}. {OFF_BY_ONE.advice}"), early, late
    yield LOOKS_AHEAD, 0, 1
    for ahead in sorted({1, (window - 1) // 2, window // 2, window - 1} - {0}):
        yield LOOKS_AHEAD, ahead, ahead


def _at_either_end(inquiry: Inquiry) -> Cause | None:
    """The first or the last window has no value, until the series has one more row there."""
    series, start, got = inquiry.design, _start(inquiry), inquiry.wrong.got
    if not (np.isnan(got) or got == 0):
        return None
    rows = np.arange(series.n)
    if start == 0 and _is_mended(inquiry, series.rows(np.append(rows[-1], rows)), 1):
        return OFF_BY_ONE.advising("The first window is left out. It ends at row `window`.")
    is_last = start + window_of(series) == series.n
    if is_last and _is_mended(inquiry, series.rows(np.append(rows, 0)), start):
        return OFF_BY_ONE.advising("The last window is left out. It ends at the last row.")
    return None


def _within_the_window(inquiry: Inquiry) -> Cause | None:
    """If it is wrong on the window's rows alone, the base kind's experiments apply."""
    window = cut(inquiry.design, np.array([_start(inquiry)]), window_of(inquiry.design))
    return diagnose_as_base(inquiry, window, lambda design: design.with_params(window=design.n))


def _earlier_rows(inquiry: Inquiry) -> Cause | None:
    earlier = np.arange(inquiry.design.n) < _start(inquiry)
    mended = earlier.any() and _is_mended(inquiry, _replaced(inquiry, earlier), _start(inquiry))
    return STALE_WINDOW if mended else None


def _later_rows(inquiry: Inquiry) -> Cause | None:
    series, wrong = inquiry.design, inquiry.wrong
    later = np.arange(series.n) >= _start(inquiry) + window_of(series)
    if not later.any():
        return None
    if _is_mended(inquiry, changed := _replaced(inquiry, later), _start(inquiry)):
        return LOOKS_AHEAD
    # Rounding errors move with any change, so only a gross error on easy numbers is evidence.
    if wrong.digits >= _GROSS_DIGITS or perturbations.offset(series):
        return None
    moved = value_like(inquiry.ask(changed), wrong) - value_like(inquiry.evaluation, wrong)
    return LOOKS_AHEAD if abs(moved) > 0.1 * abs(wrong.got - wrong.right) else None


def _replaced(inquiry: Inquiry, chosen: Flags) -> Design:
    """The series with the wrong window's own rows in place of the chosen ones."""
    series, start, rows = inquiry.design, _start(inquiry), np.arange(inquiry.design.n)
    return series.rows(np.where(chosen, start + (rows - start) % window_of(series), rows))


def _offset(inquiry: Inquiry) -> Cause | None:
    centring = perturbations.offset(inquiry.design)
    mended = centring and _is_mended(inquiry, centring.turn(1), _start(inquiry))
    return causes.CANCELLATION if mended else None


def _right_alone(inquiry: Inquiry) -> Cause | None:
    start = _start(inquiry)
    alone = inquiry.ask(inquiry.design.rows(slice(start, start + window_of(inquiry.design))))
    advice = "It is right when this window's rows are all that it is given."
    return Cause(None, advice) if alone.is_right_about(inquiry.fault) else None


STEPS = (
    diagnosis.input_format,
    _gaps,
    _count,
    _other_rows,
    _at_either_end,
    _within_the_window,
    _earlier_rows,
    _later_rows,
    _offset,
    _right_alone,
)

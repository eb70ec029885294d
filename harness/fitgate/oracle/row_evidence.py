"""Evidence on which rows a subject uses: whether it leaves some out, or groups them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate.oracle.mismatch import Mismatch
from fitgate_base.arrays import Floats

_FEW_ROWS = 12
_SHORT = 200
_LONG = 20_000
_MOST_BATCHES = 500


def drops_rows(ask: Ask, evaluation: Evaluation) -> bool:
    """The value is right for some of the rows, or there is a row that makes no difference."""
    design = evaluation.case.design
    if any(_explains(design.rows(kept), evaluation) for kept in _subsets(design)):
        return True
    rows = np.unique(np.linspace(0, design.n - 1, 3 if design.n > _LONG else _FEW_ROWS).astype(int))
    # Code that loses a last block of long data may still count it in the means.
    name = evaluation.mismatches[0].name
    by_length = design.n > _SHORT and ask(design.rows(slice(_SHORT // 4))).is_right_about(name)
    share = 0.1 if by_length else 1e-7
    ignored = (
        _is_ignored(ask, evaluation, row, share) for row in np.union1d(rows, [1, design.n - 2])
    )
    first = next(ignored)
    # If no row makes a difference, the subject is not looking at this array at all.
    return any(each != first for each in ignored)


def averages_batches(ask: Ask, evaluation: Evaluation) -> bool:
    """Whether the value is a mean over batches, of a fixed size or of a fixed number."""
    if not depends_on_order(ask, evaluation):
        return False
    design, name = evaluation.case.design, evaluation.mismatches[0].name
    fewest = len(design.terms) + 1
    # A batch is as long as the longest data on which the subject is right.
    lengths = range(fewest, design.n)
    size = (
        fewest
        - 1
        + bisect_left(lengths, True, key=lambda n: name in ask(design.rows(slice(n))).faults)
    )
    rows = np.arange(design.n)
    # The rows that are left over may go to the first batches or to the last.
    splits = (np.array_split(rows[::step], count) for count in range(2, 11) for step in (1, -1))
    return _averages_batches_of(evaluation, size) or any(
        _is_mean_over(s, evaluation) for s in splits
    )


def _averages_batches_of(evaluation: Evaluation, size: int) -> bool:
    rows = np.arange(evaluation.case.design.n)
    return len(rows) <= _MOST_BATCHES * size and _is_mean_over(
        np.split(rows, rows[size::size]), evaluation
    )


def _is_mean_over(batches: Sequence[np.ndarray], evaluation: Evaluation) -> bool:
    """Of the batches' right values or of their squares, with or without regard to their sizes."""
    case, wrong = evaluation.case, evaluation.mismatches[0]
    designs = [case.design.rows(rows) for rows in batches if len(rows)]
    if not all(map(case.kind.domain.contains, designs)):
        return False
    scores = np.array([_at(case.referee.on(design).right(wrong.name), wrong) for design in designs])
    return any(
        abs(np.average(scores**power, weights=sizes) - wrong.got**power)
        <= 1e-4 * abs(wrong.right**power - wrong.got**power)
        for power in (1, 2)
        for sizes in (None, [design.n for design in designs])
    )


def depends_on_order(ask: Ask, evaluation: Evaluation) -> bool:
    design = evaluation.case.design
    shuffled = ask(design.rows(np.random.default_rng(0).permutation(design.n)))
    return only_the_subject_moves(shuffled, evaluation.mismatches[0])


def only_the_subject_moves(changed: Evaluation, wrong: Mismatch) -> bool:
    """On the changed data the right value is as it was in `wrong`, and the subject's is not."""
    slight = 1e-3 * abs(wrong.got - wrong.right)
    moves = abs(value_like(changed, wrong) - wrong.got) > slight
    return moves and abs(right_like(changed, wrong) - wrong.right) < slight


def value_like(evaluation: Evaluation, like: Mismatch) -> float:
    """The subject's number for the quantity and position that were wrong in `like`."""
    values = evaluation.answers.values.get(like.name)
    return np.nan if values is None else _at(values, like)


def right_like(evaluation: Evaluation, like: Mismatch) -> float:
    """NaN if the subject gave no answer, as when the data was not valid."""
    if like.name not in evaluation.answers.values:
        return np.nan
    return _at(evaluation.case.referee.right(like.name), like)


def _at(values: Floats, like: Mismatch) -> float:
    """NaN if the quantity is shorter on this data."""
    at = like.position or 0
    return float(values.flat[at]) if at < values.size else np.nan


def _is_ignored(ask: Ask, evaluation: Evaluation, row: int, share: float) -> bool:
    """Whatever the row's value, the subject's moves by less than this share of what it should.

    A median, or a sum of rounded values, ignores some changes to a row but not all.
    """
    design, wrong = evaluation.case.design, evaluation.mismatches[0]
    matters = False
    for moved in map(ask, _with_row_changed(design, row)):
        change = abs(value_like(moved, wrong) - wrong.got)
        if not change <= share * abs(right_like(moved, wrong) - wrong.right):
            return False
        matters |= right_like(moved, wrong) != wrong.right
    return matters


def _explains(design: Design, evaluation: Evaluation) -> bool:
    wrong = evaluation.mismatches[0]
    if design.n < len(design.terms) or not evaluation.case.kind.domain.contains(design):
        return False
    value = _at(evaluation.case.referee.on(design).right(wrong.name), wrong)
    return bool(
        abs(value - wrong.got) <= min(1e-9 * wrong.size, 1e-4 * abs(wrong.got - wrong.right))
    )


def _subsets(design: Design) -> Iterator[np.ndarray]:
    """The rows that are left after each usual way of losing some."""
    rows = np.arange(design.n)
    if design.n > _LONG:
        return
    columns = [*design.X[0].T, design.y[0], *([] if design.predicted is None else design.predicted)]
    table = np.transpose(columns)
    for keys in (table, table[:, :-1], table[:, :1], table[:, -1:]):
        if keys.size:
            yield np.sort(np.unique(keys, axis=0, return_index=True)[1])
            yield np.sort(design.n - 1 - np.unique(keys[::-1], axis=0, return_index=True)[1])
            yield from (rows[test(keys != 0, axis=1)] for test in (np.all, np.any))
            yield rows[np.all(keys > 0, axis=1)]
    errors = table[:, -1] - (table[:, -2] if design.predicted is not None else 0)
    yield rows[errors != 0]
    for values in (errors, *columns[:2], design.y[0]):
        furthest = np.argsort(-np.abs(values - np.median(values)))
        yield from (np.sort(furthest[count:]) for count in (1, 2, 3))
    if design.n <= _FEW_ROWS:
        for count in (1, 2):
            yield from (np.delete(rows, list(lost)) for lost in combinations(rows, count))


def _with_row_changed(design: Design, row: int) -> Iterator[Design]:
    """A metric's truth may be used twice, but its predictions only for the errors."""
    name = "y" if design.predicted is None else "predicted"
    reach, own = 30 * np.ptp(design.y), getattr(design, name)[0, row]
    central = design.y.mean() if design.predicted is None else design.y[0, row]
    for value in (own + reach, own - reach, central):
        values = getattr(design, name).copy()
        values[0, row] = value
        yield replace(design, **{name: values})

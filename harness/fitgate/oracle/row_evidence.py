"""Evidence on which rows a subject uses: whether it leaves some out, or groups them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from fitgate.core.design import Design
from fitgate.oracle.caller import Ask
from fitgate.oracle.case import Evaluation
from fitgate.oracle.mismatch import Mismatch

_FEW_ROWS = 12
_LONG = 20_000


def drops_rows(ask: Ask, evaluation: Evaluation) -> bool:
    design, wrong = evaluation.case.design, evaluation.mismatches[0]
    if any(_explains(design.rows(kept), evaluation) for kept in _subsets(design)):
        return True
    long = design.n > _LONG
    rows = np.unique(np.linspace(0, design.n - 1, 3 if long else _FEW_ROWS).astype(int))
    rows = np.union1d(rows, [1, design.n - 2])
    moved = [ask(_moved(design, row)) for row in rows]
    if any(_is_unmoved(each, wrong) for each in moved):
        return any(
            value_like(each, wrong) != wrong.got and not _is_unmoved(each, wrong) for each in moved
        )
    if design.n < len(design.terms) + 3:
        return False
    return any(ask(_harmless(design, row)).is_right_about(wrong.name) for row in (0, design.n - 1))


def averages_batches(ask: Ask, evaluation: Evaluation) -> bool:
    """It is right while the data is short or every stretch of it is alike, and order matters."""
    design, wrong = evaluation.case.design, evaluation.mismatches[0]
    shuffled = design.rows(np.random.default_rng(0).permutation(design.n))
    if not abs(value_like(ask(shuffled), wrong) - wrong.got) > 1e-3 * abs(wrong.got - wrong.right):
        return False
    fewest = len(design.terms) + 1
    # 240 repeats split evenly into any small number of batches.
    alike = design.rows(np.tile(np.arange(fewest), 240))
    return any(ask(each).is_right_about(wrong.name) for each in (design.rows(slice(fewest)), alike))


def value_like(evaluation: Evaluation, like: Mismatch) -> float:
    """The subject's number for the quantity and position that were wrong in `like`."""
    values = evaluation.answers.values.get(like.name)
    return np.nan if values is None else float(values.flat[like.position or 0])


def _is_unmoved(moved: Evaluation, wrong: Mismatch) -> bool:
    """The right answer moved, and the subject's all but stood still."""
    right = moved.case.referee.right(wrong.name).flat[wrong.position or 0]
    return bool(abs(value_like(moved, wrong) - wrong.got) < 0.003 * abs(right - wrong.right))


def _explains(design: Design, evaluation: Evaluation) -> bool:
    wrong = evaluation.mismatches[0]
    if design.n < len(design.terms) or not evaluation.case.kind.domain.contains(design):
        return False
    value = evaluation.case.referee.on(design).right(wrong.name).flat[wrong.position or 0]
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
    for values in (errors, *columns[:2], design.y[0]):
        furthest = np.argsort(-np.abs(values - np.median(values)))
        yield from (np.sort(furthest[count:]) for count in (1, 2, 3))
    if design.n <= _FEW_ROWS:
        for count in (1, 2):
            yield from (np.delete(rows, list(lost)) for lost in combinations(rows, count))


def _moved(design: Design, row: int) -> Design:
    """A metric's truth may be used twice, but its predictions only for the errors."""
    name = "y" if design.predicted is None else "predicted"
    values = getattr(design, name).copy()
    values[0, row] += 0.01 * design.y.std()
    return replace(design, **{name: values})


def _harmless(design: Design, row: int) -> Design:
    """The row at the centre of the others, where it adds nothing to any centred sum."""
    changed = {}
    for name in ("X", "y", "predicted"):
        if (values := getattr(design, name)) is not None:
            changed[name] = values.copy()
            centre_of = design.y if name == "predicted" else values
            changed[name][:, row] = np.delete(centre_of, row, axis=1).mean(axis=1)
    return replace(design, **changed)

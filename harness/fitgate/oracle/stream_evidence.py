"""Why a class is wrong on batches or merged parts, though right on the same rows in one update."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from fitgate.core.batches import slices
from fitgate.oracle import causes
from fitgate.oracle.caller import Caller
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.causes import Cause

BAD_MERGE = Cause(
    "bad-merge",
    "It is right when one instance gets the same parts as batches. "
    "Merge every sum, and allow for the parts' sizes and the distance between their means.",
)
COMPUTE_CHANGES_STATE = Cause(
    "compute-changes-state",
    "It is right if compute is called only once. "
    "Let compute change nothing, and drop any cached result on update and merge.",
)
_EMPTY_PART = BAD_MERGE.advising(
    "It is right without the empty parts. A fresh instance must merge as no rows, on either side."
)
_MOST_BATCHES_SOLVED = 30


def in_compute_or_merge(caller: Caller, evaluation: Evaluation) -> Cause | None:
    """The cause, if leaving out the extra calls of `compute`, or the merges, mends the fault."""
    case, given = evaluation.case, evaluation.case.input_format

    def mended(**changes: Any) -> bool:
        return _is_right(caller, case.with_format(**changes), evaluation)

    if given.compute != "once" and mended(compute="once"):
        return COMPUTE_CHANGES_STATE
    if given.merge is None:
        return None
    if 0 in given.parts and mended(parts=tuple(filter(None, given.parts))):
        return _EMPTY_PART
    return BAD_MERGE if mended(merge=None) else None


def in_batches(caller: Caller, evaluation: Evaluation) -> Cause:
    """For a wrong value that comes of splitting the rows among updates."""
    wrong = evaluation.mismatches[0]
    for cause, value in _from_batches_alone(evaluation):
        if abs(value - wrong.got) <= 1e-6 * abs(wrong.got - wrong.right):
            return cause
    case, n = evaluation.case, evaluation.case.design.n
    # The same rows three times over, in three batches that are the same or that differ.
    alike, unlike = (
        replace(case, design=case.design.rows(rows)).with_format(batch=n, parts=(), merge=None)
        for rows in (np.tile(np.arange(n), 3), np.repeat(np.arange(n), 3))
    )
    if _is_right(caller, alike, evaluation) and caller.put(unlike).mismatches:
        return causes.BATCH_AVERAGE.advising(
            "It is right when all batches are alike. "
            "Carry sums across batches, allow for their different means, and divide at the end."
        )
    return Cause(None, "It is right when the same rows are not split into these batches.")


def _is_right(caller: Caller, case: Case, failed: Evaluation) -> bool:
    return caller.put(case).is_right_about(failed.faults[0])


def _from_batches_alone(evaluation: Evaluation) -> Iterator[tuple[Cause, float]]:
    """What the wrong number would be if only some batches counted, or each were scored apart."""
    case, wrong = evaluation.case, evaluation.mismatches[0]
    sizes = [size for size in case.input_format.batch_sizes(case.design.n) if size]
    if case.complete or not 1 < len(sizes) <= _MOST_BATCHES_SOLVED:
        return

    def right_on(rows: slice) -> float:
        design = case.design.rows(rows)
        if not case.kind.domain.contains(design):
            return np.nan
        right = case.referee.on(design).right(wrong.name)
        comparable = right.shape == case.referee.right(wrong.name).shape
        return float(right.flat[wrong.position or 0]) if comparable else np.nan

    each = [right_on(rows) for rows in slices(sizes)]
    for value in (each[0], each[-1], right_on(slice(sizes[0], None)), right_on(slice(-sizes[-1]))):
        yield causes.DROPPED_ROWS.advising("Let every batch reach the sums."), value
    yield causes.BATCH_AVERAGE, float(np.mean(each))
    yield causes.BATCH_AVERAGE, float(np.average(each, weights=sizes))

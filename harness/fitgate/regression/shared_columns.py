"""Least squares when most columns, such as fixed effects, are the same in every replicate.

The shared columns are factored once. They are projected out of the outcome and the other columns,
which leaves a small regression for each replicate (the Frisch–Waugh–Lovell theorem).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitgate.regression.moments import inner, times
from fitgate.regression.problem import Problem
from fitgate.regression.solution import Solution
from fitgate.regression.solver import is_accurate, solve_if_easy
from fitgate_base.arrays import Flags, Floats

_FEWEST_SHARED = 16
_FEWEST_REPLICATES = 4


class Partitioned(NamedTuple):
    problem: Problem
    """With its columns reordered, the shared ones first."""
    solution: Solution
    weighted_residuals: Floats
    bases: tuple[Floats, Floats]
    """Orthonormal columns that span √w·X: those of the shared terms, then the others."""


def solve_partitioned(problem: Problem) -> Partitioned | None:
    """None if too little is shared to gain by it, or if some replicate needs more care."""
    if (shared := _shared_columns(problem)) is None:
        return None
    fixed = replace(problem, columns=problem.columns[:1, shared], y=problem.y[:1])
    if (first := solve_if_easy(fixed)) is None:
        return None
    roots = problem.root_weights(slice(None))
    basis = first.basis(fixed.columns, roots, problem.intercept)
    rest = np.concatenate((problem.columns[:, ~shared], problem.y[:, None]), axis=1).copy("C")
    shifts = rest[:, :, 0] * problem.intercept
    rest -= shifts[:, :, None]
    if roots is not None:
        rest *= roots
    squares, flat = np.vecdot(rest, rest), rest.reshape(-1, rest.shape[2])
    effects = flat @ basis[0].T
    flat -= effects @ basis[0]
    x, y = rest[:, :-1], rest[:, -1]
    if (second := solve_if_easy(Problem(x, y, intercept=False))) is None:
        return None
    solution = _joined(first, second, effects.reshape(*squares.shape, -1), shifts, squares)
    if not is_accurate(solution).all():
        return None
    order = tuple(np.argsort(~shared, kind="stable").tolist())
    bases = basis, second.basis(x, None, intercept=False)
    return Partitioned(
        replace(problem, order=order), solution, y - second.shifted_predictions(x), bases
    )


def _shared_columns(problem: Problem) -> Flags | None:
    columns, weights = problem.columns, problem.weights
    size, p, n = columns.shape
    if size < _FEWEST_REPLICATES or not _FEWEST_SHARED < p < n:
        return None
    if weights is not None and (len(weights) > 1 or not weights.all()):
        return None
    shared: Flags = (columns[0] == columns[1]).all(axis=1)
    for j in np.flatnonzero(shared):
        shared[j] = (columns[2:, j] == columns[0, j]).all()
    return shared if max(_FEWEST_SHARED, p / 2) <= shared.sum() < p else None


def _joined(
    first: Solution, second: Solution, effects: Floats, shifts: Floats, squares: Floats
) -> Solution:
    """The fit on all columns, from the shared ones' factor and the fit to what they leave.

    `effects`, `shifts` and `squares` have a row for each column that varies, and then one for y.
    """
    size, shared = len(effects), first.slopes.shape[1]
    constant = effects.shape[2] - shared
    means = effects[:, :, :constant].sum(axis=2) / np.sqrt(first.weight)
    effects = effects[:, :, constant:]
    on_shared = first.whitener @ effects.mT
    on_x, on_y = on_shared[:, :, :-1], on_shared[:, :, -1]
    slopes = np.hstack((on_y - times(on_x, second.slopes), second.slopes))
    whitener = np.zeros((size, slopes.shape[1], slopes.shape[1]))
    whitener[:, :shared, :shared] = first.whitener
    whitener[:, :shared, shared:] = -on_x @ second.whitener
    whitener[:, shared:, shared:] = second.whitener

    def beside(of_shared: Floats, of_rest: Floats) -> Floats:
        return np.hstack((np.broadcast_to(of_shared, (size, shared)), of_rest[:, :-1]))

    x_offset = beside(first.x_offset, means)
    return replace(
        second,
        weight=first.weight,
        x_shift=beside(first.x_shift, shifts),
        x_offset=x_offset,
        x_squares=beside(first.x_squares, squares),
        y_shift=shifts[:, -1],
        y_offset=means[:, -1],
        y_squares=squares[:, -1],
        whitener=whitener,
        slopes=slopes,
        level=means[:, -1] - inner(x_offset, slopes),
        explained=inner(effects[:, -1], effects[:, -1]) + second.explained,
        low_parts=np.zeros((size, slopes.shape[1] + 1)),
    )

"""Minimise ½·uᵀQu − cᵀu over u ≥ 0 in rational arithmetic, for a positive semidefinite Q.

This is Lawson and Hanson's active-set method. It returns only when the optimality conditions hold
exactly, so the result is a minimum whatever the starting point was.
"""

from collections.abc import Sequence
from typing import Protocol

from flint import fmpq, fmpq_mat

Point = dict[int, fmpq]
"""The variables that are above zero."""


class Quadratic(Protocol):
    def curvature(self, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
        """Those entries of Q."""

    def linear(self, rows: Sequence[int]) -> fmpq_mat:
        """Those entries of c, as a column."""

    def entering(self, point: Point) -> int | None:
        """A variable whose entry of c − Qu is above zero, if there is one."""


def minimise(problem: Quadratic, start: Point) -> Point:
    """Q must be invertible on the variables of `start`. It stays so on those of the result."""
    point = _minimum_on_support(problem, start)
    while (entering := problem.entering(point)) is not None:
        point = _minimum_on_support(problem, _enter(problem, point, entering))
    return point


def _minimum_on_support(problem: Quadratic, point: Point) -> Point:
    """Head for the unconstrained minimum, and drop each variable that reaches zero on the way."""
    while support := list(point):
        target = problem.curvature(support, support).solve(problem.linear(support)).entries()
        direction = {j: value - point[j] for j, value in zip(support, target, strict=True)}
        point = _move(point, direction, fmpq(1))
        if len(point) == len(support):
            break
    return point


def _enter(problem: Quadratic, point: Point, entering: int) -> Point:
    """Raise one variable from zero, while the others move to keep their gradient at zero."""
    support = list(point)
    overlap = problem.curvature(support, [entering])
    response = problem.curvature(support, support).solve(overlap).entries() if support else []
    curvature = problem.curvature([entering], [entering])[0, 0]
    slope = problem.linear([entering])[0, 0]
    for j, shared, moved in zip(support, overlap.entries(), response, strict=True):
        curvature -= shared * moved
        slope -= shared * point[j]
    direction = {j: -moved for j, moved in zip(support, response, strict=True)}
    # Without curvature the new column depends on the others, and takes the place of one of them.
    length = slope / curvature if curvature else None
    return _move(point | {entering: fmpq(0)}, direction | {entering: fmpq(1)}, length)


def _move(point: Point, direction: Point, length: fmpq | None) -> Point:
    """Go `length` along `direction`, or until a variable reaches zero."""
    limits = [-point[j] / rate for j, rate in direction.items() if rate < 0]
    step = min(limits if length is None else [*limits, length])
    return {j: value for j, rate in direction.items() if (value := point[j] + step * rate)}

"""Why a replicate has no least-squares answer."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from fitgate.core.design import Design
from fitgate.regression.solution import Solution
from fitgate_base.arrays import Floats


def failures(design: Design, solution: Solution, nobs: Floats) -> Mapping[int, str]:
    """The reason for each replicate that has none."""
    finite, diagonal = np.isfinite(solution.unexplained), solution.whitener.diagonal(0, 1, 2)
    fewest = max(len(design.terms), 1)
    # count_nonzero is the quickest way to ask this of a few values.
    all_valid = np.count_nonzero(finite) + np.count_nonzero(diagonal) == finite.size + diagonal.size
    if all_valid and design.weights is None and design.kept is None and design.n >= fewest:
        return {}
    valid = finite & (nobs >= fewest) & diagonal.all(axis=1)
    return _Reasons(design, solution, dict.fromkeys((~valid).nonzero()[0].tolist()))


@dataclass(frozen=True, eq=False)
class _Reasons(Mapping[int, str]):
    """Each is worded on request: a study may count thousands of failures, and show one."""

    design: Design
    solution: Solution
    replicates: Collection[int]

    def __getitem__(self, index: int) -> str:
        if index not in self.replicates:
            raise KeyError(index)
        return _reason(self.design.replicate(index), self.solution.take(np.array([index])))

    def __iter__(self) -> Iterator[int]:
        return iter(self.replicates)

    def __len__(self) -> int:
        return len(self.replicates)


def not_finite(name: str, values: Floats) -> str | None:
    """Name the first value of a column that is missing or infinite."""
    bad = np.flatnonzero(~np.isfinite(values))
    if not len(bad):
        return None
    what = "a missing value (NaN)" if np.isnan(values[bad[0]]) else "an infinite value"
    more = f", and {len(bad) - 1} more that are not finite" if len(bad) > 1 else ""
    return f"{name} has {what} at position {bad[0]}{more}"


def _reason(design: Design, solution: Solution) -> str:
    columns = [*zip(design.predictors, design.X[0].T, strict=True), (design.response, design.y[0])]
    rows, counted = design.rows_counted, ""
    if design.weights is not None:
        columns.append(("weights", design.weights[0]))
        counted = " of positive weight"
    for name, values in columns:
        if reason := not_finite(name, values):
            return reason
    if rows < max(len(design.terms), 1):
        return f"fewer rows{counted} ({rows}) than terms ({len(design.terms)})"
    names = [design.predictors[j] for j in np.flatnonzero(solution.dependent[0])]
    if not names:
        return "the data spans too many orders of magnitude to fit"
    return f"dependent columns: {'; '.join(_dependence(design, name) for name in names[:5])}" + (
        f"; and {len(names) - 5} more" if len(names) > 5 else ""
    )


def _dependence(design: Design, name: str) -> str:
    earlier = design.terms[: design.predictors.index(name) + design.intercept]
    values = design.X[0, :, design.predictors.index(name)]
    if not earlier or not values.any():
        return f"{name} is all zero"
    if design.intercept and values.min() == values.max():
        return f"{name} is constant, like the intercept"
    listed = ", ".join(earlier) if len(earlier) <= 8 else "the terms before it"
    return f"{name} is, to within rounding, a linear combination of {listed}"

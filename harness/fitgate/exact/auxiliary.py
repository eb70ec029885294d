"""The regressions behind the Breusch–Pagan and White tests: on products of pairs of columns."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from fitgate.exact.bounded import FEWEST_COLUMNS, are_independent, bounded_sse, row_chunks
from fitgate.exact.columns import Columns, ones
from fitgate.exact.rounding import Integers
from fitgate.exact.solvers import Solver
from fitgate.exact.twofold import MOST_TERMS, Twofold
from fitgate_base.arrays import Floats, Ints

OUTCOME_BITS = 90
_LOW_BITS = OUTCOME_BITS // 2


class Auxiliary:
    """Regressions of one outcome. Column 0 is a constant, and the predictors follow it."""

    def __init__(self, X: Floats, outcome: Integers, shortcuts: bool) -> None:
        """`outcome` is centred, and has at most OUTCOME_BITS bits."""
        self._X, self._outcome, self._shortcuts = X, outcome, shortcuts
        high, low = outcome >> _LOW_BITS, outcome % (1 << _LOW_BITS)
        self._halves = np.ldexp(high.astype(np.float64), _LOW_BITS), low.astype(np.float64)
        self._columns = Columns(ones(len(X)), X, *self._halves)

    def rank_and_r2(self, first: Ints, second: Ints) -> tuple[int, Fraction]:
        """Of the outcome on the products of columns first[j] and second[j]."""
        if self._shortcuts and len(first) >= FEWEST_COLUMNS:
            first, second = self._without_redundant(first, second)
            if found := self._in_floats(first, second):
                return found
        columns = self._columns
        halves = [columns.count - 2, columns.count - 1]
        gram = columns.gram_of_products(np.append(first, [0, 0]), np.append(second, halves))
        solver = Solver(gram[:-2, :-2])
        joined, _ = columns.common_unit([0] * halves[0] + [1, 1], [0] * columns.count)
        crossed = gram[:, -2:] @ joined[-2:]
        total = int(crossed[-2:] @ joined[-2:])
        return len(solver.independent), solver.quadratic_form(crossed[:-2]) / total

    def _without_redundant(self, first: Ints, second: Ints) -> tuple[Ints, Ints]:
        """Dummies make products that are always zero, and squares that a line reproduces."""
        X = np.column_stack((np.ones(len(self._X)), self._X))
        present = (X != 0).astype(np.float32)
        two_valued = (np.equal(X, X.min(axis=0)) | np.equal(X, X.max(axis=0))).all(axis=0)
        redundant = (present.T @ present == 0) | np.diag(two_valued)
        kept = (first == 0) | ~redundant[first, second]
        return first[kept], second[kept]

    def _in_floats(self, first: Ints, second: Ints) -> tuple[int, Fraction] | None:
        n, count = len(self._X), len(first)
        if count >= n:
            return (n, Fraction(1)) if self._rows_are_independent(first, second) else None
        total = Fraction(int(self._outcome @ self._outcome))
        sse = bounded_sse(self._with_outcome(first, second), OUTCOME_BITS, total)
        return None if sse is None else (count, 1 - sse / total)

    def _rows_are_independent(self, first: Ints, second: Ints) -> bool:
        high, low = next(self._products(first, second))
        by_row = (Twofold(high[some].T, low[some].T) for some in row_chunks(len(first)))
        return len(self._X) <= MOST_TERMS and are_independent(by_row)

    def _with_outcome(self, first: Ints, second: Ints) -> Iterator[Twofold]:
        outcome = Twofold.sum_of(*self._halves).scaled(np.exp2([-OUTCOME_BITS]))
        chunks = zip(row_chunks(len(self._X)), self._products(first, second), strict=True)
        for rows, products in chunks:
            yield Twofold(*map(np.vstack, zip(products, outcome.take(rows), strict=True)))

    def _products(self, first: Ints, second: Ints) -> Iterator[Twofold]:
        """Of centred predictors, which span the same space and are far better conditioned."""
        centres = None
        for rows in row_chunks(len(self._X)):
            values = self._columns.scaled(rows)[:-2]
            if centres is None:
                centres = values.mean(axis=1, keepdims=True)
                centres[0] = 0.0
            centred = Twofold.sum_of(values, -centres).shortened()
            yield centred.take(first).times(centred.take(second))

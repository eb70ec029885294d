"""The rows of a block that a model can use, and the values of factors on them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from fitgate.formula.factors import Factor
from fitgate_base.arrays import Column, Flags, Floats
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.functions import is_missing


def complete_rows(block: Block, names: Iterable[str]) -> Flags:
    """(replicates or 1, n): False where a named column lacks a value."""
    complete = np.ones((1, block.n), dtype=bool)
    for name in names:
        if name not in block.columns:
            raise block_error(block, unknown("column", name, block.columns))
        column = block.columns[name]
        # The minimum is NaN if any value is, and takes no memory to find.
        if not block.complete and (column.dtype.kind == "U" or np.isnan(column.min(initial=0))):
            complete = complete & ~is_missing(column)
    return complete


def block_error(block: Block, message: str) -> InputError:
    return InputError(message, block.origin.file if block.origin else None)


class Rows:
    """The rows of `block` that are complete in some replicate.

    A value that a formula makes unusable, such as the log of a negative number, is not missing.
    In observed data it raises. In simulated data it becomes NaN, and fails the one replicate.
    """

    def __init__(
        self, block: Block, names: tuple[str, ...], params: Mapping[str, float], observed: bool
    ) -> None:
        self.block = block
        self.observed = observed or block.origin is not None
        complete = complete_rows(block, names)
        self.usable = bool(complete.any())
        # Replicates that have no complete row keep their shape, so that each can fail by itself.
        self.used: Flags = np.any(complete, axis=0) | (not self.usable and not self.observed)
        self.n = int(np.count_nonzero(self.used))
        columns = {name: block.columns[name] for name in names}
        if self.n < block.n:
            columns = {name: np.compress(self.used, columns[name], axis=1) for name in names}
            complete = np.compress(self.used, complete, axis=1)
        self.kept = None if complete.all() else np.broadcast_to(complete, (block.size, self.n))
        """(replicates, n), where the replicates lack different rows."""
        self.columns = columns
        self.values = {**params, **columns}

    def require_some(self) -> Rows:
        if self.usable:
            return self
        empty = [name for name in self.columns if is_missing(self.block.columns[name]).all()]
        reason = f"{empty[0]!r} has no values" if empty else "each has a missing value"
        raise block_error(self.block, f"there is no usable row: {reason}")

    def zeroed(self, values: Any) -> Any:
        """`values`, which lead with (replicates or 1, n), with 0 in each row that is left out."""
        if self.kept is None:
            return values
        # Transposed, so that a matrix keeps each of its columns in one piece.
        stacked = np.moveaxis(values, (0, 1), (-2, -1))
        return np.moveaxis(np.where(self.kept, stacked, 0), (-2, -1), (0, 1))

    def among_kept(self, values: Column) -> Column:
        """The values in the rows that are not left out, in no particular shape."""
        if self.kept is None:
            return values
        return np.broadcast_to(values, self.kept.shape)[self.kept]

    def value(self, factor: Factor) -> Column:
        """(replicates or 1, n)"""
        values = np.asarray(factor.evaluate(self.values))
        if values.ndim == 0:
            values = np.full((1, self.n), values)
        if values.dtype.kind == "U":
            return values
        values = values.astype(np.float64, copy=False)
        if factor.is_column and not self.observed:
            return values
        return self.finite(values, factor.name, factor.variables)

    def numbers(self, factor: Factor) -> Floats:
        values = self.value(factor)
        if values.dtype.kind == "U":
            raise block_error(self.block, f"{factor.name} must be numbers, but holds text")
        return values

    def finite(self, values: Floats, name: str, variables: Iterable[str] = ()) -> Floats:
        good = np.isfinite(values)
        if good.all():
            return values
        self.refuse(~good, f"{name} is not a finite number", variables)
        return np.where(good, values, np.nan)

    def refuse(self, bad: Flags, problem: str, variables: Iterable[str]) -> None:
        """Raise at the first bad row, unless the values are simulated."""
        if not self.observed or len(bad) > 1:
            return
        at = int(bad[0].argmax())
        shown = [name for name in variables if name in self.columns]
        if given := [f"{name} is {self.columns[name][0, at].item()!r:.80}" for name in shown]:
            problem = f"{problem}: {', '.join(given)}"
        row = int(np.flatnonzero(self.used)[at])
        if origin := self.block.origin:
            raise InputError(problem, origin.file, int(origin.lines[row]))
        raise InputError(f"at row {row} (counting from 0), {problem}")

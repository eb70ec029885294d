"""Columns written out as values, or as expressions of earlier columns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from fitgate_base.arrays import Column
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression, lookup_in
from fitgate_base.expressions.functions import KINKS, Function, is_missing
from fitgate_generators.draws import CONTINUOUS_DRAWS, DRAWS, column_functions
from fitgate_generators.generator import MAX_COLUMNS, Generator, Rows
from fitgate_generators.row_functions import as_column, with_group_summaries
from fitgate_generators.sampler import Sampler
from fitgate_generators.undefined import (
    DEFINED_EVERYWHERE,
    marked,
    may_be_undefined,
    require_finite,
)


def _read_definition(written: object) -> Expression | Column:
    if not isinstance(written, list | tuple | range | np.ndarray):
        expression = Expression.parse(written)
        return replace(expression, root=with_group_summaries(expression.root, DRAWS))
    given = [value for value in written if value is not None]
    if not given:
        raise InputError("the list has no values")
    is_text = isinstance(given[0], str)
    for index, value in enumerate(written):
        if value is not None and not isinstance(value, str if is_text else Real):
            kind = "text" if is_text else "numbers"
            raise InputError(f"{value!r:.80} does not belong in a list of {kind}", key=(index,))
    if is_text:
        return np.array([value or "" for value in written])
    return np.array(written, float)


Definition = Annotated[
    Any,
    PlainValidator(_read_definition),
    PlainSerializer(lambda given: str(given if isinstance(given, Expression) else given.tolist())),
    WithJsonSchema({"type": ["string", "number", "array"]}),
]
Definitions = Annotated[dict[str, Definition], Field(max_length=MAX_COLUMNS)]


class Computed(Generator):
    """A generator whose columns, or some of them, are defined in the scenario."""

    columns: Definitions = Field(default_factory=dict)
    """Name → expression or list of values, in order. An expression sees earlier columns."""

    @property
    def random(self) -> bool:
        return bool(self._functions & DRAWS)

    @property
    def smooth(self) -> bool:
        return not self._functions & (KINKS | {"rank"} | DRAWS - CONTINUOUS_DRAWS)

    @cached_property
    def random_gaps(self) -> bool:
        if not self.random:
            return False
        if any(str(name) == "nan" for e in self._expressions.values() for name in e.names):
            return True
        # Gaps from a list, a file or `lag` move only if something picks or reorders rows.
        if self._functions.isdisjoint(("by", "choice", "lag", "shuffle", "where")):
            return False
        gaps = map(is_missing, self.block().columns.values())
        return any((missing != missing[0]).any() for missing in gaps)

    @property
    def used_params(self) -> Mapping[str, Any]:
        used = {str(name) for e in self._expressions.values() for name in e.names}
        return {name: value for name, value in self._context.params.items() if name in used}

    def compute(
        self, given: Mapping[str, Column], sampler: Sampler, size: int, n: int
    ) -> dict[str, Column]:
        """`given`, with each defined column added or put in its place."""
        bits = sampler.rng.bit_generator
        before, functions = bits.state, column_functions(sampler, size, n)
        columns = self._evaluate(given, sampler, functions, n)
        suspects = (may_be_undefined(e, columns[name]) for name, e in self._expressions.items())
        if sampler.is_trial or not any(suspects):
            return columns
        after, bits.state = bits.state, before
        defined = self._evaluate(given, sampler, {**functions, **DEFINED_EVERYWHERE}, n)
        bits.state = after
        return columns | {name: marked(columns[name], defined[name]) for name in self._expressions}

    def _evaluate(
        self,
        given: Mapping[str, Column],
        sampler: Sampler,
        functions: Mapping[str, Function],
        n: int,
    ) -> dict[str, Column]:
        columns = dict(given)
        known = {**self._context.params, "row": np.arange(float(n))[None], "n": float(n), **given}
        for name, definition in self.columns.items():
            try:
                if isinstance(definition, Expression):
                    column = as_column(sampler.evaluate(definition, lookup_in(known), functions), n)
                    if len(column) == 1:
                        require_finite(definition, column, known)
                else:
                    # A test set of another length goes round the list again.
                    column = np.resize(definition, (1, n))
            except InputError as error:
                raise InputError(f"column {name}: {error.message}", key=("columns", name)) from None
            known[name] = columns[name] = column
        return columns

    def require_length(self, n: int) -> None:
        for name, listed in self.columns.items():
            if not isinstance(listed, Expression) and len(listed) != n:
                message = f"column {name} lists {len(listed)} values, but there are {n} rows"
                raise InputError(message, key=("columns", name))

    @property
    def _expressions(self) -> dict[str, Expression]:
        return {name: e for name, e in self.columns.items() if isinstance(e, Expression)}

    @property
    def _functions(self) -> frozenset[str]:
        return frozenset().union(*(e.functions for e in self._expressions.values()))


class Columns(Computed):
    """Any design, column by column."""

    name: ClassVar[str] = "columns"

    n: Rows | None = None
    """Rows. Default: the length of the listed columns."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.columns:
            raise InputError("the key 'columns' is missing or empty", key=("columns",))
        self.require_length(self.shape[0])
        return self

    @property
    def shape(self) -> tuple[int, int]:
        listed = [given for given in self.columns.values() if not isinstance(given, Expression)]
        if self.n is None and not listed:
            raise InputError("the key 'n' is missing, and no column is a list")
        return self.n or len(listed[0]), len(self.columns)

    def draw(self, sampler: Sampler, size: int) -> Block:
        block = Block(size, self.compute({}, sampler, size, self.shape[0]))
        if self.test_n is None:
            return block
        if not self.random:
            raise InputError("test_n needs a column with a random draw", key=("test_n",))
        return replace(block, test=Block(size, self.compute({}, sampler, size, self.test_n)))

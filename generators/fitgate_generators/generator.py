"""What every generator is: frozen settings that can draw blocks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt, ValidationInfo

from fitgate_base.data.block import Block, Truth
from fitgate_base.data.tables import ColumnRequest, read_table
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression, lookup_in
from fitgate_base.process import DEFAULT_TIMEOUT
from fitgate_base.settings import Count, Settings
from fitgate_generators.sampler import Sampler
from fitgate_generators.streams import stream, stream_key

MAX_NUMBERS = 50_000_000
"""Rows × columns of one data set."""
MAX_COLUMNS = 1000

# These fix the streams, so changing any of them changes every simulated figure.
_NUMBERS_PER_BLOCK = 640_000
_FIRST_BLOCK = 200
_BLOCK_SIZES = (1, 2, 5, 10, 25, 50, 100, *(_FIRST_BLOCK << power for power in range(6)))


def _count_rows(written: object, info: ValidationInfo) -> object:
    if not isinstance(written, str):
        return written
    params = info.context.params if info.context else {}
    try:
        value = np.asarray(Expression.parse(written).evaluate(lookup_in(params, "param")))
    except InputError as error:
        raise InputError(f"expected an integer or an expression of params: {error}") from None
    if value.dtype.kind not in "fi" or not np.isclose(value, np.round(value), rtol=1e-12, atol=0):
        raise InputError(f"expected a whole number, but {written} is {value}")
    return round(float(value)) if np.isfinite(value) else float(value)


Rows = Annotated[
    Count,
    Field(ge=1, le=MAX_NUMBERS),
    BeforeValidator(_count_rows, json_schema_input_type=PositiveInt | str),
]
"""A number, or an expression of params."""


@dataclass(frozen=True)
class Context:
    """What a generator needs to know of the scenario around it."""

    seed: int = 0
    folder: Path = Path()
    params: Mapping[str, Any] = field(default_factory=dict)
    request: ColumnRequest = field(default_factory=lambda: ColumnRequest((), everything=True))
    """The columns that the models and checks use."""
    timeout: float = DEFAULT_TIMEOUT
    tables: dict[tuple[Path, ColumnRequest], Block] = field(default_factory=dict)
    """Files already read. The cells of a scenario share it."""

    def read(self, path: Path, request: ColumnRequest) -> Block:
        if (path, request) not in self.tables:
            self.tables[path, request] = read_table(path, request)
        return self.tables[path, request]


class Generator(Settings, ABC):
    name: ClassVar[str]

    test_n: Rows | None = None
    """Rows in a fresh test set for each replicate."""

    _context: Context

    def model_post_init(self, context: Any) -> None:
        self._context = context or Context()

    @abstractmethod
    def draw(self, sampler: Sampler, size: int) -> Block:
        """`size` replicates."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """Rows and columns of one replicate."""

    @property
    def random(self) -> bool:
        return True

    @property
    def smooth(self) -> bool:
        """The data has no rare jumps, so a figure that has not varied for a while never will."""
        return False

    @property
    def declares_draws(self) -> bool:
        """Its draws go through `Sampler`, so trial replicates can push them."""
        return self.random

    @property
    def random_gaps(self) -> bool:
        """The rows that a fit can use may differ from one replicate to the next."""
        return False

    @property
    def predictor_names(self) -> tuple[str, ...] | None:
        """What `y` depends on, where the generator knows."""
        return None

    def requested(self, truth: Truth | None) -> Mapping[str, float]:
        """The moments that were asked for, given the truth of the first block."""
        return {}

    @property
    def rows_left_out(self) -> int:
        """Rows of a file that can never be drawn, because a value is missing."""
        return 0

    @property
    def files(self) -> list[Path]:
        """Those that it reads."""
        return [path for path, _ in self._context.tables]

    @property
    def used_params(self) -> Mapping[str, Any]:
        return {}

    @cached_property
    def block_size(self) -> int:
        """The most replicates that are drawn at once: as many as stay in the processor's cache."""
        rows, columns = self.shape
        numbers = (rows + (self.test_n or 0)) * columns
        if numbers > MAX_NUMBERS:
            raise InputError(
                f"a data set may hold {MAX_NUMBERS:,} numbers (rows × columns), not {numbers:,}",
                key=("n",),
            )
        room = _NUMBERS_PER_BLOCK // numbers if self.random else 1
        return max(size for size in _BLOCK_SIZES if size <= max(room, 1))

    @cached_property
    def key(self) -> int:
        """Equal for two generators exactly when they draw from the same stream."""
        settings = self.model_dump(mode="json", exclude_defaults=True)
        params = {name: repr(value).removesuffix(".0") for name, value in self.used_params.items()}
        return stream_key(self._context.seed, [self.name, settings, params])

    def span(self, replicate: int) -> range:
        """Those drawn with this replicate. Blocks start small, since many checks end soon."""
        doubling = _FIRST_BLOCK << max((replicate // _FIRST_BLOCK).bit_length() - 1, 0)
        size = min(doubling, self.block_size)
        start = replicate - replicate % size
        return range(start, start + size)

    def block(self, replicate: int = 0) -> Block:
        span = self.span(replicate)
        return self.draw(Sampler(stream(self.key, span.start)), len(span))

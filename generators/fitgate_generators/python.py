"""Data from the user's own function."""

import inspect
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest, from_frame
from fitgate_base.errors import InputError
from fitgate_base.expressions.functions import is_missing
from fitgate_base.process import worker
from fitgate_base.process.loading import blame, load_object, split_reference
from fitgate_generators.generator import Generator
from fitgate_generators.sampler import Sampler
from fitgate_generators.streams import stream

_BLOCK_SIZE = 100
_NUMBERS_PER_BLOCK = 2_000_000
_TRIAL_CALLS = 8

_Frames = tuple[list[Block], bool]
"""Data sets, and whether the stream was drawn from."""


class Python(Generator):
    """A function, called as `name(rng, **params)`, that returns a DataFrame."""

    name: ClassVar[str] = "python"

    function: str
    """`file.py:name` or `package.module:name`."""

    @property
    def shape(self) -> tuple[int, int]:
        first = self._trials[0][0]
        return first.n, len(first.columns)

    @cached_property
    def random(self) -> bool:
        """A function that leaves its stream alone, and repeats itself, gives one data set."""
        (first, *others), drew = self._trials
        return drew or any(not _same(first, other) for other in others)

    @property
    def declares_draws(self) -> bool:
        return False

    @property
    def random_gaps(self) -> bool:
        trials = self._trials[0]
        gaps = any(is_missing(c).any() for trial in trials for c in trial.columns.values())
        return self.random and (gaps or len({trial.n for trial in trials}) > 1)

    @property
    def used_params(self) -> Mapping[str, Any]:
        return self._context.params

    @cached_property
    def block_size(self) -> int:
        # Replicates that keep different rows cannot be stacked.
        if self.random_gaps or not self.random:
            return 1
        return int(np.clip(_NUMBERS_PER_BLOCK // self.shape[0] // 4, 1, _BLOCK_SIZE))

    def draw(self, sampler: Sampler, size: int) -> Block:
        rng = sampler.rng
        columns = self._stack(self._call(rng, size, rows=None)[0]).columns
        test = self._stack(self._call(rng, size, rows=self.test_n)[0]) if self.test_n else None
        return Block(size, columns, test)

    @cached_property
    def code(self) -> tuple[Path | str, str]:
        return split_reference(self.function, self._context.folder)

    @cached_property
    def _trials(self) -> _Frames:
        return self._call(stream(self.key), _TRIAL_CALLS, rows=None)

    def _call(self, rng: np.random.Generator, size: int, rows: int | None) -> _Frames:
        context = self._context
        try:
            place, name = self.code
            # The worker gets a copy of the stream, so it must have one of its own.
            arguments = place, name, rng.spawn(1)[0], size, rows, context.params, context.request
            return worker.call(place, context.timeout, _frames, *arguments)
        except worker.Lost as lost:
            raise InputError(f"{self.function} {lost.reason}", key=("function",)) from None
        except InputError as error:
            raise error.under("function") from None

    def _stack(self, frames: list[Block]) -> Block:
        first = frames[0]
        if any(
            frame.n != first.n or frame.columns.keys() != first.columns.keys() for frame in frames
        ):
            message = f"{self.function} returned the same rows and columns at first, but not later"
            raise InputError(message, key=("function",))
        stacked = {name: np.vstack([f.columns[name] for f in frames]) for name in first.columns}
        return Block(len(frames), stacked)


def _frames(
    place: Path | str,
    name: str,
    rng: np.random.Generator,
    size: int,
    rows: int | None,
    params: Mapping[str, Any],
    request: ColumnRequest,
) -> _Frames:
    """In the worker: `size` data sets, each cut or extended to `rows` if that is given."""
    import pandas as pd

    function = load_object(place, name)
    if not callable(function):
        raise InputError(f"{name} is not a function")
    accepted = inspect.signature(function).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        params = {key: value for key, value in params.items() if key in accepted}

    def one(index: int) -> pd.DataFrame:
        worker.starting(index)
        try:
            frame = function(rng, **params)
        except (Exception, SystemExit) as error:
            raise blame(error, place, f"{name} raised") from None
        if not isinstance(frame, pd.DataFrame) or frame.empty:
            raise InputError(f"{name} should return a DataFrame with rows, not {frame!r:.80}")
        return frame

    def sized(index: int) -> pd.DataFrame:
        parts = [one(index)]
        while rows and sum(map(len, parts)) < rows:
            parts.append(one(index))
        return pd.concat(parts).iloc[:rows] if rows else parts[0]

    before = repr(rng.bit_generator.state)
    frames = [from_frame(sized(index), request) for index in range(size)]
    return frames, repr(rng.bit_generator.state) != before


def _same(one: Block, other: Block) -> bool:
    def content(block: Block) -> dict[str, bytes]:
        return {name: column.tobytes() for name, column in block.columns.items()}

    return content(one) == content(other)

"""Pickle large arrays into memory that a worker shares. A pipe copies them five times over."""

import io
import math
import pickle
from typing import Any

import numpy as np

SHARED_BYTES = 8_000_000
"""Enough for a block of replicates. What does not fit is pickled as usual."""

_LEAST_BYTES = 30_000


def dumps(value: object, memory: memoryview) -> bytes:
    """The pickle holds good until `memory` is next written to."""
    stream = io.BytesIO()
    _Pickler(stream, memory).dump(value)
    return stream.getvalue()


def loads(content: bytes, memory: memoryview, *, copy: bool) -> Any:
    """Without `copy`, its large arrays are views of `memory`, and must not outlive the call."""
    return _Unpickler(io.BytesIO(content), memory, copy).load()


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, memory: memoryview) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._memory, self._used = memory, 0

    def persistent_id(self, value: Any) -> object:
        if type(value) is not np.ndarray or value.dtype != np.float64:
            return None
        if not _LEAST_BYTES <= value.nbytes <= len(self._memory) - self._used:
            return None
        # Copied in the order in which it lies, which is faster than rearranging it.
        axes = np.argsort(value.strides)[::-1].tolist()
        ordered, start = value.transpose(axes), self._used
        _view(self._memory, start, ordered.shape)[...] = ordered
        self._used += value.nbytes
        return start, ordered.shape, axes


class _Unpickler(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, memory: memoryview, copy: bool) -> None:
        super().__init__(stream)
        self._memory, self._copy = memory, copy

    def persistent_load(self, place: Any) -> Any:
        start, shape, axes = place
        ordered = _view(self._memory, start, shape)
        return (ordered.copy() if self._copy else ordered).transpose(np.argsort(axes))


def _view(memory: memoryview, start: int, shape: tuple[int, ...]) -> Any:
    return np.frombuffer(memory, np.float64, math.prod(shape), start).reshape(shape)

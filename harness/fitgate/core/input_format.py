"""How data is handed to a Python subject. The numbers are the same in every format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
lazy import pandas as pd

from fitgate.core.batches import scaled_sizes
from fitgate.core.design import Design
from fitgate_base.arrays import Floats

Layout = Literal["rows", "columns", "strided", "reversed"]
Container = Literal["array", "list", "labelled", "column y", "column predicted", "columns", "short"]
MergeOrder = Literal["left to right", "right to left", "in pairs", "then update"]


@dataclass(frozen=True)
class InputFormat:
    x_dtype: str = "float64"
    """Also of a metric's predictions."""
    y_dtype: str = "float64"
    weights_dtype: str = "float64"
    layout: Layout = "rows"
    container: Container = "array"
    """"labelled" is pandas with indexes that disagree; "short" leaves out the last y."""
    batch: int | None = None
    """Rows in each update of a streaming class. Default: all at once."""
    parts: Sequence[int] = ()
    """In place of `batch`: uneven sizes, which are scaled to the number of rows."""
    merge: MergeOrder | None = None
    """Each part goes to an instance of its own, and these are merged. With "then update", the
    last part goes to the `update` of the others' merged result."""
    compute: Literal["once", "twice", "midway"] = "once"
    """"midway" also calls `compute` after every update."""
    earlier: Design | None = None
    """Data that the same estimator is given first, in the same memory if it fits."""

    @property
    def is_unpromised(self) -> bool:
        """Subjects are promised arrays of numbers, so refusing anything else is right."""
        return self.container != "array" or "bool" in (self.x_dtype, self.y_dtype)

    @property
    def has_column_vector(self) -> bool:
        return self.container.startswith("column")

    @property
    def is_integer(self) -> bool:
        dtypes = self.x_dtype, self.y_dtype, self.weights_dtype
        return any(np.dtype(dtype).kind != "f" for dtype in dtypes)

    @property
    def is_split(self) -> bool:
        return bool(self.batch or self.parts)

    def batch_sizes(self, n: int) -> list[int]:
        """How `n` rows are shared among the updates."""
        if self.parts:
            return scaled_sizes(self.parts, n)
        batch = self.batch or n
        return [min(batch, n - start) for start in range(0, n, batch)]

    def present(self, role: str, values: Floats) -> Any:
        """One replicate's array `role` ("X", "y", …) as the subject gets it."""
        if role == "groups":
            return values.copy()
        return self._contained(role, self._laid_out(values.astype(self._dtype(role), order="C")))

    def can_hold(self, design: Design) -> bool:
        """Whether the dtypes leave every value as it is."""
        arrays = ((role, a) for role, a in design.arrays.items() if a.dtype == float)
        with np.errstate(invalid="ignore"):
            return all(
                np.array_equal(a.astype(self._dtype(r)), a, equal_nan=True) for r, a in arrays
            )

    def in_float32(self) -> InputFormat:
        """With float32 in place of each float64."""
        dtypes = "x_dtype", "y_dtype", "weights_dtype"
        single: dict[str, Any] = {n: "float32" for n in dtypes if getattr(self, n) == "float64"}
        return replace(self, **single)

    def rounded(self, design: Design) -> Design:
        """The numbers that the subject gets."""
        arrays = ((role, a) for role, a in design.arrays.items() if a.dtype == float)
        return replace(design, **{r: a.astype(self._dtype(r)).astype(float) for r, a in arrays})

    def _dtype(self, role: str) -> str:
        # An offset is a logarithm, and stays a float beside integer columns.
        if role == "offset" and not self.x_dtype.startswith("float"):
            return "float64"
        return {"y": self.y_dtype, "weights": self.weights_dtype}.get(role, self.x_dtype)

    def _laid_out(self, array: Any) -> Any:
        match self.layout:
            case "columns":
                return np.asfortranarray(array)
            case "strided":
                # The gaps hold other values, so that reading the raw buffer shows.
                return np.stack([array, np.ones_like(array)], axis=-1)[..., 0]
            case "reversed":
                return array[::-1].copy()[::-1]
        return array

    def _contained(self, role: str, array: Any) -> Any:
        if self.container == "list":
            return array.tolist()
        if self.container == "labelled":
            labels = np.arange(len(array))
            wrap = pd.DataFrame if array.ndim == 2 else pd.Series
            return wrap(array, index=labels[::-1] if role == "y" else labels)
        as_column = self.container == "columns" and role in ("y", "predicted")
        if as_column or self.container == f"column {role}":
            return array[:, None]
        return array[:-1] if self.container == "short" and role == "y" else array


PLAIN = InputFormat()

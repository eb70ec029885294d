"""One generated data set, with the moments that were asked for beside those that it has."""

import math
import secrets
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from fitgate.core.design import Design
from fitgate.regression import LeastSquares
from fitgate.simulation.scenario.settings import Scenario
from fitgate_base.arrays import Column, Floats
from fitgate_base.data.block import Block, Truth
from fitgate_base.errors import InputError
from fitgate_base.process import worker
from fitgate_generators.generator import Context, Generator
from fitgate_generators.moments import R2, achieved_moments
from fitgate_generators.registry import make_generator


@dataclass(frozen=True)
class DataSet:
    """A generator's first replicate, which is also the first that a run with its seed sees."""

    generator: Generator
    block: Block
    truth: Truth | None
    """Of the whole first block. Where the noise's size varies, its mean there is the request."""

    @classmethod
    def of(cls, generator: Generator, first_block: Block, *, test_rows: bool) -> DataSet:
        block = first_block.take(0, 1)
        if not test_rows:
            return cls(generator, block, first_block.truth)
        if block.test is None:
            raise InputError("this data has no test rows; give it test_n or test")
        return cls(generator, block.test, first_block.truth)

    @property
    def columns(self) -> dict[str, Column]:
        return {name: column[0].copy() for name, column in self.block.columns.items()}

    @property
    def moments(self) -> dict[str, tuple[float, float]]:
        """Label → requested (NaN where nothing was) and achieved."""
        requested, achieved = self.generator.requested(self.truth), achieved_moments(self.block)
        if names := self.generator.predictor_names:
            X = np.stack([self.block.columns[name] for name in names], axis=2)
            fit = LeastSquares(Design(X, self.block.columns["y"], names))
            achieved[R2] = float(fit.value("r2")[0])
        return {label: (requested.get(label, math.nan), got) for label, got in achieved.items()}


def generate(
    generator: str,
    *,
    seed: int | None = None,
    params: dict[str, float] | None = None,
    test_rows: bool = False,
    **keys: Any,
) -> pd.DataFrame:
    """Draw one DataFrame from any generator, given the keys that it takes in a scenario.

    With no `seed`, each call gives new data. `frame.attrs["moments"]` holds each variance,
    correlation and R² as requested and as achieved.

    >>> frame = generate("linear", n=50, r2=0.8, empirical=True, seed=1)
    >>> {name: round(value, 10) for name, value in frame.attrs["moments"]["R²"].items()}
    {'requested': 0.8, 'achieved': 0.8}
    """
    data = _draw({"generator": generator, **keys}, seed, params or {}, test_rows)
    frame = pd.DataFrame(data.columns)
    frame.attrs["moments"] = {
        label: {"requested": None if math.isnan(asked) else asked, "achieved": got}
        for label, (asked, got) in data.moments.items()
    }
    return frame


def create_dataset(
    n: int, variance: int, step: float = 2, correlation: str | bool = False, seed: int | None = None
) -> tuple[Floats, Floats]:
    """Draw `(xs, ys)` from the `ramp` generator, whose `variance` is the noise's half-width.

    >>> create_dataset(3, 0, step=2, correlation="pos")
    (array([0., 1., 2.]), array([1., 3., 5.]))
    """
    keys = {"n": n, "variance": variance, "step": step, "correlation": correlation or False}
    columns = _draw({"generator": "ramp", **keys}, seed, {}, test_rows=False).columns
    return columns["x"], columns["y"]


def _draw(
    data: dict[str, Any], seed: int | None, params: dict[str, float], test_rows: bool
) -> DataSet:
    given = Scenario.parse(
        {"seed": secrets.randbits(63) if seed is None else seed, "params": params}
    )
    with worker.scope():
        generator = make_generator(data, Context(given.seed, params=given.params))
        return DataSet.of(generator, generator.block(0), test_rows=test_rows)

"""The block versions of the statistics agree with their definitions, replicate by replicate."""

import inspect

import numpy as np
import pytest

from fitgate.exact import textbook
from fitgate.exact.balls import Formula
from fitgate.regression import statistics

NAMES = [name for name, _ in inspect.getmembers(textbook, inspect.isfunction)]


@pytest.mark.parametrize("name", NAMES)
def test_each_replicate_of_a_block_is_right_on_its_own_scale(name):
    rng, block = np.random.default_rng(0), getattr(statistics, name)
    offsets, scales = np.array([[0, 1e12, 0, 0, 3], [1, 1, 1e140, 1e-140, 0]])[:, :, None]
    arrays = {
        parameter: offsets + scales * rng.uniform(0, 1, (5, 30))
        for parameter in inspect.signature(block).parameters
        if parameter not in ("ddof", "weights")
    }
    if "weights" in inspect.signature(block).parameters:
        arrays["weights"] = rng.integers(0, 3, (1, 30)).astype(float)
    formula = Formula(getattr(textbook, name))
    rows = [{key: array[i % len(array)] for key, array in arrays.items()} for i in range(5)]
    np.testing.assert_allclose(block(**arrays), [formula(**r).values[""] for r in rows], 1e-12)

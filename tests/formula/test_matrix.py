"""The design matrix, against formulaic's."""

import formulaic
import numpy as np
import pandas as pd
import pytest

from fitgate.formula import Formula
from fitgate_base.data.block import Block


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    numbers = {name: rng.uniform(1, 2, 200) for name in "yxzw"}
    return pd.DataFrame(
        {
            **numbers,
            "a": rng.choice(["p", "q", "r"], 200),
            "b": rng.choice(["u", "v"], 200),
            "c": rng.choice(["k", "l", "m"], 200),
            "g": rng.choice([2, 10, 33], 200),
            "many": rng.integers(0, 30, 200),
        }
    )


def design_of(text, frame):
    columns = {name: np.array([frame[name].tolist()]) for name in frame}
    columns = {name: v if v.dtype.kind == "U" else v.astype(float) for name, v in columns.items()}
    block = Block(1, columns)
    return Formula.parse(text).bind(block).design(block)


@pytest.mark.parametrize(
    "right",
    [
        *("x", "1", "x + z", "x - 1", "0 + x", "-1 + x", "x + -1", "x:z", "x*z", "x*z*w - x:z"),
        *("log(x) + z", "np.log(x)", "(x + z + w)^2", "(x + z)**2", "x:z + w", "x/z", "a/x"),
        *("a", "a - 1", "a + b", "0 + a + b", "a*b", "a*b - 1", "a:b", "a:b - 1", "a + a:b"),
        *("a*x", "a:x", "x + a:x", "x:a + x:z", "0 + x + a", "a*b*c", "a:b:c", "a*b*x", "a/b"),
        *("C(g)", "C(g)*x", "0 + C(g):x", "C(many)", "(a + b + x)^2", "a:b + b:c", "(a + b):x"),
    ],
)
def test_equals_formulaic(frame, right):
    design = design_of(f"y ~ {right}", frame)
    expected = formulaic.model_matrix(right, frame)
    assert design.terms == tuple(expected.columns)
    np.testing.assert_allclose(design.X[0], expected.to_numpy(float)[:, design.intercept :], 1e-15)


def test_caret_is_a_power_inside_a_function(frame):
    design = design_of("log(y) ~ I(x^2 + 1)", frame)
    assert (design.response, design.predictors) == ("log(y)", ("I(x^2 + 1)",))
    np.testing.assert_array_equal(design.X[0, :, 0], frame.x**2 + 1)
    np.testing.assert_array_equal(design.y[0], np.log(frame.y))

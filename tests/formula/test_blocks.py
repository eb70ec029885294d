"""Layouts applied to blocks: replicates, missing rows and bad values."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from fitgate.formula import Formula, layout
from fitgate_base.data.block import Block, Origin
from fitgate_base.errors import InputError

NAN = np.nan


def block_of(test=None, file=None, **columns):
    arrays = {name: np.atleast_2d(values) for name, values in columns.items()}
    arrays = {name: a if a.dtype.kind == "U" else a.astype(float) for name, a in arrays.items()}
    origin = file and Origin(Path(file), np.arange(len(next(iter(columns.values())))) + 2)
    return Block(max(map(len, arrays.values())), arrays, test=test, origin=origin)


def design_of(text, block, **options):
    return Formula.parse(text).bind(block, **options).design(block)


def test_a_block_gives_what_each_replicate_gives_alone():
    rng = np.random.default_rng(0)
    varying = {
        "y": rng.random((5, 50)),
        "x": rng.random((5, 50)),
        "g": rng.integers(3, size=(5, 50)),
    }
    fixed = rng.choice(["a", "b"], 50)
    text = "y ~ log(x)*C(g) + h:x"
    design = design_of(text, block_of(h=fixed, **varying))
    assert design.X.transpose(2, 0, 1).flags.c_contiguous
    for index in range(5):
        alone = block_of(h=fixed, **{name: values[index] for name, values in varying.items()})
        np.testing.assert_array_equal(design.X[index], design_of(text, alone).X[0])


def test_fixed_predictors_are_stored_once():
    design = design_of("y ~ x + I(x^2)", block_of(y=np.ones((4, 3)), x=[1, 2, 3]))
    assert (design.X.shape, design.y.shape) == ((1, 3, 2), (4, 3))


def test_a_fixed_response_still_counts_the_replicates():
    assert design_of("y ~ x", block_of(y=[1, 2, 3], x=np.ones((4, 3)))).size == 4


def test_one_plain_column_is_not_copied():
    block = block_of(y=np.ones((4, 3)), x=np.ones((4, 3)))
    assert np.shares_memory(design_of("y ~ x", block).X, block.columns["x"])


def test_rows_that_every_replicate_lacks_are_dropped():
    block = block_of(y=[[1, 2, 3], [4, 5, 6]], x=[[NAN, 1, 1], [NAN, 2, 3]], unused=[1, 1, NAN])
    design = design_of("y ~ x", block)
    assert (design.X[..., 0].tolist(), design.kept) == ([[1, 1], [2, 3]], None)


def test_replicates_that_lack_different_rows_each_get_their_own():
    rng = np.random.default_rng(0)

    def columns(n):
        drawn = {name: rng.integers(1, 4, (6, n)) for name in ("y", "x", "g", "w", "c")}
        return {name: np.where(rng.random((6, n)) < 0.1, NAN, v) for name, v in drawn.items()}

    block = block_of(block_of(z=np.arange(30), **columns(30)), z=np.arange(60), **columns(60))
    bound = Formula.parse("log(y) ~ log(x)*C(g) + z").bind(block, weights="w", groups="c")
    design = bound.design(block)
    assert not any(a[~design.kept].any() for a in (design.X, design.y, design.weights))
    assert not any(a[~design.test_kept].any() for a in (design.X_test, design.y_test))
    for index in range(6):
        one, alone = design.replicate(index), bound.design(block.take(index, index + 1))
        assert one.arrays.keys() == alone.arrays.keys() and alone.n < 60
        for name in ("X", "y", "weights", "X_test", "y_test"):
            np.testing.assert_array_equal(getattr(one, name), getattr(alone, name))
        assert np.array_equal(one.groups == one.groups.T, alone.groups == alone.groups.T)


def test_the_log_of_a_negative_number_is_not_a_missing_value():
    design = design_of("y ~ log(x)", block_of(y=[1, 2, 3], x=[[1, NAN, 1], [1, 1, -1]]))
    assert design.kept.tolist() == [[True, False, True], [True] * 3]
    assert np.argwhere(np.isnan(design.X[..., 0])).tolist() == [[1, 2]]


def test_a_simulated_replicate_with_no_complete_row_is_no_input_error():
    block = block_of(y=[[1, 2], [NAN, NAN]], x=[1, 2])
    assert Formula.parse("y ~ x").bind(block).design(block.take(1, 2)).replicate(0).n == 0


def test_a_level_seen_only_in_left_out_rows_is_no_level():
    block = block_of(y=[[NAN, 1, 2], [1, NAN, 2]], g=[[3, 1, 2], [1, 3, 2]])
    design = design_of("y ~ C(g)", block)
    assert design.predictors == ("C(g)[T.2]",) and np.isfinite(design.X).all()


def test_levels_come_from_the_rows_kept():
    block = block_of(y=[NAN, 1, 2, 3, 4], g=["a", "b", "c", "", "b"], h=[9, 10, 2.5, 1, 2.5])
    design = design_of("y ~ g + factor(h)", block)
    assert (design.predictors, design.n) == (("g[T.c]", "factor(h)[T.10]"), 3)


def test_dot_leaves_out_weights_and_groups():
    block = block_of(y=[1, 2, 3], x=[4, 5, 7], w=[1, 0, 2], g=["b", "a", "b"])
    design = design_of("y ~ .", block, weights="w", groups="g")
    assert design.predictors == ("x",)
    assert (design.weights.tolist(), design.groups.tolist()) == ([[1, 0, 2]], [[1, 0, 1]])


@pytest.mark.parametrize("labels", [[0, 2, 0], [0.5, 0.25, 0.5], [-1, 1e12, -1]])
def test_cluster_codes_are_small_and_keep_the_grouping(labels):
    block = block_of(y=np.ones((2, 3)), g=[labels, labels[1:] + labels[:1]])
    (a, b, c), (d, e, f) = codes = design_of("y ~ 1", block, groups="g").groups
    assert a == c != b and d != e == f
    assert 0 <= codes.min() <= codes.max() <= 3


def test_params_stand_in_expressions():
    design = design_of("y ~ I(x^k)", block_of(y=[1, 2], x=[2, 3]), params={"k": 3})
    assert design.X.ravel().tolist() == [8, 27]


def test_test_rows_use_the_training_levels_and_may_lack_the_response():
    block = block_of(y=[1, 2, 3, 4], g=["1", "2", "x", "x"], test=block_of(g=[2, NAN, 1]))
    design = design_of("y ~ g", block)
    assert (design.X_test.tolist(), design.y_test) == ([[[1, 0], [0, 0]]], None)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y ~ log(x)", {}, r"a.csv, line 4: log\(x\) is not a finite number: x is 0"),
        ("sqrt(w) ~ x", {}, r"line 5: sqrt\(w\)"),
        ("y ~ x", {"weights": "w"}, "line 5: a weight cannot be negative"),
        ("y ~ g", {}, "b.csv, line 3: g has a level that the training rows lack: g is 'c'"),
        ("y ~ huge:I(huge)", {}, "line 2: huge:I.huge. is not a finite"),
        ("y ~ none", {}, "no usable row: 'none' has no values"),
        ("g ~ x", {}, "g must be numbers"),
        ("y ~ log(g)", {}, "needs numbers"),
        ("y ~ C(huge)", {}, "at least two levels"),
        ("y ~ name", {}, "different in every row"),
    ],
)
def test_bad_values_in_a_file_are_refused(text, options, message):
    columns = {"x": [NAN, 1, 0, 2], "w": [1, 1, 1, -1], "g": [*"abab"], "name": [*"abcd"]}
    test = block_of(file="b.csv", g=["a", "c"]) if text == "y ~ g" else None
    block = block_of(test, "a.csv", y=[1, 2, 3, 4], none=[NAN] * 4, huge=[1e200] * 4, **columns)
    with pytest.raises(InputError, match=message):
        design_of(text, block, **options)


def test_bad_simulated_values_spoil_only_their_replicate():
    good = np.array([[1, 2, 1], [2, 1, 1]])
    bound = Formula.parse("y ~ log(x) + C(g)").bind(
        block_of(y=good, x=good, g=good, w=good, c=good), weights="w", groups="c"
    )
    bad = {"x": [0, 1, 1], "g": [1, 7, 1], "w": [1, 1, -1], "c": [1, 2, 1]}
    design = bound.design(block_of(y=good, **{name: [good[0], row] for name, row in bad.items()}))
    assert np.isnan(design.X).any(axis=2).tolist() == [[False] * 3, [True, True, False]]
    assert np.argwhere(np.isnan(design.weights)).tolist() == [[1, 2]]


def test_size_limits(monkeypatch):
    block = block_of(y=np.arange(3000), g=np.arange(3000), h=np.arange(3000) % 50)
    with pytest.raises(InputError, match="3,000 levels"):
        design_of("y ~ C(g)", block)
    with pytest.raises(InputError, match="2000 columns"):
        design_of("y ~ C(h):C(h + 1)", block)
    monkeypatch.setattr(layout, "MAX_VALUES", 1000)
    with pytest.raises(InputError, match="3,000 rows by 49 columns"):
        design_of("y ~ C(h)", block)


def test_a_worker_can_use_a_layout_without_formulaic_or_pandas():
    block = block_of(y=[1, 2, 3, 4], x=[1, 2, 3, 5], g=[*"abab"])
    sent = pickle.dumps((Formula.parse("y ~ log(x)*g").bind(block), block))
    code = (
        "import pickle, sys; layout, block = pickle.load(sys.stdin.buffer);"
        "assert layout.design(block).X.shape == (1, 4, 3);"
        "sys.exit(bool({'formulaic', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], input=sent).returncode == 0

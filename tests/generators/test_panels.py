"""Groups, series and missing values in `columns`, against pandas and plain loops."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fitgate
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression, lookup_in
from fitgate_generators.generator import Context
from fitgate_generators.registry import make_generator


def replicates(columns, n=41, count=4):
    block = make_generator({"generator": "columns", "n": n, "columns": columns}, Context()).block()
    whole = {name: np.broadcast_to(c, (block.size, n)) for name, c in block.columns.items()}
    return [pd.DataFrame({name: c[i] for name, c in whole.items()}) for i in range(count)]


def autoregression(noise, rho):
    values = [noise.iloc[0] / (np.sqrt(1 - rho**2) if abs(rho) < 1 else 1)]
    for step in noise.iloc[1:]:
        values.append(rho * values[-1] + step)
    return values


WITH_PANDAS = {
    "ar(x, 0.8{})": lambda x: autoregression(x, 0.8),
    "ar(x, -1{})": lambda x: autoregression(x, -1),
    "lag(x, 2{})": lambda x: x.shift(2),
    "lag(x, fill=7{})": lambda x: x.shift(1, fill_value=7),
    "cumsum(x{})": lambda x: x.cumsum(skipna=False),
    "mean(x{})": lambda x: x.mean(),
    "sd(x{})": lambda x: x.std(),
    "rank(x{})": lambda x: x.rank(),
}


@pytest.mark.parametrize("call", WITH_PANDAS)
@pytest.mark.parametrize(
    "group",
    [
        None,
        "row^2 % 7",
        "poisson(3)",
        "poisson(3) / 4",
        "65536 * poisson(3)",
        "choice('a', 'b', 'c')",
    ],
)
@pytest.mark.parametrize("x", ["row % 5", "where(bernoulli(0.9), round(normal(0, 2)), nan)"])
def test_each_row_function_matches_pandas(call, group, x):
    columns = {
        "r": "normal(0, 1)",
        "g": group or 0,
        "x": x,
        "z": call.format(", by=g" * bool(group)),
    }
    for frame in replicates(columns):
        expected = frame.groupby("g")["x"].transform(WITH_PANDAS[call])
        np.testing.assert_allclose(frame["z"], expected, atol=1e-12)


def test_a_shuffle_is_uniform_and_stays_within_groups():
    columns = {"g": "row % 2", "within": "shuffle(row, by=g)", "across": "shuffle(row)"}
    frames = replicates(columns, n=6, count=200)
    for frame in frames:
        assert sorted(frame["within"]) == sorted(frame["across"]) == list(range(6))
        assert (frame["within"] % 2 == frame["g"]).all()
    for name, values in (("within", 3), ("across", 6)):
        counts = pd.Series([frame[name][0] for frame in frames]).value_counts()
        assert len(counts) == values
        assert stats.chisquare(counts).pvalue > 1e-4


def test_choices_may_be_text_columns_or_missing():
    columns = {"label": "choice('a', 'b', nan)", "signed": "choice(row, -row)"}
    (frame,) = replicates(columns | {"w": "where(row > 0, 'c', nan)"}, n=3000, count=1)
    shares = frame["label"].value_counts(normalize=True)
    assert shares[["a", "b", ""]].tolist() == pytest.approx([1 / 3] * 3, abs=0.04)
    assert frame["signed"].abs().tolist() == list(range(3000))
    assert (frame["signed"] < 0).mean() == pytest.approx(0.5, abs=0.04)
    assert frame["w"][:2].tolist() == ["", "c"]


def test_a_summary_inside_by_is_the_groups_own():
    columns = {"g": "row % 3", "x": "normal(g, 1)", "z": "by(g, mean(x) + sd(x))"}
    for frame in replicates(columns):
        expected = frame.groupby("g")["x"].transform(lambda x: x.mean() + x.std())
        np.testing.assert_allclose(frame["z"], expected)
    with pytest.raises(InputError, match=r"write lag\(…, by=group\)"):
        replicates(columns | {"z": "by(g, lag(x))"})
    with pytest.raises(InputError, match="a column of their own"):
        replicates(columns | {"z": "by(bernoulli(0.5), mean(x))"})


def test_an_undefined_value_cannot_pose_as_a_missing_one():
    columns = {
        "x": "normal(0, 1)",
        "seen": "bernoulli(0.7)",
        "y": "where(seen, log(x), nan)",
        "guarded": "where(x > 0, y, 0)",
    }
    for frame in replicates(columns):
        assert frame["y"].isna().equals(frame["seen"] == 0)
        assert np.isinf(frame["y"]).equals((frame["seen"] == 1) & (frame["x"] < 0))
        assert not np.isinf(frame["guarded"]).any()


def test_sample_statistics_skip_each_replicates_own_gaps():
    columns = {"x": "normal(0, 1)", "y": "where(bernoulli(0.7), 2 * x + 1, nan)"}
    checks = [
        {"expect": "data_mean.y", "equals": 1, "within": 0.1},
        {"expect": "data_var.y", "equals": 4, "within": 0.3},
        {"always": "data_corr.x.y == 1"},
    ]
    data = {"generator": "columns", "n": 40, "columns": columns}
    fitgate.run({"data": data, "checks": checks}, jobs=1).assert_passed()


def test_n_may_be_an_expression_of_params():
    def rows(n):
        return fitgate.generate("linear", n=n, params={"units": 30}, seed=1)

    pd.testing.assert_frame_equal(rows("0.1 * units"), rows(3))
    for n, message in (("units / 7", "whole number"), ("unit", "units"), ("-units", "or equal")):
        with pytest.raises(InputError, match=message):
            rows(n)


@pytest.mark.parametrize(
    ("text", "in_r"),
    [
        ("qt(0.975, 10)", 2.228138851986274),
        ("qt(0, 3)", -np.inf),
        ("qt(0.975, inf)", 1.959963984540054),
        ("pt(-2, 1)", 0.1475836176504333),
        ("expit(-1)", 0.2689414213699951),
    ],
)
def test_distribution_functions(text, in_r):
    assert Expression.parse(text).evaluate(lookup_in({})) == pytest.approx(in_r, rel=1e-10)

"""Generators give what they promise."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fitgate
from fitgate_base.data.tables import ColumnRequest
from fitgate_generators.python_calls import DataFunction

MANY = 400_000
SHAPES = {"normal": 0, "uniform": -1.2, "laplace": 3, "t": 0.75, "lognormal": None}


def linear(n=MANY, **keys):
    return fitgate.generate("linear", n=n, seed=3, **keys)


def noise(frame):
    return frame["y"] - frame["x"]


def test_the_ramp_is_a_line_with_uniform_integer_noise():
    xs, ys = fitgate.create_dataset(5000, 3, step=2, correlation="neg", seed=1)
    assert np.array_equal(xs, np.arange(5000))
    assert set(ys - 1 + 2 * xs) == {-3, -2, -1, 0, 1, 2}
    assert np.array_equal(fitgate.create_dataset(4, 0)[1], np.ones(4))


def test_a_seed_repeats_and_no_seed_does_not():
    draws = [fitgate.create_dataset(50, 99, seed=seed)[1] for seed in (1, 1, None, None)]
    assert np.array_equal(*draws[:2])
    assert not np.array_equal(*draws[2:])


@pytest.mark.parametrize("distribution", SHAPES)
def test_each_distribution_has_the_variance_and_shape_asked_for(distribution):
    shape = {"distribution": distribution, "df": 12}
    frame = linear(noise={"variance": 4, **shape}, predictors={"mean": 5, "sd": 3, **shape})
    assert [noise(frame).var(), frame["x"].var()] == pytest.approx([4, 9], rel=0.08)
    assert [noise(frame).mean(), frame["x"].mean()] == pytest.approx([0, 5], abs=0.025)
    for column in (noise(frame), frame["x"]):
        if SHAPES[distribution] is None:
            assert stats.skew(column) > 4
        else:
            assert stats.kurtosis(column) == pytest.approx(SHAPES[distribution], abs=0.3)


@pytest.mark.parametrize("distribution", ["normal", "uniform", "laplace", "lognormal"])
def test_correlated_predictors_keep_their_correlation_and_shape(distribution):
    predictors = {"distribution": distribution, "correlation": {"ar1": 0.6}}
    frame = linear(coef=[1, 1, 1], predictors=predictors)
    assert frame.corr().loc["x1", ["x2", "x3"]].tolist() == pytest.approx([0.6, 0.36], abs=0.03)
    if distribution == "uniform":
        assert frame["x3"].abs().max() <= 3**0.5


@pytest.mark.parametrize("distribution", SHAPES)
@pytest.mark.parametrize(
    "extra", [{}, {"ar1": 0.5}, {"scale": "exp(x1)"}, {"cluster_size": 3, "icc": 0.4}]
)
@pytest.mark.parametrize("fixed", [False, True])
def test_empirical_samples_match_to_ten_digits(distribution, extra, fixed):
    matrix = [[1, 0.5, -0.2], [0.5, 1, 0.1], [-0.2, 0.1, 1]]
    predictors = {"mean": [1, 2, 3], "sd": [1, 10, 0.1], "correlation": matrix, "fixed": fixed}
    shaped = {"distribution": distribution, **extra}
    frame = linear(12, coef=[1, -2, 3], r2=0.7, empirical=True, predictors=predictors, noise=shaped)
    X = frame[["x1", "x2", "x3"]]
    assert X.corr().to_numpy() == pytest.approx(np.array(matrix), abs=1e-10)
    assert X.var().tolist() == pytest.approx([1, 100, 0.01], rel=1e-10)
    assert X.mean().tolist() == pytest.approx([1, 2, 3], rel=1e-10)
    assert fitgate.exact_ols(X, frame["y"]).r2 == pytest.approx(0.7, abs=1e-10)
    for both in frame.attrs["moments"].values():
        assert both["achieved"] == pytest.approx(both["requested"], rel=1e-10)


@pytest.mark.parametrize("correlation", [-0.9, 0, 0.3, 1])
def test_the_correlation_of_x_and_y(correlation):
    frame = linear(9, correlation=correlation, empirical=True)
    assert frame["x"].corr(frame["y"]) == pytest.approx(correlation, abs=1e-10)
    assert linear(correlation=correlation).corr().iloc[0, 1] == pytest.approx(correlation, abs=0.01)


def test_dependent_noise():
    serial = noise(linear(noise={"ar1": -0.7, "sd": 2}))
    assert [serial.autocorr(), serial.autocorr(2), serial.var()] == pytest.approx(
        [-0.7, 0.49, 4], rel=0.03
    )
    frame = linear(noise={"cluster_size": 4, "icc": 0.3})
    within = np.corrcoef(noise(frame).to_numpy().reshape(-1, 4).T)
    assert within[np.triu_indices(4, 1)] == pytest.approx(0.3, abs=0.02)
    assert frame["cluster"][:9].tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 2]


@pytest.mark.parametrize("size", [{"r2": 0.6}, {}])
@pytest.mark.parametrize(
    "extra",
    [
        {"scale": "1 + abs(x1)"},
        {"ar1": 0.5},
        {"cluster_size": 5, "icc": 0.5},
        {"distribution": "laplace"},
    ],
)
def test_the_truth_stays_right(size, extra):
    predictors = {"correlation": 0.4, "sd": 2}
    data = {"generator": "linear", "n": 2000, "coef": [1, 2], "intercept": 3, **size}
    checks = [
        {"expect": "sigma^2 / true_variance", "equals": 1, "within": 0.02},
        {"expect": "r2 - true_r2", "equals": 0, "within": 0.01},
        {"expect": "coef.x2 - true_coef.x2", "equals": 0, "within": 0.02},
        {"expect": "coef.Intercept - true_coef.Intercept", "equals": 0, "within": 0.05},
    ]
    data |= {"noise": extra, "predictors": predictors}
    fitgate.run({"data": data, "checks": checks}, jobs=1).assert_passed()


def test_fixed_predictors_are_drawn_once():
    def spread(fixed):
        data = {"generator": "linear", "n": 9, "predictors": {"fixed": fixed}}
        return fitgate.run({"data": data, "show": "sd(data_var.x)"}).tables[0].figures[0].value

    assert spread(True) == 0
    assert spread(False) == pytest.approx(0.5, abs=0.03)


def test_column_expressions():
    columns = {
        "g": "row // 2",
        "shared": "by(g, normal(0, 1))",
        "total": "cumsum(row + step)",
        "before": "lag(total)",
        "label": "where(row < n / 2, 'low', 'high')",
    }
    frame = fitgate.generate("columns", n=4, columns=columns, params={"step": 10}, seed=1)
    assert frame["shared"][0] == frame["shared"][1] != frame["shared"][2] == frame["shared"][3]
    assert frame["total"].tolist() == [10, 21, 33, 46]
    assert frame["before"].tolist()[1:] == [10, 21, 33]
    assert frame["label"].tolist() == ["low", "low", "high", "high"]


@pytest.mark.parametrize(
    ("draw", "mean", "variance"),
    [
        ("normal(3, 2)", 3, 4),
        ("uniform(2, 8)", 5, 3),
        ("t(10)", 0, 1.25),
        ("lognormal(0, 0.5)", 1.13315, 0.36470),
        ("laplace(1, 2)", 1, 8),
        ("exponential(2)", 2, 4),
        ("chisquare(3)", 3, 6),
        ("poisson(4)", 4, 4),
        ("bernoulli(0.2)", 0.2, 0.16),
    ],
)
def test_draws(draw, mean, variance):
    column = fitgate.generate("columns", n=MANY, columns={"x": draw}, seed=1)["x"]
    assert [column.mean(), column.var()] == pytest.approx([mean, variance], rel=0.03, abs=0.01)


def test_real_rows_are_resampled_whole_and_get_a_simulated_outcome(project):
    project.write("d.csv", "a,b\n1,10\n2,20\n3,\n4,40\n")
    columns = {"y": "a + b + 0 * normal(0, 1)"}
    frame = fitgate.generate("file", path="d.csv", n=200, columns=columns, seed=1)
    assert set(frame["y"]) == {11, 22, 44}


def test_a_python_generator_gets_a_stream_and_the_params(project):
    project.write(
        "make.py",
        """
        import pandas as pd
        def data(rng, slope):
            x = rng.normal(size=20)
            return pd.DataFrame({"x": x, "y": slope * x + rng.normal(size=20) / 10})
        """,
    )
    keys = {"function": "make.py:data", "params": {"slope": 3}, "seed": 1}
    pd.testing.assert_frame_equal(
        fitgate.generate("python", **keys), fitgate.generate("python", **keys)
    )
    scenario = {
        "data": {"generator": "python", "function": "make.py:data"},
        "params": {"slope": 0},
        "sweep": {"slope": [1, 2]},
        "model": "y ~ x",
        "checks": [
            {"expect": "coef.x", "equals": "slope", "within": 0.02},
            {"expect": "sd(r2)", "above": 1e-5},
        ],
    }
    fitgate.run(scenario).assert_passed()


def test_a_python_generator_that_draws_nothing_is_judged_once(project):
    project.write("make.py", "import pandas\nd = lambda rng: pandas.DataFrame({'y': [1, 2, 6]})")
    data = {"generator": "python", "function": "make.py:d"}
    report = fitgate.run({"data": data, "checks": [{"expect": "data_mean.y", "between": [3, 3]}]})
    assert (report.verdict, report.checks[0].replicates) == ("pass", 1)


def test_fetching_blocks_together_changes_no_replicate(project, monkeypatch):
    project.write("make.py", "d = lambda rng: {'y': rng.normal(size=3)}")
    data = {"generator": "python", "function": "make.py:d"}

    def saved():
        scenario = {"data": data, "replicates": 15_000, "show": "data_mean.y"}
        fitgate.run(scenario, jobs=1, save="rows.csv")
        return pd.read_csv("rows.csv")

    together = saved()
    monkeypatch.setattr("fitgate_generators.python._MOST_JOINED", 0)
    pd.testing.assert_frame_equal(together, saved())
    assert together["data_mean.y"].nunique() == 15_000


FORMS = {
    "a frame": "pd.DataFrame(columns)",
    "a mapping": "columns",
    "lists": "{name: list(column) for name, column in columns.items()}",
    "one buffer": "{name: reused(name, column) for name, column in columns.items()}",
    "a changing order": "dict(sorted(columns.items(), reverse=bool(x[0] > 0)))",
    "a text column beside": "pd.DataFrame(columns | {'note': 'text'})",
}
MAKER = """
    import numpy as np, pandas as pd
    buffers = {{}}
    def reused(name, column):
        buffers.setdefault(name, np.empty_like(column))[:] = column
        return buffers[name]
    def data(rng, form):
        x = rng.normal(size=12)
        columns = {{"x": x, "g": rng.permutation(12) // 3, "y": x + rng.integers(5, size=12)}}
        return [{forms}][int(form)]()
"""


def test_every_form_of_a_python_generators_result_gives_the_same_data(project):
    forms = ", ".join(f"lambda: {form}" for form in FORMS.values())
    path = project.write("make.py", MAKER.format(forms=forms))
    request = ColumnRequest(("x", "y", "g"), numbers=("x", "y"), labels=("g",))
    blocks = [
        DataFunction(path, "data", {"form": form}, request).block([np.random.default_rng(1)], 9, 20)
        for form in range(len(FORMS))
    ]
    assert blocks[0].columns["g"].shape == (9, 20)
    for block in blocks[1:]:
        np.testing.assert_equal(block.columns, blocks[0].columns)


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ("{'x': x, 'y': x[1:]}", "differ in length"),
        ("{'x': x[1:], 'y': x[1:]}", "same number of rows at first"),
        ("{'x': x, 'y': x * 1j}", "real numbers"),
        ("{'x': x, 'y': x[:, None]}", "flat sequence"),
        ("x", "a DataFrame with rows, or a mapping"),
    ],
)
def test_a_python_generator_that_goes_wrong_later_is_told_so(project, later, message):
    path = project.write(
        "make.py",
        f"""
        calls = []
        def data(rng):
            calls.append(x := rng.normal(size=5))
            return {{"x": x, "y": x}} if len(calls) < 3 else {later}
        """,
    )
    function = DataFunction(path, "data", {}, ColumnRequest(("x", "y")))
    with pytest.raises(fitgate.InputError, match=message):
        function.block([np.random.default_rng(1)], 4, None)

"""Windows, streams, merges, weights and several outputs."""

import sys
import tracemalloc
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fitgate
from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.kinds.guess import require_loadable
from fitgate.kinds.registry import find_kind
from fitgate.kinds.subjects import make_subject
from fitgate.oracle.case import Case
from fitgate.simulation.replay import replay
from fitgate_reports.results.counterexamples import relative_path
from planted import COLLECTION

SOUND, FAULTY = (COLLECTION / f"sighted_{which}_ways.py" for which in ("sound", "faulty"))
ROLLING = Path(__file__).parents[2] / "docs" / "examples" / "rolling.py"
NAN = float("nan")


def put(subject, kind, y, x=None, *, predicted=None, weights=None, how=None, args=None, **params):
    """One data set, judged in this process."""
    subject = make_subject(subject, find_kind(kind), args=args)
    subject = require_loadable(replace(subject, isolated=False))
    X = np.empty((1, len(y), 0)) if x is None else np.array(x, float).reshape(1, len(y), -1)
    rows = {"y": y, "predicted": predicted, "weights": weights}
    arrays = {name: np.array([values], float) for name, values in rows.items() if values}
    names = tuple(f"x{j}" for j in range(X.shape[2]))
    design = Design(X, predictors=names, params=subject.params | params, **arrays)
    case = Case(subject.kind, design, (subject.kind.main,), input_format=how or InputFormat())
    return case.put_to(subject)


def wrong_and_right(evaluation):
    (wrong,) = evaluation.mismatches
    return wrong.got, wrong.right


def failures(subject, kind, keep, **settings):
    report = fitgate.check(subject, kind, keep=keep, jobs=1, **settings)
    assert report.checks
    return [check for check in report.checks if check.status != "pass"]


def test_a_spike_that_has_left_the_window_is_seen():
    def running_variance(x, window):
        sums, squares = (np.append(0, np.cumsum(values)) for values in (x, x * x))
        total, square = sums[window:] - sums[:-window], squares[window:] - squares[:-window]
        return (square - total**2 / window) / (window - 1)

    x = [1e9, 1, 2, 4, 3, 5]
    seen = put(running_variance, "variance", x, window=3)
    assert seen.describe().startswith("variance of rows 2 to 4 is ")
    assert seen.case.referee.right("variance")[0, -1] == 1
    assert not put(f"{SOUND}:rolling_variance", "variance", x, window=3).faults


def test_uncentred_sums_on_timestamps_are_seen_in_rolling_ols():
    x, y = 1.7e9 + 60 * np.arange(6), [0, 1, 3, 2, 5, 4]
    seen = put(f"{ROLLING}:statsmodels_rolling_ols", "ols", y, x, window=4)
    assert seen.faults == ("coef",)
    assert seen.case.referee.right("coef")[0, -1] == 0.01
    assert not put(f"{SOUND}:rolling_ols", "ols", y, x, window=4).faults


@pytest.mark.parametrize(("answer", "is_right"), [(1, True), (NAN, True), (-0.463, False)])
def test_a_window_with_a_gap_is_nan_or_the_answer_for_its_complete_pairs(answer, is_right):
    seen = put(lambda x, y, window: [answer], "correlation", [0, 1, NAN], [0, 1, 5], window=3)
    assert (not seen.faults) == is_right


def test_sums_of_squares_that_are_merged_as_variances_are_seen():
    class Correlation:
        def update(self, x, y):
            self.n, self.means = len(x), np.array([x.mean(), y.mean()])
            self.products = np.cov(x, y) * (len(x) - 1)

        def merge(self, other):
            step, n = other.means - self.means, self.n + other.n
            misread = np.where(np.eye(2), self.n - 1, 1)
            between = np.outer(step, step) * self.n * other.n / n
            self.products = (self.products + other.products) * misread + between

        def compute(self):
            return self.products[0, 1] / np.sqrt(self.products.diagonal().prod())

    x, y = [0, 1, 2, 3, 4, 5], [2, 1, 0, 5, 4, 3]
    assert not put(Correlation, "correlation", y, x).faults
    seen = put(Correlation, "correlation", y, x, how=InputFormat(parts=(3, 3), merge="in pairs"))
    assert wrong_and_right(seen) == pytest.approx((19 / 43, 19 / 35))


def test_weights_that_enter_one_sum_only_are_seen():
    data = {"y": [0, 2, 4], "predicted": [1, 2, 3], "weights": [0.25] * 3}
    seen = put(f"{FAULTY}:r2_with_unweighted_spread", "r2", **data)
    assert wrong_and_right(seen) == (0.9375, 0.75)
    assert not put(f"{SOUND}:r2_by_column", "r2", **data).faults


@pytest.mark.parametrize(
    ("result", "is_right"),
    [
        ([1.5, 3, 6], True),
        ([None, 1.5, 3, 6], True),
        ([99, 1.5, 3, 6], True),
        ([1.5, 3, 6, NAN], False),
        ([1.5, NAN, 6], False),
        ([1.5, 3], False),
        (3.75, False),
    ],
)
def test_there_is_an_answer_for_each_window_with_or_without_padding(result, is_right):
    assert (not put(lambda x, window: result, "mean", [1, 2, 4, 8], window=2).faults) == is_right


def test_each_window_is_judged_on_its_own_scale():
    seen = put(lambda x, window: [5e11 + 1, 2.501], "mean", [1e12, 2, 3], window=2)
    assert seen.describe() == "mean of rows 2 to 3 is 2.501; the exact answer is 2.5"


def test_one_wrong_window_in_a_long_series_is_found_and_saved():
    x = np.random.default_rng(0).normal(size=20_000)

    def mean(x, window):
        means = np.convolve(x, np.ones(window) / window, "valid")
        return means + 1e-6 * (np.arange(len(means)) == 12_345)

    seen = put(mean, "mean", x.tolist(), window=4)
    assert seen.mismatches[0].label == "mean of rows 12,346 to 12,349"
    assert seen.case.referee.right("mean")[0, 12_345] == pytest.approx(x[12_345:12_349].mean())


@pytest.mark.parametrize(
    ("kind", "answer", "is_right"),
    [
        ("r2", [0.75, 0.5], True),
        ("r2", 0.625, True),
        ("r2", 1 - 18 / 40, True),
        ("r2", 1 - 18 / 136, False),
        ("r2", [0.5, 0.75], False),
        ("r2", [0.75, 0.5, 0.625], False),
        ("rmse", 3**0.5, True),
        ("rmse", ((2 / 3) ** 0.5 + (16 / 3) ** 0.5) / 2, True),
        ("rmse", (2 / 3) ** 0.5, False),
    ],
)
def test_the_ways_to_score_two_outputs(kind, answer, is_right):
    def metric(y_true, y_pred, outputs=None):
        assert (y_true.shape, y_pred.shape, outputs) == ((3, 2), (3, 2), None)
        return answer

    second = [[6, 6], [10, 14], [14, 14]]
    seen = put(metric, kind, [0, 2, 4], second, predicted=[1, 2, 3], args={"outputs": 2})
    assert not seen.crash
    assert (not seen.faults) == is_right


@pytest.mark.parametrize(
    ("name", "kind", "keep"),
    [
        ("rolling_variance", "variance", "windows/gaps"),
        ("LatestRmse", "rmse", "windows/batches"),
        ("MergingLine", "line", "merges/empty-parts"),
        ("PredictionsFirstR2", "r2", "merges/weak-batches"),
    ],
)
def test_sound_code_passes(name, kind, keep):
    assert not failures(f"{SOUND}:{name}", kind, keep)


@pytest.mark.parametrize(
    ("name", "kind", "keep", "shown"),
    [
        ("running_sum_mse", "mse", "windows/spike", "window = 2"),
        ("LineMergedWithoutMeans", "line", "merges/uneven", "rows    merge: left to right"),
        ("r2_of_flattened_columns", "r2", "outputs/unlike", "outputs = 2"),
    ],
)
def test_a_counterexample_is_small_and_replays(name, kind, keep, shown, tmp_path):
    args = {"outputs": 2} if "outputs" in keep else {}
    report = fitgate.check(f"{FAULTY}:{name}", kind, keep=keep, args=args, jobs=1)
    (check,) = report.checks
    assert shown in check.counterexample.preview
    assert len(check.counterexample.document["data"]["y"]) <= 4
    report.write(tmp_path)
    saved = tmp_path / relative_path(check.id)
    assert replay(saved).checks[0].message == check.message
    mended = {"line": "MergingLine", "r2": "r2_by_column"}.get(kind)
    if mended:
        assert replay(saved, f"{SOUND}:{mended}").checks[0].status == "pass"


def test_a_fixed_window_is_kept_even_if_it_is_longer_than_the_probes_data():
    def mean(x, window):
        assert window == 50
        return np.convolve(x, np.ones(window) / window, "valid")

    assert not failures(mean, "mean", "tidy/signs", args={"window": 50})


def test_an_instance_keeps_the_window_that_it_was_built_with():
    class Latest:
        def __init__(self, window=6):
            self.values = deque(maxlen=window)

        def update(self, x):
            self.values.extend(x)

        def compute(self):
            return np.mean(self.values)

    assert not failures(Latest(), "mean", "windows/lengths")


def test_rounding_noise_is_no_r2_for_constant_outputs():
    def faults(answer):
        data = {"x": [[0.1, 1], [0.1, 2]], "predicted": [1, 2], "args": {"outputs": 2}}
        return put(lambda y_true, y_pred: answer, "r2", [0.1, 0.1], **data).faults

    assert (faults(0.0), faults(NAN), faults(-5e31)) == ((), (), ("r2",))


@pytest.mark.parametrize(
    ("name", "kind", "args", "said"),
    [
        ("rolling_mae", "mae", {"window": 0}, "window must be a whole number from 1"),
        ("rolling_mae", "mae", {"outputs": 2}, "one output only"),
        ("r2_by_column", "r2", {"outputs": 1.5}, "outputs must be a whole number"),
        ("rolling_line", "ols", {}, "try --as line"),
        ("Welford", "r2", {}, r"update\(y_true, y_pred\)"),
    ],
)
def test_a_way_that_cannot_work_is_refused(name, kind, args, said):
    with pytest.raises(fitgate.InputError, match=said):
        fitgate.check(f"{SOUND}:{name}", kind, args=args, keep="tidy/signs", jobs=1)


def test_a_definition_referees_windows(project):
    project.write("textbook.py", "def spread(x):\n    return x.max() - x.min()")
    windows = np.lib.stride_tricks.sliding_window_view
    kind, keep = "textbook.py:spread", "windows/lengths"
    assert not failures(lambda x, window: np.ptp(windows(x, window), axis=1), kind, keep)
    (wrong,) = failures(lambda x, window: np.ptp(windows(x, window)[:, 1:], axis=1), kind, keep)
    assert wrong.cause == "window-off-by-one"


def test_agrees_judges_windows_against_the_referee_and_a_second_subject():
    def statuses(subject, **check):
        model = {"formula": "y ~ x", "as": "line", "subject": subject, "args": {"window": 6}}
        data = {"generator": "linear", "n": 12}
        checks = [{"agrees": "coef", **check}]
        scenario = {"data": data, "replicates": 3, "model": model, "checks": checks}
        return [(each.status, each.cause) for each in fitgate.run(scenario, jobs=1).checks]

    right, wrong = f"{SOUND}:rolling_line", f"{FAULTY}:line_through_the_series_mean"
    assert statuses(right) == [("pass", None)]
    assert statuses(wrong) == statuses(wrong, **{"with": right}) == [("fail", "looks-ahead")]
    assert statuses(f"{FAULTY}:uncentred_rolling_line", **{"with": right}) == [("pass", None)]


def test_a_model_s_weights_reach_only_a_metric_that_asks_for_them():
    def r2(**model):
        columns = {"x": "row", "y": "(row - 2)^2", "w": "1 + row"}
        scenario = {
            "data": {"generator": "columns", "n": 6, "columns": columns},
            "model": {"formula": "y ~ x", "weights": "w", **model},
            "show": "r2",
        }
        return fitgate.run(scenario, jobs=1).tables[0].figures[0].value

    x, w = np.arange(6.0), 1 + np.arange(6.0)
    y = (x - 2) ** 2
    errors = y - np.polyval(np.polyfit(x, y, 1, w=w**0.5), x)
    assert r2(**{"as": "r2"}) == pytest.approx(1 - np.mean(errors**2) / y.var())
    assert r2(**{"as": "r2"}, subject=f"{SOUND}:r2_by_column") == pytest.approx(r2())


def test_r_functions_take_windows_and_outputs(program, project):
    program("Rscript")
    project.write(
        "ways.R",
        """
        fits <- function(X, y, window) {
          one <- function(end) {
            rows <- (end - window + 1):end
            qr.solve(cbind(1, X[rows, , drop = FALSE]), y[rows])
          }
          rbind(matrix(NA, window - 1, ncol(X) + 1), t(sapply(window:length(y), one)))
        }
        line <- function(xs, ys, window) fits(matrix(xs), ys, window)[, 2:1]
        centred <- function(x, window) stats::filter(x, rep(1 / window, window))
        mae <- function(y_true, y_pred) colMeans(abs(y_true - y_pred))
        """,
    )
    assert not failures("ways.R:fits", "ols", "windows/lengths")
    assert not failures("ways.R:line", "line", "windows/lengths")
    assert not failures("ways.R:mae", "mae", "outputs/unlike", args={"outputs": 2})
    assert failures("ways.R:centred", "mean", "windows/lengths")[0].cause == "looks-ahead"


def test_a_program_declares_its_window(project):
    project.write(
        "rolling.py",
        """
        import json, sys
        for line in sys.stdin:
            asked = json.loads(line)
            x, window = [float(value) for value in asked["x"]], asked["window"]
            sums = [sum(x[end - window : end]) for end in range(window, len(x) + 1)]
            means = [None] * (window - 1) + [s / window if s == s else None for s in sums]
            print(json.dumps({"value": means, "abilities": ["window"]}), flush=True)
        """,
    )
    assert not failures(f'cmd:"{sys.executable}" rolling.py', "mean", "windows/gaps")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("pandas_variance", "variance"),
        ("pandas_correlation", "correlation"),
        ("polars_sd", "sd"),
        ("statsmodels_rolling_ols", "ols"),
    ],
)
def test_libraries_pass_on_tidy_windows(name, kind):
    pytest.importorskip(name.partition("_")[0])
    assert not failures(f"{ROLLING}:{name}", kind, "windows/lengths")


def test_wide_windows_take_memory_for_the_series_and_not_for_every_window():
    def mean(x, window):
        return np.convolve(x, np.ones(window) / window, "valid")

    scenario = {
        "data": {"generator": "linear", "n": 6000},
        "model": {"subject": mean, "as": "mean", "args": {"window": 3000}},
        "replicates": 1,
        "checks": [{"agrees": "mean", "with": "exact"}],
    }
    tracemalloc.start()
    verdict, peak = fitgate.run(scenario, jobs=1).verdict, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert verdict == "pass"
    assert peak < 3000 * 3000 * 8

"""Single precision, an instance's own settings, and the crossing of probes.

The planted faults of tests/collection/sighted_blind_spots.py cover the other blind spots.
"""

from itertools import combinations, product

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import fitgate
from fitgate.conformance.conditions import FACTORS, Condition
from fitgate.conformance.covering import covering_array


def r2_in_one_pass(y_true, y_pred):
    total = np.sum(y_true**2) - np.sum(y_true) ** 2 / len(y_true)
    return 1 - np.sum((y_true - y_pred) ** 2) / total


def r2_of_float32(y_true, y_pred):
    assert y_true.dtype == y_pred.dtype == np.float32
    return 1 - np.sum((y_true - y_pred) ** 2) / np.sum((y_true - y_true.mean()) ** 2)


@pytest.mark.parametrize(
    ("subject", "verdict"), [(r2_in_one_pass, "fail"), (r2_of_float32, "pass")]
)
def test_float32_arrays_are_really_sent(subject, verdict):
    keep = ["offset/y", "tidy/signs", "law/shift-y"]
    assert fitgate.check(subject, "r2", precision="float32", keep=keep).verdict == verdict
    columns = {"x": "normal(0, 1)", "y": "5000 + x + normal(0, 1)"}
    scenario = {
        "data": {"generator": "columns", "n": 20, "columns": columns},
        "model": {"formula": "y ~ x", "as": "r2", "precision": "float32"},
        "replicates": 5,
        "checks": [{"agrees": "r2", "with": "exact"}],
    }
    assert fitgate.run(scenario, subject=subject, jobs=1).verdict == verdict


def test_an_instance_keeps_its_own_settings():
    assert fitgate.check(LinearRegression(), keep="options/no-intercept").verdict == "pass"
    report = fitgate.check(LinearRegression(fit_intercept=False), keep="tidy/signs")
    assert [(each.id, each.status) for each in report.checks] == [("tidy/signs", "fail")]
    report = fitgate.check(KNeighborsRegressor(2), "knn", keep="tidy/signs")
    assert [(each.id, each.status) for each in report.checks] == [("tidy/signs", "pass")]
    assert any("k = 2" in note for note in report.notes)


def test_every_compatible_pair_of_conditions_meets_in_few_rows():
    factors = [[Condition("plain"), *factor] for factor in FACTORS]
    rows = list(covering_array(factors, 2, Condition.goes_with))
    met = {pair for row in rows for pair in combinations(row, 2)}
    pairs = [pair for two in combinations(factors, 2) for pair in product(*two)]
    assert met == {(first, second) for first, second in pairs if first.goes_with(second)}
    assert len(rows) < 35


def test_a_fault_of_one_family_keeps_to_its_ids():
    def uncentred(xs, ys):
        xs, ys = np.asarray(xs, float), np.asarray(ys, float)
        slope = (np.mean(xs * ys) - xs.mean() * ys.mean()) / (np.mean(xs**2) - xs.mean() ** 2)
        return slope, ys.mean() - slope * xs.mean()

    assert fitgate.check(uncentred, "line", keep="offset/x").verdict == "fail"
    assert fitgate.check(uncentred, "line", keep="crossed/pairs").verdict == "pass"

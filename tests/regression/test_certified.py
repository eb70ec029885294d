"""NIST's certified values, Anscombe's quartet and Wilkinson's NASTY data."""

import numpy as np
import pandas as pd
import pytest

from fitgate.conformance.strd import certified_digits, read_folder
from fitgate.exact import ExactLeastSquares
from fitgate.fitting.arrays import ols
from fitgate.regression import LeastSquares


def test_nist_least_squares(reference_data):
    problems = read_folder(reference_data / "nist" / "lls")
    assert len(problems) == 11
    for problem in problems:
        fit = LeastSquares(problem.design)
        for name in "coef", "se":
            digits = certified_digits(fit.value(name)[0], problem.certified[name]).min()
            assert digits >= (7 if problem.name == "Filip" else 12), (problem.name, name)


def test_nist_analysis_of_variance(reference_data):
    for problem in read_folder(reference_data / "nist" / "anova"):
        ours, exact = (
            certified_digits(solver(problem.design).value("f")[0], problem.certified["f"])
            for solver in (LeastSquares, ExactLeastSquares)
        )
        assert ours >= exact - 1, problem.name


def test_anscombe(reference_data):
    sets = pd.read_csv(reference_data / "classic" / "anscombe.csv").groupby("dataset")
    fits = [ols(rows.x, rows.y) for _, rows in sets]
    right = [0.6665424595, 0.6662420337, 0.6663240411, 0.6667072569]
    assert [fit.r2 for fit in fits] == pytest.approx(right, rel=1e-9)
    fourth = sets.get_group("IV")
    assert np.isnan(ols(fourth.x, fourth.y, cov="HC3").se).all()


def test_nasty(reference_data):
    data = pd.read_csv(reference_data / "classic" / "nasty.csv", na_values=".")
    assert ols(data.X, data.BIG).coef.tolist() == [99999990, 1]
    lines = ["X", "BIG", "LITTLE", "HUGE", "TINY", "ROUND"]
    assert [ols(data[a], data[b]).r2 for a in lines for b in lines] == pytest.approx([1] * 36)
    assert "ZERO is constant" in ols(data.X, data.ZERO).summary()
    powers = ols(data.X.to_numpy()[:, None] ** np.arange(2, 10), data.X)
    right = [0.3534857624, 1.142341142, -9.741119995e-07]
    assert powers.coef[[0, 1, -1]] == pytest.approx(right, rel=1e-9)
    with pytest.raises(ValueError, match=r"LITTLE is.*combination of Intercept, BIG"):
        ols(data[["BIG", "LITTLE"]], data.X)

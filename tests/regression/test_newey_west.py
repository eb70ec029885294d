"""Newey–West errors through the public functions."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import fitgate
from fitgate.cli.app import app


def test_every_way_in_matches_statsmodels_on_the_complete_rows(tmp_path):
    walks = np.random.default_rng(0).normal(size=(40, 2)).cumsum(axis=0)
    data = pd.DataFrame(walks, columns=["x", "y"])
    data.loc[7, "y"] = np.nan
    rows = data.dropna()
    peer = smf.ols("y ~ x", rows).fit(cov_type="HAC", cov_kwds={"maxlags": 4}, use_t=True)
    data.to_csv(tmp_path / "data.csv", index=False)
    command = ["fit", str(tmp_path / "data.csv"), "y ~ x", "--lags", "4", "--json"]
    assert_allclose(json.loads(CliRunner().invoke(app, command).stdout)["p"], peer.pvalues)
    for fit in (
        fitgate.ols(rows.x, rows.y, lags=4),
        fitgate.exact_ols(rows.x, rows.y, cov="HAC", lags=4),
        fitgate.fit("y ~ x", data, cov="hac", lags=4),
    ):
        assert_allclose(fit.p, peer.pvalues)
        assert "Newey–West standard errors, 4 lags" in fit.summary()


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"cov": "HAC"}, "needs lags"),
        ({"lags": -1}, "whole number"),
        ({"lags": 1.5}, "whole number"),
        ({"lags": 1, "cov": "HC1"}, "but cov is 'HC1'"),
        ({"lags": 1, "groups": [0, 0, 1, 1]}, "but groups asks"),
    ],
)
def test_settings_that_do_not_go_together(options, why):
    with pytest.raises(ValueError, match=why):
        fitgate.ols([1, 2, 3, 4], [1, 3, 2, 5], **options)

"""`fitgate.fit` on frames, against statsmodels."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from fitgate.fitting.frames import fit
from fitgate_base.errors import InputError


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.uniform(1, 3, 60) for name in "yxw"})
    data["size"] = pd.Categorical(rng.choice([*"SML"], 60), categories=[*"SML", "XL"])
    data["school"] = rng.choice([*"abcdefgh"], 60)
    data.loc[[3, 7], "x"] = np.nan
    return data


@pytest.mark.parametrize("as_arrays", [False, True])
def test_weights_and_groups_lose_the_same_rows_as_the_data(frame, as_arrays):
    weights, groups = (frame.w, list(frame.school)) if as_arrays else ("w", "school")
    ours = fit("y ~ log(x)*size", frame, weights=weights, groups=groups)
    kept = frame.dropna().assign(size=lambda f: f["size"].cat.remove_unused_categories())
    theirs = smf.wls("y ~ np.log(x)*size", kept, weights=kept.w).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(kept.school)[0]}
    )
    names = [term.replace("log", "np.log") for term in ours.terms]
    assert ours.dropped == 2
    np.testing.assert_allclose(ours.coef, theirs.params[names], rtol=1e-9)
    np.testing.assert_allclose(ours.se, theirs.bse[names], rtol=1e-9)


def test_numeric_categoricals_are_categories_in_their_own_order():
    data = {"y": [1, 2, 4, 5], "g": pd.Categorical([8, 8, 4, 4], categories=[8, 4])}
    assert fit("y ~ g", data).terms == ("Intercept", "g[T.4]")


def test_predict_takes_frames_mappings_and_paths(frame, tmp_path):
    result = pickle.loads(pickle.dumps(fit("y ~ x + size", frame)))
    predicted = result.predict(frame)
    assert np.flatnonzero(np.isnan(predicted)).tolist() == [3, 7]
    np.testing.assert_allclose(np.delete(predicted, [3, 7]), result.fitted)
    assert result.predict(dict(frame.iloc[0])) == pytest.approx(predicted[:1])
    frame.to_csv(tmp_path / "new.csv")
    np.testing.assert_allclose(result.predict(tmp_path / "new.csv"), predicted)


def test_test_rows_are_scored(frame):
    result = fit("y ~ w", frame[:40], test=frame[40:])
    errors = frame.y[40:] - smf.ols("y ~ w", frame[:40]).fit().predict(frame[40:])
    assert result.test_rmse == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_changing_the_data_later_does_not_change_the_fit():
    data = {"x": np.arange(1.0, 6), "y": np.array([1.0, 3, 2, 5, 4])}
    result = fit("y ~ x", data)
    data["x"][:], data["y"][:] = 0, 0
    np.testing.assert_allclose(result.residuals, [-0.4, 0.8, -1, 1.2, -0.6])


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("y ~ w + I(2*w)", {}, r"dependent columns: I\(2\*w\)"),
        ("y ~ log(w - 3)", {}, r"at row 0 .*log\(w - 3\) is not a finite"),
        ("y ~ x", {"weights": [1, 2]}, "60 rows but weights has 2"),
        ("y ~ x", {"weights": -np.ones(60)}, "cannot be negative"),
        ("y ~ x", {"weights": pd.Series(1, index=range(59, -1, -1))}, "another order"),
        ("y ~ x", {"weights": "school"}, "not a number"),
        ("y ~ x", {"cov": "cluster"}, "needs groups"),
        ("y ~ x", {"cov": "HC9"}, "unknown cov"),
        ("y ~ size", {"test": {"y": [1], "size": ["XL"]}}, "training rows lack"),
        ("y ~ x", {"test": {"y": [1], "x": [np.inf]}}, "not a finite"),
        (None, {}, "a formula is text"),
    ],
)
def test_refusals(frame, formula, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(formula, frame, **options)

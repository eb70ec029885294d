"""Published answers, through `fitgate fit --json`."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fitgate.conformance.strd import certified_digits, read_problem
from fitgate.fitting.arrays import exact_ols
from fitgate.fitting.frames import fit
from fitgate_base.errors import InputError


def assert_as_printed(found, printed):
    """Each value must round to the digits printed. "<p" is a bound."""
    for name, figures in printed.items():
        for value, figure in zip(np.ravel(found[name]), figures.split(), strict=True):
            if figure.startswith("<"):
                assert value < float(figure[1:]), name
            else:
                half_unit = 0.5 * 10.0 ** Decimal(figure).as_tuple().exponent
                assert abs(value - float(figure)) <= half_unit, name


# From DataCamp's Introduction to Machine Learning.
KANGAROO = {
    "nobs": "45",
    "sigma": "44.26",
    "df_resid": "43",
    "r2": "0.7768914",
    "adj_r2": "0.7717",
    "f": "149.7",
    "df_model": "1",
    "f_p": "1.342e-15",
    "rmse": "43.26288",
    "resid_quartiles": "-69.876 -32.912 -4.855 30.227 86.307",
    "coef": "27.893058 2.701175",
    "se": "54.2991 0.2207",
    "t": "0.514 12.236",
    "p": "0.61 1.34e-15",
    "predictions": "703.1869",
}
SHOP = {
    "nobs": "27",
    "sigma": "17.65",
    "df_resid": "21",
    "r2": "0.9932",
    "adj_r2": "0.9916",
    "f": "611.6",
    "df_model": "5",
    "f_p": "<2.2e-16",
    "resid_quartiles": "-26.338 -9.699 -4.496 4.040 41.139",
    "coef": "-18.85941 16.20157 0.17464 11.52627 13.58031 -5.31097",
    "se": "30.15023 3.54444 0.05761 2.53210 1.77046 1.70543",
    "t": "-0.626 4.571 3.032 4.552 7.671 -3.114",
    "p": "0.538372 0.000166 0.006347 0.000174 1.61e-07 0.005249",
    "predictions": "262.5006",
}
CHOCOLATE = {
    "nobs": "56",
    "sigma": "52.2",
    "df_resid": "52",
    "r2": "0.9019",
    "adj_r2": "0.8962",
    "f": "159.3",
    "df_model": "3",
    "f_p": "<2.2e-16",
    "resid_quartiles": "-107.084 -35.756 -8.323 36.100 104.660",
    "coef": "1338.3333 23.0019 24.4662 -0.8183",
    "se": "40.0928 3.6636 1.6885 0.6035",
    "t": "33.381 6.279 14.490 -1.356",
    "p": "<2e-16 6.97e-08 <2e-16 0.181",
}
LINE = {
    "coef": "44.69906748 0.0007577996385",
    "r2": "0.3822067",
    "predictions": "45.01204",
    "rmse": "16.79345",
    "test_rmse": "17.41897",
    "test_rmse_ratio": "1.037248",
}
LOGGED = {
    "coef": "-42.60129875 11.36705931",
    "r2": "0.5787588",
    "predictions": "25.86759",
    "rmse": "13.86704",
    "test_rmse": "15.01911",
    "test_rmse_ratio": "1.08308",
}


@pytest.mark.parametrize(
    ("file", "formula", "new", "printed"),
    [
        ("kang_nose", "nose_length ~ nose_width", "nose_width\n250", KANGAROO),
        ("shop_data", "sales ~ .", "sq_ft,inv,ads,size_dist,comp\n2.3,420,8.7,9.1,10", SHOP),
        ("choco_data", "energy ~ .", None, CHOCOLATE),
        ("world_bank_train", "urb_pop ~ cgdp", "cgdp\n413", LINE),
        ("world_bank_train", "urb_pop ~ log(cgdp)", "cgdp\n413", LOGGED),
    ],
)
def test_course(reference_data, fit_json, tmp_path, file, formula, new, printed):
    course = reference_data / "course"
    options = ["--test", course / "world_bank_test.csv"] if "test_rmse" in printed else []
    if new:
        (tmp_path / "new.csv").write_text(new)
        options += ["--predict", tmp_path / "new.csv"]
    assert_as_printed(fit_json(course / f"{file}.csv", formula, *options), printed)


def test_files_from_the_wild(reference_data, fit_json):
    cases = json.loads((reference_data / "wild" / "expected.json").read_text(encoding="utf-8"))
    assert cases
    for case in cases:
        arguments = reference_data / "wild" / case["file"], case["formula"]
        if "refusal_mentions" in case:
            with pytest.raises(InputError, match=f"line {case['refusal_mentions']}"):
                fit_json(*arguments)
            continue
        found = fit_json(*arguments)
        for name in ("nobs", "coef", "r2"):
            assert found[name] == pytest.approx(case[name], rel=1e-9), case["file"]


@pytest.mark.parametrize(
    ("dataset", "coef", "r2", "rmse"),
    [
        ("I", "3.000090909 0.5000909091", "0.6665424595", "1.118549792"),
        ("II", "3.000909091 0.5000000000", "0.6662420337", "1.119102356"),
        ("III", "3.002454545 0.4997272727", "0.6663240411", "1.118285694"),
        ("IV", "3.001727273 0.4999090909", "0.6667072569", "1.117728622"),
    ],
)
def test_anscombe(reference_data, dataset, coef, r2, rmse):
    frame = pd.read_csv(reference_data / "classic" / "anscombe.csv")
    found = fit("y ~ x", frame[frame.dataset == dataset]).to_dict()
    assert_as_printed(found, {"coef": coef, "r2": r2, "rmse": rmse})


@pytest.fixture
def nasty(reference_data, fit_json):
    """Wilkinson's Statistics Quiz (1985)."""
    return lambda formula: fit_json(reference_data / "classic" / "nasty.csv", formula)


def test_nasty_lines_fit_perfectly(nasty):
    assert nasty("BIG ~ X")["coef"] == pytest.approx([99999990, 1], rel=1e-14)
    assert nasty("X ~ X")["coef"] == pytest.approx([0, 1], abs=1e-14)
    names = "X", "BIG", "LITTLE", "HUGE", "TINY", "ROUND"
    for formula in (f"{left} ~ {right}" for left in names for right in names):
        assert nasty(formula)["r2"] == pytest.approx(1, abs=1e-12), formula


def test_nasty_polynomial(nasty):
    found = nasty("X ~ " + " + ".join(f"I(X^{power})" for power in range(2, 10)))
    ends = {"coef": np.array(found["coef"])[[0, 1, -1]]}
    assert_as_printed(ends, {"coef": "0.3534857624 1.142341142 -9.741119995e-07"})
    assert (found["df_resid"], found["se"]) == (0, [None] * 9)


def test_nasty_degenerate_fits(nasty):
    constant = nasty("ZERO ~ X")
    assert (constant["coef"], constant["r2"]) == ([0, 0], None)
    with pytest.raises(InputError, match=r"dependent columns: LITTLE.*BIG"):
        nasty("X ~ BIG + LITTLE")
    for formula in ("MISS ~ X", "X ~ MISS"):
        with pytest.raises(InputError, match="no usable row: 'MISS'"):
            nasty(formula)


@pytest.mark.parametrize("name", ["AtmWtAg", "SiRstv", *(f"SmLs0{k}" for k in (1, 2, 4, 5, 7, 8))])
def test_nist_anova(reference_data, fit_json, tmp_path, name):
    source = reference_data / "nist" / "anova" / f"{name}.dat"
    (tmp_path / "a.txt").write_text("\n".join(["group y", *source.read_text().split("\n")[60:]]))
    problem = read_problem(source)
    found = fit_json(tmp_path / "a.txt", "y ~ C(group)")["f"]
    exact = exact_ols(problem.design.X[0], problem.design.y[0]).f
    ours, reachable = certified_digits([found, exact], problem.certified["f"])
    assert ours >= reachable - 1

"""Scenarios that reproduce a regression course's printed figures. Its data is not ours to ship."""

import pytest

import fitgate

# Figures are text, so that each is held to the digits that the course prints.
FITS = {
    ("kang_nose", "nose_length ~ nose_width"): {
        "coef": "Intercept 27.893058 nose_width 2.701175",
        "se": "Intercept 54.2991 nose_width 0.2207",
        "t": "Intercept 0.514 nose_width 12.236",
        "p": "Intercept 0.61 nose_width 1.34e-15",
        "": "rmse 43.26288 sigma 44.26 r2 0.7768914 adj_r2 0.7717 f 149.7 f_p 1.342e-15 "
        "df_resid 43 coef.Intercept+250*coef.nose_width 703.1869",
    },
    ("shop_data", "sales ~ ."): {
        "coef": "Intercept -18.85941 sq_ft 16.20157 inv 0.17464 ads 11.52627 size_dist 13.58031 "
        "comp -5.31097",
        "se": "Intercept 30.15023 sq_ft 3.54444 inv 0.05761 ads 2.53210 size_dist 1.77046 "
        "comp 1.70543",
        "t": "Intercept -0.626 sq_ft 4.571 inv 3.032 ads 4.552 size_dist 7.671 comp -3.114",
        "p": "Intercept 0.538372 sq_ft 0.000166 inv 0.006347 ads 0.000174 size_dist 1.61e-07 "
        "comp 0.005249",
        "": "sigma 17.65 r2 0.9932 adj_r2 0.9916 f 611.6 df_resid 21 f_p<2.2e-16 1",
    },
    ("choco_data", "energy ~ ."): {
        "coef": "Intercept 1338.3333 protein 23.0019 fat 24.4662 size -0.8183",
        "se": "Intercept 40.0928 protein 3.6636 fat 1.6885 size 0.6035",
        "t": "Intercept 33.381 protein 6.279 fat 14.490 size -1.356",
        "p": "protein 6.97e-08 size 0.181",
        "": "sigma 52.2 r2 0.9019 adj_r2 0.8962 f 159.3 df_resid 52 f_p<2.2e-16 1 "
        "max(p.Intercept,p.fat)<2e-16 1",
    },
}
WORLD_BANK = {
    "line": "coef.Intercept 4.470e+01 coef.cgdp 7.578e-04 r2 0.3822067 test_rmse 17.41897 "
    "coef.Intercept+413*line.coef.cgdp 45.01204",
    "logged": "coef.Intercept -42.60 coef['log(cgdp)'] 11.37 r2 0.5787588 test_rmse 15.01911 "
    "test_rmse/logged.rmse 1.08308 coef.Intercept+log(413)*logged.coef['log(cgdp)'] 25.86759",
    "near": "test_rmse 16.10026",
}


def expectations(figures):
    for prefix, text in figures.items():
        for name, printed in zip(text.split()[::2], text.split()[1::2], strict=True):
            digits, _, exponent = printed.partition("e")
            last_place = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
            expression = f"{prefix}.{name}".lstrip(".")
            yield {"expect": expression, "equals": float(printed), "within": last_place / 2}


@pytest.mark.parametrize(("name", "formula"), FITS)
def test_a_full_fit(reference_data, name, formula):
    data = {"generator": "file", "path": str(reference_data / "course" / f"{name}.csv")}
    checks = [{"agrees": "all"}, *expectations(FITS[name, formula])]
    report = fitgate.run({"data": data, "model": formula, "checks": checks})
    report.assert_passed()
    assert "wrong" not in report.checks[0].message


def test_the_logarithm_beats_neighbours_which_beat_the_line(reference_data):
    train, test = (str(reference_data / f"course/world_bank_{x}.csv") for x in ("train", "test"))
    scenario = {
        "data": {"generator": "file", "path": train, "test": test},
        "models": {
            "line": "urb_pop ~ cgdp",
            "logged": "urb_pop ~ log(cgdp)",
            "near": {"formula": "urb_pop ~ cgdp", "k": 30},
        },
        "checks": [
            {"always": "logged.test_rmse < near.test_rmse < line.test_rmse"},
            {"agrees": "all"},
            *expectations(WORLD_BANK),
        ],
    }
    fitgate.run(scenario).assert_passed()

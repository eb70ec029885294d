"""For calibration.py: false claims that hinge on values which a sample seldom holds, and true
claims beside them that must still be decided."""

from typing import Any

Scenario = dict[str, Any]


def _columns(y: str, check: dict[str, Any], n: int = 20, **more: str) -> Scenario:
    data = {"generator": "columns", "n": n, "columns": {"x": "normal(0, 1)", **more, "y": y}}
    return {"data": data, "model": "y ~ x", "checks": [check]}


def _linear(check: dict[str, Any], **keys: Any) -> Scenario:
    return {"data": {"generator": "linear", "n": 20, **keys}, "checks": [check]}


def _jump(term: str, **more: str) -> Scenario:
    return _columns(f"x + normal(0, 1) + {term}", {"expect": "sigma^2", "below": 1.5}, **more)


# Beside each claim is the true value, where there is one.
FALSE_CLAIMS: dict[str, Scenario] = {
    "a rare jump": _jump("300 * bernoulli(0.0001)"),  # 10
    "lognormal(0, 2)": _columns("lognormal(0, 2)", {"expect": "data_var.y", "below": 2500}),  # 2926
    "t(2.5) noise": _linear(  # 1
        {"expect": "sigma^2", "below": 0.95}, noise={"distribution": "t", "df": 2.5}
    ),
    "a comparison in a far tail": _jump("where(normal(0, 1) > 4.2, 500, 0)"),  # 4.3
    "a narrow window": _jump("1000 * (0.5 < u < 0.50001)", u="uniform(0, 1)"),  # 11
    "a window in two steps": _jump(  # 11
        "where(u < 0.5, 0, where(u > 0.50001, 0, 1000))", u="uniform(0, 1)"
    ),
    "a window as a product": _jump("1000 * (u > 0.5) * (u < 0.50001)", u="uniform(0, 1)"),  # 11
    "a window across columns": _jump(  # 11
        "1000 * over * under", u="uniform(0, 1)", over="u > 0.5", under="u < 0.50001"
    ),
    "a narrow peak": _jump("1000 * max(0, 1 - abs(u - 0.5) * 1e5)", u="uniform(0, 1)"),  # 7.7
    "a window between two steps": _jump(  # 11
        "1000 * (floor(u + 0.5) - floor(u + 0.49999))", u="uniform(0, 1)"
    ),
    "nine common draws together": _jump("1000" + " * bernoulli(0.3)" * 9),  # 21
    "a rare draw twice in a row": _jump("1000 * b * lag(b, 1, 0)", b="bernoulli(0.003)"),  # 9.6
    "two rare draws together": _jump("1000 * bernoulli(0.003) * bernoulli(0.003)"),  # 10
    "a rare count": _jump("1000 * poisson(0.00001)"),  # 11
    "a rare group": _columns(  # 1
        "normal(0, 1) + by(row // 50, 1e5 * bernoulli(0.00001))",
        {"expect": "data_mean.y", "below": 0.5},
        n=100,
    ),
    "an SD with a rare jump": _columns(  # 2.2
        "normal(0, 1) + 1e4 * bernoulli(0.000001)", {"expect": "sd(data_mean.y)", "below": 0.5}
    ),
    "a trend with a rare jump": {  # The step is 1 − 9.
        **_columns(
            "normal(0, sqrt(1 + k)) + 300 * (1 - k) * bernoulli(0.0001)",
            {"trend": "data_var.y", "over": "k", "is": "increasing"},
        ),
        "params": {"k": 0},
        "sweep": {"k": [0, 1]},
    },
    "a Pareto tail": _columns(  # 6
        "uniform(0, 1)^(-1 / 1.2)", {"expect": "data_mean.y", "below": 5.8}
    ),
    "noise that grows as exp(2x)": _linear(  # e⁸ = 2981
        {"expect": "data_var.y", "below": 2500}, noise={"scale": "exp(2 * x)"}
    ),
    "a geometric random walk": _columns(  # 2799
        "exp(cumsum(normal(0, 1)))", {"expect": "data_mean.y", "below": 2400}
    ),
    "a rare branch in the figure": _linear(  # 11
        {"expect": "coef.x + 1e6 * (f_p < 0.00001)", "below": 2}, coef=0
    ),
    "a ratio with no mean": _linear(
        {"expect": "coef.x1 / coef.x2", "between": [-100, 100]}, coef=[1, 0.5]
    ),
    "a reciprocal slope": _linear({"expect": "1 / coef.x", "between": [0, 3]}),
    "a jump in one row": _jump("(row == 7) * 3000 * bernoulli(0.0001)"),  # 46
    "a denominator far from zero": _columns(
        "1 / normal(4.5, 1)", {"expect": "data_var.y", "below": 10}
    ),
    "a Cauchy mean": _columns("t(1)", {"expect": "data_mean.y", "between": [-1000, 1000]}),
}

_UNBIASED = {"expect": "coef.x", "equals": 1, "within": 0.05}
_VARIANCE = {"expect": "sigma^2", "equals": 1, "within": 0.1}
_SPREAD = {"expect": "sd(coef.x)", "equals": 17**-0.5, "within": 0.02}
_NOISE = {
    "normal": {},
    "t(5)": {"distribution": "t", "df": 5},
    "lognormal": {"distribution": "lognormal"},
}

TRUE_CLAIMS: dict[str, Scenario] = {
    **{
        f"{check['expect']} under {name} noise": _linear(check, noise=noise)
        for name, noise in _NOISE.items()
        for check in (_UNBIASED, _VARIANCE, _SPREAD)
    },
    "a dummy": _columns("x + normal(0, 1)", _UNBIASED, n=60, x="bernoulli(0.4)"),
    "contaminated noise": _columns("x + normal(0, where(bernoulli(0.02), 10, 1))", _UNBIASED),
    "a harmless rare branch": _columns("x + normal(0, 1) + 3 * (normal(0, 1) > 6)", _VARIANCE),
    "a jump too rare to matter": _jump("30000 * bernoulli(1e-12)"),
    "a hinge": _columns("x + normal(0, 1) + 3 * max(0, normal(0, 1) - 2.5)", _UNBIASED),
    "a rare interaction": _columns(
        "x + normal(0, 1) + 4 * bernoulli(0.1) * bernoulli(0.1) * normal(0, 1)", _UNBIASED
    ),
    "a ratio far from its pole": _linear(
        {"expect": "coef.x1 / coef.x2", "equals": 0.2, "within": 0.01}, coef=[1, 5]
    ),
    "a denominator that never reaches zero": _columns(
        "x + normal(0, 1) / sqrt(chisquare(30) / 30)", _UNBIASED
    ),
    "a guarded division": _columns(
        "x + normal(0, 1) + where(x > 0.1, 1 / x, where(x < -0.1, -1 / x, 0))", _UNBIASED
    ),
    "a bounded ratio": _linear(
        {"expect": "atan(coef.x1 / coef.x2)", "equals": 0, "within": 0.1}, coef=[0, 0]
    ),
    "a small mean p-value": _linear({"expect": "p.x", "below": 0.05}, n=50),
    "an odds ratio": _linear({"expect": "exp(coef.x)", "between": [2.7, 2.9]}),
    "a rare jump, allowed for": _jump("300 * bernoulli(0.0001)")
    | {"checks": [{"expect": "sigma^2", "between": [0.5, 30]}]},
}

"""Estimators for test_estimators.py, sound and faulty."""

from collections import namedtuple

import numpy as np

Pair = namedtuple("Pair", "low high")


def slope(data):
    x, y = data["x"].to_numpy(), data["y"].to_numpy()
    x, y = x - x.mean(), y - y.mean()
    coef, df = x @ y / (x @ x), len(x) - 2
    se = np.sqrt(np.sum((y - coef * x) ** 2) / df / (x @ x))
    return {"coef": {"x": coef}, "se": {"x": se}, "df_resid": df}


def slopes(data):
    x, y = data["x"], data["y"]
    x -= x.mean(axis=1, keepdims=True)
    y -= y.mean(axis=1, keepdims=True)
    coef, df = np.vecdot(x, y) / np.vecdot(x, x), x.shape[1] - 2
    se = np.sqrt(np.sum((y - coef[:, None] * x) ** 2, axis=1) / df / np.vecdot(x, x))
    return {"coef": {"x": coef}, "se": {"x": se}, "df_resid": df}


def fitted(data):
    import statsmodels.api as sm

    return sm.OLS(data["y"], sm.add_constant(data[["x"]])).fit()


def describe(data, test, scale=1):
    found = {
        "rows": scale * len(data),
        "new": len(test),
        "gaps": data["y"].isna().sum(),
        "labels": data["g"].nunique(),
        "means": data[["x"]].mean(),
        "range": Pair(data.index[0], data.index[-1]),
        "clean": data.index.name is None and "added" not in data,
    }
    data["added"], data.index.name = 1, "spoilt"
    return found


def draws(data, rng):
    return {"drawn": rng.normal(), "first": data["y"][0]}


def rarely(data):
    return np.random.random() < 0.02  # noqa: NPY002


def _on_some(answer):
    return lambda data: answer() if data["y"].to_numpy()[0] > 2 else {"a": 0.0, "b": 1.0}


renames = _on_some(lambda: {"a": 0.0, "c": 1.0})
text = _on_some(lambda: {"a": 0.0, "b": "n/a"})
nothing = _on_some(lambda: None)
raises = _on_some(lambda: 1 / 0)
undefined = _on_some(lambda: {"a": np.nan, "b": 1.0})


def raises_vectorised(data):
    if (data["y"][:, 0] > 2).any():
        raise ZeroDivisionError
    return {"a": 0 * data["y"][:, 0]}


def lacks_axis(data):
    return {"a": data["y"].mean()}


def fragile_line(xs, ys):
    if ys[0] > 1:
        raise ValueError("too high")
    return np.polyfit(xs, ys, 1)


def least_norm(X, y):
    return np.linalg.lstsq(np.c_[np.ones(len(y)), X], y)[0]


def noisy_line(xs, ys):
    return np.polyfit(xs, ys, 1) + 5 * (np.random.random() < 0.1) + np.random.normal(0, 1e-3)  # noqa: NPY002


def rarely_wrong_line(xs, ys):
    return np.polyfit(xs, ys, 1) + 5 * (np.random.random() < 0.01)  # noqa: NPY002

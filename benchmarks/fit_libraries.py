"""Print the table of penalised fits and GLMs in docs/libraries.md.

Each counterexample is solved again in mpmath, by code that shares nothing with the referee but
the point from which Newton's method starts.
"""

from collections.abc import Mapping
from itertools import product
from typing import Any

import mpmath as mp
import numpy as np

import fitgate
from fitgate.kinds.registry import KINDS
from fitgate.oracle.counterexample import load_case
from libraries import EXAMPLES

_SKLEARN, _PYTHON, _R = "sklearn.linear_model", EXAMPLES / "glms.py", EXAMPLES / "glm.R"
SUBJECTS = {
    "scikit-learn `Ridge`": (f"{_SKLEARN}:Ridge", "ridge", {}),
    "scikit-learn `Lasso`": (f"{_SKLEARN}:Lasso", "lasso", {}),
    "scikit-learn `ElasticNet`": (f"{_SKLEARN}:ElasticNet", "elastic_net", {}),
    "scikit-learn `LogisticRegression(C=inf)`": (
        f"{_SKLEARN}:LogisticRegression",
        "logistic",
        {"C": np.inf},
    ),
    "scikit-learn `PoissonRegressor(alpha=0)`": (
        f"{_SKLEARN}:PoissonRegressor",
        "poisson",
        {"alpha": 0},
    ),
    "statsmodels `GLM`, binomial": (f"{_PYTHON}:glm_binomial", "logistic", {}),
    "statsmodels `GLM`, Poisson": (f"{_PYTHON}:glm_poisson", "poisson", {}),
    "statsmodels `Logit`": (f"{_PYTHON}:logit", "logistic", {}),
    "statsmodels `Poisson`": (f"{_PYTHON}:poisson", "poisson", {}),
    "R `glm`, binomial": (f"{_R}:logistic", "logistic", {}),
    "R `glm`, Poisson": (f"{_R}:counts", "poisson", {}),
}
mp.mp.dps = 80
_exact = np.vectorize(mp.mpf, otypes=[object])


def _solve(matrix: Any, vector: Any) -> Any:
    return np.array(list(mp.lu_solve(mp.matrix(matrix.tolist()), mp.matrix(vector.tolist()))))


def _glm(kind: str, X: Any, y: Any, weights: Any, offset: Any, start: Any) -> dict[str, Any]:
    """The likelihood is concave, so Newton's method can settle nowhere but at its maximum."""
    coef, log = start, np.vectorize(mp.log)
    for _ in range(6):
        odds = np.vectorize(mp.exp)(X @ coef + offset)
        mean = odds / (1 + odds) if kind == "logistic" else odds
        information = X.T * (weights * (mean / (1 + odds) if kind == "logistic" else mean)) @ X
        coef = coef + _solve(information, X.T @ (weights * (y - mean)))
    if kind == "logistic":
        loglik, best = weights @ log(np.where(y == 1, mean, 1 - mean)), 0
    else:
        factorials = np.vectorize(mp.loggamma)(y + 1)
        loglik = weights @ (y * log(mean) - mean - factorials)
        best = weights @ (y * log(np.maximum(y, 1)) - y - factorials)
    se = [mp.sqrt(_solve(information, unit)[j]) for j, unit in enumerate(np.eye(len(coef)))]
    return {"coef": coef, "se": se, "loglik": loglik, "deviance": 2 * (best - loglik)}


def _elastic_net(X: Any, y: Any, weights: Any, penalised: Any, data: Mapping[str, Any]) -> Any:
    """The best of the stationary points for every pattern of signs."""
    l1, l2 = (data["alpha"] * s * penalised for s in (data["l1_ratio"], 1 - data["l1_ratio"]))
    share, candidates = weights / weights.sum(), []
    products, targets = X.T * share @ X + np.diag(l2), X.T @ (share * y)
    for signs in product(*((-1, 0, 1) if each else (1,) for each in penalised)):
        on, coef = np.flatnonzero(signs), _exact(np.zeros(len(signs)))
        try:
            if len(on):
                coef[on] = _solve(products[np.ix_(on, on)], (targets - l1 * signs)[on])
        except ZeroDivisionError, TypeError:
            continue
        candidates.append(coef)
    return min(candidates, key=lambda b: b @ products @ b / 2 - targets @ b + l1 @ np.abs(b))


def is_confirmed(kind: str, document: Mapping[str, Any]) -> bool:
    """Whether mpmath finds the saved right answer, and not the subject's."""
    data, right = document["data"], document["right"]
    X, y, first = _exact(data["X"]), _exact(data["y"]), int(data.get("intercept", True))
    X = np.insert(X, 0, mp.mpf(1), axis=1) if first else X
    weights = _exact(data.get("weights", np.ones(len(y))))
    if kind in ("logistic", "poisson"):
        offset = _exact(data.get("offset", np.zeros(len(y))))
        start = _exact(load_case(document, KINDS[kind], None).referee.right("coef")[0])
        found = _glm(kind, X, y, weights, offset, start)
    else:
        penalised = (np.arange(X.shape[1]) >= first).astype(int)
        found = {"coef": _elastic_net(X, y, weights, penalised, data)}
    if not right:
        # The subject raised an error, so there is only the existence of an answer to confirm.
        return bool(np.isfinite(np.array(found["coef"], float)).all())
    (name,) = right
    value = np.array(found[name], float)
    got = np.array(document["got"].get(name, np.nan), float)
    return np.allclose(value, right[name], 1e-9, 1e-18) and not np.allclose(value, got, 1e-7, 0)


def row(name: str, subject: str, kind: str, args: Mapping[str, Any]) -> str:
    basic, real = (
        fitgate.check(subject, kind, level=level, args=args, jobs=1) for level in ("basic", "real")
    )
    failed = [check for check in real.checks if check.status == "fail"]
    families: dict[str, dict[str, None]] = {}
    for check in failed:
        families.setdefault(check.cause or "no cause named", {})[check.id.split("/")[0]] = None
    causes = "; ".join(f"**{cause}**: {', '.join(found)}" for cause, found in families.items())
    saved = [check.counterexample.document for check in failed if not check.like]
    confirmed = f"{sum(is_confirmed(kind, each) for each in saved)} of {len(saved)}"
    return f"| {name} | {basic.verdict} | {real.verdict} | {causes} | {confirmed} |"


if __name__ == "__main__":
    print("| subject | basic | real | what fails at `real` | confirmed |\n|---|---|---|---|---|")
    for name, how in SUBJECTS.items():
        print(row(name, *how), flush=True)

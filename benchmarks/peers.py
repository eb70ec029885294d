"""The same study, the mean R² and slope of simulated fits, as each peer's users would write it."""

import subprocess

import numpy as np

_R_LOOP = """
n <- %d; p <- %d; replicates <- %d; r2 <- slope <- numeric(replicates)
seconds <- system.time(for (i in seq_len(replicates)) {
  X <- matrix(rnorm(n * p), n); y <- rowSums(X) + rnorm(n)
  fit <- .lm.fit(cbind(1, X), y)
  r2[i] <- 1 - sum(fit$residuals^2) / sum((y - sum(y) / n)^2); slope[i] <- fit$coefficients[2]
})[["elapsed"]]
cat(seconds)
"""


def draw_only(n: int, p: int, replicates: int) -> None:
    """In pieces that stay in cache, which is the fastest way to get the numbers."""
    rng, piece = np.random.default_rng(0), np.empty(100_000)
    for _ in range(n * (p + 1) * replicates // len(piece)):
        rng.standard_normal(out=piece)


def all_at_once(n: int, p: int, replicates: int) -> tuple[float, float]:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((replicates, n, p))
    y = X @ np.ones(p) + rng.standard_normal((replicates, n))
    X -= np.einsum("rnp->rp", X)[:, None] / n
    y -= y.mean(axis=1, keepdims=True)
    xy = X.mT @ y[:, :, None]
    slopes = np.linalg.solve(X.mT @ X, xy) if p > 1 else xy / (X.mT @ X)
    r2 = (slopes * xy).sum(axis=(1, 2)) / np.vecdot(y, y)
    return float(r2.mean()), float(slopes[:, 0].mean())


def statsmodels_loop(n: int, p: int, replicates: int) -> tuple[float, float]:
    import statsmodels.api as sm

    rng, r2, slope = np.random.default_rng(0), 0.0, 0.0
    for _ in range(replicates):
        X = rng.standard_normal((n, p))
        fit = sm.OLS(X.sum(axis=1) + rng.standard_normal(n), with_ones(X)).fit()
        r2, slope = r2 + fit.rsquared, slope + fit.params[1]
    return r2 / replicates, slope / replicates


def r_loop_seconds(n: int, p: int, replicates: int) -> float:
    """Of the loop alone, as R times it."""
    return float(subprocess.check_output(["Rscript", "-e", _R_LOOP % (n, p, replicates)]))


def with_ones(*columns: np.ndarray) -> np.ndarray:
    """Several times faster than statsmodels' add_constant."""
    return np.column_stack([np.ones(len(columns[0])), *columns])

"""Penalised regressions and generalised linear models, each with one fault, written blind."""

import numpy as np
from scipy import special, stats


def _data(X, y, weights=None):
    X, y = np.array(X, dtype=float), np.array(y, dtype=float)
    w = np.ones(len(y)) if weights is None else np.array(weights, dtype=float)
    if not len(X) == len(y) == len(w):
        raise ValueError("lengths differ")
    if not (np.isfinite(X).all() and np.isfinite(y).all()):
        raise ValueError("values must be finite")
    return X.reshape(len(y), -1), y, w


def _centre(X, y, w):
    mx, my = np.average(X, axis=0, weights=w), np.average(y, weights=w)
    root = np.sqrt(w)
    return (X - mx) * root[:, None], (y - my) * root, mx, my


def _ridge(Z, r, alpha):
    k = Z.shape[1]
    Q, R = np.linalg.qr(np.vstack([Z, np.sqrt(alpha) * np.eye(k)]))
    return np.linalg.solve(R, Q.T @ np.r_[r, np.zeros(k)])


def _soft(z, cut):
    return np.sign(z) * max(abs(z) - cut, 0.0)


def _descend(Z, r, total, l1, l2, shrink=_soft, sweeps=20000):
    G, c = Z.T @ Z / total, Z.T @ r / total
    b = np.zeros(len(c))
    for _ in range(sweeps):
        old = b.copy()
        for j in np.flatnonzero(np.diag(G)):
            b[j] = shrink(c[j] - G[j] @ b + G[j, j] * b[j], l1) / (G[j, j] + l2)
        if (np.abs(b - old) <= 1e-12 * np.abs(b)).all():
            break
    return b


def _binomial(eta):
    mu = special.expit(eta)
    return mu, mu * special.expit(-eta)


def _counts(eta):
    mu = np.exp(eta)
    return mu, mu


def _newton(X, y, w, family, offset=0.0, penalty=0.0):
    """Return the coefficients, their covariance and the fitted means."""
    centre, scale = X.mean(axis=0), X.std(axis=0)
    A = np.column_stack([np.ones(len(y)), (X - centre) / scale])
    back = np.diag(np.r_[1.0, 1 / scale])
    back[0, 1:] = -centre / scale
    P = np.diag(np.r_[0.0, penalty / scale**2])
    b = np.zeros(A.shape[1])
    if family is _counts:
        b[0] = np.log(w @ y / np.sum(w * np.exp(offset)))
    for _ in range(200):
        mu, v = family(A @ b + offset)
        H = A.T @ (A * (w * v)[:, None]) + P
        step = np.linalg.solve(H, A.T @ (w * (y - mu)) - P @ b)
        b += step / max(1.0, np.abs(A @ step).max() / 4)
        if np.abs(step).max() < 1e-10:
            return back @ b, back @ np.linalg.inv(H) @ back.T, mu
    raise ArithmeticError("did not converge")


def ridge_with_bias_column(X, y, alpha=1.0):
    """The intercept is penalised."""
    X, y, _ = _data(X, y)
    return _ridge(np.column_stack([np.ones(len(y)), X]), y, alpha)


def ridge_by_svd(X, y, alpha=1.0):
    """alpha is squared, which is right only at 0 and 1."""
    Z, r, mx, my = _centre(*_data(X, y))
    U, s, Vt = np.linalg.svd(Z, full_matrices=False)
    b = Vt.T @ (s / (s**2 + alpha**2) * (U.T @ r))
    return np.r_[my - mx @ b, b]


def ridge_weighted(X, y, alpha=1.0, sample_weight=None):
    """Rescaling the weights to mean 1 changes the penalty's strength."""
    X, y, w = _data(X, y, sample_weight)
    Z, r, mx, my = _centre(X, y, w / w.mean())
    b = _ridge(Z, r, alpha)
    return np.r_[my - mx @ b, b]


def ridge_standardised(X, y, alpha=1.0):
    """The penalty falls on standardised coefficients."""
    Z, r, mx, my = _centre(*_data(X, y))
    scale = Z.std(axis=0)
    scale[scale == 0] = 1
    b = _ridge(Z / scale, r, alpha) / scale
    return np.r_[my - mx @ b, b]


def lasso_quick(X, y, alpha=1.0):
    """It stops silently after 25 sweeps, too few for correlated columns."""
    Z, r, mx, my = _centre(*_data(X, y))
    b = _descend(Z, r, len(r), alpha, 0.0, sweeps=25)
    return np.r_[my - mx @ b, b]


def lasso_thresholded(X, y, alpha=1.0):
    """Negative coefficients are pushed away from zero."""
    Z, r, mx, my = _centre(*_data(X, y))
    b = _descend(Z, r, len(r), alpha, 0.0, shrink=lambda z, cut: z - cut if abs(z) > cut else 0.0)
    return np.r_[my - mx @ b, b]


def lasso_pruned(X, y, alpha=1.0):
    """Coefficients under 1e-4 are zeroed whatever their units."""
    Z, r, mx, my = _centre(*_data(X, y))
    b = _descend(Z, r, len(r), alpha, 0.0)
    b[np.abs(b) < 1e-4] = 0.0
    return np.r_[my - mx @ b, b]


def elastic_net_mixed(X, y, alpha=1.0, l1_ratio=0.5):
    """The L1 and L2 shares are swapped."""
    Z, r, mx, my = _centre(*_data(X, y))
    b = _descend(Z, r, len(r), alpha * (1 - l1_ratio), alpha * l1_ratio)
    return np.r_[my - mx @ b, b]


def elastic_net_gradient(X, y, alpha=1.0, l1_ratio=0.5):
    """The L2 penalty is twice as strong as it should be."""
    Z, r, mx, my = _centre(*_data(X, y))
    b = _descend(Z, r, len(r), alpha * l1_ratio, 2 * alpha * (1 - l1_ratio))
    return np.r_[my - mx @ b, b]


def elastic_net_weighted(X, y, alpha=1.0, l1_ratio=0.5, weights=None):
    """The loss is divided by n, not by the weights' sum."""
    X, y, w = _data(X, y, weights)
    Z, r, mx, my = _centre(X, y, w)
    b = _descend(Z, r, len(y), alpha * l1_ratio, alpha * (1 - l1_ratio))
    return np.r_[my - mx @ b, b]


def logistic_stabilised(X, y):
    """A hidden ridge penalty of 1e-3 shrinks the slopes."""
    return _newton(*_data(X, y), _binomial, penalty=1e-3)[0]


def logistic_summary(X, y):
    """P-values come from Student's t instead of the normal."""
    X, y, w = _data(X, y)
    coef, cov, _ = _newton(X, y, w, _binomial)
    se = np.sqrt(np.diag(cov))
    z = coef / se
    return {"coef": coef, "se": se, "t": z, "p": 2 * stats.t.sf(np.abs(z), len(y) - len(coef))}


def logistic_weighted(X, y, weights=None):
    """The log-likelihood ignores the weights."""
    X, y, w = _data(X, y, weights)
    coef, _, mu = _newton(X, y, w, _binomial)
    return {"coef": coef, "loglik": np.log(np.where(y == 1, mu, 1 - mu)).sum()}


def logistic_clipped(X, y):
    """Probabilities clipped at 1e-4 bias fits with strong effects."""

    def family(eta):
        mu = np.clip(special.expit(eta), 1e-4, 1 - 1e-4)
        return mu, mu * (1 - mu)

    return _newton(*_data(X, y), family)[0]


def poisson_rates(X, y, offset=None):
    """It fits unweighted rates instead of using the offset."""
    X, y, w = _data(X, y)
    exposure = np.ones(len(y)) if offset is None else np.exp(np.array(offset, dtype=float))
    return _newton(X, y / exposure, w, _counts)[0]


def poisson_with_deviance(X, y):
    """Zero counts are left out of the deviance."""
    X, y, w = _data(X, y)
    coef, _, mu = _newton(X, y, w, _counts)
    seen = y > 0
    y, mu = y[seen], mu[seen]
    return {"coef": coef, "deviance": 2 * np.sum(y * np.log(y / mu) - (y - mu))}


def poisson_summary(X, y):
    """Standard errors use an estimated dispersion instead of 1."""
    X, y, w = _data(X, y)
    coef, cov, mu = _newton(X, y, w, _counts)
    scale = np.sum((y - mu) ** 2 / mu) / (len(y) - len(coef))
    return {"coef": coef, "se": np.sqrt(scale * np.diag(cov))}


CASES = {
    "ridge_with_bias_column": ("ridge", "penalised-intercept"),
    "ridge_by_svd": ("ridge", "penalty-scale"),
    "ridge_weighted": ("ridge", "weights"),
    "ridge_standardised": ("ridge", "penalty-scale"),
    "lasso_quick": ("lasso", "convergence"),
    "lasso_thresholded": ("lasso", ""),
    "lasso_pruned": ("lasso", "conditioning"),
    "elastic_net_mixed": ("elastic_net", "penalty-scale"),
    "elastic_net_gradient": ("elastic_net", "penalty-scale"),
    "elastic_net_weighted": ("elastic_net", "weights"),
    "logistic_stabilised": ("logistic", "regularisation"),
    "logistic_summary": ("logistic", "wrong-distribution"),
    "logistic_weighted": ("logistic", "weights"),
    "logistic_clipped": ("logistic", "clipping"),
    "poisson_rates": ("poisson", "offset"),
    "poisson_with_deviance": ("poisson", "likelihood"),
    "poisson_summary": ("poisson", "dispersion"),
}

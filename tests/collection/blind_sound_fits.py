"""Carefully written penalised regressions and generalised linear models."""

import numpy as np
from scipy import linalg, special


def _data(X, y, weights=None, offset=None):
    """Return float copies of the rows whose weight is positive."""
    X, y = np.array(X, dtype=float), np.array(y, dtype=float)
    if X.ndim == 1:
        X = X[:, None]
    n = len(X)
    w = np.ones(n) if weights is None else np.array(weights, dtype=float)
    offset = np.zeros(n) if offset is None else np.array(offset, dtype=float)
    if X.ndim != 2 or not y.shape == w.shape == offset.shape == (n,):
        raise ValueError("expected one outcome, weight and offset per row")
    if not all(np.isfinite(a).all() for a in (X, y, w, offset)):
        raise ValueError("values must be finite")
    if (w < 0).any() or not w.any():
        raise ValueError("weights must be non-negative and not all zero")
    return X[w > 0], y[w > 0], w[w > 0], offset[w > 0]


def _centre(a, w):
    anchor = a[np.argmax(w)]
    rest = np.average(a - anchor, axis=0, weights=w)
    return a - anchor - rest, anchor + rest


def _penalised_problem(X, y, w, l2):
    """Return the centred, augmented system with unit columns, and a map back from it."""
    if l2 < 0:
        raise ValueError("the penalty must not be negative")
    (Z, mx), (r, my) = _centre(X, w), _centre(y, w)
    root, k = np.sqrt(w), X.shape[1]
    A = np.vstack([Z * root[:, None], np.sqrt(l2) * np.eye(k)])
    scale = np.linalg.norm(A, axis=0)
    scale[scale == 0] = 1

    def restore(u):
        return np.r_[my - mx @ (u / scale), u / scale]

    return A / scale, np.r_[r * root, np.zeros(k)], scale, restore


def ridge_qr(X, y, alpha=1.0, weights=None):
    X, y, w, _ = _data(X, y, weights)
    A, r, _, restore = _penalised_problem(X, y, w, alpha)
    Q, R = np.linalg.qr(A)
    if np.abs(np.diag(R)).min() < 1e-13:
        raise ValueError("the columns are dependent")
    u = linalg.solve_triangular(R, Q.T @ r)
    # One refinement recovers the digits lost when the penalty dwarfs the data.
    return restore(u + linalg.cho_solve((R, False), A.T @ (r - A @ u)))


def _on_face(A, r, cut, signs):
    """Minimise with the signs held fixed; a sign of zero pins its coefficient."""
    u, on = np.zeros(len(signs)), signs != 0
    if on.any():
        Q, R = np.linalg.qr(A[:, on])
        pull = linalg.solve_triangular(R, (cut * signs)[on], trans="T")
        u[on] = linalg.solve_triangular(R, Q.T @ r - pull)
        u[on] += linalg.cho_solve((R, False), (A.T @ (r - A @ u) - cut * signs)[on])
    return u


def lasso_active_set(X, y, alpha=1.0):
    if alpha < 0:
        raise ValueError("alpha must not be negative")
    X, y, w, _ = _data(X, y)
    A, r, scale, restore = _penalised_problem(X, y, w / w.sum(), 0.0)
    cut, u = alpha / scale, np.zeros(len(scale))
    slack = 1e-14 * np.linalg.norm(r)
    for _ in range(100 * len(u) + 100):
        gradient, signs = A.T @ (r - A @ u), np.sign(u)
        excess = np.where(u == 0, np.abs(gradient) - cut, -np.inf)
        j = np.argmax(excess)
        if excess[j] <= slack * (1 + np.abs(u).sum() / (np.linalg.norm(r) or 1)):
            return restore(u)
        on = signs != 0
        signs[j] = np.sign(gradient[j])
        mix = np.linalg.lstsq(A[:, on], A[:, j], rcond=None)[0]
        if np.linalg.norm(A[:, j] - A[:, on] @ mix) < 1e-12:
            # The new column is spanned by the active ones, so it replaces one of them.
            direction = np.zeros(len(u))
            direction[on], direction[j] = -signs[j] * mix, signs[j]
            if not (direction * u < 0).any():
                raise ValueError("the columns are dependent")
            u, signs = _until_zero(u, direction, direction * u < 0)
        while True:
            target = _on_face(A, r, cut, signs)
            flipped = target * signs < 0
            if not flipped.any():
                break
            u, signs = _until_zero(u, target - u, flipped)
        u = target
    raise ArithmeticError("did not converge")


def _until_zero(u, direction, candidates):
    """Move along a direction until the first of the candidates reaches zero."""
    index = np.flatnonzero(candidates)
    steps = -u[index] / direction[index]
    u = u + steps.min() * direction
    u[index[np.argmin(steps)]] = 0.0
    return u, np.sign(u)


def elastic_net_descent(X, y, alpha=1.0, l1_ratio=0.5, sample_weight=None):
    """Coordinate descent, finished by an exact solve once the signs are right."""
    if alpha < 0 or not 0 <= l1_ratio <= 1:
        raise ValueError("the penalty is out of range")
    X, y, w, _ = _data(X, y, sample_weight)
    A, r, scale, restore = _penalised_problem(X, y, w / w.sum(), alpha * (1 - l1_ratio))
    cut, u = alpha * l1_ratio / scale, np.zeros(len(scale))
    G, c = A.T @ A, A.T @ r
    for _ in range(2000):
        for j in range(len(u)):
            z = c[j] - G[j] @ u + u[j]
            u[j] = np.sign(z) * max(abs(z) - cut[j], 0.0)
        if u.any() and np.linalg.cond(A[:, u != 0]) > 1e13:
            continue
        signs = np.sign(u)
        while True:
            target = _on_face(A, r, cut, signs)
            flipped = target * signs < 0
            if not flipped.any():
                break
            u, signs = _until_zero(u, target - u, flipped)
        u = target
        slack = 1e-14 * (np.linalg.norm(r) + np.abs(u).sum())
        if (np.abs(A.T @ (r - A @ u)) <= cut + slack)[u == 0].all():
            return restore(u)
    raise ArithmeticError("did not converge")


def _basis(X, w):
    """Return a design that is orthonormal under w, and the map back to coefficients."""
    Z, centre = _centre(X, w)
    A = np.column_stack([np.ones(len(X)), Z])
    R = np.linalg.qr(A * np.sqrt(w / w.sum())[:, None], mode="r")
    scale = np.linalg.norm(R, axis=0)
    if len(R) < A.shape[1] or not scale.all() or np.linalg.cond(R / scale) > 1e12:
        raise ValueError("the columns are dependent")
    inverse = linalg.solve_triangular(R, np.eye(len(R)))
    shift = np.eye(len(R))
    shift[0, 1:] = -centre
    return A @ inverse, shift @ inverse


def _wald(coef, se):
    half = special.ndtri(0.975) * se
    z = coef / se
    return {
        "coef": coef,
        "se": se,
        "t": z,
        "p": 2 * special.ndtr(-np.abs(z)),
        "ci_low": coef - half,
        "ci_high": coef + half,
    }


def _damped(loss, b, step):
    limit = loss(b) + 1e-9 * abs(loss(b))
    for _ in range(60):
        if loss(b + step) <= limit:
            return b + step
        step = step / 2
    raise ArithmeticError("no step improves the fit")


def logistic_newton(X, y, weights=None):
    X, y, w, _ = _data(X, y, weights)
    if not np.isin(y, (0, 1)).all():
        raise ValueError("y must be 0 or 1")
    A, back = _basis(X, w)
    side, b = 2 * y - 1, np.zeros(A.shape[1])

    def loss(b):
        return w @ np.logaddexp(0, -side * (A @ b))

    for _ in range(100):
        margin = side * (A @ b)
        miss = special.expit(-margin)
        H = A.T @ (A * (w * miss * special.expit(margin))[:, None])
        if np.linalg.cond(H) > 1e14:
            break
        step = np.linalg.solve(H, A.T @ (w * side * miss))
        b = _damped(loss, b, step)
        if np.abs(step).max() <= 1e-10 * max(1.0, np.abs(b).max()):
            root = linalg.solve_triangular(np.linalg.cholesky(H), back.T, lower=True)
            fit = _wald(back @ b, np.linalg.norm(root, axis=0))
            return fit | {"loglik": -loss(b), "deviance": 2 * loss(b)}
    raise ArithmeticError("no finite maximum was found")


def poisson_irls(X, y, weights=None, offset=None):
    X, y, w, offset = _data(X, y, weights, offset)
    if (y < 0).any() or not y.any():
        raise ValueError("y must be counts, not all zero")
    A, back = _basis(X, w)
    log_y = np.log(np.where(y > 0, y, 1.0))

    def deviance(b):
        gap = A @ b + offset - log_y
        with np.errstate(over="ignore", invalid="ignore"):
            return 2 * w @ np.where(y > 0, y * (np.expm1(gap) - gap), np.exp(gap))

    root = np.sqrt(w * (y + 0.5))
    b = np.linalg.lstsq(A * root[:, None], root * (np.log(y + 0.5) - offset), rcond=None)[0]
    for _ in range(200):
        mu = np.exp(A @ b + offset)
        R = np.linalg.qr(A * np.sqrt(w * mu)[:, None], mode="r")
        if np.linalg.cond(R) > 1e7:
            break
        step = linalg.cho_solve((R, False), A.T @ (w * (y - mu)))
        if np.abs(step).max() <= 1e-10:
            b = b + step
            se = np.linalg.norm(linalg.solve_triangular(R, back.T, trans="T"), axis=0)
            saturated = w @ (y * log_y - y - special.gammaln(y + 1))
            fit = _wald(back @ b, se)
            return fit | {"deviance": deviance(b), "loglik": saturated - deviance(b) / 2}
        b = b + step if np.abs(A @ step).max() < 0.1 else _damped(deviance, b, step)
    raise ArithmeticError("no finite maximum was found")


CASES = {
    "ridge_qr": ("ridge", None),
    "lasso_active_set": ("lasso", None),
    "elastic_net_descent": ("elastic_net", None),
    "logistic_newton": ("logistic", None),
    "poisson_irls": ("poisson", None),
}

"""Definitions as a user would write them, each with a careful version and a faulty one."""

import numpy as np
from scipy import special, stats

import fitgate


def centred(x):
    """Without the rounding of a mean far from zero, and exactly zero for a constant."""
    shifted = np.asarray(x, float) - np.asarray(x, float)[0]
    return shifted - shifted.mean(axis=0)


def paired(*arrays):
    arrays = [np.asarray(array, float) for array in arrays]
    if len({array.shape for array in arrays}) > 1 or not np.isfinite(arrays).all():
        raise ValueError("the arrays must be finite, and of one shape")
    return arrays


def skewness(x):
    z = (x - x.mean()) / x.std()
    return np.mean(z**3)


def skewness_careful(x):
    return stats.skew(centred(x))


def skewness_faulty(x):
    (x,) = paired(x)
    m = x.mean()
    return (np.mean(x**3) - 3 * m * x.var() - m**3) / x.std() ** 3


def kurtosis(x):
    n = len(x)
    m = 1 / n * sum(x)
    return (1 / n * sum((x - m) ** 4)) / (1 / n * sum((x - m) ** 2)) ** 2 - 3


def kurtosis_careful(x):
    return stats.kurtosis(centred(x))


def kurtosis_faulty(x):
    return stats.kurtosis(centred(x), bias=False)


@fitgate.definition(x="positive")
def gini(x):
    return np.abs(x[:, None] - x[None, :]).mean() / (2 * x.mean())


def gini_careful(x):
    x = np.sort(*paired(x))
    below = np.arange(1.0, len(x))
    return np.diff(x) @ (below * below[::-1]) / (len(x) * x.sum())


def gini_faulty(x):
    x = np.sort(*paired(x))
    return 1 - 2 * np.cumsum(x).sum() / (len(x) * x.sum())


def pinball(y_true, y_pred, tau=0.9):
    e = y_true - y_pred
    return np.mean(np.maximum(tau * e, (tau - 1) * e))


def pinball_careful(y_true, y_pred, tau):
    e = np.subtract(*paired(y_true, y_pred))
    return np.mean(e * (tau - (e < 0)))


def pinball_faulty(y_true, y_pred, tau):
    return pinball_careful(y_pred, y_true, tau)


def logsumexp(x):
    return np.log(np.sum(np.exp(x)))


def logsumexp_careful(x):
    return special.logsumexp(*paired(x))


def logsumexp_faulty(x):
    return logsumexp(*paired(x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def softmax_careful(x):
    return special.softmax(*paired(x))


def softmax_faulty(x):
    (x,) = paired(x)
    return softmax(x - x.mean())


def ranks(x):
    return np.array([np.sum(x < v) + (np.sum(x == v) + 1) / 2 for v in x])


def spearman(x, y):
    return np.corrcoef(ranks(x), ranks(y))[0, 1]


def spearman_careful(x, y):
    return stats.spearmanr(*paired(x, y)).statistic


def spearman_faulty(x, y):
    return np.corrcoef([stats.rankdata(a, "ordinal") for a in paired(x, y)])[0, 1]


def kendall(x, y):
    n = len(x)
    pairs = ((i, j) for i in range(n) for j in range(i))
    total = sum(np.sign(x[i] - x[j]) * np.sign(y[i] - y[j]) for i, j in pairs)
    return total / (n * (n - 1) / 2)


def kendall_careful(x, y):
    a, b = (np.sign(np.subtract.outer(v, v)) for v in paired(x, y))
    return (a * b).sum() / (len(a) * (len(a) - 1))


def kendall_faulty(x, y):
    return stats.kendalltau(*paired(x, y)).statistic


def weighted_median(x, weights):
    order = np.argsort(x)
    shares = np.cumsum(weights[order]) / np.sum(weights)
    return x[order][np.searchsorted(shares, 0.5)]


def weighted_median_careful(x, weights=None, side="left"):
    x, weights = paired(x, np.ones(np.shape(x)) if weights is None else weights)
    order = np.argsort(x)
    running = np.cumsum(weights[order])
    return x[order][np.searchsorted(running, running[-1] / 2, side)]


def weighted_median_faulty(x, weights=None):
    return weighted_median_careful(x, weights, "right")


def covariance_matrix(X, y):
    return np.cov(np.column_stack([X, y]), rowvar=False)


def covariance_matrix_careful(X, y):
    return np.cov(centred(np.column_stack([X, y])).T)


def covariance_matrix_faulty(X, y):
    Z = np.column_stack([X, y]).astype(float)
    return (Z.T @ Z - len(Z) * np.outer(Z.mean(0), Z.mean(0))) / (len(Z) - 1)


def ridge(X, y, alpha=2.0):
    A = np.column_stack([np.ones(len(y)), X])
    penalty = alpha * np.eye(A.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(A.T @ A + penalty, A.T @ y)


def ridge_careful(X, y, alpha):
    X, y = np.asarray(X, float), np.ravel(y).astype(float)
    p = X.shape[1]
    q, r = np.linalg.qr(np.vstack([centred(X), alpha**0.5 * np.eye(p)]))
    slopes = np.linalg.solve(r, q[:-p].T @ centred(y))
    return np.r_[y.mean() - X.mean(0) @ slopes, slopes]


def ridge_faulty(X, y, alpha):
    return ridge_careful(X, y, alpha * len(y))


def huber(y_true, y_pred, delta=1.0):
    e = np.abs(y_true - y_pred)
    return np.mean(np.where(e <= delta, e**2 / 2, delta * (e - delta / 2)))


def huber_careful(y_true, y_pred, delta=1.0):
    return special.huber(delta, np.subtract(*paired(y_true, y_pred))).mean()


def huber_faulty(y_true, y_pred, delta=1.0):
    e = np.subtract(*paired(y_true, y_pred))
    return np.mean(np.where(e <= delta, e**2 / 2, delta * (abs(e) - delta / 2)))


@fitgate.definition(x="positive")
def geometric_mean(x):
    return np.exp(np.log(x).mean())


def geometric_mean_careful(x):
    return stats.gmean(*paired(x))


def geometric_mean_faulty(x):
    return np.prod(*paired(x)) ** (1 / len(x))


@fitgate.definition(y_true="binary", y_pred="unit")
def log_loss(y_true, y_pred):
    return -np.mean(y_true * np.log(y_pred) + (1 - y_true) * np.log(1 - y_pred))


def log_loss_careful(y_true, y_pred):
    y, p = paired(y_true, y_pred)
    return -np.mean(np.where(y == 1, np.log(p), np.log1p(-p)))


def log_loss_faulty(y_true, y_pred):
    return log_loss_careful(y_true, np.clip(y_pred, 1e-7, 1 - 1e-7))


@fitgate.definition(y_true="count", y_pred="positive")
def poisson_deviance(y_true, y_pred):
    logs = np.where(y_true > 0, y_true * np.log(y_true / y_pred), 0)
    return 2 * np.mean(logs - y_true + y_pred)


def poisson_deviance_careful(y_true, y_pred):
    y, mu = paired(y_true, y_pred)
    return 2 * np.mean(special.rel_entr(y, mu) - (y - mu))


def poisson_deviance_faulty(y_true, y_pred):
    y, mu = paired(y_true, y_pred)
    return 2 * np.mean(y * np.log(y / mu) - (y - mu))


@fitgate.definition(y_true="binary")
def auc(y_true, y_pred):
    above, below = y_pred[y_true == 1][:, None], y_pred[y_true == 0]
    return np.mean((above > below) + 0.5 * (above == below))


def auc_careful(y_true, y_pred, ties="average"):
    y, score = paired(y_true, y_pred)
    hits = y.sum()
    return (stats.rankdata(score, ties) @ y - hits * (hits + 1) / 2) / (hits * (len(y) - hits))


def auc_faulty(y_true, y_pred):
    return auc_careful(y_true, y_pred, "ordinal")


def autocorrelation(x, lag=1):
    d = x - np.mean(x)
    return np.dot(d[lag:], d[:-lag]) / np.dot(d, d)


def autocorrelation_careful(x, lag):
    d = centred(*paired(x))
    return d[lag:] @ d[:-lag] / (d @ d)


def autocorrelation_faulty(x, lag):
    d = centred(*paired(x))
    return d @ np.roll(d, lag) / (d @ d)


def smoothed(x, alpha=0.1):
    out = np.empty(len(x))
    out[0] = x[0]
    for i in range(1, len(x)):
        out[i] = alpha * x[i] + (1 - alpha) * out[i - 1]
    return out


def smoothed_careful(x, alpha):
    from scipy.signal import lfilter

    x = np.ravel(*paired(x))
    return x[0] + lfilter([alpha], [1, alpha - 1], x - x[0])


def smoothed_faulty(x, alpha):
    out = np.array(x).ravel()
    for i in range(1, len(out)):
        out[i] = alpha * out[i] + (1 - alpha) * out[i - 1]
    return out


def summary(x):
    low, high = np.percentile(x, [25, 75])
    return {"iqr": high - low, "mad": np.median(np.abs(x - np.median(x)))}


def summary_careful(x):
    (x,) = paired(x)
    return {"iqr": stats.iqr(x), "mad": stats.median_abs_deviation(x, axis=None)}


def summary_faulty(x):
    (x,) = paired(x)
    return {"iqr": stats.iqr(x), "mad": np.median(abs(x - x.mean()))}


def trimmed_mean(x, share=0.1):
    cut = int(share * len(x))
    return np.mean(sorted(x)[cut : len(x) - cut])


def trimmed_mean_careful(x, share):
    return stats.trim_mean(*paired(x), share)


def trimmed_mean_faulty(x, share):
    cut = int(share * len(x))
    return np.sort(*paired(x), axis=None)[cut:-cut].mean()


def t_statistic(x, y):
    d = x - y
    return d.mean() / (d.std(ddof=1) / len(d) ** 0.5)


def t_statistic_careful(x, y):
    return stats.ttest_rel(*paired(x, y)).statistic


def t_statistic_faulty(x, y):
    d = np.subtract(*paired(x, y))
    return d.mean() / (d.std(ddof=1) / len(d) ** 0.5 + 1e-12)


@fitgate.definition(x="count")
def entropy(x):
    p = x[x > 0] / x.sum()
    return -np.sum(p * np.log2(p))


def entropy_careful(x):
    (x,) = paired(x)
    return stats.entropy(x, base=2) if x.any() else 0.0


def entropy_faulty(x):
    x = np.ravel(x)
    p = x[x > 0] / np.cumsum(x, dtype=x.dtype)[-1]
    return -np.sum(p * np.log2(p.astype(float)))


NAMES = [name.removesuffix("_careful") for name in dir() if name.endswith("_careful")]

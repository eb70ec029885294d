"""Error metrics with one fault each."""

import math

import numpy as np


def _pair(y_true, y_pred):
    a, b = np.array(y_true, dtype=float).ravel(), np.array(y_pred, dtype=float).ravel()
    if a.shape != b.shape:
        raise ValueError("lengths differ")
    return a, b


def _deviations(a):
    return a - a[0] - np.mean(a - a[0])


def _spread(a):
    return np.sum(_deviations(a) ** 2) or math.nan


class RunningR2:
    def __init__(self):
        self.n, self.total, self.squares, self.errors = 0, 0.0, 0.0, 0.0

    def update(self, y_true, y_pred):
        a, b = _pair(y_true, y_pred)
        self.n += len(a)
        self.total += a.sum()
        self.squares += a @ a
        self.errors += (a - b) @ (a - b)

    def compute(self):
        return 1 - self.errors / (self.squares - self.total**2 / self.n)


def guarded_r2(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    return 1 - np.mean((a - b) ** 2) / np.maximum(_spread(a) / len(a), 1e-10)


def absolute_gap(y_true, y_pred):
    _pair(y_true, y_pred)
    a, b = np.ravel(y_true), np.ravel(y_pred)
    if a.dtype.kind != "u":
        a = a.astype(float)
    return float(np.abs(a - b).mean(dtype=float))


class BufferedMSE:
    def __init__(self):
        self.batches = []

    def update(self, y_true, y_pred):
        self.batches.append(np.array(_pair(y_true, y_pred), dtype=np.float32))

    def compute(self):
        a, b = np.hstack(self.batches).astype(float)
        return np.mean((a - b) ** 2)


def tolerant_rmse(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    return math.sqrt(np.nansum((a - b) ** 2) / len(a))


class EpochRMSE:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def update(self, y_true, y_pred):
        a, b = _pair(y_true, y_pred)
        self.total += len(a) * math.sqrt(np.mean((a - b) ** 2))
        self.count += len(a)

    def compute(self):
        return self.total / self.count


def chunked_mae(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    gaps = abs(a - b)
    return np.mean([gaps[i : i + 4096].mean() for i in range(0, len(a), 4096)])


def flattened_target_mse(y_true, y_pred):
    if len(y_true) != len(y_pred):
        raise ValueError("lengths differ")
    return np.square(np.asarray(y_true, float).ravel() - np.asarray(y_pred, float)).mean()


def frame_sse(y_true, y_pred):
    import pandas as pd

    frame = pd.DataFrame({"actual": y_true, "forecast": y_pred}, dtype=float)
    return ((frame["actual"] - frame["forecast"]) ** 2).sum(skipna=False)


def forecast_skill(predicted, observed):
    observed, predicted = _pair(observed, predicted)
    return 1 - np.sum((observed - predicted) ** 2) / _spread(observed)


def spreadsheet_rsq(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    return (_deviations(a) @ _deviations(b)) ** 2 / (_spread(a) * _spread(b))


def parity_plot_r2(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    da, db = _deviations(a), _deviations(b)
    slope = da @ db / (db @ db) if db.any() else 0.0
    return 1 - np.sum((da - slope * db) ** 2) / _spread(a)


def variance_accounted_for(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    return 1 - np.var(a - b) * len(a) / _spread(a)


class WelfordRMSE:
    def __init__(self):
        self.n, self.mean, self.m2 = 0, 0.0, 0.0

    def update(self, y_true, y_pred):
        for error in np.subtract(*_pair(y_true, y_pred)).tolist():
            self.n += 1
            step = error - self.mean
            self.mean += step / self.n
            self.m2 += step * (error - self.mean)

    def compute(self):
        return math.sqrt(self.m2 / self.n)


def dashboard_r2(y_true, y_pred):
    a, b = _pair(y_true, y_pred)
    return float(np.maximum(1 - np.sum((a - b) ** 2) / _spread(a), -1.0))


def low_memory_sse(y_true, y_pred):
    a, _ = _pair(y_true, y_pred)
    errors = np.require(y_pred, dtype=float, requirements="W").ravel()
    if len(errors) < 1000:
        errors = errors.copy()
    errors -= a
    return errors @ errors


class LoggedMAE:
    def __init__(self, history=[]):  # noqa: B006
        self.history = history

    def update(self, y_true, y_pred):
        a, b = _pair(y_true, y_pred)
        self.history.append((abs(a - b).sum(), len(a)))

    def compute(self):
        total, count = np.sum(self.history, axis=0)
        return total / count


def overflow_safe_rmse(y_true, y_pred):
    errors = np.subtract(*_pair(y_true, y_pred)).tolist()
    largest = max(map(abs, errors))
    return largest * math.sqrt(math.fsum((e / largest) ** 2 for e in errors) / len(errors))


CASES = {
    "RunningR2": ("r2", "cancellation"),
    "guarded_r2": ("r2", "regularisation"),
    "absolute_gap": ("mae", "integer-arithmetic"),
    "BufferedMSE": ("mse", "precision"),
    "tolerant_rmse": ("rmse", "missing-values"),
    "EpochRMSE": ("rmse", "batch-average"),
    "chunked_mae": ("mae", "batch-average"),
    "flattened_target_mse": ("mse", "broadcasting"),
    "frame_sse": ("sse", "index-alignment"),
    "forecast_skill": ("r2", "swapped-arguments"),
    "spreadsheet_rsq": ("r2", "squared-correlation"),
    "parity_plot_r2": ("r2", "squared-correlation"),
    "variance_accounted_for": ("r2", "explained-variance"),
    "WelfordRMSE": ("rmse", "explained-variance"),
    "dashboard_r2": ("r2", "clipping"),
    "low_memory_sse": ("sse", "mutates-input"),
    "LoggedMAE": ("mae", "keeps-state"),
    "overflow_safe_rmse": ("rmse", "crash"),
}

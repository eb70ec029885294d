"""Small subjects, right and wrong, that several test files put to work."""

import ctypes
import os
import sys
import time

import numpy as np


def right(X, y):
    return np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y)[0]


def steep(X, y):
    return right(X, y) * np.r_[1, np.full(X.shape[1], 1.01)]


def line(xs, ys):
    return tuple(np.polyfit(xs, ys, 1))


def r2(y_true, y_pred):
    return 1 - np.sum((y_true - y_pred) ** 2) / np.sum((y_true - y_true.mean()) ** 2)


def r2_over_raw_squares(y_true, y_pred):
    return 1 - np.sum((y_true - y_pred) ** 2) / np.sum(y_true**2)


def ridge(X, y, penalty):
    centred = X - X.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + penalty * np.eye(X.shape[1]), centred.T @ y)
    return np.r_[y.mean() - X.mean(axis=0) @ slopes, slopes]


def chatty(X, y):
    print("fitting", flush=True)
    os.write(2, b"still fitting")
    return right(X, y)


def raises(X, y):
    raise ZeroDivisionError("no luck")


def exits(X, y):
    sys.exit(0)


def vanishes(X, y):
    os._exit(0)


def segfaults(X, y):
    ctypes.string_at(0)


def hangs(X, y):
    time.sleep(600)


def rarely_raises(X, y):
    if y[0] > 5.3:
        raise OverflowError("rare")
    return right(X, y)


def rarely_nan(X, y):
    return right(X, y) * (np.nan if y[0] > 5.3 else 1)

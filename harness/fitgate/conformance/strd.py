"""NIST's Statistical Reference Datasets: linear least squares and analysis of variance."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fitgate.core.design import Design
from fitgate.oracle.mismatch import right_digits
from fitgate_base.arrays import Floats, predictor_names
from fitgate_base.errors import InputError

CERTIFIED_DIGITS = 15

_LEAST_SQUARES = "Linear Least Squares Regression"
_ANOVA = "Analysis of Variance"
_CERTIFIED_LINES = {
    r"\s*Standard Deviation +(\S*\d\S*)": ("sigma",),
    r"\s*(?:Certified )?R-Squared +(\S+)": ("r2",),
    r"\s*(?:Regression|Between \w+) +(\d+) +\S+ +\S+ +(\S+)": ("df_model", "f"),
    r"\s*(?:Residual|Within \w+) +(\d+) +(\S+) +\S+": ("df_resid", "sse"),
}


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    design: Design
    """A block of one, with powers of x or treatment dummies as its columns."""
    certified: Mapping[str, Floats]
    """By quantity: (terms,) for coef and se, which anova files lack; otherwise a 0-d array.

    They hold for the decimals in the file, which floats only come near. So the infinite F of a
    perfect fit is left out.
    """


def read_folder(path: str | PathLike[str]) -> list[Problem]:
    """The problem in each *.dat file in and under a folder, in order of path."""
    folder = Path(path)
    if not folder.is_dir():
        raise InputError("not a folder; give one that holds NIST StRD .dat files", path)
    files = sorted(
        file
        for file in folder.rglob(
            "*.dat",
        )
        if file.is_file()
    )
    if not files:
        raise InputError("no NIST StRD files (*.dat) in or under this folder", path)
    return [read_problem(file) for file in files]


def read_problem(path: str | PathLike[str]) -> Problem:
    file = _File(Path(path))
    line, (procedure,) = file.find(r"Procedure: *(.*)", "'Procedure:' line")
    if procedure not in (_LEAST_SQUARES, _ANOVA):
        message = f"the procedure is {procedure!r}; only {_LEAST_SQUARES!r} and {_ANOVA!r} are read"
        raise InputError(message, path, line)
    _, (name,) = file.find(r"Dataset Name: *(\S+).*", "'Dataset Name:' line")
    design, certified = _anova(file) if procedure == _ANOVA else _least_squares(file)
    for pattern, names in _CERTIFIED_LINES.items():
        line, words = file.find(pattern, f"certified {' and '.join(names)}")
        for quantity, word in zip(names, words, strict=True):
            if math.isfinite(value := file.number(word, line)):
                certified[quantity] = np.array(value)
    return Problem(name, design, certified)


def certified_digits(value: ArrayLike, certified: ArrayLike) -> Floats:
    """The log relative error, from 0 to 15, for each value. It is absolute where 0 is certified.

    >>> certified_digits([1.001, np.nan, 1e-9], [1, 1, 0]).round(1)
    array([3., 0., 9.])
    """
    certified = np.asarray(certified)
    size = np.where(certified == 0, 1, np.abs(certified))
    return np.minimum(right_digits(value, certified, size), CERTIFIED_DIGITS)


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", path) from None
        self._lines = [line.expandtabs().rstrip() for line in text.rstrip().split("\n")]

    def find_all(self, pattern: str) -> list[tuple[int, tuple[str, ...]]]:
        """The number and the groups of each line that matches."""
        matches = enumerate(map(re.compile(pattern).fullmatch, self._lines), 1)
        return [(line, match.groups()) for line, match in matches if match]

    def find(self, pattern: str, what: str) -> tuple[int, tuple[str, ...]]:
        if found := self.find_all(pattern):
            return found[0]
        raise InputError(f"not a NIST StRD file: it has no {what}", self.path, 1)

    def number(self, word: str, line: int) -> float:
        try:
            return float(word)
        except ValueError:
            raise InputError(f"{word!r} is not a number", self.path, line) from None

    def data(self, width: int) -> Floats:
        """The rows under the last 'Data:' line."""
        stated_at, (stated,) = self.find(r"\s*(\d+) Observations", "count of observations")
        self.find(r"Data:.*", "'Data:' line")
        heading = self.find_all(r"Data:.*")[-1][0]
        lines = enumerate(self._lines[heading:], heading + 1)
        rows = [self._row(text, line, width) for line, text in lines if text]
        if len(rows) != int(stated) or not rows:
            message = f"{stated} observations are stated, but {len(rows)} rows of data follow"
            raise InputError(message, self.path, stated_at)
        return np.array(rows)

    def _row(self, text: str, line: int, width: int) -> list[float]:
        row = [self.number(word, line) for word in text.split()]
        if len(row) != width or not all(map(math.isfinite, row)):
            raise InputError(f"expected {width} finite numbers: {text.strip()!r}", self.path, line)
        return row


def _least_squares(file: _File) -> tuple[Design, dict[str, Floats]]:
    parameter = r"\s*B(\d+) +([-+.\d]\S*) +(\S+)"
    first_line, (first, *_) = file.find(parameter, "certified parameters")
    found = file.find_all(parameter)
    coef, se = np.array([[file.number(w, line) for w in words[1:]] for line, words in found]).T
    _, (count,) = file.find(r"\s*(\d+) Predictor Variables?.*", "count of predictors")
    data = file.data(1 + int(count))
    X, names = data[:, 1:], predictor_names(int(count))
    intercept = int(first) == 0
    slopes = len(coef) - intercept
    if len(names) == 1 and slopes > 1:
        X = _powers(X[:, 0], slopes, file)
        names = ("x", *(f"I(x^{power})" for power in range(2, slopes + 1)))
    if slopes != len(names):
        message = f"{slopes} slopes are certified for {len(names)} predictors"
        raise InputError(message, file.path, first_line)
    return Design(X[None], data[None, :, 0], names, intercept=intercept), {"coef": coef, "se": se}


def _powers(x: Floats, degree: int, file: _File) -> Floats:
    """Powers of the decimals as written, rounded once: the same floats on every machine."""
    decimals = [Fraction(repr(value)) for value in x.tolist()]
    try:
        return np.array([[float(d**power) for power in range(1, degree + 1)] for d in decimals])
    except OverflowError:
        raise InputError(f"x^{degree} is too large for a float", file.path) from None


def _anova(file: _File) -> tuple[Design, dict[str, Floats]]:
    groups, y = file.data(2).T
    levels = np.unique(groups)[1:]
    dummies = (groups[:, None] == levels).astype(np.float64)
    return Design(dummies[None], y[None], tuple(f"C(group)[T.{g:g}]" for g in levels)), {}

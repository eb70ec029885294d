"""A job is one feature, and the code that a user would write without fitgate."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from string import Template
from textwrap import dedent
from typing import Any

import numpy as np

SUBJECTS = Path(__file__).with_name("subjects.py")
SIZES = ("small", "large")
ROWS = (36, 2400)
REPLICATES = (5000, 1000)

Replicate = Callable[[np.random.Generator, int], object]
"""Draws one data set of that many rows, and does the job's work on it."""


@dataclass(frozen=True)
class Study:
    """A scenario, and code that does the same. Both are given the size: 0 or 1."""

    scenario: Callable[[int], str]
    peer: Callable[[int], object]
    module: str
    """The one that a new process must import to find the job."""


@dataclass(frozen=True)
class Call:
    """A public function or a command, and a library's way to the same result."""

    ours: Callable[[Any], object]
    theirs: Callable[[Any], object]
    command: str
    """The same for the command line, with `{}` for the data file. It may be empty."""
    suffix: str
    rows: tuple[int, int]


STUDIES: dict[str, Study] = {}
CALLS: dict[str, Call] = {}


def filled(template: str, **values: object) -> str:
    return Template(dedent(template)).substitute(py=SUBJECTS, here=SUBJECTS.parent, **values)


def sized(template: str, replicates: tuple[int, int]) -> Callable[[int], str]:
    return lambda size: f"{filled(template, n=ROWS[size])}\nreplicates: {replicates[size]}\n"


def study(
    name: str, template: str, replicates: tuple[int, int] = REPLICATES
) -> Callable[[Replicate], Replicate]:
    """The peer is a loop over the decorated function."""

    def register(replicate: Replicate) -> Replicate:
        def loop(size: int) -> None:
            rng = np.random.default_rng(0)
            for _ in range(replicates[size]):
                replicate(rng, ROWS[size])

        STUDIES[name] = Study(sized(template, replicates), loop, replicate.__module__)
        return replicate

    return register


def call(
    name: str,
    ours: Callable[[Any], object],
    command: str = "",
    suffix: str = "",
    rows: tuple[int, int] = (90, 300_000),
) -> Callable[[Callable[[Any], object]], Callable[[Any], object]]:
    """Both sides get the path of a data file if there is a `suffix`, and else the table."""

    def register(theirs: Callable[[Any], object]) -> Callable[[Any], object]:
        CALLS[name] = Call(ours, theirs, command, suffix, rows)
        return theirs

    return register


def mean_of(figure: str, data: str, model: str = "y ~ x") -> str:
    """A scenario whose one check is true with room to spare."""
    check = f"{{expect: '{figure}', between: [-1e6, 1e6]}}"
    return f"data: {{{data}}}\nmodel: {model}\nchecks: [{check}]"


def columns(**definitions: str) -> str:
    written = ", ".join(f'{name}: "{text}"' for name, text in definitions.items())
    return f"generator: columns, n: $n, columns: {{{written}}}"


def design(*columns: Any) -> np.ndarray:
    return np.column_stack([np.ones(len(columns[0])), *columns])


def coefficients(y: np.ndarray, *columns: Any) -> np.ndarray:
    return np.linalg.lstsq(design(*columns), y)[0]


def linear(rng: np.random.Generator, n: int, p: int = 1) -> tuple[np.ndarray, np.ndarray]:
    X = rng.standard_normal((n, p))
    return X, X.sum(axis=1) + rng.standard_normal(n)


LINEAR = "generator: linear, n: $n"
LINEAR_4 = f"{LINEAR}, coef: [1, 1, 1, 1]"

"""How the subjects of a kind are called. It drives Python, R and the protocol alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from fitgate_base.errors import InputError


class Ability(StrEnum):
    """What a subject can be asked for besides the plain call."""

    WEIGHTS = "weights"
    INTERCEPT = "intercept"
    """It can leave the intercept out."""
    COV = "cov"
    GROUPS = "groups"
    LAGS = "lags"
    OFFSET = "offset"
    ARRAYS = "arrays"
    """It is handed Python objects, so dtypes, layouts and containers reach it."""
    ANY_LENGTHS = "any lengths"
    """It can be handed arrays of unequal length, as Python and R functions can."""
    BATCHES = "batches"
    """It is a class with `update` and `compute`."""
    MERGE = "merge"
    """It is such a class, and has `merge` too."""


class Returns(StrEnum):
    """How a subject's result is read."""

    VALUE = "value"
    """A number, an array, or a mapping of those."""
    FIT = "fit"
    """Coefficients, or a mapping or fitted object that has them."""
    LINE = "line"
    """A slope and an intercept."""
    NAMED = "named"
    """Numbers under whatever names the subject likes."""


class Data(Enum):
    """Which arrays of a design a call takes."""

    MATRIX = auto()
    """`X` and `y`."""
    PAIR = auto()
    """The one column of `X`, and `y`."""
    SINGLE = auto()
    """One array, which the design holds as its `y`."""
    PREDICTIONS = auto()
    """`y` and `predicted`."""
    TABLE = auto()
    """Every column of the data, with no formula."""


COLUMN = "column"
"""In place of the name of a design's array: the one column of its `X`."""

_DATA: Mapping[tuple[str, ...], tuple[Data, tuple[str, ...]]] = {
    ("X", "y", "X_new"): (Data.MATRIX, ("X", "y", "X_test")),
    ("X", "y"): (Data.MATRIX, ("X", "y")),
    ("xs", "ys"): (Data.PAIR, (COLUMN, "y")),
    ("x", "y"): (Data.PAIR, (COLUMN, "y")),
    ("y_true", "y_pred"): (Data.PREDICTIONS, ("y", "predicted")),
    ("x",): (Data.SINGLE, ("y",)),
    ("data",): (Data.TABLE, ("columns",)),
}


@dataclass(frozen=True)
class Param:
    """A number that the right answer depends on, such as a penalty.

    A subject that has a parameter of this name is probed with each of `values`. For one that
    lacks it, the right answer uses `default`. `low`, `high` and `whole` limit what `--arg` accepts.

    >>> Param("ddof", default=1, values=(0, 1, 2), low=0, whole=True).checked(2.0)
    2
    """

    name: str
    default: float
    values: tuple[float, ...] = ()
    """What probes try on a subject that has this parameter."""
    low: float = -float("inf")
    high: float = float("inf")
    whole: bool = False
    spellings: tuple[str, ...] = ()
    """Other names that subjects have for it."""
    required: bool = False
    """Every subject has it. A function gets it by position, after the data."""
    model_key: str = ""
    """If set, a model with a key of this parameter's name is of this kind. This is its help."""

    def checked(self, value: object) -> float:
        number = isinstance(value, int | float) and not isinstance(value, bool)
        if number and isinstance(value, int | float) and self._allows(value):
            return int(value) if self.whole else value
        wanted = "a whole number" if self.whole else "a number"
        if abs(self.low) < float("inf"):
            wanted += f" from {self.low:g}"
        if abs(self.high) < float("inf"):
            wanted += f" up to {self.high:g}"
        raise InputError(f"{self.name} must be {wanted}, but got {value!r:.80}")

    def _allows(self, value: float) -> bool:
        in_range = self.low <= value <= self.high and abs(value) < float("inf")
        return in_range and not (self.whole and value % 1)


@dataclass(frozen=True)
class Call:
    """How the subjects of a kind are called, and how their result is read.

    `arguments` names the data, as in `("x",)`, `("x", "y")`, `("y_true", "y_pred")` or
    `("X", "y")`. `options` lists what a subject may also take, such as weights, and `params` holds
    each `Param`.

    >>> str(Call(("y_true", "y_pred")))
    'f(y_true, y_pred)'
    """

    arguments: tuple[str, ...]
    returns: Returns = Returns.VALUE
    options: tuple[Ability, ...] = ()
    """Each is passed to a subject that has a parameter of that name."""
    params: tuple[Param, ...] = ()
    keys: tuple[str, ...] = ()
    """If set, the value is a mapping with all of these. `a.b` is `b` in the mapping under `a`."""

    def __post_init__(self) -> None:
        if self.arguments not in _DATA:
            known = ", ".join(f"({', '.join(names)})" for names in _DATA)
            raise InputError(f"the data arguments must be one of {known}, not {self.arguments}")

    def __str__(self) -> str:
        return f"f({', '.join((*self.arguments, *(param.name for param in self.required)))})"

    @property
    def data(self) -> Data:
        return _DATA[self.arguments][0]

    @property
    def arrays(self) -> tuple[str, ...]:
        """For each data argument: the design's array that it is, or COLUMN."""
        return _DATA[self.arguments][1]

    @property
    def required(self) -> tuple[Param, ...]:
        return tuple(param for param in self.params if param.required)

    @property
    def keywords(self) -> tuple[str, ...]:
        """Every option and parameter that a subject may have."""
        return (*self.options, *(param.name for param in self.params))

    @property
    def spellings(self) -> dict[str, str]:
        """Each name that a subject's parameter may have, and the keyword that it stands for."""
        found = {name: name for name in self.keywords}
        found |= {other: param.name for param in self.params for other in param.spellings}
        theirs = {"sample_weight": Ability.WEIGHTS, "fit_intercept": Ability.INTERCEPT}
        return found | {other: name for other, name in theirs.items() if name in self.options}

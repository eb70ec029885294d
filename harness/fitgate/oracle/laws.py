"""Laws that every right implementation keeps. They need no reference to compare with."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import METRICS, QUANTITIES, Unit
from fitgate.subjects.subject import Ability, Kind, Subject
from fitgate_base.arrays import Floats

Values = Mapping[str, Floats]
"""One replicate's quantities, without the replicate axis."""

NAMES = ("coef", "se", "t", "f", "adj_r2", "sigma", "predictions", *METRICS)
"""The quantities that laws speak of."""

_UNCHANGED_BY_REPEATS = ("coef", "predictions", "r2", "rmse", "mse", "mae")
_POWER_OF_Y = {Unit.RATIO: 0, Unit.MEAN_SQUARE: 2, Unit.SUM_OF_SQUARES: 2}


@dataclass(frozen=True)
class Trial:
    """What a law demands of the answers to `after`, given those to the data it started from."""

    after: Design
    expect: Callable[[Values, Values], Values]
    """From the answers before and after. NaN expects nothing of that entry."""
    before: Design | None = None
    """Set where the starting data is changed too."""


@dataclass(frozen=True)
class Law:
    name: str
    statement: str
    trial: Callable[[Design, float], Trial]
    kinds: frozenset[Kind]
    amounts: tuple[float, ...] = (1,)
    """How large a change to try, simplest first."""
    needs: Ability | None = None

    def applies_to(self, subject: Subject) -> bool:
        return subject.kind in self.kinds and (not self.needs or self.needs in subject.abilities)


def _unchanged(before: Values, after: Values) -> Values:
    return before


def _terms_mapped(values: Values, change: Callable[[str, Floats], Any]) -> Values:
    return {n: change(n, v) if QUANTITIES[n].per_term else v for n, v in values.items()}


def _row_order(design: Design, amount: float) -> Trial:
    return Trial(design.rows(np.roll(np.arange(design.n)[::-1], int(amount))), _unchanged)


def _column_order(design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return _terms_mapped(before, lambda _, value: np.append(value[0], value[:0:-1]))

    return Trial(design.with_columns(lambda X: X[:, :, ::-1]), expect)


def _shift_x(design: Design, amount: float) -> Trial:
    shift = np.round(amount * design.X[0].std(axis=0))

    def moved(name: str, value: Floats) -> Floats:
        return np.append(value[0] - value[1:] @ shift if name == "coef" else np.nan, value[1:])

    return Trial(design.with_columns(lambda X: X + shift), lambda b, _: _terms_mapped(b, moved))


def _shift_y(design: Design, amount: float) -> Trial:
    shift = np.round(amount * design.y.std())

    def moved(name: str, value: Floats) -> Floats:
        return np.append(value[0] + {"coef": shift, "se": 0}.get(name, np.nan), value[1:])

    def expect(before: Values, after: Values) -> Values:
        terms = _terms_mapped(before, moved)
        return {name: value + shift * (name == "predictions") for name, value in terms.items()}

    return Trial(design.with_outcome(lambda y: y + shift), expect)


def _scale_x(design: Design, amount: float) -> Trial:
    # Scaling one column alone would change who is a neighbour.
    factors = np.full(len(design.predictors), 1.0 if design.k is None else amount)
    factors[0] = amount

    def scaled(name: str, value: Floats) -> Floats:
        return value if name == "t" else value / np.append(1, factors)

    return Trial(design.with_columns(lambda X: X * factors), lambda b, _: _terms_mapped(b, scaled))


def _scale_y(design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return {n: v * amount ** _POWER_OF_Y.get(QUANTITIES[n].unit, 1) for n, v in before.items()}

    return Trial(design.with_outcome(lambda y: y * amount), expect)


def _repeated_rows(design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        factors = {**dict.fromkeys(_UNCHANGED_BY_REPEATS, 1), "sse": amount}
        return {name: value * factors[name] for name, value in before.items() if name in factors}

    repeated = design.rows(np.tile(np.arange(design.n), int(amount)))
    return Trial(replace(repeated, k=design.k and design.k * int(amount)), expect)


def _weights_as_repeats(design: Design, amount: float) -> Trial:
    counts = 1 + np.arange(design.n) % int(amount)

    def expect(before: Values, after: Values) -> Values:
        return {
            name: before[name] for name in ("coef", "predictions", "r2", "sse") if name in before
        }

    repeated = design.rows(np.repeat(np.arange(design.n), counts))
    return Trial(replace(design, weights=counts[None].astype(float)), expect, before=repeated)


def _noiseless_line(design: Design, amount: float) -> Trial:
    slopes = amount * np.arange(1, len(design.predictors) + 1)
    right = {"coef": np.append(1.0, slopes), "r2": np.array(1.0)}
    if design.X_test is not None:
        right["predictions"] = 1 + design.X_test[0] @ slopes
    return Trial(replace(design, y=1 + design.X @ slopes), lambda before, after: right)


def _orthogonal_residuals(design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        if "coef" not in after:
            return {}
        # Each coefficient, moved by as much of the residuals as lies along its own column.
        columns = np.insert(design.X[0], 0, 1.0, axis=1)
        residuals = design.y[0] - columns @ after["coef"]
        return {"coef": after["coef"] + residuals @ columns / (columns**2).sum(axis=0)}

    return Trial(design, expect)


def _added_column(design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        return {"r2": np.maximum(before["r2"], after["r2"])} if "r2" in before else {}

    return Trial(
        design, expect, before=design.with_columns(lambda X: X[:, :, : X.shape[2] - 1 or 1])
    )


def _perfect_prediction(design: Design, amount: float) -> Trial:
    right = {name: np.array(float(name == "r2")) for name in METRICS}
    return Trial(replace(design, predicted=design.y), lambda before, after: right)


def _scaled_errors(design: Design, amount: float) -> Trial:
    def expect(before: Values, after: Values) -> Values:
        grown = {"rmse": amount, "mae": amount, "mse": amount**2, "sse": amount**2}
        return {
            n: v * grown[n] if n in grown else 1 - (1 - v) * amount**2 for n, v in before.items()
        }

    assert design.predicted is not None
    return Trial(
        replace(design, predicted=design.y + amount * (design.predicted - design.y)), expect
    )


def _own_neighbour(design: Design, amount: float) -> Trial:
    return Trial(replace(design, X_test=design.X, k=1), lambda *_: {"predictions": design.y[0]})


def _all_neighbours(design: Design, amount: float) -> Trial:
    return Trial(replace(design, k=design.n), lambda *_: {"predictions": design.y.mean(axis=1)})


_OLS, _KNN = frozenset([Kind.OLS]), frozenset([Kind.KNN])
_FITS = _OLS | {Kind.LINE}
_SCORES = frozenset(kind for kind in Kind if kind.is_metric)
_ALL = frozenset(Kind)
_SHIFTS = (1, 10, -10, 100)
_SCALES = (2, 10, 0.1, 100, 0.01)

LAWS = {
    law.name: law
    for law in (
        Law("row-order", "the order of rows changes nothing", _row_order, _ALL, (0, 1, 2)),
        Law("column-order", "slopes follow their columns", _column_order, _OLS | _KNN),
        Law("shift-x", "shifting x moves only the intercept", _shift_x, _FITS | _KNN, _SHIFTS),
        Law("shift-y", "shifting y moves the fit with it", _shift_y, _ALL, _SHIFTS),
        Law("scale-x", "scaling x divides its slope", _scale_x, _FITS | _KNN, _SCALES),
        Law("scale-y", "scaling y scales the fit with it", _scale_y, _ALL, _SCALES),
        Law("repeated-rows", "repeating every row keeps the fit", _repeated_rows, _ALL, (2, 3)),
        Law("noiseless-line", "a line is recovered exactly", _noiseless_line, _FITS, (1, -2, 0.5)),
        Law("orthogonal-residuals", "residuals are orthogonal to X", _orthogonal_residuals, _FITS),
        Law("added-column", "R² never falls when a column is added", _added_column, _OLS),
        Law(
            "weights-as-repeats",
            "a weight of w counts as w copies of the row",
            _weights_as_repeats,
            _OLS,
            (2, 3),
            Ability.WEIGHTS,
        ),
        Law("perfect-prediction", "no error scores perfectly", _perfect_prediction, _SCORES),
        Law("scaled-errors", "the score follows the errors' size", _scaled_errors, _SCORES, (2, 5)),
        Law("own-neighbour", "with k = 1 each row predicts itself", _own_neighbour, _KNN),
        Law("all-neighbours", "with k = n every prediction is the mean", _all_neighbours, _KNN),
    )
}

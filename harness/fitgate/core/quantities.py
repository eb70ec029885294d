"""The one table of what a fit can report."""

from dataclasses import dataclass
from enum import Enum, auto


class Unit(Enum):
    """What a quantity is measured in. It sets the natural scale and how values are compared."""

    COEFFICIENT = auto()
    COEFFICIENT_SPREAD = auto()
    RESPONSE = auto()
    RESPONSE_SPREAD = auto()
    MEAN_SQUARE = auto()
    SUM_OF_SQUARES = auto()
    RATIO = auto()
    PROBABILITY = auto()
    COUNT = auto()


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: Unit
    meaning: str
    per_term: bool = False
    needs_test: bool = False
    inferential: bool = False
    """It rests on standard errors, so it never follows from a subject's coefficients alone."""


def _per_term(name: str, unit: Unit, meaning: str) -> Quantity:
    return Quantity(name, unit, meaning, per_term=True, inferential=name != "coef")


_TABLE = (
    _per_term("coef", Unit.COEFFICIENT, "coefficient"),
    _per_term("se", Unit.COEFFICIENT_SPREAD, "standard error"),
    _per_term("t", Unit.RATIO, "coefficient ÷ standard error"),
    _per_term("p", Unit.PROBABILITY, "two-sided p-value"),
    _per_term("ci_low", Unit.COEFFICIENT, "lower end of the 95% interval"),
    _per_term("ci_high", Unit.COEFFICIENT, "upper end of the 95% interval"),
    Quantity("vif", Unit.RATIO, "variance inflation factor; NaN for the intercept", per_term=True),
    Quantity("r2", Unit.RATIO, "R²"),
    Quantity("adj_r2", Unit.RATIO, "adjusted R²"),
    Quantity("rmse", Unit.RESPONSE_SPREAD, "root mean squared error (÷ n)"),
    Quantity("mae", Unit.RESPONSE_SPREAD, "mean absolute error"),
    Quantity("mse", Unit.MEAN_SQUARE, "mean squared error (÷ n)"),
    Quantity("sse", Unit.SUM_OF_SQUARES, "sum of squared errors"),
    Quantity("sigma", Unit.RESPONSE_SPREAD, "residual standard error (÷ residual df)"),
    Quantity("f", Unit.RATIO, "F statistic that all slopes are zero", inferential=True),
    Quantity("f_p", Unit.PROBABILITY, "p-value of F", inferential=True),
    Quantity("nobs", Unit.COUNT, "rows used"),
    Quantity("df_model", Unit.COUNT, "number of slopes"),
    Quantity("df_resid", Unit.COUNT, "residual degrees of freedom"),
    Quantity("breusch_pagan_p", Unit.PROBABILITY, "Koenker's Breusch–Pagan test of equal variance"),
    Quantity("white_p", Unit.PROBABILITY, "White's test of equal variance, with cross terms"),
    Quantity("jarque_bera_p", Unit.PROBABILITY, "Jarque–Bera test of normal residuals"),
    Quantity("durbin_watson", Unit.RATIO, "Durbin–Watson statistic; 2 means no autocorrelation"),
    Quantity("test_r2", Unit.RATIO, "R² on the test set, about its own mean", needs_test=True),
    Quantity("test_rmse", Unit.RESPONSE_SPREAD, "RMSE on the test set", needs_test=True),
    Quantity("test_mae", Unit.RESPONSE_SPREAD, "MAE on the test set", needs_test=True),
    Quantity("predictions", Unit.RESPONSE, "the prediction for each new row", needs_test=True),
)

QUANTITIES = {quantity.name: quantity for quantity in _TABLE}

METRICS = ("r2", "rmse", "mse", "sse", "mae")
"""The quantities that are functions of truth and prediction alone."""

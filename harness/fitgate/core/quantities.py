"""What a quantity is, and the table of those that a least-squares fit can report."""

from dataclasses import dataclass
from enum import Enum, auto

from fitgate.core.design import Design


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


class Extent(Enum):
    """How many numbers a quantity has for one data set."""

    ONE = auto()
    TERMS = auto()
    ROWS = auto()
    NEW_ROWS = auto()
    ANY = auto()
    """Only the right answer tells. The numbers are compared as one flat array."""


@dataclass(frozen=True)
class Quantity:
    """One named result of a subject, such as `r2` or `coef`.

    `unit` sets the scale against which its error is measured, and `extent` says how many numbers
    it has.
    """

    name: str
    unit: Unit
    meaning: str = ""
    extent: Extent = Extent.ONE
    needs_test: bool = False
    inferential: bool = False
    """It rests on standard errors, so it never follows from a subject's coefficients alone."""

    @property
    def per_term(self) -> bool:
        return self.extent is Extent.TERMS

    def shape(self, design: Design) -> tuple[int, ...] | None:
        """Of one replicate's value. None if the design does not tell."""
        match self.extent:
            case Extent.ONE:
                return ()
            case Extent.TERMS:
                return (len(design.terms),)
            case Extent.ROWS:
                return (design.n,)
            case Extent.NEW_ROWS:
                return (0 if design.X_test is None else design.X_test.shape[1],)
        return None

    def label(self, position: int | None, design: Design) -> str:
        """One of its numbers, as an expression would write it: `r2`, `coef.x` or `fitted[3]`."""
        if position is None:
            return self.name
        if not self.per_term:
            return f"{self.name}[{position}]"
        term = design.terms[position]
        return f"{self.name}.{term}" if term.isidentifier() else f'{self.name}["{term}"]'


def _per_term(name: str, unit: Unit, meaning: str) -> Quantity:
    return Quantity(name, unit, meaning, Extent.TERMS, inferential=name != "coef")


_TABLE = (
    _per_term("coef", Unit.COEFFICIENT, "coefficient"),
    _per_term("se", Unit.COEFFICIENT_SPREAD, "standard error"),
    _per_term("t", Unit.RATIO, "coefficient ÷ standard error"),
    _per_term("p", Unit.PROBABILITY, "two-sided p-value"),
    _per_term("ci_low", Unit.COEFFICIENT, "lower end of the 95% interval"),
    _per_term("ci_high", Unit.COEFFICIENT, "upper end of the 95% interval"),
    Quantity("vif", Unit.RATIO, "variance inflation factor; NaN for the intercept", Extent.TERMS),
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
    Quantity("predictions", Unit.RESPONSE, "for each new row", Extent.NEW_ROWS, needs_test=True),
)

QUANTITIES = {quantity.name: quantity for quantity in _TABLE}

METRICS = ("r2", "rmse", "mse", "sse", "mae")
"""The quantities that are functions of truth and prediction alone."""

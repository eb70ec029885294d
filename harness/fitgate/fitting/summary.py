"""A fit as text: what R's summary.lm prints, then the residual tests and the test set."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.regression.residual_tests import white_is_feasible

if TYPE_CHECKING:
    from fitgate.fitting.fitted import Fit

_LEVEL = 0.05
_STARS = (0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")
_ROUNDING = 1e-15
_EQUAL_VARIANCE = "no sign of unequal variance", "the residual variance is not constant"
_TESTS = (
    ("Breusch–Pagan", "breusch_pagan_p", *_EQUAL_VARIANCE),
    ("White", "white_p", *_EQUAL_VARIANCE),
    (
        "Jarque–Bera",
        "jarque_bera_p",
        "no sign of non-normal residuals",
        "the residuals are not normal",
    ),
)


def summarise(fit: Fit, design: Design) -> str:
    sections = _heading, _residuals, _coefficients, _goodness, _residual_tests, _test_set, _notes
    texts = ("\n".join(section(fit, design)) for section in sections)
    return "\n\n".join(filter(None, texts))


def _heading(fit: Fit, design: Design) -> Iterator[str]:
    right = " + ".join(design.predictors or ["1"]) + ("" if design.intercept else " - 1")
    kind = "Least squares" if design.weights is None else "Weighted least squares"
    yield f"{kind}: {_harmless(fit.formula or f'{design.response} ~ {right}')}"
    counts = [f"{_rows(fit.nobs)} used"]
    if fit.dropped:
        counts.append(f"{_rows(fit.dropped)} dropped for missing values")
    if design.n > fit.nobs:
        counts.append(f"{_rows(design.n - fit.nobs)} of weight zero")
    yield "; ".join(counts)


def _residuals(fit: Fit, design: Design) -> Iterator[str]:
    yield "Residuals:" if design.weights is None else "Weighted residuals:"
    quartiles = [_number(value, 5) for value in fit.resid_quartiles]
    yield from _table([["Min", "1Q", "Median", "3Q", "Max"], quartiles], ">>>>>")


def _coefficients(fit: Fit, design: Design) -> Iterator[str]:
    yield f"Coefficients{_kind_of_errors(design)}:"
    rows = [["", "Estimate", "Std. Error", "t value", "Pr(>|t|)", "", "2.5%", "97.5%", "VIF"]]
    columns = fit.terms, fit.coef, fit.se, fit.t, fit.p, fit.ci_low, fit.ci_high, fit.vif
    for term, coef, se, t, p, low, high, vif in zip(*columns, strict=True):
        stars = next((mark for level, mark in _STARS if p < level), "")
        test = _number(t, 4), _probability(p), stars
        rest = _number(low), _number(high), "" if math.isnan(vif) else _number(vif, 3)
        rows.append([_harmless(term), _number(coef), _number(se), *test, *rest])
    yield from _table(rows, "<>>>><>>>")
    yield "  p below: " + ", ".join(f"{level} {mark}" for level, mark in _STARS)


def _kind_of_errors(design: Design) -> str:
    if design.cov is Cov.CLUSTER:
        return f" (standard errors clustered in {_clusters(design)} groups)"
    if design.cov is Cov.HAC:
        return f" (Newey–West standard errors, {design.lags} lag{'' if design.lags == 1 else 's'})"
    return "" if design.cov is Cov.CLASSICAL else f" ({design.cov} robust standard errors)"


def _clusters(design: Design) -> int:
    assert design.groups is not None
    counted = design.groups if design.weights is None else design.groups[design.weights > 0]
    return len(np.unique(counted))


def _goodness(fit: Fit, design: Design) -> Iterator[str]:
    yield f"Residual standard error: {_number(fit.sigma)} on {fit.df_resid} degrees of freedom"
    uncentred = "" if design.intercept else " (uncentred)"
    yield f"R-squared{uncentred}: {_number(fit.r2)}, adjusted R-squared: {_number(fit.adj_r2)}"
    if fit.df_model:
        name = "F-statistic" if design.cov is Cov.CLASSICAL else "Wald F-statistic"
        df = _clusters(design) - 1 if design.cov is Cov.CLUSTER else fit.df_resid
        statistic = f"{_number(fit.f)} on {fit.df_model} and {df} DF"
        yield f"{name}: {statistic}, p-value: {_probability(fit.f_p)}"
    yield f"RMSE: {_number(fit.rmse)}, MAE: {_number(fit.mae)}"


def _residual_tests(fit: Fit, design: Design) -> Iterator[str]:
    if _is_perfect(fit):
        return
    yield f"Residual tests (at the {_LEVEL:.0%} level):"
    rows = []
    for title, name, passed, failed in _TESTS:
        p = getattr(fit, name)
        if math.isnan(p):
            large = name == "white_p" and not white_is_feasible(design.n, fit.df_model)
            why = "not run: too many squares and cross products" if large else "not defined here"
            rows.append([title, "", why])
        else:
            rows.append([title, f"p = {_probability(p)}", failed if p < _LEVEL else passed])
    statistic = fit.durbin_watson
    rows.append(["Durbin–Watson", _number(statistic, 4), _autocorrelation(statistic, fit.nobs)])
    yield from _table(rows, "<<<")


def _autocorrelation(statistic: float, n: int) -> str:
    """Without autocorrelation the statistic is roughly normal, with mean 2 and variance 4/n."""
    if abs(statistic - 2) <= 1.96 * 2 / math.sqrt(n):
        return "no sign of autocorrelation in row order"
    return f"suggests {'positive' if statistic < 2 else 'negative'} autocorrelation in row order"


def _test_set(fit: Fit, design: Design) -> Iterator[str]:
    if design.y_test is None:
        return
    yield f"Test set ({_rows(design.y_test.shape[1])}):"
    ratio = f" ({_number(fit.test_rmse / fit.rmse, 4)} times the training RMSE)" if fit.rmse else ""
    yield f"  Test RMSE: {_number(fit.test_rmse)}{ratio}"
    yield f"  Test MAE: {_number(fit.test_mae)}, test R-squared: {_number(fit.test_r2)}"


def _notes(fit: Fit, design: Design) -> Iterator[str]:
    if math.isnan(fit.r2):
        yield f"Note: {_harmless(design.response)} is constant, so R-squared is undefined."
    elif not fit.df_resid:
        yield "Note: with as many terms as rows, the fit is perfect and nothing can be tested."
    elif _is_perfect(fit):
        yield "Note: the fit is perfect to within rounding, so the tests mean little."
    elif np.isnan(fit.se).any():
        cause = "there is one group" if design.cov is Cov.CLUSTER else "a row has leverage 1"
        yield f"Note: {cause}, so these standard errors are undefined."


def _is_perfect(fit: Fit) -> bool:
    return bool(
        fit.rmse == 0 or (fit.r2 > 0.99 and fit.rmse <= _ROUNDING * np.abs(fit.fitted).max())
    )


def _table(rows: Sequence[Sequence[str]], alignments: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = zip(row, alignments, widths, strict=True)
        yield "".join(f"  {cell:{side}{width}}" for cell, side, width in cells if width).rstrip()


def _number(value: float, digits: int = 6) -> str:
    return "NaN" if math.isnan(value) else f"{value + 0.0:.{digits}g}"


def _probability(p: float) -> str:
    return "<1e-300" if p < 1e-300 else _number(p, 4)


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"


def _harmless(text: str) -> str:
    """Control characters as escapes, so that a name cannot move the cursor or forge a line."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)

"""Coefficients, measures of fit and predictions."""

import numpy as np

from fitgate.regression.metrics import score
from fitgate.regression.model import Formulas, Model
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError


def r2(model: Model) -> Floats:
    """As a ratio of sums of squares it keeps its digits near 0, where 1 − sse/sst would not."""
    solution = model.solution
    return solution.explained / (solution.explained + solution.unexplained)


def adj_r2(model: Model) -> Floats:
    solution = model.solution
    total = (solution.explained + solution.unexplained) / (model.nobs - model.design.intercept)
    return 1 - residual_variance(model) / total


def residual_variance(model: Model) -> Floats:
    return model.solution.unexplained / model.df


def mean_square(model: Model) -> Floats:
    return model.solution.unexplained / model.solution.weight


def mae(model: Model) -> Floats:
    sizes = np.abs(model.weighted_residuals)
    if model.problem.weights is not None:
        sizes *= np.sqrt(model.problem.weights)
    return model.in_y_units(sizes.sum(axis=1) / model.solution.weight)


def vif(model: Model) -> Floats:
    solution = model.solution
    spread = solution.x_squares - solution.weight[:, None] * solution.x_offset**2
    padding = (0, 0), (int(model.design.intercept), 0)
    return np.pad(solution.inverse_diagonal * spread, padding, constant_values=np.nan)


def predictions(model: Model) -> Floats:
    if model.design.X_test is None:
        raise InputError("there are no test rows to predict")
    values, kept = model.predict(model.design.X_test), model.design.test_kept
    return values if kept is None else np.where(kept, values, 0.0)


def held_out_score(model: Model, metric: str) -> Floats:
    if model.design.y_test is None:
        raise InputError(f"test_{metric} needs a test set")
    kept = model.design.test_kept
    weights = None if kept is None else kept.astype(float)
    return score(metric, model.design.y_test, model.cached(predictions), weights)


FORMULAS: Formulas = {
    "coef": lambda model: model.in_coefficient_units(model.coef),
    "vif": vif,
    "r2": r2,
    "adj_r2": adj_r2,
    "rmse": lambda model: model.in_y_units(np.sqrt(mean_square(model))),
    "mae": mae,
    "mse": lambda model: model.in_y_units(mean_square(model), power=2),
    "sse": lambda model: model.in_y_units(model.solution.unexplained, power=2, weighted=True),
    "sigma": lambda model: model.in_y_units(np.sqrt(residual_variance(model)), weighted=True),
    "nobs": lambda model: model.nobs,
    "df_model": lambda model: np.array([float(len(model.design.predictors))]),
    "df_resid": lambda model: model.df_resid,
    "test_r2": lambda model: held_out_score(model, "r2"),
    "test_rmse": lambda model: held_out_score(model, "rmse"),
    "test_mae": lambda model: held_out_score(model, "mae"),
    "predictions": lambda model: model.cached(predictions),
}

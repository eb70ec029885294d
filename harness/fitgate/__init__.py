"""A test harness for regression code. Names are imported on first use, to keep start-up short."""

lazy from fitgate import strategies as strategies
lazy from fitgate.api import check, run
lazy from fitgate.core.call import Call, Param
lazy from fitgate.core.kind import Kind
lazy from fitgate.core.quantities import Quantity, Unit
lazy from fitgate.fitting.arrays import exact_ols, knn, mae, ols, r2, rmse, squared_error
lazy from fitgate.fitting.fitted import Fit
lazy from fitgate.fitting.frames import fit
lazy from fitgate.kinds.formulas.domains import definition
lazy from fitgate.oracle.referee import Referee
lazy from fitgate.simulation.datasets import create_dataset, generate
lazy from fitgate_base.errors import InputError
lazy from fitgate_reports.report import Report

__all__ = [
    "Call",
    "Fit",
    "InputError",
    "Kind",
    "Param",
    "Quantity",
    "Referee",
    "Report",
    "Unit",
    "check",
    "create_dataset",
    "definition",
    "exact_ols",
    "fit",
    "generate",
    "knn",
    "mae",
    "ols",
    "r2",
    "rmse",
    "run",
    "squared_error",
]

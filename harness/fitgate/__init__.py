"""A test harness for regression code. Names are imported on first use, to keep start-up short."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fitgate.api import check, run
    from fitgate.core.call import Call, Param
    from fitgate.core.kind import Kind
    from fitgate.core.quantities import Quantity, Unit
    from fitgate.fitting.arrays import exact_ols, knn, mae, ols, r2, rmse, squared_error
    from fitgate.fitting.fitted import Fit
    from fitgate.fitting.frames import fit
    from fitgate.kinds.formulas.domains import definition
    from fitgate.oracle.referee import Referee
    from fitgate.simulation.datasets import create_dataset, generate
    from fitgate_base.errors import InputError
    from fitgate_reports.report import Report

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

_HOMES = {
    "fitgate.api": ("check", "run"),
    "fitgate.fitting.arrays": ("exact_ols", "knn", "mae", "ols", "r2", "rmse", "squared_error"),
    "fitgate.simulation.datasets": ("create_dataset", "generate"),
    "fitgate.fitting.fitted": ("Fit",),
    "fitgate.fitting.frames": ("fit",),
    "fitgate.core.call": ("Call", "Param"),
    "fitgate.core.kind": ("Kind",),
    "fitgate.core.quantities": ("Quantity", "Unit"),
    "fitgate.kinds.formulas.domains": ("definition",),
    "fitgate.oracle.referee": ("Referee",),
    "fitgate_base.errors": ("InputError",),
    "fitgate_reports.report": ("Report",),
}


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module("fitgate.strategies")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(home), name))
    raise AttributeError(f"module 'fitgate' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "strategies"]

"""Find the named quantities in whatever a subject returned."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from fitgate.core.call import Returns
from fitgate.subjects.adapter import Interface, Malformed, as_numbers
from fitgate.subjects.request import Request
from fitgate_base.mappings import named_parts

_FROM_STATSMODELS: Mapping[str, Callable[[Any], Any]] = {
    "coef": attrgetter("params"),
    "se": attrgetter("bse"),
    "t": attrgetter("tvalues"),
    "p": attrgetter("pvalues"),
    "ci_low": lambda results: np.asarray(results.conf_int())[:, 0],
    "ci_high": lambda results: np.asarray(results.conf_int())[:, 1],
    "r2": attrgetter("rsquared"),
    "adj_r2": attrgetter("rsquared_adj"),
    "sse": attrgetter("ssr"),
    "sigma": lambda results: np.sqrt(results.mse_resid),
    "f": attrgetter("fvalue"),
    # With clusters, f_pvalue is on G − 1 degrees of freedom only once fvalue has been read.
    "f_p": lambda results: (results.fvalue, results.f_pvalue)[1],
    "deviance": attrgetter("deviance"),
    "loglik": attrgetter("llf"),
    "nobs": attrgetter("nobs"),
    "df_model": attrgetter("df_model"),
    "df_resid": attrgetter("df_resid"),
    "fitted": attrgetter("fittedvalues"),
    "residuals": attrgetter("resid"),
}


def read_result(
    result: Any, interface: Interface, request: Request, wanted: Collection[str]
) -> Mapping[str, Any]:
    match interface.call.returns:
        case Returns.FIT:
            return read_fit(result, request, wanted)
        case Returns.LINE:
            return _read_line(result, wanted)
    if interface.call.keys:
        return _read_keys(result, interface.call.keys)
    return _read_value(result, interface.names[0])


def _read_keys(result: Any, keys: Sequence[str]) -> Mapping[str, Any]:
    found = dict(named_parts(result))
    if keys[0] not in found and isinstance(result, Mapping) and keys[0] in result:
        # A program's `value` comes under the first name.
        found = dict(named_parts(result[keys[0]]))
    if lacking := [key for key in keys if found.get(key) is None]:
        raise Malformed(f"returned {result!r:.80}, where a mapping with {lacking[0]} should be")
    return found


def _read_value(result: Any, name: str) -> Mapping[str, Any]:
    if isinstance(result, float):
        return {name: result}
    if not isinstance(result, Mapping):
        return {name: as_numbers(result, name)}
    if result.get(name) is None:
        raise Malformed(f"returned a mapping with no {name}; it has {list(result)!r:.120}")
    return result


def read_fit(result: Any, request: Request, wanted: Collection[str]) -> Mapping[str, Any]:
    if isinstance(result, np.ndarray):
        return {"coef": result}
    if isinstance(result, Mapping):
        if result.get("coef") is None:
            raise Malformed(f"returned a mapping with no coef; it has {list(result)!r:.120}")
        # A function never sees the new rows, so what it calls `predictions` is something else.
        return {name: value for name, value in result.items() if name != "predictions"}
    # The results of a penalised fit have no standard errors.
    like_statsmodels = hasattr(result, "model") or hasattr(result, "bse")
    if hasattr(result, "params") and like_statsmodels and not hasattr(result, "coef"):
        return read_statsmodels(result, wanted)
    if hasattr(result, "coef_") or hasattr(result, "coef"):
        return read_object(result, request, wanted)
    if hasattr(result, "slope") and hasattr(result, "intercept"):
        raise Malformed("returned a slope and an intercept, not coefficients")
    if isinstance(result, tuple | list) and len(result) == 2 and np.ndim(result[0]) == 0:
        return {"coef": np.append(as_numbers(result[0], "coef"), as_numbers(result[1], "coef"))}
    if isinstance(result, tuple) and sum(np.size(part) > 1 for part in result) > 1:
        raise Malformed('returned a tuple of arrays; name them, as in {"coef": …, "se": …}')
    return {"coef": as_numbers(result, "coef")}


def read_statsmodels(results: Any, wanted: Collection[str]) -> dict[str, Any]:
    found = {}
    for name in filter(wanted.__contains__, _FROM_STATSMODELS):
        # Robust and generalised models lack some of these.
        with suppress(AttributeError):
            found[name] = _FROM_STATSMODELS[name](results)
    return found


def read_object(fitted: Any, request: Request, wanted: Collection[str]) -> dict[str, Any]:
    found = {name: _attribute(fitted, name) for name in wanted if name != "predictions"}
    if hasattr(fitted, "_fields") or is_dataclass(fitted):
        fields = getattr(fitted, "_fields", None) or fitted.__dataclass_fields__
        found = dict.fromkeys(fields) | found
    if (slopes := _attribute(fitted, "coef_")) is not None:
        slopes = as_numbers(slopes, "coef_").ravel()
        intercept = _attribute(fitted, "intercept_") if request.intercept else None
        if intercept is not None:
            slopes = np.append(as_numbers(intercept, "intercept_"), slopes)
        found["coef"] = slopes
    if "predictions" in wanted:
        found["predictions"] = _predicted_means(fitted, request.X_test)
    return found


def _predicted_means(fitted: Any, X_new: Any) -> Any:
    """A classifier's `predict` gives labels. Its mean is the chance of the second class."""
    if callable(getattr(fitted, "predict_proba", None)):
        chances = as_numbers(fitted.predict_proba(X_new), "predict_proba")
        return chances[:, -1] if chances.ndim == 2 else chances
    return fitted.predict(X_new) if callable(getattr(fitted, "predict", None)) else None


def _read_line(result: Any, wanted: Collection[str]) -> Mapping[str, Any]:
    others: Mapping[str, Any] = {}
    if hasattr(result, "slope") and hasattr(result, "intercept"):
        others = {name: _attribute(result, name) for name in wanted}
        result = result.slope, result.intercept
    elif isinstance(result, Mapping) and {"slope", "intercept"} <= result.keys():
        others = {name: result.get(name) for name in wanted}
        result = result["slope"], result["intercept"]
    try:
        slope, intercept = result
    except TypeError, ValueError:
        raise Malformed(f"returned {result!r:.80}, where (slope, intercept) should be") from None
    if isinstance(slope, float) and isinstance(intercept, float):
        coef = np.array((intercept, slope))
    else:
        coef = np.append(as_numbers(intercept, "intercept"), as_numbers(slope, "slope"))
    return {**others, "coef": coef, "predictions": None}


def _attribute(owner: Any, name: str) -> Any:
    """None for a method, and for an attribute whose type shows that it means something else."""
    value = getattr(owner, name, None)
    # Objects often keep their count of predictors as `p`, and a flag as `fitted`.
    is_count = name in ("p", "t") and isinstance(value, int | np.integer)
    return None if callable(value) or is_count or isinstance(value, bool) else value

"""The built-in statistics, and the metrics beyond R² and the plain errors. Each is a formula."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitgate.conformance.case_factory import CaseFactory
from fitgate.conformance.probe import Level, Probe
from fitgate.core.call import Param
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Quantity, Unit
from fitgate.exact import textbook
from fitgate.kinds import r2_mistakes, statistics_mistakes
from fitgate.kinds.formulas import mistakes
from fitgate.kinds.formulas.domains import ABOVE_MINUS_ONE, NONZERO, Range, Ranges
from fitgate.kinds.formulas.evaluation import InProcess
from fitgate.kinds.formulas.probes import probes_for
from fitgate.kinds.formulas.referee import FormulaReferee, Textbook
from fitgate.kinds.formulas.signature import Signature
from fitgate.kinds.statistics_library import USUAL
from fitgate.oracle.case import Case
from fitgate.oracle.laws import REPEATED_ROWS, ROW_ORDER, SCALE_X, SCALE_Y, SHIFT_X, SHIFT_Y, Law
from fitgate.oracle.scales import Scales
from fitgate.regression import statistics
from fitgate.subjects.builtin import HOME_GROWN, LIBRARY, library_solver
from fitgate.subjects.subject import Answers
from fitgate_base.arrays import Flags, Floats

_MOST_ROWS = 1_500_000
_DDOF = Param("ddof", 1, (1, 0, 2), low=0)


class _Statistic(FormulaReferee):
    def nudged(self) -> Iterator[Design]:
        """None of these formulas has a threshold."""
        return self.nudged_except(())


class _Ratio(_Statistic):
    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        return r2_mistakes.is_rounding_noise(np.abs(got), self.tolerance)


class _Covariance(_Statistic):
    @np.errstate(all="ignore")
    def scale(self, name: str) -> Floats:
        spread, centre = self.scales.moments(self.design.X)
        return self.scales.y_spread * np.where(spread > 0, spread, np.abs(centre))[:, 0]


class _Mape(_Statistic):
    def scale(self, name: str) -> Floats:
        return np.ones(1)


class _Msle(_Statistic):
    @np.errstate(all="ignore")
    def scale(self, name: str) -> Floats:
        return Scales(replace(self.design, y=np.log1p(self.design.y))).y_spread ** 2

    def may_refuse(self, names: Collection[str]) -> bool:
        """Older libraries refuse any negative value."""
        negative = min(self.design.y.min(), self.design.arrays["predicted"].min()) < 0
        return bool(negative) or super().may_refuse(names)


def _each_ddof(factory: CaseFactory) -> Iterator[Case]:
    for ddof in (0, 1, 2, 3):
        for n in (ddof + 2, 12):
            yield factory.case(factory.tidy(n).with_params(ddof=ddof))


def _home_grown(signature: Signature, kind: Kind, design: Design, wanted: Any) -> Answers:
    function = getattr(statistics, kind.name)
    blocks = [design] if design.kept is None else map(design.replicate, range(design.size))
    inputs = (signature.inputs(block, replicate=slice(None)) for block in blocks)
    values = np.concatenate([function(*data, **options) for data, options in inputs])
    return Answers({kind.name: values})


def _kind(
    formula: Callable[..., Any],
    unit: Unit,
    laws: Sequence[Law],
    referee: type[_Statistic] = _Statistic,
    **ranges: Range,
) -> Kind:
    signature, name = Signature.of(formula), formula.__name__
    signature = replace(signature, params=(_DDOF,) if signature.params else ())
    domain, call = Ranges(signature.ranges | ranges, _MOST_ROWS), signature.call
    ddof = [Probe("options/ddof", Level.BASIC, _each_ddof, needs="ddof")] if call.params else []
    return Kind(
        name,
        call,
        [Quantity(name, unit)],
        Textbook(InProcess(formula, signature), domain, referee),
        probes=(*probes_for(call.data, domain), *ddof),
        laws=(ROW_ORDER, *laws),
        mistakes=(*statistics_mistakes.BY_KIND[name], *mistakes.OF_ANY_FORMULA),
        diagnosis=mistakes.STEPS,
        domain=domain,
        solvers={HOME_GROWN: partial(_home_grown, signature), LIBRARY: library_solver(USUAL[name])},
    )


_OF_Y = (SHIFT_Y, SCALE_Y)
_LOGS = {"y": ABOVE_MINUS_ONE, "predicted": ABOVE_MINUS_ONE}

KINDS = (
    _kind(textbook.mean, Unit.RESPONSE, (*_OF_Y, REPEATED_ROWS)),
    _kind(textbook.variance, Unit.MEAN_SQUARE, _OF_Y),
    _kind(textbook.sd, Unit.RESPONSE_SPREAD, _OF_Y),
    _kind(textbook.covariance, Unit.COEFFICIENT, (*_OF_Y, SHIFT_X), _Covariance),
    _kind(textbook.correlation, Unit.RATIO, (*_OF_Y, SHIFT_X, SCALE_X, REPEATED_ROWS), _Ratio),
    _kind(textbook.mape, Unit.RESPONSE_SPREAD, (REPEATED_ROWS,), _Mape, y=NONZERO),
    _kind(textbook.msle, Unit.MEAN_SQUARE, (REPEATED_ROWS,), _Msle, **_LOGS),
    _kind(textbook.explained_variance, Unit.RATIO, (*_OF_Y, REPEATED_ROWS), _Ratio),
    _kind(textbook.max_error, Unit.RESPONSE_SPREAD, (*_OF_Y, REPEATED_ROWS)),
    _kind(textbook.median_ae, Unit.RESPONSE_SPREAD, (*_OF_Y, REPEATED_ROWS)),
)

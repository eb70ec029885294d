"""Make a kind of a user's definition. A few trial runs tell what it returns and what it costs."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from fitgate.core.call import Data
from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Extent, Quantity, Unit
from fitgate.kinds.formulas import mistakes
from fitgate.kinds.formulas.domains import Ranges
from fitgate.kinds.formulas.evaluation import InWorker, signature_in
from fitgate.kinds.formulas.probes import probes_for
from fitgate.kinds.formulas.referee import DefinitionReferee, FormulaReferee, Textbook
from fitgate.kinds.formulas.signature import Setting
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.builtin import HOME_GROWN
from fitgate.subjects.sources import Named, Pickled
from fitgate.subjects.subject import Answers
from fitgate_base.arrays import predictor_names
from fitgate_base.errors import InputError
from fitgate_base.process import worker
lazy from fitgate.exact.balls import Answer

_TRIAL_ROWS = (24, 48, 130)
_GUESSES = (0.5, 2, 1)
"""For a parameter with no default, until the user's value for it is known."""
_WORK_FOR_ONE_CASE = 18_000_000
_MOST_ROWS = 2_000_000


@worker.scope()
def definition_kind(source: Named | Pickled) -> Kind:
    signature = signature_in(source)
    evaluator = InWorker(source, signature)
    ranges = Ranges(signature.ranges, _MOST_ROWS)
    design, answer = _first_answer(evaluator, ranges)
    most_rows = _most_rows(evaluator, ranges, design, answer)
    domain = _Checked(signature.ranges, most_rows, evaluator)
    quantities = [
        Quantity(key or signature.name, Unit.RATIO, extent=Extent.ANY if value.ndim else Extent.ONE)
        for key, value in answer.values.items()
    ]
    call = replace(signature.call, keys=tuple(filter(None, answer.values)))
    return Kind(
        signature.name,
        call,
        quantities,
        Textbook(evaluator, domain, DefinitionReferee),
        probes=probes_for(call.data, domain, _unsuited_probes(evaluator, design, answer)),
        mistakes=mistakes.OF_ANY_FORMULA,
        diagnosis=mistakes.STEPS,
        domain=domain,
        solvers={HOME_GROWN: _in_floats},
        address=source.record()["reference"] or f"<{signature.name}>",
    )


@dataclass(frozen=True)
class _Checked(Ranges):
    """Refuses parameters under which the definition gives nothing to hold a subject to."""

    evaluator: InWorker
    _usable: set[str] = field(default_factory=set, compare=False)

    def contains(self, design: Design) -> bool:
        if repr(design.params) not in self._usable:
            signature = self.evaluator.signature
            for name in _without_defaults(self.evaluator):
                if (value := design.params.get(name, math.nan)) != value:
                    raise InputError(
                        f"{signature.name} has no default for {name}; pass --arg {name}=VALUE"
                    )
            _trial(self.evaluator, self, [design.params])
            self._usable.add(repr(design.params))
        return super().contains(design)


def _without_defaults(evaluator: InWorker) -> list[str]:
    params = evaluator.signature.params
    return [p.name for p in params if isinstance(p, Setting) and not p.has_default]


def _first_answer(evaluator: InWorker, ranges: Ranges) -> tuple[Design, Answer]:
    defaults = {param.name: param.default for param in evaluator.signature.params}
    unset = _without_defaults(evaluator)
    guesses = [defaults | dict.fromkeys(unset, guess) for guess in _GUESSES]
    return _trial(evaluator, ranges, guesses if unset else [defaults])


def _trial(
    evaluator: InWorker, ranges: Ranges, choices: Sequence[Mapping[str, Any]]
) -> tuple[Design, Answer]:
    """Ordinary data on which the definition has a value, and that value."""
    problem = None
    for n, params in product(_TRIAL_ROWS, choices):
        design = _ordinary(evaluator, ranges, n, params)
        try:
            (answer,) = evaluator.answers([design])
        except InputError as error:
            problem = problem or error
            continue
        if answer.values and not any(np.isnan(v).all() for v in answer.values.values()):
            return design, answer
        problem = problem or answer.raised
    raise problem or InputError(
        f"the definition {evaluator.signature.name} is undefined on ordinary data. If it needs "
        'positive values or the like, say so, as in @fitgate.definition(x="positive")'
    )


def _ordinary(evaluator: InWorker, ranges: Ranges, n: int, params: Mapping[str, Any]) -> Design:
    rng = np.random.default_rng(0)
    p = {Data.MATRIX: 3, Data.PAIR: 1}.get(evaluator.signature.call.data, 0)
    X, (y, noise) = rng.standard_normal((1, n, p)), rng.standard_normal((2, 1, n))
    predicted = y + noise if "predicted" in ranges.by_array else None
    return ranges.convert(Design(X, y, predictor_names(p), predicted=predicted, params=params), rng)


def _most_rows(evaluator: InWorker, ranges: Ranges, design: Design, answer: Answer) -> int:
    """From the work at three sizes. Their differences are free of the fixed cost of a run."""
    larger = [_ordinary(evaluator, ranges, k * design.n, design.params) for k in (2, 4)]
    middle, last = (each.work for each in evaluator.answers(larger))
    if not answer.work < middle < last:
        return _MOST_ROWS if last <= middle and last else 2 * design.n
    power = max(math.log2((last - middle) / (middle - answer.work)), 1)
    growing = (last - middle) / (1 - 2**-power)
    return min(int(4 * design.n * (_WORK_FOR_ONE_CASE / growing) ** (1 / power)), _MOST_ROWS)


def _unsuited_probes(evaluator: InWorker, design: Design, answer: Answer) -> list[str]:
    """The probes that take it for granted that each row is one observation, wholly needed."""
    if evaluator.signature.call.data is Data.SINGLE:
        return []
    (first, second), options = evaluator.signature.inputs(design, ones=True)
    (unequal,) = evaluator.run([([first, second[:-3]], options)], in_floats=True)
    if unequal.values and evaluator.signature.call.data is Data.PAIR:
        # Two samples: they may differ in length, and a gap in one is nothing to the other.
        return ["containers/unequal-lengths", "containers/column-vector", "missing/"]
    # Of several numbers, some may rightly use a row that has a gap in another column.
    return ["missing/"] if sum(value.size for value in answer.values.values()) > 1 else []


def _in_floats(kind: Kind, design: Design, wanted: Collection[str]) -> Answers:
    """The subject of a model that names none: the definition itself, run as it is written."""
    referee = kind.referee(kind, design, Tolerance())
    assert isinstance(referee, FormulaReferee)
    replicates = [design.replicate(index) for index in range(design.size)]
    stacked = partial(
        referee.stacked, referee.textbook.evaluator.answers(replicates, in_floats=True)
    )
    return Answers({name: stacked(name) for name in wanted})

"""An expression as a figure of the whole simulation: summaries, and a function of them."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from fitgate.core.quantities import QUANTITIES, Unit
from fitgate.simulation.checks.batch import Batch, Needs, needs_of
from fitgate.simulation.checks.tally import Stop
from fitgate.simulation.intervals.sample import Moments, Ordered, Sample
from fitgate.simulation.scenario.vocabulary import FIT, RESERVED, Vocabulary, spelling
from fitgate_base.arrays import Floats
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression, evaluate, names_in
from fitgate_base.expressions.functions import CONDITIONS, STEPS
from fitgate_base.expressions.syntax import Call, Constant, Name, Node, substitute, walk

SUMMARIES = ("mean", "sd", "var", "median", "quantile")
MAX_SUMMARIES = 12

FEWEST_REPLICATES = 100

_WITHOUT_PROOF = 102_400
"""A jump that shows in none of these has a chance below about 1 in 6,000."""
_MOST_OUTCOMES = 16
_VALUES_KEPT = 2000
"""For the histogram."""


@dataclass(frozen=True)
class Summary:
    statistic: str
    """mean, sd, var or quantile."""
    of: Node
    level: float = 0.5
    outcomes: tuple[float, ...] | None = None
    """Every value that `of` can take, if there are few."""
    fixed: bool = False
    """Nothing random is behind it."""
    constant_after: float = math.inf
    """How many equal values it takes to believe that it never varies."""

    @property
    def is_rate(self) -> bool:
        return self.statistic != "quantile" and len(self.outcomes or ()) == 2


@dataclass(frozen=True)
class Measure:
    expression: Expression
    root: Node
    """Its only names are the positions of the summaries."""
    summaries: tuple[Summary, ...]
    random: bool

    @classmethod
    def of(cls, expression: Expression, vocabulary: Vocabulary) -> "Measure":
        root = vocabulary.settle(expression.root)
        if not uses_summary(root) and names_in(root):
            root = Call("mean", (root,))
        splitter = _Splitter(vocabulary)
        measure = cls(expression, splitter.split(root), tuple(splitter.found), vocabulary.varies)
        for node in (measure.root, *(summary.of for summary in measure.summaries)):
            require_number(node, expression)
        return measure

    @cached_property
    def needs(self) -> Needs:
        return needs_of([name for summary in self.summaries for name in names_in(summary.of)])

    def at(self, values: Floats, node: Node | None = None) -> Floats:
        """The figure, given each summary's value along the first axis."""
        figure = evaluate(node or self.root, lambda name: values[int(name.path[0])])
        return np.broadcast_to(figure, values.shape[1:])

    def minus(self, earlier: "Measure") -> "Measure":
        """The step from `earlier`, whose summaries come second."""
        offset = len(self.summaries)
        moved = substitute(earlier.root, lambda name: Name((str(int(name.path[0]) + offset),)))
        summaries = self.summaries + earlier.summaries
        random = self.random or earlier.random
        return Measure(self.expression, Call("-", (self.root, moved)), summaries, random)

    def observe(self, batch: Batch) -> Sample | Stop:
        if stop := batch.obstacle(self.needs, self.expression):
            return stop
        nodes = dict.fromkeys(summary.of for summary in self.summaries)
        values = {node: np.broadcast_to(evaluate(node, batch.value), batch.size) for node in nodes}
        if stop := self._not_finite(values.values(), batch):
            return stop
        parts: list[Moments | Ordered] = [
            (Ordered if s.statistic == "quantile" else Moments).of(values[s.of], batch.start)
            for s in self.summaries
        ]
        early = next(iter(values.values()), np.empty(0))[: max(_VALUES_KEPT - batch.start, 0)]
        # Only the first batch's is kept, so the others need not pay for it.
        rounding = [0.0 if batch.start else _rounding(s.of, batch) for s in self.summaries]
        return Sample(
            batch.size, parts, np.array(rounding), early.copy(), batch.derived(self.needs)
        )

    def _not_finite(self, values: Iterable[Floats], batch: Batch) -> Stop | None:
        bad = [(int(np.isfinite(v).argmin()), v) for v in values if not np.isfinite(v).all()]
        if not bad:
            return None
        index, column = min(bad, key=lambda found: found[0])
        saved = batch.save(index, self.needs, self.expression, "finite")
        message = f"{self.expression} is not finite: a value in it is {column[index]}"
        return batch.stop(index, message, counterexample=saved)


def uses_summary(root: Node) -> bool:
    return any(isinstance(node, Call) and node.function in SUMMARIES for node in walk(root))


def require_number(node: Node, expression: Expression) -> None:
    """Meet any unknown function or wrong argument now, not in the middle of a run."""
    if np.asarray(evaluate(node, lambda name: np.ones(2))).dtype.kind != "f":
        raise InputError(f"{expression} is text, not a number")


def require_subject_matter(expression: Expression, vocabulary: Vocabulary) -> None:
    known = {*RESERVED, *vocabulary.designs, "n"}
    if not any(name.path[0] in known for name in expression.names):
        raise InputError(f"{expression} says nothing of the data or the fit, so it judges nothing")


def cell_value(expression: Expression, vocabulary: Vocabulary) -> float:
    """The value of an expression that must be the same in every replicate, such as a bound."""
    root = vocabulary.settle(expression.root)
    if names_in(root) or uses_summary(root):
        raise InputError(
            f"{expression} is not a constant of the cell; move it into the judged expression"
        )
    require_number(root, expression)
    value = float(evaluate(root, lambda name: None))
    if np.isnan(value):
        raise InputError(f"{expression} is not a number")
    return value


def rounding_error(
    node: Node, value: Callable[[Name], Any], rounding: Callable[[Name], Any]
) -> Any:
    """How far `node` moves when each name in it moves by its own rounding."""
    centre = evaluate(node, value)
    total: Any = 0.0
    for moved in names_in(node):
        with np.errstate(all="ignore"):
            nudged = {moved: value(moved) + rounding(moved)}
            shift = evaluate(node, lambda name: nudged.get(name, value(name))) - centre  # noqa: B023
        total = total + np.nan_to_num(np.abs(shift), posinf=0.0)
    return total


def _rounding(node: Node, batch: Batch) -> float:
    if _outcomes(node) is not None:
        return 0.0
    return float(np.median(rounding_error(node, batch.value, batch.rounding)))


class _Splitter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.random = vocabulary, vocabulary.varies
        self.found: list[Summary] = []

    def split(self, node: Node) -> Node:
        if isinstance(node, Name):
            if not _is_count(node) and self.random:
                raise InputError(
                    f"{spelling(node)} varies, so beside a summary it must be inside one too, "
                    f"as in mean({spelling(node)})"
                )
            return self._add(Call("mean", (node,)))
        if isinstance(node, Constant):
            return node
        if node.function in SUMMARIES:
            return self._add(node)
        return node.with_each(self.split)

    def _add(self, call: Call) -> Node:
        statistic, level = call.function, 0.5
        if len(call.arguments) != 1 + (statistic == "quantile") or call.keywords:
            raise InputError(
                "write a summary as mean(q), sd(q), var(q), median(q) or quantile(q, 0.9)"
            )
        if any(map(uses_summary, call.arguments)):
            raise InputError(f"{statistic} cannot hold another summary")
        if statistic in ("sd", "var") and not self.random and not self.vocabulary.swept:
            raise InputError(
                f"{statistic} runs across replicates, and this data has no random draw"
            )
        of = call.arguments[0]
        if statistic == "quantile":
            levels = _outcomes(call.arguments[1]) or ()
            if len(levels) != 1 or not 0 < (level := levels[0]) < 1:
                raise InputError("the level of a quantile is a number between 0 and 1")
        fixed = not self.random or all(map(_is_count, names_in(of)))
        if statistic in ("median", "quantile"):
            statistic = "mean" if fixed else "quantile"
        outcomes = None if fixed else _outcomes(of)
        summary = Summary(statistic, of, level, outcomes, fixed, self._constant_after(of))
        if summary not in self.found:
            self.found.append(summary)
        if len(self.found) > MAX_SUMMARIES:
            raise InputError(f"an expression may hold at most {MAX_SUMMARIES} summaries")
        return Name((str(self.found.index(summary)),))

    def _constant_after(self, node: Node) -> float:
        """A smooth function that is flat here is flat everywhere. A step may be yet to come."""
        functions = {part.function for part in walk(node) if isinstance(part, Call)}
        if functions & STEPS:
            return math.inf
        smooth = self.vocabulary.smooth and "abs" not in functions
        return FEWEST_REPLICATES if smooth else _WITHOUT_PROOF


def _outcomes(node: Node) -> tuple[float, ...] | None:
    """The values that `node` can take whatever the data, if they are few."""
    if isinstance(node, Constant):
        return None if isinstance(node.value, str) else (node.value,)
    if isinstance(node, Name) or node.keywords:
        return None
    if node.function in CONDITIONS and names_in(node):
        return 0.0, 1.0
    choices = [_outcomes(argument) for argument in node.arguments]
    if None in choices or np.prod([len(choice or ()) for choice in choices]) > _MOST_OUTCOMES:
        return (-1.0, 0.0, 1.0) if node.function == "sign" else None
    calls = (Call(node.function, tuple(map(Constant, c))) for c in product(*filter(None, choices)))
    values = np.unique([evaluate(call, lambda name: None) for call in calls])
    return tuple(values.tolist()) if values.dtype == float and np.isfinite(values).all() else None


def _is_count(name: Name) -> bool:
    return name.path[0] == FIT and QUANTITIES[name.path[2]].unit is Unit.COUNT

"""The summaries across replicates that an expression holds: means, SDs and quantiles."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from fitgate.core.quantities import QUANTITIES, Unit
from fitgate.simulation.scenario.vocabulary import FAILED, FIT, Vocabulary, is_count, spelling
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import evaluate, names_in
from fitgate_base.expressions.functions import CONDITIONS, STEPS
from fitgate_base.expressions.syntax import Call, Constant, Name, Node, walk

SUMMARIES = ("mean", "sd", "var", "median", "quantile")
MAX_SUMMARIES = 12

FEWEST_REPLICATES = 100

_WITHOUT_PROOF = 102_400
"""A jump that shows in none of these has a chance below about 1 in 6,000."""
_MOST_OUTCOMES = 16
_FEW_RESIDUAL_DF = 2
_USAGE = (
    "write a summary as mean(q), sd(q), var(q), median(q) or quantile(q, 0.9); "
    "each also takes a condition, as in mean(q, given=p.x < 0.05)"
)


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
    given: Node | None = None
    """Only the replicates where this holds are summarised."""
    without: tuple[str, ...] = ()
    """The replicates on which any of these models failed are left out."""
    nearly_singular: bool = False
    """It reads coefficients that now and then rest on almost no spread in the predictors."""

    @property
    def needs_trials(self) -> bool:
        """Rare values can move a mean or a variance any distance, but not a rate or a quantile."""
        return not (self.fixed or self.is_rate or self.statistic == "quantile")

    @property
    def is_rate(self) -> bool:
        return self.statistic != "quantile" and len(self.outcomes or ()) == 2

    @property
    def names(self) -> tuple[Name, ...]:
        return (*names_in(self.of), *(names_in(self.given) if self.given else ()))


def unit_of(name: Name) -> Unit | None:
    """None for a statistic of the data, or a name of an estimator's own."""
    quantity = QUANTITIES.get(name.path[2].partition(".")[0]) if name.path[0] == FIT else None
    return quantity.unit if quantity else None


def uses_summary(root: Node) -> bool:
    return any(isinstance(node, Call) and node.function in SUMMARIES for node in walk(root))


class Splitter:
    """Replaces each summary in an expression by its position in `found`."""

    def __init__(self, vocabulary: Vocabulary, root: Node) -> None:
        self.vocabulary, self._names = vocabulary, names_in(root)
        models = {name.path[1] for name in self._names if name.path[0] == FIT}
        self.random = vocabulary.varies or bool(models & vocabulary.may_draw)
        self.found: list[Summary] = []

    def split(self, node: Node) -> Node:
        if isinstance(node, Name):
            if not is_count(node) and self.vocabulary.varies:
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
        if (summary := self._summary(call)) not in self.found:
            self.found.append(summary)
        if len(self.found) > MAX_SUMMARIES:
            raise InputError(f"an expression may hold at most {MAX_SUMMARIES} summaries")
        return Name((str(self.found.index(summary)),))

    def _summary(self, call: Call) -> Summary:
        statistic, keywords = call.function, dict(call.keywords)
        if len(call.arguments) != 1 + (statistic == "quantile") or keywords.keys() - {"given"}:
            raise InputError(_USAGE)
        if any(map(uses_summary, (*call.arguments, *keywords.values()))):
            raise InputError(f"{statistic} cannot hold another summary")
        if statistic in ("sd", "var") and not self.random and not self.vocabulary.swept:
            raise InputError(
                f"{statistic} runs across replicates, and this data has no random draw"
            )
        of, given = call.arguments[0], keywords.get("given")
        if given and not _is_condition(given):
            raise InputError("given takes a condition, as in given=p.x < 0.05, not a number")
        level = _level(call.arguments[1]) if statistic == "quantile" else 0.5
        if statistic in ("median", "quantile"):
            statistic = "quantile" if self.random and names_in(of) else "mean"
        fixed = not self.random or all(map(self.vocabulary.is_constant, names_in(of)))
        outcomes = None if fixed else outcomes_of(of)
        without = models_to_succeed(names_in(call), self._names, self.vocabulary)
        constant_after = self._constant_after(of)
        singular = outcomes is None and any(map(self._is_nearly_singular, names_in(of)))
        return Summary(
            statistic, of, level, outcomes, fixed, constant_after, given, without, singular
        )

    def _is_nearly_singular(self, name: Name) -> bool:
        """With redrawn predictors, a slope has t's tails, on df_resid + 1 degrees of freedom."""
        design = self.vocabulary.designs.get(name.path[1]) if name.path[0] == FIT else None
        if design is None or len(design.X) == 1 or not design.predictors or design.params:
            return False
        is_coefficient = unit_of(name) in (Unit.COEFFICIENT, Unit.COEFFICIENT_SPREAD)
        unbounded = is_coefficient or name.path[2].startswith("test_")
        return unbounded and 0 <= design.n - len(design.terms) <= _FEW_RESIDUAL_DF

    def _constant_after(self, node: Node) -> float:
        """A smooth function that is flat here is flat everywhere. A step may be yet to come."""
        functions = {part.function for part in walk(node) if isinstance(part, Call)}
        if functions & STEPS:
            return math.inf
        smooth = self.vocabulary.smooth and "abs" not in functions
        return FEWEST_REPLICATES if smooth else _WITHOUT_PROOF


def models_to_succeed(
    own: Iterable[Name], whole: Iterable[Name], vocabulary: Vocabulary
) -> tuple[str, ...]:
    """The models whose failures a part of an expression leaves out, from the names in each.

    They are all whose values the whole expression reads, so that its parts are over the same
    replicates. A part that reads a model's `failed` has dealt with those failures itself.
    """
    fits = [name.path for name in own if name.path[0] == FIT]
    handled = {path[1] for path in fits if path[2] == FAILED}
    if fits and all(path[2] == FAILED for path in fits):
        return ()
    read = {name.path[1] for name in whole if name.path[0] == FIT and name.path[2] != FAILED}
    return tuple(sorted(read & vocabulary.counting - handled))


def _level(written: Node) -> float:
    levels = outcomes_of(written) or ()
    if len(levels) != 1 or not 0 < levels[0] < 1:
        raise InputError("the level of a quantile is a number between 0 and 1")
    return levels[0]


def _is_condition(node: Node) -> bool:
    if isinstance(node, Name):
        # An estimator may return true or false under a name of its own.
        return node.path[0] == FIT and unit_of(node) is None
    return set(outcomes_of(node) or [math.nan]) <= {0.0, 1.0}


def outcomes_of(node: Node) -> tuple[float, ...] | None:
    """The values that `node` can take whatever the data, if they are few."""
    if isinstance(node, Constant):
        return None if isinstance(node.value, str) else (node.value,)
    if isinstance(node, Name) or node.keywords:
        return None
    if node.function in CONDITIONS and names_in(node):
        return 0.0, 1.0
    choices = [outcomes_of(argument) for argument in node.arguments]
    if None in choices or np.prod([len(choice or ()) for choice in choices]) > _MOST_OUTCOMES:
        return (-1.0, 0.0, 1.0) if node.function == "sign" else None
    calls = (Call(node.function, tuple(map(Constant, c))) for c in product(*filter(None, choices)))
    values = np.unique([evaluate(call, lambda name: None) for call in calls])
    return tuple(values.tolist()) if values.dtype == float and np.isfinite(values).all() else None

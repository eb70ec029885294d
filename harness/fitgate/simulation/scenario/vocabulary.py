"""The names that a cell's expressions may use, and what each stands for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.quantities import QUANTITIES, Extent, Quantity, Unit
from fitgate.simulation.scenario.comparable import ModelRows
from fitgate.subjects.estimators.data_sets import DataSets
from fitgate_base.data.block import Block
from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.expression import Expression, evaluate, names_in
from fitgate_base.expressions.functions import CONSTANTS
from fitgate_base.expressions.syntax import Call, Constant, Name, Node, substitute

FIT_NAMES = (*(name for name in QUANTITIES if name != "predictions"), "covers")
"""Those of a least-squares fit. A model of another kind has its own as well."""
DATA_NAMES = ("data_mean", "data_var", "data_corr")
TRUTH_NAMES = ("true_coef", "true_r2", "true_variance")
RESERVED = (*FIT_NAMES, *DATA_NAMES, *TRUTH_NAMES)

NO_MODEL = "this needs a model, such as `model: y ~ x`"

_STATE_TRUTH = "to state a true coefficient, write `truth: {x: 2}` at the top level"

FAILED = "failed"
FIT = "fit"
"""A settled name's path is (FIT, model, quantity[, term]), or one that `sample_value` reads.
An estimator's quantity holds the term too, as in "coef.x"."""


@dataclass(frozen=True)
class Vocabulary:
    designs: Mapping[str, Design]
    """Each model on `block`."""
    block: Block
    constants: Mapping[str, Any]
    """`n`, params and swept keys."""
    varies: bool = True
    """False when `block` is all the data that there will ever be."""
    smooth: bool = False
    """Neither the data nor any subject can hide a rare jump."""
    swept: bool = False
    """Other cells may vary where this one does not."""
    rows: ModelRows | None = None
    """Set unless the scenario has said, by `missing`, which rows its models get."""
    truth: Mapping[str, Expression] = field(default_factory=dict)
    """Term → its true coefficient, as the scenario states it. It wins over the generator's."""
    random_gaps: bool = False
    """Missing values may fall on other rows in each replicate."""
    quantities: Mapping[str, Mapping[str, Quantity]] = field(default_factory=dict)
    """Model → name → each quantity that it has."""
    counting: frozenset[str] = frozenset()
    """The models that count their failures."""
    may_draw: frozenset[str] = frozenset()
    """The models whose code is the user's, and so may draw random numbers."""

    @property
    def estimators(self) -> list[str]:
        """The models that may return any names."""
        return [model for model, design in self.designs.items() if isinstance(design, DataSets)]

    @property
    def models(self) -> list[str]:
        return list(self.designs)

    def settle(self, node: Node) -> Node:
        """The same tree, with each name replaced by its value or by where to find that."""
        settled = substitute(node, self._name)
        if self.rows:
            self.rows.require_comparable(node)
        return settled

    def reads(self, expression: Expression) -> dict[str, Node]:
        """Spelling → meaning, for each name in `expression` that has a value per replicate."""
        found: dict[str, Node] = {}
        for name in expression.names:
            if parts := names_in(node := self._name(name)):
                lacks_model = parts[0].path[0] == FIT and name.path[0] not in self.designs
                spelt = f"{parts[0].path[1]}.{name}".lstrip(".") if lacks_model else str(name)
                found[spelling(node) if isinstance(node, Name) else spelt] = node
        return found

    def is_constant(self, name: Name) -> bool:
        """Whether a settled name is sure to be the same in every replicate."""
        if name.path[0] == FIT and name.path[1] in self.estimators:
            return False
        return is_count(name) and not self.random_gaps

    def stated_truth(self, term: str) -> Node:
        stated = self.truth[term]
        fits = (n for n in stated.names if str(n) not in self.constants)
        if any(name.path[0] in (*self._fit_names, *self.models) for name in fits):
            raise InputError(f"the truth cannot depend on a fit, as {stated} does")
        node = replace(self, truth={}, designs={}).settle(stated.root)
        value = np.asarray(evaluate(node, lambda name: sample_value(name, self.block)))
        if value.dtype.kind != "f" or not np.isfinite(value).all():
            raise InputError(f"the truth must be a finite number, but {stated} is not")
        return node if names_in(node) else Constant(float(value))

    def why_unavailable(self, model: str, quantity: str) -> str | None:
        """Why the model has no such quantity at all, if it has none."""
        if quantity not in self.quantities[model]:
            return f"a model of this kind has no {quantity}"
        if quantity.startswith("test_") and self.designs[model].y_test is None:
            return f"{quantity} needs a test set with the response: give data a test or test_n"
        return None

    @cached_property
    def _fit_names(self) -> tuple[str, ...]:
        every = (quantity for own in self.quantities.values() for quantity in own.values())
        single = (q.name for q in every if q.extent in (Extent.ONE, Extent.TERMS))
        return tuple(dict.fromkeys((*FIT_NAMES, *single)))

    def _is_not_constant(self, name: str) -> bool:
        """Among several models, a bare `variance` can only mean the cell's setting of that name."""
        return len(self.designs) == 1 or name not in self.constants

    def _name(self, name: Name) -> Node:
        first, *rest = name.path
        if first in self.designs and rest:
            return self._of_fit(first, rest[0], ".".join(rest[1:]))
        if first in FIT_NAMES or (first in self._fit_names and self._is_not_constant(first)):
            if len(self.designs) != 1:
                models = ", ".join(
                    f"{m if m.isidentifier() else f'`{m}`'}.{name}" for m in self.designs
                )
                raise InputError(f"say whose {name}: {models}" if models else NO_MODEL)
            return self._of_fit(next(iter(self.designs)), first, ".".join(rest))
        if first in DATA_NAMES:
            return self._folded(first, *self._columns(first, rest))
        if first in TRUTH_NAMES:
            return self._of_truth(first, ".".join(rest))
        value = {**CONSTANTS, **self.constants}.get(str(name))
        if isinstance(value, str | int | float):
            return Constant(value if isinstance(value, str) else float(value))
        if value is not None:
            raise InputError(f"{name} is {value!r:.80}, which is not a number")
        if len(self.designs) == 1 and (self.estimators or first == FAILED):
            return self._of_fit(self.models[0], first, ".".join(rest))
        odd = [f"`{model}`.r2" for model in self.designs if model and not model.isidentifier()]
        hint = f" (such a model's name goes in backticks: {odd[0]})" if odd else ""
        raise InputError(unknown("name", str(name), self._spellings()) + hint)

    def _of_fit(self, model: str, quantity: str, term: str) -> Node:
        design = self.designs[model]
        if quantity == FAILED and not term and model in self.counting:
            return Call("==", (Name((FIT, model, FAILED)), Constant(1.0)))
        if model in self.estimators and not (quantity == "covers" and term):
            return Name((FIT, model, f"{quantity}.{term}" if term else quantity))
        if quantity == FAILED:
            raise InputError(f"{FAILED} is known only for a model with `on_failure: count`")
        if quantity not in self._fit_names:
            raise InputError(unknown("name", quantity, self._fit_names))
        if quantity == "covers":
            truth = self._of_truth("true_coef", term)
            low, high = (self._of_fit(model, end, term) for end in ("ci_low", "ci_high"))
            return Call("and", (Call("<=", (low, truth)), Call("<=", (truth, high))))
        if reason := self.why_unavailable(model, quantity):
            raise InputError(reason)
        if self.quantities[model][quantity].extent is Extent.ANY:
            raise InputError(f"{quantity} is an array for this subject; judge it with agrees")
        if self.quantities[model][quantity].per_term:
            return Name((FIT, model, quantity, _term(quantity, term, design.terms)))
        if term:
            raise InputError(f"{quantity} is one number, so there is no {quantity}.{term}")
        return Name((FIT, model, quantity))

    def _of_truth(self, name: str, term: str) -> Node:
        truth = self.block.truth
        if name == "true_coef" and (truth or self.truth):
            try:
                term = _term(name, term, (*self.truth, *(truth.coef if truth else ())))
            except InputError as error:
                raise InputError(f"{error.message} ({_STATE_TRUTH})") from None
            return self.stated_truth(term) if term in self.truth else self._folded(name, term)
        if truth is None:
            advice = f"; {_STATE_TRUTH}" if name == "true_coef" else ""
            raise InputError(f"{name} is known only for the ramp and linear generators{advice}")
        if term:
            raise InputError(f"{name} is one number, so there is no {name}.{term}")
        return self._folded(name)

    def _columns(self, statistic: str, parts: list[str]) -> tuple[str, ...]:
        # A column's own name may hold dots.
        cuts = range(1, len(parts)) if statistic == "data_corr" else [len(parts)]
        splits = [tuple(".".join(p) for p in (parts[:c], parts[c:]) if p) for c in cuts if parts]
        for columns in splits:
            if all(column in self._numeric for column in columns):
                return columns
        if not splits:
            raise InputError(f"{statistic} needs columns, as in data_mean.y or data_corr.x.y")
        stranger = next(column for column in splits[0] if column not in self._numeric)
        raise InputError(unknown("numeric column", stranger, self._numeric))

    def _folded(self, *path: str) -> Node:
        """A constant if it is the same in every replicate, so that a bound may use it."""
        value = sample_value(Name(path), self.block)
        shared = np.size(value) == 1 and (self.block.size > 1 or not self.varies)
        return Constant(float(np.ravel(value)[0])) if shared or not np.ndim(value) else Name(path)

    @cached_property
    def _numeric(self) -> list[str]:
        return [name for name, column in self.block.columns.items() if column.dtype == float]

    def _spellings(self) -> Iterator[str]:
        yield from (
            f"{model}.{name}".lstrip(".") for model in self.designs for name in self._fit_names
        )
        for model, design in self.designs.items():
            per_term = [name for name, q in self.quantities[model].items() if q.per_term]
            yield from (f"{model}.{n}.{t}".lstrip(".") for n in per_term for t in design.terms[:20])
        yield from (*DATA_NAMES, *TRUTH_NAMES, *self.constants)


def spelling(name: Name) -> str:
    """A settled name as the user would write it."""
    return ".".join(part for part in name.path[name.path[0] == FIT :] if part)


def written(model: str, quantity: str, term: str = "") -> str:
    """A name as text that an expression can hold."""
    whose = f"{model}." if model.isidentifier() else f"`{model}`." if model else ""
    which = f".{term}" if term.isidentifier() else f"[{term!r}]" if term else ""
    return whose + quantity + which


def is_count(name: Name) -> bool:
    quantity = QUANTITIES.get(name.path[2]) if name.path[0] == FIT else None
    return quantity is not None and quantity.unit is Unit.COUNT


def sample_value(name: Name, block: Block) -> Any:
    """A statistic of the data or a part of the truth, for each replicate."""
    statistic, *arguments = name.path
    if statistic in TRUTH_NAMES:
        assert block.truth is not None
        whole = getattr(block.truth, statistic.removeprefix("true_"))
        return whole[arguments[0]] if arguments else whole
    columns = np.broadcast_arrays(*(block.columns[column] for column in arguments))
    gaps = reduce(np.logical_or, map(np.isnan, columns))
    has_gaps = gaps.any()

    def zeroed(values: Any) -> Any:
        return np.where(gaps, 0.0, values) if has_gaps else values

    with np.errstate(all="ignore"):
        count = (block.n - gaps.sum(axis=1)) if has_gaps else np.float64(block.n)
        means = [zeroed(column).sum(axis=1) / count for column in columns]
        if statistic == "data_mean":
            return means[0]
        centred = [zeroed(c - mean[:, np.newaxis]) for c, mean in zip(columns, means, strict=True)]
        squares = [np.vecdot(column, column) for column in centred]
        if statistic == "data_var":
            return squares[0] / np.maximum(count - 1, 0)
        return np.vecdot(centred[0], centred[1]) / np.sqrt(squares[0]) / np.sqrt(squares[1])


def _term(quantity: str, written: str, terms: tuple[str, ...]) -> str:
    def plain(term: str) -> str:
        return "".join(term.replace("**", "^").replace("`", "").split())

    if not written:
        raise InputError(f"{quantity} has a value for each term, as in {quantity}.{terms[-1]}")
    matches = [term for term in terms if plain(term) == plain(written)]
    if not matches:
        raise InputError(unknown("term", written, terms))
    return written if written in matches else matches[0]

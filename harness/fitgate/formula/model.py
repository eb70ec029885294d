"""A formula, before it has seen any data."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fitgate.formula.categories import levels_in
from fitgate.formula.coding import Level, Levels, code, level_name
from fitgate.formula.factors import Factor
from fitgate.formula.layout import Layout
from fitgate.formula.parsing import parse
from fitgate.formula.rows import Rows, block_error
from fitgate.formula.terms import MAX_TERMS, Sum, Symbol, Term, Tree, expand, leaves
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError, unknown
from fitgate_base.expressions.functions import CONSTANTS


@dataclass(frozen=True)
class Formula:
    text: str
    outcome: Factor
    tree: Tree

    @staticmethod
    def parse(text: str) -> Formula:
        if not isinstance(text, str):
            raise InputError(f"a formula is text such as 'y ~ x', but got {text!r:.80}")
        return _parsed(text.strip())

    @classmethod
    def plain(cls, response: str, predictors: Sequence[str]) -> Formula:
        """`response` on the named columns and an intercept."""
        left, *right = (n if n.isidentifier() else f"`{n}`" for n in (response, *predictors))
        tree = Sum(tuple((True, Factor.column(name)) for name in predictors))
        return cls(f"{left} ~ {' + '.join(right) or 1}", Factor.column(response), tree)

    def __str__(self) -> str:
        return self.text

    def request(
        self, numbers: Iterable[str] = (), labels: Iterable[str] = (), params: Collection[str] = ()
    ) -> ColumnRequest:
        """What to read: the formula's columns, and more `numbers` (weights) and `labels`."""
        numbers, labels = tuple(numbers), tuple(labels)
        written = _variables(self._written)
        # A column that is only there to be removed, as in `. - date`, may hold anything.
        used = _factors_in(expand(self.tree, written)[0])
        numbers += tuple(name for f in (self.outcome, *used) for name in f.numeric_variables)
        numbers += self.outcome.variables if self.outcome.is_column else ()
        unmarked = _variables(factor for factor in used if not factor.marked)
        names = tuple(dict.fromkeys((*written, *numbers, *labels)))
        optional = self._constants(params)
        return ColumnRequest(
            names=tuple(name for name in names if name not in optional),
            numbers=tuple(dict.fromkeys(numbers)),
            labels=tuple(name for name in names if name not in numbers and name not in unmarked),
            optional=optional,
            everything=Symbol.OTHER_COLUMNS in leaves(self.tree),
        )

    def bind(
        self,
        block: Block,
        *,
        weights: str | None = None,
        groups: str | None = None,
        params: Mapping[str, float] | None = None,
        level_order: Mapping[str, Sequence[Level]] | None = None,
        observed: bool = False,
        shared: tuple[str, ...] = (),
    ) -> Layout:
        """Settle the terms and the category levels on `block`.

        The columns in `level_order` are categories with their levels in that order. `observed`
        says that the data is real although no file is behind it.
        """
        extras = tuple(name for name in (weights, groups) if name is not None)
        constants = self._constants(params or {})
        used_params = {name: float(v) for name, v in (params or {}).items() if name in constants}
        for name in (*_variables(self._written), *extras):
            if name not in block.columns and name not in constants:
                raise block_error(block, unknown("column", name, block.columns))
        taken = {*self.outcome.variables, *extras}
        terms, intercept = expand(self.tree, [name for name in block.columns if name not in taken])
        factors = _factors_in(terms)
        outcome_names = tuple(name for name in self.outcome.variables if name in block.columns)
        input_names = tuple(name for name in _variables(factors) if name in block.columns)
        rows = Rows(block, (*outcome_names, *input_names, *extras, *shared), used_params, observed)
        rows.require_some().numbers(self.outcome)
        levels = _levels(factors, rows, level_order or {})
        layout = Layout(
            outcome=self.outcome,
            columns=code(terms, intercept, levels),
            intercept=intercept,
            levels=levels,
            outcome_names=outcome_names,
            input_names=input_names,
            label_names=tuple(n for n in rows.columns if rows.columns[n].dtype.kind == "U"),
            weights=weights,
            groups=groups,
            params=used_params,
            observed=observed,
            shared=shared,
        )
        _check_terms(layout.terms)
        return layout

    @property
    def _written(self) -> list[Factor]:
        return [self.outcome, *(leaf for leaf in leaves(self.tree) if isinstance(leaf, Factor))]

    def _constants(self, params: Collection[str]) -> tuple[str, ...]:
        """Names inside expressions that have a value even if no column has that name."""
        columns = _variables(factor for factor in self._written if factor.is_column)
        known = {*params, *CONSTANTS}.difference(columns)
        return tuple(name for name in _variables(self._written) if name in known)


@lru_cache(maxsize=256)
def _parsed(text: str) -> Formula:
    formula = Formula(text, *parse(text))
    # Refuses a formula that expands too far before any data is read.
    expand(formula.tree, ())
    return formula


def _variables(factors: Iterable[Factor]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for factor in factors for name in factor.variables))


def _factors_in(terms: Iterable[Term]) -> tuple[Factor, ...]:
    return tuple(dict.fromkeys(factor for term in terms for factor in term))


def _levels(factors: Iterable[Factor], rows: Rows, order: Mapping[str, Sequence[Level]]) -> Levels:
    levels = {}
    for factor in factors:
        values = rows.value(factor)
        given = order.get(factor.variables[0]) if factor.is_column else None
        if factor.marked or values.dtype.kind == "U" or given is not None:
            levels[factor] = levels_in(rows.among_kept(values), given or ())
            _check_levels(factor, levels[factor], rows)
    return levels


def _check_levels(factor: Factor, levels: tuple[Level, ...], rows: Rows) -> None:
    if len(levels) < 2:
        found = f"only {level_name(levels[0])!r:.80}" if levels else "none"
        problem = f"needs at least two levels, but the rows used have {found}"
    elif len(levels) > MAX_TERMS:
        problem = f"has {len(levels):,} levels; the limit is {MAX_TERMS}"
    elif len(levels) > rows.n:
        problem = f"has more levels than a data set has rows ({rows.n})"
    elif len(levels) == rows.n > 2 and not factor.marked and rows.observed:
        problem = "is different in every row, like a name; leave it out of the formula"
    else:
        return
    raise block_error(rows.block, f"the category {factor.name} {problem}")


def _check_terms(terms: tuple[str, ...]) -> None:
    if not terms:
        raise InputError("the formula leaves nothing to fit: it has no predictor and no intercept")
    name, count = Counter(terms).most_common(1)[0]
    if count > 1:
        raise InputError(f"two terms would both be called {name!r}; rename the column")

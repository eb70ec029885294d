"""A scenario with the run's options applied: its cells, their subjects and their data."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fitgate.core.quantities import QUANTITIES
from fitgate.formula import Layout
from fitgate.oracle.tolerance import Tolerance
from fitgate.simulation.scenario import sweep
from fitgate.simulation.scenario.asking import quantities_of
from fitgate.simulation.scenario.cell import Cell
from fitgate.simulation.scenario.comparable import ModelRows
from fitgate.simulation.scenario.document import Document
from fitgate.simulation.scenario.looks import looks_up_to
from fitgate.simulation.scenario.models import Models
from fitgate.simulation.scenario.options import Options
from fitgate.simulation.scenario.settings import Scenario
from fitgate.simulation.scenario.subject_resolver import SubjectResolver
from fitgate.simulation.scenario.vocabulary import RESERVED, Vocabulary
from fitgate.subjects.subject import Subject
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError
from fitgate_generators.generator import Context, Generator
from fitgate_generators.registry import generator_type, make_generator
from fitgate_reports.results.subjects import SubjectName
from fitgate_reports.text import counted

_FIRST_CALLS = 5


@dataclass(frozen=True)
class PreparedCell:
    """A cell and its first block, which settles the terms and the names."""

    cell: Cell
    vocabulary: Vocabulary
    notes: tuple[str, ...]


class Study:
    def __init__(self, document: Document, options: Options) -> None:
        self.document, self.options = document, options
        with document.blame():
            self.scenario = scenario = Scenario.parse(document.content)
            given = options.overrides.items()
            self.overrides = {key: value for key, value in given if sweep.can_set(scenario, key)}
            self.written_points = sweep.points(scenario)
            self.points = sweep.overridden(self.written_points, self.overrides)
            self._require_free_names()
        stem = document.path.stem.removesuffix(".fitgate") if document.path else "scenario"
        self.name = scenario.name or stem
        self.seed = scenario.seed if options.seed is None else options.seed
        self._context = Context(self.seed, document.folder, timeout=options.timeout)
        self.resolver = SubjectResolver(document, options)
        self.models = Models(document, scenario, self.resolver)

    @cached_property
    def looks(self) -> tuple[int, ...]:
        """The counts of replicates at which an interval is looked at."""
        if self.scenario.replicates:
            return (self.scenario.replicates,)
        return looks_up_to(self.scenario.max_replicates)

    def looks_in(
        self, cell: Cell, models: Iterable[str], usual: tuple[int, ...]
    ) -> tuple[int, ...]:
        """For a check that reads these models, and has the `usual` looks on random data.

        On fixed data, a first few calls of the user's code show whether its answers vary.
        """
        if cell.generator.random:
            return usual
        own = [cell.models[name] for name in models if not cell.models[name].subject.is_built_in]
        if not own:
            return (1,)
        # An estimator may return only yes or no, which a few calls could agree on by chance.
        if self.scenario.replicates or any(model.layout is None for model in own):
            return usual
        return (_FIRST_CALLS, *(look for look in usual if look > _FIRST_CALLS))

    def count(self, usual: int) -> int:
        """How many replicates a check draws if it needs no interval to narrow."""
        return self.scenario.replicates or usual

    def generator(self, point: sweep.Point, request: ColumnRequest) -> tuple[Generator, Block]:
        try:
            if self.scenario.data is None:
                raise InputError("the key 'data' is missing")
            data, params = sweep.apply(self.scenario, {**self.overrides, **point.values})
            generator = make_generator(data, replace(self._context, params=params, request=request))
            return generator, generator.block(0)
        except InputError as error:
            raise self._in_data(error, point) from None

    def prepare(self, point: sweep.Point, columns: Collection[str]) -> PreparedCell:
        """`columns` are read from a file, if it has them, besides those that the models use."""
        params = self.params(point)
        generator, block = self.generator(point, self.models.request(columns))
        models = self.models.bind(generator, block, params)
        designs = self.models.designs(models, block)
        constants = {**point.values, **params, **({} if "n" in params else {"n": block.n})}
        smooth = generator.smooth and all(m.subject.is_built_in for m in models.values())
        layouts = {name: model.layout for name, model in models.items() if model.layout}
        notes = [f"{self.name}: {note}" for note in _remarks(layouts, block, generator)]
        rows = None if self.scenario.missing else ModelRows(layouts, block)
        truth = self.scenario.truth
        vocabulary = Vocabulary(
            designs,
            block,
            constants,
            generator.random,
            smooth,
            swept=bool(point.values),
            rows=rows,
            truth=truth,
            random_gaps=generator.random_gaps,
            counting=frozenset(name for name, model in models.items() if model.counts_failures),
            may_draw=frozenset(name for name, m in models.items() if not m.subject.is_built_in),
            quantities={
                name: quantities_of(models[name].subject, d) for name, d in designs.items()
            },
        )
        for term in truth:
            with self.document.blame("truth", term):
                vocabulary.stated_truth(term)
        cell = Cell(point.values, generator, models, constants, truth)
        return PreparedCell(cell, vocabulary, tuple(notes))

    def tolerance(self, model: str) -> Tolerance:
        """The model's own `precision` and `rtol` win over the run's."""
        own, usual = self.scenario.named_models[model], self.options.tolerance
        return Tolerance(own.precision or usual.precision, own.rtol or usual.rtol)

    def settings_of(self, point: sweep.Point) -> dict[str, Any]:
        """The swept keys, with the scenario's own value for any that this cell leaves alone."""
        return {**self._unswept, **point.values}

    @cached_property
    def _unswept(self) -> dict[str, Any]:
        keys = {key for point in self.points for key in point.values}
        written = {**(self.scenario.data or {}), **self.scenario.params}
        return {key: value for key, value in written.items() if key in keys}

    def params(self, point: sweep.Point) -> dict[str, Any]:
        try:
            return sweep.apply(self.scenario, {**self.overrides, **point.values})[1]
        except InputError as error:
            raise self._in_data(error, point) from None

    def subjects(self, point: sweep.Point, prepared: PreparedCell | None) -> dict[str, Subject]:
        """Each model's subject, also in a scenario that has no data or no formula."""
        if prepared and prepared.cell.models:
            return {name: model.subject for name, model in prepared.cell.models.items()}
        return self.models.subjects(self.params(point))

    @property
    def subject_names(self) -> list[SubjectName]:
        scenario = "" if self.options.short_ids else self.name
        used = self.models.used.items()
        return [SubjectName.of(s.label, s.kind.name, scenario, model) for model, s in used]

    def _in_data(self, error: InputError, point: sweep.Point) -> InputError:
        dotted = ".".join(map(str, error.key))
        if any(f"{dotted}.".startswith(f"{key}.") for key in self.overrides):
            error = InputError(f"with --set: {error}", key=error.key)
        key = sweep.source_of(error.key, point)
        return self.document.place(InputError(error.message, error.file, error.line, key))

    def _require_free_names(self) -> None:
        scenario = self.scenario
        has_rows = scenario.data and "n" in generator_type(scenario.data).model_fields
        for name in scenario.params:
            if name in RESERVED or (has_rows and name in ("n", "row")):
                message = f"a param cannot be called {name!r}: that name already has a meaning"
                raise InputError(message, key=("params", name))
        for name in scenario.models or ():
            # `r2.r2` can only be a model's R², but `coef.x` could be read in two ways.
            is_one_number = name in QUANTITIES and not QUANTITIES[name].per_term
            if not name or (name in RESERVED and not is_one_number):
                message = f"a model cannot be called {name!r}: that name already has a meaning"
                raise InputError(message, key=("models", name))


def _remarks(layouts: Mapping[str, Layout], block: Block, generator: Generator) -> Iterator[str]:
    for name, layout in layouts.items():
        whose = f" of {name}" if len(layouts) > 1 and not layout.shared else ""
        used = {"row": (layout.training_rows(block), generator.rows_left_out)}
        if block.test:
            used["test row"] = layout.test_rows(block.test), 0
        for noun, (kept, never_drawn) in used.items():
            counts = (~kept).sum(axis=1) + never_drawn
            if counts.min() < counts.max():
                yield f"{noun}s with a missing value are left out{whose}, in varying numbers"
            elif count := int(counts[0]):
                yield f"{counted(count, noun)} left out{whose} for a missing value"
    if len(responses := dict.fromkeys(layout.response for layout in layouts.values())) > 1:
        yield f"errors and R² of {' and '.join(responses)} cannot be compared with each other"

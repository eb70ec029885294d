"""A scenario with the run's options applied: its cells, their subjects and their data."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from fitgate.design import Cov, Design
from fitgate.formula import Formula, Layout
from fitgate.scenario import sweep
from fitgate.scenario.cell import Cell, CellModel
from fitgate.scenario.document import Document
from fitgate.scenario.looks import looks_up_to
from fitgate.scenario.options import Options
from fitgate.scenario.settings import Model, Scenario
from fitgate.scenario.vocabulary import RESERVED, Vocabulary
from fitgate.subjects.registry import BUILT_IN, make_subject
from fitgate.subjects.shape import require_loadable
from fitgate.subjects.subject import Kind, Subject
from fitgate_base.errors import InputError, Key, at_key, unknown
from fitgate_generators.block import Block
from fitgate_generators.generator import Context, Generator
from fitgate_generators.registry import generator_type, make_generator
from fitgate_generators.tables import ColumnRequest
from fitgate_reports.text import counted


@dataclass(frozen=True)
class Drafted:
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
        self._subjects: dict[tuple[str, Kind | None], Subject] = {}
        self.taken_over: set[Subject] = set()
        """The subjects that stand for `options.subject`."""

    @cached_property
    def looks(self) -> tuple[int, ...]:
        """The counts of replicates at which an interval is looked at."""
        if self.scenario.replicates:
            return (self.scenario.replicates,)
        return looks_up_to(self.scenario.max_replicates)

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

    def draft(self, point: sweep.Point, columns: Collection[str]) -> Drafted:
        """`columns` are read from a file, if it has them, besides those that the models use."""
        params = self.params(point)
        generator, block = self.generator(point, self.request(columns))
        models = self._models(generator, block, params, ())
        if len(models) > 1:
            used = (name for model in models.values() for name in model.layout.training_names)
            models = self._models(generator, block, params, tuple(dict.fromkeys(used)))
        designs, notes = {}, []
        for name, bound in models.items():
            with self.document.blame(*self._key(name)):
                designs[name] = design = bound.design(block.take(0, min(block.size, 2)))
                if design.k and design.k > design.n:
                    raise InputError(f"k is {design.k}, but there are {design.n} rows", key=("k",))
            notes += self._dropped(designs[name], block, generator)
        if len(responses := dict.fromkeys(design.response for design in designs.values())) > 1:
            listed = " and ".join(responses)
            notes.append(
                f"{self.name}: errors and R² of {listed} cannot be compared with each other"
            )
        constants = {**point.values, **params, **({} if "n" in params else {"n": block.n})}
        smooth = generator.smooth and all(m.subject.label in BUILT_IN for m in models.values())
        vocabulary = Vocabulary(
            designs, block, constants, generator.random, smooth, bool(point.values)
        )
        return Drafted(Cell(point.values, generator, models, constants), vocabulary, tuple(notes))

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

    def subjects(self, point: sweep.Point, drafted: Drafted | None) -> dict[str, Subject]:
        """Each model's subject, also in a scenario that has no data or no formula."""
        if drafted and drafted.cell.models:
            return {name: model.subject for name, model in drafted.cell.models.items()}
        found = {}
        for name in self.scenario.named_models:
            with self.document.blame(*self._key(name)):
                found[name] = self._subject(name, self.params(point), None)
        return found

    def _subject(self, name: str, params: Mapping[str, Any], layout: Layout | None) -> Subject:
        """The subject of the model `name`: its own, or else the run's if that is of its kind."""
        model, options = self.scenario.named_models[name], self.options
        kind = model.kind or (Kind.OLS if model.k is None else Kind.KNN)
        is_line = layout is None or (len(layout.predictors) == 1 and layout.intercept)
        if kind is Kind.LINE and not is_line:
            raise InputError("as: line needs one predictor and an intercept", key=("as",))
        offered = options.kind or model.kind or Kind.OLS
        also_fits = model.kind is None and (
            offered.is_metric or (offered is Kind.LINE and kind is Kind.OLS and is_line)
        )
        taken = model.subject is None and options.subject is not None
        taken = taken and (offered is kind or also_fits)
        args = {k: params.get(v, v) if isinstance(v, str) else v for k, v in model.args.items()}
        key = f"{name}{args!r}", offered if taken else None
        if key not in self._subjects:
            with at_key("subject"):
                self._subjects[key] = (
                    self._offered(offered, args) if taken else self.named(model.subject, kind, args)
                )
        return self._subjects[key]

    def named(self, written: Any, kind: Kind, args: Mapping[str, Any]) -> Subject:
        """A subject that the scenario itself names."""
        if self.document.path and not isinstance(written, str | None):
            raise InputError(f"a subject is named by text, but got {written!r:.80}")
        given = "fitgate" if written is None else written
        folder, timeout = self.document.folder, self.options.timeout
        subject = make_subject(given, kind, folder=folder, args=args, timeout=timeout)
        require_loadable(subject)
        return subject

    def request(self, optional: Collection[str] = ()) -> ColumnRequest:
        """The columns that the models use."""
        requests = []
        for name, model in self.scenario.named_models.items():
            if formula := self._formula(name):
                weights, groups = ([c] if c else [] for c in (model.weights, self._groups(model)))
                requests.append(formula.request(weights, groups, self.scenario.params))
        optional = tuple(optional)
        rest = ColumnRequest((), optional, optional=optional, everything=not (requests or optional))
        return ColumnRequest.union([*requests, rest])

    def _offered(self, kind: Kind, args: Mapping[str, Any]) -> Subject:
        options = self.options
        subject = make_subject(options.subject, kind, args=args, timeout=options.timeout)
        require_loadable(subject)
        self.taken_over.add(subject)
        return subject

    def _models(
        self, generator: Generator, block: Block, params: Mapping[str, Any], shared: tuple[str, ...]
    ) -> dict[str, CellModel]:
        models = {}
        for name, model in self.scenario.named_models.items():
            with self.document.blame(*self._key(name)):
                if formula := self._formula(name) or self._default_formula(name, generator):
                    groups = self._groups(model)
                    if groups and not model.groups and groups not in block.columns:
                        raise InputError("cov: cluster needs groups, a column", key=("cov",))
                    with at_key("formula"):
                        layout = formula.bind(
                            block,
                            weights=model.weights,
                            groups=groups,
                            params=params,
                            shared=shared,
                        )
                    models[name] = self._model(name, model, layout, params)
        return models

    def _model(
        self, name: str, model: Model, layout: Layout, params: Mapping[str, Any]
    ) -> CellModel:
        k = params.get(model.k) if isinstance(model.k, str) else model.k
        if model.k is not None and k is None:
            raise InputError(f"k: {unknown('param', model.k, params)}", key=("k",))
        if k is not None and (k < 1 or k != int(k) or not layout.predictors):
            raise InputError(
                f"k must be a whole number from 1, with a predictor; got {k}", key=("k",)
            )
        cov = model.cov or (Cov.CLUSTER if layout.groups else Cov.CLASSICAL)
        return CellModel(self._subject(name, params, layout), layout, cov, k and int(k))

    @staticmethod
    def _groups(model: Model) -> str | None:
        return model.groups or ("cluster" if model.cov is Cov.CLUSTER else None)

    def _formula(self, name: str) -> Formula | None:
        text = self.scenario.named_models[name].formula
        with self.document.blame(*self._key(name), "formula"):
            return None if text is None else Formula.parse(text)

    def _default_formula(self, name: str, generator: Generator) -> Formula | None:
        if generator.predictor_names:
            return Formula.plain("y", generator.predictor_names)
        if name or self.scenario.model:
            raise InputError(f"a model of {generator.name} data needs a formula")
        return None

    def _dropped(self, design: Design, block: Block, generator: Generator) -> list[str]:
        counts = {"row": block.n - design.n + generator.rows_left_out}
        if block.test and design.X_test is not None:
            counts["test row"] = block.test.n - design.X_test.shape[1]
        reason = "left out for a missing value"
        return [f"{self.name}: {counted(n, noun)} {reason}" for noun, n in counts.items() if n]

    def _key(self, model: str) -> Key:
        return ("models", model) if model else ("model",)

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
            if not name or name in RESERVED:
                message = f"a model cannot be called {name!r}: that name already has a meaning"
                raise InputError(message, key=("models", name))

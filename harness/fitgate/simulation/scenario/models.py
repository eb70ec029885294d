"""A scenario's models, bound to the data of one cell."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from fitgate.core.call import Data, Param
from fitgate.core.design import Cov, Design
from fitgate.formula import Formula, Layout
from fitgate.kinds.registry import MODEL_KEYS
from fitgate.simulation.scenario.asking import scored_fit
from fitgate.simulation.scenario.cell import CellModel
from fitgate.simulation.scenario.document import Document
from fitgate.simulation.scenario.settings import Model, Scenario
from fitgate.simulation.scenario.subject_resolver import SubjectResolver
from fitgate.subjects.estimators.calling import NEEDS_TEST
from fitgate.subjects.subject import Subject
from fitgate_base.data.block import Block
from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError, at_key, unknown
from fitgate_generators.generator import Generator

_Params = Mapping[str, Any]


class Models:
    def __init__(self, document: Document, scenario: Scenario, resolver: SubjectResolver) -> None:
        self._document, self._scenario, self._resolver = document, scenario, resolver
        self._written = scenario.named_models
        self.used: dict[str, Subject] = {}
        """Each model's subject, in the latest cell."""

    def request(self, optional: Collection[str] = ()) -> ColumnRequest:
        """The columns that the models use, and the `optional` ones where a file has them."""
        requests = []
        for name, model in self._written.items():
            if formula := self._formula(name):
                weights, groups = ([c] if c else [] for c in (model.weights, _groups(model)))
                requests.append(formula.request(weights, groups, self._scenario.params))
        optional = tuple(optional)
        estimators = any(map(self._is_estimator, self._written))
        everything = estimators or not (requests or optional)
        rest = ColumnRequest((), optional, optional=optional, everything=everything)
        whole = ColumnRequest.union([*requests, rest])
        if estimators:
            # An estimator gets every row, whatever is missing in it.
            return replace(whole, complete=())
        listed = [set(request.names) for request in requests if not request.everything]
        if self._scenario.missing == "shared" or len(requests) < 2 or not listed:
            return whole
        # One model's missing values must not take rows from another.
        return replace(whole, complete=(*sorted(set.intersection(*listed)), *optional))

    def bind(self, generator: Generator, block: Block, params: _Params) -> dict[str, CellModel]:
        layouts = dict(self._layouts(generator, block, params, ()))
        if self._scenario.missing == "shared":
            used = (name for layout in layouts.values() for name in layout.training_names)
            layouts = dict(self._layouts(generator, block, params, tuple(dict.fromkeys(used))))
        bound = {}
        for name, model in self._written.items():
            if name in layouts or self._is_estimator(name):
                with self._blame(name):
                    bound[name] = self._bound(model, layouts.get(name), block, params)
                self.used[name] = bound[name].subject
        return bound

    def _bound(
        self, model: Model, layout: Layout | None, block: Block, params: _Params
    ) -> CellModel:
        subject = self._resolver.subject_of(model, params, layout)
        counts = model.on_failure == "count"
        if layout is None:
            _require_estimator_keys(model, subject, block)
            return CellModel(subject, None, counts_failures=counts, vectorised=model.vectorised)
        if model.vectorised:
            raise InputError("vectorised is for as: estimator", key=("vectorised",))
        cov = model.cov or (Cov.CLUSTER if layout.groups else Cov.CLASSICAL)
        own, lags = _params(model, subject, params), _lags(model, params)
        return CellModel(subject, layout, cov, own, lags, counts, subject.vectorised)

    def _is_estimator(self, name: str) -> bool:
        with self._blame(name):
            return self._resolver.kind_of(self._written[name]).call.data is Data.TABLE

    def designs(self, bound: Mapping[str, CellModel], block: Block) -> dict[str, Design]:
        """On two replicates, which is enough to tell what varies."""
        found = {}
        for name, model in bound.items():
            with self._blame(name):
                found[name] = design = model.design(block.take(0, min(block.size, 2)))
                kind = (scored_fit(model.subject, design) or model.subject).kind
                if kind.call.required and (objection := kind.domain.objection(design.replicate(0))):
                    raise InputError(objection, key=tuple(self._written[name].kind_keys)[:1])
        return found

    def subjects(self, params: _Params) -> dict[str, Subject]:
        """For a scenario that has no data, or no formula."""
        found = {}
        for name, model in self._written.items():
            with self._blame(name):
                found[name] = self.used[name] = self._resolver.subject_of(model, params, None)
        return found

    def _layouts(
        self, generator: Generator, block: Block, params: _Params, shared: tuple[str, ...]
    ) -> Iterator[tuple[str, Layout]]:
        for name, model in self._written.items():
            if self._is_estimator(name):
                continue
            with self._blame(name):
                formula, groups = (
                    self._formula(name) or self._default(name, generator),
                    _groups(model),
                )
                if formula is None:
                    continue
                if groups and not model.groups and groups not in block.columns:
                    raise InputError("cov: cluster needs groups, a column", key=("cov",))
                with at_key("formula"):
                    layout = formula.bind(
                        block, weights=model.weights, groups=groups, params=params, shared=shared
                    )
            yield name, layout

    def _formula(self, name: str) -> Formula | None:
        text = self._written[name].formula
        with self._blame(name, "formula"):
            return None if text is None else Formula.parse(text)

    def _default(self, name: str, generator: Generator) -> Formula | None:
        if generator.predictor_names:
            return Formula.plain("y", generator.predictor_names)
        if name or self._scenario.model:
            raise InputError(f"a model of {generator.name} data needs a formula")
        return None

    def _blame(self, name: str, *key: str) -> AbstractContextManager[None]:
        return self._document.blame(*(("models", name) if name else ("model",)), *key)


def _groups(model: Model) -> str | None:
    return model.groups or ("cluster" if model.cov is Cov.CLUSTER else None)


def _require_estimator_keys(model: Model, subject: Subject, block: Block) -> None:
    for key in ("formula", "cov", "groups", "weights"):
        if getattr(model, key):
            message = f"an estimator gets every column and takes no {key}; pass it through args"
            raise InputError(message, key=(key,))
    if NEEDS_TEST in subject.abilities and block.test is None:
        message = f"{subject.label} needs a test set: give data a test or test_n"
        raise InputError(message, key=("subject",))


def _lags(model: Model, params: _Params) -> int | None:
    if not isinstance(model.lags, str):
        return model.lags
    with at_key("lags"):
        if model.lags not in params:
            raise InputError(f"lags: {unknown('param', model.lags, params)}")
        return int(Param("lags", 0, low=0, whole=True).checked(params[model.lags]))


def _params(model: Model, subject: Subject, params: _Params) -> dict[str, float]:
    """The values of the kind's parameters in one cell."""
    found = subject.params
    for key, written in model.kind_keys.items():
        with at_key(key):
            if isinstance(written, str) and written not in params:
                raise InputError(f"{key}: {unknown('param', written, params)}")
            found[key] = MODEL_KEYS[key][0].checked(params.get(written, written))
    for param in subject.kind.call.required:
        if param.name not in (*model.kind_keys, *subject.fixed):
            raise InputError(f"as: {subject.kind} needs {param.name}", key=("as",))
    return found

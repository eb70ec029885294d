"""Which subject fits each model: its own, the run's, or the home-grown code."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fitgate.core.call import Data, Returns
from fitgate.core.kind import Kind
from fitgate.core.outputs import OUTPUTS
from fitgate.formula import Layout
from fitgate.kinds.guess import require_loadable
from fitgate.kinds.registry import DEFAULT_KIND, find_kind, kind_selected_by
from fitgate.kinds.subjects import make_subject
from fitgate.simulation.scenario.document import Document
from fitgate.simulation.scenario.options import Options
from fitgate.simulation.scenario.settings import Model
from fitgate.subjects.builtin import HOME_GROWN
from fitgate.subjects.subject import Subject
from fitgate_base.errors import InputError, at_key


class SubjectResolver:
    def __init__(self, document: Document, options: Options) -> None:
        self._document, self._options = document, options
        self._made: dict[tuple[int, str, Kind | None], Subject] = {}
        self._kinds: dict[int, Kind] = {}

    def subject_of(self, model: Model, params: Mapping[str, Any], layout: Layout | None) -> Subject:
        kind = self.kind_of(model)
        if objection := _objection(kind, layout):
            raise InputError(f"as: {kind} needs {objection}", key=("as",))
        offered = self._kind_offered(model, kind, layout)
        args = {k: params.get(v, v) if isinstance(v, str) else v for k, v in model.args.items()}
        key = id(model), repr(args), offered
        if key not in self._made:
            with at_key("subject"):
                own = None if offered else self.named(model.subject, kind, args)
                self._made[key] = own or self._offer(offered or kind, args)
        subject = self._made[key]
        if layout and subject.kind.base and OUTPUTS in subject.kind.call.params:
            raise InputError("a formula has one response, so outputs is only for conforms")
        return subject

    def kind_of(self, model: Model) -> Kind:
        if id(model) not in self._kinds:
            selected = kind_selected_by(model.kind_keys)
            with at_key("as"):
                kind = selected if model.kind is None else self._named_kind(model.kind)
            if model.kind_keys and kind is not selected and kind.call.data is not Data.PREDICTIONS:
                key = next(iter(model.kind_keys))
                raise InputError(f"a model with {key} cannot be as: {kind}", key=("as",))
            self._kinds[id(model)] = kind
        return self._kinds[id(model)]

    def named(self, written: Any, kind: Kind, args: Mapping[str, Any]) -> Subject:
        """A subject that the scenario itself names."""
        if self._document.path and not isinstance(written, str | None):
            raise InputError(f"a subject is named by text, but got {written!r:.80}")
        given = HOME_GROWN if written is None else written
        folder, timeout = self._document.folder, self._options.timeout
        subject = make_subject(given, kind, folder=folder, args=args, timeout=timeout)
        return require_loadable(subject)

    def _named_kind(self, written: Any) -> Kind:
        if self._document.path and not isinstance(written, str):
            raise InputError(f"a kind is named by text, but got {written!r:.80}")
        return find_kind(written, self._document.folder)

    def _kind_offered(self, model: Model, kind: Kind, layout: Layout | None) -> Kind | None:
        """The kind as which the run's subject stands in for this model, if it does."""
        if model.subject is not None or self._options.subject is None:
            return None
        offered = self._options.kind or (kind if model.kind else DEFAULT_KIND)
        if (offered.name, offered.address) == (kind.name, kind.address):
            return offered
        is_special_case = offered.special_case_of == kind.name and not _objection(offered, layout)
        also_suits = is_special_case or offered.call.data is Data.PREDICTIONS
        return offered if model.kind is None and also_suits else None

    def _offer(self, kind: Kind, args: Mapping[str, Any]) -> Subject:
        options = self._options
        subject = make_subject(
            options.subject, kind, args={**args, **options.args}, timeout=options.timeout
        )
        subject = replace(subject, stands_in=True)  # type: ignore[type-var]
        return require_loadable(subject)


def _objection(kind: Kind, layout: Layout | None) -> str | None:
    """What a formula must have to give the arrays of this kind, if it lacks that."""
    if layout is None or kind.call.data not in (Data.PAIR, Data.SINGLE):
        return None
    one = len(layout.predictors) == 1
    if kind.call.returns is Returns.LINE:
        return None if one and layout.intercept else "one predictor and an intercept"
    return None if one else "a formula with one predictor"

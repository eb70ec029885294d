"""Which subject fits each model: its own, the run's, or the home-grown code."""

from collections.abc import Mapping
from typing import Any

from fitgate.formula import Layout
from fitgate.simulation.scenario.document import Document
from fitgate.simulation.scenario.options import Options
from fitgate.simulation.scenario.settings import Model
from fitgate.subjects.registry import make_subject
from fitgate.subjects.shape import require_loadable
from fitgate.subjects.subject import Kind, Subject
from fitgate_base.errors import InputError, at_key


class SubjectResolver:
    def __init__(self, document: Document, options: Options) -> None:
        self._document, self._options = document, options
        self._made: dict[tuple[int, str, Kind | None], Subject] = {}
        self.offered: set[Subject] = set()
        """The subjects that stand for `options.subject`."""

    def subject_of(self, model: Model, params: Mapping[str, Any], layout: Layout | None) -> Subject:
        kind = model.kind or (Kind.OLS if model.k is None else Kind.KNN)
        is_line = layout is None or (len(layout.predictors) == 1 and layout.intercept)
        if kind is Kind.LINE and not is_line:
            raise InputError("as: line needs one predictor and an intercept", key=("as",))
        offered = self._kind_offered(model, kind, is_line)
        args = {k: params.get(v, v) if isinstance(v, str) else v for k, v in model.args.items()}
        key = id(model), repr(args), offered
        if key not in self._made:
            with at_key("subject"):
                made = (
                    self._offer(offered, args) if offered else self.named(model.subject, kind, args)
                )
            self._made[key] = made
        return self._made[key]

    def named(self, written: Any, kind: Kind, args: Mapping[str, Any]) -> Subject:
        """A subject that the scenario itself names."""
        if self._document.path and not isinstance(written, str | None):
            raise InputError(f"a subject is named by text, but got {written!r:.80}")
        given = "fitgate" if written is None else written
        folder, timeout = self._document.folder, self._options.timeout
        subject = make_subject(given, kind, folder=folder, args=args, timeout=timeout)
        require_loadable(subject)
        return subject

    def _kind_offered(self, model: Model, kind: Kind, is_line: bool) -> Kind | None:
        """The kind as which the run's subject stands in for this model, if it does."""
        if model.subject is not None or self._options.subject is None:
            return None
        offered = self._options.kind or model.kind or Kind.OLS
        also_fits = offered.is_metric or (offered is Kind.LINE and kind is Kind.OLS and is_line)
        return offered if offered is kind or (model.kind is None and also_fits) else None

    def _offer(self, kind: Kind, args: Mapping[str, Any]) -> Subject:
        subject = make_subject(
            self._options.subject, kind, args=args, timeout=self._options.timeout
        )
        require_loadable(subject)
        self.offered.add(subject)
        return subject

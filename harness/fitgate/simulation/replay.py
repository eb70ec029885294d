"""Run a saved failure again, from its data alone."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.kinds.guess import require_loadable
from fitgate.kinds.registry import find_kind
from fitgate.kinds.subjects import make_subject
from fitgate.oracle.counterexample import FORMAT, load_case, load_design, load_tolerance, preview
from fitgate.oracle.law_search import Search
from fitgate.simulation.checks.always import Condition
from fitgate.simulation.checks.batch import Batch
from fitgate.simulation.checks.measure import Measure
from fitgate.simulation.checks.tally import Stop
from fitgate.simulation.scenario import asking
from fitgate.simulation.scenario.vocabulary import Vocabulary
from fitgate.subjects.revision import at_revision
from fitgate.subjects.subject import Subject
from fitgate.subjects.user import UserSubject
from fitgate_base.data.block import Block, Truth
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression
from fitgate_base.process import DEFAULT_TIMEOUT, worker
from fitgate_base.process.loading import split_reference
from fitgate_base.strict_json import from_json
from fitgate_base.text_files import read_text
from fitgate_reports.report import Report
from fitgate_reports.results.records import CheckResult, Status

MAX_BYTES = 500_000_000

_Document = Mapping[str, Any]
_Work = Callable[[], Stop]
_RIGHT = Stop(Status.PASS, "the saved data now gets the right answer")


def replay(path: Path, subject: str | None = None, kind: str | None = None) -> Report:
    """`subject` and `kind` stand in for those that the file names."""
    with worker.scope():
        try:
            document = _read(path)
            work = _TESTS[document["test"]](
                document, _Subjects(subject, kind, "isolate" in document)
            )
        except InputError as error:
            raise (error if error.file else InputError(error.message, path)) from None
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"this is not a whole counterexample: {error!r:.200}", path) from None
        outcome = work()
    details = outcome.found.get("details")
    return Report(
        (CheckResult(path.stem, "replay", outcome.status, outcome.message, details=details),)
    )


def _read(path: Path) -> _Document:
    try:
        document = json.loads(read_text(path, MAX_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"a counterexample is JSON: {error.msg}", path, error.lineno) from None
    except RecursionError:
        raise InputError("this is nested too deeply to be a counterexample") from None
    if not isinstance(document, dict) or "test" not in document:
        raise InputError("this is not a counterexample; they are in the folder counterexamples")
    if document.get("format") != FORMAT:
        raise InputError(
            f"it has format {document.get('format')!r:.40}; this release reads {FORMAT}"
        )
    return document


@dataclass(frozen=True)
class _Subjects:
    instead: str | None
    kind: str | None
    isolated: bool

    def find(self, record: _Document, *, replaceable: bool = True) -> Subject:
        reference, folder = record["reference"], Path(record.get("folder", ""))
        reference = _if_here(record.get("relative")) or reference
        if self.instead and replaceable:
            reference, folder = self.instead, Path()
        if not isinstance(reference, str):
            raise InputError("the subject was passed from Python; name it with --subject")
        subject = make_subject(
            reference,
            self._kind(record),
            folder=folder if folder.is_dir() else Path(),
            args={name: from_json(value) for name, value in record.get("args", {}).items()},
            timeout=float(record.get("timeout", DEFAULT_TIMEOUT)),
        )
        if isinstance(subject, UserSubject):
            subject = replace(subject, isolated=self.isolated)
        if "revision" in record and not (self.instead and replaceable):
            subject = at_revision(subject, str(record["revision"]))
        return require_loadable(subject)

    def _kind(self, record: _Document) -> Kind:
        written = self.kind or _if_here(record.get("relative_kind")) or record["kind"]
        if written.startswith("<"):
            raise InputError("the kind was passed from Python; name it with --as")
        return find_kind(written)


def _if_here(reference: str | None) -> str | None:
    """A reference that is relative to the working folder, if its file is there."""
    with suppress(InputError):
        return reference if reference and split_reference(reference, Path()) else None
    return None


def _exact(document: _Document, subjects: _Subjects) -> _Work:
    subject = subjects.find(document["subject"])
    peer = subjects.find(document["other"], replaceable=False) if "other" in document else None
    case = load_case(document, subject.kind, peer)
    _require_suited(subject, case.design)

    def work() -> Stop:
        if reason := subject.cannot_fit(case.design):
            return Stop(Status.SKIP, reason)
        evaluation = case.put_to(subject)
        if peer and not evaluation.crash and case.referee.errors:
            return Stop(Status.FAIL, f"{peer.label} {case.referee.errors[0]}")
        if evaluation.faults:
            lines = (
                evaluation.crash.details if evaluation.crash else "",
                preview(case.design, case.input_format),
            )
            return Stop(
                Status.FAIL, evaluation.describe(), {"details": "\n".join(filter(None, lines))}
            )
        if evaluation.answers.values or evaluation.answers.failure:
            return _RIGHT
        return Stop(Status.SKIP, f"the subject returns none of {', '.join(case.names)}")

    return work


def _law(document: _Document, subjects: _Subjects) -> _Work:
    subject = subjects.find(document["subject"])
    law = next((each for each in subject.kind.laws if each.name == document["law"]), None)
    design, amount = load_design(document["data"]), float(document["amount"])
    if not (
        law and amount in law.amounts and law.applies_to(subject) and subject.kind.suits(design)
    ):
        raise InputError(f"the law {document['law']!r:.80} does not apply to this subject or data")
    search = Search(law, subject, load_tolerance(document["tolerance"]))

    def work() -> Stop:
        if violation := search.attempt(design, amount):
            details = violation.crash.details if violation.crash else preview(design)
            return Stop(Status.FAIL, violation.describe(), {"details": details})
        return _RIGHT if search.tried else Stop(Status.SKIP, "the law covers nothing it returns")

    return work


def _expression(document: _Document, subjects: _Subjects) -> _Work:
    models = document["models"]
    designs = {name: load_design(model["data"]) for name, model in models.items()}
    named = {name: subjects.find(model["subject"]) for name, model in models.items()}
    columns = {
        name: np.array(values, float).reshape(1, -1) for name, values in document["columns"].items()
    }
    if len({column.size for column in columns.values()}) > 1:
        raise InputError("its columns differ in length")
    block = Block(1, columns, truth=_truth(document["truth"]))
    batch = _batch(block, designs, named, document["constants"])
    expression = Expression.parse(document["expression"])
    quantities = {name: asking.quantities_of(named[name], d) for name, d in designs.items()}
    truth = {k: Expression.parse(text) for k, text in document.get("stated_truth", {}).items()}
    counting = frozenset(document.get("counting", ()))
    vocabulary = Vocabulary(
        designs, block, batch.constants, truth=truth, quantities=quantities, counting=counting
    )
    batch.counted = dict.fromkeys(counting, ())
    if document["test"] == "finite":
        measure = Measure.of(expression, vocabulary)
        batch.needs = measure.needs
        return lambda: found if isinstance(found := measure.observe(batch), Stop) else _RIGHT
    condition = Condition.of(expression, vocabulary)
    batch.needs = condition.needs

    def work() -> Stop:
        if isinstance(found := condition.observe(batch), Stop):
            return found
        return Stop(Status.FAIL, f"{expression} fails: {found.first[0]}") if found.first else _RIGHT

    return work


def _batch(
    block: Block, designs: dict[str, Design], subjects: dict[str, Subject], constants: _Document
) -> Batch:
    for name, design in designs.items():
        _require_suited(subjects[name], asking.design_for(subjects[name], design))
    return Batch(block, designs, subjects, dict(constants), {}, random=False)


def _require_suited(subject: Subject, design: Design) -> None:
    if not subject.kind.suits(design):
        raise InputError(f"the data does not suit a subject of the kind {subject.kind}")


def _truth(saved: _Document | None) -> Truth | None:
    if saved is None:
        return None
    r2, variance = (float(np.ravel(saved[name])[0]) for name in ("r2", "variance"))
    return Truth({term: float(value) for term, value in saved["coef"].items()}, r2, variance)


_TESTS: Mapping[str, Callable[[_Document, _Subjects], _Work]] = {
    "exact": _exact,
    "law": _law,
    "pair": _exact,
    "finite": _expression,
    "always": _expression,
}

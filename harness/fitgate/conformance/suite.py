"""Which probes and laws a subject meets, and the report on them."""

import time
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike

from fitgate.conformance import certified
from fitgate.conformance.examiner import Examiner, label
from fitgate.conformance.probe import Level, Probe
from fitgate.conformance.probes import PROBES
from fitgate.judge.laws import LAWS, Law
from fitgate.runner.environment import environment
from fitgate.runner.progress import Interrupted, Progress
from fitgate.runner.selection import Selection
from fitgate.scenario.options import Options
from fitgate.subjects.registry import make_subject
from fitgate.subjects.shape import require_loadable
from fitgate.subjects.subject import OPTIONS, Ability, Kind, Subject, unread_remark
from fitgate_base.errors import InputError, unknown
from fitgate_reports.report import Report
from fitgate_reports.results import CheckResult, Figure, Status, Table

_MOST_LOSSES = 12
_MOST_LOST_IN_A_ROW = 3
_PUBLIC_FUNCTIONS = {
    Kind.OLS: "ols",
    Kind.R2: "r2",
    Kind.RMSE: "rmse",
    Kind.MAE: "mae",
    Kind.SSE: "squared_error",
    Kind.KNN: "knn",
}


class Suite:
    def __init__(
        self, options: Options, level: str, strd: str | PathLike[str] | None, selection: Selection
    ) -> None:
        levels = {each.name.lower(): each for each in Level}
        if level not in levels:
            raise InputError(unknown("level", level, levels))
        self._options, self._level, self._selection = options, level, selection
        self._subject = subject = _subject(options)
        require_loadable(subject)
        self._problems = {} if strd is None else certified.read_problems(strd, subject.kind)
        probes = {p.id: p for p in PROBES if p.level <= levels[level]}
        probes |= {probe.id: probe for probe in self._problems}
        laws = {f"law/{law.name}": law for law in LAWS.values()}
        offered: dict[str, Probe | Law] = {**probes, **laws}
        suited = {name: check for name, check in offered.items() if subject.kind in check.kinds}
        self._lacking = {check.needs for check in suited.values()} - {None, *subject.abilities}
        self._checks = {name: c for name, c in suited.items() if c.needs not in self._lacking}
        selection.require_some(self.ids)
        self._results: list[CheckResult] = []
        self._figures: list[Figure] = []

    @property
    def ids(self) -> list[str]:
        return list(self._checks)

    def run(self, progress: Progress) -> Report:
        began, examiner = time.perf_counter(), Examiner(self._subject, self._options)
        try:
            self._examine(examiner, progress)
        except KeyboardInterrupt:
            raise Interrupted(replace(self._report(examiner, began), complete=False)) from None
        return self._report(examiner, began)

    def _examine(self, examiner: Examiner, progress: Progress) -> None:
        chosen = [check_id for check_id in self.ids if check_id in self._selection]
        lost_in_a_row = 0
        for done, check_id in enumerate(chosen):
            progress(done / len(chosen), check_id)
            check, losses = self._checks[check_id], examiner.caller.losses
            if losses >= _MOST_LOSSES or lost_in_a_row >= _MOST_LOST_IN_A_ROW:
                reason = "not run, because the subject keeps hanging or dying"
                result = label(check_id).result(Status.SKIP, reason)
            elif isinstance(check, Law):
                result = examiner.law(check, check_id)
            else:
                result, sitting = examiner.probe(check)
                for ruling in sitting.steps if check in self._problems else ():
                    self._figures += certified.figures(self._problems[check], ruling)
            if result.status is not Status.SKIP:
                lost_in_a_row = (lost_in_a_row + 1) * (examiner.caller.losses > losses)
            self._results.append(result)

    def _scope(self, examiner: Examiner) -> Iterator[str]:
        """What a pass does and does not vouch for."""
        if self._subject.kind is Kind.OLS and examiner.returned:
            yield f"judged: {', '.join(examiner.returned)}"
        if examiner.unread:
            yield unread_remark(list(examiner.unread))
        if options := [ability for ability in Ability if ability in self._lacking & OPTIONS]:
            yield f"not probed, as the subject has no such parameters: {', '.join(options)}"
        if Ability.ARRAYS in self._lacking:
            yield "dtypes and containers are probed only in your own Python code"

    def _report(self, examiner: Examiner, began: float) -> Report:
        return Report(
            tuple(self._results),
            (Table(certified.TITLE, tuple(self._figures)),) if self._figures else (),
            seed=self._options.seed or 0,
            title=f"{self._subject.label} as {self._subject.kind}, level {self._level}",
            suites=tuple(dict.fromkeys(check_id.partition("/")[0] for check_id in self.ids)),
            environment=environment(),
            notes=(*self._scope(examiner), *examiner.notes),
            deselected=tuple(check_id for check_id in self.ids if check_id not in self._selection),
            seconds=time.perf_counter() - began,
        )


def _subject(options: Options) -> Subject:
    """The home-grown code is checked as its users meet it: through the public functions."""
    given, kind = options.subject, options.kind or Kind.OLS
    if given is None:
        raise InputError("there is no subject to check")
    if isinstance(given, str) and given == "fitgate" and kind in _PUBLIC_FUNCTIONS:
        given = f"fitgate:{_PUBLIC_FUNCTIONS[kind]}"
    return make_subject(given, kind, timeout=options.timeout)

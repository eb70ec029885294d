"""Which probes and laws a subject meets, and the report on them."""

import time
from collections.abc import Iterator
from dataclasses import replace
from os import PathLike

from fitgate.conformance import certified
from fitgate.conformance.probe import Level, Probe
from fitgate.conformance.probe_runner import ProbeRunner, label
from fitgate.conformance.probes import PROBES
from fitgate.oracle.laws import LAWS, Law
from fitgate.simulation.runner.environment import environment
from fitgate.simulation.runner.progress import Interrupted, Progress
from fitgate.simulation.runner.selection import Selection
from fitgate.simulation.scenario.options import Options
from fitgate.subjects.registry import make_subject
from fitgate.subjects.shape import require_loadable
from fitgate.subjects.subject import OPTIONS, Ability, Kind, Subject, unread_remark
from fitgate_base.errors import InputError, unknown
from fitgate_reports.report import Report
from fitgate_reports.results.records import CheckResult, Figure, Status, Table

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
        began, runner = time.perf_counter(), ProbeRunner(self._subject, self._options)
        try:
            self._examine(runner, progress)
        except KeyboardInterrupt:
            raise Interrupted(replace(self._report(runner, began), complete=False)) from None
        return self._report(runner, began)

    def _examine(self, runner: ProbeRunner, progress: Progress) -> None:
        chosen = [check_id for check_id in self.ids if check_id in self._selection]
        lost_in_a_row = 0
        for done, check_id in enumerate(chosen):
            progress(done / len(chosen), check_id)
            check, losses = self._checks[check_id], runner.caller.losses
            if losses >= _MOST_LOSSES or lost_in_a_row >= _MOST_LOST_IN_A_ROW:
                reason = "not run, because the subject keeps hanging or dying"
                result = label(check_id).result(Status.SKIP, reason)
            elif isinstance(check, Law):
                result = runner.law(check, check_id)
            else:
                result, log = runner.probe(check)
                for evaluation in log.steps if check in self._problems else ():
                    self._figures += certified.figures(self._problems[check], evaluation)
            if result.status is not Status.SKIP:
                lost_in_a_row = (lost_in_a_row + 1) * (runner.caller.losses > losses)
            self._results.append(result)

    def _scope(self, runner: ProbeRunner) -> Iterator[str]:
        """What a pass does and does not vouch for."""
        if self._subject.kind is Kind.OLS and runner.returned:
            yield f"judged: {', '.join(runner.returned)}"
        if runner.unread:
            yield unread_remark(list(runner.unread))
        if options := [ability for ability in Ability if ability in self._lacking & OPTIONS]:
            yield f"not probed, as the subject has no such parameters: {', '.join(options)}"
        if Ability.ARRAYS in self._lacking:
            yield "dtypes and containers are probed only in your own Python code"

    def _report(self, runner: ProbeRunner, began: float) -> Report:
        return Report(
            tuple(self._results),
            (Table(certified.TITLE, tuple(self._figures)),) if self._figures else (),
            seed=self._options.seed or 0,
            title=f"{self._subject.label} as {self._subject.kind}, level {self._level}",
            suites=tuple(dict.fromkeys(check_id.partition("/")[0] for check_id in self.ids)),
            environment=environment(),
            notes=(*self._scope(runner), *runner.notes),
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

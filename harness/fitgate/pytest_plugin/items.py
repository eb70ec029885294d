"""A scenario file as pytest sees it: one test for each check."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from fitgate.simulation.checks.check import Claim
from fitgate.simulation.checks.conforms import Probed, suggested_accept
from fitgate.simulation.runner.plan import Plan, make_plan
from fitgate.simulation.runner.run import decide
from fitgate.simulation.scenario.options import Options
from fitgate_base.errors import InputError
from fitgate_base.process import worker
from fitgate_reports.formats.wording import describe
from fitgate_reports.results.records import CheckResult, Status
from fitgate_reports.text import printable


class ScenarioFile(pytest.File):
    plan: Plan

    def collect(self) -> Iterator[CheckItem]:
        try:
            with worker.scope():
                self.plan = make_plan([self.path], Options(self.config.getoption("fitgate_seed")))
        except InputError as error:
            raise self.CollectError(printable(str(error))) from None
        for claim in self.plan.checks:
            yield CheckItem.from_parent(self, name=printable(claim.label.id), claim=claim)

    def results(self, claim: Claim) -> list[CheckResult]:
        """The claim's own result, then one for each quantity that it could not judge."""
        if claim not in self._decided:
            with worker.scope():
                self._decided |= decide(
                    self.plan, self._run_with(claim), jobs=1 if _under_xdist() else None
                )
        return self._decided[claim]

    @cached_property
    def _decided(self) -> dict[Claim, list[CheckResult]]:
        return {}

    def _run_with(self, claim: Claim) -> list[Claim]:
        """Checks that run together share their data and their subject's process."""
        if _under_xdist() and not isinstance(claim, Probed):
            # The others may have been sent to another process.
            return [claim]
        if isinstance(claim, Probed) and _under_xdist():
            # A probe's cause can depend on the probes before it, and `accept` goes by the cause.
            return [c for c in self.plan.checks if isinstance(c, Probed) and c.suite is claim.suite]
        items = (item for item in self.session.items if item.parent is self)
        waiting = [item.claim for item in items if isinstance(item, CheckItem)]
        return [each for each in dict.fromkeys((claim, *waiting)) if each not in self._decided]


class CheckItem(pytest.Item):
    parent: ScenarioFile

    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        try:
            result, *beside = self.parent.results(self.claim)
        except InputError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        if result.status is Status.SKIP:
            # A file whose checks are all skipped would otherwise leave pytest green.
            self._require_something_judged(result)
            pytest.skip(printable(result.message))
        if result.known:
            pytest.xfail(printable(f"{result.because} ({result.message})"))
        if result.status is not Status.PASS:
            entries = suggested_accept([self.claim], [result])
            advice = ["To tolerate it, add under accept:", *entries] if entries else []
            pytest.fail("\n".join([describe(result), *map(printable, advice)]), pytrace=False)
        for other in beside:
            if other.status is not Status.SKIP:
                pytest.fail(describe(other), pytrace=False)
            self.warn(pytest.PytestWarning(describe(other)))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def _require_something_judged(self, skipped: CheckResult) -> None:
        results = (self.parent.results(claim)[0] for claim in self.parent.plan.checks)
        if all(result.status is Status.SKIP for result in results):
            message = f"every check here is skipped, so nothing was judged\n{describe(skipped)}"
            pytest.fail(message, pytrace=False)


def _under_xdist() -> bool:
    return "PYTEST_XDIST_WORKER" in os.environ

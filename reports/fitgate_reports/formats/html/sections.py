"""A run divided by scenario, so that each one's figures and checks stand together."""

from collections import defaultdict
from dataclasses import dataclass

from fitgate_reports.formats.html.probes import probe_name
from fitgate_reports.results.records import CheckResult, ScenarioSummary, Table
from fitgate_reports.results.run import Run


@dataclass(frozen=True)
class Section:
    summary: ScenarioSummary
    """Its name is empty for `fitgate check`, which has no scenario."""
    part: Run

    @property
    def shown(self) -> set[str]:
        """The expressions that its tables already draw."""
        return {figure.expression for table in self.part.tables for figure in table.figures}

    @property
    def standing(self) -> str:
        """The worst standing of its checks, or "shown" if it only has figures."""
        verdict = self.part.verdict
        if verdict != "pass":
            return {"empty": "skip", "incomplete": "inconclusive"}.get(verdict, verdict)
        if not self.part.checks:
            return "shown"
        return "known" if any(check.known for check in self.part.checks) else "pass"


def sections(run: Run) -> list[Section]:
    checks: defaultdict[str, list[CheckResult]] = defaultdict(list)
    tables: defaultdict[str, list[Table]] = defaultdict(list)
    for check in run.checks:
        checks[_scenario(check)].append(check)
    for table in run.tables:
        if table.figures:
            tables["" if "" in checks and table.title not in checks else table.title].append(table)
    summaries = {name: ScenarioSummary(name) for name in (*checks, *tables)}
    described = {each.name: each for each in run.scenarios if each.name in summaries}
    return [
        Section(summary, Run(tuple(checks[name]), tuple(tables[name]), complete=run.complete))
        for name, summary in (described | summaries | described).items()
    ]


def _scenario(check: CheckResult) -> str:
    probe = probe_name(check)
    if probe and not probe[0]:
        return ""
    return check.scenario or check.id.partition("/")[0]

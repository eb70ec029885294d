"""Where a subject is right, at a glance: its probe families, and its digits as data gets harder."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from fitgate_reports.results.evidence import Series
from fitgate_reports.results.findings import without_cell
from fitgate_reports.results.records import CheckResult

_MAPPED_FAMILIES = ("offset", "scale")


@dataclass
class ProbedSubject:
    families: defaultdict[str, list[CheckResult]] = field(default_factory=lambda: defaultdict(list))
    digits: dict[str, Series] = field(default_factory=dict)
    """Right digits at each step, by probe."""


def probe_name(check: CheckResult) -> tuple[str, str, str] | None:
    """The subject's prefix, the family and the name, for ids such as "lib/slope/offset/x"."""
    *owner, family, name = ["", *without_cell(check).split("/")]
    is_probe = check.kind == "probe" or (check.kind == "property" and family == "law")
    return ("/".join(owner[1:]), family, name) if is_probe else None


def probed_subjects(checks: Iterable[CheckResult]) -> dict[str, ProbedSubject]:
    subjects: defaultdict[str, ProbedSubject] = defaultdict(ProbedSubject)
    for check in checks:
        if parts := probe_name(check):
            owner, family, name = parts
            subject = subjects[owner + check.id.removeprefix(without_cell(check))]
            subject.families[family].append(check)
            for evidence in check.evidence:
                if family in _MAPPED_FAMILIES and isinstance(evidence, Series):
                    subject.digits[f"{family}/{name}"] = evidence
    return dict(subjects)

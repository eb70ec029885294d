"""Run real_libraries/libraries.yaml, and print the first table of docs/libraries.md.

    sh benchmarks/real_libraries/install.sh /tmp/libraries
    python benchmarks/libraries.py /tmp/libraries

It exits 1 if a library fails in a way that the scenario does not accept.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from ruamel.yaml import YAML

import fitgate
from fitgate.conformance.probe import Level
from fitgate.kinds.registry import KINDS
from fitgate_reports.results.records import CheckResult

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
SCENARIO = Path(__file__).parent / "real_libraries" / "libraries.yaml"


def use_libraries_in(folder: Path) -> None:
    r = folder / "r" / "usr" / "lib" / "R"
    os.environ["R_LIBS"] = os.pathsep.join([str(r / "site-library"), str(r / "library")])
    os.environ["NODE_PATH"] = str(folder / "node_modules")
    sys.path.append(str(folder / "python"))


def findings(report: fitgate.Report) -> str:
    by_cause = defaultdict(list)
    for check in report.checks:
        if check.status == "fail":
            by_cause[check.cause or "no cause named"].append(check.id)
    return "; ".join(f"**{cause}**: {', '.join(ids)}" for cause, ids in by_cause.items())


def rows(model: str, kind: str, checks: Sequence[CheckResult]) -> Iterator[str]:
    """One for each finding, or one that says that there is none."""
    failed = {c.id.split("/", 2)[2]: c for c in checks if c.status == "fail"}
    basic = {probe.id for probe in KINDS[kind].probes if probe.level is Level.BASIC}
    fails_basic = any(probe in basic or probe.startswith("law/") for probe in failed)
    start = f"| {model} | `{kind}` | {'**fail**' if fails_basic else 'pass'} |"
    if not failed:
        yield f"{start} pass | | |"
    for probe, check in failed.items():
        if check.counterexample and not check.like:
            data = "; ".join(check.counterexample.preview.split("    "))
            cause = f"`{check.cause}`" if check.cause else "no cause named"
            yield f"{start} {cause} in `{probe}` | {data}: {check.message} | {check.because} |"
            start = "| | | |"


def table(checks: Sequence[CheckResult]) -> Iterator[str]:
    yield "| library | kind | `basic` | `real` | smallest example | why |"
    yield "|---|---|---|---|---|---|"
    for model, settings in YAML(typ="safe").load(SCENARIO)["models"].items():
        own = [check for check in checks if check.id.split("/")[1] == model]
        yield from rows(model, settings.get("as", "ols"), own)


if __name__ == "__main__":
    use_libraries_in(Path(sys.argv[1]).resolve())
    report = fitgate.run(SCENARIO, jobs=1)
    print(*table(report.checks), sep="\n")
    sys.exit(report.exit_code)

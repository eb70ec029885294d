"""The implementations in tests/collection, and the probe that catches each faulty one.

Each file there ends with `CASES = {name: (kind, cause)}`, and perhaps a third item: its args.
A sound implementation's cause is None, and "" stands for a fault that no cause describes.
"""

import ast
import json
from dataclasses import dataclass, replace
from pathlib import Path

from fitgate.conformance.probe import Level
from fitgate.conformance.suite import Suite
from fitgate.kinds.guess import require_loadable
from fitgate.kinds.registry import find_kind
from fitgate.kinds.subjects import make_subject
from fitgate.oracle.tolerance import Tolerance
from fitgate_base.process import worker
from fitgate_reports.results.records import CheckResult, Status

COLLECTION = Path(__file__).with_name("collection")
PROBES = COLLECTION / "probes.json"
"""Written by `python benchmarks/collection.py --probes`."""


@dataclass(frozen=True)
class Planted:
    file: Path
    name: str
    kind: str
    cause: str | None
    args: dict | None = None

    @property
    def key(self):
        return f"{self.file.stem}:{self.name}"

    @property
    def subject(self):
        return f"{self.file}:{self.name}"

    @property
    def is_faulty(self):
        return self.cause is not None

    def first_failure(self, only=None):
        """It runs in this process where that is safe, since a worker takes longer to start."""
        subject = make_subject(
            self.subject, find_kind(self.kind, COLLECTION), args=self.args, timeout=3
        )
        subject = replace(subject, isolated=self.cause in ("crash", "keeps-state"))
        with worker.scope():
            suite = Suite(require_loadable(subject), Level.EXTREME, Tolerance(), 0, None)
            for check_id in [only] if only else suite.checks:
                result = suite.run(check_id, CheckResult(check_id, "probe", Status.SKIP, "")).result
                if result.status is Status.FAIL:
                    return result
        return None


def planted(files=None):
    for file in files or sorted(COLLECTION.glob("*.py")):
        _, found, table = file.read_text(encoding="utf-8").rpartition("\nCASES = ")
        if found:
            yield from (
                Planted(file, name, *rest) for name, rest in ast.literal_eval(table).items()
            )


def catching_probes():
    return json.loads(PROBES.read_text(encoding="utf-8"))

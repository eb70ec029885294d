"""Let other processes run the last probes of a run while this one runs the first.

A probe that passes there is done. One that fails is run again here, in its turn, since its
finding may refer to earlier ones. So the results are the same for any number of processes.
"""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress

from fitgate.conformance.suite import Outcome
from fitgate.simulation.checks.check import Claim
from fitgate.simulation.checks.conforms import Probed
from fitgate.simulation.runner.pool import start_helpers

_SECONDS_ALONE = 0.3
_PROBES_PER_HELPER = 10
"""A helper takes about a second to start and to load the subject."""


class _Screening:
    def __init__(self, claims: list[Probed], jobs: int | None, resources: ExitStack) -> None:
        self._ahead, self._jobs, self._resources = dict.fromkeys(claims), jobs, resources
        self._futures: dict[Probed, Future[Outcome]] | None = None
        self._first_asked: float | None = None

    def outcome_of(self, claim: Probed) -> Outcome | None:
        """What a helper found, unless none has taken the claim up."""
        self._ahead.pop(claim, None)
        self._first_asked = self._first_asked or time.perf_counter()
        if self._futures is None and time.perf_counter() - self._first_asked > _SECONDS_ALONE:
            self._start()
        future = (self._futures or {}).pop(claim, None)
        if future is None or future.cancel() or claim.suite.has_lost_calls:
            return None
        with suppress(BrokenExecutor):
            return future.result()
        return None

    def _start(self) -> None:
        claims = [claim for claim in self._ahead if claim.suite.may_run_apart(claim.check_id)]
        self._futures = {}
        most = len(claims) // _PROBES_PER_HELPER
        if executor := start_helpers(self._jobs, self._resources, most)[0]:
            self._futures = {claim: executor.submit(claim.apart()) for claim in reversed(claims)}


@contextmanager
def screening(claims: Iterable[Claim], jobs: int | None) -> Iterator[None]:
    probed = [claim for claim in claims if isinstance(claim, Probed)]
    with ExitStack() as resources:
        shared = _Screening(probed, jobs, resources)
        for claim in probed:
            claim.screened = shared.outcome_of
        yield

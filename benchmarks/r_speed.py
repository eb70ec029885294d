"""A study of an R subject through `fitgate.run`, beside the same study as a loop in R."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

import peers
from replicate_speed import study
from timing import Row, at_most, best_seconds

_SHAPES = ((100, 3, 400_000), (1000, 10, 15_000))
_SUBJECT = "fit <- function(X, y) .lm.fit(cbind(1, X), y)$coefficients"


def rows() -> Iterator[Row]:
    """Our side includes starting R, drawing the data, sending it and deriving R²."""
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        path = Path(folder, "subject.R")
        path.write_text(_SUBJECT, encoding="utf-8")
        for n, p, replicates in _SHAPES:
            work = partial(study, n, p, replicates, jobs=1, subject=f"{path}:fit")
            ours = best_seconds({"ours": work}, rounds=2)["ours"]
            in_r = min(peers.r_loop_seconds(n, p, replicates) for _ in range(2))
            yield at_most(
                f"an R subject (`.lm.fit`) at {n} × {p}", 1.5, "× R's own loop", ours / in_r
            )

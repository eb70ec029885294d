"""What a run tells its caller before it has finished."""

from collections.abc import Callable

from fitgate_reports.report import Report

Progress = Callable[[float, str], None]
"""Takes the share of the work that is done, and a few words on it."""


def silent(share: float, words: str) -> None:
    """The progress that shows nothing."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with a report of what was decided until then."""

    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = report

"""Which code a run judged, so that a baseline is not used for other code."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class SubjectName:
    """The subject of one model."""

    function: str
    """Its name without its file or module, since a function that has moved is the same one."""
    kind: str
    scenario: str = ""
    """Empty for `fitgate check`, where the subject belongs to the whole run."""
    model: str = ""

    @classmethod
    def of(cls, label: str, kind: str, scenario: str = "", model: str = "") -> SubjectName:
        """From a subject and a kind as the user wrote them.

        >>> SubjectName.of("src/fast.py:huber", "textbook.py:huber")
        SubjectName(function='huber', kind='huber', scenario='', model='')
        >>> SubjectName.of("cmd:node src/line.js", "line").function
        'node line.js'
        """
        return cls(_without_location(label), _without_location(kind), scenario, model)

    def __str__(self) -> str:
        return f"{self.function} as {self.kind}"


def _without_location(reference: str) -> str:
    if reference.startswith("cmd:"):
        words = reference.removeprefix("cmd:").split()
        return " ".join(re.split(r"[/\\]", word)[-1].strip("'\"") for word in words)
    return reference.rpartition(":")[2]

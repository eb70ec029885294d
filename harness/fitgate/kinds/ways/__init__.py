"""Ways of being called that change what the right answer is: windows, and several outputs.

Each turns a kind into another, which has the first as its `base`. Batches and merges leave the
right answer as it is, so they are input formats.
"""

from dataclasses import replace

from fitgate.core.outputs import OUTPUTS, with_output_count
from fitgate.core.windows import WINDOW, with_window
from fitgate.kinds.ways.outputs import with_outputs
from fitgate.kinds.ways.windows import windowed
from fitgate.subjects.subject import Subject
from fitgate.subjects.user import UserSubject
from fitgate_base.errors import InputError


def as_called(subject: Subject) -> Subject:
    """The subject, with the kind that suits its parameters and args. This loads its code."""
    if not isinstance(subject, UserSubject) or subject.kind.base:
        return subject
    kind, declared = subject.kind, {*subject.args, *subject.abilities}
    slides = WINDOW in with_window(kind.call).params and WINDOW.name in declared
    is_metric = OUTPUTS in with_output_count(kind.call).params
    several = is_metric and subject.args.get(OUTPUTS.name, 1) > 1
    if slides and several:
        raise InputError(f"{subject.label} has a window, so it can be checked on one output only")
    if slides:
        return replace(subject, kind=windowed(kind))
    return replace(subject, kind=with_outputs(kind)) if several else subject

"""Whether a failure is the one that the baseline knows, and no worse.

Only measurements are compared. The diagnosed cause is not, so that a better diagnosis in a later
release turns no stored baseline red.
"""

import re
from collections.abc import Collection, Iterator

from fitgate_reports.results.records import Outcome
from fitgate_reports.results.severity import Estimate, Severity, further_out, worsening

# Version 0.1.0 recorded no severity, but its messages hold some of the same measurements.
_RAISED = re.compile(r" raised (\w+): ")
_FAILING_DATA_SETS = re.compile(r" fails on (\d[\d,]{0,12}) of (\d[\d,]{0,12}) data set")


def how_worse(now: Outcome, before: Outcome) -> str | None:
    """In what way a failure differs for the worse from the baseline's, or None if it does not."""
    return next(filter(None, _reasons(now, before)), None)


def no_longer_right(judged: Collection[str], before: Outcome) -> list[str]:
    return [quantity for quantity in before.judged if quantity not in judged]


def _reasons(now: Outcome, before: Outcome) -> Iterator[str | None]:
    if now.severity and before.severity:
        yield worsening(now.severity, before.severity)
    else:
        yield _other_crash(now, before)
        yield worsening(_failing_data_sets(now), _failing_data_sets(before))
    if now.allowed and before.interval:
        yield _further_out(now, before)
    for quantity in no_longer_right(now.judged, before):
        yield f"{quantity} was right"


def _further_out(now: Outcome, before: Outcome) -> str | None:
    old = Estimate(before.value, before.interval, before.allowed)
    if not (now.severity and now.severity.estimates):
        return further_out(Estimate(now.value, now.interval, now.allowed), old)
    if before.severity:
        return None
    # The baseline has one step of this trend, and does not say which.
    reasons = [further_out(step, old) for step in now.severity.estimates.values() if step.side]
    return reasons[0] if reasons and all(reasons) else None


def _other_crash(now: Outcome, before: Outcome) -> str | None:
    """With no severity, a baseline has only one of the failures that a probe met."""
    errors, old_errors = _errors(now), _errors(before)
    if errors and old_errors and old_errors[0] not in errors:
        return f"there was {old_errors[0]}, and now there is {errors[0]}"
    gives_wrong_values = bool(now.severity and now.severity.digits) or now.allowed is not None
    if _crashed(now) and not gives_wrong_values and not _crashed(before):
        return "there was no crash"
    if _crashed(before) and not _crashed(now):
        return "there was a crash, and now there is a wrong answer"
    return None


def _errors(outcome: Outcome) -> tuple[str, ...]:
    if outcome.severity:
        return outcome.severity.errors
    return tuple(_RAISED.findall(outcome.message)[:1])


def _crashed(outcome: Outcome) -> bool:
    lost = re.search(r" (raised an error|timed out): |^the subject returned ", outcome.message)
    return bool(outcome.cause == "crash" or lost or _errors(outcome))


def _failing_data_sets(outcome: Outcome) -> Severity:
    if not (counts := _FAILING_DATA_SETS.search(outcome.message)):
        return Severity()
    failing, drawn = (int(count.replace(",", "")) for count in counts.groups())
    return Severity(data_sets=failing, out_of=drawn)

"""The kinds of check, by the key that marks each."""

from collections.abc import Mapping
from typing import Any

from fitgate.simulation.checks.agrees import Agrees
from fitgate.simulation.checks.always import Always
from fitgate.simulation.checks.check import Check
from fitgate.simulation.checks.conforms import Conforms
from fitgate.simulation.checks.expect import Expect
from fitgate.simulation.checks.property import Property
from fitgate.simulation.checks.trend import Trend
from fitgate_base.errors import InputError, unknown

CHECKS: Mapping[str, type[Check]] = {
    check.kind: check for check in (Agrees, Expect, Trend, Always, Property, Conforms)
}


def parse_check(written: Mapping[str, Any]) -> Check:
    kinds = [key for key in written if key in CHECKS]
    if len(kinds) > 1:
        message = f"one check cannot be both {kinds[0]} and {kinds[1]}; start each with a dash"
        raise InputError(message, key=(kinds[1],))
    if kinds:
        return CHECKS[kinds[0]].parse(written)
    known = {f.alias or name for check in CHECKS.values() for name, f in check.model_fields.items()}
    for key in written:
        if key not in known:
            raise InputError(unknown("kind of check", key, CHECKS), key=(key,))
    raise InputError(f"a check needs one of {', '.join(CHECKS)}")

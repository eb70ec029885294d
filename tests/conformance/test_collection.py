"""Every planted fault is caught and rightly named, by the one probe that meets it first."""

import pytest

from planted import catching_probes, planted

FAULTS = [each for each in planted() if each.is_faulty]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.key)
def test_the_fault_is_caught_and_named(fault):
    probe = catching_probes().get(fault.key)
    assert probe, "run `python benchmarks/collection.py --probes` to find its probe"
    result = fault.first_failure(probe)
    assert result is not None
    assert (result.cause or "") == fault.cause

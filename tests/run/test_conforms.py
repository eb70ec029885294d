"""`conforms` and `accept`: the suite of `fitgate check` in a scenario."""

from dataclasses import replace
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import fitgate

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
LINES = """
    import numpy as np

    def textbook(xs, ys):
        slope = (xs.mean() * ys.mean() - (xs * ys).mean()) / (xs.mean() ** 2 - (xs * xs).mean())
        return slope, ys.mean() - slope * xs.mean()

    def centred(xs, ys):
        x, y = xs - xs.mean(), ys - ys.mean()
        return x @ y / (x @ x), ys.mean() - x @ y / (x @ x) * xs.mean()

    def worse(xs, ys):
        return textbook(xs + 100 * xs.mean(), ys)[0], centred(xs, ys)[1]

    def cut_off(xs, ys):
        return (0.0, ys.mean()) if xs.std() < 1e-6 * abs(xs.mean()) else centred(xs, ys)

    def also_crashes(xs, ys):
        return textbook(xs, ys) if xs.mean() < 1e8 else [][0]

    def steep(xs, ys):
        return tuple(np.multiply(centred(xs, ys), 1.00001))
"""
ENTRY = {"check": "slope/offset/x", "because": "Callers centre x first."}


@pytest.fixture
def gate(project):
    project.write("lines.py", LINES)

    def run(name, *entries, keep="offset/x", **options):
        scenario = {
            "name": "lib",
            "models": {"slope": {"subject": f"lines.py:{name}", "as": "line"}},
            "checks": [{"conforms": "real"}],
            "accept": list(entries),
        }
        return fitgate.run(scenario, keep=keep, jobs=1, **options)

    return run


def test_each_probe_is_a_check_and_an_accepted_one_shows_its_reason(gate):
    (failed,) = gate("textbook").checks
    assert (failed.id, failed.cause, failed.known) == ("lib/slope/offset/x", "cancellation", False)
    report = gate("textbook", ENTRY | {"cause": "cancellation"})
    assert (report.verdict, report.checks[0].because) == ("pass", ENTRY["because"])


def test_another_cause_or_a_crash_is_not_accepted(gate):
    assert gate("cut_off", ENTRY | {"cause": "cancellation"}).verdict == "fail"
    assert gate("cut_off", ENTRY).verdict == "pass"
    assert gate("also_crashes", ENTRY).verdict == "fail"


@pytest.mark.parametrize(("name", "keep"), [("textbook", "offset/"), ("steep", "tidy/s")])
def test_the_printed_entries_make_it_green_on_any_seed(gate, name, keep):
    entries = YAML(typ="safe").load("\n".join(gate(name, keep=keep).suggested_accept))
    assert [gate(name, *entries, keep=keep, seed=seed).verdict for seed in (0, 1)] == ["pass"] * 2


def test_falling_below_the_printed_range_fails(gate):
    (entry,) = YAML(typ="safe").load(gate("textbook").suggested_accept[0])
    assert entry["right_up_to"] >= 1e3
    (result,) = gate("worse", entry).checks
    assert not result.known
    assert "worse than accepted" in result.message


def test_fewer_digits_than_accepted_fail(gate):
    entry = {"check": "tidy/", "because": "Close enough."}
    verdicts = [gate("steep", entry | {"digits": d}, keep="tidy/signs").verdict for d in (4, 6)]
    assert verdicts == ["pass", "fail"]


@pytest.mark.parametrize(
    ("entry", "seen"),
    [({"check": "ofset", "because": "x"}, "matches no check"), ({"check": "offset"}, "because")],
)
def test_an_entry_needs_an_id_and_a_reason(gate, entry, seen):
    with pytest.raises(fitgate.InputError, match=seen):
        gate("textbook", entry)


def test_a_model_has_its_own_tolerance(project):
    project.write("lines.py", LINES)
    model = {"subject": "lines.py:steep", "as": "line"}
    scenario = {
        "models": {"strict": model, "loose": model | {"rtol": 1e-4}},
        "checks": [{"conforms": "basic"}],
    }
    assert [c.status for c in fitgate.run(scenario, keep="tidy/signs").checks] == ["fail", "pass"]


def test_the_number_of_processes_changes_no_result(project):
    project.write("lines.py", LINES)

    def results(jobs):
        report = fitgate.check("lines.py:textbook", "line", jobs=jobs)
        return [replace(each, evidence=(), counterexample=None) for each in report.checks]

    assert repr(results(2)) == repr(results(1))


def test_pytest_collects_each_probe(project):
    project.write("lines.py", LINES)
    project.write(
        "lib.fitgate.yaml",
        """
        model: {subject: lines.py:textbook, as: line}
        checks: [{conforms: real}]
        accept: [{check: offset/x, because: Callers centre x first.}]
        """,
    )
    done = project.python("-m", "pytest", "-k", "offset")
    assert "1 failed, 2 passed" in done.stdout
    assert "1 xfailed" in done.stdout
    assert "- {check: offset/timestamps, cause: cancellation" in done.stdout


def test_one_short_scenario_gates_the_example_libraries():
    scenario = EXAMPLES / "libraries.fitgate.yaml"
    assert len(scenario.read_text(encoding="utf-8").splitlines()) < 25
    fitgate.run(scenario, skip=["size/", "law/"], jobs=1).assert_passed()


def test_a_model_may_be_named_after_its_metric():
    scenario = {
        "data": {"generator": "linear", "n": 9},
        "models": {"r2": {"subject": "fitgate:r2", "as": "r2"}, "rmse": "y ~ x"},
        "checks": [{"conforms": "basic"}, {"always": "r2.r2 <= rmse.r2"}],
    }
    fitgate.run(scenario, keep=["r2/tidy/signs", "always"], jobs=1).assert_passed()


def test_an_entry_for_a_fault_with_no_cause_covers_no_other_fault_or_model():
    def outcome(*accept, **subjects):
        models = {name: {"subject": f, "as": "mae"} for name, f in subjects.items()}
        scenario = {"models": models, "checks": [{"conforms": "basic"}], "accept": list(accept)}
        return fitgate.run(scenario, keep=["tidy/shapes", "tidy/signs"], jobs=1)

    def percent(y, guess):
        return 100 * abs(y - guess).mean()

    (entry,) = YAML(typ="safe").load(outcome(error=percent).suggested_accept[0])
    assert outcome(entry, error=percent).verdict == "pass"
    assert outcome(entry, error=lambda y, guess: -7.0).verdict == "fail"
    assert outcome(entry, error=percent, mean_error=percent).verdict == "fail"

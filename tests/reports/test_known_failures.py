"""A baseline forgives the same failure, and nothing worse."""

import json
import math
from dataclasses import replace

import pytest

import fitgate
from fitgate_base.errors import InputError
from fitgate_reports.baseline.compare import read_baseline
from fitgate_reports.output.folder import FORMATS
from fitgate_reports.results.severity import Estimate, Severity
from fitgate_reports.results.subjects import SubjectName
from reports.samples import check, failure, report


def measured(**fields):
    return failure(severity=Severity(**fields))


def coverage(value, reach=0.12, status="fail"):
    interval = (value - reach, value + reach)
    return check(status=status, value=value, interval=interval, allowed=(0.93, 0.97))


def trend(*steps):
    rising = [Estimate(step, (step - 0.1, step + 0.1), (0, math.inf)) for step in steps]
    severity = Severity(estimates={str(at): step for at, step in enumerate(rising)})
    return check(status="fail", severity=severity, **vars(next(s for s in rising if s.side)))


def raised(name):
    return failure(cause="crash", message=f"the subject raised {name}: no")


def without_severity(result):
    return replace(result, severity=None)


@pytest.fixture
def saved(tmp_path):
    def save(run):
        (tmp_path / "b.json").write_text(FORMATS["report.json"](run, tmp_path))
        return read_baseline(tmp_path / "b.json")

    return save


CASES = {
    "coverage within chance": (coverage(0.79), coverage(0.72), True),
    "coverage of 0": (coverage(0.79), coverage(0), False),
    "intervals that overlap a little": (coverage(0.79), coverage(0.58), False),
    "the other side": (coverage(0.92, 0.001), coverage(0.975, 0.001), False),
    "undecided on this seed": (coverage(0.92, 0.005), coverage(0.925, 0.01, "inconclusive"), True),
    "nothing measured": (coverage(0.79), check(status="inconclusive"), False),
    "exact and the same": (coverage(0.5, 0), coverage(0.5 - 1e-13, 0), True),
    "exact and further": (coverage(0.5, 0), coverage(0.49, 0), False),
    "not finite": (coverage(0.5, 0), coverage(math.nan, 0), False),
    "another step fails first": (trend(-0.11, -5), trend(0.01, -5), True),
    "a later step": (trend(-1, 1), trend(-1, -1), False),
    "old trend": (without_severity(trend(-0.11, -5)), trend(-0.05, -5), True),
    "old trend, worse": (without_severity(trend(-0.11, 1)), trend(-5, 1), False),
    "3 to 12": (measured(data_sets=3, out_of=200), measured(data_sets=12, out_of=200), True),
    "3 to 200": (measured(data_sets=3, out_of=200), measured(data_sets=200, out_of=200), False),
    "old count": (
        failure(message="r2 > 0 fails on 3 of 1,000 data sets"),
        failure(message="r2 > 0 fails on 900 of 1,000 data sets"),
        False,
    ),
    "one digit": (measured(digits={"se": 4}), measured(digits={"se": 3.1}), True),
    "all digits": (measured(digits={"se": 4}), measured(digits={"se": 0}), False),
    "below zero": (measured(digits={"se": 0.5}), measured(digits={"se": -3}), True),
    "another quantity": (measured(digits={"se": 4}), measured(digits={"se": 4, "p": 4}), False),
    "one step": (measured(steps_right=7), measured(steps_right=6), True),
    "five steps": (measured(steps_right=7), measured(steps_right=2), False),
    "a crash for a value": (measured(digits={"se": 4}), measured(errors=("KeyError",)), False),
    "a value for a crash": (measured(errors=("KeyError",)), measured(digits={"se": 4}), False),
    "another exception": (measured(errors=("KeyError",)), measured(errors=("OSError",)), False),
    "old value, crash": (failure(), measured(errors=("KeyError",)), False),
    "old value, both": (failure(), measured(errors=("KeyError",), digits={"se": 0}), True),
    "old crash": (raised("ValueError"), measured(errors=("KeyError", "ValueError")), True),
    "old NaN in a law": (
        failure(message="the subject returned nan for mae"),
        measured(errors=("raised",)),
        True,
    ),
    "old crash, another": (raised("ValueError"), measured(errors=("KeyError",)), False),
}


@pytest.mark.parametrize(("before", "now", "known"), CASES.values(), ids=CASES)
def test_known_means_the_same_failure_and_no_worse(saved, before, now, known):
    judged = saved(report(before)).apply(report(now))
    assert judged.checks[0].known == known
    assert (judged.verdict == "pass") == known


@pytest.mark.parametrize(
    "claim",
    [
        {"expect": "data_mean.x", "above": 1},
        {"always": "data_mean.x > -0.65"},
        {"trend": "k * data_mean.x", "over": "k", "is": "increasing"},
    ],
)
def test_a_simulated_failure_is_known_on_other_seeds_until_it_gets_worse(tmp_path, claim):
    def run(mean, seed, **more):
        data = {"generator": "columns", "n": 20, "columns": {"x": f"normal({mean}, 1)"}}
        swept = {"params": {"k": 1}, "sweep": {"k": [1, 2]}}
        return fitgate.run({"data": data, **swept, "checks": [claim]}, seed=seed, jobs=1, **more)

    run(-0.3, 0).write(tmp_path)
    baseline = tmp_path / "report.json"
    assert json.loads(baseline.read_bytes())["verdict"] == "fail"
    assert {run(-0.3, seed, baseline=baseline).verdict for seed in range(1, 21)} == {"pass"}
    assert run(-1, 0, baseline=baseline).verdict == "fail"


def test_a_baseline_that_is_replaced_cannot_be_worn_down_a_digit_at_a_time(tmp_path):
    report(measured(digits={"se": 6}), seed=4).write(tmp_path)
    verdicts = []
    for seed, digits in enumerate([5.2, 4.4]):
        baseline = read_baseline(tmp_path / "report.json")
        assert baseline.known_failures == {"offset/timestamps": 4}
        judged = baseline.apply(report(measured(digits={"se": digits}), seed=seed))
        judged.write(tmp_path)
        verdicts.append(judged.verdict)
    assert verdicts == ["pass", "fail"]


def test_each_known_failure_names_the_seed_that_it_was_measured_on(saved):
    checks = (failure("a/x"), failure("b/x", scenario="b"), measured(seed=0), check())
    baseline = saved(report(*checks, seed=5, environment={"seed of b": "9"}))
    assert baseline.known_failures == {"a/x": 5, "b/x": 9, "offset/timestamps": 0}


def test_a_baseline_is_for_one_function_and_kind_wherever_its_file_is(saved):
    def of(label, kind="ols", result=None, scenario=""):
        return report(result or failure(), subjects=(SubjectName.of(label, kind, scenario),))

    for before in (of("a.py:fit"), report(failure(), title="a.py:fit as ols, level real")):
        for moved in ("src/b.py:fit", "package.b:fit", "fit"):
            assert saved(before).apply(of(moved)).verdict == "pass"
        for other in (of("a.py:quick"), of("a.py:fit", "line")):
            with pytest.raises(InputError, match="made for fit as ols"):
                saved(before).apply(other)
    rewrite = of("quick", result=check(status="fail", scenario="s"), scenario="s")
    with pytest.raises(InputError, match="in s"):
        saved(replace(rewrite, subjects=of("fit", scenario="s").subjects)).apply(rewrite)
    assert saved(of("fit", result=check(), scenario="s")).apply(rewrite).verdict == "fail"


def test_an_accepted_failure_stays_known_and_every_format_gives_its_reason(saved, tmp_path):
    accepted = report(failure(known=True, because="Callers centre x."))
    assert saved(report(check("offset/timestamps"))).apply(accepted).verdict == "pass"
    assert accepted.verdict == "pass"
    for render in FORMATS.values():
        assert "Callers centre x." in render(accepted, tmp_path)

"""R subjects and programs that answer many data sets in one request."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fitgate
from fitgate.core.design import Design
from fitgate.core.input_format import InputFormat
from fitgate.kinds.registry import find_kind
from fitgate.kinds.subjects import make_subject
from fitgate.subjects.subject import FailureMode
from fitgate_base.process import shared_arrays, worker

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
RNG = np.random.default_rng(0)
DESIGN = Design(RNG.normal(size=(1, 6, 2)), RNG.normal(size=(9, 6)), ("a", "b"))
COUNTING = replace(DESIGN, y=np.repeat(np.arange(9.0), 6).reshape(9, 6))
"""Each replicate's y is its index."""


@pytest.fixture
def in_r(project, program):
    program("Rscript")

    def in_r(code, **settings):
        path = project.write("mine.R", f"f <- {code}")
        return make_subject(f"{path}:f", find_kind("ols"), **settings)

    with worker.scope():
        yield in_r


def test_a_block_gives_what_single_requests_give(in_r):
    subject = in_r("""function(X, y, weights, intercept) {
        fit <- lm.wfit(cbind(if (intercept) 1, X), y, weights)
        if (y[1] > 0) return(fit$coefficients)
        list(coef = fit$coefficients, vif = X[1, ], nobs = 6L, r2 = NA, sse = "?", extra = 1)
    }""")
    design, wanted = (
        replace(DESIGN, weights=RNG.random((9, 6))),
        ["coef", "vif", "nobs", "r2", "sse"],
    )
    block = subject.answer(design, wanted)
    assert set(block.values) == {"coef", "vif", "nobs", "r2"} and not block.failure
    assert 0 < np.isnan(block.values["nobs"]).sum() < 9
    for index in range(9):
        # Any format but the plain one is sent as JSON.
        alone = subject.answer(design.replicate(index), wanted, InputFormat(layout="columns"))
        for name, values in block.values.items():
            np.testing.assert_array_equal(values[index], alone.values.get(name, [np.nan])[0])


@pytest.mark.parametrize(
    ("fault", "mode", "said"),
    [
        ('stop("no luck")', FailureMode.RAISED, "no luck"),
        ("quit(status = 3)", FailureMode.DIED, "code 3"),
        ("tools::pskill(Sys.getpid(), tools::SIGKILL)", FailureMode.DIED, "SIGKILL"),
        ("Sys.sleep(60)", FailureMode.HUNG, "timed out"),
        ("return(1)", FailureMode.MALFORMED, "where 3 numbers"),
    ],
)
def test_a_failure_names_its_replicate(in_r, fault, mode, said):
    subject = in_r(f"function(X, y) {{ if (y[1] == 5) {fault}; y[1:3] }}", timeout=3)
    answers = subject.answer(COUNTING, ["coef"])
    assert (answers.failure.mode, answers.failure.replicate) == (mode, 5)
    assert said in answers.failure.message
    assert subject.answer(COUNTING.take(0, 5), ["coef"]).values["coef"][:, 0].tolist() == [
        *range(5)
    ]


def test_the_timeout_is_for_each_call_not_for_the_block(in_r):
    subject = in_r("function(X, y) { Sys.sleep(0.4); y[1:3] }", timeout=3)
    assert subject.answer(COUNTING, ["coef"]).failure is None


def test_r_may_print_and_warn_and_its_draws_repeat(in_r, project):
    project.write(".Rprofile", 'cat("Welcome\\n{}\\nno line end")')
    subject = in_r("""function(X, y) {
        if (y[1] == 4) { system2("echo", "noise"); warning("did not converge") }
        runif(3)
    }""")
    first, second = (subject.answer(COUNTING, ["coef"]) for _ in range(2))
    assert first.warnings == second.warnings == ("Warning: did not converge",)
    assert first.values["coef"].tolist() == second.values["coef"].tolist()
    assert len(np.unique(first.values["coef"])) == 27
    assert subject.answer(COUNTING.take(0, 4), ["coef"]).warnings == ()


def test_r_is_given_unequal_lengths(project, program):
    program("Rscript")
    project.write(
        "mine.R",
        """
        recycles <- function(a, b) mean((a - b)^2)
        refuses <- function(a, b) { stopifnot(length(a) == length(b)); recycles(a, b) }
        """,
    )
    for name, status in (("recycles", "fail"), ("refuses", "pass")):
        (check,) = fitgate.check(f"mine.R:{name}", "mse", keep="unequal-lengths").checks
        assert check.status == status


def test_a_program_may_ask_for_blocks(project, program):
    program("node")
    code = (EXAMPLES / "blocks.js").read_text(encoding="utf-8")
    project.write("right.js", code)
    project.write("wrong.js", code.replace("(replicate % count)", "0"))
    scenario = {
        "data": {"generator": "linear", "n": 9, "predictors": {"fixed": True}},
        "replicates": 30,
        "models": {n: {"subject": f"cmd:node {n}.js", "as": "line"} for n in ("right", "wrong")},
        "checks": [{"agrees": "coef", "with": "exact"}],
    }
    assert [check.status for check in fitgate.run(scenario, jobs=1).checks] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("numbers", "said"),
    [
        ([], "0 records"),
        ([3, 1, 2, 3] * 10, "too many"),
        ([-1], "not counts"),
        ([1e300], "0 records"),
    ],
)
def test_a_program_that_writes_bad_records_is_told_so(project, numbers, said):
    project.write(
        "p.py",
        f"""
        import array, json, sys
        for line in sys.stdin:
            if block := json.loads(line).get("block"):
                with open(block["output"], "wb") as file:
                    array.array("d", {numbers}).tofile(file)
            print(json.dumps({{"abilities": ["blocks"]}}), flush=True)
        """,
    )
    with worker.scope():
        subject = make_subject(f'cmd:"{sys.executable}" p.py', find_kind("ols"))
        assert said in subject.answer(DESIGN, ["coef"]).failure.message


def test_arrays_reach_a_worker_whole_whatever_their_layout_and_size():
    whole = RNG.normal(size=(4, 60, 100))
    arrays = [whole.transpose(1, 2, 0)[:30], whole[::-1], np.broadcast_to(whole[0, 0], (50, 100))]
    arrays += [whole, whole.astype(np.float32), whole[0, 0]]
    memory = memoryview(bytearray(400_000))
    content = shared_arrays.dumps(arrays, memory)
    received = shared_arrays.loads(content, memory, copy=False)
    assert len(content) < 300_000
    for sent, got in zip(arrays, received, strict=True):
        np.testing.assert_array_equal(got, sent, strict=True)


def test_a_long_reply_outlasts_the_next_call():
    with worker.scope():
        first, second = (worker.call("key", 30, np.full, 10_000, value) for value in (1.0, 2.0))
    assert (set(first), set(second)) == ({1.0}, {2.0})

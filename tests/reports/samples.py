"""Reports of the kinds that runs produce, made by hand."""

import math
from dataclasses import replace

import numpy as np

from fitgate_reports.report import Report
from fitgate_reports.results.evidence import Histogram, Line, Scatter, Series
from fitgate_reports.results.records import (
    CheckResult,
    Comparison,
    Counterexample,
    Figure,
    Status,
    Table,
)

HOSTILE = [
    "<script>window.broken = 1</script>",
    '"><img src=x onerror="window.broken = 1">',
    "]]>",
    "a | b \\| c",
    "[red]x[/blue]",
    "$x$ @someone #1",
    "=1+1",
    "```\n# heading",
    "\x00\x1b[31m\r\x85\u202e\ufffe",
    "../../outside",
    "lone \udc80 \ud800",
    "{{ 7 * 7 }}",
]
STAMPS = (1.7e9, 1.7e9 + 1, 1.7e9 + 2)


def check(id="suite/a", status="pass", **fields):
    return CheckResult(
        id, fields.pop("kind", "expect"), Status(status), **{"message": "seen"} | fields
    )


def report(*checks, **fields):
    return Report(checks, **fields)


def failure(id="offset/timestamps", **fields):
    result = check(
        id,
        "fail",
        kind="probe",
        message="slope is inf; the exact answer is 1",
        cause="cancellation",
        advice="Right while x stays below 1e6. Subtract the means before multiplying.",
        counterexample=Counterexample(
            {"id": id, "x": list(STAMPS)},
            "3 rows    x = 1700000000, 1700000001, 1700000002    y = 0, 1, 2",
            shrunk=True,
        ),
    )
    return replace(result, **fields)


def histogram():
    counts, edges = np.histogram(np.random.default_rng(1).normal(0.947, 0.01, 4000), 40)
    return Histogram("r2", tuple(edges.tolist()), tuple(counts.tolist()))


def green():
    variances = (5, 10, 20, 40, 80)
    r2 = (0.985, 0.944, 0.81, 0.52, 0.23)
    curve = Series("variance", "r2", variances, r2, tuple((y - 0.02, y + 0.02) for y in r2))
    figures = [
        Figure({"variance": v, "n": n}, name, y, (y * 0.97, y * 1.03), 4000)
        for n in (20, 40)
        for v in variances
        for name, y in [("rmse", v * 0.58 * (1 - 2 / n)), ("sd(coef.x)", v * 2 / n**1.5)]
    ]
    rank_cutoff = Comparison(
        "r2",
        {"subject": 0.9988002401, "statsmodels": 3.5e-6, "exact": 0.9988002401},
        {"subject": 15.0, "statsmodels": 0.0},
        ("statsmodels",),
    )
    return report(
        check("noise/trend r2", kind="trend", message="r2 falls at every step", evidence=(curve,)),
        check(
            "noise/expect r2[variance=10]",
            message="r2 is 0.9471, between 0.93 and 0.96",
            cell={"variance": 10},
            value=0.9471,
            interval=(0.9422, 0.952),
            allowed=(0.93, 0.96),
            replicates=4000,
            evidence=(histogram(),),
        ),
        check("noise/power", value=0.91, interval=(0.86, 0.95), allowed=(0.8, math.inf)),
        check("noise/agrees", kind="agrees", comparisons=(rank_cutoff,), judged=("coef", "r2")),
        check("noise/agrees se", "skip", message="the subject does not return se"),
        tables=(Table("noise", tuple(figures)),),
        title="scenarios/noise.yaml",
        seed=1,
        seconds=1.23,
        suites=("noise",),
        environment={"fitgate": "0.1.0", "numpy": "2.4.6"},
        notes=("3 rows with a missing value were left out",),
    )


def red():
    slope = Comparison(
        "coef.x",
        {"subject": math.inf, "statsmodels": 5.9e-10, "exact": 1.0},
        {"subject": 0.0, "statsmodels": 0.0},
        ("subject", "statsmodels"),
    )
    lines = (Line("subject", STAMPS, (0.7, 1.0, 1.3)), Line("exact", STAMPS, (0.0, 1.0, 2.0)))
    offsets = (0.0, 1e2, 1e4, 1e6, 1e8, 1e10)
    pictures = (
        Scatter("x", "y", STAMPS, (0.0, 1.0, 2.0), lines),
        Series("offset of x", "right digits", offsets, (15, 12, 8.4, 4, 0, 0), (), (8,) * 6),
    )
    trace = 'Traceback (most recent call last):\n  File "fit.py", line 9\nZeroDivisionError'
    problems = (
        failure(comparisons=(slope,), evidence=pictures),
        failure(
            "offset/years", message="slope is 0.98; the exact answer is 1", like="offset/timestamps"
        ),
        failure("shapes/one-row", cause="crash", advice=None, message="it raised", details=trace),
        check(
            "coverage/covers.x[scale=3]",
            "fail",
            message="covers.x is 0.871; expected between 0.94 and 0.96",
            cell={"scale": 3},
            value=0.871,
            interval=(0.845, 0.894),
            allowed=(0.94, 0.96),
            replicates=4000,
            evidence=(histogram(),),
        ),
        check(
            "coverage/bias",
            "inconclusive",
            value=0.009,
            interval=(0.007, 0.011),
            allowed=(-0.01, 0.01),
        ),
    )
    return replace(green(), checks=green().checks + problems)


def study():
    """Two models on a sweep: performance, a derived figure, a rate of failures, and a grid."""
    figures, checks = [], []
    for n in (20, 50, 200):
        for model, bias in (("ols", 0.0), ("robust", 2 / n)):
            se = 1 / math.sqrt(n)
            measures = {"bias": bias, "empirical_se": se, "model_se": se * 0.9, "rmse": se + bias}
            measures |= {"coverage": 0.95 - bias, "rejection": 1 - 3 * se}
            figures += [
                Figure({"n": n}, f"{model}.{name}", value, None, 4000, 0.003, performance="x")
                for name, value in measures.items()
            ]
        figures += [
            Figure({"n": n}, "robust.r2", 0.5, (0.49, 0.51), 4000, level=0.999999, derived=True),
            Figure({"n": n}, "ols.r2", 0.6, (0.59, 0.61), 4000, level=0.999999),
            Figure({"n": n}, "robust.failed", 0.02, (0.01, 0.03), 4000, 0.002, 0.999999),
        ]
        for growth in (0, 1):
            value = 0.95 - growth * (0.1 + 1 / n)
            estimate = {"value": value, "interval": (value - 0.01, value + 0.01), "level": 0.99}
            checks.append(
                check(
                    f"study/expect covers.x[n={n}, growth={growth}]",
                    "fail" if growth else "pass",
                    cell={"n": n, "growth": growth},
                    allowed=(0.93, 0.97),
                    **estimate,
                )
            )
    return report(*checks, tables=(Table("study", tuple(figures)),))


def large(count=1000, failing_every=7):
    rng = np.random.default_rng(2)
    x, y = (tuple(rng.normal(size=300).tolist()) for _ in range(2))
    cloud = Scatter("x", "y", x, y, (Line("exact", (-3, 3), (-1, 1)),))
    bad = replace(
        red().checks[5], kind="agrees", evidence=(cloud, histogram()), details="a frame\n" * 30
    )
    good = green().checks[1]
    return report(
        *(
            replace(
                good if n % failing_every else bad,
                id=f"grid/slope[n={n}]",
                cell={"n": n},
            )
            for n in range(count)
        )
    )


def hostile():
    checks = [
        failure(
            f"{text}/{text}",
            kind=text,
            scenario=text,
            message=text,
            cause=text,
            advice=text,
            details=text,
            cell={text: text},
            derived=(text,),
            comparisons=(Comparison(text, {text: 1.0}, {text: 2.0}, (text,)),),
            evidence=(
                Series(text, text, (text, "b"), (1, 2)),
                Scatter(text, text, (0, 1), (0, 1), (Line(text, (0, 1), (0, 1)),)),
            ),
            counterexample=Counterexample({"id": text}, text),
        )
        for text in HOSTILE
    ]
    tables = [
        Table(text, tuple(Figure({text: v}, text, 1.0) for v in (text, 2))) for text in HOSTILE
    ]
    return report(
        *checks,
        tables=tuple(tables),
        title=" ".join(HOSTILE),
        notes=tuple(HOSTILE),
        environment={text: text for text in HOSTILE},
    )

"""Rows of totals, means and SDs are refused, and rows of data are not."""

import numpy as np
import pandas as pd
import pytest

from fitgate_base.data.tables import ColumnRequest
from fitgate_base.errors import InputError

FOUR = "1,1,2\n2,2,1\n3,3,5\n4,4,4\n"
NAMED = "Ann,1,2\nBob,2,1\nCyd,3,5\nDee,4,4\n"


def table(n, seed=0, decimals=1):
    rng = np.random.default_rng(seed)
    names = ["".join(letters) for letters in rng.choice([*"abcdefgh"], (n, 6))]
    numbers = rng.normal(50, 10, (n, 2)).round(decimals)
    return pd.DataFrame(numbers, index=names, columns=["x", "y"])


@pytest.mark.parametrize(
    ("rows", "line", "what"),
    [
        ("Total,10,12\n" + FOUR, 2, "totals of the rows below"),
        ("Total,10,12\n" + NAMED, 2, "totals"),
        (NAMED + "合計,10,12\n", 6, "totals of the rows above"),
        (FOUR + "Mean,2.5,3\nSD,1.29,1.83\n", 6, "means"),
        (NAMED + "Mean,2.5,3\nSD,1.290994,1.825742\n", 6, "means"),
        ("Mean,2.5,3\nSD,1.3,1.8\n" + FOUR, 3, "standard deviations"),
        (FOUR + "SD,1.118,1.581\n", 6, "standard deviations"),
        (FOUR + "Sum,10,12\nMean,2.5,3\nMax,4,5\n", 6, "totals"),
        (FOUR + "All,10,3\n", 6, "totals"),
        ("a,1,2\nb,3,5\nTotal,4,7\n", 4, "totals"),
        ("a,1,2\nb,3,4\nMean:,2,3\n", 4, "means"),
        ("a,1,2\n" * 5 + ",5,10\n", 7, "totals"),
        ("N,1,2\nN,3,5\nSubtotal,4,7\nS,2,9\nS,6,1\nSubtotal,8,10\nW,1,1\n", 4, "subtotals"),
        ("North,4,7\na,1,2\nb,3,5\nSouth,8,10\na,2,9\nb,6,1\n", 5, "totals"),
    ],
)
def test_summaries_of_a_small_table(read, rows, line, what):
    with pytest.raises(InputError, match=what) as caught:
        read("id,x,y\n" + rows)
    assert caught.value.line == line


@pytest.mark.parametrize("n", [12, 500])
@pytest.mark.parametrize("labels", [True, False])
@pytest.mark.parametrize(
    "statistics", [["sum"], ["mean"], ["mean", "std"], ["min", "max", "mean", "std"]]
)
def test_summaries_of_a_long_table_need_no_label(read, n, labels, statistics):
    data = table(n)
    summaries = data.agg(statistics).round(2)
    for parts in ((data, summaries), (summaries, data)):
        with pytest.raises(InputError, match="is not data"):
            read(pd.concat(parts).to_csv(index=labels))


def test_a_row_of_totals_may_hold_a_rate_or_a_gap(read):
    data = table(30)
    for rate in (47.3, ""):
        with pytest.raises(InputError, match="totals"):
            read(data.to_csv() + f"All,{data.x.sum():.1f},{rate}\n")


@pytest.mark.parametrize(
    "content",
    [
        table(40).rename(index={table(40).index[-2]: "Total"}).to_csv(),
        "id,x,y\n" + NAMED + "Total,7,3\n",
        "x,y\n,1\n950,2\n2400,4\n800,3\n",
        "x,y\n" + "".join(f"{x},{2 * x + 1}\n" for x in (*range(1, 11), *range(12, 22), 11)),
        "x,y\n1,2\n2,1\n3,5\n4,4\n10,12\n",
        "id,x,y\nWeek 1,1,2\nWeek 2,2,4\nWeek 3,3,6\n",
        "id,x,y\nAnn,1,2\nBob,2,4\nCyd,3,6\n",
        "x,y\n" + "1,2\n2,4\n3,6\n" * 8,
        "x,y\n" + "-1,4\n1,6\n" * 8 + "0,5\n" * 3,
        "x,y\n" + "".join(f"{2**k},{3 * 2**k}\n" for k in range(12)),
        "x,y\n" + "".join(f"{np.sin(t)},{np.sin(2 * t)}\n" for t in np.arange(24) * np.pi / 12),
        "x,y\n" + "1e308,1e-320\n-1e308,NA\n" * 6,
    ],
)
def test_data_that_looks_a_little_like_a_summary(read, content):
    assert read(content).n == content.count("\n") - 1


def test_random_tables_are_read(read):
    for seed in range(60):
        data = (table(5 + seed, seed) / (1, 8)[seed % 2]).round(seed % 3)
        assert read(data.to_csv(), ColumnRequest(("x", "y"))).n == len(data)

"""DataFrames and mappings."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from fitgate_base.data.tables import ColumnRequest, from_frame, level_order
from fitgate_base.errors import InputError

X = ColumnRequest(("x",))
DATES = pd.to_datetime(["2024-01-01", None, "2024-01-02"])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.array([200, 100], dtype=np.uint8), [200, 100]),
        (pd.array([1, None], dtype="Int64"), [1, np.nan]),
        (pd.array([0.5, None], dtype="Float32"), [0.5, np.nan]),
        (pd.array([0.5, None], dtype="float64[pyarrow]"), [0.5, np.nan]),
        (pd.array([True, None, False], dtype="boolean"), [1, np.nan, 0]),
        ([True, None, False], [1, np.nan, 0]),
        (np.ma.array([1.0, 2.0], mask=[False, True]), [1, np.nan]),
        (pd.array(["a", None], dtype="string"), ["a", ""]),
        (
            pd.Series([1, None, 0.1, Decimal("2.5"), pd.NA], dtype=object),
            [1, np.nan, 0.1, 2.5, np.nan],
        ),
        (["130", "?", "95"], [130, np.nan, 95]),
        (["1", "2", "1"], ["1", "2", "1"]),
        (pd.Categorical(["b", None, "a"]), ["b", "", "a"]),
        (pd.Categorical([3, None, 1]), [3, np.nan, 1]),
        (pd.Series([1, 2], index=[5, 3]), [1, 2]),
        (3, [3]),
    ],
)
def test_kinds_of_column(column, expected):
    found = from_frame({"x": column}, X).columns["x"]
    assert found.dtype.kind == "U" or found.dtype == np.float64
    np.testing.assert_array_equal(found, [expected])


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ({"x": DATES}, "holds datetime64"),
        ({"x": DATES.date}, "a date"),
        ({"x": [1j]}, "complex"),
        ({"x": [1, 2, "oops"]}, "row 2.*'oops'"),
        ({"x": np.ones((2, 2))}, "flat sequence"),
        ({"x": []}, "no rows"),
        ({"x": [1], "z": [1, 2]}, "differ in length"),
        ({"xx": [1]}, "did you mean 'xx'"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "both called"),
        (np.ones((2, 2)), "expected a DataFrame"),
    ],
)
def test_refusals(frame, cause):
    with pytest.raises(InputError, match=cause):
        from_frame(frame, ColumnRequest(("x",), everything=True))


def test_dates_can_be_labels():
    block = from_frame(pd.DataFrame({"x": DATES}), ColumnRequest(("x",), labels=("x",)))
    assert [label[:10] for label in block.columns["x"][0]] == ["2024-01-01", "", "2024-01-02"]


def test_level_order_is_the_frames():
    frame = pd.DataFrame({"x": pd.Categorical(["high"], categories=["low", "high"])})
    assert level_order(frame, X) == {"x": ("low", "high")}

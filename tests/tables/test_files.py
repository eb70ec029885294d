"""Data files as people save them."""

import datetime
import gzip
import re
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fitgate_base.data.tables import ColumnRequest, delimited, files, read_table
from fitgate_base.errors import InputError

XY = ColumnRequest(("y", "x"), numbers=("y",))
DOT = ColumnRequest(("y",), numbers=("y",), everything=True)
NAN = np.nan


def values(block):
    return {name: column[0].tolist() for name, column in block.columns.items()}


def column_x(*cells):
    return "y\tx\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells))


SAME_TABLE = {
    "plain": "y,x\n1.5,2\n-3,4\n",
    "no final line end": "y,x\n1.5,2\n-3,4",
    "CRLF": "y,x\r\n1.5,2\r\n-3,4\r\n",
    "CR": "y,x\r1.5,2\r-3,4\r",
    "tabs": "y\tx\n1.5\t2\n-3\t4\n",
    "bars": "y|x\n1.5|2\n-3|4\n",
    "aligned with spaces": "  y   x\n1.5   2 \n -3   4\n",
    "decimal commas": "y;x\n1,5;2\n-3;4\n",
    "quoted decimal commas": 'y,x\n"1,5",2\n-3,4\n',
    "all quoted": '"y","x"\n"1.5","2"\n"-3","4"\n',
    "spaces": 'y , x \n 1.5 , "2"\n-3, 4 \n',
    "header case": "Y,X\n1.5,2\n-3,4\n",
    "title": 'Sales, by "year\u00a02020"\n\ny,x\n1.5,2\n-3,4\n',
    "title that names the columns": "y against x in the lab\ny;x\n1,5;2\n-3;4\n",
    "title that is the response": "y,\nRows,2\ny,x\n1.5,2\n-3,4\n",
    "separator line": "sep=;\ny;x\n1.5;2\n-3;4\n",
    "empty rows": "\ny,x\n\n1.5,2\n,\n  \n-3,4\n,\n\n",
    "bare separators between rows": "y,x\n1.5,2\n,\n-3,4\n",
    "remarks": "```csv\ny,x\n1.5,2\n# checked\n-3,4\n```\n",
    "trailing separators": "y,x,\n1.5,2,\n-3,4,\n",
    "trailing separators in rows alone": "y,x\n1.5,2,\n-3,4,\n",
    "R row names": '"y","x"\n"1",1.5,2\n"2",-3,4\n',
    "R row names and trailing separators": 'y,x,\n"1",1.5,2,\n"2",-3,4,\n',
    "R write.table": '"y" "x"\n"a" 1.5 2\n"b" -3 4\n',
    "unnamed index": ",y,x\n0,1.5,2\n1,-3,4\n",
    "index saved twice": ",Unnamed: 0,y,x\n0,0,1.5,2\n1,1,-3,4\n",
    "exponents and true minus": "y,x\n15E-1,+2.\n−3,.4e1\n",
    "UTF-8 BOM": "y,x\n1.5,2\n-3,4\n".encode("utf-8-sig"),
    "UTF-16": "y\tx\r\n1.5\t2\r\n-3\t4\r\n".encode("utf-16"),
}


@pytest.mark.parametrize("wanted", [XY, DOT], ids=["named", "dot"])
@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_spellings_of_one_table(read, content, wanted):
    found = {name.lower(): column for name, column in values(read(content, wanted)).items()}
    assert found == {"y": [1.5, -3], "x": [2, 4]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["Größe", "t (°C)", "µg/m³", "prix €", "año", "é"])
def test_encodings(read, encoding, name):
    block = read(f"{name};x\n1;Zürich\n2;São Paulo\n".encode(encoding), ColumnRequest((name, "x")))
    assert values(block) == {name: [1, 2], "x": ["Zürich", "São Paulo"]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "NA", "", "?", ".", "n/a", "***", "#N/A", "-", "NaN"], [1] + [NAN] * 9),
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["a", " b ", "NA", "None", "-"], ["a", "b", "", "None", "-"]),
        (["1st", "2nd", "4th", "5th"], None),
        (["1A", "1B", "2A", "2B"], None),
        (["18-25", "26-35", "36+"], None),
        (["May", "June", "March"], None),
        (["TRUE", "FALSE"], None),
        (["AA", "Aa", "aa"], None),
        (["café", "cafe\u0301"], ["café", "café"]),
        (["Male", "Total", "Male", "Total"], None),
        (['"Big" Joe', '5" pipe'], ["Big Joe", '5" pipe']),
    ],
)
def test_what_a_column_holds(read, cells, expected):
    np.testing.assert_array_equal(read(column_x(*cells)).columns["x"][0], expected or cells)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (column_x("1", "2", "oops", "4"), 4, "'oops', which is not a number.*C\\(x\\)"),
        (column_x("1", "2", "1_000"), 4, "not a"),
        (column_x("1", "inf"), 3, "not a finite"),
        (column_x("1", "1e999"), 3, "too large"),
        (column_x("1", "#DIV/0!"), 3, "not a number"),
        (column_x("12 kg", "13 kg", "15 kg"), 2, "unit"),
        (column_x("$1,200", "$900"), 2, "unit"),
        (column_x("45%", "4.5%"), 2, "unit"),
        (column_x("12", "(13)", "(14)", "(15)"), 3, "plain number"),
        (column_x("950", "1,234"), 3, "could be 1.234 or 1234"),
        ("y;x\n1,5;950\n2,5;1.234\n", 3, "could be 1.234 or 1234"),
        (column_x("1.234", "5.678", "2,5"), 2, "could be 1.234 or 1234"),
        ('y,x,answers\n1,"1,200","1,2"\n2,950,"1,2,3"\n', 2, "could be 1.2 or 1200"),
        (column_x("1.5", "2", "2,5"), 4, "one decimal mark"),
        *(
            (column_x(date, date), 2, "a date or time")
            for date in [
                *("2024-01-31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024", "2024-01"),
                *(
                    "Jan 31, 2024",
                    "Jan-24",
                    "2024-01-31T10:00:00Z",
                    "12:30",
                    "2024Q1",
                    "31. März 2024",
                ),
            ]
        ),
        (column_x("Low", "High", "low"), 4, "'low', but also 'Low'"),
        ("y,x,\n1,5,6\n2,7,8\n3,9,4\n", 1, "one column too far left"),
        ("y,x\n1,2,\n3,4,note\n5,6,\n", 3, "3 fields"),
        ("y,x\nkg,cm\n1,2\n3,4\n", 2, "'kg'"),
        ("y,x\n1,2\n3\n5,6\n", 3, "not a row of the table"),
        ("y,x,z\n1,2,3\n4,5\n6,7,8,9\n", 3, "2 fields, but the table has 3"),
        ("y,x\n1,2\n3,4,5\n6,7\n", 3, "3 fields"),
        ("y,x\n1,2\n\ny,x\n3,4\n", 4, "header comes again"),
        ("x;y\n1.200;1\n950;2\n2.400;4\n800;3\n", 2, "could be 1.2 or 1200"),
        ("x;y\n1.200;1\n2.400;4\n", 2, "could be 1.2 or 1200"),
        (column_x("1.200", "950"), 2, "could be 1.2 or 1200"),
        (column_x(*range(300), "1.200"), 302, "could be 1.2 or 1200"),
        ("1,2\n3,4\n", 1, "no header"),
        ("1,5;2,5\n3,5;4\n", 1, "no header"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", 1, "no header"),
        ('y,x,note\n1,2,"open\n3,4,b\n5,6,c\n', 2, "never closed"),
        ('y,x,note\n1,2,"open\n3,4,b\n5,6,"c"\n', 2, "never closed"),
        ("y,x,x\n1,2,3\n", 1, "columns 2 and 3 are both called 'x'"),
        ("Title\ny,xx\n1,2\n", 2, "unknown column 'x'; did you mean 'xx'"),
        ("a;b\n1,5;2,5\n", 1, "choose from a, b"),
        ("y,x\n", 1, "no rows"),
        ("", None, "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", None, "not text"),
        ("y,x\n1,a\0\n", 2, "NUL"),
        (b"PK\x03\x04 broken", None, "xlsx"),
        (b"PAR1 broken PAR1", None, "Parquet"),
        (b"\xd0\xcf\x11\xe0", None, "save it as xlsx"),
    ],
)
def test_refusals_name_the_line_and_cause(read, content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(content)
    assert (caught.value.file.name, caught.value.line) == ("data.csv", line)


def test_lines_count_titles_gaps_and_line_breaks_in_quotes(read):
    block = read('Title\ny,x,note\n1,2,"two\nlines"\n\n3,4,b\nNA,NA,c\n')
    assert block.origin.lines.tolist() == [3, 6, 7]


@pytest.mark.parametrize(
    "content",
    ["x,y\n1.200,1\n950,2\n", "x;y\n1.200;1.5\n950;2\n", "x;y;z\n1.200;1;0.125\n950;2;3\n"],
)
def test_the_rest_of_the_table_can_show_that_points_are_decimal(read, content):
    assert values(read(content))["x"] == [1.2, 950]


def test_unused_columns_may_hold_anything(read):
    assert values(read("y,z,z,x\n1,oops,2024-01-01,2\n3,5,,4\n")) == {"y": [1, 3], "x": [2, 4]}


def test_names_that_differ_in_case_stay_apart(read):
    assert values(read("X,x,y\n1,2,3\n")) == {"x": [2], "y": [3]}


def test_optional_columns_need_their_exact_name(read):
    assert list(read("y,a,B\n1,2,3\n", ColumnRequest(("y",), optional=("a", "b"))).columns) == [
        *"ya"
    ]


def test_a_lone_column_may_have_decimal_commas_or_row_names(read):
    assert values(read("y\n1,5\n2,5\n", DOT)) == {"y": [1.5, 2.5]}
    assert values(read('"y"\n"1",5\n"2",6\n', DOT)) == {"y": [5, 6]}


def test_the_rest_of_the_table_can_show_that_commas_are_decimal(read):
    assert values(read("y;x\n1,234;2,5\n5,678;3\n"))["y"] == [1.234, 5.678]


def test_truth_values_are_numbers_where_numbers_are_needed(read):
    assert values(read("y,x\nTRUE,1\nFALSE,2\n"))["y"] == [1, 0]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["10", "2"], [10, 2]),
        (["1", "2", "3+"], None),
        (["2024-01-01", "2024-01-02"], None),
        (["007", "7"], None),
        (["1.1", "1.10", "1.2"], None),
        (["1", "1.0", "2.50"], [1, 1, 2.5]),
        (["90071992547409921", "90071992547409922"], None),
    ],
)
def test_labels(read, cells, expected):
    block = read(column_x(*cells), ColumnRequest(("y", "x"), labels=("x",)))
    assert values(block)["x"] == (expected or cells)


@pytest.mark.parametrize("mark", ".,")
def test_floats_come_back_to_the_last_bit(read, mark):
    rng = np.random.default_rng(0)
    x = rng.normal(size=3000) * 10.0 ** rng.integers(-20, 20, 3000)
    block = read(column_x(*map(repr, x.tolist())).replace(".", mark))
    np.testing.assert_array_equal(block.columns["x"][0], x)


@pytest.mark.parametrize("late", ["1\toops", "1", "1\t2\t3", "1\tinf", "y\tx"])
def test_a_fault_far_down_is_found(read, late):
    with pytest.raises(InputError) as caught:
        read(column_x(*range(500)) + f"{late}\n7\t8\n")
    assert caught.value.line == 502


def test_a_large_regular_file_skips_the_slow_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "gather", None)
    path = tmp_path / "large.csv"
    path.write_text(
        "Title\r\ny,x\r\n" + '1.25,"a, b"\r\nNA,c\r\n' * 120_000 + ",\r\n\r\n", newline=""
    )
    block = read_table(path, XY)
    assert block.origin.lines[[0, -1]].tolist() == [3, 240_002]
    assert block.columns["x"][0, -2:].tolist() == ["a, b", "c"]


def test_gzip(read):
    assert values(read(gzip.compress(b"y,x\n1,2\n"), name="a.csv.gz")) == {"y": [1], "x": [2]}


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="at most"):
        read(gzip.compress(b"y,x\n" + b"1,2\n" * 1000), name="a.csv.gz")


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / name, XY)


def save_workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_is_read_from_the_sheet_with_the_columns(tmp_path):
    table = [["Title"], [], [None, "y", "x"], [None, 0.1, "a"], [None, "2", None, "a note"]]
    block = read_table(save_workbook(tmp_path / "a.xlsx", [["About"]], table), XY)
    assert values(block) == {"y": [0.1, 2], "x": ["a", ""]}
    assert block.origin.lines.tolist() == [4, 5]


def test_a_workbook_tells_stored_numbers_from_typed_ones(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", [["y", "x"], ["1,5", 1.125], ["2,5", 3]])
    assert values(read_table(path, XY)) == {"y": [1.5, 2.5], "x": [1.125, 3]}
    path = save_workbook(tmp_path / "a.xlsx", [["y", "x"], ["1,5", "1.125"], ["2,5", 3]])
    with pytest.raises(InputError, match="could be"):
        read_table(path, XY)


def test_dates_in_a_workbook_are_refused(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", [["y", "x"], [1, datetime.date(2024, 1, 2)]])
    with pytest.raises(InputError, match=r"line 2.*a date"):
        read_table(path, XY)


@pytest.mark.parametrize("last", [[3, "=A3*2"], ["=A2+1", "=A3*2"]])
def test_a_formula_with_no_stored_value_is_not_a_missing_value(tmp_path, last):
    path = save_workbook(tmp_path / "a.xlsx", [["y", "x", "z"], [1, 2, "=A2"], last])
    with pytest.raises(InputError, match=r"line 3.*formula whose value is not stored"):
        read_table(path, XY)


@pytest.mark.parametrize(
    ("stored", "calculated", "expected"),
    [
        ("><f>A3</f><v>0</v>", True, 0),
        (' t="str"><f>A3</f><v></v>', True, NAN),
        ("><f>A3</f><v>0</v>", False, None),
    ],
)
def test_what_a_formula_has_stored(tmp_path, stored, calculated, expected):
    written = ZipFile(save_workbook(tmp_path / "a.xlsx", [["y", "x"], [1, 2], [3, "=A3"]]))
    with ZipFile(tmp_path / "b.xlsx", "w") as changed:
        for name in written.namelist():
            xml = re.sub("><f>A3</f>(<v ?/>|<v></v>)", stored, written.read(name).decode())
            changed.writestr(name, xml.replace('fullCalcOnLoad="1"', "") if calculated else xml)
    if calculated:
        np.testing.assert_equal(values(read_table(tmp_path / "b.xlsx", XY))["x"], [2, expected])
    else:
        with pytest.raises(InputError, match="value is not stored"):
            read_table(tmp_path / "b.xlsx", XY)


def test_parquet(tmp_path):
    pd.DataFrame({"y": [0.1, 2], "x": ["a", None]}).to_parquet(tmp_path / "a.parquet")
    assert values(read_table(tmp_path / "a.parquet", DOT)) == {"y": [0.1, 2], "x": ["a", ""]}


@pytest.mark.parametrize(("content", "extra"), [(b"PK\x03\x04", "xlsx"), (b"PAR1", "parquet")])
def test_a_missing_extra_names_the_command(read, monkeypatch, content, extra):
    monkeypatch.setattr(files, "find_spec", lambda module: None)
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        read(content)


def test_importing_the_reader_does_not_import_pandas():
    code = "import sys, fitgate_base.data.tables; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


CELLS = st.sampled_from(["1", "2.5", "-3", "4", "", "NA", "a", " 7", '"8"', '"', "1,5", "\r", "\n"])


@settings(max_examples=200)
@given(
    rows=st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=5),
    separator=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_both_readers_give_the_same_block_or_error(tmp_path_factory, rows, separator, end):
    path = tmp_path_factory.getbasetemp() / "either.csv"
    path.write_bytes(end.join(map(separator.join, [["y", "x"], *rows])).encode())
    outcomes = []
    for limit in (0, 10**6):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "BULK_BYTES", limit)
            try:
                block = read_table(path, XY)
                outcomes.append(repr((values(block), block.origin.lines)))
            except InputError as error:
                outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]

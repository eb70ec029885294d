"""The options of `fitgate fit`."""

import json
from pathlib import Path

import pytest

from fitgate_base.errors import InputError
from fitgate_reports.formats import fit_page

TRAIN = "x,y,w,g,day\n1,1,1,a,1/2/24\n2,3,2,a,\n3,2,3,b,\n4,5,4,b,\n5,4,5,c,\nNA,9,1,c,\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.csv").write_text(TRAIN)
    Path("test.csv").write_text("x,y\n0,1.6\nNA,1\n10,NA\n5,3.6\n")


def test_summary_counts_dropped_rows_of_both_files(run_fit):
    text = run_fit("train.csv", "y ~ x", "--test", "test.csv").stdout
    assert "1 row dropped" in text
    assert "Dropped 2 rows of the test file" in text


def test_json_keeps_notes_out_of_stdout(run_fit):
    result = run_fit("train.csv", "y ~ x", "--test", "test.csv", "--json")
    found = json.loads(result.stdout)
    assert (found["dropped"], found["test_dropped"]) == (1, 2)
    assert found["test_rmse"] == pytest.approx(1)
    assert "Dropped 1 row for" in result.stderr and "2 rows of the test file" in result.stderr


@pytest.mark.parametrize("option", ["--test", "--predict"])
def test_one_prediction_for_each_row_of_the_file(fit_json, option):
    found = fit_json("train.csv", "y ~ x", option, "test.csv")["predictions"]
    assert found == pytest.approx([0.6, None, 8.6, 4.6])


def test_predictions_as_text(run_fit):
    text = run_fit("train.csv", "y ~ x", "--predict", "test.csv").stdout
    assert "Predictions:\n  1  0.6\n  2  NA\n  3  8.6\n  4  4.6\n" in text
    assert "No prediction for 1 row" in text


def test_an_empty_line_in_a_lone_column_is_no_row(fit_json):
    Path("new.csv").write_text("x\n0\n\nNA\n5\n")
    found = fit_json("train.csv", "y ~ x", "--predict", "new.csv")["predictions"]
    assert found == pytest.approx([0.6, None, 4.6])


def test_weights_groups_and_removed_columns_stay_out_of_dot(fit_json):
    found = fit_json("train.csv", "y ~ . - day", "--weights", "w", "--groups", "g")
    assert (found["terms"], found["nobs"]) == (["Intercept", "x"], 5)
    assert found["coef"][1] == pytest.approx(5 / 7)


def test_cov_changes_the_standard_errors_alone(fit_json):
    plain, robust = (fit_json("train.csv", "y ~ x", "--cov", cov) for cov in ("classical", "hc3"))
    assert plain["coef"] == robust["coef"] and plain["se"] != robust["se"]


def test_a_test_file_needs_the_response(run_fit):
    Path("new.csv").write_text("x\n1\n")
    with pytest.raises(InputError, match=r"new.csv, line 1: unknown column 'y'"):
        run_fit("train.csv", "y ~ x", "--test", "new.csv")


@pytest.mark.parametrize("formula", ["y ~ log(x)", "y ~ x + g", "y ~ 1"])
def test_plots(run_fit, formula):
    run_fit("train.csv", formula, "--plots", "out/fit.html")
    assert "<svg" in Path("out/fit.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["train.csv", "./test.csv", "link.html", "other.csv"])
def test_plots_never_overwrite_data(run_fit, target):
    Path("link.html").hardlink_to("train.csv")
    Path("other.csv").write_text(TRAIN)
    before = Path(target).read_text()
    with pytest.raises(InputError, match="would overwrite"):
        run_fit("train.csv", "y ~ x", "--test", "test.csv", "--plots", target)
    assert Path(target).read_text() == before


def test_plots_of_a_weighted_fit_show_weighted_residuals(run_fit, monkeypatch):
    drawn = []
    draw = fit_page.scatter
    monkeypatch.setattr(fit_page, "scatter", lambda *given: drawn.append(given[0]) or draw(*given))
    Path("w.csv").write_text("x,y,w\n0,0,4\n1,3,4\n2,0,4\n3,99,0\n")
    run_fit("w.csv", "y ~ x", "--weights", "w", "--plots", "fit.html")
    assert drawn[1].y == pytest.approx([-2, 4, -2]) and drawn[2].y == pytest.approx([-2, -2, 4])


def test_labels_that_are_equal_as_numbers_stay_apart_in_new_rows_too(fit_json):
    Path("v.csv").write_text("v,y\n1.1,1\n1.1,3\n1.10,10\n1.10,12\n")
    Path("new.csv").write_text("v\n1.10\n")
    found = fit_json("v.csv", "y ~ C(v)", "--predict", "new.csv")
    assert found["terms"] == ["Intercept", "C(v)[T.1.10]"]
    assert found["predictions"] == pytest.approx([11])

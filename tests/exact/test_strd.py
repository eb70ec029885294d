import numpy as np
import pytest

from exact.plain import assert_values
from fitgate.conformance.strd import certified_digits, read_folder, read_problem
from fitgate.exact import ExactLeastSquares
from fitgate_base.errors import InputError

# y = 1 + 2x + 3x², plus the cubic contrast (−1, 2, 0, −2, 1), which is orthogonal to the terms.
PARABOLA = """\
NIST/ITL StRD
Dataset Name:  Parabola (Parabola.dat)
Procedure:     Linear Least Squares Regression
Data:          1 Response Variable (y)
               1 Predictor Variable (x)
               5 Observations
                                          Standard Deviation
     Parameter          Estimate             of Estimate
        B0        1.00000000000000         1.55838744494796
        B1        2.00000000000000         0.707106781186548
        B2        0.300000000000000E+01    0.597614304667197
     Residual
     Standard Deviation   2.23606797749979
     R-Squared            0.943181818181818
Regression    2     166.0    83.0    16.6
Residual      2      10.0     5.0

Data:     y     x
          8    -2
          4    -1
          1     0
          4     1
         18     2
"""

PAIRS = """\
Dataset Name:   Pairs
Procedure:      Analysis of Variance
Data:           1 Factor
                4 Observations
Between Instrument  1 1.6E+01 1.6E+01 8.0E+00
Within Instrument   2 4.0E+00 2.0E+00
                  Certified R-Squared 8.0E-01
                  Standard Deviation  1.41421356237310E+00
Data:  Instrument   Response
           1         1
           1         3
           2         5
           2         7
"""


def test_a_folder_of_both_kinds(tmp_path):
    (tmp_path / "lls").mkdir()
    (tmp_path / "lls" / "a.dat").write_text(PARABOLA, newline="\r\n")
    (tmp_path / "pairs.dat").write_text(PAIRS)
    parabola, pairs = read_folder(tmp_path)
    assert (parabola.name, parabola.design.terms) == ("Parabola", ("Intercept", "x", "I(x^2)"))
    assert pairs.design.terms == ("Intercept", "C(group)[T.2]")
    assert set(pairs.certified) == {"sigma", "r2", "f", "sse", "df_model", "df_resid"}
    assert set(parabola.certified) == {"coef", "se", *pairs.certified}
    for problem in (parabola, pairs):
        assert_values(ExactLeastSquares(problem.design), problem.certified, 1e-14)


@pytest.mark.parametrize(
    ("old", "new", "line", "why"),
    [
        ("Linear Least", "Nonlinear Least", 3, "Nonlinear Least Squares"),
        ("Procedure", "Recipe", 1, "not a NIST StRD file"),
        ("4    -1", "4    one", 20, "'one' is not a number"),
        ("4    -1", "4", 20, "expected 2 finite numbers"),
        ("         18     2\n", "", 6, "5 observations are stated, but 4"),
        ("0.707106781186548", "?", 10, "not a number"),
    ],
)
def test_bad_files_are_refused_with_their_line(tmp_path, old, new, line, why):
    path = tmp_path / "bad.dat"
    path.write_text(PARABOLA.replace(old, new))
    with pytest.raises(InputError, match=why) as caught:
        read_problem(path)
    assert (caught.value.file, caught.value.line) == (path, line)


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="no NIST StRD files"):
        read_folder(tmp_path)
    with pytest.raises(InputError, match="not a folder"):
        read_folder(tmp_path / "absent")
    with pytest.raises(InputError, match="cannot be read"):
        read_problem(tmp_path / "absent.dat")


def test_certified_digits():
    digits = certified_digits([2, 2.002, 1e-9, np.nan, np.inf, -50], [2, 2, 0, 2, 2, 2])
    assert digits == pytest.approx([15, 3, 9, 0, 0, 0])
    assert certified_digits(1.0, 1.0) == 15


def test_the_referee_on_nist(reference_data):
    # Storing the decimals as floats already costs these files digits: SmLs07 has 13 constant ones.
    digits = {"Filip": 7, "AtmWtAg": 10, "SmLs04": 10, "SmLs05": 10, "SmLs07": 4, "SmLs08": 4}
    problems = read_folder(reference_data / "nist")
    assert len(problems) >= 19
    for problem in problems:
        fit = ExactLeastSquares(problem.design)
        for name, certified in problem.certified.items():
            reached = certified_digits(fit.value(name)[0], certified).min()
            assert reached >= digits.get(problem.name, 13), (problem.name, name)

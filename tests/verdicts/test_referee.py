"""What the referee lets through: every convention, and no more than rounding."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from fitgate.core.design import Cov, Design
from fitgate.core.input_format import InputFormat
from fitgate.core.quantities import QUANTITIES
from fitgate.kinds.registry import KINDS
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.judging import judge
from fitgate.oracle.scales import Scales
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers, Failure, FailureMode
from fitgate_base.arrays import predictor_names

NAN, INF = np.nan, np.inf
RAISED = Failure(FailureMode.RAISED, 0, "raised")


def design(x, y, **more):
    X = np.array(x, float).reshape(1, len(y), -1)
    arrays = {k: np.array(v, float)[None] if isinstance(v, list) else v for k, v in more.items()}
    return Design(X, np.array(y, float)[None], predictor_names(X.shape[2]), **arrays)


def scored(y, predicted):
    return Design(
        np.empty((1, len(y), 0)), np.array([y], float), (), predicted=np.array([predicted], float)
    )


def case_of(data, names, *more, **settings):
    kind = "knn" if data.params else "ols" if data.predicted is None else names[0]
    return Case(KINDS[kind], data, names, *more, **settings)


def scale(data, name):
    return Scales(data).of(QUANTITIES[name])


def verdict(data, tolerance=None, **values):
    case = case_of(data, tuple(values), tolerance or Tolerance())
    evaluation = Evaluation(
        case, Answers({name: np.array([v], float) for name, v in values.items()})
    )
    return (
        "wrong" if evaluation.faults else "undecided" if evaluation.judgement.undecided else "right"
    )


def off(data, name, factor, tolerance=None):
    right = case_of(data, (name,)).referee.right(name)[0]
    return verdict(data, tolerance, **{name: right * factor})


D = design([1, 2, 3, 4, 5], [1, 3, 2, 5, 4])
LINE = design([0, 1, 2, 3], [1, 3, 5, 7])


@pytest.mark.parametrize(
    "name", ["coef", "se", "t", "r2", "rmse", "sse", "sigma", "f", "p", "ci_low"]
)
def test_tidy_data_needs_eight_digits(name):
    assert off(D, name, 1 + 4e-9) == "right"
    assert off(D, name, 1 + 2e-7) == off(D, name, 1 - 2e-7) == "wrong"
    assert off(D, name, NAN) == off(D, name, INF) == "wrong"


def test_a_count_is_exact():
    assert [verdict(D, nobs=n) for n in (5, 5 + 1e-12)] == ["right", "wrong"]


def test_natural_scales():
    data = design([0, 4], [10, 16])
    assert scale(data, "coef")[0].tolist() == pytest.approx([3 + 2 * 1.5, 1.5])
    assert [scale(data, n).item() for n in ("rmse", "mse", "sse", "r2", "p")] == pytest.approx(
        [3, 9, 18, 1, 0]
    )
    weighted = design([0, 4, 99], [10, 16, 99], weights=[6, 6, 0])
    assert [scale(weighted, n).item() for n in ("rmse", "sigma", "sse")] == pytest.approx(
        [3, 6, 108]
    )
    assert scale(design([3, 3], [6, 6], intercept=False), "coef").item() == pytest.approx(2)
    assert scale(design([1, 2, 3], [0.1] * 3), "rmse").item() == pytest.approx(0.1)


def test_a_true_zero_asks_for_no_infinite_precision():
    flat = design([-1, 0, 1], [1, 0, 1])
    assert verdict(flat, coef=[2 / 3, 1e-15], r2=-4e-16) == "right"
    assert verdict(flat, coef=[2 / 3, 1e-7]) == "wrong"
    assert verdict(LINE, rmse=1e-9, sse=1e-14) == "right"
    assert verdict(LINE, rmse=1e-6) == verdict(LINE, sse=1e-11) == "wrong"


def test_tiny_residuals_must_be_right_to_their_own_size():
    quiet = design([0, 1, 2, 3], [1, 3 + 1e-6, 5, 7])
    assert off(quiet, "rmse", 1 + 1e-9) == "right"
    assert off(quiet, "rmse", 1 + 1e-4) == off(quiet, "sse", 1 + 1e-4) == "wrong"


def test_p_values_are_compared_by_ratio():
    strong = design(range(32), np.arange(32) + (-1.0) ** np.arange(32))
    right = case_of(strong, ("f_p",)).referee.right("f_p")[0]
    assert right < 1e-25
    assert verdict(strong, f_p=0) == off(strong, "f_p", 1 + 1e-5) == "wrong"
    assert off(strong, "f_p", 1 + 5e-7) == "right"
    assert verdict(strong, Tolerance(basic=True), f_p=1e-15) == "right"
    assert verdict(strong, Tolerance(basic=True), f_p=1e-13) == "wrong"


def test_the_tolerance_follows_the_problem_but_never_passes_what_it_cannot_judge():
    def at(offset, factor):
        return off(design(offset + np.arange(5), [1, 3, 2, 5, 4]), "coef", factor)

    assert (at(1.7e9, 1 + 1e-6), at(1.7e9, 1 + 3e-4)) == ("right", "wrong")
    assert (at(1e12, 1 + 1e-4), at(1e12, 1.5)) == ("undecided", "wrong")
    assert at(1e15, 1.5) == "undecided"


def test_rtol_and_float32_widen_the_floor():
    for tolerance, allowed, too_much in (
        (Tolerance(rtol=1e-4), 5e-5, 1e-2),
        (Tolerance("float32"), 1e-4, 1e-2),
    ):
        assert off(D, "coef", 1 + allowed, tolerance) == "right"
        assert off(D, "coef", 1 + too_much, tolerance) == "wrong"


def test_the_first_wrong_replicate_and_its_worst_slope_are_named():
    X = np.random.default_rng(0).normal(size=(3, 9, 2))
    referee = case_of(Design(X, X.sum(axis=2) ** 2, ("a", "b")), ("coef",)).referee
    assert judge(referee, {"coef": referee.right("coef") * (1 + 1e-10)}).digits[
        "coef"
    ] == pytest.approx(10, abs=0.7)
    errors = np.array([[0, 0, 0], [99, 1e-3, 1], [0, 5, 0]])
    judgement = judge(referee, {"coef": referee.right("coef") + errors})
    assert (judgement.replicate, judgement.mismatches[0].position) == (1, 2)


@pytest.mark.parametrize(
    ("r2", "expected"),
    [
        (NAN, "right"),
        (-INF, "right"),
        (0, "right"),
        (1, "right"),
        (0.53, "wrong"),
        (-5e31, "wrong"),
    ],
)
def test_r2_of_a_constant_outcome(r2, expected):
    assert verdict(scored([0.1] * 3, [1, 2, 3]), r2=r2) == expected
    assert verdict(design([1, 2, 3], [0.1] * 3), r2=r2) == expected


def test_conventions():
    through_origin = design([1, 2, 3], [5, 6, 7], intercept=False)
    assert [verdict(through_origin, r2=r2) for r2 in (361 / 385, -17 / 7, 7.857)] == [
        "right",
        "right",
        "wrong",
    ]
    zero = design([1, 2, 3, 4, 5], [1, 3, 2, 5, 4], weights=[2, 2, 2, 2, 0])
    assert [verdict(zero, df_resid=df) for df in (2, 3, 4)] == ["right", "right", "wrong"]
    weighted = replace(D, weights=np.full((1, 5), 4.0))
    assert [verdict(weighted, mse=mse) for mse in (0.72, 2.88, 1.44)] == ["right", "right", "wrong"]
    for data, expected in ((replace(D, cov=Cov.HC1), "right"), (D, "wrong")):
        normal = 2 * stats.norm.sf(np.abs(case_of(data, ("t",)).referee.right("t")[0]))
        assert verdict(data, p=normal) == expected


def test_no_residual_degrees_of_freedom():
    two = design([0, 1], [0, 1])
    assert verdict(two, se=[NAN, INF], p=[NAN, NAN]) == "right"
    assert verdict(two, se=[0, 0]) == verdict(two, p=[NAN, 0]) == "wrong"


def test_dependent_columns_need_the_right_fitted_values():
    twice = design(np.repeat([1, 2, 3, 4, 5], 2), [1, 3, 2, 5, 4])
    for coef in ([0.6, 0.8, 0], [0.6, 10.8, -10], [NAN] * 3):
        assert verdict(twice, coef=coef) == "right"
    for coef in ([0.6, 0.8, 1e-6], [0, 1e16, -1e16]):
        assert verdict(twice, coef=coef) == "wrong"


def test_missing_values():
    gap = design([0, 1, 2, 9], [0, 2, 4, NAN])
    assert verdict(gap, coef=[0, 2]) == verdict(gap, coef=[NAN, NAN], nobs=4) == "right"
    assert verdict(gap, coef=[0, 2], r2=NAN) == "right"
    assert verdict(gap, coef=[1.2, 0.107]) == verdict(gap, coef=[0, 2], nobs=4) == "wrong"


def test_any_choice_among_tied_neighbours():
    tied = design([0, 4, 9], [5, 9, 1], X_test=[[2]], params={"k": 1})
    assert [verdict(tied, predictions=[v]) for v in (5, 9, 7, 6, 1)] == [
        "right",
        "right",
        "right",
        "wrong",
        "wrong",
    ]


@pytest.mark.parametrize(
    ("data", "name", "input_format", "allowed"),
    [
        (D, "coef", {}, False),
        (D, "coef", {"container": "list"}, True),
        (D, "coef", {"x_dtype": "int64"}, False),
        (D, "coef", {"x_dtype": "bool"}, True),
        (design([0, 1], [0, 1]), "coef", {}, True),
        (design([1, 1, 1], [0, 1, 2]), "coef", {}, True),
        (design([0, 1, 2], [1, 1, 1]), "coef", {}, True),
        (design([0, 1, NAN, 3], [0, 1, 2, 5]), "coef", {}, True),
        (design(1.7e9 + np.arange(5), [1, 3, 2, 5, 4]), "coef", {}, False),
        (design(1e15 + np.arange(5), [1, 3, 2, 5, 4]), "coef", {}, True),
        (scored([1, 1], [1, 2]), "r2", {}, True),
        (scored([1, 1], [1, 2]), "rmse", {}, False),
        (scored([0, 1], [1, 2]), "r2", {}, False),
        (design([0, 1], [1, 1], X_test=[[2]], params={"k": 1}), "predictions", {}, False),
    ],
)
def test_raising_is_excused_only_where_there_is_no_single_right_answer(
    data, name, input_format, allowed
):
    case = case_of(data, (name,), input_format=InputFormat(**input_format))
    assert Evaluation(case, Answers(failure=RAISED)).faults == (() if allowed else ("crash",))
    assert Evaluation(case, Answers(failure=replace(RAISED, mode=FailureMode.HUNG))).faults == (
        "crash",
    )
    assert Evaluation(replace(case, must_answer=True), Answers(failure=RAISED)).faults == ("crash",)


def test_an_infinite_answer_is_matched_only_by_itself():
    assert verdict(LINE, f=INF) == "right"
    assert verdict(LINE, f=1e30) != "right"
    assert verdict(design(1e15 + np.arange(5), [1, 3, 2, 5, 4]), coef=[NAN, NAN]) == "undecided"


def test_rows_of_weight_zero_need_not_be_fitted_by_dependent_columns():
    data = design([1, 1, 2, 2, 3, 3, 9, 0], [2, 4, 6, 0], weights=[1, 1, 1, 0])
    assert verdict(data, coef=[0, 2, 0]) == verdict(data, coef=[0, 0, 2]) == "right"
    assert verdict(data, coef=[0, 2, 1]) == "wrong"


def test_large_coefficients_that_cancel_get_room_for_their_rounding_up_to_a_ceiling():
    twice = design(np.repeat([1, 2, 3, 4, 5], 2), np.array([1, 3, 2, 5, 4]) * 1e3)
    assert verdict(twice, coef=[600.01, 800 + 1e12, -1e12]) == "right"
    assert verdict(twice, coef=[610, 800 + 1e15, -1e15]) == "wrong"

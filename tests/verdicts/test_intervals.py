"""Intervals against independent calculations, and the verdicts that they lead to."""

import math
from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from fitgate.simulation.checks.batch import Batch
from fitgate.simulation.checks.measure import Measure
from fitgate.simulation.intervals.estimate import Estimate, estimate
from fitgate.simulation.intervals.parts import DOMINATED, NEVER_VARIED, TOO_FEW
from fitgate.simulation.intervals.verdict import Allowed
from fitgate.simulation.scenario.looks import looks_up_to
from fitgate.simulation.scenario.vocabulary import Vocabulary
from fitgate_base.data.block import Block
from fitgate_base.expressions.expression import Expression

RNG = np.random.default_rng(5)
A, B = RNG.normal(3, 2, 4000), RNG.normal(1, 0.1, 4000)
SKEWED = RNG.lognormal(0, 1, 2000)


def estimated(text, a=A, b=B, alpha=0.01, pieces=(137, 1000), smooth=True):
    """In `text`, a and b stand for these values, one for each replicate."""
    for name in "ab":
        text = text.replace(f"<{name}>", f"data_mean.{name}")
    block = Block(len(a), {"a": np.array(a, float)[:, None], "b": b[: len(a), None]})
    measure = Measure.of(Expression.parse(text), Vocabulary({}, block, {}, True, smooth))
    cuts = [0, *(cut for cut in pieces if cut < len(a)), len(a)]
    batches = [Batch(block.take(*ends), {}, {}, {}, {}, ends[0]) for ends in pairwise(cuts)]
    return estimate(measure, reduce(lambda x, y: x.merge(y), map(measure.observe, batches)), alpha)


def ends(found):
    return found.low, found.high


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("<a>", A.mean()),
        ("sd(<a>)", A.std(ddof=1)),
        ("var(<a> + 1e9)", A.var(ddof=1)),
        ("median(<a>)", np.median(A)),
        ("quantile(<a>, 0.9)", np.quantile(A, 0.9)),
        ("sd(<a>) / mean(<b>)", A.std(ddof=1) / B.mean()),
        ("<a> > 4", np.mean(A > 4)),
        ("sd(<a> > 4)", np.std(A > 4)),
        ("var(3 * (<a> > 4))", 9 * np.var(A > 4)),
    ],
)
def test_the_value_is_the_plain_statistic_however_it_is_merged(text, value):
    found = estimated(text)
    assert found.value == pytest.approx(value, rel=1e-7)
    assert found.low < found.value < found.high
    assert ends(estimated(text, pieces=())) == pytest.approx(ends(found), rel=1e-7)


def test_a_jackknife_by_hand():
    groups = np.arange(len(A)) % 200
    for text, statistic in (("<a>", np.mean), ("sd(<a>)", lambda x: np.std(x, ddof=1))):
        left_out = np.array([statistic(A[groups != group]) for group in range(200)])
        error, pull = np.sqrt(199 * left_out.var()), left_out.mean() - left_out
        reach = stats.t.ppf(0.995, min(199, 400 / (stats.kurtosis(pull) + 2)))
        lean = stats.skew(pull) / 200**0.5 * (2 * stats.norm.ppf(0.995) ** 2 + 1) / 6
        by_hand = statistic(A) + error * np.array([min(lean, 0) - reach, max(lean, 0) + reach])
        assert ends(estimated(text)) == pytest.approx(by_hand, rel=1e-9)


def test_a_skewed_mean_gets_more_room_towards_its_tail():
    found, mirrored = estimated("<a>", SKEWED), estimated("<a>", -SKEWED)
    assert found.high - found.value > 1.03 * (found.value - found.low)
    assert ends(mirrored) == pytest.approx((-found.high, -found.low))


@pytest.mark.parametrize("threshold", [-99, 4, 9, 99])
def test_a_rate_gets_the_exact_binomial_interval(threshold):
    exact = stats.binomtest(int(np.sum(threshold < A)), len(A)).proportion_ci(0.99)
    assert ends(estimated(f"<a> > {threshold}")) == pytest.approx(tuple(exact))
    scaled = estimated(f"5 - 2 * (<a> > {threshold})")
    assert ends(scaled) == pytest.approx((5 - 2 * exact.high, 5 - 2 * exact.low))


def test_the_spread_of_a_rate_peaks_at_a_half():
    assert estimated(f"sd(<a> > {np.median(A)})").high == 0.5


@pytest.mark.parametrize("level", [0.002, 0.5, 0.9])
def test_a_quantile_gets_order_statistics(level):
    exact = stats.quantile_test(A, p=level).confidence_interval(0.99)
    assert ends(estimated(f"quantile(<a>, {level})")) == (exact.low, exact.high)


def test_a_quantile_beyond_the_sample_is_unbounded():
    assert estimated("quantile(<a>, 0.9999)").high == math.inf
    assert estimated("quantile(<a>, 0.0001)").low == -math.inf


def test_several_summaries_share_the_error_rate():
    rate, median = (estimated(text, alpha=0.005) for text in ("<a> > 4", "median(<b>)"))
    both = estimated("mean(<a> > 4) - median(<b>)")
    assert ends(both) == pytest.approx((rate.low - median.high, rate.high - median.low))
    mean = estimated("<b>", alpha=0.005)
    assert estimated("mean(<a> > 4) + mean(<b>)").high == pytest.approx(rate.high + mean.high)


def test_summaries_that_move_together_gain_from_it():
    apart = estimated("<a> + <b>")
    together = estimated("mean(<a> + <b>) - mean(<a>)")
    assert together.high - together.low < (apart.high - apart.low) / 10


def test_a_pole_or_a_step_inside_the_interval_shows():
    centred = A - A.mean() + 0.01
    assert ends(estimated("1 / mean(<a>)", centred)) == (-math.inf, math.inf)
    assert ends(estimated("mean(<a>) > 0", centred)) == (0, 1)
    assert ends(estimated("sqrt(mean(<a>))", centred)) == (-math.inf, math.inf)


def test_doubts():
    assert estimated("<a>", A[:99]).doubt == estimated("median(<a>)", A[:99]).doubt == TOO_FEW
    assert estimated("<a>", A[:100]).doubt is estimated("median(<a>)", A[:100]).doubt is None
    assert estimated("<a>", np.append(A[1:], 1e4)).doubt == DOMINATED
    assert estimated("mean(<a>) + median(<b>)", np.append(A[1:], 1e4)).doubt == DOMINATED
    assert estimated("max(<a>, 99)").doubt == NEVER_VARIED
    assert estimated("<a> * 0", smooth=False).doubt == NEVER_VARIED
    assert estimated("<a> * 0", A[:100]).exact
    assert estimated("<a> * 0", A[:99]).doubt == TOO_FEW


def test_an_unseen_outcome_widens_the_interval_by_what_it_could_add():
    unseen = stats.binomtest(0, len(A)).proportion_ci(0.99).high
    assert ends(estimated("sign(<a> + 99)")) == pytest.approx((1 - 2 * unseen, 1))


@pytest.mark.parametrize(
    ("low", "high", "status"),
    [
        (1, 2, "pass"),
        (0.9, 1.5, "inconclusive"),
        (1.5, 2.1, "inconclusive"),
        (0, 1, "inconclusive"),
        (2, 3, "inconclusive"),
        (0, 0.99, "fail"),
        (2.01, 3, "fail"),
        (2 + 1e-12, 2 + 1e-12, "pass"),
        (1 - 1e-11, 1 - 1e-11, "fail"),
        (math.nan, math.nan, "fail"),
    ],
)
def test_a_verdict_needs_the_whole_interval(low, high, status):
    assert Allowed(1, 2).verdict(Estimate((low + high) / 2, low, high)) == status


def test_bounds_that_are_strict_doubts_and_rounding():
    assert Allowed(0, strict=True).verdict(Estimate(0, 0, 0)) == "fail"
    assert Allowed(high=0, strict=True).verdict(Estimate(0, 0, 0)) == "fail"
    assert Allowed(0, strict=True).verdict(Estimate(1, 0, 2)) == "inconclusive"
    assert Allowed(high=0, strict=True).verdict(Estimate(-1, -2, 0)) == "inconclusive"
    assert Allowed(0, strict=True).verdict(Estimate(1e-15, 1e-15, 1e-15, 1e-12)) == "fail"
    assert Allowed(0).verdict(Estimate(-1e-15, -1e-15, -1e-15, 1e-12)) == "pass"
    assert Allowed(0).verdict(Estimate(math.inf, math.inf, math.inf)) == "fail"
    assert Allowed(0).verdict(Estimate(1, 0.9, 1.1, doubt="why")) == "inconclusive"


def test_the_looks_rise_to_the_limit():
    assert looks_up_to(20_000) == (200, 400, 800, 1600, 3200, 6400, 9600, 12_800, 19_200, 20_000)
    assert looks_up_to(400) == (200, 400)
    assert looks_up_to(50) == (50,)


def test_a_kink_anywhere_in_the_interval_shows():
    whole = estimated("<a>")
    reach = whole.high - whole.value
    assert estimated(f"mean(<a>) > {whole.value + 0.9 * reach}").high == 1
    assert estimated(f"mean(<a>) > {whole.value + 1.1 * reach}").high == 0


def test_an_interval_with_width_or_doubt_is_not_exact():
    assert not Estimate(1, 0, 2).exact
    assert not Estimate(1, 1, 1, doubt="why").exact

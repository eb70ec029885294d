"""The right least-squares fit, and the conventions on which sound libraries differ."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property
from itertools import combinations

import numpy as np

from fitgate.core.design import Cov, Design
from fitgate.exact import Conventions, ExactLeastSquares, beyond_limit
from fitgate.kinds.r2_mistakes import is_rounding_noise
from fitgate.oracle.conventions import Choice, Words
from fitgate.oracle.mismatch import MOST_DIGITS, Judgement, Mismatch
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import SENSITIVITY_FACTOR, is_close
from fitgate_base.arrays import Flags, Floats

_NEED_RESIDUAL_DF = ("se", "p", "sigma", "ci_low", "ci_high")
_BY_ROW = ("fitted", "residuals")
_ULPS_AT_THE_MEANS = 128
"""Sound normal equations err by up to 15 on well-behaved data."""
_CONVENTIONS = {
    "centred_r2": "R² is centred although there is no intercept",
    "count_zero_weights": "rows of weight zero count as observations",
    "normal_robust": "robust tests use the normal distribution",
    "rmse_per_row": "weighted errors are divided by n",
    "cluster_residual_df": "clustered tests have n − k degrees of freedom",
    "frequency_weights": "whole-number weights count repeated rows",
}
_MSE_OVER_DF = "mse is divided by the residual degrees of freedom"
_TOPICS = {
    **dict.fromkeys(("se", "t", "p", "ci_low", "ci_high", "sigma", "df_resid"), "inference"),
    **dict.fromkeys(("r2", "adj_r2"), "inference"),
    **dict.fromkeys(("rmse", "mae"), "mean errors"),
    # statsmodels tests each robust coefficient with the normal, and all of them together with F.
    **dict.fromkeys(("f", "f_p"), "joint test"),
    "nobs": "rows",
}
"""The quantities that must follow the same conventions as each other."""
_NEAR = 10
"""A value within this many tolerances of a convention's may follow that convention."""


class LeastSquaresReferee(Referee):
    def solve(self, name: str) -> Floats:
        return getattr(self._solution, name) if name in _BY_ROW else self._solution.value(name)

    @property
    def errors(self) -> Mapping[int, str]:
        return self._solution.errors

    def too_costly(self, name: str) -> str | None:
        # The mean absolute error also needs every residual.
        return beyond_limit(self.design.replicate(0), "mae" if name in _BY_ROW else name)

    def other_conventions(self, name: str) -> Iterator[tuple[Collection[str], Floats]]:
        if name == "mse":
            yield [_MSE_OVER_DF], self.right("sigma") ** 2
        for words, other in () if name in _BY_ROW else self._other_solutions.items():
            yield words, other.value(name)
            if name == "mse":
                yield {*words, _MSE_OVER_DF}, other.value("sigma") ** 2

    def choice(self, name: str, got: Floats, among: Collection[str]) -> Choice | None:
        if name not in _TOPICS or self.errors:
            return None
        solutions = {Words(): self._solution, **self._other_solutions}
        rights = {w: each.value(name) for w, each in solutions.items() if w.issubset(among)}
        follows = {
            words: bool(is_close(got, right, _NEAR * self.allowance(name, right)).all())
            for words, right in rights.items()
        }
        # A library may well test with the normal under HC errors, and with t under clusters.
        errors = self.design.cov.rstrip("0123")
        return Choice(name, (_TOPICS[name], errors), follows)

    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        if name in ("r2", "test_r2"):
            return is_rounding_noise(got, self.tolerance)
        no_df_left = self.design.n == len(self.design.terms)
        return np.isfinite(got) & (no_df_left and name in _NEED_RESIDUAL_DF)

    def judge_without_answer(self, values: Values) -> Judgement:
        """With dependent columns, any coefficients that give the right fitted values will do."""
        coef, right = values.get("coef"), self._solution.fitted
        if coef is None or not np.isfinite(coef).all() or not np.isfinite(right).all():
            return Judgement()
        design, tolerance = self.design, self.tolerance
        columns = np.insert(design.X[0], 0, 1.0, axis=1) if design.intercept else design.X[0]
        fitted, size = columns @ coef[0], float(self.scales.y_spread[0])
        rounding = SENSITIVITY_FACTOR * tolerance.epsilon * (np.abs(columns) @ np.abs(coef[0]))
        allowed = np.clip(rounding, tolerance.floor * size, tolerance.ceiling * size)
        excess = np.abs(fitted - right[0]) - allowed
        if design.weights is not None:
            excess[design.weights[0] == 0] = 0
        if (excess <= 0).all():
            return Judgement(digits={"coef": MOST_DIGITS})
        at = int(excess.argmax())
        wrong = Mismatch("coef", 0, float(fitted[at]), float(right[0, at]), size, f"fitted[{at}]")
        return Judgement((wrong,))

    def joint_mismatches(self, values: Values) -> Mapping[int, Mismatch]:
        """The fit must pass through the means.

        Far from the origin, the intercept's own tolerance is so wide that it could miss them.
        """
        if "coef" not in values or not self.design.intercept:
            return {}
        got, right, tolerance = values["coef"], self.right("coef"), self.tolerance
        means = np.insert(self.scales.moments(self.design.X)[1], 0, 1.0, axis=1)
        miss, terms = np.vecdot(means, got - right), np.vecdot(np.abs(means), np.abs(right))
        spread = np.broadcast_to(self.scales.y_spread, miss.shape)
        share = _ULPS_AT_THE_MEANS * tolerance.epsilon + (tolerance.within or 0)
        # An iterative solver's accuracy is relative to the outcome's mean too.
        iterative = (tolerance.rtol or 0) * np.abs(np.vecdot(means, right))
        allowed = tolerance.floor * spread + share * terms + iterative
        wrong = np.isfinite(miss) & (np.abs(miss) > allowed)
        return {
            index: Mismatch(
                "coef",
                0,
                float(got[index, 0]),
                float(got[index, 0] - miss[index]),
                float(spread[index]),
                "coef.Intercept",
                "for these slopes to pass through the means, it must be",
            )
            for index in np.flatnonzero(wrong).tolist()
        }

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        no_df_left = self.design.rows_counted == len(self.design.terms)
        return bool(self.errors) or self.is_constant or no_df_left or self.is_ill_posed("coef")

    def may_refuse(self, names: Collection[str]) -> bool:
        # A perfect fit has no t or F, and working them out may divide by zero.
        return self.has_no_single_answer(names) or bool(self.right("r2")[0] == 1)

    def peculiarities(self, names: Collection[str]) -> Hashable:
        design, terms = self.design, len(self.design.terms)
        few_clusters = design.groups is not None and len(np.unique(design.groups)) <= terms
        if self.errors:
            return self.is_constant, few_clusters
        inferring = any(name not in ("coef", "predictions") for name in names)
        perfect = inferring and not self.right("r2")[0] < 1
        return self.is_constant, few_clusters, design.rows_counted <= terms, perfect

    @cached_property
    def _solution(self) -> ExactLeastSquares:
        return ExactLeastSquares(self.design)

    @cached_property
    def _other_solutions(self) -> dict[Words, ExactLeastSquares]:
        """One for each set of conventions that could make a difference, the smallest first."""
        choices = _open_choices(self.design)
        sets = (c for count in range(len(choices)) for c in combinations(choices, count + 1))
        return {
            Words(_CONVENTIONS[choice] for choice in chosen): self._solution.with_conventions(
                Conventions(**dict.fromkeys(chosen, True))
            )
            for chosen in sets
        }


def _open_choices(design: Design) -> list[str]:
    """The fields of `Conventions` that make a difference on this data."""
    weights = design.weights
    matters = {
        "centred_r2": not design.intercept,
        "count_zero_weights": weights is not None and not weights.all(),
        "normal_robust": design.cov is not Cov.CLASSICAL,
        "rmse_per_row": weights is not None,
        "cluster_residual_df": design.cov is Cov.CLUSTER,
        "frequency_weights": weights is not None and not (weights % 1).any(),
    }
    return [choice for choice, open_ in matters.items() if open_]

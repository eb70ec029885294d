"""The kind knn: the mean outcome of the k nearest rows."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import replace

import numpy as np
lazy from hypothesis.strategies import SearchStrategy

from fitgate.conformance.probe import Group
from fitgate.conformance.probes import select
from fitgate.core.call import Call, Param
from fitgate.core.design import Design
from fitgate.core.kind import Domain, Kind
from fitgate.core.quantities import METRICS, QUANTITIES
from fitgate.exact import metrics as exact_metrics
from fitgate.exact import neighbours as exact
from fitgate.kinds.neighbours.diagnosis import STEPS
from fitgate.kinds.neighbours.laws import LAWS
from fitgate.kinds.neighbours.probes import family
from fitgate.kinds.r2_mistakes import is_rounding_noise
from fitgate.kinds.scores import TEST_SCORES, from_predictions, on_own_rows, scores_on_test
from fitgate.oracle.conventions import Choice, Words
from fitgate.oracle.mistakes import IN_ARITHMETIC
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import SENSITIVITY_FACTOR
from fitgate.regression import neighbours
from fitgate.subjects.builtin import HOME_GROWN
from fitgate.subjects.subject import Answers, Subject
from fitgate_base.arrays import Flags, Floats
lazy from fitgate.kinds.neighbours.examples import designs

K = Param(
    "k",
    default=3,
    values=(1, 2, 3, 4, 5),
    low=1,
    whole=True,
    spellings=("n_neighbors",),
    required=True,
    model_key="Makes the model k-nearest-neighbours. A number, or the name of a param.",
)
_ALL_TIED = "tied neighbours are all averaged"


class _EnoughRows(Domain):
    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        return design.with_params(k=min(design.params["k"], design.n))

    def objection(self, design: Design) -> str | None:
        k = design.params["k"]
        rows = design.n if design.kept is None else design.kept.sum(axis=1).min()
        if not design.predictors:
            return "nearest neighbours need a predictor"
        return f"k is {k}, but there are {rows} rows" if k > rows else None


class _NeighbourReferee(Referee):
    fewest_rows = 1

    def solve(self, name: str) -> Floats:
        design = self.design
        if name == "predictions":
            return _predict(exact.predict, design)
        if name in TEST_SCORES:
            predictions = self.right("predictions")
            return scores_on_test(design, predictions, [name], exact_metrics.score)[name]
        if name == "nobs":
            return np.full(design.size, float(design.n))
        return exact_metrics.score(name, design.y, _predict(exact.predict, on_own_rows(design)))

    def adopt(self, values: Values) -> Collection[str]:
        """Where rows tie, take the subject's choice among them for the right one."""
        if "predictions" not in values:
            return ()
        got, right = values["predictions"], self.right("predictions")
        valid, conventions = self._admissible(got, all_tied=False), []
        # A subject keeps to one way: k of the tied rows, or all of them.
        if not valid.all() and (all_tied := self._admissible(got, all_tied=True)).all():
            valid, conventions = all_tied, [_ALL_TIED]
        self._right = {"predictions": np.where(valid, got, right)}
        return conventions

    def choice(self, name: str, got: Floats, among: Collection[str]) -> Choice | None:
        if name != "predictions":
            return None
        ways = {Words(): False, Words([_ALL_TIED]): True}
        follows = {w: bool(self._admissible(got, all_tied=way).all()) for w, way in ways.items()}
        return Choice(name, "ties", follows)

    def _admissible(self, got: Floats, *, all_tied: bool) -> Flags:
        design, slack = self.design, self.allowance("predictions", self.right("predictions"))
        assert design.X_test is not None
        data = design.X, design.y, design.X_test, int(design.params["k"])
        return exact.admissible(*data, got, slack, all_tied=all_tied)

    def wrong_where_undefined(self, name: str, got: Floats) -> Flags:
        return is_rounding_noise(got, self.tolerance) & (name == "test_r2")

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        return False

    def peculiarities(self, names: Collection[str]) -> Hashable:
        return ()

    def sensitivity(self, name: str) -> Floats:
        # The neighbours stay who they are, so only the rounding of their mean is left.
        rounding = self.tolerance.epsilon * np.abs(self.design.y).max()
        return np.full(self.right(name).shape, SENSITIVITY_FACTOR * rounding)


def _predict(predict: Callable[[Floats, Floats, Floats, int], Floats], design: Design) -> Floats:
    assert design.X_test is not None
    if design.kept is None:
        return predict(design.X, design.y, design.X_test, int(design.params["k"]))
    each = map(replace(design, test_kept=None).replicate, range(design.size))
    return np.concatenate([_predict(predict, one) for one in each])


def _home_grown(kind: Kind, design: Design, wanted: Collection[str]) -> Answers:
    if design.X_test is None:
        return Answers()
    predictions = _predict(neighbours.predict, design)
    return Answers({"predictions": predictions, **scores_on_test(design, predictions, wanted)})


def _derive(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    on_test = [name for name in wanted if QUANTITIES[name].needs_test]
    answers = subject.answer(design, {"predictions", *on_test}) if on_test else Answers()
    missing = [name for name in wanted if name not in answers.values]
    return from_predictions(subject, design, answers, missing)


def _examples() -> SearchStrategy[Design]:
    return designs()


_GROUPS = (Group.ANY, Group.TWO_ARRAYS, Group.PREDICTORS, Group.COLUMNS, Group.ONE_ROW)

KNN = Kind(
    "knn",
    Call(("X", "y", "X_new"), params=(K,)),
    [QUANTITIES[name] for name in ("predictions", *METRICS, "nobs", *TEST_SCORES)],
    _NeighbourReferee,
    probes=(*family.probes, *select(*_GROUPS)),
    laws=LAWS,
    mistakes=IN_ARITHMETIC,
    diagnosis=STEPS,
    domain=_EnoughRows(),
    probed=lambda design: ("predictions",),
    examples=_examples,
    solvers={HOME_GROWN: _home_grown},
    public_function="knn",
    derive=_derive,
)
KINDS = (KNN,)

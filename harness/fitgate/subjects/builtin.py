"""The subjects `fitgate` and `exact`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from fitgate import exact, regression
from fitgate.core.design import Design
from fitgate.core.input_format import PLAIN, InputFormat
from fitgate.core.quantities import QUANTITIES
from fitgate.exact import metrics as exact_metrics
from fitgate.exact import neighbours as exact_neighbours
from fitgate.regression import metrics, neighbours
from fitgate.subjects.subject import Answers, Failure, FailureMode, Kind, Subject
from fitgate_base.arrays import Floats

Score = Callable[[str, Floats, Floats], Floats]


@dataclass(frozen=True)
class Builtin(Subject):
    label: str
    kind: Kind
    solve: Callable[[Design], Any]
    score: Score
    predict: Callable[[Floats, Floats, Floats, int], Floats]

    @property
    def vectorised(self) -> bool:
        return self.label == "fitgate"

    def answer(
        self, design: Design, wanted: Collection[str], input_format: InputFormat = PLAIN
    ) -> Answers:
        if design.predicted is not None:
            return Answers({self.kind: self.score(self.kind, design.y, design.predicted)})
        if design.k is not None:
            if design.X_test is None:
                return Answers()
            predictions = self.predict(design.X, design.y, design.X_test, design.k)
            scores = scores_on_test(design, predictions, wanted, self.score)
            return Answers({"predictions": predictions, **scores})
        solution = self.solve(design)
        values = {name: solution.value(name) for name in wanted}
        if not solution.errors:
            return Answers(values)
        first = min(solution.errors)
        return Answers(
            values, Failure(FailureMode.RAISED, first, f"refused: {solution.errors[first]}")
        )


def home_grown(kind: Kind) -> Builtin:
    return Builtin("fitgate", kind, regression.LeastSquares, metrics.score, neighbours.predict)


def exact_arithmetic(kind: Kind) -> Builtin:
    solve = exact.ExactLeastSquares
    return Builtin("exact", kind, solve, exact_metrics.score, exact_neighbours.predict)


def scores_on_test(
    design: Design, predictions: Floats, wanted: Collection[str], score: Score
) -> dict[str, Floats]:
    """Those of test_r2, test_rmse and test_mae that are wanted."""
    if design.y_test is None:
        return {}
    truth = np.broadcast_to(design.y_test, predictions.shape)
    names = [name for name in wanted if QUANTITIES[name].needs_test and name != "predictions"]
    return {name: score(name.removeprefix("test_"), truth, predictions) for name in names}

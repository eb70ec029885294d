"""The laws of nearest-neighbour regression."""

from dataclasses import replace

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.oracle import laws
from fitgate.oracle.laws import Law, Trial


def _scale_x(kind: Kind, design: Design, amount: float) -> Trial:
    # Scaling one column alone would change who is a neighbour.
    return Trial(design.with_columns(lambda X: X * amount), laws.unchanged)


def _repeated_rows(kind: Kind, design: Design, amount: float) -> Trial:
    trial = laws.REPEATED_ROWS.trial(kind, design, amount)
    return replace(trial, after=trial.after.with_params(k=design.params["k"] * int(amount)))


def _own_neighbour(kind: Kind, design: Design, amount: float) -> Trial:
    after = replace(design, X_test=design.X).with_params(k=1)
    return Trial(after, lambda *_: {"predictions": design.y[0]})


def _all_neighbours(kind: Kind, design: Design, amount: float) -> Trial:
    return Trial(design.with_params(k=design.n), lambda *_: {"predictions": design.y.mean(axis=1)})


LAWS = (
    laws.ROW_ORDER,
    laws.COLUMN_ORDER,
    laws.SHIFT_X,
    laws.SHIFT_Y,
    replace(laws.SCALE_X, trial=_scale_x),
    laws.SCALE_Y,
    replace(laws.REPEATED_ROWS, trial=_repeated_rows, needs="k"),
    Law("own-neighbour", "with k = 1 each row predicts itself", _own_neighbour, needs="k"),
    Law("all-neighbours", "with k = n every prediction is the mean", _all_neighbours, needs="k"),
)

"""Put a model's data to a subject, whichever arrays its kind takes."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from fitgate.core.call import Ability, Data, Returns
from fitgate.core.design import Design
from fitgate.core.quantities import Extent, Quantity
from fitgate.kinds.registry import kind_selected_by
from fitgate.kinds.scores import on_own_rows
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.builtin import HOME_GROWN, Builtin
from fitgate.subjects.subject import Answers, Failure, FailureMode, Subject
from fitgate_base.arrays import Floats

_ROWS_PREDICTED = 10


def scored_fit(subject: Subject, design: Design) -> Subject | None:
    """For a metric: the home-grown fit whose predictions it scores."""
    if subject.kind.call.data is Data.PREDICTIONS and design.predicted is None:
        return Builtin(HOME_GROWN, kind_selected_by(design.params))
    return None


def quantities_of(subject: Subject, design: Design) -> Mapping[str, Quantity]:
    """All that a model with this subject has."""
    fit = scored_fit(subject, design)
    return {**(fit.kind.by_name if fit else {}), **subject.kind.by_name}


def may_return(subject: Subject, design: Design, name: str) -> bool:
    """Whether a subject of this kind can return the quantity at all."""
    kind = subject.kind
    if kind.call.returns is Returns.NAMED:
        return True
    return name in (kind.by_name if kind.call.returns is Returns.FIT else kind.probed_on(design))


def design_for(subject: Subject, design: Design) -> Design:
    """The model's data, in the arrays that the subject's kind is called with."""
    if fit := scored_fit(subject, design):
        fitted = fit.answer(on_own_rows(design), ["predictions"]).values["predictions"]
        arrays = {"y": design.y, "predicted": fitted, "response": design.response}
        # A model's weights are its fit's. They reach only a metric whose code asks for weights.
        weighted = Ability.WEIGHTS in subject.abilities and not subject.is_built_in
    elif subject.kind.call.data is Data.SINGLE and design.predictors:
        x = design.X[:, :, 0]
        arrays = {"y": x.repeat(design.size // len(x), axis=0), "response": design.predictors[0]}
        weighted = True
    else:
        return design
    own = Design(design.X[:1, :, :0], design.y, (), kept=design.kept, params=subject.params)
    return replace(own, weights=design.weights if weighted else None, **arrays)  # type: ignore[arg-type]


def with_rows_to_predict(subject: Subject, design: Design) -> Design:
    """Some training rows stand in where there are no test rows."""
    predicts = any(quantity.extent is Extent.NEW_ROWS for quantity in subject.kind.quantities)
    if not predicts or design.X_test is not None:
        return design
    return replace(design, X_test=design.X[:, :_ROWS_PREDICTED])


def cannot_fit(subject: Subject, design: Design) -> str | None:
    """A metric is not concerned with how the predictions that it scores were fitted."""
    return None if scored_fit(subject, design) else subject.cannot_fit(design)


def answer_fully(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """The subject's answers, and what follows from them."""
    fit = scored_fit(subject, design)
    if fit is None:
        return subject.answer_fully(design_for(subject, design), wanted)
    own = [name for name in wanted if name in subject.kind.by_name]
    others = [name for name in wanted if name not in own and not fit.kind.by_name[name].inferential]
    rest = fit.answer_fully(design, others)
    answers = Answers(failure=rest.failure)
    if own and not rest.failure:
        answers = subject.answer_fully(design_for(subject, design), own)
    return answers.with_derived({name: rest.values[name] for name in others if name in rest.values})


def answer_checked(subject: Subject, design: Design, wanted: Collection[str]) -> Answers:
    """`answer_fully`, unless the data is broken."""
    # The built-in solver notices such data itself, so it need not be looked for first.
    guarded = not (subject.vectorised and subject.kind.call.returns is not Returns.VALUE)
    answers = (guarded and broken_data(design)) or answer_fully(subject, design, wanted)
    return (answers.failure and broken_data(design)) or answers


def broken_data(design: Design) -> Answers | None:
    """A failure for the first replicate whose data is not finite, so that no subject is blamed."""
    arrays = [array for array in design.arrays.values() if array.dtype == float]
    with np.errstate(all="ignore"):
        if all(np.isfinite(array.sum()) for array in arrays):
            return None
    bad = [np.flatnonzero(~np.isfinite(a).all(axis=tuple(range(1, a.ndim)))) for a in arrays]
    first = min((int(found[0]) for found in bad if len(found)), default=None)
    if first is None:
        return None
    message = "the data has a value that is not finite, a negative weight or an unseen level"
    return Answers(failure=Failure(FailureMode.BAD_DATA, first, message))


def scale_of(subject: Subject, design: Design, name: str) -> Floats:
    """The natural scale of one of the model's quantities."""
    fit = scored_fit(subject, design)
    owner = fit if fit and name in fit.kind.by_name else subject
    return owner.kind.referee(owner.kind, design_for(owner, design), Tolerance()).scale(name)

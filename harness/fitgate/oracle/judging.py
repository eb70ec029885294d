"""Compare a subject's values with the referee's, to a tolerance that follows the problem."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from fitgate.oracle.mismatch import Judgement, Mismatch, right_digits
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import is_close, own_size
from fitgate_base.arrays import Flags, Floats


@np.errstate(all="ignore")
def judge(referee: Referee, values: Values) -> Judgement:
    """Stops at the first replicate that has a wrong value."""
    if in_parts := referee.judge_in_parts(values):
        return in_parts
    if wrong_lengths := _misshapen(referee, values):
        return Judgement(wrong_lengths)
    close = {name: _close(referee, name, got, referee.right(name)) for name, got in values.items()}
    digits = {name: _digits(referee, name, values[name], close[name]) for name in values}
    joint = referee.joint_mismatches(values)
    undecided: set[str] = set()
    conventions: set[str] = set()
    for index in range(referee.design.size):
        doubtful = [name for name in values if not close[name][index].all()]
        if not doubtful and index not in referee.errors and index not in joint:
            continue
        own = {name: value[index : index + 1] for name, value in values.items()}
        closer = _look_closer(referee.replicate(index), own, doubtful)
        if mismatches := _with_joint(closer, joint.get(index)):
            return Judgement(mismatches, index)
        undecided |= closer.undecided
        conventions |= closer.conventions
        for name, found in closer.digits.items():
            digits[name] = np.fmin(digits[name], found)
    judged = {name: float(found) for name, found in digits.items() if not np.isnan(found)}
    return Judgement((), 0, judged, frozenset(undecided), frozenset(conventions))


def worst(referee: Referee, name: str, got: Floats, right: Floats, wrong: Flags) -> Mismatch:
    """For one replicate: the number to show, among the `wrong` ones of a quantity."""
    quantity, design = referee.kind.by_name[name], referee.design
    size = own_size(quantity.unit, right, np.fmax(np.abs(right), referee.scale(name)))
    error = np.nan_to_num(np.abs(got - right) / size, nan=np.finfo(float).max)
    # The intercept is wrong whenever a slope is, and tells the reader less.
    if quantity.per_term and design.intercept and wrong[0, 1:].any():
        error[0, 0] = -1
    at = int(np.where(wrong, error, -np.inf).argmax())
    position = at if got.ndim == 2 else None
    got_one, right_one, size_one = (float(array.flat[at]) for array in (got, right, size))
    label = quantity.label(position, design)
    return Mismatch(name, position, got_one, right_one, size_one, label, referee.authority)


def _misshapen(referee: Referee, values: Values) -> tuple[Mismatch, ...]:
    """Quantities whose length only the right answer tells, and that have another."""
    lengths = {name: (got[0].size, referee.right(name)[0].size) for name, got in values.items()}
    return tuple(
        Mismatch(name, None, got, right, right, f"the length of {name}", referee.authority)
        for name, (got, right) in lengths.items()
        if got != right and not np.isnan(referee.right(name)[0]).all()
    )


def _with_joint(closer: Judgement, joint: Mismatch | None) -> tuple[Mismatch, ...]:
    if joint is None or any(joint.name == mismatch.name for mismatch in closer.mismatches):
        return closer.mismatches
    return joint, *closer.mismatches


def _look_closer(referee: Referee, values: Values, doubtful: Collection[str]) -> Judgement:
    """Judge those values of one replicate that are not plainly right."""
    if referee.errors:
        return referee.judge_without_answer(values)
    conventions = set(referee.adopt(values))
    mismatches, digits, undecided = [], {}, set()
    for name in doubtful:
        got = values[name]
        found = _nearest(referee, name, got)
        if found.wrong.any():
            mismatches.append(worst(referee, name, got, found.right, found.wrong))
        elif found.unsure.any():
            undecided.add(name)
        else:
            digits[name] = _digits(referee, name, got, np.isfinite(found.right), found.right)
            conventions.update(found.conventions)
    return Judgement(tuple(mismatches), 0, digits, frozenset(undecided), frozenset(conventions))


class _Comparison(NamedTuple):
    wrong: Flags
    unsure: Flags
    """Off, on data too ill-conditioned to say whether rightly."""
    right: Floats
    conventions: Collection[str]


def _nearest(referee: Referee, name: str, got: Floats) -> _Comparison:
    """The comparison under the conventions that suit the subject best."""
    tried = []
    for conventions, right in _accepted(referee, name):
        if _close(referee, name, got, right).all():
            none = np.zeros(got.shape, bool)
            return _Comparison(none, none, right, conventions)
        tried.append((conventions, right))
    compared = (_Comparison(*_against(referee, name, got, r), r, words) for words, r in tried)
    return min(compared, key=lambda found: (found.wrong.any(), found.unsure.any()))


def _accepted(referee: Referee, name: str) -> Iterator[tuple[Collection[str], Floats]]:
    yield (), referee.right(name)
    yield from referee.other_conventions(name)


def _against(referee: Referee, name: str, got: Floats, right: Floats) -> tuple[Flags, Flags]:
    """Which values are wrong and which cannot be told, given the problem's sensitivity."""
    undefined = np.isnan(right)
    made_up = undefined & referee.wrong_where_undefined(name, got)
    off = ~_close(referee, name, got, right) & ~undefined
    if not off.any():
        return made_up, off
    reach, size = referee.sensitivity(name), referee.size(name)
    vague = ~(reach <= referee.tolerance_for(name).ceiling * size) | np.isinf(size)
    # Once rounding could do as much as the value's own size, no answer is provably wrong.
    hopeless = vague & (~(reach < size) | ~np.isfinite(got))
    if np.isinf(right).any() and np.isfinite(reach).all():
        hopeless[...] = False
    within = np.abs(got - right) <= reach
    return made_up | (off & ~within & ~hopeless), off & vague


def _close(referee: Referee, name: str, got: Floats, right: Floats) -> Flags:
    return is_close(got, right, referee.allowance(name, right))


def _digits(
    referee: Referee, name: str, got: Floats, where: Flags, right: Floats | None = None
) -> float:
    """The fewest right digits among the defined values; NaN if there are none."""
    right = referee.right(name) if right is None else right
    digits = right_digits(got, right, referee.size(name))[where & ~np.isnan(right)]
    return float(digits.min()) if digits.size else np.nan

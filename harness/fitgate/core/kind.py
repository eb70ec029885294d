"""A kind of function: everything that fitgate knows about, say, least squares or R²."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from pickle import loads
from typing import TYPE_CHECKING, Any

import numpy as np

from fitgate.core.call import Call, Data
from fitgate.core.design import Design
from fitgate.core.quantities import Quantity
from fitgate_base.process.pickling import dumps_as_it_is

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

    from fitgate.conformance.probe import Probe
    from fitgate.oracle.diagnosis import Step
    from fitgate.oracle.laws import Law
    from fitgate.oracle.mistakes import Mistake
    from fitgate.oracle.referee import Referee
    from fitgate.oracle.tolerance import Tolerance
    from fitgate.subjects.builtin import Solver
    from fitgate.subjects.subject import Answers, Subject


class Domain:
    """The data that is valid for a kind. This one allows any real numbers."""

    def convert(self, design: Design, rng: np.random.Generator) -> Design:
        """Valid data of the same shape, from well-behaved real numbers."""
        return design

    def objection(self, design: Design) -> str | None:
        """Why the data is not valid, if it is not."""
        return None

    def contains(self, design: Design) -> bool:
        """Probes, laws and shrinking pass over a data set that is not valid."""
        return self.objection(design) is None


@dataclass(frozen=True, eq=False, repr=False)
class Kind:
    """How a kind of function is called, what is right, and how to look for its faults.

    Only the first four fields are needed to compare a subject with the right answer.
    """

    name: str
    call: Call
    quantities: Sequence[Quantity]
    """What can be asked of a subject. Every subject returns the first."""
    referee: "Callable[[Kind, Design, Tolerance], Referee]"
    """A subclass of `Referee` that works out the right answers."""
    probes: "Sequence[Probe]" = ()
    laws: "Sequence[Law]" = ()
    mistakes: "Sequence[Mistake]" = ()
    """Wrong formulas to recognise, the most particular first."""
    diagnosis: "Sequence[Step]" = ()
    """The experiments that look for a failure's cause, in place of the usual ones."""
    domain: Domain = field(default_factory=Domain)
    probed: Callable[[Design], Sequence[str]] | None = None
    """The quantities that probes judge on one data set, if not all of them."""
    examples: "Callable[[], SearchStrategy[Design]] | None" = None
    """Small data for the laws, in place of the usual for this call."""
    solvers: "Mapping[str, Solver]" = field(default_factory=dict)
    """The built-in subjects `fitgate` and `statsmodels`, where there are such."""
    public_function: str | None = None
    """What `fitgate check fitgate` checks, so that it meets the code as its users do."""
    derive: "Callable[[Subject, Design, Collection[str]], Answers] | None" = None
    """Asks a subject, and works out from its answers the quantities that it did not return."""
    special_case_of: str | None = None
    """The kind whose models `--subject` may stand in for, where their data suits this one."""
    address: str | None = None
    """For a user's kind: the `file.py:name` by which a counterexample finds it again."""
    base: "Kind | None" = None
    """Set if this kind is another's answer for each window or each output. Its referee then
    deals with missing values, since a gap concerns only some of the answers."""

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Kind {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A kind holds lambdas and a user's own classes, which plain pickling refuses.
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        parts = {part.name: getattr(self, part.name) for part in fields(self)}
        return dumps_as_it_is(parts, with_local_modules=self.address is not None)

    @cached_property
    def by_name(self) -> Mapping[str, Quantity]:
        return {quantity.name: quantity for quantity in self.quantities}

    @property
    def main(self) -> str:
        """The one quantity that every subject of this kind returns."""
        return self.quantities[0].name

    @property
    def defaults(self) -> dict[str, float]:
        return {param.name: param.default for param in self.call.params}

    def probed_on(self, design: Design) -> Sequence[str]:
        return self.probed(design) if self.probed else tuple(self.by_name)

    def suits(self, design: Design) -> bool:
        """Whether `design` has the arrays that a subject of this kind is called with."""
        data, columns = self.call.data, len(design.predictors)
        if (data is Data.PREDICTIONS) != (design.predicted is not None):
            return False
        if any(param.name not in design.params for param in self.call.required):
            return False
        return columns == {Data.PAIR: 1, Data.SINGLE: 0}.get(data, columns)


@lru_cache(maxsize=64)
def _unpickled(content: bytes) -> Kind:
    return Kind(**loads(content))

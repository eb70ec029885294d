"""Watch two subjects give the same values, with no referee."""

from dataclasses import asdict, dataclass

import numpy as np

from fitgate.core.design import Design
from fitgate.exact import beyond_limit
from fitgate.oracle.counterexample import counterexample, preview, save_design
from fitgate.oracle.mismatch import MOST_DIGITS, Mismatch
from fitgate.oracle.pictures import scatter
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.scales import Scales
from fitgate.oracle.tolerance import ROUNDING, Tolerance
from fitgate.simulation.checks.agreement import Agreement
from fitgate.simulation.checks.batch import Batch, Needs, broken_data, not_returned
from fitgate.simulation.checks.tally import Stop
from fitgate.subjects.derived import question_for
from fitgate.subjects.subject import Subject
from fitgate_base.arrays import Floats
from fitgate_reports.results.records import Comparison, Counterexample, Status


@dataclass(frozen=True)
class Paired:
    model: str
    subject: Subject
    other: Subject
    names: tuple[str, ...]
    tolerance: Tolerance
    remark: str = ""

    @property
    def standard(self) -> str:
        return f"the same as {self.other.label}"

    @property
    def needs(self) -> Needs:
        return {self.model: frozenset()}

    @np.errstate(all="ignore")
    def observe(self, batch: Batch) -> Agreement | Stop:
        design = batch.designs[self.model]
        if reason := self.subject.cannot_fit(design) or self.other.cannot_fit(design):
            return Stop(Status.SKIP, reason)
        broken = broken_data(design)
        design = design if broken else question_for(self.subject, design)
        both = []
        for subject in (self.subject, self.other):
            answers = broken or subject.answer(design, self.names)
            if failure := answers.failure:
                return batch.failed(subject, failure, self._save(design, failure.replicate), design)
            both.append({name: v for name, v in answers.values.items() if name in self.names})
        return self._compare(batch, design, *both)

    def _compare(
        self, batch: Batch, design: Design, own: Values, theirs: Values
    ) -> Agreement | Stop:
        errors = {name: self._errors(name, own, theirs, design) for name in own if name in theirs}
        referee, vague = Referee(design, self.tolerance), set()
        for index in range(design.size):
            for name, (error, bad) in errors.items():
                if not bad[index].any():
                    continue
                reach, unsure = self._reach(name, referee.replicate(index))
                gap = np.abs(own[name][index] - theirs[name][index])
                if not np.all(~bad[index] | (gap <= reach) | np.isinf(reach)):
                    return self._differ(batch, design, name, index, bad, own, theirs)
                if unsure:
                    vague.add(name)
                    error[index] = np.nan
        defined = {name: error[~np.isnan(error)] for name, (error, _) in errors.items()}
        digits = {n: min(-np.log10(e.max()), MOST_DIGITS) for n, e in defined.items() if e.size}
        obstacles = {
            name: not_returned(self.other, [name], design.cov) for name in own if name not in theirs
        }
        remarks = (self.remark,) if self.remark else ()
        return Agreement(
            digits, frozenset(own), frozenset(vague), obstacles=obstacles, remarks=remarks
        )

    def _reach(self, name: str, referee: Referee) -> tuple[Floats | float, bool]:
        """How far apart rounding could put two right values, and whether that judges nothing."""
        design = referee.design
        too_costly = design.is_least_squares and beyond_limit(design, name)
        if self.tolerance.rtol or too_costly or referee.unanswerable:
            return 0.0, False
        reach, size = 2 * referee.sensitivity(name)[0], referee.size(name)[0]
        return np.where(reach < size, reach, np.inf), referee.is_ill_posed(name)

    def _errors(
        self, name: str, own: Values, theirs: Values, design: Design
    ) -> tuple[Floats, Floats]:
        """Relative differences (NaN where both are undefined), and which are too large."""
        got, want, scale = own[name], theirs[name], Scales(design).of(name)
        allowed = self.tolerance.allowance(name, want, scale)
        if self.tolerance.rtol:
            allowed = self.tolerance.rtol * np.abs(want) + ROUNDING * scale
        gap = np.where(got == want, 0.0, np.abs(got - want))
        same = (got == want) | (np.isnan(got) & np.isnan(want))
        error = np.where(gap == 0, 0.0, gap / np.fmax(np.abs(want), scale))
        return error, ~(same | (np.isfinite(gap) & (gap <= allowed)))

    def _differ(
        self,
        batch: Batch,
        design: Design,
        name: str,
        index: int,
        bad: Floats,
        own: Values,
        theirs: Values,
    ) -> Stop:
        at = int(np.flatnonzero(bad[index])[-1])
        got, want = (float(np.ravel(values[name][index])[at]) for values in (own, theirs))
        mismatch = Mismatch(name, at if bad.ndim == 2 else None, got, want, abs(want))
        message = mismatch.describe(design, f"{self.other.label} gives")
        parties = {"subject": own, self.other.label: theirs}
        lines = {who: values["coef"][index] for who, values in parties.items() if "coef" in values}
        return batch.stop(
            index,
            f"{message}; {self.remark}" if self.remark else message,
            value=got,
            comparisons=(
                Comparison(mismatch.label(design), {"subject": got, self.other.label: want}),
            ),
            evidence=scatter(design.replicate(index), lines),
            counterexample=self._save(design, index),
        )

    def _save(self, design: Design, index: int) -> Counterexample:
        one = design.replicate(index)
        return counterexample(
            "pair",
            preview(one),
            subject=self.subject.record(),
            other=self.other.record(),
            quantities=self.names,
            tolerance=asdict(self.tolerance),
            data=save_design(one),
        )

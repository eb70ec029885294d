"""`performance: TERM`: the usual table of a simulation study, with Monte Carlo errors.

The measures and their errors are those of Morris, White and Crowther (2019), "Using simulation
studies to evaluate statistical methods", Statistics in Medicine 38.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from fitgate.simulation.checks.batch import Batch, Needs, needs_of
from fitgate.simulation.checks.check import Label, Outcome, Watch
from fitgate.simulation.checks.measure import Measure
from fitgate.simulation.checks.show import Display
from fitgate.simulation.checks.tally import Stop
from fitgate.simulation.intervals.sample import Sample
from fitgate.simulation.scenario.study import PreparedCell, Study
from fitgate.simulation.scenario.vocabulary import NO_MODEL, Vocabulary, written
from fitgate.subjects.estimators.results import VALUE
from fitgate_base.errors import InputError
from fitgate_base.expressions.expression import Expression

_FORMULAS = {
    "bias": "mean({coef} - {truth})",
    "empirical_se": "sd({coef})",
    "model_se": "sqrt(mean({se}^2))",
    "rmse": "sqrt(mean(({coef} - {truth})^2))",
    "coverage": "mean({covers})",
    "rejection": "mean({p} < 0.05)",
}


def performance_claims(term: str, study: Study, prepared: PreparedCell) -> Iterator[Display]:
    """One for each model that has the term."""
    cell, vocabulary = prepared.cell, prepared.vocabulary
    models = _models_with(term, vocabulary)
    for model in models:
        optional = len(models) > 1 and model in vocabulary.estimators
        observer = _Measures(dict(_measures(model, term, vocabulary)), optional)
        reads = {k: node for each in observer.measures.values() for k, node in each.reads.items()}
        title = f"show performance of {term}" + (f" ({model})" if model else "")
        label = Label(study.name, "show", title, cell.values)
        looks = Display.looks_for(study, cell, observer.measures["bias"])
        watches = (Watch(cell, observer, reads),)
        yield _Performance(label, watches, looks, study.scenario.error_rate, model, term, observer)


def _models_with(term: str, vocabulary: Vocabulary) -> list[str]:
    found, reasons = [], []
    for model in vocabulary.models:
        try:
            vocabulary.settle(Expression.parse(written(model, "coef", term)).root)
            found.append(model)
        except InputError as error:
            reasons.append(error.message)
    if not found:
        raise InputError(f"performance: {reasons[0] if reasons else NO_MODEL}")
    if not (vocabulary.varies or vocabulary.may_draw):
        raise InputError("performance runs across replicates, and this data has no random draw")
    return found


def _measures(model: str, term: str, vocabulary: Vocabulary) -> Iterator[tuple[str, Measure]]:
    names = {name: written(model, name, term) for name in ("coef", "se", "p", "covers")}
    if term == VALUE and model in vocabulary.estimators:
        names["coef"] = written(model, VALUE)
    for label, formula in _FORMULAS.items():
        text = formula.format(truth=written("", "true_coef", term), **names)
        try:
            yield label, Measure.of(Expression.parse(text), vocabulary)
        except InputError:
            # A kind such as ridge has no standard errors, but its bias can still be shown.
            if label == "bias":
                raise


@dataclass(frozen=True)
class Samples:
    by_label: Mapping[str, Sample]

    def merge(self, later: Self) -> Samples:
        both = [label for label in self.by_label if label in later.by_label]
        return Samples({label: self.by_label[label].merge(later.by_label[label]) for label in both})


@dataclass(frozen=True)
class _Measures:
    measures: Mapping[str, Measure]
    optional: bool
    """It is one of several models, and only calling it tells whether it has the term."""

    @cached_property
    def needs(self) -> Needs:
        return needs_of([name for measure in self.measures.values() for name in measure.names])

    def observe(self, batch: Batch) -> Samples | Stop:
        """Leaves out the measures that need what the subject does not give, such as `se`."""
        samples = {}
        for label, measure in self.measures.items():
            required = label == "bias" and not (self.optional and _answered(measure, batch))
            if not required and not all(map(batch.gives, measure.names)):
                continue
            if isinstance(found := measure.observe(batch), Stop):
                return found
            samples[label] = found
        return Samples(samples)


def _answered(measure: Measure, batch: Batch) -> bool:
    return not any(batch.answers(model).failure for model in measure.needs)


@dataclass(eq=False)
class _Performance(Display):
    model: str
    term: str
    observer: _Measures

    def decide(self, tallies: Sequence[Samples], look: int) -> Outcome | None:
        if (bias := tallies[0].by_label.get("bias")) is None:
            return []
        if look < self.looks[-1] and not bias.final:
            return None
        figures = []
        for label, sample in tallies[0].by_label.items():
            figure = self.figure(self.observer.measures[label], sample)
            if label == "empirical_se" and (used := sample.parts[0].size) > 1:
                figure = replace(figure, mcse=figure.value / math.sqrt(2 * (used - 1)))
            name = f"{self.model}.{label}" if self.model else label
            figures.append(replace(figure, expression=name))
        figures += bias.seen.figures(self.label.cell, self.error_rate)
        return [replace(figure, performance=self.term) for figure in figures]

"""Search for a simple relation between a subject's wrong values and the right ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from fitgate.oracle.case import Evaluation
from fitgate.oracle.fresh import LONG, Fresh
from fitgate.oracle.relations import changed_data, equalities, products
from fitgate.oracle.relations.sample import Part, Relation, Sample

__all__ = ["Relation", "find_relation"]

_FEWEST_SAMPLES = 3
_SEARCHES = (
    equalities.constant,
    equalities.confidence_level,
    products.of_the_right_value,
    equalities.rearranged,
    equalities.another_statistic,
    changed_data.right_for_other_data,
    products.of_any_statistics,
    equalities.straight_line,
    equalities.shifted_statistic,
)
"""The relations that are easiest to understand come first."""


@np.errstate(all="ignore")
def find_relation(failed: Evaluation, fresh: Fresh) -> Relation | None:
    """One that is found on the fresh data, and holds on the data of `failed` too."""
    original = Sample(failed)
    samples = [sample for sample in map(Sample, fresh.failures) if sample.is_comparable]
    if len(samples) < _FEWEST_SAMPLES or not original.is_comparable:
        return None
    if original.design.n <= LONG:
        samples.append(original)
    parts = list(_parts(samples))
    found = (each for search in _SEARCHES for part in parts for each in search(samples, part))
    holding = (
        each for each in found if all(map(each.holds_for, dict.fromkeys([*samples, original])))
    )
    return next(holding, None)


def _parts(samples: Sequence[Sample]) -> Iterator[Part]:
    """A wrong slope spoils the intercept in a way of its own, so each is also tried alone."""
    first = samples[0]
    yield Part(first.name, lambda sample: np.ones(sample.got.shape, bool))
    if first.quantity.per_term and first.design.intercept:
        if not any(sample.is_wrong[1:].any() for sample in samples):
            words = "the intercept" if first.name == "coef" else f"the intercept's {first.name}"
            yield Part(words, lambda sample: np.arange(sample.got.size) == 0)
            return
        words = "each slope" if first.name == "coef" else f"each slope's {first.name}"
        if all(sample.got.size == 2 for sample in samples):
            words = words.replace("each", "the")
        yield Part(words, lambda sample: np.arange(sample.got.size) > 0)
    if not all(sample.is_wrong[1:].all() for sample in samples):
        yield Part(f"each wrong number in {first.name}", lambda sample: sample.is_wrong)

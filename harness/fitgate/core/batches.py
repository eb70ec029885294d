"""How the rows are shared out among the calls to a streaming class."""

from collections.abc import Sequence
from itertools import accumulate, pairwise


def scaled_sizes(parts: Sequence[int], n: int) -> list[int]:
    """Sizes in the proportions of `parts` that add up to `n`, so that any rows can be split alike.

    An empty part stays empty. Any other keeps a row, or is left out once there are too few.

    >>> scaled_sizes([0, 2, 10], 12), scaled_sizes([0, 2, 10], 3), scaled_sizes([0, 2, 10], 1)
    ([0, 2, 10], [0, 1, 2], [0, 1])
    """
    filled = [at for at, size in enumerate(parts) if size]
    kept = [size for at, size in enumerate(parts) if at not in filled[n:]]
    spare = [max(size - 1, 0) for size in kept]
    if not any(spare):
        spare = kept
    left = n - len(filled[:n])
    ends = [0, *(total * left // sum(spare) for total in accumulate(spare))]
    extra = (stop - start for start, stop in pairwise(ends))
    return [more + 1 if size else 0 for size, more in zip(kept, extra, strict=True)]


def slices(sizes: Sequence[int]) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]

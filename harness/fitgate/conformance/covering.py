"""Covering arrays: few combinations of settings in which every pair of settings still meets."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import combinations, product


def covering_array[T: Hashable](
    factors: Sequence[Sequence[T]],
    strength: int,
    compatible: Callable[[T, T], bool],
    covered: Collection[T] = (),
) -> Iterator[list[T]]:
    """Rows with one value of each factor, in which every `strength` compatible values meet.

    No two factors share a value, and the first value of each is compatible with all others. The
    rows are chosen greedily, so there may be a few more than the fewest possible. The values
    in `covered` need not appear.

    >>> ["".join(row) for row in covering_array(["aA", "bB", "cC"], 2, lambda a, b: True)]
    ['abc', 'aBC', 'AbC', 'ABc']
    """
    wanted = [[value for value in factor if value not in covered] for factor in factors]
    groups = (g for some in combinations(wanted, strength) for g in product(*some))
    # A dict, to keep the order and so the rows the same in every process.
    left = {frozenset(g): g for g in groups if all(compatible(*p) for p in combinations(g, 2))}

    def newly_covered(value: T, row: list[T]) -> int:
        return sum(frozenset((value, *rest)) in left for rest in combinations(row, strength - 1))

    while left:
        row = list(next(iter(left.values())))
        for factor in factors:
            if not any(value in row for value in factor):
                allowed = (v for v in factor if all(compatible(v, other) for other in row))
                row.append(max(allowed, key=lambda value: newly_covered(value, row)))
        for group in combinations(row, strength):
            left.pop(frozenset(group), None)
        yield [value for factor in factors for value in factor if value in row]

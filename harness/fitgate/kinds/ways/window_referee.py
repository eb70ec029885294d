"""The right answer for each trailing window, from the referee of the base kind."""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from fitgate.core.design import Design
from fitgate.core.kind import Kind
from fitgate.core.quantities import Extent
from fitgate.core.windows import WINDOW, count_windows, cut, filled, rows_with_gaps, window_of
from fitgate.kinds.ways import window_sampling
from fitgate.kinds.ways.lifting import base_of
from fitgate.oracle.case import Case, Evaluation
from fitgate.oracle.judging import judge
from fitgate.oracle.mismatch import Judgement, Mismatch, combined, wrong_length
from fitgate.oracle.referee import Referee, Values
from fitgate.oracle.tolerance import Tolerance
from fitgate.subjects.subject import Answers
from fitgate_base.arrays import Flags, Floats, Ints


class WindowReferee(Referee):
    """A quantity is one flat array, window after window.

    On a long series only some windows are solved. The others, and those with gaps, are NaN.
    """

    fewest_rows = 1

    def __init__(self, kind: Kind, design: Design, tolerance: Tolerance) -> None:
        super().__init__(kind, design, tolerance)
        self.base, self.window, self.count = base_of(kind), window_of(design), count_windows(design)
        self._blocks: dict[bytes, Referee] = {}
        self._scales: dict[str, Floats] = {}
        self._found_wrong: list[int] = []

    def solve(self, name: str) -> Floats:
        def solved(one: WindowReferee) -> Floats:
            right = one._flat(name, one._sample, lambda block: block.right(name))
            if not one._found_wrong:
                return right
            wrong = np.array(one._found_wrong, np.intp)
            return np.fmax(right, one._flat(name, wrong, lambda block: block.right(name)))

        return np.concatenate([solved(one) for one in self._each_replicate])

    @property
    def errors(self) -> Mapping[int, str]:
        too_short = f"there are fewer rows than the window of {self.window}"
        return {} if self.count else dict.fromkeys(range(self.design.size), too_short)

    def too_costly(self, name: str) -> str | None:
        return self.replicate(0)._first_window.too_costly(name) if self.count else None

    def scale(self, name: str) -> Floats:
        if name not in self._scales:
            each = (o._flat(name, o._clean, lambda b: b.scale(name)) for o in self._each_replicate)
            self._scales[name] = np.concatenate(list(each))
        return self._scales[name]

    def tolerance_for(self, name: str) -> Tolerance:
        return self.replicate(0)._first_window.tolerance_for(name) if self.count else self.tolerance

    def sensitivity(self, name: str) -> Floats:
        def of_each(block: Referee) -> Floats:
            windows = map(block.replicate, range(block.design.size))
            return np.concatenate([window.sensitivity(name) for window in windows])

        return self._flat(name, self._clean, of_each)

    def has_no_single_answer(self, names: Collection[str]) -> bool:
        return not self.count or any(each.has_no_single_answer(names) for each in self._windows)

    def may_refuse(self, names: Collection[str]) -> bool:
        unusual = not self.count or bool(self.has_gap.any())
        return unusual or any(each.may_refuse(names) for each in self._windows)

    def peculiarities(self, names: Collection[str]) -> Hashable:
        found = [bool(self.has_gap.any()), self.window <= len(self.design.terms)]
        if not self._sample.size:
            return (*found, False, False)
        block = self._block(self._sample)
        undefined = bool(block.errors) or np.isnan(block.right(self.kind.main)).any()
        return (*found, bool(undefined), bool((np.ptp(block.design.y, axis=1) == 0).any()))

    def judge_in_parts(self, values: Values) -> Judgement:
        if wrong := self.wrong_lengths(values):
            return Judgement(wrong)
        return combined(
            replace(one._judge_series({n: v[[i]] for n, v in values.items()}), replicate=i)
            for i, one in enumerate(self._each_replicate)
            if self.count and values
        )

    def wrong_lengths(self, values: Values) -> tuple[Mismatch, ...]:
        lengths = ((n, got[0].size, self.right(n)[0].size) for n, got in values.items())
        return tuple(
            wrong_length(name, got, right)
            for name, got, right in lengths
            if got != right and self.count and not self._may_have_any_width(name, got)
        )

    def judge_window(self, values: Values, start: int) -> Judgement:
        """For one replicate."""
        design = cut(self.design, np.array([start]), self.window)
        case = Case(self.base, design, tuple(values), self.tolerance)
        if rows_with_gaps(design).all() or not case.is_valid:
            return Judgement()
        judgement = Evaluation(case, Answers(self.of_windows(values, [start]))).judgement
        return self._placed(judgement, start)

    def of_windows(self, values: Values, starts: Ints | list[int]) -> Values:
        """For one replicate: some windows' values, as the base kind's referee takes a block's."""
        rows = {name: value.reshape(self.count, -1)[starts] for name, value in values.items()}
        by_name = self.base.by_name
        return {n: v[:, 0] if by_name[n].extent is Extent.ONE else v for n, v in rows.items()}

    def start_of(self, wrong: Mismatch) -> int:
        """For one replicate: the first row of the window that holds a wrong number."""
        return (wrong.position or 0) // self._width(wrong.name)

    def simpler(self, wrong: Mismatch | None, free: Collection[str]) -> Iterator[Design]:
        design, window = self.design, self.window
        start, rows = self.start_of(wrong) if wrong else 0, np.arange(design.n)
        stop = start + window
        for first in dict.fromkeys((start, max(start - 1, 0), 0, start // 2)):
            if stop - first < design.n:
                yield design.rows(rows[first:stop])
        for less in dict.fromkeys((window // 2, 1) if WINDOW.name in free and window > 1 else ()):
            narrower = design.with_params(window=window - less)
            yield narrower.rows(np.delete(rows, slice(stop - less, stop)))
            yield narrower.rows(np.delete(rows, slice(start, start + less)))
            yield narrower

    @cached_property
    def has_gap(self) -> Flags:
        """For one replicate: by window."""
        gaps_before = np.append(0, np.cumsum(rows_with_gaps(self.design)))
        return np.asarray(gaps_before[self.window :] > gaps_before[: self.count])

    def _may_have_any_width(self, name: str, length: int) -> bool:
        """Only a right answer can tell an array's length, and no window has one."""
        is_array = self.base.by_name[name].extent is Extent.ANY
        return is_array and not length % self.count and bool(np.isnan(self.right(name)).all())

    def _judge_series(self, values: Values) -> Judgement:
        """The windows that hold a gap come last, so that one spoilt by a distant gap is shown."""
        return combined(self._judgements(values))

    def _judgements(self, values: Values) -> Iterator[Judgement]:
        yield self._judge_block(values, self._sample)
        if (others := np.setdiff1d(self._clean, self._sample, assume_unique=True)).size:
            got = self.of_windows(values, others)
            suspects = window_sampling.suspects(self.base, self.design, others, got, self.tolerance)
            yield self._judge_block(values, suspects)
        for start in window_sampling.sample(np.flatnonzero(self.has_gap), self.window, self.base):
            yield self.judge_window(values, int(start))

    def _judge_block(self, values: Values, starts: Ints) -> Judgement:
        if not starts.size:
            return Judgement()
        judgement = judge(self._block(starts), self.of_windows(values, starts))
        start = int(starts[judgement.replicate])
        if judgement.mismatches and start not in self._sample:
            # A counterexample must hold the right answer of the window that it is about.
            self._found_wrong.append(start)
            self._right.clear()
        return self._placed(judgement, start)

    def _placed(self, judgement: Judgement, start: int) -> Judgement:
        """A judgement of one window, with its mismatches saying where in the series they are."""
        rows = f"rows {start + 1:,} to {start + self.window:,}"

        def placed(wrong: Mismatch) -> Mismatch:
            return replace(
                wrong,
                position=start * self._width(wrong.name) + (wrong.position or 0),
                label=f"{wrong.label} of {rows if self.window > 1 else f'row {start + 1:,}'}",
                authority="the complete rows give" if self.has_gap[start] else wrong.authority,
            )

        return replace(judgement, mismatches=tuple(map(placed, judgement.mismatches)))

    def _flat(self, name: str, starts: Ints, of_block: Callable[[Referee], Floats]) -> Floats:
        """For one replicate: what `of_block` gives for these windows, and NaN for the others."""
        rows = np.full((self.count, self._width(name)), np.nan)
        chunks = list(window_sampling.chunks(starts, self.window))
        for some in chunks:
            # A referee that is kept holds its windows, so many of them are not kept.
            found = of_block(self._block(some) if len(chunks) == 1 else self._referee_of(some))
            rows[some] = found.reshape(len(found), -1)
        return rows.reshape(1, -1)

    def _width(self, name: str) -> int:
        """How many numbers each window has."""
        if (shape := self.base.by_name[name].shape(self.design)) is not None or not self.count:
            return int(np.prod(shape or ()))
        solved = self._block(self._sample) if self._sample.size else self._first_window
        return int(solved.right(name)[0].size)

    def _block(self, starts: Ints) -> Referee:
        if (key := starts.tobytes()) not in self._blocks:
            self._blocks[key] = self._referee_of(starts)
        return self._blocks[key]

    def _referee_of(self, starts: Ints) -> Referee:
        return self.base.referee(self.base, cut(self.design, starts, self.window), self.tolerance)

    @cached_property
    def _first_window(self) -> Referee:
        first = cut(filled(self.design), np.zeros(1, np.intp), self.window)
        return self.base.referee(self.base, first, self.tolerance)

    @cached_property
    def _clean(self) -> Ints:
        return np.flatnonzero(~self.has_gap)

    @cached_property
    def _sample(self) -> Ints:
        return window_sampling.sample(self._clean, self.window, self.base)

    @property
    def _windows(self) -> Iterator[Referee]:
        return (self._block(self._sample).replicate(i) for i in range(len(self._sample)))

    @property
    def _each_replicate(self) -> Iterator[WindowReferee]:
        return map(self.replicate, range(self.design.size))

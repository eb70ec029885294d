"""Spare a slow subject the sizes that would take it too long."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

_MOST_CPU_SECONDS = 1.5
_SHARE_OF_TIMEOUT = 1 / 3
_TOO_QUICK_TO_TELL = 0.03


@dataclass
class Pace:
    """It goes by CPU time, since a busy machine must not spare a subject the size that it fails.

    The wall clock only keeps a call from running into the timeout.
    """

    timeout: float
    sizes: list[float] = field(default_factory=list)
    _cpu: list[float] = field(default_factory=list)
    _wall: list[float] = field(default_factory=list)

    def record(self, size: float, cpu_seconds: float, wall_seconds: float) -> None:
        """The times are those of the slowest call at this size."""
        self.sizes.append(size)
        self._cpu.append(cpu_seconds)
        self._wall.append(wall_seconds)

    def allows(self, size: float) -> bool:
        cpu, power = self._projected(self._cpu, size)
        # Time that grows as n² usually means memory that does too.
        if cpu > (_MOST_CPU_SECONDS / 3 if power > 1.6 else _MOST_CPU_SECONDS):
            return False
        return self._projected(self._wall, size)[0] <= self.timeout * _SHARE_OF_TIMEOUT

    def _projected(self, seconds: Sequence[float], size: float) -> tuple[float, float]:
        """The time at `size`, and the power of the size that it grows by: never less than 1."""
        if not seconds or seconds[-1] < _TOO_QUICK_TO_TELL:
            return 0.0, 1.0
        power = 2.0
        if len(seconds) > 1:
            # Over two steps where there are two, so that one slow call misleads less.
            back = -min(len(seconds), 3)
            growth = seconds[-1] / max(seconds[back], _TOO_QUICK_TO_TELL / 3)
            power = min(max(math.log(growth) / math.log(self.sizes[-1] / self.sizes[back]), 1), 6)
        return seconds[-1] * (size / self.sizes[-1]) ** power, power

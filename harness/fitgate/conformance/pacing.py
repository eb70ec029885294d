"""Spare a slow subject the sizes that would take it too long."""

import math
from dataclasses import dataclass, field

_MOST_SECONDS = 1.5
_SHARE_OF_TIMEOUT = 1 / 8
_TOO_QUICK_TO_TELL = 0.03


@dataclass
class Pace:
    timeout: float
    timings: list[tuple[float, float]] = field(default_factory=list)
    """Each size so far, and the seconds that its slowest call took."""

    def allows(self, size: float) -> bool:
        """Going by how the time has grown so far, and never hoping for better than linear."""
        if not self.timings or self.timings[-1][1] < _TOO_QUICK_TO_TELL:
            return True
        last, seconds = self.timings[-1]
        power = 2.0
        if len(self.timings) > 1:
            # Over two steps where there are two, so that one slow call misleads less.
            earlier, then = self.timings[-3:][0]
            power = math.log(seconds / then) / math.log(last / earlier)
        limit = min(_MOST_SECONDS, self.timeout * _SHARE_OF_TIMEOUT)
        if power > 1.6:
            # Time that grows as n² usually means memory that does too.
            limit /= 3
        return bool(seconds * (size / last) ** min(max(power, 1), 6) <= limit)

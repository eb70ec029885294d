"""Keep the memory of one block of replicates for the next."""

from functools import cache

import numpy as np

_BYTES = 30_000_000
"""glibc adapts to sizes of up to 32 MiB."""


@cache
def keep_freed_memory() -> None:
    """Otherwise glibc returns each block's arrays to the system, and must fault them in again.

    Once a large array has been freed, glibc keeps up to twice that much for reuse: see the dynamic
    threshold in mallopt(3). This one is never touched, so it costs nothing on any system.
    """
    np.empty(_BYTES, np.uint8)

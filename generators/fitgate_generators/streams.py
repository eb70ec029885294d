"""Random streams that depend on the seed, the data's settings and the block's place alone."""

import hashlib
import json

import numpy as np


def stream_key(seed: int, settings: object) -> int:
    """One number for a seed and some JSON-like settings, the same on every machine."""
    text = json.dumps([seed, settings], sort_keys=True, default=str)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])


def stream(key: int, number: int = 0) -> np.random.Generator:
    # SFC64 draws about a fifth faster than NumPy's default.
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(key, spawn_key=(number,))))

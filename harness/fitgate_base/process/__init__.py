"""Load the user's code, and run it in a worker process."""

DEFAULT_TIMEOUT = 60.0
"""Seconds for one call. It is here so that `--help` can show it without importing NumPy."""

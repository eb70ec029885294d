"""The kinds of check, and how intervals become verdicts."""

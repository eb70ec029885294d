"""`fitgate check`: probe an implementation, diagnose what fails, and shrink the data."""

from fitgate.conformance.suite import Suite

__all__ = ["Suite"]

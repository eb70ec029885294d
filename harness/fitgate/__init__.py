"""A test harness for regression code."""

"""Scenarios: from YAML to cells, from cells to tallies, and from tallies to verdicts."""

"""Judge a run against an earlier report."""

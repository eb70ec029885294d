"""Plan a run, and do it: here, on all cores, or on a cluster."""

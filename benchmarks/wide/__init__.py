"""Every feature beside what a user would write instead: `python -m wide` in benchmarks/."""

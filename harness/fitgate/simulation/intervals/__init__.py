"""Running summaries of replicates, their confidence intervals, and verdicts from those."""

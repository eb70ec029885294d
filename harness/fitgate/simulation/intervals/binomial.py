"""The interval of a rate."""

lazy from scipy import special


def binomial_interval(hits: float, n: float, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's interval."""
    low = special.betaincinv(hits, n - hits + 1, alpha / 2) if hits else 0.0
    high = special.betainccinv(hits + 1, n - hits, alpha / 2) if hits < n else 1.0
    return float(low), float(high)

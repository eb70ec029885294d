"""Choices on which sound libraries differ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    """With all of them off, the answers are R's."""

    centred_r2: bool = False
    """R² and adjusted R² are about the mean although there is no intercept."""
    count_zero_weights: bool = False
    """Rows of weight zero count as observations, and their clusters as clusters."""
    normal_robust: bool = False
    """Robust tests and intervals use the normal and χ² in place of t and F."""
    rmse_per_row: bool = False
    """Weighted mse, rmse and mae divide by the number of observations, not the sum of weights."""
    cluster_residual_df: bool = False
    """Clustered tests and intervals have n − k degrees of freedom in place of G − 1."""
    frequency_weights: bool = False
    """Weights count repeats of their rows. It has no effect unless they are all whole numbers."""

"""Hypothesis strategies for your own tests. Every example is small, whole and well posed."""

from fitgate.kinds.neighbours.examples import neighbour_data
from fitgate.oracle.examples import line_data, metric_data, regression_data

__all__ = ["line_data", "metric_data", "neighbour_data", "regression_data"]

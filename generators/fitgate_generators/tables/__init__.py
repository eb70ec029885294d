"""Read data files and data frames into blocks."""

from fitgate_generators.tables.request import ColumnRequest

__all__ = ["ColumnRequest"]

"""Read data files and data frames into blocks. pandas is imported only when it is needed."""

from fitgate_generators.tables.files import read_table
from fitgate_generators.tables.frames import from_frame, level_order
from fitgate_generators.tables.request import ColumnRequest

__all__ = ["ColumnRequest", "from_frame", "level_order", "read_table"]

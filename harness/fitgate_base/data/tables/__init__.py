"""Read data files and data frames into blocks. pandas is imported only when it is needed."""

from fitgate_base.data.tables.files import read_table
from fitgate_base.data.tables.frames import from_frame, level_order
from fitgate_base.data.tables.request import ColumnRequest

__all__ = ["ColumnRequest", "from_frame", "level_order", "read_table"]

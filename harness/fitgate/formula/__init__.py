"""R-style formulas: text → `Formula` → `Layout` → `Design`. A formula can run no code."""

from fitgate.formula.layout import Layout
from fitgate.formula.model import Formula

__all__ = ["Formula", "Layout"]

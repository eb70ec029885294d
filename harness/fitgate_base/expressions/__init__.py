"""The expression language of scenarios and formulas."""

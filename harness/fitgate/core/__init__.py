"""The types that every layer shares: a design, a quantity, and a kind of function."""

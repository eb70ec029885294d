"""Kinds whose referee is a textbook formula, run on high-precision numbers."""

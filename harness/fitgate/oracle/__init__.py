"""Decide whether answers are right, and keep the data when they are not."""

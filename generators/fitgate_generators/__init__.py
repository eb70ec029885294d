"""Data with chosen variance and correlation, and data from files."""

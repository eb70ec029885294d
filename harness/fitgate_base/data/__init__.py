"""Blocks of replicates, and the data files that are read into them."""

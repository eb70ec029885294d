"""The folder that reports are written to."""

"""What every other fitgate package may use: errors, settings, expressions, code loading."""

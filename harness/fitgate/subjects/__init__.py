"""Whatever answers a design: our own code, statsmodels, exact arithmetic, or the user's code."""

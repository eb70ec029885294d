"""The public regression functions: `ols`, `fit` and the `Fit` that they return."""

description: The laws of least squares, on data that Hypothesis searches for.
checks:
  - property: [row-order, shift-x, scale-y, orthogonal-residuals]

description: The sign of the correlation sets the slope's, and leaves R² alone.
data: {generator: linear, n: 40}
sweep:
  correlation: [-0.8, 0.8]
checks:
  - name: the slope has the correlation's sign
    always: coef.x * correlation > 0
  - {trend: r2, over: correlation, is: flat, within: 0.005}

description: More variance lowers R² and raises RMSE.
data: {generator: ramp, n: 40, step: 2, correlation: pos}
sweep:
  variance: [5, 10, 20, 40, 80]
checks:
  - {trend: r2, over: variance, is: decreasing}
  - {trend: rmse, over: variance, is: increasing}
  - always: 0 <= r2 <= 1

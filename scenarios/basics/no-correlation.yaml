description: With nothing to explain, R² still averages 1/(n − 1).
data: {generator: linear, correlation: 0}
sweep:
  n: [10, 40, 160]
checks:
  - {expect: r2, equals: 1 / (n - 1), within: 0.05 / (n - 1)}

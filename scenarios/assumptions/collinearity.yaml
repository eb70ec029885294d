description: Collinearity raises standard errors, and leaves the intervals honest.
data: {generator: linear, n: 40, coef: [1, 1]}
sweep:
  predictors.correlation: [0, 0.5, 0.9, 0.99]
checks:
  - {trend: se.x1, over: predictors.correlation, is: increasing}
  - {expect: covers.x1, equals: 0.95, within: 0.01}

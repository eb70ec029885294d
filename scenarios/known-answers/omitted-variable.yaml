description: The omitted-variable formula. Leaving out x2 adds 0.5 × 0.6 to the slope of x1.
data:
  generator: linear
  n: 100
  intercept: 1
  coef: [1, 0.5]
  predictors: {correlation: 0.6}
model: y ~ x1
checks:
  - {expect: coef.x1, equals: 1.3, within: 0.005}

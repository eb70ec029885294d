description: >
  From the mean of the inverse Wishart distribution: with X redrawn, a slope's variance is
  σ² · VIF / (n − p − 2).
data:
  generator: linear
  n: 50
  coef: [1, 1, 1, 1, 1]
  predictors: {correlation: 0.7}
max_replicates: 20000000
checks:
  - {expect: var(coef.x1), equals: 0.063239, within: 0.0005}

description: The fit is right over a grid of sizes, variances and correlations.
data: {generator: linear, coef: [1, -2, 0.5], intercept: 3}
sweep:
  n: [8, 50, 400]
  noise.variance: [0.01, 1, 100]
  predictors.correlation: [0, 0.9]
replicates: 20
checks:
  - agrees: [coef, se, p, r2, adj_r2, rmse, f]

description: Useless predictors inflate R². Adjusted R² stays where it was.
data: {generator: linear, n: 30, r2: 0.5}
sweep:
  coef: [[1], [1, 0, 0], [1, 0, 0, 0, 0, 0, 0]]
checks:
  - {trend: r2, over: coef, is: increasing}
  - {trend: adj_r2, over: coef, is: flat, within: 0.01}

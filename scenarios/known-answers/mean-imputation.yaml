description: >
  When outcomes are missing completely at random, the complete rows give an unbiased slope and exact
  intervals. Filling each gap with the mean shrinks the slope to 2(0.7n − 1)/(n − 1). The imputed
  model's coverage is from a separate simulation, with an error of 0.0004. For the background, see
  Little and Rubin, Statistical Analysis with Missing Data.
data:
  generator: columns
  n: 50
  columns:
    x: normal(0, 1)
    seen: bernoulli(0.7)
    y: where(seen, 1 + 2 * x + normal(0, 1), nan)
    filled: where(seen, y, mean(y))
truth: {x: 2}
models:
  complete: y ~ x
  imputed: filled ~ x
checks:
  - {expect: complete.coef.x, equals: 2, within: 0.005}
  - {expect: complete.covers.x, equals: 0.95, within: 0.006}
  - {expect: imputed.coef.x, equals: 2 * (0.7 * n - 1) / (n - 1), within: 0.008}
  - {expect: imputed.covers.x, equals: 0.1531, within: 0.01}

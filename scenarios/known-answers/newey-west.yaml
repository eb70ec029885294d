description: >
  With x and the noise both autocorrelated, the errors of Newey and West (1987) restore only part of
  the coverage at n = 100. The targets are from a separate simulation, with an error of 0.0004.
data:
  generator: columns
  n: 100
  columns:
    x: ar(normal(0, 1), 0.7)
    y: 1 + 2 * x + ar(normal(0, 1), 0.7)
truth: {x: 2}
models:
  classical: y ~ x
  robust: {formula: y ~ x, cov: HAC, lags: 4}
checks:
  - {expect: classical.covers.x, equals: 0.7567, within: 0.012}
  - {expect: robust.covers.x, equals: 0.8579, within: 0.012}

description: >
  A weak instrument leaves two-stage least squares biased towards ordinary least squares (Bound,
  Jaeger and Baker 1995). The true slope is 1. The median is exact, by integration. The mean does
  not exist, so a check of it would stay inconclusive.
data:
  generator: columns
  n: 100
  columns:
    z: normal(0, 1)
    v: normal(0, 1)
    x: 0.1 * z + v
    y: x + 0.8 * v + normal(0, 0.6)
models:
  ols: y ~ x
  iv: {subject: estimators.py:instrumented, as: estimator, vectorised: true}
checks:
  - {expect: median(iv.coef.x), equals: 1.2948, within: 0.03}
  - {expect: ols.coef.x, equals: 1 + 0.8 / 1.01, within: 0.003}

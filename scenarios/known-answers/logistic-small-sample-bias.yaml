description: >-
  Maximum likelihood overstates a log odds ratio of 1.5 in two groups of 20. There is no finite
  estimate when y is constant in either group. Both figures are sums over the two binomials.
data:
  generator: columns
  n: 40
  columns:
    d: row // 20
    y: bernoulli(expit(-0.5 + 1.5 * d))
models:
  mle: {formula: y ~ d, as: logistic, on_failure: count}
checks:
  - {expect: mle.coef.d, equals: 1.596629, within: 0.03}
  - {expect: mle.failed, equals: 0.001977, within: 0.0015}

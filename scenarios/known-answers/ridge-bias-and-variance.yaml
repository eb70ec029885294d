description: >-
  Ridge trades bias for variance. Here Sxx = 10, so the slope has mean 0.5 × 10/(10 + alpha) and
  variance 4 × 10/(10 + alpha)². Its mean squared error is least at alpha = 4/0.5² = 16.
data:
  generator: columns
  n: 5
  columns:
    x: row
    y: 0.5 * x + normal(0, 2)
models:
  ols: y ~ x
  best: {formula: y ~ x, as: ridge, args: {alpha: 16}}
  heavy: {formula: y ~ x, as: ridge, args: {alpha: 190}}
checks:
  - {expect: ols.coef.x, equals: 0.5, within: 0.02}
  - {expect: best.coef.x, equals: 0.192308, within: 0.01}
  - {expect: var(ols.coef.x), equals: 0.4, within: 0.02}
  - {expect: var(best.coef.x), equals: 0.059172, within: 0.003}
  - {expect: (best.coef.x - 0.5) ** 2, equals: 0.153846, within: 0.01}
  - {expect: (heavy.coef.x - 0.5) ** 2, equals: 0.226625, within: 0.01}

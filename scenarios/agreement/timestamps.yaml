description: >
  Unix timestamps as a predictor. statsmodels drops the column without a word, so exact arithmetic
  referees, and the report names who was wrong.
data:
  generator: columns
  n: 100
  columns:
    x: 1.7e9 + 60 * row
    y: row + (-1)^row
model: y ~ x
checks:
  - agrees: [coef, se, r2]
  - {expect: r2, equals: 0.9988002401, within: 1e-10}

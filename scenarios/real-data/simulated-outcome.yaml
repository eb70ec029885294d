description: Real incomes with a simulated outcome, so that the truth is known.
data:
  generator: file
  path: engel-train.csv
  n: 60
  columns:
    y: 100 + 0.5 * income + normal(0, 0.1 * income)
model: y ~ income
checks:
  - name: the slope is unbiased
    expect: coef.income
    equals: 0.5
    within: 0.005

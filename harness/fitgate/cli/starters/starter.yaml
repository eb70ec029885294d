# Run it with `fitgate run` or `pytest`.
description: The fit is right, more noise lowers R², and the slope is unbiased.
data:
  generator: linear
  n: 50
  coef: [2]
sweep:
  noise.variance: [1, 4, 16]
model:
  formula: y ~ x
  # Your own code, as f(X, y) returning the coefficients, intercept first:
  # subject: ../my_module.py:fit
checks:
  - agrees: all
    with: exact
  - trend: r2
    over: noise.variance
    is: decreasing
  - name: the slope is unbiased
    expect: coef.x - true_coef.x
    equals: 0
    within: 0.05
  # If your code also returns standard errors, as {"coef": …, "se": …}:
  # - {name: intervals cover 95%, expect: covers.x, equals: 0.95, within: 0.01}

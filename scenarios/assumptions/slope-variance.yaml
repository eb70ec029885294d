description: With X fixed, Var(slope) = σ²/Sxx, and the standard error estimates it.
data:
  generator: linear
  n: 20
  predictors: {fixed: true}
sweep:
  noise.variance: [1, 9]
checks:
  - name: Var(slope) is σ²/Sxx
    expect: var(coef.x) * (n - 1) * data_var.x / true_variance
    equals: 1
    within: 0.04
  - {expect: var(coef.x) / mean(se.x^2), equals: 1, within: 0.04}

description: >
  Least squares underestimates an autocorrelation (Kendall 1954; Marriott and Pope 1954). With
  ρ = 0.6 and T = 50 rows fitted, the first-order formula ρ − (1 + 3ρ)/T gives 0.544. The target is
  the exact mean of the slope, a ratio of quadratic forms.
data:
  generator: columns
  n: 51
  columns:
    y: ar(normal(0, 1), 0.6)
    previous: lag(y, 1)
model: y ~ previous
checks:
  - {expect: coef.previous, equals: 0.543717, within: 0.003}

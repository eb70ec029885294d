description: More rows shrink the slope's spread.
data: {generator: linear, coef: [2]}
sweep:
  n: [10, 20, 40, 80, 160]
checks:
  - {trend: sd(coef.x), over: n, is: decreasing}

description: 95% intervals cover 95% of the time, and 5% tests reject 5% of true nulls.
data: {generator: linear, coef: [0, 0]}
sweep:
  n: [6, 30]
checks:
  - {expect: covers.x1, equals: 0.95, within: 0.005}
  - {expect: p.x1 < 0.05, equals: 0.05, within: 0.005}
  - {expect: f_p < 0.05, equals: 0.05, within: 0.005}
